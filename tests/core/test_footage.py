import select
import socket
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from footfall.core.base.errors import FootfallError
from footfall.core.footage import open_clip, pictures
from support import grey_pictures, write_video


def numbers(found):
    return [round(picture.rgb().mean() / 8) for picture in found]


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.avi", "кадр 1: 100%.MOV"])
def test_every_picture_comes_with_its_time(tmp_path, name):
    clip = open_clip(write_video(tmp_path / name, grey_pictures(20), fps=25))
    assert (clip.width, clip.height, clip.fps, clip.frame_count) == (64, 48, 25, 20)
    assert numbers(pictures(clip)) == list(range(20))
    np.testing.assert_allclose([picture.time for picture in pictures(clip)], clip.times, atol=1e-3)


@pytest.mark.parametrize("width", [64, 66, 68, 72, 78, 1080])
def test_colours_reach_the_right_edge_at_any_width(tmp_path, width):
    colour = np.array([200, 90, 40], np.uint8)
    clip = open_clip(write_video(tmp_path / "clip.mp4", [np.tile(colour, (48, width, 1))] * 3))
    assert abs(next(pictures(clip)).rgb().astype(int) - colour).max() < 6


def test_images_of_odd_size_come_whole(tmp_path):
    rgb = cv2.resize(np.random.default_rng(0).integers(90, 160, (3, 3, 3), np.uint8), (67, 49))
    for ending in ("png", "jpg"):
        for number in (1, 2):
            cv2.imwrite(str(tmp_path / f"{number}.{ending}"), rgb[..., ::-1])
        found = next(pictures(open_clip(tmp_path / f"1.{ending}", 30))).rgb()
        assert found.shape == rgb.shape and abs(found.astype(int) - rgb)[:-1, :-1].max() < 12


def test_times_count_from_the_first_picture_and_may_be_uneven(tmp_path):
    times = np.array([0, 1, 2, 3, 6, 9, 10, 11]) / 30
    clip = open_clip(write_video(tmp_path / "clip.mp4", grey_pictures(8), times=times + 2))
    np.testing.assert_allclose([picture.time for picture in pictures(clip)], times, atol=2e-3)
    assert numbers(pictures(clip, (4 / 30, 10 / 30))) == [3, 4, 5]
    assert numbers(pictures(clip, (0, 0.01), (4 / 30, 10 / 30))) == [0, 3, 4, 5]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_the_rotation_tag_is_applied(tmp_path, turns):
    upright = np.zeros((48, 64, 3), np.uint8)
    upright[:16, :16] = 255
    clip = open_clip(write_video(tmp_path / "clip.mov", [np.rot90(upright, -turns)] * 3, rotation=90 * turns))
    assert (clip.width, clip.height) == (64, 48)
    assert abs(next(pictures(clip)).rgb().astype(int) - upright).mean() < 3


def test_pixels_are_made_square(tmp_path):
    clip = open_clip(write_video(tmp_path / "clip.mp4", grey_pictures(3), pixel_aspect="3/2"))
    assert (clip.width, clip.stretch, next(pictures(clip)).rgb().shape) == (96, 1.5, (48, 96, 3))


@pytest.mark.parametrize("content", [b"", b"not a video" * 100])
def test_a_file_that_is_no_video_is_refused(tmp_path, content):
    (tmp_path / "clip.mp4").write_bytes(content)
    with pytest.raises(FootfallError, match="clip.mp4: cannot be read as video"):
        open_clip(tmp_path / "clip.mp4")


def test_a_file_in_which_nothing_decodes_is_refused(tmp_path):
    path = write_video(tmp_path / "clip.mp4", grey_pictures(5))
    data = path.read_bytes()
    start, stop = data.index(b"mdat") + 4, data.index(b"moov") - 4
    path.write_bytes(data[:start] + bytes(stop - start) + data[stop:])
    with pytest.raises(FootfallError, match="no picture in it can be decoded"):
        open_clip(path)


def test_sound_alone_is_refused(tmp_path):
    with av.open(str(tmp_path / "sound.wav"), "w") as container:
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 800), "i2"), layout="mono")
        frame.rate = 8000
        container.mux(container.add_stream("pcm_s16le", 8000).encode(frame))
    with pytest.raises(FootfallError, match="holds no video"):
        open_clip(tmp_path / "sound.wav")


def test_neither_a_name_nor_a_playlist_leads_to_the_network(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.mp4"
        (tmp_path / "list.m3u8").write_text(
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n"
        )
        with pytest.raises(FootfallError, match="list.m3u8"):
            open_clip(tmp_path / "list.m3u8")
        Path(address).parent.mkdir(parents=True)
        write_video(Path(address).absolute(), grey_pictures(3))
        assert open_clip(Path(address)).frame_count == 3
        assert not select.select([server], [], [], 0)[0]
