"""The take that an armature holds."""

import base64

import bpy

from ...core.base.errors import FootfallError
from ...core.formats.takefile import TAKE_FILE
from ...core.model.take import Take
from ..blender.timing import Timing, scene_fps
from . import RECORD


def stored_take(armature: bpy.types.Object) -> Take:
    if armature is None or RECORD not in armature:
        raise FootfallError(f"{armature.name if armature else 'nothing'}: not an armature that Footfall captured")
    return TAKE_FILE.from_bytes(base64.b64decode(armature[RECORD]["take"]), armature.name)


def store_take(armature: bpy.types.Object, take: Take) -> None:
    armature[RECORD]["take"] = base64.b64encode(TAKE_FILE.to_bytes(take)).decode()


def recorded_timing(armature: bpy.types.Object, take: Take) -> Timing:
    record = armature[RECORD]
    return Timing(record["start"], record.get("step", scene_fps(bpy.context.scene) / take.motion.fps), adopts=False)


def recorded_camera(scene: bpy.types.Scene, armature: bpy.types.Object) -> bpy.types.Object | None:
    camera = armature[RECORD].get("camera")
    return camera if camera and scene in camera.users_scene else None


def check_editable(ob: bpy.types.Object) -> None:
    if ob.library:
        raise FootfallError(f"{ob.name}: it is linked from another file; make a library override first")
