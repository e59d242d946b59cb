"""Learn the shipped gait models: a walk and a jog from the mocap, and two four-legged gaits that a script animates.

python tools/learn_gaits.py MOCAP [--output FOLDER]
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from command_line import parser_for, run
from footfall.core.formats.gait_model_file import GAIT_FILE, SHIPPED
from footfall.core.model.humanoid import BONES, CONTACTS, POINTS, SIDES
from footfall.core.model.skeleton import split_side
from footfall.core.motion_engine.learning.cycles import Cycle, Exemplar, cut_cycles
from footfall.core.motion_engine.learning.learn import learn_gait
from studio import quadruped
from studio.body import random_body
from studio.mocap import load_trials
from studio.trials import FPS, HELD_OUT_SUBJECTS, Trial, leg_length

_BODIES = 60
_MOST_FROM_A_SUBJECT = 12  # cycles of each gait
_VARIETY = {"walk": 0.35, "jog": 0.6}  # the fewer the real walkers, the more is invented
_TYPICAL_SHARE = 0.8  # of the cycles; the others are acted
_SLOWEST_TRIAL = 0.8  # leg lengths in its fastest second

# What tells the gaits apart. Lengths are in body heights.
_ALTERNATING = -0.5  # the correlation of the two feet, at most
_FACING_FORWARD = 0.85  # the cosine between the hips' heading and the path
_UPRIGHT_HEAD = 0.9
_HANGING_HANDS = 0.56
_SPRINGY = 0.45  # the correlation of the hips' height with the legs' spread
_JOG_PERIODS = 0.58, 0.95  # seconds
_JOG_SPEEDS = 0.85, 2.8
_WALK_PERIODS = 0.85, 1.6
_SLOWEST_WALK = 0.4

_FEET = [POINTS.index(f"{side}Foot") for side in SIDES]
_HANDS = [POINTS.index(f"{side}Hand") for side in SIDES]


def human_cycles(trials: list[Trial], rng: np.random.Generator) -> dict[str, list[Cycle]]:
    """Plain walks and jogs from wherever they occur, on random bodies. No subject gives more than a few."""
    skeletons = [random_body(rng).skeleton for _ in range(_BODIES)]
    found: dict[tuple[str, str], list[Cycle]] = defaultdict(list)
    for original in filter(_travels, trials):
        for trial in (original, original.mirrored()):
            skeleton = skeletons[rng.integers(len(skeletons))]
            local = Rotation.from_quat(trial.rotations).as_matrix() @ _random_posture(rng)
            exemplar = Exemplar(skeleton, FPS, trial.root * leg_length(skeleton), skeleton.to_world(local))
            for cycle in cut_cycles(exemplar, "LeftFoot"):
                found[_gait_of(cycle), trial.subject].append(cycle)
    chosen: dict[str, list[Cycle]] = defaultdict(list)
    for (gait, _), cycles in found.items():
        chosen[gait] += [cycles[index] for index in rng.permutation(len(cycles))[:_MOST_FROM_A_SUBJECT]]
    return {gait: _typical(chosen[gait]) for gait in _VARIETY}


def _random_posture(rng: np.random.Generator) -> np.ndarray:
    """Rotations (bones, 3, 3) that add a stoop and a crouch. The mocap's few walkers all hold themselves much alike."""
    stoop = rng.normal(0.07, 0.08)
    crouch = rng.normal(0.05, 0.07)
    radians = {
        "Spine": stoop + crouch / 2,
        "Neck": -stoop / 2,
        "UpLeg": -crouch,
        "Leg": 1.6 * crouch,
        "Foot": -0.6 * crouch,
    }
    return Rotation.from_rotvec([[radians.get(split_side(bone)[1], 0), 0, 0] for bone in BONES]).as_matrix()


def _travels(trial: Trial) -> bool:
    in_a_second = trial.root[FPS - 1 :] - trial.root[: 1 - FPS]
    return bool(np.linalg.norm(in_a_second, axis=1).max() > _SLOWEST_TRIAL)


def _gait_of(cycle: Cycle) -> str:
    """A "walk", a "jog" or "other"."""
    joints = cycle.joints
    left, right = joints[:, _FEET, 1].T
    alternates = np.corrcoef(left, right)[0, 1] < _ALTERNATING
    faces_forward = cycle.world[:, 0, 1, 1].mean() >= _FACING_FORWARD
    upright = joints[..., 2].max(1).mean() >= _UPRIGHT_HEAD
    if not (alternates and faces_forward and upright):
        return "other"

    speed = cycle.stride / cycle.period
    spring = np.corrcoef(abs(left - right), joints[:, 0, 2])[0, 1]  # a runner is highest in mid-stride, a walker lowest
    if (
        spring > _SPRINGY
        and _JOG_PERIODS[0] < cycle.period < _JOG_PERIODS[1]
        and _JOG_SPEEDS[0] < speed < _JOG_SPEEDS[1]
    ):
        return "jog"
    hands_hang = joints[:, _HANDS, 2].mean() < _HANGING_HANDS
    if spring < 0 and hands_hang and _WALK_PERIODS[0] < cycle.period < _WALK_PERIODS[1] and speed > _SLOWEST_WALK:
        return "walk"
    return "other"


def _typical(cycles: list[Cycle]) -> list[Cycle]:
    """Without those that lie furthest from the median."""
    joints = np.array([cycle.joints for cycle in cycles])
    distances = np.linalg.norm(joints - np.median(joints, 0), axis=-1).mean((1, 2))
    furthest = np.quantile(distances, _TYPICAL_SHARE)
    return [cycle for cycle, distance in zip(cycles, distances) if distance < furthest]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("mocap", type=Path)
    parser.add_argument("--output", type=Path, default=SHIPPED, metavar="FOLDER", help="by default, the shipped ones'")
    args = parser.parse_args()
    trials = [trial for trial in load_trials(args.mocap) if trial.subject not in HELD_OUT_SUBJECTS]
    for name, cycles in human_cycles(trials, np.random.default_rng(0)).items():
        model = learn_gait(name, cycles, contact_names=CONTACTS, variety=_VARIETY[name])
        GAIT_FILE.write(model, args.output / f"{name}.gait")
        print(f"{name}: {len(cycles)} cycles of {model.period:.2f} s and {model.strides[0]:.2f} body heights")
    for name, gait in quadruped.GAITS.items():
        cycles = [cycle for build in quadruped.BUILDS for cycle in cut_cycles(quadruped.animate(gait, build))[:1]]
        GAIT_FILE.write(learn_gait(name, cycles, side_on=True), args.output / f"{name}.gait")


if __name__ == "__main__":
    run(main)
