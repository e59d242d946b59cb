"""How the background's corners and edges are stored."""

import numpy as np

from ...model.scenery import Scenery
from ..schema import BOOL, Array, Location, Nullable, Record, optional


def _check(scenery: Scenery, at: Location) -> None:
    at.require(len(scenery.times), "is empty")
    earlier = (scenery.keys >= 0) & (scenery.keys <= np.arange(len(scenery.keys)))
    at.require(earlier.all(), "compares a picture with a later one")


SCENERY = Record(
    Scenery,
    _check,
    times=Array("pictures", ascending=True),
    keys=Array("pictures", kinds="iu"),
    corners=Array("pictures", 2, "corners", 2, gaps=True),
    edge_times=Array("edges"),
    edges=Array("edges", 2, 2),
    bars=optional(Nullable(Array("pictures", 2))),
    upright=optional(BOOL),
)
