"""The motion on the character's bones: the same directions, travel scaled by leg length, and planted feet."""

from dataclasses import dataclass

import numpy as np

from ...base.geometry import arc
from ...base.parallel import single_threaded_blas
from ...base.signals import travel
from ...model.armature import Armature, Posing, slerp
from ...model.humanoid import SIDES
from . import rigify
from .bulk.arms import fit_arms
from .bulk.floor import bow_to_hands, lift_torso, lower_to_hands
from .bulk.following import ArmFit
from .bulk.hands import posed_hands
from .bulk.measuring import Bulk, measure_bulk, palm_bones
from .followers import finish_limbs
from .layers import layer_bones, layered, steady_chest
from .legs import plant_feet
from .options import Retargeting
from .posture import offset_posture
from .roles import ARM, LEG, LIMBS, Bones, Character, both_sides
from .source import Performance, Source, source_for
from .tpose import Stance, stance_of

_OUR_SPINE = "Hips", "Spine", "Spine1", "Spine2"


@dataclass(frozen=True)
class Transferred:
    posing: Posing
    bones: set[int]  # those to key
    object_path: np.ndarray | None  # (frames, 3) the travel in the armature's space, if it is left to the object
    scale: float  # the character's size in the world, against the performer's
    arm_fit: ArmFit | None = None


@single_threaded_blas
def transfer(
    performance: Performance,
    character: Character,
    options: Retargeting,
    under: Posing | None = None,
    earlier: ArmFit | None = None,
) -> Transferred:
    """A layer needs what the character plays `under` it. The arms keep an `earlier` fit where it still suits."""
    armature = character.armature
    bones = character.bones
    is_rigify = rigify.is_rigify(armature)
    stance = stance_of(armature, bones, character.skins, performance.motion.skeleton, knees_show_hinges=is_rigify)
    source = source_for(performance, armature, stance, options.place)
    spine = rigify.spine_controls(armature, bones) if is_rigify else _spine(armature, bones)
    carrier = rigify.torso_control(armature, bones) if is_rigify else bones["Hips"]  # it moves the whole body
    assert carrier is not None  # `mapped_bones` refuses that
    bulk = measure_bulk(character, stance, [bones["Hips"], *spine])

    posing = Posing(armature, len(performance.motion.root))
    _rotate_bones(posing, source, stance, bones, spine)
    offset_posture(posing, source, character)
    posing.rotations[carrier] = posing.rotations[bones["Hips"]]
    _place_hips(posing, source, stance, bones, carrier)
    scale = source.scale * source.unit_length
    if under:
        finish_limbs(posing, bones, [ARM, LEG])
        layer = layer_bones(posing, bones, spine, options)
        whole = posing
        posing = layered(whole, under, layer, bones)
        steady_chest(posing, whole, layer, spine, stance.axes[:, 2], source.fps)
        fit = None
        if options.includes("arms"):
            fit = fit_arms(posing, source, stance, character, bulk, options, earlier)
            layer |= finish_limbs(posing, bones, [ARM])
        return Transferred(posing, layer | palm_bones(character) if layer else layer, None, scale, fit)

    back = [bone for bone in spine if not armature.is_carried(bones["Hips"], bone)]
    _put_on_the_ground(posing, source, stance, character, bulk, carrier, back)
    fit = fit_arms(posing, source, stance, character, bulk, options, earlier)
    object_path = move_travel(posing, _path(source, stance), bones, options.travel, performance.first)
    finish_limbs(posing, bones, [ARM, LEG])
    return Transferred(posing, {*posing.rotations, *posing.positions, *palm_bones(character)}, object_path, scale, fit)


def _put_on_the_ground(
    posing: Posing, source: Source, stance: Stance, character: Character, bulk: Bulk, carrier: int, back: list[int]
) -> None:
    """With whatever bears on it: hands, torso and feet. `back` has the spine's bones that do not move the legs."""
    lower_to_hands(posing, source, posed_hands(posing, source, stance, character, bulk), carrier)
    if "Torso" in bulk.solids:
        lift_torso(posing, source, bulk.solids["Torso"], carrier)
    centimetre = 0.01 / source.unit_length
    offsets = character.offsets
    plant_feet(
        posing, source, stance, character.bones, carrier, offsets.stance * centimetre, offsets.hip_height * centimetre
    )
    if back:
        bow_to_hands(posing, source, posed_hands(posing, source, stance, character, bulk), character.bones, back)


def _spine(armature: Armature, bones: Bones) -> list[int]:
    """The chain from the bone for Spine to that for Spine2, or whichever of them there are."""
    ends = [bones[role] for role in ("Spine", "Spine2") if role in bones]
    if ends and ends[0] in armature.lineage(ends[-1]):
        return armature.chain(ends[0], ends[-1])
    return ends


def _rotate_bones(posing: Posing, source: Source, stance: Stance, bones: Bones, spine: list[int]) -> None:
    """Each bone turns as ours does. A spine of any number of bones is interpolated along ours."""
    for role, bone in bones.items():
        if role in source.rotations:
            posing.rotations[bone] = source.rotations[role] @ stance.to_ours[role]
    for number, bone in enumerate(spine, 1):
        along_ours = number / len(spine) * (len(_OUR_SPINE) - 1)
        below = int(np.ceil(along_ours)) - 1
        lower, upper = (source.rotations[role] for role in _OUR_SPINE[below : below + 2])
        posing.rotations[bone] = slerp(lower, upper, along_ours - below) @ stance.axes.T

    heads = posing.armature.heads
    for roles in LIMBS:  # an object that is scaled unevenly bends directions, so aim each segment again
        for role, following in zip(roles, roles[1:]):
            rotation = posing.rotations[bones[role]]
            theirs = rotation @ (heads[bones[following]] - heads[bones[role]])
            posing.rotations[bones[role]] = arc(theirs, source.points[following] - source.points[role]) @ rotation


def _our_hips(source: Source) -> np.ndarray:
    """(frames, 3) between the hip joints."""
    return np.mean([source.points[f"{side}UpLeg"] for side in SIDES], 0)


def _place_hips(posing: Posing, source: Source, stance: Stance, bones: Bones, carrier: int) -> None:
    """Where ours are, and higher by as much as the character's ankles are."""
    hips = np.mean([posing.head(bone) for bone in both_sides(bones, "UpLeg")], 0)
    rise = np.mean([sole.ankle_height for sole in stance.soles.values()]) - source.rest["LeftFoot"][2]
    posing.positions[carrier] = posing.head(carrier) + _our_hips(source) - hips + rise * source.axes[:, 2]
    posing.invalidate()


def _path(source: Source, stance: Stance) -> np.ndarray:
    """(frames, 3): the travel along the floor, from where the character stands, without the sway of single steps."""
    level_axes = source.axes[:, :2]
    return travel((_our_hips(source) - stance.ground) @ level_axes, source.fps) @ level_axes.T


def move_travel(posing: Posing, path: np.ndarray, bones: Bones, travel: str, first: int) -> np.ndarray | None:
    """Take the path (frames, 3) off the hips, if they are not to carry it. Gives it if the object must."""
    object_path = None
    if travel == "in_place":
        posing.positions = {bone: place - path + path[first] for bone, place in posing.positions.items()}
    elif travel == "root" and "Root" in bones:
        posing.positions[bones["Root"]] = posing.armature.heads[bones["Root"]] + path
    elif travel == "root":
        posing.positions = {bone: place - path for bone, place in posing.positions.items()}
        object_path = path
    posing.invalidate()
    return object_path
