"""The stages that a capture runs on the whole clip, and a correction on a window. New ones are added here, once.

Observations come here with slow motion and mirroring undone.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..base.signals import interpolate
from ..lift.sides import with_true_sides
from ..model.camera import Camera
from ..model.corrections import Contact, Pin
from ..model.evidence import RATE, Evidence, Placement
from ..model.keypoints import Keypoints
from ..model.motion import Motion
from ..model.observations import Observations
from ..model.skeleton import HUMAN, Skeleton
from ..settings import Settings
from ..solve.solve import solve
from .corrected_keypoints import corrected, with_rows_at
from .fingers import solve_hands

_PIN_SIGMA = 0.0005  # body heights
_AT_THE_PIN = 0.6  # samples


@dataclass(frozen=True)
class World:
    """Where a performance takes place, and at what size. The whole clip decides that."""

    cameras: tuple[Camera, ...]
    placement: Placement
    skeleton: Skeleton | None = None  # of height 1, if the performer's is known already

    def for_performer(self, performer: Skeleton, guessed: Skeleton) -> "World":
        """With a known skeleton in the world's units, in place of the one of height 1 that an engine `guessed`."""
        height = performer.length / guessed.length
        return World(self.cameras, replace(self.placement, height=height), performer.scaled(1 / height))


def cleaned(observations: Observations, frames: range | None = None) -> Observations:
    """Before the engines: true sides, then the user's pins and swaps, with keypoints on each of `frames`."""
    views = []
    for index, view in enumerate(observations.views):
        body = view.body and with_true_sides(view.body)
        if body and frames:
            body = with_rows_at(body, np.array(frames) / view.clip.fps)
            body = corrected(body, observations.corrections.in_view(index), view.clip.fps)
        views.append(replace(view, body=body))
    return replace(observations, views=tuple(views))


def solved(
    observations: Observations, evidence: Evidence, world: World, settings: Settings, frames: range
) -> tuple[Motion, np.ndarray | None]:
    """After the engines: the body's motion on these frames from 0, and the fingers as `Take` holds them."""
    view = observations.view
    fps = view.clip.fps
    evidence = replace(evidence, skeleton=world.skeleton or evidence.skeleton)
    for pins in observations.corrections.in_view(0).pins_by_joint():
        assert view.body
        evidence = _held_to_pins(evidence, view.body, pins, world.cameras[0], fps)
    for contact in observations.corrections.contacts:
        evidence = _with_contact(evidence, contact, fps)
    origins = np.stack([camera.positions_at(evidence.times * fps) for camera in world.cameras], 1)
    motion = solve(evidence, origins, world.placement, settings, fps, frames)
    if settings.fingers and motion.skeleton.kind == HUMAN:
        return solve_hands(motion, view.hands, world.cameras[0], frames.start)
    return motion, None


def _held_to_pins(evidence: Evidence, body: Keypoints, pins: list[Pin], camera: Camera, fps: float) -> Evidence:
    """The lift may take a corrected joint for a mistake. Tie it to its pixels: firmly at a pin, and less around it."""
    joint = pins[0].joint
    apart = RATE * abs(evidence.times[:, None] - [(pin.frame - 1) / fps for pin in pins])  # (samples, pins)
    pixels = interpolate(evidence.times, body.times, body.pixels[:, body.names.index(joint)])
    for pin, distances in zip(pins, apart.T):
        if distances.min() < _AT_THE_PIN:
            pixels[distances.argmin()] = pin.x, pin.y

    rays = evidence.rays
    point = evidence.skeleton.names.index(joint)
    pin_sigma = _PIN_SIGMA * (1 + apart.min(1) ** 2) / rays.distance
    held = pin_sigma < rays.sigma[:, point]
    directions, sigma = rays.directions.copy(), rays.sigma.copy()
    directions[held, point] = camera.rays(pixels[:, None], evidence.times * fps)[held, 0]
    sigma[held, point] = pin_sigma[held]
    return replace(evidence, views=(replace(rays, directions=directions, sigma=sigma), *evidence.views[1:]))


def _with_contact(evidence: Evidence, contact: Contact, fps: float) -> Evidence:
    frames = evidence.times * fps + 1
    within = (frames > contact.first - 0.5) & (frames < contact.last + 0.5)
    contacts = evidence.contacts.copy()
    contacts[within, evidence.contact_names.index(contact.point)] = 1 if contact.planted else -1
    return replace(evidence, contacts=contacts)
