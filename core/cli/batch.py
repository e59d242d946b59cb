"""`footfall batch`."""

import argparse
from pathlib import Path

from ..base.cores import CORES
from ..base.errors import FootfallError
from ..formats.engine_presets import ENGINE_PRESETS
from ..formats.output_names import ENDINGS
from ..settings import Settings
from . import options
from .console import Commands, progress, say

_CORES_PER_JOB = 3
_FEWEST_DEFAULT_JOBS = 2
_MOST_JOBS = 256


def add_commands(commands: Commands) -> None:
    batch = commands.add_parser("batch", help="capture every clip in a folder tree")
    add = batch.add_argument
    add("source", type=Path, metavar="FOLDER")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="mirrors the tree, and gets the report")
    formats = [ending.removeprefix(".") for ending in ENDINGS]
    add("--format", action="append", choices=formats, help="default bvh, or an engine preset's own; may be repeated")
    jobs = max(CORES // _CORES_PER_JOB, _FEWEST_DEFAULT_JOBS)
    add("--jobs", type=int, default=jobs, metavar="N", help="clips at once on this machine")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler, whose workers do the work instead")
    purpose = "take a.b.mp4, a.c.mp4 and so on as further views of a.mp4"
    add("--views", dest="with_views", action="store_true", help=purpose)
    add("--view-cameras", action="store_true", help="as --views, and use the .camera.json beside each further view")
    camera = add("--camera", type=Path, metavar="FILE", help="a camera as JSON or a calibration in TOML, for all clips")
    passed_on = [camera, *options.add_capture_options(batch)]
    passed_on += [*options.add_settings(batch), *options.add_export_options(batch)]
    batch.set_defaults(run=_batch, passed_on=[action.dest for action in passed_on])


def _batch(args: argparse.Namespace) -> None:
    from ..jobs.batch.run import Batch, run_batch

    options.settings_of(args, Settings())  # refuses bad ones once, and not for each clip
    if not 1 <= args.jobs <= _MOST_JOBS:
        raise FootfallError(f"--jobs must be from 1 to {_MOST_JOBS}, not {args.jobs}")
    usual_format = ENGINE_PRESETS[args.engine_preset].ending[1:] if args.engine_preset else "bvh"
    batch = Batch(
        source=args.source,
        output=args.output,
        formats=list(dict.fromkeys(args.format or [usual_format])),
        options=options.given(args, *args.passed_on),
        export_options=options.export_options_of(args),
        jobs=args.jobs,
        scheduler=args.scheduler,
        with_views=args.with_views or args.view_cameras,
        with_view_cameras=args.view_cameras,
    )
    with progress("Capturing", "clips", False) as show:
        rows, page = run_batch(batch, show, say)

    failed = [row for row in rows if row.status == "failed"]
    for row in failed:
        say(f"failed: {row.clip}: {row.error}")
    statuses = [row.status for row in rows]
    say(f"{statuses.count('done')} done, {statuses.count('skipped')} skipped, {len(failed)} failed: {page}")
    if failed:
        raise FootfallError(f"{args.source}: {len(failed)} of {len(rows)} clips failed")
