"""Moving a character's arms out of its body and onto what they touch: from its pose to the search, and back."""

import numpy as np

from ....base.geometry import rotate
from ....model.armature import Posing
from ....model.humanoid import SIDES
from ..legs import limb_joints
from ..options import Retargeting
from ..roles import ARM, Character, roles_below
from ..source import Source
from ..tpose import Stance
from .chains import ARMS, SHOULDER, SIZE, Arm, Moved, on_rows, rotations_of
from .chest import Chest
from .costs import Floor, Obstacle, Touch
from .floor import floor_level, floor_touches, has_planted_hands
from .following import ArmFit, find_fit
from .hands import posed_hands, posed_outline
from .measuring import Bulk, arm_length
from .problem import ArmProblem, Limb
from .solids import Solid
from .touches import body_touches, hand_touches

_MIN_SLIDE = 1e-4  # arm lengths; a shoulder that slides less gets no keys for it


def fit_arms(
    posing: Posing,
    source: Source,
    stance: Stance,
    character: Character,
    bulk: Bulk,
    options: Retargeting,
    earlier: ArmFit | None,
) -> ArmFit | None:
    """Changes the pose, and gives how. None if there is nothing to keep out of or to touch."""
    on_floor = not options.is_layer  # the take's floor means nothing to a body that plays something else
    bones = character.bones
    joints = np.array([limb_joints(posing, [bones[side + part] for part in ARM]) for side in SIDES])
    chest = Chest(joints[:, :, 0].mean(0), posing.rotation(bulk.chest) @ stance.axes, arm_length(character))
    hands = posed_hands(posing, source, stance, character, bulk)
    touches = chest.touches(hand_touches(source, hands, chest.axes, chest.unit))
    touches += chest.touches(body_touches(posing, source, stance, bones, bulk, hands))
    if not touches and not bulk.outlines and not (on_floor and has_planted_hands(source)):
        return None

    def planting(moved: list[Moved]) -> list[Touch]:
        cleared = [chest.moved_hand(hand, own) for hand, own in zip(hands, moved)]
        return chest.touches(floor_touches(source, hands, cleared)) if on_floor else []

    collarbones = [_collarbone(character, side) for side in SIDES]
    arms = []
    for side, outwards, own, collarbone in zip(SIDES, (1, -1), joints, collarbones):
        hinge = posing.rotations[bones[f"{side}Arm"]] @ (-outwards * stance.to_ours[f"{side}Arm"][2])
        pivot = None if collarbone is None else chest.point(posing.head(collarbone))
        arms.append(Arm(chest.points(own), chest.directions(hinge), pivot))
    up = np.broadcast_to(source.axes[:, 2], chest.origin.shape)
    levels = (floor_level(source) - chest.origin @ source.axes[:, 2]) / chest.unit
    floor = Floor(np.c_[chest.directions(up), -levels].astype("f4"))
    problem = ArmProblem(
        arms,
        limbs=_limbs(posing, character, bulk, joints, chest),
        obstacles=[obstacle for solid in bulk.solids.values() for obstacle in _obstacles(posing, solid, chest)],
        floor=floor if on_floor else None,
        touches=touches,
        shoulders_yield=[
            collarbone is not None or bones[f"{side}Arm"] not in character.connected
            for side, collarbone in zip(SIDES, collarbones)
        ],
        fps=source.fps,
        held=np.zeros(len(chest.origin), bool),
        held_change=np.zeros((len(chest.origin), SIZE)),
    )
    fit = find_fit(problem, planting, earlier)
    _change_pose(posing, character, chest, problem, fit.change)
    return fit


def _collarbone(character: Character, side: str) -> int | None:
    """The bone that carries the shoulder, if there is one."""
    bone = character.bones.get(f"{side}Shoulder")
    return bone if bone is not None and character.armature.is_carried(character.bones[f"{side}Arm"], bone) else None


def _limbs(posing: Posing, character: Character, bulk: Bulk, joints: np.ndarray, chest: Chest) -> list[Limb]:
    """`joints` are (arms, frames, 3, 3)."""
    limbs = []
    for arm, side in enumerate(SIDES):
        for joint in (1, 2):
            role = side + ARM[joint]
            if role in bulk.outlines:
                outline = posed_outline(posing, bulk, role, character.bones[role], joints[arm, :, joint])
                limbs.append(_limb(arm, joint == 2, chest.points(outline)))
    return limbs


def _limb(arm: int, is_hand: bool, outline: np.ndarray) -> Limb:
    """From its outline (frames, n, 3)."""
    frames, count, _ = outline.shape
    middle = np.full((1, count), 1 / count) @ outline
    from_middle = outline - middle
    points = np.ones((frames, 1 + count, 4), "f4")
    points[:, :1, :3] = middle
    points[:, 1:, :3] = outline
    return Limb(arm, is_hand, points, radius=float(np.einsum("...i,...i", from_middle, from_middle).max() ** 0.5))


def _obstacles(posing: Posing, solid: Solid, chest: Chest) -> list[Obstacle]:
    """One for each of its bones that moves any of it."""
    obstacles = []
    for bone, shares in zip(solid.bones, solid.shares):
        to_rest = posing.rotation(bone).swapaxes(1, 2)
        origin = solid.to_grid(posing.armature.heads[bone] + rotate(to_rest, chest.origin - posing.head(bone)))
        linear = solid.axes.T @ to_rest @ chest.axes * (chest.unit / solid.cell)
        if shares.any():
            obstacles.append(Obstacle.of(solid, shares.ravel(), on_rows(linear, origin), chest.unit))
    return obstacles


def _change_pose(posing: Posing, character: Character, chest: Chest, problem: ArmProblem, change: np.ndarray) -> None:
    bones = character.bones
    for side, arm, columns, yields in zip(SIDES, problem.arms, ARMS, problem.shoulders_yield):
        shoulder = change[:, columns][:, SHOULDER]
        upper_arm = bones[f"{side}Arm"]
        if arm.collarbone is not None:
            chest.turn(posing, [bones[f"{side}Shoulder"]], rotations_of(shoulder))
        elif yields and abs(shoulder).max() > _MIN_SLIDE:
            posing.positions[upper_arm] = posing.head(upper_arm) + chest.unit * rotate(chest.axes, shoulder)
        hand = [bones[role] for role in roles_below(f"{side}Hand") if role in bones]
        for own, moved in zip(([upper_arm], [bones[f"{side}ForeArm"]], hand), arm.moved(change[:, columns])):
            chest.turn(posing, own, moved.rotation)
    posing.invalidate()
