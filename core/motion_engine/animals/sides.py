"""Which leg of each pair is the near one. An outline does not tell, but the near leg is never hidden.

The body was fitted facing right, so its right legs should be the near ones.
"""

import cv2
import numpy as np

from .body import NODES
from .figure import Figure, to_pixels, to_positions
from .gaits import Gait, is_symmetric
from .stacks import per_picture

_PAIRS = "Hind", "Fore"
# Spots on the part of a leg that the trunk or the other leg may hide: two nodes, and shares of the way between them.
_SPOTS = {("UpLeg", "Leg"): np.array([0.6, 0.8]), ("Leg", "Foot"): np.array([0, 0.15, 0.3, 0.45, 0.6])}
_FLOW_GAIN = 8  # log odds, if the picture moves wholly with one leg and not with the other
_EDGE_GAIN = 25  # log odds, for each factor of e by which one leg's edges show more
_INNER_PIXELS = 5  # across a square that the body must cover, for a spot not to be on its outline
_DARK_LEVEL = 10  # of grey, under which contrast is noise
_EDGE_BLUR_PIXELS = 0.8
# Log priors by the share of a cycle from a hind foot's landing to that of the forefoot on its side. Few animals pace,
# and only primates walk with a lag of three quarters.
_LAG_LOG_PRIORS = (0, 0.1, 0.2, 0.55, 0.65, 0.85), (-1.5, -0.5, 0, 0, -5, -8)
# Of a rotary gallop against a transverse one, by the gap between the hind feet's landings. Canters are transverse.
_ROTARY_LOG_PRIORS = (0.08, 0.14, 0.22), (0.5, -1, -2)


def legs_to_swap(greys: np.ndarray, flows: np.ndarray, figure: Figure, gait: Gait) -> tuple[bool, bool]:
    """Whether left and right are mixed up in the hind legs, and in the forelegs.

    The figure lies in `greys` (pictures, rows, columns), which have these `flows`.
    """
    kernel = np.ones((_INNER_PIXELS, _INNER_PIXELS), np.uint8)
    inner = per_picture(lambda body: cv2.erode(body.view(np.uint8), kernel), figure.drawn(greys.shape[1:]))
    edges = per_picture(_edge_strengths, greys)

    def nearness(leg: str) -> float:
        spots, borders = _spots(figure, leg)
        weights = _at(inner, borders) + 1e-6
        contrast = np.average(_at(edges, borders), weights=weights) + 1e-6
        return float(_FLOW_GAIN * _flow_correlation(flows, figure, spots) + _EDGE_GAIN * np.log(contrast))

    hind, fore = (nearness(f"Right{pair}") - nearness(f"Left{pair}") for pair in _PAIRS)

    def log_odds(swaps: tuple[bool, bool]) -> float:
        crossed = swaps[0] != swaps[1]
        if is_symmetric(gait):
            prior = np.interp(gait.fore_lag + 0.5 * crossed, *_LAG_LOG_PRIORS, period=1)
        else:
            prior = crossed * np.interp(gait.hind_gap, *_ROTARY_LOG_PRIORS)
        return prior.item() - hind * swaps[0] - fore * swaps[1]

    return max([(False, False), (True, True), (True, False), (False, True)], key=log_odds)


def _edge_strengths(grey: np.ndarray) -> np.ndarray:
    """(rows, columns): the contrast across upright edges, whatever the brightness."""
    gradients = abs(cv2.Sobel(np.log(grey + np.float32(_DARK_LEVEL)), cv2.CV_32F, 1, 0))
    return np.sqrt(cv2.GaussianBlur(gradients, None, _EDGE_BLUR_PIXELS))


def _spots(figure: Figure, leg: str) -> tuple[np.ndarray, np.ndarray]:
    """Positions (pictures, spots) along the top of a leg, and (pictures, 2 * spots) on its borders there."""
    spots, borders = [], []
    for parts, shares in _SPOTS.items():
        nodes = [NODES.index(leg + part) for part in parts]
        start, end = figure.positions[:, nodes].T[..., None]
        first_radius, last_radius = figure.radii[:, nodes].T[..., None]
        spots.append(start + shares * (end - start))
        across = (first_radius + shares * (last_radius - first_radius)) * 1j * (end - start) / abs(end - start)
        borders += [spots[-1] + across, spots[-1] - across]
    return np.hstack(spots), np.hstack(borders)


def _flow_correlation(flows: np.ndarray, figure: Figure, spots: np.ndarray) -> float:
    """The correlation between the spots' motion along the trunk, and the picture's there."""
    belly = figure.positions[:, NODES.index("Belly"), None]
    expected = np.diff(spots - belly, axis=0).real
    seen = to_positions(_at(flows, spots[:-1]) - _at(flows, belly[:-1])).real
    expected -= expected.mean(0)
    seen -= seen.mean(0)
    return float(((expected * seen).sum(0) / np.sqrt((expected**2).sum(0) * (seen**2).sum(0) + 1e-9)).mean())


def _at(images: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The values of images (pictures, rows, columns, ...) at positions (pictures, n)."""
    columns, rows = np.moveaxis(np.rint(to_pixels(positions)).astype(int), -1, 0)
    pictures = np.arange(len(positions))[:, None]
    return images[pictures, rows.clip(0, images.shape[1] - 1), columns.clip(0, images.shape[2] - 1)].astype(float)
