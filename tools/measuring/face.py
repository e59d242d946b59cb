"""How well a take's blend shapes and head follow the true ones."""

import csv
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.errors import FootfallError
from footfall.core.formats.bvhreader import read_bvh

_MOVING = 0.05  # the standard deviation from which a shape counts as moving


def read_shapes(path: Path, names: list[str]) -> np.ndarray:
    """(frames, names) from a CSV file in Live Link Face's layout."""
    with path.open(newline="") as file:
        table = csv.DictReader(file)
        if missing := [name for name in names if name not in (table.fieldnames or ())]:
            raise FootfallError(f"{path}: it has no column {missing[0]}")
        return np.array([[row[name] for name in names] for row in table], float)


def read_head(stem: Path) -> np.ndarray:
    """Rotations (frames, 3, 3): the `Head` bone's in STEM.bvh, or else those in STEM.npy."""
    if not Path(f"{stem}.bvh").exists():
        return np.load(f"{stem}.npy")
    animation = read_bvh(Path(f"{stem}.bvh"))
    return animation.world[:, animation.skeleton.names.index("Head")]


def head_error(take: np.ndarray, truth: np.ndarray) -> float:
    """Degrees between the turns (frames, 3, 3) away from each one's mean rotation, after one change of axes."""
    turns, true_turns = (
        (rotations * rotations.mean().inv()).as_rotvec(degrees=True)
        for rotations in map(Rotation.from_matrix, (take, truth))
    )
    axes = Rotation.align_vectors(true_turns, turns)[0]
    return float(np.linalg.norm(axes.apply(turns) - true_turns, axis=1).mean())


def measure(take: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """Both are (frames, shapes), from 0 to 1."""
    if take.shape != truth.shape or not np.isfinite(take).all():
        raise FootfallError(f"the take has {len(take)} rows, where {len(truth)} finite ones are due")
    moving = truth.std(0) > _MOVING
    ours, true = (shapes[:, moving] - shapes[:, moving].mean(0) for shapes in (take, truth))
    correlation = (ours * true).mean(0) / (ours.std(0) * true.std(0) + 1e-9)
    errors = abs(take - truth)
    return {
        "follow_pct": 100 * float(correlation.mean()),
        "error_pct": 100 * float(errors[:, moving].mean()),
        "still_pct": np.nan if moving.all() else 100 * float(errors[:, ~moving].mean()),
    }
