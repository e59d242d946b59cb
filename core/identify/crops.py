"""A pass as small squares that follow the walker, with what the pose network sees in each."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np

from ..base.parallel import in_order
from ..footage import Picture, pictures
from ..model.clip import Clip
from ..model.keypoints import Keypoints
from ..networks.crops import cut_square
from ..networks.protocol import CROP_MARGIN, PoseNetwork, Reading, keypoints_of
from ..tracking.appearance import appearance_of, median_appearance
from .passes import Pass

SIDE = 160  # pixels, of a square
_SPAN = 1.5  # body heights that a square shows
_MIN_STEP = 0.028  # seconds between pictures
_OVERVIEW_SIDE = 240  # pixels
_FROM_HALF_SIZE = np.array([[2, 0, 1], [0, 2, 1], [0, 0, 1]])  # a square is cut at twice its size, and shrunk


@dataclass(frozen=True)
class Crops:
    times: np.ndarray  # (pictures,)
    greys: np.ndarray  # (pictures, SIDE, SIDE)
    outlines: np.ndarray  # (pictures, SIDE, SIDE) from 0 to 1 on the walker
    to_picture: np.ndarray  # (pictures, 2, 3) from a square's pixels to the picture's
    keypoints: Keypoints
    appearance: np.ndarray  # (parts, 3) of the walker's clothes
    overviews: np.ndarray  # (pictures, rows, columns) the whole picture, only to tell how the camera moves


@dataclass(frozen=True)
class _Crop:
    """One picture of `Crops`."""

    pass_index: int
    time: float
    grey: np.ndarray
    outline: np.ndarray
    to_picture: np.ndarray
    reading: Reading
    appearance: np.ndarray
    overview: np.ndarray


def crop_passes(clip: Clip, passes: list[Pass], network: PoseNetwork) -> Iterator[tuple[Pass, Crops]]:
    """The passes are in the order of time."""
    if not passes:
        return
    cropped = in_order(lambda job: _crop(passes, *job, network), _pictures_of(clip, passes))
    for index, group in groupby(cropped, key=lambda crop: crop.pass_index):
        own = list(group)
        keypoints = keypoints_of(network.spec, [crop.time for crop in own], [crop.reading for crop in own])
        crops = Crops(
            times=keypoints.times,
            greys=np.array([crop.grey for crop in own]),
            outlines=np.array([crop.outline for crop in own]),
            to_picture=np.array([crop.to_picture for crop in own]),
            keypoints=keypoints,
            appearance=median_appearance(np.array([crop.appearance for crop in own])),
            overviews=np.array([crop.overview for crop in own]),
        )
        yield passes[index], crops


def _pictures_of(clip: Clip, passes: list[Pass]) -> Iterator[tuple[int, Picture]]:
    """Each with the index of its pass."""
    starts = [one.times[0] for one in passes]
    latest = -np.inf
    for picture in pictures(clip, *((one.times[0], one.times[-1]) for one in passes)):
        index = int(np.searchsorted(starts, picture.time, "right")) - 1
        if index >= 0 and picture.time - latest >= _MIN_STEP:
            latest = picture.time
            if picture.time <= passes[index].times[-1]:
                yield index, picture


def _crop(passes: list[Pass], index: int, picture: Picture, network: PoseNetwork) -> _Crop:
    centre, height = passes[index].at(picture.time)
    upward = np.array([0, -_SPAN * height])
    reading = network.read(picture, np.array([centre, centre + upward / (2 * CROP_MARGIN)]))
    assert reading.outline is not None
    square, to_picture = cut_square(picture, centre, upward, 2 * SIDE)
    return _Crop(
        pass_index=index,
        time=picture.time,
        grey=cv2.resize(cv2.cvtColor(square, cv2.COLOR_RGB2GRAY), (SIDE, SIDE), interpolation=cv2.INTER_AREA),
        outline=cv2.resize(reading.outline, (SIDE, SIDE), interpolation=cv2.INTER_AREA),
        to_picture=to_picture @ _FROM_HALF_SIZE,
        reading=reading,
        appearance=appearance_of(reading, picture.size),
        overview=picture.grey(picture.clip.shrunk(_OVERVIEW_SIDE)),
    )
