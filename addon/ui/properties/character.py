"""What a retarget takes."""

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, PointerProperty, StringProperty

from ... import api
from ...scene.record_summary import is_capture
from . import FIXED

PLACES = [
    ("filmed", "Where Filmed", "The character starts where the person did, and lines up with the footage"),
    ("character", "Where It Stands", "The character starts from its own place, facing its own way"),
]
TRAVELS = [
    ("hips", "On the Hips", "The hips carry the travel"),
    ("root", "On the Root", "The root bone carries it, as game engines like; the object does if there is none"),
    ("in_place", "In Place", "There is no travel"),
]


class BoneRow(bpy.types.PropertyGroup):
    """Its `name` is the role."""

    bone: StringProperty(
        name="Bone",
        description="The character's bone for this part",
        update=lambda row, _: setattr(row, "doubted", False),
    )
    doubted: BoolProperty(
        name="In Doubt",
        description="Footfall is unsure of this bone. Choose another, or click here to accept it",
        options=FIXED,
    )


class CharacterProperties(bpy.types.PropertyGroup):
    target: PointerProperty(
        name="Character",
        description="The armature to put the motion on",
        type=bpy.types.Object,
        poll=lambda _, ob: ob.type == "ARMATURE" and not is_capture(ob),
        update=lambda self, _: self.bones.clear(),
    )
    place: EnumProperty(name="Place", description="Where the motion happens", items=PLACES, options=FIXED)
    travel: EnumProperty(
        name="Travel", description="What carries the travel along the floor", items=TRAVELS, options=FIXED
    )
    use_start: BoolProperty(name="Start", description="Start on another frame than the capture does", options=FIXED)
    start: IntProperty(name="First Frame", description="Of the character's new keys", default=1, options=FIXED)
    as_strip: BoolProperty(
        name="As NLA Strip", description="Add a strip, instead of a new active action", options=FIXED
    )
    bones: CollectionProperty(type=BoneRow)
    active_bone: IntProperty(
        name="Bone", description="A part of the body, and the character's bone for it", options=FIXED
    )

    def options(self) -> api.Retargeting:
        start = self.start if self.use_start else None
        return api.Retargeting(place=self.place, travel=self.travel, start=start, as_strip=self.as_strip)

    def mapping_for(self, target: bpy.types.Object) -> "api.Mapping | None":
        """The list of bones, if it is filled, and is this character's."""
        if target != self.target or not self.bones:
            return None
        bones = {row.name: row.bone for row in self.bones if row.bone}
        return api.Mapping(bones, doubts=tuple(row.name for row in self.bones if row.doubted))

    def show(self, target: bpy.types.Object, mapping: "api.Mapping") -> None:
        from ....core.editing.retarget.roles import ROLES

        self.target = target  # which empties the list
        for role in ROLES:
            row = self.bones.add()
            row.name = role
            row.bone = mapping.bones.get(role, "")
            row.doubted = role in mapping.doubts  # after the bone, whose change clears it
