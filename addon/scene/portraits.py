"""Small pictures of the people in a take's footage."""

import cv2
import numpy as np

from ...core.footage import Picture, pictures
from ...core.model.observations import Appearance
from ...core.model.take import Take
from ...core.networks.crops import cut_square

_PORTRAIT_SIDE = 96  # pixels
_OVERSAMPLING = 3
_MARGIN = 1.25  # the portrait's side over the longer side of the person's box
_INSTANT = 2e-4, 4e-4  # seconds after a frame's time, between which only that frame's picture is shown


def cut_portraits(take: Take) -> list[np.ndarray]:
    """Of each person in the take's footage: (side, side, 4) RGBA from 0 to 1, with the bottom row first."""
    clip = take.clip
    people = take.observations.people
    times = [(person.clearest - 1) / clip.fps for person in people]
    spans = [(time + _INSTANT[0], time + _INSTANT[1]) for time in sorted(set(times))]
    shown = list(pictures(clip, *spans))
    if not shown:
        return []
    nearest = [min(shown, key=lambda picture: abs(picture.time - time)) for time in times]
    return [_portrait(picture, person) for picture, person in zip(nearest, people)]


def _portrait(picture: Picture, person: Appearance) -> np.ndarray:
    corners = np.reshape(person.box, (2, 2))
    upwards = np.array([0, -_MARGIN * np.ptp(corners, axis=0).max()])
    square, _ = cut_square(picture, corners.mean(0), upwards, _OVERSAMPLING * _PORTRAIT_SIDE, black_outside=True)
    small = cv2.resize(square[::-1], (_PORTRAIT_SIDE, _PORTRAIT_SIDE), interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(small, cv2.COLOR_RGB2RGBA) / np.float32(255)
