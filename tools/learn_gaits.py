"""Learn the shipped gait models: a walk and a jog from the mocap, and two four-legged gaits that a script animates.

python tools/learn_gaits.py MOCAP
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.formats.gait_model_file import GAIT_FILE, SHIPPED
from footfall.core.model.humanoid import BONES, CONTACTS, MIRROR, POINTS
from footfall.core.model.skeleton import split_side
from footfall.core.motion_engine.learning.cycles import Cycle, Exemplar, cut_cycles
from footfall.core.motion_engine.learning.learn import learn_gait
from studio import quadruped
from studio.body import random_body
from studio.mocap import FPS, HELD_OUT_SUBJECTS, Trial, leg_length, load_trials

_MOST_FROM_A_SUBJECT = 12
_VARIETY = {"walk": 0.35, "jog": 0.6}  # the fewer the real walkers, the more is invented
_LEFT, _RIGHT = (POINTS.index(f"{side}Foot") for side in ("Left", "Right"))
_HANDS = [POINTS.index(f"{side}Hand") for side in ("Left", "Right")]


def human_cycles(trials: list[Trial], rng: np.random.Generator) -> dict[str, list[Cycle]]:
    """Plain walks and jogs from wherever they occur, on random bodies. No subject gives more than a few."""
    skeletons = [random_body(rng).skeleton for _ in range(60)]
    found: dict[tuple[str, int], list[Cycle]] = defaultdict(list)
    for trial in filter(_gets_about, trials):
        for flip, order in ((1, slice(None)), (-1, MIRROR[: len(BONES)])):
            skeleton = skeletons[rng.integers(len(skeletons))]
            local = Rotation.from_quat(trial.rotations[:, order] * [1, flip, flip, 1]).as_matrix()
            local = local @ _posture(rng)
            root = trial.root * [flip, 1, 1] * leg_length(skeleton)
            for cycle in cut_cycles(Exemplar(skeleton, FPS, root, skeleton.to_world(local)), "LeftFoot"):
                found[_kind(cycle), trial.subject].append(cycle)
    chosen: dict[str, list[Cycle]] = defaultdict(list)
    for (kind, _), cycles in found.items():
        chosen[kind] += [cycles[index] for index in rng.permutation(len(cycles))[:_MOST_FROM_A_SUBJECT]]
    return {kind: _typical(chosen[kind]) for kind in ("walk", "jog")}


def _posture(rng: np.random.Generator) -> np.ndarray:
    """Turns (bones, 3, 3) that add a stoop and a crouch. The mocap's few walkers all hold themselves much alike."""
    stoop, crouch = rng.normal(0.07, 0.08), rng.normal(0.05, 0.07)
    bends = {
        "Spine": stoop + crouch / 2,
        "Neck": -stoop / 2,
        "UpLeg": -crouch,
        "Leg": 1.6 * crouch,
        "Foot": -0.6 * crouch,
    }
    return Rotation.from_rotvec([[bends.get(split_side(bone)[1], 0), 0, 0] for bone in BONES]).as_matrix()


def _gets_about(trial: Trial) -> bool:
    return bool(np.linalg.norm(trial.root[FPS - 1 :] - trial.root[: 1 - FPS], axis=1).max() > 0.8)


def _kind(cycle: Cycle) -> str:
    joints, speed = cycle.joints, cycle.stride / cycle.period
    alternates = np.corrcoef(joints[:, _LEFT, 1], joints[:, _RIGHT, 1])[0, 1] < -0.5
    if not alternates or cycle.world[:, 0, 1, 1].mean() < 0.85 or joints[..., 2].max(1).mean() < 0.9:
        return "other"
    legs_apart = abs(joints[:, _LEFT, 1] - joints[:, _RIGHT, 1])
    spring = np.corrcoef(legs_apart, joints[:, 0, 2])[0, 1]  # a runner is highest in mid-stride, a walker lowest
    hands_hang = joints[:, _HANDS, 2].mean() < 0.56
    if spring > 0.45 and 0.58 < cycle.period < 0.95 and 0.85 < speed < 2.8:
        return "jog"
    return "walk" if spring < 0 and hands_hang and 0.85 < cycle.period < 1.6 and speed > 0.4 else "other"


def _typical(cycles: list[Cycle]) -> list[Cycle]:
    """Without the acted ones: the fifth that lies furthest from the median."""
    joints = np.array([cycle.joints for cycle in cycles])
    oddness = np.linalg.norm(joints - np.median(joints, 0), axis=-1).mean((1, 2))
    return [cycle for cycle, odd in zip(cycles, oddness) if odd < np.quantile(oddness, 0.8)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mocap", type=Path)
    trials = [trial for trial in load_trials(parser.parse_args().mocap) if trial.subject not in HELD_OUT_SUBJECTS]
    for name, cycles in human_cycles(trials, np.random.default_rng(0)).items():
        model = learn_gait(name, cycles, contact_names=CONTACTS, variety=_VARIETY[name])
        GAIT_FILE.write(model, SHIPPED / f"{name}.gait")
        print(f"{name}: {len(cycles)} cycles of {model.period:.2f} s and {model.strides[0]:.2f} body heights")
    for name, gait in quadruped.GAITS.items():
        cycles = [cycle for build in quadruped.BUILDS for cycle in cut_cycles(quadruped.animate(gait, build))[:1]]
        GAIT_FILE.write(learn_gait(name, cycles, side_on=True), SHIPPED / f"{name}.gait")


if __name__ == "__main__":
    main()
