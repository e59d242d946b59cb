"""One training clip: a random head acts before a random camera, and the face network reads the pictures."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import unit
from footfall.core.base.signals import smooth
from footfall.core.footage import Picture
from footfall.core.model.face_keypoints import POINTS
from footfall.core.networks.crops import Crop
from footfall.core.networks.face import FaceNetwork
from footfall.core.networks.face_crops import crop_around, read_face

from .acting import performance
from .heads import random_head
from .portrait import HEAD_WIDTH, Portrait

FRAMES = 48
STEP = 3  # frames of the performance for each that is filmed; neighbours would teach little that is new
_SPAN = 0.3  # metres that the picture shows
_HEAD_WIDTHS = 55, 135  # pixels; from there on, the network's crop is no sharper
_OVERSAMPLING = 1.25
_DISTANCES = 0.35, 2.5  # metres
_TURN_SIGMAS = np.radians([15, 8, 6])  # of a lively head's yaw, pitch and roll
_CAMERA_SIGMAS = np.radians([16, 10])  # of its place: aside, and above
_LEAST_PRESENCE = 0.5
_SHAKE = 1.5  # pixels


@dataclass(frozen=True)
class Recording:
    points: np.ndarray  # (FRAMES, POINTS, 3) as the network read them
    weights: np.ndarray  # (FRAMES, SHAPES) true
    rotations: np.ndarray  # (FRAMES, 3, 3) true: from the head's axes into the camera's


def footage(recordings: list[np.ndarray], rng: np.random.Generator) -> Iterator[tuple[np.ndarray, ...]]:
    """Each frame's picture, true weights (SHAPES,) and true rotation (3, 3)."""
    pace = rng.uniform(5, 25)  # frames
    angles = smooth(rng.normal(size=(3 * STEP * FRAMES, 3)), pace)[STEP * FRAMES : -STEP * FRAMES] * np.sqrt(3.5 * pace)
    angles *= rng.uniform(0.1, 1.2) * _TURN_SIGMAS
    aside, above = rng.normal(0, _CAMERA_SIGMAS)
    weights = performance(recordings, angles[:, :2] * [1, -1] - [aside, above], rng)[::STEP]
    turns = Rotation.from_euler("ZXY", angles[::STEP]).as_matrix()
    towards_camera = unit(np.array([np.sin(aside), -np.cos(aside), np.tan(above)]))
    distance = np.exp(rng.uniform(*np.log(_DISTANCES)))
    lens = _Lens(rng)
    portrait = Portrait(random_head(rng), round(_OVERSAMPLING * lens.side), rng)
    frames = portrait.film(weights, turns, towards_camera, distance, _SPAN)
    for (picture, rotation), own in zip(frames, weights):
        yield lens.spoiled(picture), own, rotation


def record(recordings: list[np.ndarray], network: FaceNetwork, rng: np.random.Generator) -> Recording | None:
    """None if the network loses the face."""
    points = np.zeros((FRAMES, POINTS, 3), "f4")
    truth = []
    for frame, (picture, *true) in enumerate(footage(recordings, rng)):
        side = len(picture)
        first_crop = Crop(np.full(2, side / 2), np.array([0, -0.9 * side]))
        crop = crop_around(points[frame - 1]) if frame else first_crop
        found = read_face(network, Picture.from_rgb(picture), crop, _LEAST_PRESENCE)
        if found is None:
            return None
        points[frame] = found
        truth.append(true)
    weights, rotations = (np.array(values, "f4") for values in zip(*truth))
    return Recording(points, weights, rotations)


class _Lens:
    """A random camera's size, blur, shake, noise and compression."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.side = round(rng.uniform(*_HEAD_WIDTHS) * _SPAN / HEAD_WIDTH)
        self._blur = 0.3 + rng.random() ** 3 * 1.2
        self._grain = rng.normal(0, 5 * rng.random() ** 2, (2 * self.side, 2 * self.side, 3)).astype("i2")
        self._quality = int(rng.uniform(45, 98))
        self._shakes = iter(smooth(rng.normal(0, 3 * _SHAKE * rng.random(), (FRAMES, 2)), 3))

    def spoiled(self, picture: np.ndarray) -> np.ndarray:
        side = self.side
        shift = np.c_[np.eye(2), next(self._shakes)]
        picture = cv2.warpAffine(picture, shift, picture.shape[:2], borderMode=cv2.BORDER_REPLICATE)
        picture = cv2.GaussianBlur(cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA), (0, 0), self._blur)
        top, left = self._rng.integers(side, size=2)
        picture = cv2.add(picture, self._grain[top : top + side, left : left + side], dtype=cv2.CV_8U)
        packed = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, self._quality])[1]
        return cv2.imdecode(packed, cv2.IMREAD_COLOR)
