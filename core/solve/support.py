"""Deciding what holds the body up at each moment: the floor, something else, or nothing."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_opening

from ..base.signals import change, runs, smooth
from ..model.evidence import RATE, Evidence

_NEAR_THE_FLOOR = 0.055  # body heights; less than a stair
_A_DROP = 0.4  # body heights: somebody who ends so much lower has come down from something
_STILL = 0.1  # body heights a second
_SHORTEST_GRIP = 6  # samples
_LONGEST_FLIGHT = 1.2  # seconds


@dataclass(frozen=True)
class Support:
    planted: np.ndarray  # (samples, contacts) from 0 to 1
    on_floor: np.ndarray  # (samples, contacts) planted on the floor, and not on a stair or a bar
    flying: np.ndarray  # (samples,)

    def __getitem__(self, samples: slice) -> "Support":
        return Support(self.planted[samples], self.on_floor[samples], self.flying[samples])


def find_support(evidence: Evidence, points: np.ndarray, gravity: float) -> Support:
    """Of one unbroken stretch, from a first guess of its points (samples, points, 3) over a floor at z = 0."""
    planted = _planted(evidence, points)
    return Support(planted, _on_floor(evidence, planted, points), _flying(evidence, planted, points, gravity))


def _planted(evidence: Evidence, points: np.ndarray) -> np.ndarray:
    """(samples, contacts) from 0 to 1, given a first guess of the points. It eases in and out, so knees do not pop."""
    likely = np.maximum(evidence.contacts, _bearing_hands(evidence, points) * (evidence.contacts >= 0))
    return np.clip((smooth(likely, 0.6) - 0.3) / 0.5, 0, 1) ** 1.5


def _bearing_hands(evidence: Evidence, points: np.ndarray) -> np.ndarray:
    """Mocap has few hand contacts to learn from. A still hand bears weight if it is on the floor, or no foot does."""
    touching, soles = (
        evidence.skeleton.indices(evidence.contact_names),
        evidence.skeleton.are_soles(evidence.contact_names),
    )
    ends, rays = smooth(points[:, touching], 2), evidence.rays.directions[:, touching]
    sideways = RATE * np.linalg.norm(np.cross(change(ends), rays), axis=-1)  # depth is too unsure to tell stillness
    aloft = (evidence.contacts[:, soles].max(1) < 0.3) & (points[..., 2].min(1) > 2 * _NEAR_THE_FLOOR)
    bearing = ~soles & (sideways < _STILL) & ((ends[..., 2] < 1.5 * _NEAR_THE_FLOOR) | aloft[:, None])
    lasting = binary_opening(bearing & (evidence.visible > 0.5)[:, None], np.ones((_SHORTEST_GRIP, 1)))
    return lasting.astype(float)


def footprints(evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """Samples and points at which a sole in plain view is planted: a few for each step."""
    soles = evidence.skeleton.are_soles(evidence.contact_names)
    points = np.array(evidence.skeleton.indices(evidence.contact_names))[soles]
    samples, columns = np.nonzero(((evidence.contacts[:, soles] > 0.7) & (evidence.visible[:, None] > 0.9))[::4])
    return 4 * samples, points[columns]


def own_steps(evidence: Evidence) -> np.ndarray:
    """(samples - 1, 3): how far the body carries itself between samples. Planted feet tell that best."""
    soles = evidence.skeleton.are_soles(evidence.contact_names)
    points = evidence.from_camera()
    feet = points[:, evidence.skeleton.indices(evidence.contact_names)][:, soles] - points[:, :1]
    firm = np.minimum(evidence.contacts[1:], evidence.contacts[:-1])[:, soles, None] ** 4
    return (0.05 * evidence.velocity[1:] / RATE - (firm * np.diff(feet, axis=0)).sum(1)) / (0.05 + firm.sum(1))


def floor_level(evidence: Evidence, points: np.ndarray) -> float:
    """The lowest level that the body keeps coming down to."""
    above = points[..., 2] - evidence.skeleton.clearances()
    lowest = above[evidence.visible >= 0.9 * evidence.visible.max()].min(1)
    prints = above[footprints(evidence)]
    if (landing := float(np.quantile(lowest, 0.03))) < np.quantile(lowest, 0.15) - _A_DROP:
        return landing
    if not len(prints) or np.quantile(prints, 0.1) > np.quantile(lowest, 0.05) + 2 * _NEAR_THE_FLOOR:
        return float(np.quantile(lowest, 0.15))
    return float(np.median(prints[prints < np.quantile(prints, 0.1) + _NEAR_THE_FLOOR]))


def _on_floor(evidence: Evidence, planted: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Judged for each whole contact, from the first guess of the points."""
    touching = evidence.skeleton.indices(evidence.contact_names)
    above = (points[..., 2] - evidence.skeleton.clearances())[:, touching]
    found = np.zeros(planted.shape, bool)
    for column in range(len(touching)):
        for start, stop in runs(planted[:, column] > 0):
            found[start:stop, column] = np.median(above[start:stop, column]) < _NEAR_THE_FLOOR
    return found


def _flying(evidence: Evidence, planted: np.ndarray, points: np.ndarray, gravity: float) -> np.ndarray:
    """Short stretches with no contact in which the body already falls about as it should."""
    heights = points[..., 2] @ evidence.skeleton.mass_shares()
    clear = (planted.max(1) == 0) & (points[..., 2].min(1) > 0.04)
    found = np.zeros(len(points), bool)
    for start, stop in runs(clear):
        if 6 <= stop - start <= _LONGEST_FLIGHT * RATE:
            fall = -2 * np.polyfit(np.arange(stop - start) / RATE, heights[start:stop], 2)[0]
            found[start + 1 : stop - 1] = 0.7 < fall / gravity < 1.3
    return found
