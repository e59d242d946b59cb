"""Standing a calibration upright. Its cameras know each other's places, but not which way is up or where the floor is.

They are all moved together, so they keep their lenses and how they stand to each other.
"""

import logging
from dataclasses import dataclass, replace

import numpy as np

from ...base.geometry import UP, arc, looking, unit
from ...calibration.calibrate import calibrate
from ...calibration.estimate import FORWARD
from ...lift.lift import lift
from ...model.camera import Camera
from ...model.evidence import Evidence
from ...model.humanoid import DEFAULT_HEIGHT
from ...model.observations import Observations
from ...model.view import View
from ...settings import Settings
from ...solve.floor import floor_level
from .. import stages

log = logging.getLogger(__name__)

_KNOWN_FOCAL_SIGMA = 0.005  # of its logarithm
_SUREST_TILT = np.radians(0.3)  # the least sigma that one view is granted
_BELIEVABLE_HEIGHTS = 0.9, 2.6  # metres, as far as `_rough_size` can tell
_LEAST_SPREAD = 0.25  # body heights between the cameras and their middle, from which they show a size
_NOTE = "the calibration does not say where the floor is, so its cameras were moved together to stand on the person's"
_UNUSED_NOTE = "the calibration has no floor, which the motion engine needs, so the camera was estimated"
_SCALE_NOTE = "the calibration's lengths fit no person; check the size that was given for its board"


@dataclass(frozen=True)
class _Similarity:
    """A change to a whole world: it is turned, then scaled, then shifted."""

    rotation: np.ndarray  # (3, 3)
    scale: float
    shift: np.ndarray  # (3,)

    def of(self, camera: Camera) -> Camera:
        return camera.scaled(self.scale).moved(self.rotation, self.shift)


def levelled_view(everybody: list[Observations], settings: Settings) -> list[Observations]:
    """For a capture of one view, whose camera is not levelled. It shows no scale, so it is then as an estimated one."""
    if not everybody[0].view.body:
        return [replace(one.with_view(camera=None), notes=(*one.notes, _UNUSED_NOTE)) for one in everybody]
    (everybody,) = levelled_views([everybody], settings)
    camera = everybody[0].view.camera
    assert camera
    return [one.with_view(camera=replace(camera, levelled=True), camera_source="estimated") for one in everybody]


def levelled_views(clips: list[list[Observations]], settings: Settings) -> list[list[Observations]]:
    """Of the people of each clip. Z is then up, but the floor only roughly at 0, so `Camera.levelled` stays false."""
    mains = (stages.cleaned(people[0].in_real_life(settings)).view for people in clips if _is_loose(people[0].view))
    views = [view for view in mains if view.body]
    if not views:
        return clips
    change = _onto_the_floor(views, arc(_way_up(views), UP), settings.height or DEFAULT_HEIGHT)

    def moved(person: Observations) -> Observations:
        camera = person.view.camera
        return person.with_view(camera=change.of(camera), scenery=None) if camera and not camera.levelled else person

    first, *others = ([moved(person) for person in people] for people in clips)
    notes = (_NOTE,) if change.scale == 1 else (_NOTE, _SCALE_NOTE)
    return [[replace(person, notes=(*person.notes, *notes)) for person in first], *others]


def _is_loose(view: View) -> bool:
    return view.camera is not None and not view.camera.levelled


def _way_up(views: list[View]) -> np.ndarray:
    """(3,) in their world: the mean of what the person and the scenery show in each, by how sure that is."""
    total = np.zeros(3)
    for view in views:
        assert view.camera and view.body and view.scenery
        to_level = looking(FORWARD).T @ view.camera.rotations[0]  # `calibrate` starts from a level camera
        camera = view.camera.moved(to_level, np.zeros(3))
        is_still = len(camera.positions) == 1
        evidence = lift(view.body, camera, view.clip.fps, level=False, steady=is_still)
        scenery = view.scenery.without(view.body.times, view.body.pixels)
        up, _, sigmas = calibrate(evidence, camera, view.clip.fps, scenery, _KNOWN_FOCAL_SIGMA, is_still)
        total += to_level.T @ up / max(sigmas.tilt, _SUREST_TILT) ** 2
    return unit(total)


def _onto_the_floor(views: list[View], rotation: np.ndarray, height: float) -> _Similarity:
    """After the `rotation` (3, 3) that stands their world upright. The person then starts over the origin."""
    origins = []
    evidences = []
    for view in views:
        assert view.camera and view.body
        camera = view.camera.moved(rotation, np.zeros(3))
        evidences.append(lift(view.body, camera, view.clip.fps, level=True, steady=len(camera.positions) == 1))
        origins.append(camera.positions_at(evidences[-1].times * view.clip.fps))
    size = _rough_size(origins, evidences)
    scale = 1.0
    if size and not _BELIEVABLE_HEIGHTS[0] < size < _BELIEVABLE_HEIGHTS[1]:
        log.info("the person is about %.3g of the calibration's units tall, so that is scaled", size)
        scale = height / size
    points = scale * origins[0][:, None] / height + evidences[0].from_camera()
    start = np.array([*points[0, 0, :2], floor_level(evidences[0], points)])
    return _Similarity(rotation, scale, shift=-height * start)


def _rough_size(origins: list[np.ndarray], evidences: list[Evidence]) -> float | None:
    """The person's height in the cameras' units, at which all see them in the same place on average.

    That needs no offsets in time. `origins` has each camera's positions (samples, 3).
    """
    cameras = np.array([np.median(positions, axis=0) for positions in origins])
    to_person = np.array([np.median(evidence.from_camera()[:, 0], axis=0) for evidence in evidences])
    cameras -= cameras.mean(0)
    to_person -= to_person.mean(0)
    if np.linalg.norm(to_person, axis=1).max() < _LEAST_SPREAD:
        return None
    size = -(cameras * to_person).sum() / (to_person**2).sum()
    return float(size) if size > 0 else None
