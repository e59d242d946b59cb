"""A skeleton in motion: the result of a solve, and what every writer and the add-on read."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import scipy

from ..base.geometry import rotate
from ..base.signals import runs, smooth
from .humanoid import LIMB_JOINTS
from .skeleton import HUMAN, Skeleton

WEAK = 0.5  # the confidence below which a joint is in doubt
HALF_CONFIDENT = 0.082  # the error to expect of a joint, in body heights, at which its confidence is 0.5
_SHORTEST_WEAK_SECONDS = 0.1
_WEAK_SMOOTHING_SECONDS = 0.05
_PER_FRAME = "root", "rotations", "confidence", "contacts", "phase", "sources"


class Source(IntEnum):
    """Where a pose comes from. Takes store these numbers."""

    NONE = 0  # nobody was seen, or the pose was not captured at all
    LANDMARKS = 1
    MOTION = 2


@dataclass(frozen=True)
class Motion:
    skeleton: Skeleton
    fps: float
    root: np.ndarray  # (frames, 3)
    rotations: np.ndarray  # (frames, bones, 4) local quaternions, x y z w, without sign jumps
    confidence: np.ndarray  # (frames, bones) of each joint, from 0 (unseen) to 1
    contact_names: tuple[str, ...]  # points of the skeleton
    contacts: np.ndarray  # (frames, contact_names) whether each is planted
    phase: np.ndarray  # (frames,) of the gait, from 0 to 1; NaN where none is known
    sources: np.ndarray  # (frames,) the `Source` of each

    @classmethod
    def keyed(
        cls,
        skeleton: Skeleton,
        fps: float,
        root: np.ndarray,
        rotations: np.ndarray,
        contact_names: tuple[str, ...] = (),
        contacts: np.ndarray | None = None,
    ) -> "Motion":
        """Motion that comes from keys and not from footage, so that nothing in it is in doubt."""
        frames = len(root)
        return cls(
            skeleton,
            fps,
            root,
            rotations,
            confidence=np.ones(rotations.shape[:2]),
            contact_names=contact_names,
            contacts=np.zeros((frames, len(contact_names)), bool) if contacts is None else contacts,
            phase=np.full(frames, np.nan),
            sources=np.full(frames, Source.NONE, "u1"),
        )

    def __getitem__(self, frames: slice | np.ndarray) -> "Motion":
        return replace(self, **{name: getattr(self, name)[frames] for name in _PER_FRAME})

    def points(self) -> np.ndarray:
        """(frames, points, 3) in the world."""
        return self.skeleton.points(self.root, self.world_rotations())

    def tips(self) -> np.ndarray:
        """(frames, bones, 3): the tail of each bone in the world."""
        return self.points()[:, : self.skeleton.bone_count] + rotate(self.world_rotations(), self.skeleton.tails)

    def world_rotations(self) -> np.ndarray:
        """(frames, bones, 3, 3)"""
        return self.skeleton.to_world(scipy.spatial.transform.Rotation.from_quat(self.rotations).as_matrix())

    def weak_stretches(self, joint_count: int = 1) -> list[tuple[int, int]]:
        """The start and stop frame, from 0, of each stretch in which at least so many limb joints are in doubt."""
        joints = self.skeleton.indices(LIMB_JOINTS if self.skeleton.kind == HUMAN else self.skeleton.bones)
        weakest = np.sort(self.confidence[:, joints], axis=1)[:, min(joint_count, len(joints)) - 1]
        weak = runs(smooth(weakest, _WEAK_SMOOTHING_SECONDS * self.fps) < WEAK)
        return [(start, stop) for start, stop in weak if stop - start >= _SHORTEST_WEAK_SECONDS * self.fps]


@dataclass(frozen=True)
class Channels:
    """Named numbers on each frame, such as the weights of a face's shapes."""

    names: tuple[str, ...]
    values: np.ndarray  # (frames, names)
