"""Render scenes of several people and of hands, with known truth, and measure Footfall on them.

python tools/score_scenes.py MOCAP FOLDER crossings|hands
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.capture import capture_people
from footfall.core.formats.camera_json import read_camera
from footfall.core.model.fingers import FINGER_BONES
from footfall.core.model.humanoid import BONES, LIMB_JOINTS, POINTS
from footfall.core.model.take import Take
from studio.filming import Part, Shot, film_scene
from studio.gestures import GESTURES
from studio.mocap import Trial, load_trials

_WALKS = "16_15", "16_21", "16_31", "16_32", "16_47", "16_58", "02_01", "02_02", "16_16", "16_22"
_FRAMES, _CROSSINGS, _COMPARED = 76, 20, 8  # the last: how many scenes are also filmed with one person at a time
_LIMBS = [POINTS.index(name) for name in LIMB_JOINTS]
_LARGE = 80  # pixels of a hand's length


def crossing(trials: dict[str, Trial], index: int) -> tuple[list[Part], Shot]:
    """Two or three walk across the picture from both sides, and meet near its middle."""
    rng, parts = np.random.default_rng(index), []
    for person, depth in enumerate(rng.permutation(2 + (index % 4 == 3))):
        trial = trials[str(rng.choice([name for name in _WALKS if len(trials[name].root) >= _FRAMES]))]
        travel = trial.root[_FRAMES - 1] - trial.root[0]
        heading = 180 * (person + index) + rng.uniform(-15, 15) - np.degrees(np.arctan2(travel[1], travel[0]))
        place = rng.uniform(-0.2, 0.2) + 1.3 * (person == 2), 0.9 * depth - 0.5
        parts.append(Part(trial, slice(_FRAMES), 500 + 3 * index + person, rng.uniform(1.6, 1.85), heading, place))
    return parts, Shot(
        900 + index, size=(960, 540), distance=5.3, rise=rng.uniform(1.1, 1.9), calm=bool(index % 2), oversampling=1
    )


def gestures(trials: dict[str, Trial]) -> Iterator[tuple[str, Part, Shot]]:
    """The upper body from nearby, in several kinds of motion."""
    moves = ("02_05", 30), ("49_12", 40), ("143_25", 30), ("143_23", 30), ("02_10", 200), ("49_09", 30)
    for index, (name, start) in enumerate(moves):
        for number, gesture in enumerate(GESTURES):
            part = Part(trials[name], slice(start, start + 45), 700 + 3 * index + number, hands=gesture)
            left = Rotation.from_quat(part.trial.rotations[start + 20, 0]).apply([1, 0, 0])
            heading = np.degrees(np.arctan2(left[1], left[0])) + 30 * (number - 1)
            yield (
                f"{gesture}_{index}",
                part,
                Shot(part.seed, size=(1280, 1280), lens=45, distance=2.3, heading=heading, aim=0.65, oversampling=1),
            )


def captured(parts: list[Part], shot: Shot, stem: Path) -> tuple[list[Take], np.ndarray, float]:
    """The takes, the true joints (people, frames, points, 3), and the seconds that it took."""
    if not stem.with_suffix(".mp4").exists():
        film_scene(parts, shot, stem)
    truth, start = np.load(stem.with_suffix(".truth.npz")), time.perf_counter()
    takes = capture_people(stem.with_suffix(".mp4"), read_camera(stem.with_suffix(".camera.json")))
    return takes, np.array([truth["joints"], *truth.get("others", ())]), time.perf_counter() - start


def pose_mm(take: Take, truth: np.ndarray) -> float:
    ours, true = (
        points[:, _LIMBS] - points[:, _LIMBS[:2]].mean(1, keepdims=True) for points in (take.motion.points(), truth)
    )
    scale = np.linalg.norm(true, axis=-1).sum() / np.linalg.norm(ours, axis=-1).sum()
    return 1000 * float(np.linalg.norm(scale * ours - true, axis=-1).mean())


def score_crossings(trials: dict[str, Trial], folder: Path) -> None:
    wrong, errors, seconds = [], [], []
    for index in range(_CROSSINGS):
        parts, shot = crossing(trials, index)
        takes, truth, together = captured(parts, shot, folder / f"crossing_{index}")
        nearest = [np.linalg.norm(take.motion.root - truth[:, :, 0], axis=-1).argmin(0) for take in takes]
        whose = [np.unique(own[take.motion.confidence.any(1)]).tolist() for own, take in zip(nearest, takes)]
        if sorted(whose) != [[person] for person in range(len(parts))]:
            wrong.append((index, whose))
        elif index < _COMPARED:
            for take, (person,) in zip(takes, whose):
                only = [replace(part, shown=number == person) for number, part in enumerate(parts)]
                alone, _, single = captured(only, shot, folder / f"crossing_{index}_only_{person}")
                errors.append((pose_mm(take, truth[person]), pose_mm(alone[0], truth[person])))
                seconds += [together / single] * (len(parts) == 2)
    crowded, alone = np.transpose(errors)
    print(f"scenes with a swapped, split or missed person: {len(wrong)} of {_CROSSINGS} {wrong}")
    print(f"pose error: {crowded.mean():.1f} mm, and {alone.mean():.1f} alone: {np.sort(crowded / alone).round(2)}")
    print(f"time for two people: {np.median(seconds):.2f} times that for one")


def gesture_of(take: Take) -> np.ndarray:
    """(frames, sides): by which fingers are bent more than half-way."""
    assert take.fingers is not None
    bends = Rotation.from_quat(take.fingers).magnitude().reshape(-1, 2, len(FINGER_BONES) // 6, 3).sum(-1) > np.radians(
        110
    )
    index, others = bends[..., 1], bends[..., 2:].sum(-1) >= 2
    names = np.select([index & others, others, ~index], ["fist", "point", "open"], "other")
    return np.broadcast_to(names, (take.clip.frame_count, 2))


def score_hands(trials: dict[str, Trial], folder: Path) -> None:
    right, turned = {gesture: [] for gesture in GESTURES}, []
    hands = [BONES.index(f"{side}Hand") for side in ("Left", "Right")]
    for name, part, shot in gestures(trials):
        (take, *_), truth, _ = captured([part], shot, folder / name)
        camera, wrists, frames = take.camera, truth[0][:, hands], np.arange(truth.shape[1])
        lengths = (
            camera.intrinsics[0, 0, 0] * 0.108 * part.height / np.linalg.norm(wrists - camera.positions[0], axis=-1)
        )
        counted = (lengths >= _LARGE) & (abs(camera.project(wrists, frames) / shot.size - 0.5) < 0.45).all(-1)
        right[part.hands] += (gesture_of(take) == part.hands)[counted].tolist()
        true_turns = np.load(folder / f"{name}.truth.npz")["rotations"][:, hands].astype(float)
        turned += (
            Rotation.from_matrix(take.motion.world_rotations()[:, hands].swapaxes(-1, -2) @ true_turns)
            .magnitude()[counted]
            .tolist()
        )
    print(*(f"{gesture}: {np.mean(hits):.0%} of {len(hits)}" for gesture, hits in right.items()), sep="\n")
    print(f"all: {np.mean(sum(right.values(), [])):.0%}; wrists {np.degrees(np.mean(turned)):.0f} degrees off")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mocap", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("what", choices=("crossings", "hands"))
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    trials = {trial.name: trial for trial in load_trials(args.mocap)}
    (score_crossings if args.what == "crossings" else score_hands)(trials, args.folder)


if __name__ == "__main__":
    main()
