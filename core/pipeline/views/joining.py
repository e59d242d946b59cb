"""Joining views that were observed apart: when each starts, who is who, and the cameras in one world."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ...base.errors import FootfallError
from ...base.parallel import in_threads, single_threaded_blas
from ...model.cuts import shots
from ...model.observations import Observations
from ...model.view import View
from ...multiview.matching import KnownOffsets
from ...multiview.rig import Person
from ...multiview.sightings import Sighting
from ...settings import Settings
from .candidates import people_in
from .copies import refuse_copies
from .first_camera import on_all_frames
from .levelling import levelled_views
from .pairing import Pairing, paired
from .rests import longest_rest, with_scenery_of
from .shared_world import calibrated
from .spans import Span, cut_down, main_shots, observed_span, overlap, seconds, shifted, with_margin

log = logging.getLogger(__name__)

_Result = TypeVar("_Result")
_MOSTLY = 0.7  # a camera that rests for this share of the time is only joined to others while it does
_LONG_PRELUDE = 3.0  # seconds of a further view that are of no use, in which its camera may have been set up


@dataclass(frozen=True)
class FurtherView:
    """As it was observed by itself. Offsets are in the footage's seconds."""

    people: list[Observations]  # the main performer first
    given_offset: float | None = None  # the user's
    heard_offset: float | None = None  # by the sound


@dataclass(frozen=True)
class _Joined:
    """A further view, once its time and its people are known."""

    people: list[View]  # cut down to the span
    pairing: Pairing
    span: Span  # of its footage, which is of use

    def view_of(self, person: int) -> View:
        """Of the person with this index in the first view."""
        own = self.pairing.people.get(person)
        return replace(self.people[0], body=None) if own is None else self.people[own]


@single_threaded_blas
def joined_views(everybody: list[Observations], further: list[FurtherView], settings: Settings) -> list[Observations]:
    """The people of the first view, each with all views. Refuses a view that is not of their performance."""
    everybody, *levelled = levelled_views([everybody, *(one.people for one in further)], settings)
    further = [replace(one, people=people) for one, people in zip(further, levelled)]
    people = [one.view for one in everybody]

    part, joined = _first_that_fits(_first_parts(people), lambda part: _joined_in(part, people, further, settings))
    first, *others = calibrated([one.pairing.match for one in joined])
    size = joined[0].pairing.match.pair.size
    sightings = [on_all_frames(first, size, part, people, settings), *others]

    notes = _notes(people[0], part, joined, further)
    results = []
    for person, observations in enumerate(everybody):
        views = [observations.view, *(one.view_of(person) for one in joined)]
        stored = tuple(_as_stored(view, sighting, settings) for view, sighting in zip(views, sightings))
        results.append(replace(observations, views=stored, notes=(*observations.notes, *notes)))
    refuse_copies(results[0].views)
    return results


def _first_that_fits(spans: list[Span], attempt: Callable[[Span], _Result]) -> tuple[Span, _Result]:
    """If all are refused, the first one's refusal is raised."""
    refusals = []
    for span in spans:
        try:
            return span, attempt(span)
        except FootfallError as refusal:
            log.info("from %.2f to %.2f s: %s", *span, refusal)
            refusals.append(refusal)
    raise refusals[0]


def _first_parts(people: list[View]) -> list[Span]:
    """The spans of the first view to which the others may be joined, the most useful first."""
    view = people[0]
    parts = []
    for shot in main_shots(people):
        rest = longest_rest(view, shot)
        if not rest:
            parts.append(shot)
        elif _is_most_of(rest, overlap(shot, observed_span(view))):
            parts += [rest, shot]
        else:
            parts += [shot, rest]
    return parts


def _is_most_of(rest: Span, span: Span) -> bool:
    return seconds(overlap(rest, span)) > _MOSTLY * seconds(span)


def _joined_in(part: Span, people: list[View], further: list[FurtherView], settings: Settings) -> list[_Joined]:
    """To this part of the first view, whose `people` these are."""
    in_the_part = cut_down(people, part)
    if part not in shots(people[0].cuts):
        in_the_part = with_scenery_of(in_the_part, part)
    firsts = people_in(in_the_part, settings, settings.height)
    if not firsts:
        raise FootfallError(f"{people[0].clip.path}: it shows nobody for long enough to join other views to it")
    return in_threads(lambda one: _joined(firsts, part, observed_span(people[0]), one, settings), further)


def _joined(
    firsts: list[Person], first_part: Span, captured: Span, further: FurtherView, settings: Settings
) -> _Joined:
    """Both spans are the first view's: the part that the `firsts` are from, and all that was observed of it."""
    people = [one.view for one in further.people]
    view = people[0]
    known = KnownOffsets(further.given_offset, further.heard_offset).retimed(settings.slow_motion)

    # A camera that is carried about is easiest to place from where it rests, so that part of a shot is tried first.
    shot_of = {part: shot for shot in main_shots(people) for part in (longest_rest(view, shot), shot) if part}
    part, pairing = _first_that_fits(list(shot_of), lambda one: paired(firsts, cut_down(people, one), known, settings))

    offset = pairing.match.time_offset * settings.slow_motion
    shot = overlap(shot_of[part], observed_span(view))
    useful = overlap(shot, shifted(overlap(first_part, with_margin(captured)), -offset))
    shared = overlap(useful, shifted(captured, -offset))
    rest = longest_rest(view, useful)
    if rest and _is_most_of(rest, shared):
        useful = rest
    people = cut_down(people, useful)

    moves = not view.camera and pairing.match.other.sighting.camera.frame_count > 1
    has_long_prelude = seconds(shot) - seconds(useful) > _LONG_PRELUDE
    if part != shot_of[part] or useful == rest or (moves and has_long_prelude):
        log.info("%s: its camera moves, and is estimated again from the part that is used", view.clip.path)
        known = replace(known, heard=pairing.match.time_offset)
        pairing = paired(firsts, with_scenery_of(people, useful), known, settings)
    return _Joined(people, pairing, useful)


def _as_stored(view: View, sighting: Sighting, settings: Settings) -> View:
    """With the offset and the camera of the sighting, which has slow motion and mirroring undone."""
    view = replace(view, time_offset=sighting.view.time_offset * settings.slow_motion)
    if not (view.camera and view.camera.levelled):
        view = replace(view, camera_source="calibrated", scenery=None)
    return view.with_found_camera(sighting.camera, settings.mirrored)


def _notes(first: View, part: Span, joined: list[_Joined], further: list[FurtherView]) -> list[str]:
    notes = []
    for one, observed in zip(joined, (one.people[0] for one in further)):
        view = observed.view
        name = view.clip.path.name
        notes += [f"{name}: {note.replace('--rotate', '--view-rotate')}" for note in observed.notes]
        if view.cuts:
            notes.append(f"{name} has cuts, so only its frames {_frames_in(one.span, view)} are used")
    if np.isfinite(part).any():
        cause = "has cuts" if part in shots(first.cuts) else "is moved"
        notes.append(f"the first view {cause}, so the others are only used in frames {_frames_in(part, first)}")
    return notes


def _frames_in(span: Span, view: View) -> str:
    start, stop = overlap(span, observed_span(view))
    return f"{round(start * view.clip.fps) + 1}-{round(stop * view.clip.fps)}"
