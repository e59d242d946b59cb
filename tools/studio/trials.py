"""A mocap trial on Footfall's skeleton, and files of them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.files import replacing
from footfall.core.model.humanoid import BONES, CONTACTS, MIRROR
from footfall.core.model.skeleton import Skeleton, mirror_order

FPS = 30
# CMU's subjects from which benchmark clips are rendered. Their files are never read.
RESERVED_SUBJECTS = {5, 6, 8, 12, 35, 38, 47, 56, 86, 90, 94, 111, 113, 124, 127, 135}
# Nothing learns from these, so that our own renders can test.
HELD_OUT_SUBJECTS = {"02", "16", "49", "74", "88", "143"}
_PER_FRAME = "root", "rotations", "contacts"


@dataclass(frozen=True)
class Trial:
    name: str  # the subject, an underscore, and the rest
    root: np.ndarray  # (frames, 3) in leg lengths, so that it suits any body
    rotations: np.ndarray  # (frames, bones, 4) local quaternions, x y z w, without sign jumps
    contacts: np.ndarray  # (frames, CONTACTS) from 0 to 1
    well_timed: bool  # sampled often enough, and at a known rate, to learn velocities from
    description: str = ""

    @property
    def subject(self) -> str:
        return self.name.partition("_")[0]

    def __len__(self) -> int:
        return len(self.root)

    def __getitem__(self, frames: slice) -> "Trial":
        return replace(self, root=self.root[frames], rotations=self.rotations[frames], contacts=self.contacts[frames])

    def mirrored(self) -> "Trial":
        return replace(
            self,
            root=self.root * [-1, 1, 1],
            rotations=self.rotations[:, MIRROR[: len(BONES)]] * [1, -1, -1, 1],
            contacts=self.contacts[:, mirror_order(CONTACTS)],
        )

    def world_rotations(self, skeleton: Skeleton) -> np.ndarray:
        """(frames, bones, 3, 3)"""
        return skeleton.to_world(Rotation.from_quat(self.rotations).as_matrix())

    def bearing(self) -> float:
        """The direction from its first place to its last, in degrees from +X."""
        travel = self.root[-1] - self.root[0]
        return float(np.degrees(np.arctan2(travel[1], travel[0])))


def leg_length(skeleton: Skeleton) -> float:
    """The height of the hips at rest."""
    return float(skeleton.offsets[0, 2])


def write_trials(trials: list[Trial], path: Path) -> None:
    moving = {key: np.concatenate([getattr(trial, key) for trial in trials]) for key in _PER_FRAME}
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(
            file,
            ends=np.cumsum([len(trial) for trial in trials]),
            names=[trial.name for trial in trials],
            well_timed=[trial.well_timed for trial in trials],
            descriptions=[trial.description for trial in trials],
            **moving,
        )


def read_trials(path: Path) -> list[Trial]:
    with np.load(path) as stored:
        moving = [np.split(stored[key], stored["ends"][:-1]) for key in _PER_FRAME]
        columns = stored["names"].tolist(), *moving, stored["well_timed"].tolist(), stored["descriptions"].tolist()
    return [Trial(*fields) for fields in zip(*columns)]
