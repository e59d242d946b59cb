"""The clips that `record_mistakes.py` stored."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from footfall.core.signals import fill_gaps

from .scenes import Performance


@dataclass(frozen=True)
class Recording:
    performance: Performance
    places: np.ndarray  # (frames, 3) of the camera
    rays: np.ndarray  # (frames, NAMES, 3)
    cues: np.ndarray  # (frames, NAMES, 3)
    shown: np.ndarray  # (frames, NAMES)


def load_recordings(folder: Path, split: str) -> list[Recording]:
    """Those in which the network saw the person most of the time."""
    recordings = []
    for path in sorted(folder.glob(f"{split}-*.npz")):
        data = dict(np.load(path))
        seen = np.isfinite(data["cues"][:, 0, 0])
        if seen.mean() > 0.5:
            rays, cues = (fill_gaps(np.arange(len(seen)), data[name], seen).astype("f4") for name in ("rays", "cues"))
            performance = Performance(*(data[field.name] for field in fields(Performance)))
            places = np.tile(data["place"], (len(seen), 1))
            recordings.append(Recording(performance, places, rays, cues[..., :3], cues[..., 3] * seen[:, None]))
    return recordings
