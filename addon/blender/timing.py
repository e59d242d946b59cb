"""Where a clip's frames fall in a scene, and whether the scene may take on the clip's format."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import bpy
import numpy as np

from ...core.model.clip import Clip
from .movie_tracking import solved_clip, users_clip
from .paths import OURS
from .steps import in_steps, pause
from .strips import strips_of

Reading = TypeVar("Reading")

_STEP_TOLERANCE = 1e-5  # rates that differ by less are the same; Blender stores them in single precision
_SIMULATIONS = "CLOTH", "FLUID", "PARTICLE_SYSTEM", "SOFT_BODY"


@dataclass(frozen=True)
class Timing:
    start: int  # the scene frame of the clip's first
    step: float  # scene frames for each of the clip's
    adopts: bool  # the scene takes the clip's rate, range and resolution
    lag: float = 0  # the part of a scene frame, up to half either way, by which the clip's first comes after `start`

    def scene_frames(self, clip_frames: np.ndarray) -> np.ndarray:
        """Of the clip's frames, of any shape, which count from 0. They may fall between whole frames."""
        return self.start + self.lag + self.step * clip_frames

    def last_frame(self, count: int) -> int:
        """The last scene frame on which a clip of `count` frames is shown."""
        return self.start + int(np.ceil(count * self.step)) - 1

    def shown_frames(self, count: int) -> np.ndarray:
        """(scene frames,): which of a clip's `count` frames, from 0, is shown on each from the start on."""
        elapsed = np.arange(self.last_frame(count) + 1 - self.start)
        return np.rint((elapsed - self.lag) / self.step).clip(0, count - 1).astype(int)

    def of_another(self, first_frame: float, frame_length: float) -> "Timing":
        """For a clip that plays beside this one. Where it starts, and how long its frames last, are in this one's."""
        exact_start = self.start + self.lag + self.step * first_frame
        start = round(exact_start)
        return Timing(start, _snapped(self.step * frame_length), adopts=False, lag=exact_start - start)


def plan_timing(
    scene: bpy.types.Scene,
    fps: float,
    camera: bpy.types.Object | None,
    footage: Path | None,
    own: Collection[bpy.types.Object] = (),
) -> Timing:
    """For a clip of this rate. A scene without animation adopts the clip's format.

    The camera that filmed the clip, its parents, and the objects in `own` do not count as animation.
    """
    carriers = _with_parents(camera)
    others = (ob for ob in scene.objects if ob not in carriers and ob not in own)
    adopts = not _is_animated(scene) and not any(map(moves, others))
    tracked = solved_clip(scene, camera) if camera else None
    if tracked:  # the camera follows it frame for frame, at any rate
        return Timing(start=tracked.frame_start - tracked.frame_offset, step=1, adopts=adopts)
    step = 1 if adopts else scene_fps(scene) / fps
    start = 1 if adopts and not any(map(moves, carriers)) else scene.frame_start
    placed = users_clip(footage) if footage else None
    if placed:
        start = round(placed.frame_start - placed.frame_offset * step)
    return Timing(start=start, step=_snapped(step), adopts=adopts)


async def show_frame(frame: int | None = None) -> None:
    """With the keys as they are now; by default the current one. Blender copies each new action for that."""
    await pause("Updating the scene")
    scene = bpy.context.scene
    scene.frame_set(scene.frame_current if frame is None else frame)


async def on_each_frame(frames: np.ndarray, read: Callable[[], Reading]) -> list[Reading]:
    """What `read` gives while the scene is on each of these frames (frames,). It then goes back to where it was."""
    scene = bpy.context.scene
    readings = []
    with frame_restored(scene):
        async for frame in in_steps("Playing the scene", frames):
            scene.frame_set(int(frame // 1), subframe=float(frame % 1))
            readings.append(read())
    return readings


@contextmanager
def frame_restored(scene: bpy.types.Scene) -> Iterator[None]:
    frame = scene.frame_current
    subframe = scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)


def scene_fps(scene: bpy.types.Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def adopt(scene: bpy.types.Scene, clip: Clip, fps: float, start: int) -> None:
    render = scene.render
    render.fps = max(round(fps), 1)
    render.fps_base = render.fps / fps
    render.resolution_x = clip.width
    render.resolution_y = clip.height
    render.resolution_percentage = 100
    render.pixel_aspect_x = render.pixel_aspect_y = 1
    scene.frame_start = max(start, 0)
    scene.frame_end = max(start + clip.frame_count - 1, 0)


def moves(ob: bpy.types.Object) -> bool:
    """It is simulated, or it, its data or its materials are keyed."""
    if ob.rigid_body or any(modifier.type in _SIMULATIONS for modifier in ob.modifiers):
        return True
    materials = [slot.material for slot in ob.material_slots]
    blocks = [ob, ob.data, getattr(ob.data, "shape_keys", None), *materials]
    node_trees = [getattr(block, "node_tree", None) for block in blocks]
    return any(map(_is_keyed, [*blocks, *node_trees]))


def _snapped(step: float) -> float:
    return 1 if abs(step - 1) < _STEP_TOLERANCE else step


def _is_animated(scene: bpy.types.Scene) -> bool:
    """Apart from its objects, and from the sound of footage."""
    if any(not strip.get(OURS) for strip in strips_of(scene)):
        return True
    return any(map(_is_keyed, (scene, scene.world, scene.world and scene.world.node_tree)))


def _is_keyed(block: object) -> bool:
    animation = getattr(block, "animation_data", None)
    return bool(animation and (animation.action or animation.nla_tracks))


def _with_parents(ob: bpy.types.Object | None) -> list[bpy.types.Object]:
    return [ob, *_with_parents(ob.parent)] if ob else []
