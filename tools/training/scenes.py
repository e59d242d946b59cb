"""Random performances from the mocap, and random cameras to see them from."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.spatial.transform import Rotation

from footfall.core.base.signals import interpolate
from footfall.core.model.humanoid import BONES, CONTACTS, MIRROR, SIDES
from footfall.core.model.skeleton import Skeleton, mirror_order
from studio.mocap import FPS, HELD_OUT_SUBJECTS, Trial, leg_length

# Radians of invented motion about X, Y and Z. It widens the range of poses, and moves what the mocap leaves still.
_PLAY = {"Spine": (0.05, 0.02, 0.03), "Spine1": (0.05, 0.02, 0.03), "Spine2": (0.05, 0.02, 0.03)}
_PLAY |= {"Neck": (0.08, 0.04, 0.1), "Head": (0.1, 0.05, 0.15)}
for _side in SIDES:
    _PLAY |= {f"{_side}Shoulder": (0, 0.06, 0.07), f"{_side}Arm": (0.15, 0.08, 0.12), f"{_side}Hand": (0.3, 0.25, 0.12)}
_PLAYING = [BONES.index(name) for name in _PLAY]
_ARMS = [
    [BONES.index(side + bone) for side in sides for bone in ("Arm", "ForeArm", "Hand")]
    for sides in (SIDES[:1], SIDES[1:], SIDES)
]


@dataclass(frozen=True)
class Performance:
    """Motion at `FPS`, in body heights."""

    offsets: np.ndarray  # (points, 3)
    points: np.ndarray  # (frames, points, 3)
    world: np.ndarray  # (frames, bones, 3, 3)
    contacts: np.ndarray  # (frames, CONTACTS)
    well_timed: bool


class Repertoire:
    """Draws stretches of trials, favouring lively and unusual ones. A few subjects are held out for validation."""

    def __init__(self, trials: list[Trial], validation: bool = False) -> None:
        self._trials = [trial for trial in trials if (trial.subject in HELD_OUT_SUBJECTS) == validation]
        self._lengths = np.array([len(trial.root) for trial in self._trials])
        self._weights = self._lengths**0.6 * np.array([_interest(trial) for trial in self._trials])

    def perform(
        self,
        skeleton: Skeleton,
        frames: int,
        rng: np.random.Generator,
        stoop: float = 0,
        tempo: float = 1,
        spliced: bool = False,
    ) -> Performance:
        """`stoop` bends the back forward by that many radians throughout. `spliced` takes arms from another trial."""
        trial, root, quaternions, contacts = self._stretch(frames, rng, tempo)
        if spliced and not contacts[:, 4:].any():
            arms = _ARMS[rng.choice(len(_ARMS), p=[0.25, 0.25, 0.5])]
            quaternions[:, arms] = self._stretch(frames, rng, tempo)[2][:, arms]
        if rng.random() < 0.5:
            root, quaternions = root * [-1, 1, 1], quaternions[:, MIRROR[: len(BONES)]] * [1, -1, -1, 1]
            contacts = contacts[:, mirror_order(CONTACTS)]
        local = Rotation.from_quat(quaternions).as_matrix()
        play = wander(rng, frames, (len(_PLAY), 3), 25) * list(_PLAY.values()) * rng.uniform(0, 1.3)
        play[:, :2, 0] += stoop * np.array([0.8, 0.2])
        local[:, _PLAYING] = local[:, _PLAYING] @ Rotation.from_rotvec(play).as_matrix()
        _raise_collarbones(local, rng.uniform(0, 0.4))
        world = skeleton.to_world(local)
        root = (root - root.mean(0) * [1, 1, 0]) * leg_length(skeleton)
        return Performance(skeleton.offsets, skeleton.points(root, world), world, contacts, trial.well_timed)

    def _stretch(
        self, frames: int, rng: np.random.Generator, tempo: float
    ) -> tuple[Trial, np.ndarray, np.ndarray, np.ndarray]:
        """A trial, and a random part of its root, rotations and contacts."""
        weights = self._weights * (self._lengths > frames * 0.8 + 1)
        trial = self._trials[rng.choice(len(weights), p=weights / weights.sum())]
        spare = len(trial.root) - 1.001
        speed = min(tempo * rng.uniform(0.8, 1.25), spare / frames)
        at = rng.uniform(0, spare - speed * (frames - 1)) + speed * np.arange(frames)
        stored, parts = np.arange(len(trial.root)), (trial.root, trial.rotations, trial.contacts)
        root, quaternions, contacts = (interpolate(at, stored, values) for values in parts)
        return trial, root, quaternions, contacts


def wander(rng: np.random.Generator, frames: int, shape: tuple[int, ...], period: float) -> np.ndarray:
    """Smooth noise (frames, *shape) of about unit size that changes every `period` frames."""
    knots = int(frames / period) + 4
    spline = make_interp_spline(np.arange(knots), rng.normal(size=(knots, *shape)), k=2, check_finite=False)
    return spline(rng.random() + np.arange(frames) / period)


def camera_place(performance: Performance, rng: np.random.Generator) -> np.ndarray:
    """Where someone might stand to film this, in body heights."""
    path = performance.points[:, 0]
    while True:
        distance, heading = np.exp(rng.normal(np.log(2.5), 0.45)), rng.uniform(0, 2 * np.pi)
        rise = rng.uniform(0.15, 1.2) if rng.random() < 0.8 else 0.5 + distance * rng.uniform(0, 0.8)
        place = np.array([distance * np.cos(heading), distance * np.sin(heading), rise])
        if np.linalg.norm((path - place)[:, :2], axis=1).min() > 0.95:
            return place


def _interest(trial: Trial) -> float:
    liveliness = FPS * np.linalg.norm(np.diff(trial.rotations, axis=0), axis=-1).mean()
    tipped = (trial.rotations[:, 0, :2] ** 2).sum(-1) > 0.15
    off_level = abs(trial.root[:, 2] - 0.95) > 0.25
    return (0.5 + min(2 * liveliness, 1) + tipped.mean() + off_level.mean()) * (1 if trial.well_timed else 0.5)


def _raise_collarbones(local: np.ndarray, amount: float) -> None:
    """The mocap's collarbones never move, but a real one rises with its arm."""
    for side, out in zip(SIDES, (1, -1)):
        collarbone, arm = BONES.index(f"{side}Shoulder"), BONES.index(f"{side}Arm")
        raised = np.clip((out * local[:, arm, 2, 0] + 0.6) / 1.6, 0, 1) ** 1.5
        turn = Rotation.from_rotvec(np.outer(-out * amount * raised, [0, 1, 0])).as_matrix()
        local[:, collarbone], local[:, arm] = local[:, collarbone] @ turn, turn.swapaxes(1, 2) @ local[:, arm]
