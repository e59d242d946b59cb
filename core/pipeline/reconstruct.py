"""From observations to a take. It never touches the footage or the pose network."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.errors import FootfallError
from ..base.parallel import single_threaded_blas
from ..base.version import VERSION
from ..face.performance import solve_face
from ..lift.weights import lift_weights
from ..model.camera import Camera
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
class _Scene:
    """All that is known before the solve."""

    real: Observations  # cleaned, and with slow motion and mirroring undone
    slow_motion: float  # as recognised in the footage
    evidence: Evidence
    labels: Labels | None
    world: World
    firm_cameras: tuple[Camera, ...] = ()  # as they stood in the room, if the world moves with a treadmill's belt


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
    scene = _refined(_at_the_real_speed(observations, settings), settings, performer)
    real, evidence, world = scene.real, scene.evidence, scene.world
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
        labels=scene.labels,
        fingers=solved.fingers,
        face=face,
        slow_motion=scene.slow_motion,
        provenance=_provenance(observations),
        view_reports=_view_reports(solved.motion, real, world),
    )
    return with_firm_cameras(take, scene.firm_cameras) if scene.firm_cameras else take


def _at_the_real_speed(observations: Observations, settings: Settings) -> _Scene:
    """The engines are asked a second time if their evidence shows slow motion that the settings do not name."""
    scene = _consulted(observations, settings, slow_motion=1)
    if settings.slow_motion != 1:
        return scene
    evidence = scene.evidence
    placement = scene.world.placement
    origins = scene.world.origins(scene.real, evidence.times)[:, :1] / placement.height
    factor = slow_motion_factor(evidence, origins + evidence.from_camera(), placement.metres)
    return scene if factor == 1 else _consulted(observations, settings, factor)


def _consulted(observations: Observations, settings: Settings, slow_motion: float) -> _Scene:
    """On the first view. Among several, its camera must stay in their world, whatever the person's height."""
    real = stages.cleaned(observations.in_real_life(settings, slow_motion))
    is_calibrated = real.view.camera_source == "calibrated"
    result = consult_engines(real, None if is_calibrated else settings.height)
    return _Scene(real, slow_motion, result.evidence, result.labels, World((result.camera,), result.placement))


def _refined(scene: _Scene, settings: Settings, performer: Skeleton | None) -> _Scene:
    """With every view's evidence, on any treadmill's belt, and with the performer's size and floor."""
    real = scene.real
    room, lifts = _room_of_all_views(scene, settings) if len(real.views) > 1 else (scene.world, {})
    belt = on_the_belt(real, scene.evidence, room)
    evidence, world = belt or (scene.evidence, room)
    evidence = stages.refined(real, evidence, world, lifts)

    def at_its_size(world: World) -> World:
        return sized(world, real, settings, scene.evidence.skeleton, evidence.skeleton, performer)

    world = at_its_size(grounded(real, evidence, world, settings))
    firm_cameras = at_its_size(room).cameras if belt else ()
    return replace(scene, evidence=evidence, world=world, firm_cameras=firm_cameras)


def _room_of_all_views(scene: _Scene, settings: Settings) -> tuple[World, dict[int, Evidence]]:
    """All the cameras, with the person's size and floor as they show it together, and the lift of each view."""
    from .views.fusing import lifted_views, placed_by_all

    others = (view.camera for view in scene.real.views[1:] if view.camera)
    room = replace(scene.world, cameras=(*scene.world.cameras, *others))
    views = room.filming(scene.real)
    by_the_engines = {} if scene.labels else {0: scene.evidence}
    lifts = lifted_views(dict(enumerate(views)), room.placement.height, by_the_engines)
    placement = placed_by_all(views, lifts, room.placement)
    placement = replace(placement, metres=settings.height or placement.metres)
    return replace(room, placement=placement), lifts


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
