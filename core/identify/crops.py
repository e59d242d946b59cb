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
from ..networks.protocol import CROP_MARGIN, PoseNetwork, keypoints_of
from .passes import Pass

SIDE, SPAN = 160, 1.5  # of a square: in its own pixels, and in the walker's heights
_STEP = 0.028  # seconds
_OVERVIEW_SIDE = 240


@dataclass(frozen=True)
class Crops:
    times: np.ndarray  # (views,)
    greys: np.ndarray  # (views, SIDE, SIDE)
    outlines: np.ndarray  # (views, SIDE, SIDE) from 0 to 1 on the walker
    to_picture: np.ndarray  # (views, 2, 3) from a square's pixels to the picture's
    keypoints: Keypoints
    overviews: np.ndarray  # (views, rows, columns) the whole picture, only to tell how the camera moves


def view_passes(clip: Clip, passes: list[Pass], network: PoseNetwork) -> Iterator[tuple[Pass, Crops]]:
    def due() -> Iterator[tuple[int, Picture]]:
        latest, starts = -np.inf, [one.times[0] for one in passes]
        for picture in pictures(clip, *((one.times[0], one.times[-1]) for one in passes)) if passes else ():
            if (
                picture.time - latest >= _STEP
                and (index := int(np.searchsorted(starts, picture.time, "right")) - 1) >= 0
            ):
                latest = picture.time
                if picture.time <= passes[index].times[-1]:
                    yield index, picture

    def view(job: tuple[int, Picture]) -> tuple:
        index, picture = job
        (centre, height), rgb = passes[index].at(picture.time), picture.rgb()
        upward = np.array([0, -SPAN * height])
        reading = network.read(rgb, np.array([centre, centre + upward / (2 * CROP_MARGIN)]))
        square, to_picture = cut_square(rgb, centre, upward, 2 * SIDE, cv2.BORDER_REPLICATE)
        grey, outline = (
            cv2.resize(large, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
            for large in (cv2.cvtColor(square, cv2.COLOR_RGB2GRAY), reading.outline)
        )
        to_picture = to_picture @ [[2, 0, 1], [0, 2, 1], [0, 0, 1]]
        return (
            index,
            picture.time,
            grey,
            outline,
            to_picture,
            reading,
            picture.grey(clip.shrunk(_OVERVIEW_SIDE)),
        )

    for index, rows in groupby(in_order(view, due(), 4), key=lambda row: row[0]):
        _, times, greys, outlines, to_picture, readings, overviews = zip(*rows)
        keypoints = keypoints_of(network.spec, times, readings)
        squares = np.array(greys), np.array(outlines), np.array(to_picture)
        yield passes[index], Crops(keypoints.times, *squares, keypoints, np.array(overviews))
