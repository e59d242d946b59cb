"""`footfall capture`, `solve`, `retarget`, `export` and `mapping`."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.declarations import declarations
from ..base.errors import FootfallError
from ..formats.export_options import ExportOptions
from ..settings import CaptureOptions, Settings
from . import options
from .console import Commands, progress, say

if TYPE_CHECKING:
    from ..model.take import Take


def add_commands(commands: Commands) -> None:
    capture = commands.add_parser("capture", help="capture the people in a video")
    capture.set_defaults(run=_capture)
    capture.add_argument("source", type=Path, metavar="VIDEO", help="or the first file of an image sequence")
    capture.add_argument("--camera", type=Path, metavar="FILE", help="a camera as JSON; by default one is estimated")
    capture.add_argument("--progress-lines", action="store_true", help="print progress for another program to read")
    capture.add_argument("--summary", type=Path, metavar="FILE.json", help="also write what a batch's report needs")
    options.add_looking(capture)

    solve = commands.add_parser("solve", help="solve a take again with other settings, without its footage")
    solve.set_defaults(run=_solve)
    solve.add_argument("source", type=Path, metavar="TAKE")

    for command in (capture, solve):
        options.add_outputs(command)
        command.add_argument("--preview", type=Path, metavar="FILE.mp4", help="also write the result over the footage")
        options.add_settings(command)
        options.add_recipe(command)

    for name, purpose in (("retarget", "put takes onto a character"), ("export", "write takes in another format")):
        command = commands.add_parser(name, help=purpose)
        command.set_defaults(run=_export)
        command.add_argument("sources", type=Path, nargs="+", metavar="TAKE", help="several become clips of one file")
        options.add_outputs(command)
        options.add_recipe(command, needs_rig=name == "retarget")

    mapping = commands.add_parser("mapping", help="propose a mapping of a character's bones, to correct by hand")
    mapping.set_defaults(run=_mapping)
    mapping.add_argument("rig", type=Path, metavar="CHARACTER")
    mapping.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.json")
    mapping.add_argument("--armature", default="", metavar="NAME", help="which, if the file has several")


def _capture(args: argparse.Namespace) -> None:
    from ..networks.loading import prepare_pose_network

    settings, recipe = options.settings_of(args, Settings()), options.recipe_of(args)
    if args.engine != "motion" and not args.gait_model and args.source.is_file():
        prepare_pose_network(args.models)

    from ..capture import capture_people
    from ..footage import open_clip
    from ..formats.camera_json import read_camera
    from ..formats.takefile import read_take

    _check(args, recipe, args.source)
    clip = open_clip(args.source, args.fps)
    camera = args.camera and read_camera(args.camera).fitted_to(clip, args.camera)
    looking = options.given(args, *declarations(CaptureOptions))
    looking["people"] = None if args.person == "all" else [int(args.person or 1)]
    looking["performer"] = args.skeleton and read_take(args.skeleton).motion.skeleton
    with progress("Capturing", "frames", args.progress_lines) as show:
        takes = capture_people(clip, camera, settings, progress=show, **looking)
    written = _write(
        takes, args, recipe, [f"person{take.observations.person}" for take in takes] * (args.person == "all")
    )
    if len(people := takes[0].observations.people) > 1:
        listed = (f"{number} in frames {one.first}-{one.last}" for number, one in enumerate(people, 1))
        say(f"{len(people)} people, for --person: {', '.join(listed)}")
    if args.fps and not clip.sequence:
        say("--fps is for image sequences; this video has its own rate")
    if args.summary:
        from ..jobs.batch.summary import write_summary

        write_summary(takes, written, args.summary)


def _solve(args: argparse.Namespace) -> None:
    from ..footage import open_clip
    from ..formats.takefile import read_take
    from ..pipeline.reconstruct import reconstruct

    take, recipe = read_take(args.source), options.recipe_of(args)
    _check(args, recipe, open_clip(take.clip.path, take.clip.fps).path if args.preview else take.clip.path)
    performer = read_take(args.skeleton).motion.skeleton if args.skeleton else take.performer
    _write([reconstruct(take.observations, options.settings_of(args, take.settings), performer)], args, recipe)


def _export(args: argparse.Namespace) -> None:
    from ..formats.takefile import read_take

    recipe, takes = replace(options.recipe_of(args), as_clips=True), list(map(read_take, args.sources))
    if (recipe.rig or recipe.loop) and (stored := [path for path in args.output if path.suffix.lower() == ".take"]):
        raise FootfallError(f"{stored[0]}: a take holds neither a character nor a loop; choose another format")
    _write(takes, args, recipe, [f"take{number}" for number in range(1, len(takes) + 1)] * (len(takes) > 1))


def _mapping(args: argparse.Namespace) -> None:
    from ..base.files import check_writable
    from ..formats.blend import check_character, in_blender

    check_character(args.rig)
    if args.output.suffix.lower() != ".json":
        raise FootfallError(f"{args.output}: a mapping's name must end in .json")
    check_writable(args.output)
    say(*in_blender("mapping", args.rig, rig=args.rig, armature=args.armature, output=args.output))


def _check(args: argparse.Namespace, recipe: ExportOptions, footage: Path) -> None:
    from ..formats.movie import check_preview
    from ..formats.outputs import check_outputs

    check_outputs(args.output, recipe)
    if args.preview:
        check_preview(args.preview, footage)


def _write(
    takes: list["Take"], args: argparse.Namespace, recipe: ExportOptions, labels: list[str] | None = None
) -> list[Path]:
    from ..formats.outputs import write_outputs, write_shots

    written, remarks = (write_shots if args.split_shots else write_outputs)(takes, args.output, recipe, labels)
    if preview := getattr(args, "preview", None):
        from ..formats.preview import write_preview

        write_preview(takes, preview)
        written.append(preview)
    say(
        f"{takes[0].clip.frame_count} frames at {takes[0].motion.fps:.4g} fps: {', '.join(map(str, written))}", *remarks
    )
    for take in takes:
        lines = [f"recognised as {take.title}"] * bool(take.observations.name) + take.remarks()
        say(*(f"{take.title}: " * (len(takes) > 1) + line for line in lines))
    return written
