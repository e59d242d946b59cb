"""The people of one view, each lifted by itself, to be matched with those of another."""

from dataclasses import replace

import numpy as np

from ...calibration.calibrate import CameraSigmas
from ...calibration.walls import wall_heading
from ...model.camera import Camera
from ...model.observations import Observations
from ...model.skeleton import mirror_order
from ...model.view import View
from ...multiview.rig import Person
from ...multiview.timing import SHORTEST_OVERLAP
from ...settings import Settings
from .. import stages
from ..engines.consult import consult_engines
from .fusing import sighted

_VAGUE = CameraSigmas(tilt=np.radians(3), zoom=0.2)  # of a camera whose estimate came with no sigmas


def people_in(views: list[View], settings: Settings, height: float | None = None) -> list[Person]:
    """The `views` are one clip's, as stored, with one person each. Those who are only glimpsed are left out.

    The first person gives the camera, and has the `height`.
    """
    people: list[Person] = []
    for index, view in enumerate(views):
        if view.body and np.ptp(view.body.times) / settings.slow_motion >= SHORTEST_OVERLAP / 2:
            real = stages.cleaned(Observations((view,)).in_real_life(settings)).view
            people.append(_beside(people[0], index, real) if people else _lifted(index, real, height))
    return people


def seen_through(person: Person, camera: Camera, time_offset: float = 0) -> Person:
    """Through another camera, which is to stay as it is."""
    view = replace(person.sighting.view, camera=camera, camera_source="estimated", time_offset=time_offset)
    return _lifted(person.index, view, None)


def turned_round(person: Person) -> Person:
    """As if the pose network had seen their back where it saw their front."""
    view = person.sighting.view
    assert view.body
    twins = mirror_order(view.body.names)
    body = view.body.mapped(lambda values: values[:, twins])
    return _beside(person, person.index, replace(view, body=replace(body, depth=-body.depth)))


def _lifted(index: int, view: View, height: float | None) -> Person:
    result = consult_engines(Observations((view,)), height)
    sighting = sighted(result.evidence, replace(view, camera=result.camera), result.placement)
    if not view.camera:
        assert view.scenery and view.body
        scenery = view.scenery.without(view.body.times, view.body.pixels)
        walls = wall_heading(scenery, result.camera, view.clip.fps)
        sighting = replace(sighting, sigmas=result.sigmas or _VAGUE, walls=walls)
    return Person(index, sighting, result.placement.height)


def _beside(first: Person, index: int, view: View) -> Person:
    """Through the first person's camera, which is no surer for that."""
    person = _lifted(index, replace(view, camera=first.sighting.camera, camera_source="estimated"), None)
    return replace(person, sighting=replace(person.sighting, sigmas=first.sighting.sigmas, walls=first.sighting.walls))
