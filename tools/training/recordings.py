"""The clips that `record_mistakes.py` stored."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from footfall.core.base.geometry import unit
from footfall.core.base.signals import fill_gaps
from footfall.core.lift.sides import true_sides
from footfall.core.model.humanoid import LIMB_JOINTS, POINTS
from footfall.core.model.network_specs import LANDMARKS
from studio.mocap import FPS

from .scenes import Performance

_USUAL_MISS = 0.028  # body heights


@dataclass(frozen=True)
class Recording:
    performance: Performance
    places: np.ndarray  # (frames, 3) of the camera
    rays: np.ndarray  # (frames, LANDMARKS, 3)
    cues: np.ndarray  # (frames, LANDMARKS, 3)
    shown: np.ndarray  # (frames, LANDMARKS)


def load_recordings(folder: Path, split: str) -> list[Recording]:
    """Those in which the network saw the person most of the time."""
    recordings = []
    for path in sorted(folder.glob(f"{split}-*.npz")):
        data = dict(np.load(path))
        seen = np.isfinite(data["cues"][:, 0, 0])
        if seen.mean() > 0.5:
            rays, cues = (fill_gaps(np.arange(len(seen)), data[name], seen).astype("f4") for name in ("rays", "cues"))
            order = true_sides(np.arange(len(seen)) / FPS, rays)[..., None]
            rays, cues = (np.take_along_axis(values, order, 1) for values in (rays, cues))
            performance = Performance(*(data[field.name] for field in fields(Performance)))
            places = np.tile(data["place"], (len(seen), 1))
            recordings.append(Recording(performance, places, rays, cues[..., :3], cues[..., 3] * seen[:, None]))
    return recordings


def chances(recordings: list[Recording]) -> np.ndarray:
    """How often to learn from each. The network fails on our renders far more often than on filmed people, and a lift
    that expects as much distrusts good landmarks and shrinks fast moves."""
    misses = []
    for clip in recordings:
        towards = clip.performance.points[:, [POINTS.index(name) for name in LIMB_JOINTS]] - clip.places[:, None]
        rays = clip.rays[:, [LANDMARKS.index(name) for name in LIMB_JOINTS]]
        misses.append(np.mean(np.linalg.norm(rays - unit(towards), axis=-1) * np.linalg.norm(towards, axis=-1)))
    weights = np.clip(_USUAL_MISS / np.array(misses, float), 0.25, 1) ** 2
    return weights / weights.sum()
