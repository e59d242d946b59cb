"""`footfall batch`."""

import argparse
import os
from pathlib import Path

from ..base.errors import FootfallError
from ..settings import Settings
from . import options
from .console import Commands, progress, say


def add_commands(commands: Commands) -> None:
    batch = commands.add_parser("batch", help="capture every clip in a folder tree")
    add = batch.add_argument
    add("source", type=Path, metavar="FOLDER")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="mirrors the tree, and gets the report")
    add(
        "--format", action="append", choices=("take", "bvh", "blend", "fbx", "glb"), help="default bvh; may be repeated"
    )
    add(
        "--jobs",
        type=int,
        default=max((os.cpu_count() or 1) // 3, 2),
        metavar="N",
        help="clips at once on this machine",
    )
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler, whose workers do the work instead")
    passed_on = [*options.add_looking(batch), *options.add_settings(batch), *options.add_recipe(batch)]
    batch.set_defaults(run=_batch, passed_on=[action.dest for action in passed_on])


def _batch(args: argparse.Namespace) -> int:
    from ..jobs.batch.run import run_batch

    options.settings_of(args, Settings())
    if not 1 <= args.jobs <= 256:
        raise FootfallError(f"--jobs must be from 1 to 256, not {args.jobs}")
    given, formats = options.given(args, *args.passed_on), list(dict.fromkeys(args.format or ["bvh"]))
    with progress("Capturing", "clips", False) as show:
        rows = run_batch(
            args.source, args.output, formats, given, options.recipe_of(args), args.jobs, args.scheduler, show
        )
    failed = [row for row in rows if row.error]
    counts = f"{sum(row.status == 'done' for row in rows)} done, {sum(row.status == 'skipped' for row in rows)} skipped"
    say(
        *(f"failed: {row.clip}: {row.error}" for row in failed),
        f"{counts}, {len(failed)} failed: {args.output / 'report.html'}",
    )
    if failed:
        raise FootfallError(f"{args.source}: {len(failed)} of {len(rows)} clips failed")
    return 0
