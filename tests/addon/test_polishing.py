import json
import shutil
import subprocess
from dataclasses import replace

import bpy
import numpy as np
import pytest

from characters import Build, build, heads, slides
from footfall.addon import api
from footfall.addon.blender.actions import curves_of
from footfall.core.cli.main import main
from footfall.core.formats.takefile import write_take
from footfall.core.model.humanoid import BONES
from support import DATA, distance, truth

OURS = {name: name for name in BONES}
needs_assimp = pytest.mark.skipif(not shutil.which("assimp"), reason="needs the assimp command")


def stacked(found):
    return np.stack(list(found.values()), 1)


@pytest.mark.parametrize("in_place", [True, False])
def test_a_loop_plays_on_without_a_seam_also_on_a_character(source, in_place):
    old = source.animation_data.action
    loop = api.make_loop(source, in_place)
    length = len(loop.motion.root) - 1
    ob, roles = build(Build(legs=0.8))
    api.retarget(source, ob)
    for armature, names in ((source, OURS), (ob, roles)):
        points = stacked(heads(armature, names, range(1, 3 * length + 2)))
        steps, kinks = (np.linalg.norm(np.diff(points, order, axis=0), axis=-1).mean(1) for order in (1, 2))
        assert steps[length - 1 : length + 1].max() <= steps[1 : length - 1].max()
        assert kinks[length - 1] <= kinks[: length - 1].max()
        travel = points[-1, 0] - points[0, 0]
        assert np.allclose(travel, 0, atol=1e-3) if in_place else travel[1] < -2 and abs(travel[[0, 2]]).max() < 1e-3
    assert old.use_fake_user and source.animation_data.action["speed"] == loop.speed
    true_steps = np.linalg.norm(np.diff(truth()["joints"][:, 0, :2], axis=0), axis=1)
    assert loop.speed == pytest.approx(30 * true_steps.mean(), abs=0.2)


@pytest.mark.parametrize("on_character", [False, True])
def test_reduced_keys_stay_within_the_tolerance(source, take, on_character):
    ob, roles = build(Build(modes=("XYZ", "QUATERNION"), centimetres_y_up=True)) if on_character else (source, OURS)
    old = api.retarget(source, ob) if on_character else source.animation_data.action
    before, bpy.context.view_layer.objects.active = heads(ob, roles, range(1, 115)), ob
    assert bpy.ops.footfall.reduce_keys(tolerance=5) == {"FINISHED"}
    after, new = heads(ob, roles, range(1, 115)), ob.animation_data.action
    assert distance(stacked(before), stacked(after)).max() < 0.00501 and slides(after, take.motion).mean() < 0.003
    counts = [sum(len(curve.keyframe_points) for curve in curves_of(action)) for action in (old, new)]
    assert counts[1] < counts[0] / 3 and old.use_fake_user
    assert {
        key.interpolation for curve in curves_of(new) if "pose" in curve.data_path for key in curve.keyframe_points
    } == {"BEZIER"}


def by_assimp(path):
    subprocess.run(["assimp", "export", path, f"{path}.json", "-fassjson"], check=True, capture_output=True)
    return json.loads(path.with_name(f"{path.name}.json").read_text())


def world_place(scene, animation, name, key):
    """Of a node, from its channels and those above it."""
    from scipy.spatial.transform import Rotation

    channels = {channel["name"]: channel for channel in animation["channels"]}

    def find(node, above):
        matrix = np.reshape(node["transformation"], (4, 4)).astype(float)
        if own := channels.get(node["name"]):
            place, turn, scale = (
                own[kind][min(key, len(own[kind]) - 1)][1] for kind in ("positionkeys", "rotationkeys", "scalingkeys")
            )
            matrix[:3] = np.c_[Rotation.from_quat(turn, scalar_first=True).as_matrix() * scale, place]
        if node["name"] == name:
            return [(above @ matrix)[:3, 3]]
        return [place for child in node.get("children", ()) for place in find(child, above @ matrix)]

    return find(scene["rootnode"], np.eye(4))[0]


@needs_assimp
@pytest.mark.parametrize("ending", ["fbx", "glb"])
def test_an_export_is_in_metres_with_y_up_and_leaves_the_scene_alone(scene, source, take, tmp_path, ending):
    scene.frame_end, path = 20, tmp_path / f"a.{ending}"
    assert bpy.ops.footfall.export(filepath=str(path), with_camera=True) == {"FINISHED"}
    read = by_assimp(path)
    (animation,) = read["animations"]
    assert animation["duration"] / animation["tickspersecond"] == pytest.approx(113 / 30, abs=1e-3)
    assert len(read["cameras"]) == 1 and read["meshes"]
    for frame in (0, 70):
        expected = take.motion.points()[frame, BONES.index("LeftHand")][[0, 2, 1]] * [1, 1, -1]
        assert distance(world_place(read, animation, "LeftHand", frame), expected) < 0.002
    assert (scene.frame_end, scene.name, bpy.context.object) == (20, "Scene", source)


@needs_assimp
def test_several_takes_become_clips_of_one_file(take, take_file, tmp_path):
    write_take(replace(take, observations=replace(take.observations, name="Ada")), tmp_path / "b.take")
    outputs = [tmp_path / "a.fbx", tmp_path / "a.glb"]
    takes = [str(path) for path in (take_file, tmp_path / "b.take", DATA / "format-1.take")]
    assert main(["export", *takes, *(f"-o{path}" for path in outputs)]) == 0
    for read in map(by_assimp, outputs):
        seconds = sorted(one["duration"] / one["tickspersecond"] for one in read["animations"])
        assert seconds == pytest.approx([44 / 30, 113 / 30, 113 / 30], abs=1e-3)
        assert any("Ada" in one["name"] for one in read["animations"])
