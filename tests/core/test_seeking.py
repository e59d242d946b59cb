"""Asking for spans of a clip gives the very pictures and times of decoding it from the start."""

import shutil
import subprocess
from functools import cache

import pytest
from hypothesis import example, given, strategies

from footfall.core.footage import open_clip, pictures, video

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs the ffmpeg command")
SECONDS, FPS = 24, 10
_H264 = "-c:v libx264 -preset veryfast -g 12 -bf 3"
_UNEVEN = "-vf select=gt(mod(n*n\\,7)\\,1) -vsync vfr"
KINDS = {
    "b-frames.mp4": _H264,
    "late.mov": f"{_H264} -output_ts_offset 7.3",
    "open.mp4": f"{_H264} -x264-params open-gop=1:b-adapt=0",
    "uneven.mkv": f"{_UNEVEN} {_H264}",
    "uneven.mp4": f"{_UNEVEN} {_H264}",
    "no index.mkv": f"{_H264} -live 1",
    "hevc.mp4": "-c:v libx265 -preset ultrafast -x265-params keyint=12:open-gop=1:log-level=none",
    "vp9.webm": "-c:v libvpx-vp9 -deadline realtime -g 12",
    "mpeg4.avi": "-c:v mpeg4 -g 12 -bf 2",
    "joined.ts": _H264,
    "joined.mpg": "-c:v mpeg2video -g 12 -bf 2",
    "interlaced.ts": f"{_H264} -flags +ildct+ilme",
    "h264.avi": _H264,
    "refresh.mp4": "-c:v libx264 -g 12 -intra-refresh 1",
    "one keyframe.mp4": "-c:v libx264 -g 999 -sc_threshold 0",
    "raw.h264": _H264,
}
UNSEEKABLE = "refresh.mp4", "one keyframe.mp4", "raw.h264"


def contents(found):
    return [(picture.time, picture.grey().tobytes()) for picture in found]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    @cache
    def make(name):
        path = tmp_path_factory.mktemp("seeking") / name
        parts = 2 if name.startswith("joined") else 1
        source = f"testsrc2=size=96x64:rate={FPS}:duration={SECONDS / parts}"
        subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", source, *KINDS[name].split(), path], check=True)
        path.write_bytes(parts * path.read_bytes())
        clip = open_clip(path)
        return clip, contents(pictures(clip))

    return make


moments = strategies.integers(0, 4 * FPS * (SECONDS - 1)).map(lambda quarter: quarter / 4 / FPS)
span_lists = strategies.lists(
    strategies.tuples(moments, strategies.sampled_from([0.01, 0.3, 2])), min_size=1, max_size=3
)


@pytest.mark.parametrize("name", KINDS)
@given(spans=span_lists)
@example(spans=[(1.2, 0.1), (21.6, 0.3)])
def test_spans_give_what_is_on_screen_in_them(made, name, spans):
    clip, whole = made(name)
    spans = sorted((start, start + length) for start, length in spans)
    ends = [time for time, _ in whole[1:]] + [SECONDS]
    expected = [
        picture
        for picture, end in zip(whole, ends)
        if any(picture[0] < stop - 1e-4 and end > start + 1e-4 for start, stop in spans)
    ]
    assert contents(pictures(clip, *spans)) == expected


@pytest.mark.parametrize("name", [name for name in KINDS if "uneven" not in name])
def test_no_picture_is_lost(made, name):
    clip, whole = made(name)
    assert [round(time * FPS) for time, _ in whole] == list(range(SECONDS * FPS)) == list(range(clip.frame_count))


@pytest.mark.parametrize("name", [name for name in KINDS if name not in UNSEEKABLE])
def test_what_lies_between_the_spans_is_not_decoded(made, name, monkeypatch):
    clip, _ = made(name)
    sent = []
    decoded = video.decoded

    def counting(stream, packets):
        return decoded(stream, (sent.append(packet) or packet for packet in packets))

    monkeypatch.setattr(video, "decoded", counting)
    assert len(list(pictures(clip, (7, 7.01), (22, 22.01)))) == 2
    assert len(sent) < SECONDS * FPS / 2
