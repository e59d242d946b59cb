"""The clips that `record_mistakes.py` stored."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from footfall.core.base.geometry import unit
from footfall.core.base.signals import curve_through, fill_gaps, interpolate
from footfall.core.lift.inputs import FLIP
from footfall.core.lift.sides import true_sides
from footfall.core.model.humanoid import LIMB_JOINTS, POINTS
from footfall.core.model.network_specs import LANDMARKS
from footfall.core.model.skeleton import mirror_order
from studio.trials import FPS

from .performance import Performance

OTHER_SIDE = np.array(mirror_order(LANDMARKS))
_FILM_LIKE_ERROR = 0.022  # body heights
_LEAST_WEIGHT = 0.05


@dataclass(frozen=True)
class Recording:
    """A performance, and its landmarks as a camera saw them."""

    performance: Performance
    camera: np.ndarray  # (frames, 3) its position
    rays: np.ndarray  # (frames, LANDMARKS, 3)
    cues: np.ndarray  # (frames, LANDMARKS, 3) visibility, sharpness and depth
    shown: np.ndarray  # (frames, LANDMARKS) 1 in the picture, and 0 outside it or in a gap
    network: str = ""  # that read it; none did if it is mimicked

    def mirrored(self) -> "Recording":
        return Recording(
            self.performance.mirrored(),
            camera=self.camera * FLIP,
            rays=self.rays[:, OTHER_SIDE] * FLIP,
            cues=self.cues[:, OTHER_SIDE],
            shown=self.shown[:, OTHER_SIDE],
            network=self.network,
        )

    def error(self) -> float:
        """The mean distance of the limbs' joints from their landmarks' rays, in body heights."""
        towards = self.performance.points[:, [POINTS.index(name) for name in LIMB_JOINTS]] - self.camera[:, None]
        rays = self.rays[:, [LANDMARKS.index(name) for name in LIMB_JOINTS]]
        return float(np.mean(np.linalg.norm(rays - unit(towards), axis=-1) * np.linalg.norm(towards, axis=-1)))


def load_recordings(folder: Path, split: str) -> list[Recording]:
    """Those in which the network saw the person most of the time."""
    clips = (dict(np.load(path)) for path in sorted(folder.glob(f"{split}-*.npz")))
    return [_recording(clip) for clip in clips if np.isfinite(clip["cues"][:, 0, 0]).mean() > 0.5]


def _recording(stored: dict[str, np.ndarray]) -> Recording:
    """With gaps filled, sides settled and a row for every frame, as the lift gets its landmarks in use."""
    read_frames = stored["frames"]
    found = np.isfinite(stored["cues"][:, 0, 0])
    rays, cues = (fill_gaps(read_frames, stored[name], found) for name in ("rays", "cues"))
    order = true_sides(read_frames / FPS, rays)[..., None]
    rays, cues = (np.take_along_axis(values, order, 1) for values in (rays, cues))

    frames = np.arange(len(stored["points"]))
    shown = interpolate(frames, read_frames, cues[..., 3] * found[:, None]) > 0.5
    return Recording(
        Performance(
            stored["offsets"],
            stored["points"],
            stored["world"],
            stored["contacts"],
            well_timed=bool(stored["well_timed"]),
        ),
        camera=np.tile(stored["camera"], (len(frames), 1)),
        rays=unit(curve_through(frames, read_frames, rays)).astype("f4"),
        cues=curve_through(frames, read_frames, cues[..., :3]).astype("f4"),
        shown=shown.astype("f4"),
        network=str(stored["network"]),
    )


def chances(recordings: list[Recording]) -> np.ndarray:
    """How often to learn from each.

    The network fails on our renders far more often than on filmed people, and a lift that expects as much distrusts
    good landmarks and shrinks fast moves.
    """
    errors = np.array([recording.error() for recording in recordings])
    weights = np.clip((_FILM_LIKE_ERROR / errors) ** 2, _LEAST_WEIGHT, 1)
    return weights / weights.sum()
