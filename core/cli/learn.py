"""`footfall learn`."""

import argparse
from pathlib import Path

from ..base.errors import FootfallError
from ..base.files import check_writable
from .console import Commands, say


def add_commands(commands: Commands) -> None:
    learn = commands.add_parser("learn", help="learn a gait model for the motion engine")
    learn.set_defaults(run=_learn)
    learn.add_argument("sources", type=Path, nargs="+", metavar="FILE", help=".bvh, .json of marked joints, or .blend")
    learn.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL.gait")
    learn.add_argument("--source", default="", metavar="NAME", help="the armature or movie clip in a .blend file")


def _learn(args: argparse.Namespace) -> None:
    from ..formats.blend import in_blender
    from ..formats.gait_model_file import GAIT_FILE, describe
    from ..motion_engine.learning.sources import learn_from_files

    if args.output.suffix.lower() != ".gait":
        raise FootfallError(f"{args.output}: a gait model's name must end in .gait")
    check_writable(args.output)
    first, *others = args.sources
    if first.suffix.lower() == ".blend" and not others:
        in_blender("learn", first, blend=first, source=args.source, output=args.output)
    else:
        GAIT_FILE.write(learn_from_files(args.output.stem, args.sources), args.output)
    say(f"{args.output}: {describe(GAIT_FILE.read(args.output))}")
