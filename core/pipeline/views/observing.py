"""Observing the footage of a capture with several views, each clip by itself."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...base.errors import FootfallError
from ...base.parallel import in_threads
from ...base.progress import Meter
from ...footage import open_clip
from ...footage.sound import sound_offset
from ...footage.stretches import stretches_at_once
from ...model.camera import Camera
from ...model.clip import Clip
from ...model.observations import Observations
from ...model.view import MOST_VIEWS, OtherView
from ...settings import Settings
from ..observing.observe import Request
from ..observing.orientation import observe_upright
from .copies import refuse_same_files
from .spans import MARGIN

log = logging.getLogger(__name__)

_SHORTEST_OVERLAP = 0.5  # seconds


def observe_views(
    clip: Clip,
    camera: Camera | None,
    views: Sequence[Path | str | Clip | OtherView],
    request: Request,
    meter: Meter,
) -> list[Observations]:
    """The people of the first clip, each with all views. `frames` and `rotate` are for the first clip alone."""
    options = request.options
    if len(views) >= MOST_VIEWS:
        raise FootfallError(f"{clip.path}: {len(views) + 1} views are too many; the limit is {MOST_VIEWS}")
    if options.engine == "motion" or options.gait_model:
        raise FootfallError("several views need the pose network; the motion engine takes one view")
    others = [view if isinstance(view, OtherView) else OtherView(view) for view in views]
    clips = [one.video if isinstance(one.video, Clip) else open_clip(Path(one.video), options.fps) for one in others]
    refuse_same_files([clip, *clips])
    frames = clip.frame_range(options.frames)
    further = [_planned(clip, frames, own, other) for own, other in zip(clips, others)]

    # Who is who in the views is only known afterwards, so everybody is read.
    request = replace(request, options=replace(options, engine="landmarks"), people=None)
    first = _Plan(clip, OtherView(clip, camera, rotate=options.rotate), None, frames)
    everybody, *people = _observed([first, *further], request, meter)
    if any(one.is_narrowed_by_sound for one in further):
        try:
            joined = _joined(everybody, people, further, request.settings)
            if all(one.holds(view.time_offset) for one, view in zip(further, joined[0].views[1:])):
                return joined
        except FootfallError as error:
            log.info("the views do not fit where their sounds do: %s", error)
        # Sound can mislead: two performances may be danced to one song.
        further = [one.in_full() if one.is_narrowed_by_sound else one for one in further]
        people = _observed(further, request, meter)
    return _joined(everybody, people, further, request.settings)


@dataclass(frozen=True)
class _Plan:
    """How a view is to be observed."""

    clip: Clip
    given: OtherView
    heard_offset: float | None
    frames: tuple[int, int]  # the first and last, counting from 1

    @property
    def is_narrowed_by_sound(self) -> bool:
        return self.heard_offset is not None and self.frames != (1, self.clip.frame_count)

    def in_full(self) -> "_Plan":
        return replace(self, frames=(1, self.clip.frame_count))

    def holds(self, offset: float) -> bool:
        """Whether its frames are all that overlap the first view, now that this offset has been found."""
        return self.heard_offset is None or not self.is_narrowed_by_sound or abs(offset - self.heard_offset) < MARGIN


def _planned(first: Clip, frames: tuple[int, int], clip: Clip, given: OtherView) -> _Plan:
    """With an offset from the user or from the sound, only what overlaps these `frames` of the first is observed."""
    if given.time_offset is not None:
        overlapping = _overlapping_frames(first, frames, clip, given.time_offset)
        if not overlapping:
            cause = f"at an offset of {given.time_offset:g} s, it does not overlap {first.path.name} in time"
            raise FootfallError(f"{clip.path}: {cause}")
        return _Plan(clip, given, None, overlapping)
    heard = sound_offset(first, clip)
    overlapping = None if heard is None else _overlapping_frames(first, frames, clip, heard)
    return _Plan(clip, given, heard, overlapping or (1, clip.frame_count))


def _overlapping_frames(first: Clip, frames: tuple[int, int], clip: Clip, offset: float) -> tuple[int, int] | None:
    """Those of `clip`, from 1, with a margin."""
    start = max((frames[0] - 1) / first.fps - offset, 0)
    stop = min(frames[1] / first.fps - offset, clip.frame_count / clip.fps)
    if not stop - start >= _SHORTEST_OVERLAP:  # also for an offset that is not a number
        return None
    return clip.frame_range((int((start - MARGIN) * clip.fps) + 1, int((stop + MARGIN) * clip.fps)))


def _observed(plans: list[_Plan], request: Request, meter: Meter) -> list[list[Observations]]:
    """The people of each view."""

    def observe_one(plan: _Plan) -> list[Observations]:
        options = replace(request.options, frames=plan.frames, rotate=plan.given.rotate)
        return observe_upright(plan.clip, plan.given.camera, replace(request, options=options), meter)

    return in_threads(observe_one, plans, min(stretches_at_once(plan.clip) for plan in plans))


def _joined(
    everybody: list[Observations], people: list[list[Observations]], plans: list[_Plan], settings: Settings
) -> list[Observations]:
    """`people` and `plans` are those of the further views."""
    from .joining import FurtherView, joined_views  # it needs SciPy, which the first pictures should not wait for

    further = [FurtherView(own, plan.given.time_offset, plan.heard_offset) for own, plan in zip(people, plans)]
    return joined_views(everybody, further, settings)
