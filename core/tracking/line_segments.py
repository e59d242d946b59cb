"""The straight edges of a picture, to a fraction of a pixel."""

import cv2
import numpy as np

_CANDIDATES = 400  # the longest segments that are measured
_EDGES = 200  # the longest straight ones that are kept
_ALONG = np.linspace(-0.45, 0.45, 24)  # where a segment is measured, in its lengths from the middle
_ACROSS = np.arange(-3.0, 4.0)  # pixels beside it
_BLUR = 0.8  # pixels
_STRAIGHT = 0.3  # pixels by which an edge may stray from its line
_ITERATIONS = 4


def find_edges(grey: np.ndarray) -> np.ndarray:
    """(edges, 2, 2): both ends of each in `grey` (rows, columns), the longest first."""
    # At half size the detector is quick, and finds faint edges in a pattern. It is the fit that makes them exact.
    found = cv2.createLineSegmentDetector(cv2.LSD_REFINE_STD, scale=0.5, quant=1.0).detect(grey)[0]
    if found is None:
        return np.zeros((0, 2, 2))
    segments = found.reshape(-1, 2, 2)
    longest = np.argsort(-np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1))[:_CANDIDATES]
    edges, errors = _fitted(cv2.GaussianBlur(grey, (0, 0), _BLUR), segments[longest])
    return edges[errors < _STRAIGHT][:_EDGES]


def _fitted(grey: np.ndarray, segments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`segments` (n, 2, 2) moved onto the ridge of the gradient, and the ridge's RMS distance (n,) from them."""
    along = segments[:, 1] - segments[:, 0]
    normals = along[:, ::-1] * [-1, 1] / np.linalg.norm(along, axis=1, keepdims=True)
    stations = segments.mean(1)[:, None] + _ALONG[:, None] * along[:, None]  # (n, along, 2)
    offsets, strengths = _ridge(grey, stations[:, :, None] + _ACROSS[:, None] * normals[:, None, None])

    design = np.c_[np.ones_like(_ALONG), _ALONG]
    weights = strengths
    for _ in range(_ITERATIONS):
        weighted = design.T * weights[:, None]
        lines = np.linalg.solve(weighted @ design + 1e-9 * np.eye(2), weighted @ offsets[..., None])[..., 0]
        residuals = offsets - lines @ design.T
        weights = strengths / (1 + (residuals / _STRAIGHT) ** 2)
    at_the_ends = lines @ [[1, 1], [-0.5, 0.5]]
    errors = np.sqrt(np.average(residuals**2, axis=1, weights=strengths))
    return segments + at_the_ends[..., None] * normals[:, None], errors


def _ridge(grey: np.ndarray, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each profile of `pixels` (n, along, across, 2) is steepest, and how clearly, up to 1; both (n, along)."""
    flat = pixels.reshape(len(pixels), -1, 2).astype("f4")
    profiles = cv2.remap(grey.astype("f4"), flat, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    slopes = np.diff(profiles.reshape(pixels.shape[:3]), axis=2)
    polarity = np.sign(slopes[..., 1:-1].sum((1, 2), keepdims=True))
    energy = (polarity * slopes).clip(0) ** 2
    totals = energy.sum(2) + 1e-6
    offsets = energy @ (_ACROSS[1:] - 0.5) / totals
    return offsets, (totals / np.median(totals, axis=1, keepdims=True)).clip(max=1)
