"""What a capture plays, as motion: its keys as they are now, or with other edits."""

from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...core.editing.loops.closing import Loop, close_loop, with_margins
from ...core.editing.mirroring import mirror, mirror_loop
from ...core.editing.options import Edits
from ...core.model.face_shapes import opposite
from ...core.model.motion import Channels, Motion
from ...core.model.take import Take
from ..blender.actions import is_cyclic, needed_action, whole_frames
from ..blender.steps import in_thread
from ..blender.timing import scene_fps
from ..scene.armature import read_face, read_motion
from ..scene.edits import ancestry, edits_of, loop_speed
from ..scene.records import Record


@dataclass(frozen=True)
class Played:
    name: str  # for an action that holds it
    motion: Motion
    frames: np.ndarray  # (frames,) of the scene
    footage_frames: np.ndarray | None  # (frames,) from 0, that each shows; a loop shows none
    edits: Edits  # since the solve
    speed: float | None = None  # of a loop, in metres a second
    loop: Loop | None = None  # if it has just been made
    face: Channels | None = None  # a loop has none

    @property
    def is_loop(self) -> bool:
        return self.footage_frames is None


async def played_action(source: bpy.types.Object, take: Take, action: bpy.types.Action) -> Played:
    """One of the capture's actions, with any changes that the user has made to its keys."""
    frames = whole_frames(action)
    solved = take.whole_motion()
    motion = await read_motion(source, solved, action, frames, scene_fps(bpy.context.scene))
    if is_cyclic(action):
        return Played(action.name, motion, frames, None, edits_of(action), loop_speed(action))
    record = Record(source)
    footage_frames = np.rint((frames - record.start) / record.step).astype(int).clip(0, take.clip.frame_count - 1)
    motion = replace(motion, confidence=solved.confidence[footage_frames])
    face = await read_face(source, action, frames)
    return Played(action.name, motion, frames, footage_frames, edits_of(action), face=face)


async def played_with(source: bpy.types.Object, take: Take, edits: Edits) -> Played:
    """The capture with just these edits, whichever it shows now."""
    actions = ancestry(needed_action(source))
    action = next((one for one in actions if edits_of(one) == edits), actions[-1])
    played = await played_action(source, take, action)
    return await edited(played, edits, source.name)


async def edited(played: Played, edits: Edits, name: str) -> Played:
    """With those of the edits that it lacks. `name` is the capture's."""
    if edits == played.edits:
        return played
    motion = played.motion
    if edits.mirrored != played.edits.mirrored:
        motion = await in_thread("Mirroring", mirror_loop if played.is_loop else mirror, motion, name)
        if played.face:
            played = replace(played, face=replace(played.face, names=tuple(map(opposite, played.face.names))))
    title = f"{name} mirrored" if edits.mirrored else name
    if not edits.loop or edits.loop == played.edits.loop:
        return replace(played, name=f"{title} loop" if played.is_loop else title, motion=motion, edits=edits)

    if played.is_loop:  # its cycle is found again, in three laps
        laps = with_margins(motion, len(played.frames) - 1)
        loop = await in_thread("Making the loop", close_loop, laps, replace(edits.loop, frames=None), name)
    else:
        loop = await in_thread("Making the loop", close_loop, motion, edits.loop, name, int(played.frames[0]))
    frames = bpy.context.scene.frame_start + np.arange(len(loop.motion.root))
    return Played(f"{title} loop", loop.motion, frames, None, edits, loop.speed, loop)
