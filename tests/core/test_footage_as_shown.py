"""Footage is read as players show it: its orientation, its main stream, and all of its frames."""

import shutil
import subprocess
from datetime import datetime, timedelta

import cv2
import numpy as np
import pytest
from hypothesis import given, strategies

from footage_files import ORIENTATIONS, marked_picture, with_display_matrix, write_jpegs, write_streams
from footfall.core.base.errors import FootfallError
from footfall.core.footage import open_clip, pictures
from footfall.core.footage.sequences import sequence_from
from footfall.core.footage.shot_detection import overviews
from footfall.core.jobs.batch.finding import clips_among
from footfall.core.model.clip import Turn
from support import SAMPLE, as_pictures, grey_pictures, sample_pictures, write_video

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs the ffmpeg command")
turns = strategies.builds(Turn, strategies.integers(0, 3), strategies.booleans())


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True)


def assert_alike(found, expected):
    assert found.shape == expected.shape and abs(found.astype(int) - expected).mean() < 3


@needs_ffmpeg
@pytest.mark.parametrize("matrix", ORIENTATIONS)
def test_a_display_matrix_is_applied_as_ffmpeg_does(tmp_path, matrix):
    video = with_display_matrix(write_video(tmp_path / "a.mp4", [marked_picture()] * 3), matrix)
    ffmpeg("-i", video, "-frames:v", 1, tmp_path / "shown.png")
    shown = cv2.imread(str(tmp_path / "shown.png"))
    for degrees in (0, 90, 180, 270):
        clip = open_clip(video).rotated(degrees)
        found = next(pictures(clip)).rgb()
        assert found.shape[:2] == (clip.height, clip.width)
        assert_alike(found, np.rot90(shown, -degrees // 90))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_exif_orientation_is_applied_as_opencv_does(tmp_path, orientation):
    first = write_jpegs(tmp_path, [marked_picture()] * 2, orientation)
    assert_alike(next(pictures(open_clip(first, 30))).rgb(), cv2.imread(str(first)))


@given(turn=turns, quarters=strategies.integers(0, 3))
def test_turns_compose_as_their_matrices_do(turn, quarters):
    assert (turn.inverse().matrix @ turn.matrix == np.eye(2)).all()
    assert (turn.after(quarters).matrix @ Turn(quarters).matrix == turn.matrix).all()


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
@pytest.mark.parametrize(("count", "size"), [(1, (256, 256)), (8, (32, 24))], ids=["cover", "proxy"])
def test_the_default_stream_is_read(tmp_path, name, count, size):
    other = [np.full((*size[::-1], 3), 255, np.uint8)] * count
    clip = open_clip(write_streams(tmp_path / name, (other, False), (grey_pictures(20), True)))
    assert (clip.stream, clip.width, clip.frame_count) == (1, 64, 20)
    assert [round(picture.rgb().mean() / 8) for picture in pictures(clip)] == list(range(20))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_cover_that_is_flagged_as_the_default_is_passed_over(tmp_path, name):
    cover = [np.zeros((256, 256, 3), np.uint8)]
    assert open_clip(write_streams(tmp_path / name, (cover, True), (grey_pictures(20), False))).width == 64


@needs_ffmpeg
@pytest.mark.parametrize("later", [0, 1, 3600])
def test_timestamps_may_start_again(tmp_path, later):
    ffmpeg("-i", SAMPLE, "-vf", "scale=64:36", "-frames:v", 60, tmp_path / "a.ts")
    ffmpeg("-ss", 2, "-i", SAMPLE, "-vf", "scale=64:36", "-output_ts_offset", later, tmp_path / "b.ts")
    (tmp_path / "ab.ts").write_bytes((tmp_path / "a.ts").read_bytes() + (tmp_path / "b.ts").read_bytes())
    clip = open_clip(tmp_path / "ab.ts")
    assert clip.frame_count == 114 and clip.renumbered and not open_clip(tmp_path / "a.ts").renumbered
    np.testing.assert_allclose([picture.time for picture in pictures(clip)], clip.times, atol=1e-3)


@needs_ffmpeg
@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.ts", "a.flv", "a.wmv", "a.avi"])
def test_longer_sound_does_not_lengthen_the_video(tmp_path, name):
    ffmpeg("-t", 1, "-i", SAMPLE, "-f", "lavfi", "-i", "sine=duration=4", "-vf", "scale=64:36", tmp_path / name)
    clip = open_clip(tmp_path / name)
    assert clip.frame_count == pytest.approx(30, abs=2) and clip.stated_seconds == pytest.approx(1, abs=0.1)


NAMES = {
    "wrapping to 1": lambda frame: f"IMG_{(9950 + frame) % 9999 + 1:04}.JPG",
    "wrapping to 0": lambda frame: f"IMG_{(9950 + frame) % 10000:04}.JPG",
    "milliseconds": lambda frame: f"t{round(frame * 1000 / 30)}.jpg",
    "milliseconds since 1970": lambda frame: f"{1796000000000 + round(frame * 1000 / 30)}.jpg",
    "nanoseconds": lambda frame: f"{1796000000000000000 + frame * 33333333}.jpg",
    "time of day": lambda frame: f"12-00-{frame // 30:02}.{frame % 30 * 100 // 3:03}.jpg",
    "seconds since 1970": lambda frame: f"{1796000008.9 + frame / 30:.6f}.jpg",
    "seconds without padding": lambda frame: f"t_{8 + frame / 30}.jpg",
    "midnight": lambda frame: f"{datetime(2026, 12, 1) + timedelta(0, frame / 30 - 2):%Y%m%dT%H%M%S.%f}.jpg",
    "timecode": lambda frame: f"12-{(58 + frame // 30) // 60:02}-{(58 + frame // 30) % 60:02}_{frame % 30:02}.jpg",
    "date after": lambda frame: f"frame{frame + 1:04}_2026-12-01.jpg",
    "time after": lambda frame: f"frame{frame + 1:04}_2026-12-01_1200{frame // 30:02}.jpg",
}


def touched(folder, names):
    for name in names:
        (folder / name).touch()
    return [folder / name for name in names]


@pytest.mark.parametrize("kind", NAMES)
def test_every_file_of_a_sequence_is_one_frame(tmp_path, kind):
    files = touched(tmp_path, [NAMES[kind](frame) for frame in range(114)])
    assert sequence_from(files[0], 30) == dict(enumerate(files))
    assert clips_among(sorted(files), 30) == [files]


@pytest.mark.parametrize("kind", ["wrapping to 0", "seconds since 1970", "timecode"])
def test_a_file_that_is_missing_is_a_gap_even_where_the_numbers_start_again(tmp_path, kind):
    frames = [frame for frame in range(114) if frame not in (30, 33, 49)]
    files = touched(tmp_path, [NAMES[kind](frame) for frame in frames])
    assert sequence_from(files[0], 30) == dict(zip(frames, files))


@pytest.mark.parametrize("pattern", ["shot{shot}.{frame:04}.png", "0{shot}-12-26_{frame:02}.png"])
def test_shots_on_twos_are_no_clock(tmp_path, pattern):
    frames = range(0, 60, 2)
    one, _ = (touched(tmp_path, [pattern.format(shot=shot, frame=frame) for frame in frames]) for shot in (1, 2))
    assert sequence_from(one[0], 30) == dict(zip(frames, one))


@pytest.mark.parametrize(
    "pattern", ["shot{shot}_{frame:03}.png", "f{frame}_cam{shot}.png", "23041{shot}_{frame:03}.png"]
)
def test_sequences_in_one_folder_stay_apart_and_keep_their_gaps(tmp_path, pattern):
    frames = [1, 2, 3, 7, 8, 9]
    one, _ = (touched(tmp_path, [pattern.format(shot=shot, frame=frame) for frame in frames]) for shot in (1, 2))
    assert sequence_from(one[0], 30) == {frame - 1: path for frame, path in zip(frames, one)}


def test_a_sequence_on_twos_keeps_its_timing(tmp_path):
    assert list(sequence_from(touched(tmp_path, ["1.png", "3.png", "5.png"])[0], 24)) == [0, 2, 4]


def test_the_lowest_number_of_a_wrapped_sequence_points_to_its_start(tmp_path):
    touched(tmp_path, [NAMES["wrapping to 1"](frame) for frame in range(114)])
    with pytest.raises(FootfallError, match="start again after 9999; the sequence starts at IMG_9951.JPG"):
        sequence_from(tmp_path / "IMG_0001.JPG", 30)


def cut_frames(rgbs):
    return [frame for frame, overview in enumerate(overviews(as_pictures(rgbs)), 1) if overview.cut]


@pytest.fixture(scope="module")
def small():
    return [cv2.resize(rgb, (320, 180), interpolation=cv2.INTER_AREA) for rgb in sample_pictures()[:40]]


def test_a_jolt_after_the_first_picture_is_no_cut(small):
    jolted = np.roll(small[0], 6, 1)
    assert cut_frames([jolted, *[small[0]] * 20]) == []
    assert cut_frames([*[jolted] * 10, *[small[0]] * 20]) == [11]


FADES = {
    "to black": lambda rgb, left: rgb * left,
    "to white": lambda rgb, left: 255 - (255.0 - rgb) * left,
    "by brightness": lambda rgb, left: rgb - 255 * (1 - left),
}


@pytest.mark.parametrize("kind", FADES)
@pytest.mark.parametrize("length", [4, 10, 20])
def test_fades_are_no_cuts(small, kind, length):
    left = np.minimum(np.arange(len(small)) / length, 1)
    for amounts in (left, left[::-1]):
        faded = [FADES[kind](rgb, amount).clip(0, 255).astype(np.uint8) for rgb, amount in zip(small, amounts)]
        assert cut_frames(faded) == []
