"""From observations to a take. It never touches the footage or the pose network."""

from dataclasses import replace

import numpy as np

from ..base.errors import FootfallError
from ..base.parallel import single_threaded_blas
from ..base.version import VERSION
from ..lift.weights import lift_weights
from ..model.corrections import Corrections
from ..model.observations import Observations
from ..model.skeleton import Skeleton
from ..model.take import Provenance, Take
from ..settings import Settings
from . import stages
from .correct import correct
from .engines import EngineResult, consult_engines


@single_threaded_blas
def reconstruct(observations: Observations, settings: Settings, performer: Skeleton | None = None) -> Take:
    """Corrections come last, each on its own window, so that they change nothing far from themselves."""
    try:
        take = _uncorrected_take(replace(observations, corrections=Corrections()), settings, performer)
        return correct(take, observations.corrections)
    except np.linalg.LinAlgError as error:
        raise FootfallError(f"{observations.view.clip.path}: no motion fits what was observed ({error})") from error


def _uncorrected_take(observations: Observations, settings: Settings, performer: Skeleton | None) -> Take:
    real = stages.cleaned(observations.in_real_life(settings))
    result = consult_engines(real, settings.height)
    world = _world(real, result, performer)
    motion, fingers = stages.solved(real, result.evidence, world, settings, range(real.view.clip.frame_count))
    return Take(
        observations,
        settings,
        performer,
        world.cameras,
        motion,
        floor=world.placement.floor,
        notes=world.placement.notes,
        labels=result.labels,
        fingers=fingers,
        provenance=_provenance(observations),
    )


def _world(observations: Observations, result: EngineResult, performer: Skeleton | None) -> stages.World:
    world = stages.World((result.camera,), result.placement)
    if not performer:
        return world
    view = observations.view
    if performer.names != result.evidence.skeleton.names:
        raise FootfallError(f"{view.clip.path}: the skeleton to use again has other bones than this capture")
    world = world.for_performer(performer, result.evidence.skeleton)
    if view.camera:
        return world
    growth = world.placement.height / result.placement.height  # an estimated camera's world grows with the person
    return replace(world, cameras=tuple(camera.scaled(growth) for camera in world.cameras))


def _provenance(observations: Observations) -> Provenance:
    bodies = [view.body for view in observations.views if view.body]
    networks = {network for body in bodies for network in body.networks}
    lifts = {lift_weights(body.spec.lift).identity for body in bodies}
    return Provenance(VERSION, tuple(sorted(networks)), ", ".join(sorted(lifts)))
