"""A take in a scene: armature, body, action, camera, background and markers. The armature holds the take itself."""

from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...core.model.motion import Motion
from ...core.model.take import Take
from ..blender.actions import active_action, is_edited
from ..blender.cameras import frame_aspect, new_camera_object, write_camera_object
from ..blender.keys import Keys
from ..blender.movie_tracking import shown_background
from ..blender.steps import pause, start_changing
from ..blender.timing import Timing, adopt, show_frame
from ..scene.armature import key_captured_face, key_motion, shape_armature
from ..scene.correction_list import list_corrections
from ..scene.edits import edits_of
from ..scene.footage_background import remove_unused, show_footage
from ..scene.footage_sound import play_sound
from ..scene.mannequin import new_mannequin, shape_mannequin
from ..scene.markers import update_markers
from ..scene.people import list_people
from ..scene.record_summary import active_view
from ..scene.records import Record, recorded_camera
from ..scene.view_cameras import list_views, new_view_cameras, stage_other_views
from .following import refresh_characters
from .looping import drop_edits, edit_again

_FRAME_TOLERANCE = 1e-3  # scene frames; a cut that rounding has put just after a whole frame is marked on that frame


@dataclass(frozen=True)
class Result:
    armature: bpy.types.Object
    camera: bpy.types.Object | None
    take: Take
    remarks: list[str]
    others: tuple["Result", ...] = ()  # the other people, if several were captured

    @property
    def needs_attention(self) -> bool:
        """Whether a remark says more than the figures of a view."""
        return len(self.remarks) > len(self.take.view_reports)


async def stage_takes(
    scene: bpy.types.Scene,
    takes: list[Take],
    timing: Timing,
    camera: bpy.types.Object | None,
    beside: bpy.types.Object | None = None,
) -> Result:
    """Add people of one clip as new objects, or add them `beside` one who is there.

    `camera` is the scene's own that filmed them; without one, the first take's is added. Each further view gets
    a new one, which is in step with the first view.
    """
    await start_changing()
    if beside:
        collection = beside.users_collection[0]
    else:
        collection = bpy.data.collections.new(takes[0].clip.path.stem)
        scene.collection.children.link(collection)
    leader = Record(beside) if beside else None
    results = []
    for take in takes:
        armature = _new_armature(take.title, collection)
        owns_camera = camera is None
        camera = camera or new_camera_object(f"{collection.name} camera", collection)
        record = Record.create(armature, camera, owns_camera, leads=leader is None)
        record.footage = leader.footage if leader else None
        record.other_views = leader.other_views if leader else new_view_cameras(take, collection)
        leader = leader or record
        motion = take.whole_motion()
        results.append(await _restage(scene, record, take, motion, timing))
        record.body = await new_mannequin(armature, motion)
    list_people([(result.armature, result.take) for result in results], beside)
    bpy.context.view_layer.objects.active = results[0].armature
    return replace(results[0], others=tuple(results[1:]))


async def restage_take(scene: bpy.types.Scene, armature: bpy.types.Object, take: Take, timing: Timing) -> Result:
    """Make an armature that `stage_takes` added, and what is left of its body and camera, show this take."""
    await start_changing()
    return await _restage(scene, Record(armature), take, take.whole_motion(), timing)


async def rekey_take(scene: bpy.types.Scene, armature: bpy.types.Object, take: Take) -> Result:
    """Replace an armature's take with one of the same skeleton and timing. Only an edited action is kept."""
    await start_changing()
    record = Record(armature)
    return await _rekey(scene, record, take, take.whole_motion(), record.timing, keep_old=False)


def _new_armature(name: str, collection: bpy.types.Collection) -> bpy.types.Object:
    bones = bpy.data.armatures.new(name)
    bones.display_type = "STICK"
    armature = bpy.data.objects.new(name, bones)
    collection.objects.link(armature)
    return armature


async def _restage(scene: bpy.types.Scene, record: Record, take: Take, motion: Motion, timing: Timing) -> Result:
    """`motion` is the take's, with its fingers."""
    armature = record.armature
    if timing.adopts:
        adopt(scene, take.clip, motion.fps, timing.start)
    shape_armature(armature, motion.skeleton)
    camera_remarks = await _stage_camera(scene, record, take, timing)
    if record.leads:
        camera_remarks += await stage_other_views(scene, record, take, timing)
    result = await _rekey(scene, record, take, motion, timing, keep_old=True)
    if record.body and record.body.parent == armature:  # a copy of the armature remembers the original's body
        await shape_mannequin(record.body, motion)
    first_key = round(timing.start + timing.step * (take.frames[0] - 1))
    await show_frame(first_key if timing.adopts else None)
    return replace(result, remarks=result.remarks + camera_remarks)


async def _stage_camera(scene: bpy.types.Scene, record: Record, take: Take, timing: Timing) -> list[str]:
    """Gives what the user should know."""
    camera = recorded_camera(scene, record.armature)
    if not camera or not record.leads:
        return []
    await pause("Placing the camera")
    if record.owns_camera:
        write_camera_object(camera, take.camera, timing, frame_aspect(scene), take.cut_frames())
    if active_view(scene, record.armature) == 0:  # whoever looks through another view goes on doing so
        scene.camera = camera
    play_sound(scene, take.clip, timing)
    await pause("Opening the footage")
    remarks = show_footage(scene, camera, take, timing)
    if movie := shown_background(camera, take.clip.path):
        replaced = record.footage
        record.footage = movie
        remove_unused(replaced)
    return remarks


async def _rekey(
    scene: bpy.types.Scene, record: Record, take: Take, motion: Motion, timing: Timing, keep_old: bool
) -> Result:
    """Store and key a take, and mirror or loop it if the one before was."""
    old = active_action(record.armature)
    edits = edits_of(old)
    if not old or not edits:
        return await _key_take(scene, record, take, motion, timing, keep_old)
    remarks = await drop_edits(record.armature, old, keep_old)
    result = await _key_take(scene, record, take, motion, timing, keep_old)
    remarks += await edit_again(record.armature, take, edits)
    return replace(result, remarks=result.remarks + remarks)


async def _key_take(
    scene: bpy.types.Scene, record: Record, take: Take, motion: Motion, timing: Timing, keep_old: bool
) -> Result:
    """An action that the user has edited is kept, whatever `keep_old` says."""
    armature = record.armature
    old_action = active_action(armature)
    remarks = take.remarks()
    await record.write_take(take)
    record.start = timing.start
    record.step = timing.step

    first, last = take.frames
    keys = Keys(armature, armature.name)
    before_cuts = [frame - first - 1 for frame in take.cut_frames()]
    frames = timing.scene_frames(np.arange(first - 1, last))
    await key_motion(armature, motion[first - 1 : last], frames, keys, before_cuts)
    await key_captured_face(armature, take, frames, keys)
    keys.play()
    if old_action and await is_edited(old_action):
        remarks.append(f"the earlier keys may hold your changes, and are kept in the action {old_action.name}")
    elif old_action and not keep_old and old_action.users == 1:  # its fake user
        name = old_action.name
        bpy.data.actions.remove(old_action)
        keys.action.name = name

    _mark_timeline(scene, record, take)
    await update_markers(armature, take)
    list_corrections(record, take)
    list_views(record, take)
    remarks += await refresh_characters(armature, take)
    return Result(armature, recorded_camera(scene, armature), take, remarks)


def _mark_timeline(scene: bpy.types.Scene, record: Record, take: Take) -> None:
    """Replace this capture's markers: one on each weak stretch, and for the leading person one on each cut."""
    markers = scene.timeline_markers
    own_names = set(record.marker_names)
    for marker in [marker for marker in markers if marker.name in own_names]:
        markers.remove(marker)
    name = record.armature.name
    made = []
    for start, stop in take.weak_stretches():
        first, last = np.rint(record.timing.scene_frames(np.array([start, stop - 1]))).astype(int).tolist()
        made.append(markers.new(f"Weak {first}-{last} {name}", frame=first))
    weak_starts = [marker.frame for marker in made]
    if record.leads:
        cuts = record.timing.scene_frames(np.array(take.cut_frames()) - 1)
        for frame in np.ceil(cuts - _FRAME_TOLERANCE).astype(int).tolist():
            made.append(markers.new(f"Cut {frame} {name}", frame=frame))
    record.write_markers([marker.name for marker in made], weak_starts)
