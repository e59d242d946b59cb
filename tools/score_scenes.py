"""Render scenes of several people and of hands, with known truth, and measure Footfall on them.

python tools/score_scenes.py MOCAP FOLDER crossings|hands
"""

import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from command_line import parser_for, run
from footfall.core.capture import capture_people
from footfall.core.formats.camera_json import read_camera
from footfall.core.model.humanoid import BONES, POINTS, SIDES
from footfall.core.model.take import Take
from measuring.body import limb_joints, pose_mm
from studio.filming import Part, Shot, film_scene
from studio.gestures import GESTURES
from studio.mocap import trials_by_name
from studio.scenes import crossing, gestures
from studio.trials import Trial

_CROSSINGS = 20
_ALSO_ALONE = 8  # of them are also filmed with one person at a time
_HAND_LENGTH = 0.108  # body heights
_LARGE_HAND = 80  # pixels of that length, from which a hand counts
_BORDER = 0.05  # of the picture, in which it does not
_CURLED = np.radians(110)  # over a finger's three joints
_WRISTS = [BONES.index(f"{side}Hand") for side in SIDES]


@dataclass(frozen=True)
class Captured:
    takes: list[Take]
    true_joints: np.ndarray  # (people, frames, POINTS, 3)
    true_rotations: np.ndarray  # (frames, BONES, 3, 3) of the first person
    seconds: float


def captured(parts: list[Part], shot: Shot, stem: Path) -> Captured:
    """The scene is rendered unless it has been."""
    if not stem.with_suffix(".mp4").exists():
        film_scene(parts, shot, stem)
    truth = np.load(stem.with_suffix(".truth.npz"))
    start = time.perf_counter()
    takes = capture_people(stem.with_suffix(".mp4"), read_camera(stem.with_suffix(".camera.json")))
    seconds = time.perf_counter() - start
    return Captured(takes, np.array([truth["joints"], *truth.get("others", ())]), truth["rotations"], seconds)


def pose_error(take: Take, true_joints: np.ndarray) -> float:
    return pose_mm(limb_joints(take.motion.skeleton.names, take.motion.points()), limb_joints(POINTS, true_joints))


def people_followed(take: Take, true_joints: np.ndarray) -> list[int]:
    """All whom the take is nearest to in some frame."""
    nearest = np.linalg.norm(take.motion.root - true_joints[:, :, 0], axis=-1).argmin(0)
    return np.unique(nearest[take.motion.confidence.any(1)]).tolist()


def score_crossings(trials: dict[str, Trial], folder: Path) -> None:
    wrong = []
    errors = []
    time_ratios = []
    for index in range(_CROSSINGS):
        parts, shot = crossing(trials, index)
        together = captured(parts, shot, folder / f"crossing_{index}")
        followed = [people_followed(take, together.true_joints) for take in together.takes]
        if sorted(followed) != [[person] for person in range(len(parts))]:
            wrong.append((index, followed))
        elif index < _ALSO_ALONE:
            for take, (person,) in zip(together.takes, followed):
                only = [replace(part, shown=number == person) for number, part in enumerate(parts)]
                alone = captured(only, shot, folder / f"crossing_{index}_only_{person}")
                errors.append([pose_error(own, together.true_joints[person]) for own in (take, alone.takes[0])])
                if len(parts) == 2:
                    time_ratios.append(together.seconds / alone.seconds)
    crowded, single = np.transpose(errors)
    print(f"scenes with a swapped, split or missed person: {len(wrong)} of {_CROSSINGS} {wrong}")
    print(f"pose error: {crowded.mean():.1f} mm, and {single.mean():.1f} alone: {np.sort(crowded / single).round(2)}")
    print(f"time for two people: {np.median(time_ratios):.2f} times that for one")


def gesture_of(take: Take) -> np.ndarray:
    """Names (frames, sides), by which fingers are curled."""
    if take.fingers is None:
        return np.full((take.clip.frame_count, len(SIDES)), "none")
    bends = Rotation.from_quat(take.fingers).magnitude().reshape(-1, len(SIDES), 5, 3)  # fingers, and their joints
    curled = bends.sum(-1) > _CURLED
    index = curled[..., 1]
    others = curled[..., 2:].sum(-1) >= 2
    names = np.select([index & others, others, ~index], ["fist", "point", "open"], "other")
    return np.broadcast_to(names, (take.clip.frame_count, len(SIDES)))


def large_hands(take: Take, wrists: np.ndarray, height: float) -> np.ndarray:
    """Flags (frames, sides) for the hands at `wrists` (frames, sides, 3) that are large and well in the picture."""
    camera = take.camera
    distances = np.linalg.norm(wrists - camera.positions[0], axis=-1)
    lengths = camera.intrinsics[0, 0, 0] * _HAND_LENGTH * height / distances
    across = camera.project(wrists, np.arange(len(wrists))) / [camera.width, camera.height]
    return (lengths >= _LARGE_HAND) & ((across > _BORDER) & (across < 1 - _BORDER)).all(-1)


def score_hands(trials: dict[str, Trial], folder: Path) -> None:
    hits: dict[str, list[bool]] = {gesture: [] for gesture in GESTURES}
    wrist_errors = []
    for name, ([part], shot) in gestures(trials).items():
        scene = captured([part], shot, folder / name)
        take = scene.takes[0]
        counted = large_hands(take, scene.true_joints[0][:, _WRISTS], part.height)
        hits[part.hands] += (gesture_of(take) == part.hands)[counted].tolist()
        differences = take.motion.world_rotations()[:, _WRISTS].swapaxes(-1, -2) @ scene.true_rotations[:, _WRISTS]
        wrist_errors += Rotation.from_matrix(differences).magnitude()[counted].tolist()
    for gesture, own in hits.items():
        print(f"{gesture}: {np.mean(own):.0%} of {len(own)}")
    overall = np.concatenate(list(hits.values())).mean()
    print(f"all: {overall:.0%}; wrists {np.degrees(np.mean(wrist_errors)):.0f} degrees off")


def main() -> None:
    scorers = {"crossings": score_crossings, "hands": score_hands}
    parser = parser_for(__doc__)
    parser.add_argument("mocap", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("what", choices=scorers)
    args = parser.parse_args()
    scorers[args.what](trials_by_name(args.mocap), args.folder)


if __name__ == "__main__":
    run(main)
