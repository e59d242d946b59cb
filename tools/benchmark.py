"""Time every feature through each of its interfaces, on a short and a long input at 720p, and a short one at 4K.

python tools/benchmark.py [--only NAME...] [--long SECONDS]

It needs the extra [test] and the ffmpeg command. Run it on an idle machine. It prints a Markdown table of seconds.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import bpy

import footfall
from command_line import parser_for
from footfall.addon import api
from measuring.commands import FOOTFALL, loop_video, timed
from measuring.scoring import markdown_table

DATA = Path(__file__).resolve().parents[1] / "tests/data"
SHORT = 4  # seconds
Run = Callable[["Inputs"], object]


@dataclass(frozen=True)
class Inputs:
    video: str
    take: str
    folder: Path

    @property
    def gallery(self) -> str:
        return str(self.folder / "people.gallery")


@dataclass(frozen=True)
class Feature:
    clip: str
    command: str  # with {video}, {take} and {folder}
    script: Run | None = None
    operator: Run | None = None
    on_a_take: bool = False  # the footage's size then does not matter


def capturing(clip: str, engine: str = "auto", person: str = "1") -> Feature:
    def operator(inputs: Inputs) -> None:
        bpy.context.scene.footfall.engine = engine
        ops.capture(filepath=inputs.video, person=person)

    command = f"capture {{video}} --engine {engine} --person {person} -o {{folder}}/a.bvh"
    return Feature(clip, command, lambda inputs: api.capture(inputs.video, engine=engine, person=person), operator)


def on_a_take(command: str, script: Run, operator: Run) -> Feature:
    return Feature("follow", command, script, operator, on_a_take=True)


def active() -> bpy.types.Object:
    return bpy.context.view_layer.objects.active


ops = bpy.ops.footfall
FEATURES = {
    "capture": capturing("stairs"),
    "motion engine": capturing("camouflage", engine="motion"),
    "two people": capturing("crossing", person="all"),
    "fingers": capturing("pointing"),
    "solve again": on_a_take(
        "solve {take} -o {folder}/a.bvh", lambda _: api.solve_again(active(), api.Settings()), lambda _: ops.solve()
    ),
    "correction": on_a_take(
        "", lambda _: api.correct(active(), api.Swap(40, 50)), lambda _: ops.swap_sides(first=40, last=50)
    ),
    "retarget to Rigify": on_a_take(
        "retarget {take} --rig {folder}/rigify.blend -o {folder}/a.blend",
        lambda _: api.retarget(active(), bpy.data.objects["rig"]),
        lambda _: ops.retarget(target="rig"),
    ),
    "loop": on_a_take(
        "export {take} --loop -o {folder}/a.bvh", lambda _: api.make_loop(active()), lambda _: ops.loop()
    ),
    "reduce keys": on_a_take(
        "export {take} --reduce 5 -o {folder}/a.blend",
        lambda _: api.reduce_action(active()),
        lambda _: ops.reduce_keys(),
    ),
    "export FBX": on_a_take(
        "export {take} -o {folder}/a.fbx",
        lambda inputs: api.export(active(), inputs.folder / "a.fbx"),
        lambda inputs: ops.export(filepath=str(inputs.folder / "a.fbx")),
    ),
    "identify": Feature(
        "ada",
        "gait identify {folder}/people.gallery {video}",
        lambda inputs: api.identify(inputs.gallery, inputs.video),
        lambda inputs: ops.gait_identify(gallery=inputs.gallery, filepath=inputs.video),
    ),
    "batch of 4": Feature("stairs", "batch {folder}/four -o {folder}/out"),
}


def run_command(words: str, inputs: Inputs) -> None:
    timed(*FOOTFALL, *(word.format(**vars(inputs)) for word in words.split()))


def prepared(feature: Feature, seconds: int, height: int, folder: Path) -> Inputs:
    """The clip, played over and over at this height in pixels, and what else the feature needs."""
    stem = folder / f"{feature.clip}_{seconds}_{height}"
    inputs = Inputs(f"{stem}.mp4", f"{stem}.take", folder)
    if not Path(inputs.video).exists():
        loop_video(DATA / f"{feature.clip}.mp4", seconds, height, Path(inputs.video))
    if feature.on_a_take and not Path(inputs.take).exists():
        run_command("capture {video} -o {take}", inputs)
    if "gallery" in feature.command and not Path(inputs.gallery).exists():
        shutil.copy(DATA / "format-1.gallery", inputs.gallery)
    if "rigify" in feature.command and not (folder / "rigify.blend").exists():
        save_rigify_rig(folder / "rigify.blend")
    if "four" in feature.command:
        (folder / "four").mkdir(exist_ok=True)
        for name in "abcd":
            shutil.copy(inputs.video, folder / f"four/{name}.mp4")
    return inputs


def save_rigify_rig(path: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_human_metarig_add()
    bpy.ops.pose.rigify_generate()
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


def seconds_for(feature: Feature, run: Run, inputs: Inputs) -> float:
    """From a fresh scene, which holds only what the feature works on."""
    if "rigify" in feature.command:
        bpy.ops.wm.open_mainfile(filepath=str(inputs.folder / "rigify.blend"))
    else:
        bpy.ops.wm.read_factory_settings(use_empty=True)
    if feature.on_a_take:
        api.import_take(inputs.take)
    start = time.perf_counter()
    run(inputs)
    return time.perf_counter() - start


def cell(feature: Feature, inputs: Inputs) -> str:
    """The seconds through each of the three interfaces."""
    command = partial(run_command, feature.command) if feature.command else None
    runs = command, feature.script, feature.operator
    return " / ".join(f"{seconds_for(feature, run, inputs):.2f}" if run else "-" for run in runs)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--only", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--long", type=int, default=30)
    args = parser.parse_args()
    sizes = [(SHORT, 720), (args.long, 720), (SHORT, 2160)]  # seconds, and pixels of height
    rows = [["Command / script / operator", *(f"{seconds} s, {height}p" for seconds, height in sizes)]]
    footfall.register()
    with tempfile.TemporaryDirectory() as folder:
        for name in args.only:
            feature = FEATURES[name]
            own_sizes = sizes[:2] if feature.on_a_take else sizes
            rows.append([name, *(cell(feature, prepared(feature, *size, Path(folder))) for size in own_sizes)])
    print(markdown_table(rows), flush=True)
    os._exit(0)  # the bpy module can hang on a normal exit


if __name__ == "__main__":
    main()
