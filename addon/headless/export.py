"""Takes as the bytes of `.blend`, FBX, glTF and a character's BVH files. The command line puts those in place."""

import logging
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.base.files import refusing_temporary_errors
from ...core.base.worker import report_remark
from ...core.editing.faces.vrm import read_expressions
from ...core.formats.blend import refusal_file
from ...core.formats.engine_presets import ENGINE_ENDINGS
from ...core.formats.export_options import ExportOptions
from ...core.formats.takefile import read_take
from ...core.model.face_shapes import SHAPES
from ...core.model.motion import Channels
from ...core.model.skeleton import HUMAN
from ...core.model.take import Take
from .. import api
from ..api.exporting import Contents, exported_bytes
from ..api.face_keys import face_remarks
from ..api.mappings import check_mapping
from ..api.staging import stage_takes
from ..blender.actions import add_strip, needed_action
from ..blender.shape_actions import play_shapes
from ..blender.steps import run
from ..blender.timing import plan_timing
from ..blender.vrm import remember_expressions
from ..scene.records import Record
from .blend_file import blend_bytes, look_through_the_camera
from .open_files import open_character

_log = logging.getLogger(__name__)


def export_takes(takes: list[str], outputs: list[str], results: list[str], options: dict) -> None:
    """What is meant for each of `outputs` is left in its file of `results`. `options` are `ExportOptions`' fields."""
    export_options = ExportOptions(retargeting=api.Retargeting(**options.pop("retargeting")), **options)
    scene = _Scene([read_take(path) for path in takes], export_options)
    pairs = zip(map(Path, outputs), map(Path, results))
    # A .blend comes last, as the FBX exporter would store the path under which the scene was saved.
    for output, result in sorted(pairs, key=lambda pair: pair[0].suffix.lower() == ".blend"):
        try:
            with refusing_temporary_errors([output]):
                result.write_bytes(scene.as_bytes(output))
        except FootfallError as error:
            _log.debug("going on with the other outputs", exc_info=True)
            result.unlink(missing_ok=True)  # which may make room for the cause
            with suppress(OSError):  # there is no room even for that, which its absence says
                refusal_file(result).write_text(str(error), "utf-8", "replace")


class _Scene:
    """The takes in Blender's current scene, with all that the options ask for."""

    def __init__(self, takes: list[Take], options: ExportOptions) -> None:
        self._options = options
        character = open_character(Path(options.rig), options.armature) if options.rig else None
        if character:
            _read_vrm_expressions(Path(str(options.rig)))
        self._mapping = check_mapping(character, options.mapping) if character else None
        self._staged = _stage(_all_with_faces(takes) if options.as_clips else takes, options.as_clips)
        self._captures = [result.armature for result in self._staged]
        # The one armature that plays every take. Without one, each capture plays its own.
        self._player = character or (self._captures[0] if options.as_clips else None)
        self._actions: list[bpy.types.Action] = []
        for capture in self._captures:
            self._add_action(capture)

        if self._player and (self._has_clips or options.retargeting.as_strip):
            _lay_out_as_strips(self._player, self._actions)
        if not character and (options.loop or options.trimmed):
            scene = bpy.context.scene
            scene.frame_start, scene.frame_end = map(round, self._actions[0].frame_range[:])

    def as_bytes(self, path: Path) -> bytes:
        ending = path.suffix.lower()
        if ending == ".blend":
            if not self._options.loop:
                look_through_the_camera()
            return blend_bytes(path)
        armatures = [self._player] if self._player else self._captures
        camera = self._staged[0].camera if self._options.with_camera and ending != ".bvh" else None
        contents = Contents(armatures, camera, self._has_clips, self._frames())
        if ending in ENGINE_ENDINGS:
            options = self._options
            contents = replace(contents, engine_preset=options.engine_preset, animation_only=options.animation_only)
        return run(exported_bytes(contents, path))

    @property
    def _has_clips(self) -> bool:
        return self._player is not None and len(self._captures) > 1

    def _frames(self) -> tuple[int, int] | None:
        """Those of the footage, or None where the keys decide."""
        options = self._options
        if options.loop or options.trimmed or options.retargeting.start is not None or self._has_clips:
            return None
        timing = Record(self._captures[0]).timing
        frame_count = self._staged[0].take.clip.frame_count
        return timing.start, round(timing.start + timing.step * (frame_count - 1))

    def _add_action(self, capture: bpy.types.Object) -> None:
        """The finished one, which takes the capture's name."""
        options = self._options
        player = self._player or capture
        if options.loop:
            report_remark(api.make_loop(capture, options.loop == "in_place").describe())
        if player != capture:
            retargeted = api.retarget(capture, player, replace(options.retargeting, as_strip=False), self._mapping)
            for remark in face_remarks(retargeted):
                report_remark(f"{player.name}: {remark}")
        if options.reduce:
            report_remark(api.reduce_action(player, options.reduce).describe())
        action = needed_action(player)
        self._actions.append(action)
        namesake = bpy.data.actions.get(capture.name)
        if namesake and namesake not in self._actions:
            namesake.name += " as captured"
        action.name = capture.name


def _read_vrm_expressions(character: Path) -> None:
    by_mesh = read_expressions(character)
    for ob in bpy.context.scene.objects:
        if ob.type == "MESH" and ob.data.name in by_mesh:
            remember_expressions(ob, by_mesh[ob.data.name])


def _all_with_faces(takes: list[Take]) -> list[Take]:
    """Clips share one body. So if one has a face, the others get a face that rests."""
    if not any(take.face for take in takes):
        return takes

    def with_face(take: Take) -> Take:
        if take.face or take.motion.skeleton.kind != HUMAN:
            return take
        return replace(take, face=Channels(SHAPES, np.zeros((take.clip.frame_count, len(SHAPES)))))

    return list(map(with_face, takes))


def _stage(takes: list[Take], separately: bool) -> list[api.Result]:
    """Each with a camera of its own, or all as people of one clip."""
    scene = bpy.context.scene
    groups = [[take] for take in takes] if separately else [takes]
    results = []
    for group in groups:
        result = run(stage_takes(scene, group, plan_timing(scene, group[0].motion.fps, None, None), None))
        results += [result, *result.others]
    return results


def _lay_out_as_strips(armature: bpy.types.Object, actions: list[bpy.types.Action]) -> None:
    """On an NLA track each, with the first on top."""
    armature.animation_data_create().action = None
    for action in reversed(actions):
        add_strip(armature, action)
    play_shapes(armature)
