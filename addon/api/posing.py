"""Corrections at places in the scene. The armature may have been moved, turned or scaled."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.base.signals import interpolate
from ...core.model.edits import HOLDABLE, POSABLE, Hold, PosedJoint, check_choice, plain_places
from ...core.model.take import Take
from ...core.pipeline.corrections.checks import check_frames, check_human
from ..blender.actions import active_action, needed_action
from ..blender.steps import Blocking
from ..scene.edits import ancestry, edits_of
from ..scene.holders import holder_name, path_of, remember_holder, to_armature
from ..scene.records import Record
from .solving import add_corrections, exact_footage_frame
from .staging import Result

_POSED = 0.005  # metres by which a joint must have been moved


@Blocking
async def pose_joint(armature: bpy.types.Object, joint: str, frame: float, location: Sequence[float]) -> Result:
    """Put a joint at a location in the scene on one frame of the footage, and solve the frames around it again."""
    check_choice("joint", joint, POSABLE)
    take = await _take_to_pose(armature, frame, frame)
    from_scene = await to_armature(armature, None, np.array([frame]))
    (place,) = path_of(from_scene, *plain_places(joint, [location]))
    return await add_corrections(armature, take, [_posed(take, joint, frame, np.array(place))])


@Blocking
async def use_pose(armature: bpy.types.Object) -> Result:
    """Take in the joints that stand elsewhere on the current frame than the take has them, as its bones are posed."""
    frame = exact_footage_frame(armature, bpy.context.scene.frame_current_final)
    take = await _take_to_pose(armature, frame, frame)
    bpy.context.view_layer.update()
    bones = armature.pose.bones
    shown = {joint: np.array(bones[joint].head) for joint in POSABLE if joint in bones}
    moved = [joint for joint, place in shown.items() if np.linalg.norm(place - _place(take, joint, frame)) > _POSED]
    return await add_corrections(armature, take, [_posed(take, joint, frame, shown[joint]) for joint in moved])


@Blocking
async def hold(
    armature: bpy.types.Object,
    joint: str,
    frames: tuple[int, int],
    to: bpy.types.Object | Sequence[float] | None = None,
    keep_offset: bool = False,
    frame: int | None = None,
) -> Result:
    """Fix a wrist or an ankle over these frames of the footage: to an object, to a location, or where it is.

    It goes to the object's origin, unless it is to `keep_offset` from that. Where it is counts on `frame`, which is by
    default the first.
    """
    check_choice("hand or foot", joint, HOLDABLE)
    first, last = frames
    take = await _take_to_pose(armature, first, last)
    frame = first if frame is None else min(max(frame, first), last)
    if isinstance(to, bpy.types.Object) and bpy.context.scene not in to.users_scene:
        raise FootfallError(f"{to.name}: it is not in this scene")
    holder = to if isinstance(to, bpy.types.Object) else None
    matrices = await to_armature(armature, holder, np.arange(first, last + 1))

    if to is None or (holder and keep_offset):
        offset = (np.linalg.pinv(matrices[frame - first]) @ np.r_[_place(take, joint, frame), 1])[:3].tolist()
    else:
        offset = (0, 0, 0) if isinstance(to, bpy.types.Object) else to
    (plain,) = plain_places(joint, [offset])
    name = holder_name(armature, holder) if holder else ""
    fixed = Hold(joint, first, last, path_of(matrices, plain), name, plain if holder else (0, 0, 0))
    result = await add_corrections(armature, take, [fixed])
    if holder:
        remember_holder(armature, name, holder)
    return result


async def _take_to_pose(armature: bpy.types.Object, first: float, last: float) -> Take:
    take = await Record(armature).read_take()
    if edits_of(active_action(armature)):
        own = ancestry(needed_action(armature))[-1]
        raise FootfallError(
            f"{armature.name}: it plays a loop or a mirror image; choose its action {own.name} to pose it"
        )
    check_human(take)
    check_frames(take, round(first), round(last))
    return take


def _posed(take: Take, joint: str, frame: float, place: np.ndarray) -> PosedJoint:
    """A frame of the scene may lie between two of the take's. The joint then moves by as much on the nearer."""
    shift = place - _place(take, joint, frame)
    return PosedJoint(joint, round(frame), _place(take, joint, round(frame)) + shift)


def _place(take: Take, joint: str, frame: float) -> np.ndarray:
    """(3,) in the armature's space, on a frame from 1."""
    around = np.unique(np.clip([np.floor(frame), np.ceil(frame)], 1, take.clip.frame_count)).astype(int)
    places = take.motion[around - 1].points()[:, take.motion.skeleton.names.index(joint)]
    return interpolate(np.array([frame]), around, places)[0]
