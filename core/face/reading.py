"""Running the temporal model over what one view saw of a face."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import scipy

from ..base.parallel import in_threads, over_windows
from ..model.cuts import Cut
from ..model.evidence import stretches
from ..model.face_keypoints import MIRROR_ORDER, FaceKeypoints, part
from ..model.face_shapes import SHAPES, columns, opposite
from .alignment import aligned
from .network import Inputs, forward

WEIGHTS = Path(__file__).parent / "weights.npz"
_LONGEST_STEP = 2.5  # usual steps between pictures; the model does not look across a longer one
_AT_ONCE = 1024  # pictures that are aligned
_MIRROR = np.array([-1, 1, 1], "f4")
_OPPOSITES = columns(map(opposite, SHAPES))
_UPPER_LIP = part("upper_lip_inside")[3:-3]  # its middle
_LOWER_LIP = part("lower_lip_inside")[2:-2]


@dataclass(frozen=True)
class Reading:
    """One row for each picture. The head's axes are X to its left, Y backwards and Z up."""

    weights: np.ndarray  # (pictures, SHAPES) not yet limited to 0 and 1
    lip_gaps: np.ndarray  # (pictures,) in the units of `normalised`
    rotations: np.ndarray  # (pictures, 3, 3) from the head's axes into those of a camera that is aimed at the face


def read(face: FaceKeypoints, cuts: tuple[Cut, ...]) -> Reading:
    """The model also reads the face in a mirror. The mean of both is steadier, and treats left and right alike."""
    parts = over_windows(lambda rows: _aligned_and_encoded(face.points[rows]), len(face.times), _AT_ONCE, 0)
    lip_gaps, rotations, offsets, mirrored_offsets = map(np.concatenate, zip(*(arrays for _, arrays in parts)))
    sight = rotations[:, 2]
    spans = stretches(face.times, _LONGEST_STEP * usual_step(face.times), cuts)
    both_ways = [(offsets, sight), (mirrored_offsets, _MIRROR * sight)]
    (weights, turns), (mirrored_weights, mirrored_turns) = in_threads(lambda way: _predicted(*way, spans), both_ways)
    correction = scipy.spatial.transform.Rotation.from_rotvec((turns - _MIRROR * mirrored_turns) / 2)
    return Reading((weights + mirrored_weights[:, _OPPOSITES]) / 2, lip_gaps, rotations @ correction.as_matrix())


def usual_step(times: np.ndarray) -> float:
    """Seconds from one picture to the next."""
    return float(np.median(np.diff(times))) if len(times) > 1 else 0


def _aligned_and_encoded(points: np.ndarray) -> tuple[np.ndarray, ...]:
    """A `Reading`'s lip gaps and rotations, and the principal components of the face and of its mirror image."""
    template = _weights()["template"]
    points, rotations = aligned(points.astype("f4"), template)
    both_ways = np.array([points, _MIRROR * points[:, MIRROR_ORDER]])
    offsets, mirrored_offsets = (both_ways - template).reshape(2, len(points), -1) @ _weights()["components"]
    lip_gaps = points[:, _UPPER_LIP, 2].mean(1) - points[:, _LOWER_LIP, 2].mean(1)
    return lip_gaps, rotations, offsets, mirrored_offsets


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
