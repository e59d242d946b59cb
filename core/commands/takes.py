"""`footfall capture` and `footfall solve`."""

import argparse
import re
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import FootfallError
from ..settings import ENGINES, Settings
from .console import Commands, progress, say

if TYPE_CHECKING:
    from ..take import Take


def add_commands(commands: Commands) -> None:
    capture = commands.add_parser("capture", help="capture the person in a video")
    capture.set_defaults(run=_capture)
    capture.add_argument("source", type=Path, metavar="VIDEO")
    capture.add_argument("--camera", type=Path, metavar="FILE", help="a camera as JSON; by default one is estimated")
    capture.add_argument("--frames", type=_frames, metavar="A-B", help="capture only these frames, counted from 1")
    capture.add_argument("--engine", choices=ENGINES, default="auto", help="auto uses motion where landmarks fail")
    capture.add_argument("--gait-model", metavar="FILE", help="for the motion engine: a .gait file, or quadruped")
    capture.add_argument("--models", type=Path, metavar="FOLDER", help="where the pose network's files are")
    capture.add_argument("--progress-lines", action="store_true", help="print progress for another program to read")

    solve = commands.add_parser("solve", help="solve a take again with other settings, without its footage")
    solve.set_defaults(run=_solve)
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


def _frames(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d+)\s*-\s*(\d+)\s*", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a range such as 25-100")
    return int(match[1]), int(match[2])


def _settings(args: argparse.Namespace, base: Settings) -> Settings:
    given = {field.name: getattr(args, field.name) for field in fields(Settings)}
    return replace(base, **{name: value for name, value in given.items() if value is not None})


def _check_outputs(args: argparse.Namespace) -> None:
    from ..formats.outputs import check_output
    from ..formats.preview import check_preview

    for path in args.output:
        check_output(path)
    if args.preview:
        check_preview(args.preview)


def _capture(args: argparse.Namespace) -> None:
    from ..camera.file import read_camera
    from ..capture import capture
    from ..footage import open_clip
    from ..formats.takefile import read_take

    _check_outputs(args)
    settings, clip = _settings(args, Settings()), open_clip(args.source)
    _check_not_footage(args.preview, clip.path)
    camera = args.camera and read_camera(args.camera).fitted_to(clip, args.camera)
    performer = args.skeleton and read_take(args.skeleton).motion.skeleton
    options = {name: getattr(args, name) for name in ("engine", "gait_model", "frames", "models")}
    with progress("Capturing", "frames", args.progress_lines) as show:
        take = capture(args.source, camera, settings, performer=performer, progress=show, **options)
    _write(take, args)


def _solve(args: argparse.Namespace) -> None:
    from ..footage import open_clip
    from ..formats.takefile import read_take
    from ..reconstruct import reconstruct

    _check_outputs(args)
    take = read_take(args.source)
    if args.preview:
        _check_not_footage(args.preview, open_clip(take.clip.path).path)
    performer = read_take(args.skeleton).motion.skeleton if args.skeleton else take.performer
    _write(reconstruct(take.observations, _settings(args, take.settings), performer), args)


def _check_not_footage(preview: Path | None, footage: Path) -> None:
    if preview and preview.exists() and preview.samefile(footage):
        raise FootfallError(f"{preview}: the preview would overwrite the footage")


def _write(take: "Take", args: argparse.Namespace) -> None:
    from ..formats.outputs import write_output
    from ..formats.preview import write_preview

    for path in args.output:
        write_output(take, path)
    if args.preview:
        write_preview(take, args.preview)
    written = ", ".join(str(path) for path in [*args.output, args.preview] if path)
    say(f"{take.clip.frame_count} frames at {take.motion.fps:.4g} fps: {written}", *take.remarks())
