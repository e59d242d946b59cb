"""What a retarget takes."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, PointerProperty, StringProperty

from ....core.editing.retarget.options import Retargeting
from ...scene import RECORD
from . import FIXED

if TYPE_CHECKING:
    from ....core.editing.retarget.roles import Mapping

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
        poll=lambda _, ob: ob.type == "ARMATURE" and RECORD not in ob,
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

    def options(self) -> Retargeting:
        return Retargeting(self.place, self.travel, self.start if self.use_start else None, self.as_strip)

    def mapping_for(self, target: bpy.types.Object) -> "Mapping | None":
        from ....core.editing.retarget.roles import Mapping

        if target != self.target or not self.bones:
            return None
        return Mapping(
            {row.name: row.bone for row in self.bones if row.bone},
            doubts=tuple(row.name for row in self.bones if row.doubted),
        )

    def show(self, target: bpy.types.Object, mapping: "Mapping") -> None:
        from ....core.editing.retarget.roles import ROLES

        self.target = target
        for role in ROLES:
            row = self.bones.add()
            row.name, row.bone, row.doubted = role, mapping.bones.get(role, ""), role in mapping.doubts
