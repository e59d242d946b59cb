"""A take in a scene: armature, body, action, camera, background and markers. The armature holds the take itself."""

from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...core.model.take import Take
from ..blender.actions import active_action, is_edited, seal
from ..blender.cameras import frame_aspect, new_camera_object, write_camera_object
from ..blender.keys import Keys
from ..blender.timing import Timing, adopt
from ..scene import RECORD
from ..scene.armature import key_motion, shape_armature
from ..scene.footage_background import show_footage
from ..scene.mannequin import new_mannequin, shape_mannequin
from ..scene.markers import update_markers
from ..scene.people import list_people
from ..scene.records import recorded_camera, store_take
from .retargeting import refresh_characters


@dataclass(frozen=True)
class Result:
    armature: bpy.types.Object
    camera: bpy.types.Object | None
    take: Take
    remarks: list[str]
    others: tuple["Result", ...] = ()  # the other people, if several were captured


def stage_takes(
    scene: bpy.types.Scene,
    takes: list[Take],
    timing: Timing,
    camera: bpy.types.Object | None,
    beside: bpy.types.Object | None = None,
) -> Result:
    """Add people of one clip as new objects, or add them `beside` one who is there.

    `camera` is the scene's own that filmed them; without one, the first take's is added.
    """
    collection = beside.users_collection[0] if beside else bpy.data.collections.new(takes[0].clip.path.stem)
    if not beside:
        scene.collection.children.link(collection)
    results: list[Result] = []
    for take in takes:
        armature = bpy.data.objects.new(take.title, bpy.data.armatures.new(take.title))
        armature.data.display_type = "STICK"
        collection.objects.link(armature)
        armature[RECORD] = {"owns_camera": camera is None, "markers": ""}
        armature[RECORD]["camera"] = camera = camera or new_camera_object(f"{collection.name} camera", collection)
        armature[RECORD]["leads"] = not (results or beside)
        results.append(restage_take(scene, armature, take, timing))
        armature[RECORD]["body"] = new_mannequin(armature, take.whole_motion()[:1])
    list_people([(result.armature, result.take) for result in results], beside)
    bpy.context.view_layer.objects.active = results[0].armature
    return replace(results[0], others=tuple(results[1:]))


def restage_take(scene: bpy.types.Scene, armature: bpy.types.Object, take: Take, timing: Timing) -> Result:
    """Make an armature that `stage_takes` added, and what is left of its company, show this take."""
    record, motion, remarks = armature[RECORD], take.whole_motion()[:1], []
    if timing.adopts:
        adopt(scene, take.clip, motion.fps, timing.start)
    shape_armature(armature, motion.skeleton)
    if (camera := recorded_camera(scene, armature)) and record.get("leads", True):
        if record["owns_camera"]:
            write_camera_object(camera, take.camera, timing, frame_aspect(scene), take.cut_frames())
        remarks = show_footage(scene, camera, take, timing)
        scene.camera = camera
    result = rekey_take(scene, armature, take, timing, keep_old=True)
    if (body := record.get("body")) and body.parent == armature:  # a copy of the armature remembers the original's
        shape_mannequin(body, motion)
    scene.frame_set(round(timing.scene_frames(np.array(take.frames) - 1)[0]) if timing.adopts else scene.frame_current)
    return replace(result, remarks=result.remarks + remarks)


def rekey_take(
    scene: bpy.types.Scene, armature: bpy.types.Object, take: Take, timing: Timing, keep_old: bool
) -> Result:
    """Store and key a take on an armature of its shape. An action that the user has edited is always kept."""
    record, (first, last), old, remarks = (
        armature[RECORD],
        take.frames,
        active_action(armature),
        take.remarks(),
    )
    store_take(armature, take)
    record["start"], record["step"] = timing.start, timing.step
    keys, before_cuts = Keys(armature, armature.name), [frame - first - 1 for frame in take.cut_frames()]
    key_motion(
        armature,
        take.whole_motion()[first - 1 : last],
        timing.scene_frames(np.arange(first - 1, last)),
        keys,
        before_cuts,
    )
    seal(keys.action)
    if old and is_edited(old):
        remarks.append(f"the earlier keys may hold your changes, and are kept in the action {old.name}")
    elif old and not keep_old and old.users == 1:
        name = old.name
        bpy.data.actions.remove(old)
        keys.action.name = name
    _mark_timeline(scene, armature, take, timing)
    update_markers(armature, take)
    return Result(armature, recorded_camera(scene, armature), take, remarks + refresh_characters(armature, take))


def _mark_timeline(scene: bpy.types.Scene, armature: bpy.types.Object, take: Take, timing: Timing) -> None:
    record, markers = armature[RECORD], scene.timeline_markers
    for marker in [marker for marker in markers if marker.name in record["markers"].split("\n")]:
        markers.remove(marker)
    spans = np.rint(timing.scene_frames(np.reshape(take.weak_stretches(), (-1, 2)) - [0, 1])).astype(int)
    cuts = np.ceil(timing.scene_frames(np.array(take.cut_frames() * record.get("leads", True)) - 1) - 1e-3).astype(int)
    made = [markers.new(f"Weak {start}-{end} {armature.name}", frame=start) for start, end in spans.tolist()]
    made += [markers.new(f"Cut {frame} {armature.name}", frame=frame) for frame in cuts.tolist()]
    record["markers"], record["weak"] = "\n".join(marker.name for marker in made), spans[:, 0].tolist()
