"""A take in a scene: armature, body, action, camera, background and markers. The armature holds the take itself."""

import base64
from dataclasses import dataclass

import bpy
import numpy as np

from ..core.errors import FootfallError
from ..core.formats.takefile import TAKE_FILE
from ..core.take import Take
from .armature import key_motion, shape_armature
from .background import show_footage
from .cameras import frame_aspect, new_camera_object, write_camera_object
from .mannequin import new_mannequin, shape_mannequin
from .properties import RECORD
from .timing import Timing, adopt


@dataclass(frozen=True)
class Result:
    armature: bpy.types.Object
    camera: bpy.types.Object | None
    take: Take
    remarks: list[str]


def stage_take(scene: bpy.types.Scene, take: Take, timing: Timing, camera: bpy.types.Object | None) -> Result:
    """Add the take as new objects. `camera` is the scene's own that filmed it; without one, the take's is added."""
    collection = bpy.data.collections.new(take.clip.path.stem)
    scene.collection.children.link(collection)
    armature = bpy.data.objects.new(collection.name, bpy.data.armatures.new(collection.name))
    armature.data.display_type = "STICK"
    collection.objects.link(armature)
    armature[RECORD] = {"body": new_mannequin(armature), "owns_camera": camera is None, "markers": ""}
    armature[RECORD]["camera"] = camera or new_camera_object(f"{armature.name} camera", collection)
    return restage_take(scene, armature, take, timing)


def restage_take(scene: bpy.types.Scene, armature: bpy.types.Object, take: Take, timing: Timing) -> Result:
    """Make an armature that `stage_take` added, and what is left of its company, show this take."""
    record, motion, remarks = armature[RECORD], take.motion, take.remarks()
    record["take"], record["start"] = base64.b64encode(TAKE_FILE.to_bytes(take)).decode(), timing.start
    if timing.adopts:
        adopt(scene, take.clip, motion.fps, timing.start)
    captured = np.arange(take.observations.frames[0] - 1, take.observations.frames[1])
    shape_armature(armature, motion.skeleton)
    key_motion(armature, motion, captured, timing.scene_frames(captured))
    if (body := record.get("body")) and body.parent == armature:  # a copy of the armature remembers the original's
        shape_mannequin(body, motion)
    if camera := recorded_camera(scene, armature):
        if record["owns_camera"]:
            write_camera_object(camera, take.camera, timing, frame_aspect(scene))
        remarks += show_footage(scene, camera, take, timing)
        scene.camera = camera
    _mark_weak_stretches(scene, armature, take, timing)
    scene.frame_set(round(timing.scene_frames(captured)[0]) if timing.adopts else scene.frame_current)
    return Result(armature, camera, take, remarks)


def recorded_camera(scene: bpy.types.Scene, armature: bpy.types.Object) -> bpy.types.Object | None:
    camera = armature[RECORD].get("camera")
    return camera if camera and scene in camera.users_scene else None


def stored_take(armature: bpy.types.Object) -> Take:
    if RECORD not in armature:
        raise FootfallError(f"{armature.name}: not an armature that Footfall captured")
    return TAKE_FILE.from_bytes(base64.b64decode(armature[RECORD]["take"]), armature.name)


def _mark_weak_stretches(scene: bpy.types.Scene, armature: bpy.types.Object, take: Take, timing: Timing) -> None:
    record, markers = armature[RECORD], scene.timeline_markers
    for marker in [marker for marker in markers if marker.name in record["markers"].split("\n")]:
        markers.remove(marker)
    spans = np.rint(timing.scene_frames(np.reshape(take.weak_stretches(), (-1, 2)) - [0, 1]))
    made = [markers.new(f"Weak {start:.0f}-{end:.0f} {armature.name}", frame=int(start)) for start, end in spans]
    record["markers"] = "\n".join(marker.name for marker in made)
