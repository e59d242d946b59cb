"""A character follows a correction where that is, and stays as it was elsewhere. A retarget has no history."""

import bpy
import numpy as np
import pytest

from characters import Build, add_flesh, build, deepest, heads
from footfall.addon import api
from support import distance

FRAMES = np.arange(1, 115, 2)


def stout(name):
    ob, roles = build(Build(), name)
    return ob, roles, add_flesh(ob, roles | {"Chest": roles["Spine3"]}, 2.2)


@pytest.mark.parametrize("outwards", [0.25, -0.1])
def test_the_arms_follow_a_posed_wrist_and_stay_a_second_away(source, outwards):
    ob, roles, meshes = stout("hero")
    api.retarget(source, ob)
    before = heads(ob, roles, FRAMES)["LeftHand"]
    ours = heads(source, {name: name for name in ("LeftHand", "LeftArm", "RightArm")}, [41])
    left = (ours["LeftArm"] - ours["RightArm"]) / distance(ours["LeftArm"], ours["RightArm"])
    api.pose_joint(source, "LeftHand", 41, (ours["LeftHand"] + outwards * left)[0] + [0, 0, 0.2])
    followed = heads(ob, roles, FRAMES)["LeftHand"]
    moves = distance(followed, before)
    far = moves[abs(FRAMES - 41) >= 30]
    assert np.median(far) < 0.001 and far.max() < 0.03 and moves.max() > 0.1  # the arms' search may settle elsewhere
    assert deepest(meshes, range(21, 62, 5)) < 0.01

    api.retarget(source, ob)
    assert distance(heads(ob, roles, FRAMES)["LeftHand"], followed)[abs(FRAMES - 41) < 10].max() < 0.03


def test_a_retarget_gives_the_same_keys_whatever_came_before(source, tmp_path):
    ob, _, _ = stout("hero")
    api.retarget(source, ob)
    api.correct(source, api.HandsTogether(40, 50, apart=0.3))
    keys = api.retarget(source, ob)["footfall_keys"]
    api.export_take(source, tmp_path / "a.take")

    bpy.ops.wm.read_factory_settings(use_empty=True)
    source = api.import_take(tmp_path / "a.take").armature
    assert api.retarget(source, stout("hero")[0])["footfall_keys"] == keys
