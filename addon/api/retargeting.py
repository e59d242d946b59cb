"""Keying a character with a capture's motion. Its bones and constraints are never changed."""

from pathlib import Path

import bpy

from ...core.base.errors import FootfallError
from ...core.editing.retarget.options import Retargeting
from ...core.editing.retarget.roles import Mapping
from ..blender.actions import active_action, lay_over, needed_action
from ..blender.shape_actions import play_shapes
from ..blender.steps import Blocking
from ..blender.timing import show_frame
from ..scene.characters import keep_mapping, simple_body
from ..scene.records import Record, stored_take
from .character_keys import key_character
from .mappings import check_mapping, propose_mapping
from .playing import played_action


@Blocking
async def retarget(
    source: bpy.types.Object,
    target: bpy.types.Object,
    options: Retargeting | None = None,
    mapping: Mapping | Path | str | None = None,
) -> bpy.types.Action:
    """Key the character `target` with the active action of the capture `source`, whose simple body hides.

    The character keeps its previous action, and the mapping.
    """
    take = await stored_take.steps(source)
    options = options or Retargeting()
    if source == target:
        raise FootfallError(f"{target.name}: choose another armature than the capture as the character")
    mapping = check_mapping(target, mapping)
    previous = active_action(target)
    played = await played_action(source, take, needed_action(source))
    action = await key_character(source, take, played, target, options, mapping)
    if options.as_strip or options.is_layer:
        lay_over(target, previous, holds=not options.is_layer)
    play_shapes(target)
    proposed = propose_mapping(target)
    is_proposed = mapping.bones == proposed.bones and not proposed.doubts
    keep_mapping(target, {} if is_proposed else mapping.bones, mapping.offsets, mapping.face)
    show_body(source, False)
    await show_frame()
    return action


def show_body(source: bpy.types.Object, shown: bool = True) -> None:
    """Show or hide a capture's simple body, in the viewport and in renders."""
    if body := simple_body(Record(source).armature):
        body.hide_set(not shown)
        body.hide_render = not shown
