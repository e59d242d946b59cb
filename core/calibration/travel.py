"""A travelling camera's path from the background alone, key by key. Lengths are in its heights over the floor."""

from dataclasses import dataclass

import numpy as np

from ..base.geometry import rotate
from .bundle import DepthPrior, adjust
from .turning import fit_turns

_FAR_WALL = 0.15  # the inverse depth to expect of what is not floor
_DEPTH_SIGMA = 0.5  # of an inverse depth that is guessed
_INHERITED_SIGMA = 0.15  # of one that the key before has measured
_STEEP = 0.25  # the slope of a ray, beyond which it most likely ends on the floor
_FLOOR_TOLERANCE = 0.15  # of the camera's height
_FEWEST_ON_THE_FLOOR = 5  # corners a key


@dataclass(frozen=True)
class Travel:
    """Each picture's, from its key and in the key's axes."""

    rotations: np.ndarray  # (pictures, 3, 3)
    positions: np.ndarray  # (pictures, 3)
    errors: np.ndarray  # (pictures, 2) pixels, as `typical_errors` gives them
    shows_floor: bool  # else the unit of length is a guess


def fit_travel(corners: np.ndarray, keys: np.ndarray, focal: float, pixel: float, down: np.ndarray) -> Travel:
    """`corners` and `keys` are as in `Scenery`, from the principal point. `down` (3,) is in the first key's axes."""
    rotations = fit_turns(corners, focal, pixel, zooming=False).rotations
    positions = np.zeros((len(keys), 3))
    errors = np.zeros((len(keys), 2))
    shows_corners = np.isfinite(corners).any((1, 2, 3))
    measured: dict[complex, float] = {}  # inverse depths in the coming key, by pixel
    drops = []  # how far below their key the corners lie that are likely on the floor
    for key in np.unique(keys[shows_corners]):
        rows = np.flatnonzero((keys == key) & shows_corners)
        places, observed = _tracks(corners[rows])
        rays = np.c_[places.real / focal, places.imag / focal, np.ones(len(places))]
        slopes = rays @ down
        prior = _depth_prior(slopes, np.array([measured.get(place, np.nan) for place in places]))
        bundle = adjust(rays, observed / focal, rotations[rows], prior, pixel / focal)
        rotations[rows] = bundle.rotations
        positions[rows] = -rotate(bundle.rotations.swapaxes(1, 2), bundle.translations)
        errors[rows] = focal * bundle.errors

        drops.extend((slopes / (bundle.inverse_depths + 1e-6))[slopes > _STEEP])
        inverse_depths = bundle.inverse_depths / bundle.directions(rays)[-1, :, 2].clip(0.1)
        measured = dict(zip(observed[-1] @ [1, 1j], inverse_depths))
        down = bundle.rotations[-1] @ down
    shows_floor = _are_one_floor(np.array(drops), keys=len(set(keys)))
    height = np.median(drops) if shows_floor else 1
    return Travel(rotations, positions / height, errors, shows_floor)


def _are_one_floor(drops: np.ndarray, keys: int) -> bool:
    """Whether most of the corners that lie this far (n,) below their keys lie about equally far below."""
    if len(drops) < _FEWEST_ON_THE_FLOOR * keys:
        return False
    return bool(np.median(abs(drops - np.median(drops))) < _FLOOR_TOLERANCE * np.median(drops))


def _tracks(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The key's corners (n,) as x + iy, and their pixels (pictures, n, 2). A corner is known by its key's pixel."""
    pictures, slots = np.nonzero(np.isfinite(corners[:, 0, :, 0]))
    places, columns = np.unique(corners[pictures, 0, slots] @ [1, 1j], return_inverse=True)
    observed = np.full((len(corners), len(places), 2), np.nan)
    observed[pictures, columns] = corners[pictures, 1, slots]
    return places, observed


def _depth_prior(slopes: np.ndarray, inherited: np.ndarray) -> DepthPrior:
    """A floor with a far wall, for corners whose `inherited` inverse depth is NaN. Both are (corners,)."""
    guessed = np.maximum(slopes, _FAR_WALL)
    is_new = np.isnan(inherited)
    mean = np.where(is_new, guessed, inherited)
    return DepthPrior(mean, np.where(is_new, _DEPTH_SIGMA, _INHERITED_SIGMA) * np.maximum(mean, _FAR_WALL))
