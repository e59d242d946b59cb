"""Running the temporal model over what one view saw of a face."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import scipy

from ..base.parallel import in_threads, over_windows
from ..model.cuts import Cut
from ..model.evidence import stretches
from ..model.face_keypoints import MIRROR_ORDER, FaceKeypoints
from ..model.face_shapes import SHAPES, columns, opposite
from .alignment import aligned
from .network import Inputs, forward

WEIGHTS = Path(__file__).parent / "weights.npz"
_LONGEST_STEP = 2.5  # usual steps between pictures; the model does not look across a longer one
_AT_ONCE = 1024  # pictures that are aligned
_MIRROR = np.array([-1, 1, 1], "f4")
_OPPOSITES = columns(map(opposite, SHAPES))


@dataclass(frozen=True)
class Reading:
    """One row for each picture."""

    weights: np.ndarray  # (pictures, SHAPES) not yet limited to 0 and 1
    points: np.ndarray  # (pictures, POINTS, 3) in the head's axes: X to its left, Y backwards and Z up
    rotations: np.ndarray  # (pictures, 3, 3) from those into the axes of a camera that is aimed at the face


def read(face: FaceKeypoints, cuts: tuple[Cut, ...]) -> Reading:
    """The model also reads the face in a mirror. The mean of both is steadier, and treats left and right alike."""
    parts = over_windows(lambda rows: _aligned_and_encoded(face.points[rows]), len(face.times), _AT_ONCE, 0)
    points, rotations, offsets, mirrored_offsets = map(np.concatenate, zip(*(part for _, part in parts)))
    sight = rotations[:, 2]
    spans = stretches(face.times, _LONGEST_STEP * usual_step(face.times), cuts)
    both_ways = [(offsets, sight), (mirrored_offsets, _MIRROR * sight)]
    (weights, turns), (mirrored_weights, mirrored_turns) = in_threads(lambda way: _predicted(*way, spans), both_ways)
    correction = scipy.spatial.transform.Rotation.from_rotvec((turns - _MIRROR * mirrored_turns) / 2)
    return Reading((weights + mirrored_weights[:, _OPPOSITES]) / 2, points, rotations @ correction.as_matrix())


def usual_step(times: np.ndarray) -> float:
    """Seconds from one picture to the next."""
    return float(np.median(np.diff(times))) if len(times) > 1 else 0


def _aligned_and_encoded(points: np.ndarray) -> tuple[np.ndarray, ...]:
    """The points and rotations as in `Reading`, and the principal components of the face and of its mirror image."""
    template = _weights()["template"]
    points, rotations = aligned(points.astype("f4"), template)
    both_ways = np.array([points, _MIRROR * points[:, MIRROR_ORDER]])
    offsets, mirrored_offsets = (both_ways - template).reshape(2, len(points), -1) @ _weights()["components"]
    return points, rotations, offsets, mirrored_offsets


def _predicted(offsets: np.ndarray, sight: np.ndarray, spans: list[slice]) -> tuple[np.ndarray, np.ndarray]:
    lengths = [span.stop - span.start for span in spans]
    first, last = np.repeat([(span.start, span.stop - 1) for span in spans], lengths, 0).T
    usual = np.median(offsets, 0)
    inputs = Inputs(offsets - usual, usual, sight)
    return forward(_weights(), inputs, lambda later: (np.arange(len(offsets)) + later).clip(first, last))


@cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS) as stored:
        return {name: values.astype("f4") for name, values in stored.items()}
