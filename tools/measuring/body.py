"""How far a take's limb joints are from the true ones. docs/measuring.md defines the columns.

Joints are (frames, LIMB_JOINTS, 3), in metres with Z up. The truth has NaN where it is unknown.
"""

from pathlib import Path

import numpy as np

from footfall.core.base.errors import FootfallError
from footfall.core.base.geometry import facing
from footfall.core.formats.bvhreader import read_bvh
from footfall.core.model.humanoid import LIMB_JOINTS

HIPS, KNEES, ANKLES, SHOULDERS, ELBOWS, WRISTS = (slice(first, first + 2) for first in range(0, len(LIMB_JOINTS), 2))
_PLANTED_SPEED = 0.1  # m/s of a true ankle, at most
_FEWEST_SAMPLES = 10  # a column that rests on fewer is NaN
_STRAIGHT_KNEE = 15  # degrees
_AIRBORNE = 0.08  # m of the lower ankle over its resting height
_SLIDE_FPS = 30  # slide is given for a frame at this rate
_FPS_TOLERANCE = 0.001


def limb_joints(names: list[str] | tuple[str, ...], points: np.ndarray) -> np.ndarray:
    """Out of points (frames, names, 3)."""
    return points[:, [list(names).index(name) for name in LIMB_JOINTS]].astype(float)


def read_joints(stem: Path, fps: float | None = None) -> np.ndarray:
    """From STEM.bvh (centimetres, Y up), which must play at `fps`, or else from STEM.npz (`names` and `joints`)."""
    if not Path(f"{stem}.bvh").exists():
        with np.load(f"{stem}.npz") as stored:
            return limb_joints(stored["names"], stored["joints"])
    animation = read_bvh(Path(f"{stem}.bvh"))
    if fps and abs(animation.fps / fps - 1) > _FPS_TOLERANCE:
        raise FootfallError(f"{stem}.bvh: it plays at {animation.fps:.2f} fps, and the clip at {fps}")
    return limb_joints(animation.skeleton.names, animation.heads[..., [0, 2, 1]] * [0.01, -0.01, 0.01])


def pose_mm(take: np.ndarray, truth: np.ndarray) -> float:
    """The mean error from the middle of the hips, after one scale for all frames."""
    return _mean_mm(_best_scale(take, truth) * _pose(take) - _pose(truth))


def measure(take: np.ndarray, truth: np.ndarray, fps: float, camera_given: bool) -> dict[str, float]:
    """Without the camera, the take is first moved onto the truth by a heading, a scale and a shift along the floor."""
    if take.shape != truth.shape or not np.isfinite(take).all():
        raise FootfallError(f"the take has {len(take)} frames, where {len(truth)} finite ones are due")
    known = np.isfinite(truth).all((1, 2))
    size_error = abs(1 / _best_scale(take[known], truth[known]) - 1)
    if not camera_given:
        take = _moved_onto(take, truth, known)

    planted = fps * np.linalg.norm(np.diff(truth[:, ANKLES], axis=0), axis=-1) < _PLANTED_SPEED
    planted &= planted.sum() >= _FEWEST_SAMPLES
    second_differences = np.diff(take - truth, 2, axis=0)
    return {
        "pose_mm": pose_mm(take[known], truth[known]),
        "pa_mm": _mean_mm(_procrustes_errors(take[known], truth[known])),
        "path_mm": _mean_mm(_root(take - truth)[known]),
        "slide_mm": _mean_mm(np.diff(take[:, ANKLES], axis=0)[planted]) * fps / _SLIDE_FPS,
        "float_mm": _mean_mm((take - truth)[1:, ANKLES, 2:][planted]),
        "size_pct": 100 * size_error,
        "accel": _mean_mm(second_differences[np.isfinite(second_differences).all((1, 2))]) / 1000 * fps**2,
        **_posture(take[known], truth[known]),
    }


def _root(joints: np.ndarray) -> np.ndarray:
    """(frames, 1, 3)"""
    return joints[:, HIPS].mean(1, keepdims=True)


def _pose(joints: np.ndarray) -> np.ndarray:
    return joints - _root(joints)


def _best_scale(take: np.ndarray, truth: np.ndarray) -> float:
    return float(np.linalg.norm(_pose(truth), axis=-1).sum() / np.linalg.norm(_pose(take), axis=-1).sum())


def _moved_onto(take: np.ndarray, truth: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Up and the floor's height stay the take's own."""
    flat, true_flat = (_pose(joints[known])[..., :2] @ [1, 1j] for joints in (take, truth))
    rotation = facing(np.angle(np.vdot(flat, true_flat)))
    take = _best_scale(take[known], truth[known]) * take @ rotation.T
    return take + _root(truth - take)[known].mean(0) * [1, 1, 0]


def _procrustes_errors(take: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """What is left after the best rotation, scale and shift of each frame."""
    take = take - take.mean(1, keepdims=True)
    truth = truth - truth.mean(1, keepdims=True)
    u, singular, vt = np.linalg.svd(take.swapaxes(1, 2) @ truth)
    handedness = np.sign(np.linalg.det(u @ vt))
    u[:, :, 2] *= handedness[:, None]
    singular[:, 2] *= handedness
    scales = singular.sum(1) / (take**2).sum((1, 2))
    return scales[:, None, None] * take @ u @ vt - truth


def _bones(joints: np.ndarray) -> dict[str, np.ndarray]:
    """Vectors (frames, n, 3). A limb has both upper bones, then both lower ones."""
    return {
        "arm": np.hstack([joints[:, ELBOWS] - joints[:, SHOULDERS], joints[:, WRISTS] - joints[:, ELBOWS]]),
        "leg": np.hstack([joints[:, KNEES] - joints[:, HIPS], joints[:, ANKLES] - joints[:, KNEES]]),
        "trunk": (joints[:, SHOULDERS] - joints[:, HIPS]).mean(1, keepdims=True),
    }


def _posture(take: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """What shows on a character of any proportions."""
    bones, true_bones = _bones(take), _bones(truth)
    scores = {f"{part}_deg": _mean(_degrees(bones[part], true_bones[part])) for part in bones}

    knees, true_knees = (_degrees(own["leg"][:, :2], own["leg"][:, 2:]) for own in (bones, true_bones))
    scores["knee_deg"] = _mean(abs(knees - true_knees)[true_knees < _STRAIGHT_KNEE])

    height, true_height = (joints[:, ANKLES, 2].min(1) for joints in (take, truth))
    resting = true_height <= np.percentile(true_height, 10)
    rise, true_rise = (own - np.median(own[resting]) for own in (height, true_height))
    scores["air_mm"] = 1000 * _mean(abs(rise - true_rise)[true_rise > _AIRBORNE])
    return scores


def _degrees(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Between vectors (..., 3)."""
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(-1)))


def _mean_mm(vectors: np.ndarray) -> float:
    return float(1000 * np.linalg.norm(vectors, axis=-1).mean()) if vectors.size else np.nan


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if values.size >= _FEWEST_SAMPLES else np.nan
