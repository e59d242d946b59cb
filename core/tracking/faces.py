"""Following a person's face: the body's head says where it starts and whose it is, and then it leads the way."""

from functools import partial
from pathlib import Path

import numpy as np
import scipy

from ..base.signals import interpolate, nearest
from ..footage import Picture
from ..model.clip import Clip
from ..model.cuts import shot_numbers
from ..model.face_keypoints import FaceKeypoints, numbered
from ..model.keypoints import Keypoints, inside_picture
from ..networks.face_crops import Crop, crop_around, level_axes, read_face
from ..networks.loading import face_network
from .close_look import Job, readable_spans

# A head's width is the distance between its ears, seen from the front.
_NARROWEST_HEAD = 60  # pixels
_WIDTH_PER_EYES = 2.1  # over the distance between the eyes
_WIDTH_PER_PROFILE = 1.2  # over that from the nose to an ear
_WIDTH_WINDOW = 9  # pictures, of the median that steadies it
_CROP_PER_WIDTH = 1.9

_STEP = 0.014  # the least seconds between the pictures that are read
_RETRY_STEP = 0.09  # the same, while no face is found
_BODY_REACH = 0.15  # seconds for which a reading of the body says where the head is
_LEAST_PRESENCE = 0.9997  # a face gets far more, even small and dark, but the back of a head can get 0.997
_FARTHEST_FACE = 0.45  # head widths between its eyes and nose and the body's; beyond it, this is somebody else's
_CROP_LIMITS = 1.0, 3.5  # head widths; the same
_EYES_AND_NOSE = numbered((473, 468, 1))
_HEAD = "LeftEye", "RightEye", "Nose", "LeftEar", "RightEar"


class FaceReader:
    """A `Reader` of one person's face."""

    def __init__(self, body: Keypoints, clip: Clip, models: Path | None) -> None:
        """Raises `FootfallError` if there is a face to read, and the network's file is not to be had."""
        self._head = body.select(_HEAD)
        self._widths = _head_widths(self._head.pixels)
        self._shots = shot_numbers(body.times, body.cuts)
        readable = (self._widths >= _NARROWEST_HEAD) & inside_picture(self._head.pixels[:, :3], clip.size).all(1)
        self.spans = readable_spans(body.times, readable, _BODY_REACH)
        self._network = face_network(models) if self.spans else None
        self._found: dict[float, np.ndarray] = {}  # the points, by time
        self._latest: Crop | None = None  # that the face asked for
        self._asked_at = -np.inf
        self._step = _STEP

    def job_at(self, time: float) -> Job | None:
        row = int(nearest(np.array(time), self._head.times))
        if time - self._asked_at < self._step or abs(self._head.times[row] - time) > _BODY_REACH:
            return None
        self._asked_at = time
        own = self._shots == shot_numbers(np.array([time]), self._head.cuts)
        if not own.any():
            return None
        (head,) = interpolate(np.array([time]), self._head.times[own], self._head.pixels[own])
        return partial(self._read, head, self._widths[row], self._latest)

    def record(self, time: float, points: np.ndarray | None) -> None:
        self._latest = None if points is None else crop_around(points)
        self._step = _RETRY_STEP if points is None else _STEP
        if points is not None:
            self._found[time] = points

    def keypoints(self) -> FaceKeypoints | None:
        return FaceKeypoints(np.array(list(self._found)), np.array(list(self._found.values()))) if self._found else None

    def _read(self, head: np.ndarray, width: float, latest: Crop | None, picture: Picture) -> np.ndarray | None:
        """The points (POINTS, 3) of the face on this `head` (_HEAD, 2), if it shows one."""
        assert self._network
        for crop in filter(None, [latest, _crop_on_head(head, width)]):
            points = read_face(self._network, picture, crop, _LEAST_PRESENCE)
            if points is not None and _is_on_head(points, head, width):
                return points
        return None


def _crop_on_head(head: np.ndarray, width: float) -> Crop:
    """From the pose network's `head` (_HEAD, 2), which may have its sides swapped. The nose is below the eyes."""
    left, right, nose = head[:3]
    up = level_axes(left - right)[1]
    if up @ ((left + right) / 2 - nose) < 0:
        up = -up
    return Crop(nose, _CROP_PER_WIDTH * width * up)


def _is_on_head(points: np.ndarray, head: np.ndarray, width: float) -> bool:
    apart = np.linalg.norm(points[_EYES_AND_NOSE, :2].mean(0) - head[:3].mean(0))
    side = np.linalg.norm(crop_around(points).upward)
    return bool(apart < _FARTHEST_FACE * width and _CROP_LIMITS[0] < side / width < _CROP_LIMITS[1])


def _head_widths(heads: np.ndarray) -> np.ndarray:
    """(pictures,) in pixels, from whichever distance in `heads` (pictures, _HEAD, 2) is least foreshortened."""
    left_eye, right_eye, nose, left_ear, right_ear = heads.swapaxes(0, 1)
    spans = [left_ear - right_ear, _WIDTH_PER_EYES * (left_eye - right_eye)]
    spans += [_WIDTH_PER_PROFILE * (nose - ear) for ear in (left_ear, right_ear)]
    return scipy.ndimage.median_filter(np.linalg.norm(spans, axis=-1).max(0), _WIDTH_WINDOW, mode="nearest")
