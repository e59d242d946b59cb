"""Which regions of a face a view really shows. The network gives points for all of them, whatever hides them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.geometry import length
from ..base.signals import interpolate, nearest, smooth
from ..model.face_keypoints import part
from ..model.face_shapes import SHAPES
from ..model.hand_keypoints import HandKeypoints
from ..model.keypoints import inside_picture
from ..model.view import View
from .reading import Reading, read, usual_step

# The points of each region: the mouth, the left eye and the right eye.
_REGIONS = part("upper_lip", "lower_lip"), *(part("upper_lid", "lower_lid", side=side) for side in (0, 1))
MOUTH, LEFT_EYE, RIGHT_EYE = range(len(_REGIONS))
_MOST_TURNED = np.radians(70)  # from the camera
_HIDDEN_SHARE = 0.5  # of a region's points, from which it is hidden
_PREFERENCE = 6  # the power of a view's clearness that gives its share
_SWITCH_SECONDS = 0.15  # over which one view takes over from another
_SURE_HAND = 0.5  # its score
_HAND_REACH = 0.1  # seconds for which a reading says where a hand is
_FINGER_RADIUS = 0.3  # palm lengths; so much around each of a hand's points is covered
_PALM = [0, 5, 9, 13, 17]  # the wrist and the knuckles


def region_of(shape: str) -> int:
    """The region that shows this shape."""
    if not shape.startswith(("eye", "brow")):
        return MOUTH
    return RIGHT_EYE if shape.endswith("Right") else LEFT_EYE


REGION_OF_SHAPES = np.array([region_of(shape) for shape in SHAPES])


@dataclass(frozen=True)
class FaceSight:
    """What one view shows of the face. Both the head's rotation and the shapes are found from it."""

    view: View
    times: np.ndarray  # (pictures,) on the first view's clock
    reading: Reading
    clearness: np.ndarray  # (pictures, regions) the face's size in pixels, less as it turns away; 0 where hidden

    def on_times(self, times: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`values` (pictures, ...) and the clearness at the first view's `times`. That is 0 where none was read."""
        rows = nearest(times, self.times)
        was_read = abs(self.times[rows] - times) < usual_step(self.times)
        return interpolate(times, self.times, values), was_read[:, None] * self.clearness[rows]


def face_sights(views: Sequence[View]) -> list[FaceSight]:
    """Of those views in which a face was read."""
    sights = []
    for view in views:
        if view.face:
            reading = read(view.face, view.cuts)
            sights.append(FaceSight(view, view.face.times + view.time_offset, reading, _clearness(view, reading)))
    return sights


def _clearness(view: View, reading: Reading) -> np.ndarray:
    assert view.face
    pixels = view.face.points[..., :2]
    frontal = reading.rotations[:, 2, 1]  # the cosine of the angle between the camera's line of sight and the face's
    whole = np.hypot(pixels[..., 0].std(1), pixels[..., 1].std(1)) * frontal * (frontal > np.cos(_MOST_TURNED))
    seen = []
    for region in _REGIONS:
        hidden = ~inside_picture(pixels[:, region], view.clip.size)
        if view.hands:
            hidden |= _under_hands(pixels[:, region], view.face.times, view.hands)
        seen.append(hidden.mean(1) < _HIDDEN_SHARE)
    return whole[:, None] * np.transpose(seen)


def captured_times(view: View, frames: range) -> np.ndarray:
    """Of these frames from 0. Those outside the captured range take its ends, so the face holds like the body."""
    first, last = view.frames
    return np.clip(frames, first - 1, last - 1) / view.clip.fps


def view_shares(clear: np.ndarray, fps: float) -> np.ndarray:
    """(frames, views) that sum to 1 where anything is seen, from how `clear` (frames, views) each view is."""
    weights = (clear > 0) * smooth(clear.astype(float), _SWITCH_SECONDS * fps) ** _PREFERENCE
    return weights / (weights.sum(1, keepdims=True) + 1e-30)


def _under_hands(pixels: np.ndarray, times: np.ndarray, hands: HandKeypoints) -> np.ndarray:
    """Flags (pictures, points) for `pixels` (pictures, points, 2). A hand behind the head would not have been read."""
    rows = nearest(times, hands.times)
    there = (hands.scores[rows] > _SURE_HAND) & (abs(hands.times[rows] - times) < _HAND_REACH)[:, None]
    under = np.zeros(pixels.shape[:2], bool)
    for side, is_there in enumerate(there.T):
        pictures = np.flatnonzero(is_there)
        hand = hands.points[rows[pictures], side]
        palm = hand[:, _PALM]
        radius = _FINGER_RADIUS * length(palm[:, 2:3] - palm[:, :1])
        covering = np.hstack([hand, (palm[:, :1] + palm[:, 1:]) / 2])  # the hand's points, and some inside its palm
        x, y = np.moveaxis(pixels[pictures], -1, 0)
        squares = np.full(x.shape, np.inf)  # of the distance to the nearest of those
        for point in covering.swapaxes(0, 1):
            squares = np.minimum(squares, (x - point[:, :1]) ** 2 + (y - point[:, 1:2]) ** 2)
        under[pictures] |= squares < radius**2
    return under
