"""The cameras of all views in one world, and their exact offsets in time."""

from dataclasses import replace

import numpy as np

from ...base.geometry import UP
from ...multiview.adjustment import adjusted
from ...multiview.drift import without_drift
from ...multiview.fusion import fused
from ...multiview.matching import Match
from ...multiview.rig import Rig, in_one_world
from ...multiview.sightings import Sighting
from ...solve.floor import floor_level
from .candidates import seen_through


def calibrated(matches: list[Match]) -> list[Sighting]:
    """From each further view's match with the first, a sighting in each view. Its camera and its offset are final.

    Views that were matched by the same person are adjusted together.
    """
    by_person: dict[int, dict[int, Match]] = {}
    for view, match in enumerate(matches, 1):
        by_person.setdefault(match.first.index, {})[view] = match

    final: dict[int, Sighting] = {}
    for group in sorted(by_person.values(), key=_has_a_given_camera, reverse=True):  # such a camera fixes the world
        first = next(iter(group.values())).first
        if final:
            first = seen_through(first, final[0].camera)
        rig = in_one_world(first, [match.other for match in group.values()])
        rig = without_drift(adjusted(rig, [False, *(match.free_in_time for match in group.values())]))
        has_a_floor = any(one.sigmas is None and one.camera.levelled for one in rig.sightings)
        if not has_a_floor:
            rig = _on_the_floor(rig)
        final.update(zip([0, *group], rig.sightings))
    return [final[view] for view in sorted(final)]


def _has_a_given_camera(group: dict[int, Match]) -> bool:
    return any(match.other.sighting.sigmas is None for match in group.values())


def _on_the_floor(rig: Rig) -> Rig:
    """Shifted so that the person starts over the origin, on a floor at z = 0."""
    first = rig.sightings[0]
    evidence = fused(rig, first.evidence.times)
    origins = first.origins(evidence.times)
    points = origins[:, None] / rig.size + evidence.from_camera()
    origin = points[0, 0] + UP * (floor_level(evidence, points) - points[0, 0, 2])
    moved = (one.moved(np.eye(3), -rig.size * origin) for one in rig.sightings)
    return replace(rig, sightings=[replace(one, camera=replace(one.camera, levelled=True)) for one in moved])
