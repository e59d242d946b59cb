"""Render clips with known truth, and print Footfall's accuracy and speed beside MediaPipe's.

    python tools/compare.py FOLDER

It needs the extra [render], EGL and the ffmpeg command, and no mocap. The clips stay in FOLDER for the next run.
MediaPipe is installed into an environment of its own, in Footfall's cache. Run it on an idle machine.
"""

import sys
import tempfile
from pathlib import Path

from command_line import parser_for, run
from footfall.core.base.errors import FootfallError
from footfall.core.model.humanoid import DEFAULT_HEIGHT
from measuring.body import read_joints
from measuring.commands import FOOTFALL, PEERS, loop_video, median_seconds, peer_python
from measuring.scoring import SCORERS, described, markdown_table, score_folder, summary
from studio.clip_sets import render_validation

_COLUMNS = "pose_mm", "pa_mm", "path_mm", "slide_mm", "accel", "arm_deg", "leg_deg", "knee_deg", "worst_mm", "failed"
_SPEED_HEIGHT = 720  # pixels
_SPEED_ROUNDS = 3


def accuracy_table(folder: Path, only: str, peer: list[str]) -> str:
    footfall = [*FOOTFALL, "capture", "{video}", "-o", "{out}.bvh"]
    commands = {
        "Footfall, camera given": [*footfall, "--camera", "{camera}", "--height", "{height}"],
        "MediaPipe, camera given": [*peer, "{video}", "{camera}", "{height}", "{out}"],
        "Footfall, blind": footfall,
        "MediaPipe, blind": [*peer, "{video}", "-", str(DEFAULT_HEIGHT), "{out}"],
    }
    rows = [["", *_COLUMNS]]
    for label, command in commands.items():
        results = []
        for name, result in score_folder(SCORERS["body"], folder, command, only):
            print(f"{label}: {name:16} {described(result)}", file=sys.stderr)
            results.append(result)
        means = summary(results)
        rows.append([label, *(f"{round(means[column], 1):g}" if column in means else "-" for column in _COLUMNS)])
    return markdown_table(rows)


def speed_table(clip: Path, seconds: float, peer: list[str]) -> str:
    """Of whole processes, start-up included, on the clip looped to this length."""
    with tempfile.TemporaryDirectory() as scratch:
        video = Path(scratch, "looped.mp4")
        loop_video(clip, seconds, _SPEED_HEIGHT, video)
        commands: dict[str, list] = {
            "Footfall": [*FOOTFALL, "capture", video, "-o", Path(scratch, "Footfall.bvh")],
            "MediaPipe": [*peer, video, "-", DEFAULT_HEIGHT, Path(scratch, "MediaPipe")],
        }
        took = median_seconds(commands, _SPEED_ROUNDS)
        frames, peers_frames = (len(read_joints(Path(scratch, name))) for name in commands)
    if frames != peers_frames:
        raise FootfallError(f"{clip}: Footfall gave {frames} frames and MediaPipe {peers_frames}")
    rows = [[f"{frames} frames at {_SPEED_HEIGHT}p", "seconds", "frames a second", "times MediaPipe's speed"]]
    for name, own in took.items():
        rows.append([name, f"{own:.1f}", f"{frames / own:.0f}", f"{took['MediaPipe'] / own:.2f}"])
    return markdown_table(rows)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="*", help="a glob over the clips' names")
    parser.add_argument("--speed-clip", type=Path, help="the video to time on; by default, the first clip")
    parser.add_argument("--seconds", type=float, default=30, help="the length to which that video is looped")
    args = parser.parse_args()

    videos = render_validation(args.folder, args.only)
    peer = [str(peer_python()), "-I", str(PEERS / "mediapipe_pose.py")]
    print(accuracy_table(args.folder, args.only, peer), end="\n\n", flush=True)
    print(speed_table(args.speed_clip or videos[0], args.seconds, peer))


if __name__ == "__main__":
    run(main)
