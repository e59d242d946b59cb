"""Treadmills. Seen from the belt, the performer travels and the cameras keep up, so the take is solved that way."""

from dataclasses import replace

import numpy as np

from ..base.signals import interpolate
from ..calibration.belt import guessed_belt, measured_belt
from ..lift.lift import lift
from ..model.camera import Camera
from ..model.evidence import RATE, Evidence
from ..model.motion import Source
from ..model.observations import Observations
from ..model.take import Take
from ..model.view import View
from .world import World


def on_the_belt(observations: Observations, evidence: Evidence, world: World) -> tuple[Evidence, World] | None:
    """The first view's evidence and the world, moving with the belt, so the cameras travel. None without one."""
    views = world.filming(observations)
    view = views[0]
    placement = world.placement
    body = view.body
    if not body or (evidence.sources != Source.LANDMARKS).any():
        return None

    def moving_with(belt: np.ndarray) -> tuple[Evidence, tuple[Camera, ...]]:
        travel = -placement.height * (np.cumsum(belt, 0) - belt[0]) / RATE
        cameras = tuple(_carried(one, evidence.times, travel) for one in views)
        return lift(body, cameras[0], view.clip.fps, level=True, steady=True, height=placement.height), cameras

    origins = view.camera_positions(evidence.times) / placement.height
    belt = guessed_belt(evidence, origins)
    if belt.any():
        belt = measured_belt(moving_with(belt)[0], origins, belt)
    if not belt.any():
        return None
    note = _note(placement.metres * np.linalg.norm(belt, axis=1), _is_given(observations))
    travelling, cameras = moving_with(belt)
    return travelling, replace(world, cameras=cameras, placement=placement.with_note(note))


def with_firm_cameras(take: Take, cameras: tuple[Camera, ...]) -> Take:
    """A take in the belt's world keeps these `cameras`, as they stood in the room, for the other people in the picture.

    Given cameras are never moved, so with those the take itself goes back to the room.
    """
    if not _is_given(take.observations):
        return replace(take, firm_cameras=cameras)
    frames = np.arange(len(take.motion.root))
    travel = take.camera.positions_at(frames) - cameras[0].positions_at(frames)
    root = take.motion.root if take.settings.in_place else take.motion.root - travel
    return replace(take, cameras=cameras, motion=replace(take.motion, root=root))


def _is_given(observations: Observations) -> bool:
    return any(view.camera and view.camera_source == "given" for view in observations.views)


def _carried(view: View, times: np.ndarray, travel: np.ndarray) -> Camera:
    """Its camera, moved by `travel` (samples, 3) at these times of the first view."""
    assert view.camera
    own_times = view.clip.times + view.time_offset
    return replace(view.camera, positions=view.camera_positions(own_times) + interpolate(own_times, times, travel))


def _note(speeds: np.ndarray, is_given: bool) -> str:
    """`speeds` (samples,) are the belt's, in metres a second."""
    found = f"a treadmill runs at {np.median(speeds[speeds > 0]):.1f} m/s"
    if is_given:
        return f"{found}: the take stays in front of the given camera, and its planted feet go with the belt"
    return f"{found}: the take and its camera travel at that speed, unless In Place is set"
