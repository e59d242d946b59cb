"""A usual animal's trunk and legs at each phase of each gait, and how well they match an animal's masks."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from .body import Build, capsules_of, node_positions, node_radii, rest_offsets
from .figure import Figure
from .gaits import GAITS, posed

CELL = 0.035  # the side of a template's cells
HALF_TRUNK = -float(rest_offsets(Build())[0].real)
_PHASES = 32
_ALONG = np.arange(-1.25, 1.25, CELL)  # a template's columns
_UP = np.arange(1.1, -0.15, -CELL)  # its rows
_FINE = 3  # pixels along a cell, as a template is drawn
_BLUR_CELLS = 1.3
_COVERED = 0.92  # the probability that a mask covers a cell on the body
_CLUTTERED = 0.08  # and one off it
_ROW_WEIGHTS = (0.4, 0.55), (1, 0.25)  # by height: legs tell more than the trunk, which a neck may resemble
_BEYOND_TRUNK = 0.6  # along the body and up: past both, a cell may hold the head or the tail
_WAIST = 0.15  # to each side of the middle: a longer trunk is stretched there, so that its steps are not
_LEG_HEIGHT = 0.5  # under which the legs' motion shows


@dataclass(frozen=True)
class Placement:
    """Where a template stands against the middle of a mask's back. All are in pixels."""

    shift: float  # forward
    size: float  # the height of its back
    half_trunk: float

    def ground(self, back: np.ndarray) -> np.ndarray:
        return back + self.shift - 1j * self.size

    def cells(self, images: np.ndarray, back: complex) -> np.ndarray:
        """(..., cells) of images (..., rows, columns), in which the middle of the back is at this position."""
        ground = self.ground(np.array(back))
        along = self.size * _ALONG + (self.half_trunk - self.size * HALF_TRUNK) * (_ALONG / _WAIST).clip(-1, 1)
        rows = np.rint(-ground.imag - self.size * _UP).astype(int)
        columns = np.rint(ground.real + along).astype(int)
        picked = images.take(rows, -2, mode="clip").take(columns, -1, mode="clip")
        return picked.reshape(*images.shape[:-2], -1)


def likelihoods(cells: np.ndarray, placement: Placement) -> np.ndarray:
    """(pictures, gaits, phases): log likelihoods, summed over pixels, of how much is covered (pictures, cells)."""
    if_covered, if_empty = _log_ratios()
    return ((cells @ if_covered + if_empty) * (placement.size * CELL) ** 2).reshape(len(cells), len(GAITS), _PHASES)


def motion_matches(cells: np.ndarray) -> np.ndarray:
    """(gaits,): how well the cells' sigmas over time (cells,) correlate with those of each gait's legs."""
    low, sigmas = _leg_sigmas()
    return sigmas @ _standardised(cells[low])


@cache
def _shares() -> np.ndarray:
    """(gaits, phases, rows, columns): how much of each cell the body covers."""
    offsets = rest_offsets(Build())
    radii = node_radii(Build())
    shares = []
    for gait in GAITS.values():
        level = gait._replace(bob_cos=0, bob_sin=0)
        positions = node_positions(offsets, *posed(offsets, level, np.arange(_PHASES) / _PHASES))
        positions = positions - _ALONG[0] - 1j * (_UP[0] - gait.sink) + CELL / 2 * (1 - 1j)
        figure = Figure(positions * _FINE / CELL, np.broadcast_to(radii * _FINE / CELL, positions.shape))
        for mask in figure.drawn((_FINE * len(_UP), _FINE * len(_ALONG)), ~capsules_of("Neck", "Head", "Tail")):
            share = cv2.resize(mask.astype("f4"), (len(_ALONG), len(_UP)), interpolation=cv2.INTER_AREA)
            shares.append(cv2.GaussianBlur(share, None, _BLUR_CELLS))
    beyond = (abs(_ALONG) > _BEYOND_TRUNK) & (_UP[:, None] > _BEYOND_TRUNK)
    return np.reshape(shares, (len(GAITS), _PHASES, *beyond.shape)) * ~beyond


@cache
def _log_ratios() -> tuple[np.ndarray, np.ndarray]:
    """The log likelihood ratio of each cell if it is covered (cells, gaits * phases), and that of an empty mask."""
    covered = _CLUTTERED + (_COVERED - _CLUTTERED) * _shares().reshape(len(GAITS) * _PHASES, -1).T
    if_empty = np.log((1 - covered) / (1 - _CLUTTERED))
    weights = np.repeat(np.interp(_UP, *_ROW_WEIGHTS), len(_ALONG))
    return (weights[:, None] * (np.log(covered / _CLUTTERED) - if_empty)).astype("f4"), weights @ if_empty


@cache
def _leg_sigmas() -> tuple[np.ndarray, np.ndarray]:
    """Which cells are low (cells,), and their standardised sigmas over a cycle (gaits, low cells)."""
    low = np.repeat(_UP < _LEG_HEIGHT, len(_ALONG))
    return low, _standardised(_shares().std(1).reshape(len(GAITS), -1)[:, low])


def _standardised(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(-1, keepdims=True)
    return centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + 1e-9)
