"""Footage as people bring it gives the clean clip's motion, at the right times."""

import shutil
import subprocess

import pytest

from footfall.core.base.errors import FootfallError
from footfall.core.capture import capture
from footfall.core.footage import open_clip
from footfall.core.formats.camera_json import read_camera
from support import SAMPLE, SAMPLE_CAMERA, pose_error

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs the ffmpeg command")
CAMERA, SECONDS = read_camera(SAMPLE_CAMERA), 1.6
_H264, _HEVC = (
    "-c:v libx264 -preset ultrafast -crf 16",
    "-c:v libx265 -preset ultrafast -crf 16 -x265-params log-level=none",
)
_HDR = "-vf zscale=tin=bt709:min=bt709:pin=bt709:t={0}:p=bt2020:m=bt2020nc:npl=203,format=yuv420p10le -color_trc {0}"
_FIELDS = "minterpolate=60:mi_mode=blend,interlace"
_LINEAR = ":".join(f"{colour}=gammaval(2.2)" for colour in "rgb")
KINDS = {
    "ten bits.mov": f"{_HEVC} -pix_fmt yuv420p10le",
    "pq.mov": f"{_HDR.format('smpte2084')} {_HEVC}",
    "hlg.mov": f"{_HDR.format('arib-std-b67')} {_HEVC}",
    "prores.MOV": "-c:v prores",
    "vp9.webm": "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -crf 18 -b:v 0",
    "av1.mkv": "-c:v libaom-av1 -usage realtime -cpu-used 8 -crf 18",
    "mjpeg.avi": "-c:v mjpeg -q:v 2",
    "interlaced.MTS": f"-vf tpad=stop=2:stop_mode=clone,{_FIELDS} {_H264} -flags +ildct+ilme -f mpegts",
    "late.mp4": f"{_H264} -output_ts_offset 7.3",
    "anamorphic.mp4": f"-vf scale=720:540,setsar=4/3 {_H264}",
    "grey.mkv": "-pix_fmt gray -c:v ffv1",
    "240.mp4": f"-r 240 {_H264}",
    "4k.mp4": f"-vf scale=3840:2160 {_H264}",
    "画 100%%/shot_%d.png": "-compression_level 1 -start_number 8",
    "jpeg/a.%04d.JPG": "-q:v 2 -c:v mjpeg -f image2",
    "exr/%04d.exr": f"-vf format=gbrp16le,lutrgb={_LINEAR},format=gbrpf32le -format half",
}


def converted(folder, name, options):
    (folder / name.replace("%%", "%")).parent.mkdir(exist_ok=True)
    subprocess.run(
        ["ffmpeg", "-v", "error", "-t", str(SECONDS), "-i", SAMPLE, *options.split(), folder / name], check=True
    )
    return min((path for path in folder.rglob("*") if path.is_file()), key=lambda path: (len(path.name), path.name))


@pytest.fixture(scope="module")
def clean():
    return capture(SAMPLE, CAMERA, frames=(1, round(30 * SECONDS))).motion.points()


@pytest.mark.parametrize("name", KINDS)
def test_it_gives_the_clean_motion(tmp_path, clean, name):
    take = capture(converted(tmp_path, name, KINDS[name]), CAMERA, fps=30)
    assert take.clip.frame_count / take.motion.fps == pytest.approx(SECONDS, abs=0.04) and not take.remarks()
    points = take.motion.points()[:: round(take.motion.fps / 30)]
    assert pose_error(points, clean[: len(points)]) < 0.025


@pytest.mark.parametrize(("name", "options"), [("a.mp4", "-movflags faststart"), ("a.mkv", "-live 0"), ("a.avi", "")])
def test_footage_that_is_cut_off_keeps_what_decodes_and_warns(tmp_path, clean, name, options):
    video = converted(tmp_path, name, f"-c:v mjpeg -q:v 2 {options}")
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    take = capture(video, CAMERA)
    assert "cut off" in take.remarks()[0] and pose_error(take.motion.points()[:20], clean[:20]) < 0.025


def test_a_sequence_needs_its_rate_and_may_have_gaps(tmp_path):
    first = converted(tmp_path, "%03d.jpg", "-vf scale=64:36")
    (tmp_path / "005.jpg").unlink()
    assert open_clip(first, 24).frame_count == 48 and open_clip(tmp_path / "041.jpg", 24).frame_count == 8
    for path, fps, message in (
        (first, None, "give it with --fps"),
        (first, 0, "from 1 to 1000"),
        (tmp_path / "048.jpg", 24, "single"),
    ):
        with pytest.raises(FootfallError, match=message):
            open_clip(path, fps)


def test_a_picture_past_the_limit_is_refused(tmp_path):
    with pytest.raises(FootfallError, match="9000x64; the limit is 8192"):
        open_clip(converted(tmp_path, "a.mkv", "-frames:v 2 -vf scale=9000:64 -c:v ffv1"))


def test_a_colour_space_that_cannot_be_converted_is_named(tmp_path):
    tagging = "-c", "copy", "-bsf:v", "h264_metadata=matrix_coefficients=8"  # YCgCo
    subprocess.run(["ffmpeg", "-v", "error", "-i", SAMPLE, *tagging, tmp_path / "a.mp4"], check=True)
    with pytest.raises(FootfallError, match="colour space"):
        open_clip(tmp_path / "a.mp4")
