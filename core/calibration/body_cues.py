"""What a person's motion says of the way up and of the focal length.

Vectors are in the axes of a first guess at the camera's world, and lengths in body heights. A `zoom` is a factor on
that camera's focal length. Residuals are divided by their standard deviations.
"""

from dataclasses import dataclass

import numpy as np

from ..base.geometry import looking, rotate, unit
from ..base.signals import smooth
from ..model.camera import Camera
from ..model.evidence import RATE, Evidence
from ..solve.floor import footprints

_FOOTPRINT_SIGMA = 0.02  # body heights
_TELLING_SPREAD = 0.2  # body heights; footprints that are spread this far are worth one
_FEWEST_FOOTPRINTS = 0.1  # what footprints on one spot are worth
_MOST_FOOTPRINTS = 16  # more add no certainty, as errors repeat
_CLIMBING = 0.06  # body heights a second
_STRIDE = RATE // 2  # samples over which travel is compared
_STRIDE_SIGMA_BY_DISTANCE = 0.02  # of the distance from the camera
_STRIDE_SIGMA_BY_LENGTH = 0.1  # of the stride's length
_OFF_AXIS_POWER = 1.3  # a body off the axis looks larger by 1 / cosine one way, and by its square the other


@dataclass(frozen=True)
class Reprojected:
    """The body as a lens of another focal length would have it."""

    up: np.ndarray  # (3,) as the lift sees it in the body
    footprints: np.ndarray  # (footprints, 3) from the camera
    stride_residuals: np.ndarray  # (strides, 3) the travel that its size and place show, less what its steps do

    def floor_residuals(self, up: np.ndarray, floor: float) -> np.ndarray:
        """(footprints, 1), for a floor at this height over the camera."""
        return (self.footprints @ up - floor)[:, None] / _FOOTPRINT_SIGMA


class BodyCues:
    def __init__(self, evidence: Evidence, camera: Camera, fps: float) -> None:
        self._evidence = evidence
        self._rotations = camera.rotations_at(evidence.times * fps)
        self._to_root = evidence.rays.directions[:, 0]
        self._to_root_in_camera = rotate(self._rotations, self._to_root)
        self._aimed_at_root = looking(self._to_root)
        self._up_weights = (evidence.visible**2 + 1e-6) / evidence.pose_sigma.mean(1) ** 2
        self._stride_starts = np.concatenate(
            [np.arange(span.start, span.stop - _STRIDE, _STRIDE // 2) for span in evidence.stretches()]
        )

        self._planted, soles = footprints(evidence)  # samples
        points = evidence.from_camera()
        roots = points[self._planted, 0]
        self._root_to_sole = points[self._planted, soles] - roots
        climb = smooth((evidence.velocity * evidence.up).sum(1), RATE / 2)
        self.on_level_ground = abs(climb[self._planted]) <= _CLIMBING  # (footprints,)
        spread = float(np.linalg.norm(roots.std(0))) if len(roots) else 0
        # Footprints tell the floor's tilt only as far as they are spread over it.
        self.independent_footprints = min(_FEWEST_FOOTPRINTS + (spread / _TELLING_SPREAD) ** 2, _MOST_FOOTPRINTS)

    def reprojected(self, zoom: float) -> Reprojected:
        """Another focal length swings the ray to the body, which turns with it, and moves the body along it."""
        evidence = self._evidence
        old_ray = self._to_root_in_camera
        new_ray = unit(old_ray * [1, 1, zoom])
        swings = looking(rotate(self._rotations.swapaxes(1, 2), new_ray)).swapaxes(1, 2) @ self._aimed_at_root
        distances = evidence.rays.distance * zoom * (old_ray[:, 2] / new_ray[:, 2]) ** _OFF_AXIS_POWER
        roots = rotate(swings, self._to_root) * distances[:, None]

        starts = self._stride_starts
        walked = np.cumsum(rotate(swings, evidence.velocity), 0) / RATE
        by_steps = walked[starts + _STRIDE] - walked[starts]
        by_place = roots[starts + _STRIDE] - roots[starts]
        lengths = np.linalg.norm(by_steps, axis=1)
        sigmas = _STRIDE_SIGMA_BY_DISTANCE * distances[starts] + _STRIDE_SIGMA_BY_LENGTH * lengths
        return Reprojected(
            up=unit(self._up_weights @ rotate(swings, evidence.up)),
            footprints=roots[self._planted] + rotate(swings[self._planted], self._root_to_sole),
            stride_residuals=(by_place - by_steps) / sigmas[:, None],
        )
