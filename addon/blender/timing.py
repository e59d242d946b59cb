"""Where a clip's frames fall in a scene, and whether the scene may take on the clip's format."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import bpy
import numpy as np

from ...core.model.clip import Clip
from .movie_tracking import solved_clip, users_clip


@dataclass(frozen=True)
class Timing:
    start: int  # the scene frame of the clip's first
    step: float  # scene frames for each of the clip's
    adopts: bool  # the scene takes the clip's rate, range and resolution

    def scene_frames(self, clip_frames: np.ndarray) -> np.ndarray:
        """`clip_frames` count from 0."""
        return self.start + self.step * clip_frames

    def shown_frames(self, count: int) -> np.ndarray:
        """Which of a clip's frames, from 0, is shown on each of the scene's from the start on."""
        return np.minimum(np.rint(np.arange(np.ceil(count * self.step)) / self.step), count - 1).astype(int)


def plan_timing(
    scene: bpy.types.Scene,
    fps: float,
    camera: bpy.types.Object | None,
    footage: Path | None,
    own: Collection[bpy.types.Object] = (),
) -> Timing:
    """The camera that filmed the clip, with what carries it, and the objects in `own` do not count as animation."""
    rig = _with_parents(camera)
    adopts = not _is_animated(scene) and not any(moves(ob) for ob in scene.objects if ob not in rig and ob not in own)
    if tracked := camera and solved_clip(scene, camera):  # it follows the clip frame for frame, at any rate
        return Timing(tracked.frame_start - tracked.frame_offset, 1, adopts)
    step = 1 if adopts else scene_fps(scene) / fps
    start = 1 if adopts and not any(map(moves, rig)) else scene.frame_start
    if placed := footage and users_clip(footage):
        start = round(placed.frame_start - placed.frame_offset * step)
    return Timing(start, 1 if abs(step - 1) < 1e-5 else step, adopts)


def scene_fps(scene: bpy.types.Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def adopt(scene: bpy.types.Scene, clip: Clip, fps: float, start: int) -> None:
    render = scene.render
    render.fps = max(round(fps), 1)
    render.fps_base = render.fps / fps
    render.resolution_x, render.resolution_y, render.resolution_percentage = clip.width, clip.height, 100
    render.pixel_aspect_x = render.pixel_aspect_y = 1
    scene.frame_start, scene.frame_end = max(start, 0), max(start + clip.frame_count - 1, 0)


def moves(ob: bpy.types.Object) -> bool:
    materials = [slot.material for slot in ob.material_slots]
    blocks = [ob, ob.data, getattr(ob.data, "shape_keys", None), *materials]
    simulated = ob.rigid_body or any(m.type in {"CLOTH", "FLUID", "PARTICLE_SYSTEM", "SOFT_BODY"} for m in ob.modifiers)
    return bool(simulated) or any(map(_is_keyed, chain(blocks, (getattr(b, "node_tree", None) for b in blocks))))


def _is_animated(scene: bpy.types.Scene) -> bool:
    editor = scene.sequence_editor
    strips = editor and (editor.strips if bpy.app.version >= (4, 4) else editor.sequences)
    return bool(strips) or any(map(_is_keyed, (scene, scene.world, scene.world and scene.world.node_tree)))


def _is_keyed(block: bpy.types.ID | None) -> bool:
    animation = getattr(block, "animation_data", None)
    return bool(animation and (animation.action or animation.nla_tracks))


def _with_parents(ob: bpy.types.Object | None) -> list[bpy.types.Object]:
    return [ob, *_with_parents(ob.parent)] if ob else []
