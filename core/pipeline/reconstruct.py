"""From observations to a take. It never touches the footage or the pose network."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..base.errors import FootfallError
from ..base.parallel import single_threaded_blas
from ..base.version import VERSION
from ..face.performance import solve_face
from ..lift.weights import lift_weights
from ..model.corrections import Corrections
from ..model.evidence import Evidence
from ..model.features import Labels
from ..model.motion import Motion
from ..model.observations import Observations
from ..model.skeleton import Skeleton
from ..model.take import Provenance, Take
from ..model.view_reports import ViewReport
from ..settings import Settings
from ..solve.solve import in_place
from . import stages
from .close_shots import grounded
from .engines.consult import consult_engines
from .slow_motion import slow_motion_factor
from .treadmills import on_the_belt, with_firm_cameras
from .world import World, sized

# Corrections and several views are imported where they are needed, as most captures have neither.


@dataclass(frozen=True)
class _Seen:
    """What the engines made of the first view."""

    real: Observations  # cleaned, and with slow motion and mirroring undone
    slow_motion: float  # as recognised in the footage
    evidence: Evidence
    labels: Labels | None
    room: World  # in which the cameras stood, also beside a treadmill
    lifts: dict[int, Evidence] = field(default_factory=dict)  # of each view, if there are several


@single_threaded_blas
def reconstruct(observations: Observations, settings: Settings, performer: Skeleton | None = None) -> Take:
    """Corrections come last, each on its own window, so that they change nothing far from themselves."""
    try:
        take = _uncorrected_take(replace(observations, corrections=Corrections()), settings, performer)
        if not observations.corrections.all:
            return take
        from .corrections.correct import correct

        return correct(take, observations.corrections)
    except np.linalg.LinAlgError as error:
        raise FootfallError(f"{observations.view.clip.path}: no motion fits what was observed ({error})") from error


def _uncorrected_take(observations: Observations, settings: Settings, performer: Skeleton | None) -> Take:
    seen = _with_every_view(_at_the_real_speed(observations, settings), settings)
    real = seen.real
    belt = on_the_belt(real, seen.evidence, seen.room)
    evidence, world = belt or (seen.evidence, seen.room)
    evidence = stages.refined(real, evidence, world, seen.lifts)

    def at_its_size(world: World) -> World:
        return sized(world, real, settings, seen.evidence.skeleton, evidence.skeleton, performer)

    world = at_its_size(grounded(real, evidence, world, settings))
    frames = range(real.view.clip.frame_count)
    solved = stages.solved(real, evidence, world, replace(settings, in_place=False), frames)
    motion = in_place(solved.motion, evidence, frames) if settings.in_place else solved.motion
    face, face_notes = solve_face(real.view, solved.faces, settings)
    take = Take(
        observations,
        settings,
        performer,
        world.cameras,
        replace(motion, fps=observations.view.clip.fps * settings.slow_motion),
        floor=world.placement.floor,
        notes=(*world.placement.notes, *face_notes),
        labels=seen.labels,
        fingers=solved.fingers,
        face=face,
        slow_motion=seen.slow_motion,
        provenance=_provenance(observations),
        view_reports=_view_reports(solved.motion, real, world),
    )
    return with_firm_cameras(take, at_its_size(seen.room).cameras) if belt else take


def _at_the_real_speed(observations: Observations, settings: Settings) -> _Seen:
    """The engines are asked a second time if their evidence shows slow motion that the settings do not name."""
    seen = _consulted(observations, settings, slow_motion=1)
    if settings.slow_motion != 1:
        return seen
    evidence = seen.evidence
    placement = seen.room.placement
    origins = seen.room.origins(seen.real, evidence.times)[:, :1] / placement.height
    factor = slow_motion_factor(evidence, origins + evidence.from_camera(), placement.metres)
    return seen if factor == 1 else _consulted(observations, settings, factor)


def _consulted(observations: Observations, settings: Settings, slow_motion: float) -> _Seen:
    """On the first view. Among several, its camera must stay in their world, whatever the person's height."""
    real = stages.cleaned(observations.in_real_life(settings, slow_motion))
    is_calibrated = real.view.camera_source == "calibrated"
    result = consult_engines(real, None if is_calibrated else settings.height)
    return _Seen(real, slow_motion, result.evidence, result.labels, World((result.camera,), result.placement))


def _with_every_view(seen: _Seen, settings: Settings) -> _Seen:
    """With the other views' cameras in the room, and the person's size and floor as all of them show it."""
    others = seen.real.views[1:]
    if not others:
        return seen
    from .views.fusing import lifted_views, placed_by_all

    room = replace(seen.room, cameras=(*seen.room.cameras, *(view.camera for view in others if view.camera)))
    views = room.filming(seen.real)
    by_the_engines = {} if seen.labels else {0: seen.evidence}
    lifts = lifted_views(dict(enumerate(views)), room.placement.height, by_the_engines)
    placement = placed_by_all(views, lifts, room.placement)
    placement = replace(placement, metres=settings.height or placement.metres)
    return replace(seen, room=replace(room, placement=placement), lifts=lifts)


def _view_reports(motion: Motion, real: Observations, world: World) -> tuple[ViewReport, ...]:
    if len(real.views) == 1:
        return ()
    from .views.fusing import view_reports

    return view_reports(motion, world.filming(real))


def _provenance(observations: Observations) -> Provenance:
    bodies = [view.body for view in observations.views if view.body]
    networks = {network for body in bodies for network in body.networks}
    lifts = {lift_weights(body.spec.lift).identity for body in bodies}
    return Provenance(VERSION, tuple(sorted(networks)), ", ".join(sorted(lifts)))
