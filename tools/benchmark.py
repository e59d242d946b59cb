"""Time every feature through each of its interfaces, and find how long it keeps Blender's window waiting.

python tools/benchmark.py [--only NAME...] [--long SECONDS] [--clip VIDEO...] [--character FILE]

By default the footage is the tests' own, played over and over: short and long at 720p, and short at 4K. With --clip it
is your videos as they are, each with NAME.b.mp4 as its second view if there is one. A feature that refuses a video,
such as a loop of one without a cycle, says so. --character is a skinned .blend, .fbx or .glb for the retargets.

It needs the extra [test] and the ffmpeg command. Run it on an idle machine. It prints a Markdown table of seconds.
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import bpy

import footfall
from command_line import parser_for, run
from footfall.addon.api.loading import load_api
from footfall.addon.blender import steps
from footfall.addon.ui.operators import modal
from footfall.core.base.errors import FootfallError
from footfall.core.editing.retarget.bulk.measuring import forget_bulk
from measuring.commands import FOOTFALL, timed
from measuring.scoring import markdown_table
from timing.features import FEATURES, Feature, Run
from timing.inputs import Footage, Inputs, Looped

SHORT = 4  # seconds


class Window:
    """Runs an operator's work as the timer of a window does, and notes the longest time between two chances to draw."""

    def __init__(self) -> None:
        self.longest_stall = 0.0

    def run(self, work: steps.Steps) -> object:
        task = steps.Task(work)
        due = time.perf_counter()
        while not task.is_over:
            time.sleep(max(due - time.perf_counter(), 0))
            task.advance(modal.WORK_SECONDS)
            bpy.context.view_layer.update()
            self.longest_stall = max(self.longest_stall, time.perf_counter() - due)
            due = time.perf_counter() + modal.TICK_SECONDS
        return task.outcome


def seconds_in_blender(feature: Feature, interface: Run, inputs: Inputs) -> float:
    """From a fresh scene, which holds only what the feature works on."""
    inputs.open(feature.character)
    forget_bulk()  # or only the first retarget would measure the character
    if feature.before:
        feature.before(inputs)
    start = time.perf_counter()
    interface(inputs)
    return time.perf_counter() - start


def cell(feature: Feature, inputs: Inputs, window: Window) -> str:
    """The seconds through each of the three interfaces."""
    words = inputs.words(feature.command)  # which makes what it names
    with patch.dict(os.environ):
        if feature.is_second:
            del os.environ["FOOTFALL_KEEP_MB"]
            timed(*FOOTFALL, *inputs.words("capture {video} -o {out}/a.bvh"))
        seconds = [timed(*FOOTFALL, *words) if words else None]
        with patch.object(modal, "run", window.run):
            for interface in (feature.script, feature.operator):
                seconds.append(seconds_in_blender(feature, interface, inputs) if interface else None)
    return " / ".join("-" if one is None else f"{one:.2f}" for one in seconds)


def row(name: str, columns: list[Footage | Looped], folder: Path, character: Path | None) -> list[str]:
    feature = FEATURES[name]
    window = Window()
    cells = []
    for footage in columns:
        try:
            is_timed = feature.at_4k or not footage.is_4k
            cells.append(cell(feature, Inputs(folder, footage, feature.clip, character), window) if is_timed else "")
        except FootfallError as error:
            print(f"{name}, {footage.label}: {error}", file=sys.stderr)
            cells.append("refused")
    return [name, *cells, f"{window.longest_stall:.2f}" if window.longest_stall else "-"]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--only", nargs="+", choices=FEATURES, default=list(FEATURES), metavar="NAME")
    parser.add_argument("--long", type=int, default=30, metavar="SECONDS")
    parser.add_argument("--clip", nargs="+", type=Path, default=[], metavar="VIDEO")
    parser.add_argument("--character", type=Path, metavar="FILE")
    parser.epilog = f"The names: {', '.join(FEATURES)}"
    args = parser.parse_args()
    for path in filter(None, [*args.clip, args.character]):
        if not path.is_file():
            raise FootfallError(f"{path}: there is no such file")
    columns: list[Footage | Looped] = [Looped(SHORT, 720), Looped(args.long, 720), Looped(SHORT, 2160)]
    if args.clip:
        columns = list(map(Footage, args.clip))

    rows = [["Command / script / button", *(footage.label for footage in columns), "Longest stall"]]
    footfall.register()
    steps.run(load_api())  # or the first row would pay for it
    with tempfile.TemporaryDirectory() as folder:
        for name in args.only:
            rows.append(row(name, columns, Path(folder), args.character))
            print(*rows[-1], sep=" | ", file=sys.stderr)
    print(markdown_table(rows), flush=True)
    os._exit(0)  # the bpy module can hang on a normal exit


if __name__ == "__main__":
    run(main)
