"""The `footfall` command."""

import argparse
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from .errors import FootfallError
from .settings import Settings
from .worker import report_progress

if TYPE_CHECKING:
    from .observe import Progress
    from .take import Take


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"footfall: {message} (see {self.prog} --help)\n")


def main(arguments: list[str] | None = None) -> int:
    args = _parser().parse_args(arguments)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that scratch files are removed
    try:
        _check_outputs(args)
        _write(args.make(args), args)
    except FootfallError as error:
        print("footfall:", *str(error).splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="footfall", description="Motion capture from one ordinary video.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    capture = commands.add_parser("capture", help="capture the person in a video")
    capture.set_defaults(make=_capture)
    capture.add_argument("source", type=Path, metavar="VIDEO")
    capture.add_argument("--camera", type=Path, metavar="FILE", help="a camera as JSON; by default one is estimated")
    capture.add_argument("--frames", type=_frames, metavar="A-B", help="capture only these frames, counted from 1")
    capture.add_argument("--models", type=Path, metavar="FOLDER", help="where the pose network's files are")
    capture.add_argument("--progress-lines", action="store_true", help="print progress for another program to read")

    solve = commands.add_parser("solve", help="solve a take again with other settings, without its footage")
    solve.set_defaults(make=_solve)
    solve.add_argument("source", type=Path, metavar="TAKE")

    switch = argparse.BooleanOptionalAction
    for command in (capture, solve):
        add = command.add_argument
        add("-o", "--output", type=Path, action="append", required=True, metavar="OUT", help=".take, .bvh or .blend")
        add("--preview", type=Path, metavar="FILE.mp4", help="also write a video of the result over the footage")
        add("--height", type=float, metavar="METRES", help="the person's; by default from the camera, else 1.72")
        add("--smoothing", type=float, metavar="0..10", help="default 1")
        add("--foot-lock", type=float, metavar="0..1", help="how firmly planted feet and hands stay put; default 1")
        add("--in-place", action=switch, help="take out the travel along the floor")
        add("--slow-motion", type=float, metavar="N", help="the footage plays N times slower than life")
        add("--mirrored", action=switch, help="the footage is a mirror image, as from a selfie camera")
        add("--skeleton", type=Path, metavar="TAKE", help="use the skeleton of this take of the same performer")
    return parser


def _frames(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d+)\s*-\s*(\d+)\s*", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a range such as 25-100")
    return int(match[1]), int(match[2])


def _settings(args: argparse.Namespace, base: Settings) -> Settings:
    given = {field.name: getattr(args, field.name) for field in fields(Settings)}
    return replace(base, **{name: value for name, value in given.items() if value is not None})


def _check_outputs(args: argparse.Namespace) -> None:
    from .formats.outputs import check_output
    from .formats.preview import check_preview

    for path in args.output:
        check_output(path)
    if args.preview:
        check_preview(args.preview)


def _capture(args: argparse.Namespace) -> "Take":
    from .camera.file import read_camera
    from .capture import capture
    from .footage import open_clip
    from .formats.takefile import read_take

    settings, clip = _settings(args, Settings()), open_clip(args.source)
    _check_not_footage(args.preview, clip.path)
    camera = args.camera and read_camera(args.camera).fitted_to(clip, args.camera)
    performer = args.skeleton and read_take(args.skeleton).motion.skeleton
    with _progress(args.progress_lines) as progress:
        options = {"frames": args.frames, "performer": performer, "models": args.models, "progress": progress}
        return capture(args.source, camera, settings, **options)


def _solve(args: argparse.Namespace) -> "Take":
    from .footage import open_clip
    from .formats.takefile import read_take
    from .reconstruct import reconstruct

    take = read_take(args.source)
    if args.preview:
        _check_not_footage(args.preview, open_clip(take.clip.path).path)
    performer = read_take(args.skeleton).motion.skeleton if args.skeleton else take.performer
    return reconstruct(take.observations, _settings(args, take.settings), performer)


def _check_not_footage(preview: Path | None, footage: Path) -> None:
    if preview and preview.exists() and preview.samefile(footage):
        raise FootfallError(f"{preview}: the preview would overwrite the footage")


@contextmanager
def _progress(as_lines: bool) -> Iterator["Progress"]:
    if as_lines:
        yield report_progress
        return
    from tqdm import tqdm

    with tqdm(desc="Capturing", unit=" frames", leave=False, disable=None) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show


def _write(take: "Take", args: argparse.Namespace) -> None:
    from .formats.outputs import write_output
    from .formats.preview import write_preview

    for path in args.output:
        write_output(take, path)
    if args.preview:
        write_preview(take, args.preview)
    written = ", ".join(str(path) for path in [*args.output, args.preview] if path)
    summary = "\n".join([f"{take.clip.frame_count} frames at {take.motion.fps:.4g} fps: {written}", *take.remarks()])
    print(summary.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))
