"""Pins and contacts, applied to the evidence just before the solve."""

from dataclasses import replace

from ...base.signals import interpolate
from ...model.corrections import Contact, Corrections, Pin
from ...model.evidence import RATE, Evidence
from ...model.view import View

_PIN_SIGMA = 0.0005  # body heights
_AT_THE_PIN = 0.6  # samples


def with_pins_and_contacts(evidence: Evidence, views: list[View], corrections: Corrections) -> Evidence:
    """Each view has its camera."""
    fps = views[0].clip.fps
    for index, view in enumerate(views):
        for pins in corrections.in_view(index).pins_by_joint():
            evidence = _held_to_pins(evidence, view, pins, fps)
    for contact in corrections.contacts:
        evidence = _with_contact(evidence, contact, fps)
    return evidence


def _held_to_pins(evidence: Evidence, view: View, pins: list[Pin], fps: float) -> Evidence:
    """The lift may take a corrected joint for a mistake. Tie it to its pixels: firmly at a pin, and less around it."""
    body = view.body
    if not body or not view.camera:
        return evidence
    joint = pins[0].joint
    index = pins[0].view
    apart = RATE * abs(evidence.times[:, None] - [(pin.frame - 1) / fps for pin in pins])  # (samples, pins)
    pixels = interpolate(evidence.times - view.time_offset, body.times, body.pixels[:, body.names.index(joint)])
    for pin, distances in zip(pins, apart.T):
        if distances.min() < _AT_THE_PIN:
            pixels[distances.argmin()] = pin.x, pin.y

    rays = evidence.views[index]
    point = evidence.skeleton.names.index(joint)
    pin_sigma = _PIN_SIGMA * (1 + apart.min(1) ** 2) / rays.distance
    held = pin_sigma < rays.sigma[:, point]
    directions, sigma = rays.directions.copy(), rays.sigma.copy()
    directions[held, point] = view.camera.rays(pixels[:, None], view.frames_at(evidence.times))[held, 0]
    sigma[held, point] = pin_sigma[held]
    return evidence.with_rays(index, replace(rays, directions=directions, sigma=sigma))


def _with_contact(evidence: Evidence, contact: Contact, fps: float) -> Evidence:
    frames = evidence.times * fps + 1
    within = (frames > contact.first - 0.5) & (frames < contact.last + 0.5)
    contacts = evidence.contacts.copy()
    contacts[within, evidence.contact_names.index(contact.point)] = 1 if contact.planted else -1
    return replace(evidence, contacts=contacts)
