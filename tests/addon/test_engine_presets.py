"""Files for game engines, and faces in FBX and glTF, read back by Blender and by assimp."""

import json
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
from io_scene_fbx import parse_fbx

from acting_heads import OPEN, WINK, acting, add_shaped, hero, moved_keys
from characters import Build, unreal, vertices
from footfall.addon import api
from footfall.addon.blender.actions import curves_of
from footfall.addon.blender.shape_keys import shape_vertices
from footfall.core.cli.main import main
from footfall.core.formats.live_link import read_live_link
from footfall.core.formats.takefile import write_take
from in_blender import contents, go_to

LAST = 114


pytestmark = pytest.mark.usefixtures("acting_folder")


def read_back(path):
    """The armature. The clip's first frame is 0."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30
    if path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True)
    return next(ob for ob in bpy.data.objects if ob.type == "ARMATURE")


def by_assimp(path):
    if not shutil.which("assimp"):
        pytest.skip("needs the assimp command")
    subprocess.run(["assimp", "export", path, "read.json", "-fassjson"], check=True, capture_output=True)
    return json.loads(Path("read.json").read_text())


def place(armature, bone, frame):
    go_to(frame)
    return np.array(armature.matrix_world @ armature.pose.bones[bone].head)


def distances(points):
    points = points.reshape(-1, 3)
    return np.linalg.norm(points[:, None] - points, axis=-1)


@pytest.mark.parametrize(
    ("engine", "path", "kind"),
    [
        ("unreal", "a.fbx", Build(naming=unreal, root=True)),
        ("unity", "a.fbx", Build(centimetres_y_up=True)),
        ("godot", "a.glb", Build(centimetres_y_up=True)),
    ],
)
def test_a_character_walks_as_it_did_from_the_origin_on_one_root_bone(actor, engine, path, kind):
    target, roles = hero(kind=kind)
    target.location = 3, 2, 0
    target.rotation_euler.z = 2
    add_shaped(target, roles["Head"], ["jawOpen"]).modifiers.new("smooth", "SUBSURF")
    api.retarget(actor, target, api.Retargeting(place="character", travel="root"))
    names = [roles[role] for role in ("Hips", "LeftHand", "RightFoot")]
    frames = 1, 50, LAST
    before = np.array([[place(target, name, frame) for name in names] for frame in frames])
    target_scale = target.scale.x
    scene_before = contents()
    api.export(target, path, engine_preset=engine)
    assert contents() == scene_before and bpy.context.scene.frame_current == LAST

    found = read_back(path)
    (root,) = [bone.name for bone in found.data.bones if not bone.parent]
    assert root == roles.get("Root", "root" if engine == "unreal" else "Root")
    after = np.array([[place(found, name, frame - 1) for name in names] for frame in frames])
    assert distances(after) == pytest.approx(distances(before), abs=1e-3)
    assert after[..., 2] == pytest.approx(before[..., 2], abs=1e-3)
    assert place(found, root, 0) == pytest.approx([0, 0, 0], abs=1e-4)
    assert place(found, root, LAST - 1) == pytest.approx(after[-1, 0] * [1, 1, 0], abs=0.05)
    turn = found.pose.bones[root].matrix_basis.to_quaternion().angle
    assert np.degrees(turn) == pytest.approx(90, abs=10)  # as the walker does, after two seconds straight ahead
    assert place(found, root, 45) == pytest.approx([0, -1.35, 0], abs=0.2)
    (mesh,) = [ob for ob in bpy.data.objects if ob.type == "MESH"]
    assert moved_keys(mesh, OPEN - 1) == {"jawOpen": 0.6}
    basis, opened = map(shape_vertices, mesh.data.shape_keys.key_blocks)
    assert len(basis) > 8 and np.linalg.norm(opened - basis, axis=1) * mesh.matrix_world.median_scale == pytest.approx(
        0.002 * target_scale, rel=0.01
    )


@pytest.mark.parametrize(("engine", "up", "units"), [("unreal", 2, 100), ("unity", 1, 1)])
def test_an_fbx_file_is_in_the_engines_own_axes_and_unit_with_nothing_to_undo(actor, engine, up, units):
    bpy.context.scene.frame_set(40)
    hips = actor.data.bones["Hips"].head_local.z
    api.export(actor, "a.fbx", engine_preset=engine)
    top = {element.id: element for element in parse_fbx.parse("a.fbx")[0].elems}

    def properties(element):
        return {one.props[0]: one.props[4:] for block in element.elems for one in block.elems if one.id == b"P"}

    settings = properties(top[b"GlobalSettings"])
    assert settings[b"UpAxis"] == [up] and settings[b"UnitScaleFactor"] == pytest.approx([100 / units])
    nodes = {one.props[1].split(b"\0")[0]: properties(one) for one in top[b"Objects"].elems if one.id == b"Model"}
    for name in (b"Armature", b"Body", b"root" if engine == "unreal" else b"Root"):
        assert nodes[name].get(b"Lcl Rotation", [0] * 3) == pytest.approx([0] * 3, abs=1e-3)
        assert nodes[name].get(b"Lcl Scaling", [1] * 3) == pytest.approx([1] * 3)
    assert nodes[b"Hips"][b"Lcl Translation"] == pytest.approx(units * hips * np.eye(3)[up], abs=1e-3 * units)
    assert [clip["name"] for clip in by_assimp("a.fbx")["animations"]] == ["walk"]


@pytest.mark.parametrize("path", ["a.fbx", "a.glb"])
def test_the_skin_and_what_hangs_from_a_bone_move_as_they_did(actor, path):
    target, roles = hero()
    target.scale = (1.5,) * 3
    meshes = [
        add_shaped(target, roles["Head"], [], "skin"),
        add_shaped(target, roles["Head"], [], "hat", parent_bone=roles["Neck"]),
    ]
    api.retarget(actor, target)
    before = np.array([vertices(mesh, [1, 60]).mean(1) for mesh in meshes])
    api.export(target, path, engine_preset="unreal")
    read_back(path)
    after = np.array([vertices(bpy.data.objects[name], [0, 59]).mean(1) for name in ("skin", "hat")])
    assert distances(after) == pytest.approx(distances(before), abs=1e-3)
    assert after[..., 2] == pytest.approx(before[..., 2], abs=1e-3)


@pytest.mark.parametrize("path", ["a.fbx", "a.glb"])
@pytest.mark.parametrize("on_character", [False, True])
def test_a_plain_file_carries_the_face(actor, path, on_character):
    target, roles = hero()
    add_shaped(target, roles["Head"], ["jawOpen", "eyeBlinkLeft"]).modifiers.new("smooth", "SUBSURF")
    api.retarget(actor, target)
    api.export(target if on_character else actor, path, frames=(1, 12))
    read_back(path)
    (mesh,) = [ob for ob in bpy.data.objects if ob.type == "MESH"]
    early = 1 if path == "a.glb" else 0  # the FBX exporter keeps the scene's frame numbers
    opened, winking = (moved_keys(mesh, frame - early) for frame in (OPEN, WINK))
    assert not on_character or path == "a.glb" or len(mesh.data.vertices) > 8  # it is subdivided
    assert opened["jawOpen"] == 0.6 and "jawOpen" not in winking and winking["eyeBlinkLeft"] == 1


@pytest.mark.parametrize("path", ["a.fbx", "a.glb"])
@pytest.mark.parametrize("engine", [None, "godot"])
def test_each_clip_has_its_own_face(take, actor, path, engine):
    write_take(
        acting(replace(take, observations=replace(take.observations, name="bow")), {OPEN: {"jawOpen": 0.3}}), "b.take"
    )
    target, roles = hero()
    skin = add_shaped(target, roles["Head"], ["jawOpen"])
    api.retarget(actor, target)
    api.retarget(api.import_take("b.take").armature, target, api.Retargeting(as_strip=True))
    api.export(target, path, as_clips=True, engine_preset=engine)
    assert moved_keys(skin, OPEN) == {"jawOpen": 0.3} and not skin.data.shape_keys.animation_data.drivers

    read_back(path)
    found = {
        re.search("walk|bow", action.name)[0]: max(point.co.y for point in curve.keyframe_points)
        for action in bpy.data.actions
        for curve in curves_of(action)
        if "jawOpen" in curve.data_path
    }
    assert found == pytest.approx({"walk": 0.6, "bow": 0.3})


def test_a_clip_without_a_face_does_not_get_the_open_jaw_of_another(actor, take_file):
    target, _ = hero(["LeftEye", "RightEye", "Jaw"])
    api.retarget(api.import_take(take_file).armature, target).name = "mute"
    api.retarget(actor, target, api.Retargeting(as_strip=True))
    go_to(OPEN)
    api.export(target, "a.glb", as_clips=True, engine_preset="godot")
    read_back("a.glb")
    (mute,) = [action for action in bpy.data.actions if action.name.startswith("mute")]
    real_part = next(curve for curve in curves_of(mute) if '"Jaw"].rotation' in curve.data_path)
    assert abs(real_part.evaluate(0)) == pytest.approx(1, abs=1e-4)


def test_clips_are_written_after_the_user_has_cleared_a_meshs_animation(actor):
    target, roles = hero()
    skin = add_shaped(target, roles["Head"], ["jawOpen"])
    api.retarget(actor, target)
    skin.data.shape_keys.animation_data_clear()
    api.export(target, "a.glb", as_clips=True)
    assert read_back("a.glb").animation_data.action


def test_a_loop_for_godot_is_named_as_one_and_goes_evenly(take_file):
    shutil.copy(take_file, "walk.take")
    assert main(["export", "walk.take", "--engine-preset", "godot", "--loop", "travelling", "--animation-only"]) == 0
    assert main(["export", "walk.take", "--engine-preset", "godot"]) == 1  # it would replace a file that nobody named
    found = read_back("walk.glb")
    assert not bpy.data.meshes and found.animation_data.action.name.startswith("walk_loop")
    steps = np.diff(
        [place(found, "Root", frame) for frame in range(round(found.animation_data.action.frame_range[1]))], axis=0
    )
    assert steps == pytest.approx(np.tile([0, steps[0, 1], 0], (len(steps), 1)), abs=1e-4) and steps[0, 1] < -0.02


def test_animation_alone_keeps_the_face_on_a_triangle(actor):
    bpy.context.view_layer.objects.active = actor
    assert bpy.ops.footfall.export(filepath="a.fbx", engine_preset="unreal", animation_only=True) == {"FINISHED"}
    read_back("a.fbx")
    body = bpy.data.objects["Body"]
    assert len(body.data.vertices) == 3 and moved_keys(body, WINK - 1) == {"eyeBlinkLeft": 1}


def test_the_panel_writes_a_captures_face_as_csv(actor):
    bpy.context.view_layer.objects.active = actor
    assert bpy.ops.footfall.export(filepath="a.csv") == {"FINISHED"}
    face = read_live_link(Path("a.csv")).face
    assert len(face.values) == LAST and face.values[OPEN - 1, face.names.index("jawOpen")] == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-oa.bvh", "--engine-preset=unity"], "an engine preset is for .fbx or .glb"),
        (["-oa.fbx", "--animation-only"], "needs an engine preset"),
        (["-oa.fbx", "--engine-preset=unity", "--with-camera"], "no camera fits"),
        (["-oa.csv", "--loop"], "a loop has no face"),
    ],
)
def test_what_does_not_go_together_is_refused(arguments, cause, capfd):
    assert main(["export", "acts.take", *arguments]) == 1 and cause in capfd.readouterr().err
