"""Reading an armature's bones and constraints, at rest."""

import bpy
import numpy as np

from ...core.model.armature import NO_BONE, Armature

_MAIN_INFLUENCE = 0.5  # a constraint or a target over this counts as the only one
_SAME_REST = 1e-3  # the most that the entries of two bones' matrices differ by, if one lies on the other


def rest_matrices(ob: bpy.types.Object) -> np.ndarray:
    """(bones, 4, 4) in the armature's space, in the order of its pose bones."""
    return np.array([bone.bone.matrix_local for bone in ob.pose.bones])


def read_armature(ob: bpy.types.Object) -> Armature:
    bpy.context.view_layer.update()  # drivers set the constraints' influences
    bones = list(ob.pose.bones)
    rest = rest_matrices(ob)
    indices = {bone.name: index for index, bone in enumerate(bones)}
    parents = np.array([indices[bone.parent.name] if bone.parent else NO_BONE for bone in bones])

    carriers = parents.copy()
    copied_rotations = {}
    aim_targets = {}
    for index, bone in enumerate(bones):
        for constraint in bone.constraints:
            other = indices.get(_target_bone(constraint, ob))
            if other is None:
                continue
            if constraint.type == "COPY_ROTATION":
                copied_rotations[index] = other, constraint.influence
            elif constraint.influence <= _MAIN_INFLUENCE:
                continue
            elif _follows(constraint, rest[index], rest[other]):
                carriers[index] = other
            elif _aims(constraint):
                aim_targets[index] = other
    return Armature(
        names=tuple(indices),
        parents=parents,
        heads=rest[:, :3, 3],
        axes=rest[:, :3, :3],
        lengths=np.array([bone.bone.length for bone in bones]),
        deforms=np.array([bone.bone.use_deform for bone in bones]),
        inherits_rotation=np.array([bone.bone.use_inherit_rotation for bone in bones]),
        local_location=np.array([bone.bone.use_local_location for bone in bones]),
        carriers=carriers,
        copied_rotations=copied_rotations,
        aim_targets=aim_targets,
        to_world=np.array(ob.matrix_world),
    )


def _target_bone(constraint: bpy.types.Constraint, ob: bpy.types.Object) -> str:
    """The bone of `ob` by which a constraint acts, in the armature's or the world's space. Empty if there is none."""
    if not constraint.enabled or constraint.influence <= 0 or constraint.owner_space not in ("WORLD", "POSE"):
        return ""
    link: object = constraint
    if isinstance(constraint, bpy.types.ArmatureConstraint):
        strongest = max(constraint.targets, key=lambda target: target.weight, default=None)
        if strongest is None or strongest.weight <= _MAIN_INFLUENCE:
            return ""
        link = strongest
    return getattr(link, "subtarget", "") if getattr(link, "target", None) == ob else ""


def _follows(constraint: bpy.types.Constraint, rest: np.ndarray, targets_rest: np.ndarray) -> bool:
    """Whether it makes its bone move as a child of its target would. The rest matrices are (4, 4)."""
    if constraint.type == "COPY_TRANSFORMS":
        return np.allclose(rest, targets_rest, atol=_SAME_REST)
    return constraint.type == "ARMATURE"


def _aims(constraint: bpy.types.Constraint) -> bool:
    """It points its bone at the other's head."""
    if not isinstance(constraint, bpy.types.DampedTrackConstraint):
        return False
    return constraint.track_axis == "TRACK_Y" and not constraint.head_tail
