"""Each feature as a command, as a script's call, and as an operator."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import bpy

from footfall.addon import api

from .inputs import TWO_VIEWS, Inputs

Run = Callable[[Inputs], object]
ops: Any = cast(Any, bpy.ops).footfall


@dataclass(frozen=True)
class Feature:
    clip: str  # of the tests'
    command: str = ""  # with `Inputs`' paths in braces
    script: Run | None = None
    operator: Run | None = None
    character: str = ""  # which of `Inputs`' the scene holds
    before: Run | None = None  # fills the scene, before the clock starts
    at_4k: bool = False  # whether the footage's size matters enough to time that too
    is_second: bool = False  # it reuses what an earlier capture has observed


def capturing(clip: str, at_4k: bool = False, **choices: str) -> Feature:
    flags = " ".join(f"--{name} {value}" for name, value in choices.items())
    arguments: dict[str, Any] = choices
    return Feature(
        clip,
        f"capture {{video}} {flags} -o {{out}}/a.bvh",
        lambda inputs: api.capture(inputs.video, **arguments),
        lambda inputs: ops.capture(filepath=inputs.video, **arguments),
        at_4k=at_4k,
    )


def on_a_take(command: str, script: Run, operator: Run, character: str = "", clip: str = "follow") -> Feature:
    return Feature(clip, command, script, operator, character, before=lambda inputs: api.import_take(inputs.take))


def played_by_a_character(command: str, script: Run, operator: Run) -> Feature:
    def before(inputs: Inputs) -> None:
        api.retarget(api.import_take(inputs.take).armature, hero())

    return Feature("follow", command, script, operator, "character", before)


def retargeting(character: str, clip: str = "follow") -> Feature:
    return on_a_take(
        f"retarget {{take}} --rig {{{character}}} -o {{out}}/a.blend",
        lambda _: api.retarget(active(), hero()),
        lambda _: ops.retarget(target="hero"),
        character,
        clip,
    )


def exporting(ending: str) -> Feature:
    return on_a_take(
        f"export {{take}} -o {{out}}/a{ending}",
        lambda inputs: api.export(active(), f"{inputs.out}/a{ending}"),
        lambda inputs: ops.export(filepath=f"{inputs.out}/a{ending}"),
    )


def for_an_engine(preset: str, ending: str) -> Feature:
    def operator(inputs: Inputs) -> None:
        active().select_set(False)
        bpy.context.view_layer.objects.active = hero()
        ops.export(filepath=f"{inputs.out}/a{ending}", engine_preset=preset)

    return played_by_a_character(
        f"retarget {{take}} --rig {{character}} --engine-preset {preset} -o {{out}}/a{ending}",
        lambda inputs: api.export(hero(), f"{inputs.out}/a{ending}", engine_preset=preset),
        operator,
    )


def capture_an_animal(inputs: Inputs) -> None:
    scene: Any = bpy.context.scene
    scene.footfall.subject = "quadruped"
    ops.capture(filepath=inputs.video)


def active() -> bpy.types.Object:
    return bpy.context.view_layer.objects.active


def hero() -> bpy.types.Object:
    return bpy.data.objects["hero"]


def raised_wrist() -> tuple[float, float, float]:
    """By 20 cm, on the scene's frame 40."""
    bpy.context.scene.frame_set(40)
    x, y, z = active().matrix_world @ active().pose.bones["LeftHand"].head
    return x, y, z + 0.2


def swap_by_script(inputs: Inputs) -> None:
    api.correct(active(), api.Swap(40, 50))


def swap_by_operator(inputs: Inputs) -> None:
    ops.swap_sides(first=40, last=50)


FEATURES = {
    "capture": capturing("stairs", at_4k=True),
    "fast": capturing("stairs", quality="fast"),
    "best": capturing("stairs", quality="best"),
    "second capture": Feature(
        "stairs",
        "capture {video} --smoothing 2 -o {out}/a.bvh",
        lambda inputs: api.capture(inputs.video, settings=api.Settings(smoothing=2)),
        lambda inputs: ops.capture(filepath=inputs.video, smoothing=2),
        is_second=True,
    ),
    "fingers": capturing("pointing", at_4k=True),
    "face": capturing("face", at_4k=True),
    "two people": capturing("crossing", person="all"),
    "two views": Feature(
        TWO_VIEWS,
        "capture {video} --view {view} -o {out}/a.bvh",
        lambda inputs: api.capture(inputs.video, views=[inputs.view]),
        lambda inputs: ops.capture(filepath=inputs.video, views=inputs.view),
    ),
    "motion engine": capturing("camouflage", at_4k=True, engine="motion"),
    "animal": Feature(
        "animal",
        "capture {video} --engine motion --gait-model quadruped -o {out}/a.bvh",
        lambda inputs: api.capture(inputs.video, engine="motion", gait_model="quadruped"),
        capture_an_animal,
    ),
    "identify": Feature(
        "ada",
        "gait identify {gallery} {video}",
        lambda inputs: api.identify(inputs.gallery, inputs.video),
        lambda inputs: ops.gait_identify(gallery=inputs.gallery, filepath=inputs.video),
    ),
    "batch of four": Feature("stairs", "batch {four} -o {out}"),
    "import a take": Feature(
        "face",
        "export {take} -o {out}/a.blend",
        lambda inputs: api.import_take(inputs.take),
        lambda inputs: ops.import_take(filepath=inputs.take),
    ),
    "solve again": on_a_take(
        "solve {take} -o {out}/a.bvh", lambda _: api.solve_again(active(), api.Settings()), lambda _: ops.solve()
    ),
    "joints on footage": on_a_take("", lambda _: api.marker_clip(active()), lambda _: ops.show_joints()),
    "correction": on_a_take("", swap_by_script, swap_by_operator),
    "correction in 3D": on_a_take(
        "",
        lambda _: api.pose_joint(active(), "LeftHand", api.exact_footage_frame(active(), 40), raised_wrist()),
        lambda _: ops.pose_joint(joint="LeftHand", frame=40, location=raised_wrist()),
    ),
    "correction with a character": played_by_a_character("", swap_by_script, swap_by_operator),
    "retarget to a skinned character": retargeting("character"),
    "retarget to Rigify": retargeting("rigify"),
    "face on a character": retargeting("actor", clip="face"),
    "import a face": Feature(
        "face",
        script=lambda inputs: api.import_face(inputs.face, hero()),
        operator=lambda inputs: ops.import_face(filepath=inputs.face, target="hero"),
        character="actor",
        before=lambda inputs: inputs.face,
    ),
    "loop": on_a_take("export {take} --loop -o {out}/a.bvh", lambda _: api.make_loop(active()), lambda _: ops.loop()),
    "mirror": on_a_take("", lambda _: api.mirror(active()), lambda _: ops.mirror()),
    "reduce keys": on_a_take(
        "export {take} --reduce 5 -o {out}/a.blend", lambda _: api.reduce_action(active()), lambda _: ops.reduce_keys()
    ),
    "export BVH": exporting(".bvh"),
    "export FBX": exporting(".fbx"),
    "export glTF": exporting(".glb"),
    "preset for Unreal": for_an_engine("unreal", ".fbx"),
    "preset for Godot": for_an_engine("godot", ".glb"),
}
