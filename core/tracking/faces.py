"""Following a person's face: the body's head says where it starts and whose it is, and then it leads the way."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..base.signals import interpolate, nearest, running_median
from ..footage import Picture
from ..model.face_keypoints import FaceKeypoints, numbered
from ..model.keypoints import inside_picture
from ..networks.crops import Crop
from ..networks.face_crops import crop_around, level_axes, read_face
from .cast import Track
from .readers import lasting

if TYPE_CHECKING:
    from ..networks.face import FaceNetwork

# A head's width is the distance between its ears, seen from the front.
_NARROWEST_HEAD = 60  # pixels
_WIDTH_PER_EYES = 2.1  # over the distance between the eyes
_WIDTH_PER_PROFILE = 1.2  # over that from the nose to an ear
_WIDTH_WINDOW = 9  # pictures, of the median that steadies it
_CROP_PER_WIDTH = 1.9

_RETRY_STEP = 0.09  # the least seconds between the pictures that are read while no face is found
_BODY_REACH = 0.15  # seconds for which a reading of the body says where the head is
_LEAST_PRESENCE = 0.9997  # a face gets far more, even small and dark, but the back of a head can get 0.997
_FARTHEST_FACE = 0.45  # head widths between its eyes and nose and the body's; beyond it, this is somebody else's
_CROP_LIMITS = 1.0, 3.5  # head widths; the same
_EYES_AND_NOSE = numbered((473, 468, 1))
_HEAD = "LeftEye", "RightEye", "Nose", "LeftEar", "RightEar"


class FaceReader:
    """A `Reader` of one person's face."""

    def __init__(self, network: Callable[[], "FaceNetwork"]) -> None:
        """`network` is called only if there is something to read."""
        self._network = network
        self._found: dict[float, np.ndarray] = {}  # the points, by time
        self._latest: Crop | None = None  # that the face asked for
        self._due = -np.inf

    def read(self, track: Track, batch: Sequence[Picture]) -> None:
        head = track.body.select(_HEAD)
        widths = _head_widths(head.pixels)
        inside = inside_picture(head.pixels[:, :3], batch[0].size).all(1)
        readable = head.times[lasting(head.times, (widths >= _NARROWEST_HEAD) & inside)]
        if not len(readable):
            return
        times = np.array([picture.time for picture in batch])
        within_reach = abs(readable[nearest(times, readable)] - times) <= _BODY_REACH
        heads = zip(interpolate(times, head.times, head.pixels), widths[nearest(times, head.times)])
        for picture, reached, (pixels, width) in zip(batch, within_reach, heads):
            if reached and picture.time >= self._due:
                self._read(picture, pixels, width)

    def result(self) -> FaceKeypoints | None:
        return FaceKeypoints(np.array(list(self._found)), np.array(list(self._found.values()))) if self._found else None

    def _read(self, picture: Picture, head: np.ndarray, width: float) -> None:
        """The face on this `head` (_HEAD, 2), if it shows one."""
        for crop in _crops(self._latest, head, width):
            points = read_face(self._network(), picture, crop, _LEAST_PRESENCE)
            if points is None:
                continue
            self._latest = crop_around(points)
            if _is_on_head(points, self._latest, head, width):
                self._found[picture.time] = points
                return
        self._latest = None
        self._due = picture.time + _RETRY_STEP


def _crops(latest: Crop | None, head: np.ndarray, width: float) -> Iterator[Crop]:
    """Those to try in turn."""
    if latest:
        yield latest
    yield _crop_on_head(head, width)


def _crop_on_head(head: np.ndarray, width: float) -> Crop:
    """From the pose network's `head` (_HEAD, 2), which may have its sides swapped. The nose is below the eyes."""
    left, right, nose = head[:3]
    up = level_axes(left - right)[1]
    if up @ ((left + right) / 2 - nose) < 0:
        up = -up
    return Crop(nose, _CROP_PER_WIDTH * width * up)


def _is_on_head(points: np.ndarray, crop: Crop, head: np.ndarray, width: float) -> bool:
    apart = np.linalg.norm(points[_EYES_AND_NOSE, :2].mean(0) - head[:3].mean(0))
    side = np.linalg.norm(crop.upward)
    return bool(apart < _FARTHEST_FACE * width and _CROP_LIMITS[0] < side / width < _CROP_LIMITS[1])


def _head_widths(heads: np.ndarray) -> np.ndarray:
    """(pictures,) in pixels, from whichever distance in `heads` (pictures, _HEAD, 2) is least foreshortened."""
    left_eye, right_eye, nose, left_ear, right_ear = heads.swapaxes(0, 1)
    spans = [left_ear - right_ear, _WIDTH_PER_EYES * (left_eye - right_eye)]
    spans += [_WIDTH_PER_PROFILE * (nose - ear) for ear in (left_ear, right_ear)]
    return running_median(np.linalg.norm(spans, axis=-1).max(0), _WIDTH_WINDOW)
