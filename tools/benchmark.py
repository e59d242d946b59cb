"""Time every feature through each of its interfaces, on a short and a long input at 720p, and a short one at 4K.

python tools/benchmark.py [--only NAME...] [--long SECONDS]

It needs the extra [test] and the ffmpeg command. Run it on an idle machine. It prints a Markdown table of seconds.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import bpy

import footfall
from footfall.addon import api

DATA = Path(__file__).resolve().parents[1] / "tests/data"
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


def command(words: str, inputs: Inputs) -> None:
    program = Path(sys.executable).with_name("footfall")
    subprocess.run([program, *(word.format(**vars(inputs)) for word in words.split())], check=True, capture_output=True)


def prepared(feature: Feature, seconds: int, height: int, folder: Path) -> Inputs:
    """The clip, played over and over at this height in pixels, and what else the feature needs."""
    stem = folder / f"{feature.clip}_{seconds}_{height}"
    inputs = Inputs(f"{stem}.mp4", f"{stem}.take", folder)
    if not Path(inputs.video).exists():
        source = ["-stream_loop", "-1", "-i", DATA / f"{feature.clip}.mp4", "-t", str(seconds)]
        subprocess.run(
            ["ffmpeg", "-v", "error", *source, "-vf", f"scale=-2:{height}", "-preset", "veryfast", inputs.video],
            check=True,
        )
    if feature.on_a_take and not Path(inputs.take).exists():
        command("capture {video} -o {take}", inputs)
    if "gallery" in feature.command and not Path(inputs.gallery).exists():
        shutil.copy(DATA / "format-1.gallery", inputs.gallery)
    if "rigify" in feature.command and not (folder / "rigify.blend").exists():
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.ops.preferences.addon_enable(module="rigify")
        bpy.ops.object.armature_human_metarig_add()
        bpy.ops.pose.rigify_generate()
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "rigify.blend"))
    if "four" in feature.command:
        (folder / "four").mkdir(exist_ok=True)
        for name in "abcd":
            shutil.copy(inputs.video, folder / f"four/{name}.mp4")
    return inputs


def timed(feature: Feature, run: Run | None, inputs: Inputs) -> str:
    if not run:
        return "-"
    if "rigify" in feature.command:
        bpy.ops.wm.open_mainfile(filepath=str(inputs.folder / "rigify.blend"))
    else:
        bpy.ops.wm.read_factory_settings(use_empty=True)
    if feature.on_a_take:
        api.import_take(inputs.take)
    start = time.perf_counter()
    run(inputs)
    return f"{time.perf_counter() - start:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--long", type=int, default=30)
    args = parser.parse_args()
    sizes = (4, 720), (args.long, 720), (4, 2160)
    rows = [["Command / script / operator", *(f"{seconds} s, {height}p" for seconds, height in sizes)], ["---"] * 4]
    footfall.register()
    with tempfile.TemporaryDirectory() as folder:
        for name, feature in ((name, FEATURES[name]) for name in args.only):
            runs = (partial(command, feature.command) if feature.command else None), feature.script, feature.operator
            inputs = (prepared(feature, *size, Path(folder)) for size in sizes[: 3 - feature.on_a_take])
            rows.append([name, *(" / ".join(timed(feature, run, one) for run in runs) for one in inputs)])
    print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n", flush=True)
    os._exit(0)  # the bpy module can hang on a normal exit


if __name__ == "__main__":
    main()
