"""The objects that a capture's hands and feet are fixed to, and the paths that those give them.

The take holds each path, and so needs no scene. The armature's record points to the objects, to read them again.
"""

from dataclasses import replace

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.model.corrections import Corrections
from ...core.model.edits import Hold, Place
from ..blender.timing import on_each_frame
from .correction_record import read_holders, write_holders
from .records import Record

_UNMOVED = 1e-4  # metres; Blender's matrices are in single precision


async def to_armature(armature: bpy.types.Object, holder: bpy.types.Object | None, frames: np.ndarray) -> np.ndarray:
    """(frames, 4, 4) from an object's space, or the scene's, into the armature's, on the take's frames from 1."""

    def read() -> np.ndarray:
        if not armature.matrix_world.determinant():
            raise FootfallError(f"{armature.name}: it is scaled to nothing")
        inverse = armature.matrix_world.inverted()
        return np.array(inverse @ holder.matrix_world if holder else inverse)

    return np.array(await on_each_frame(Record(armature).timing.scene_frames(frames - 1), read))


def path_of(matrices: np.ndarray, offset: Place) -> tuple[Place, ...]:
    """Where `matrices` (frames, 4, 4) take a point: one place if it does not move, or else one for each frame."""
    places = matrices[:, :3] @ np.r_[offset, 1]
    return tuple(places[:1] if np.ptp(places, axis=0).max() < _UNMOVED else places)


def holder_name(armature: bpy.types.Object, holder: bpy.types.Object) -> str:
    """By which this capture's holds know the object. After `remember_holder` it stays, even if that is renamed."""
    holders = read_holders(armature)
    name = next((name for name, known in holders.items() if known == holder), holder.name)
    while holders.get(name, holder) != holder:
        name += "+"
    return name


def remember_holder(armature: bpy.types.Object, name: str, holder: bpy.types.Object) -> None:
    write_holders(armature, read_holders(armature) | {name: holder})


def forget_unused_holders(armature: bpy.types.Object, corrections: Corrections) -> None:
    used = {hold.holder for hold in corrections.holds}
    write_holders(armature, {name: holder for name, holder in read_holders(armature).items() if name in used})


async def following_holders(armature: bpy.types.Object, corrections: Corrections) -> Corrections:
    """With the paths that the objects give now. One that has left the scene leaves its path as it was."""
    holders = read_holders(armature)
    holds = []
    for hold in corrections.holds:
        holder = holders.get(hold.holder)
        in_scene = holder and bpy.context.scene in holder.users_scene
        holds.append(await _following(armature, hold, holder) if in_scene else hold)
    return replace(corrections, holds=tuple(holds))


async def _following(armature: bpy.types.Object, hold: Hold, holder: bpy.types.Object | None) -> Hold:
    path = path_of(await to_armature(armature, holder, np.arange(hold.first, hold.last + 1)), hold.offset)
    return hold if abs(np.array(path) - hold.path).max() < _UNMOVED else replace(hold, path=path)
