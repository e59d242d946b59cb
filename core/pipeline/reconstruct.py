"""From observations to a take. It never touches the footage or the pose network."""

from dataclasses import replace

from ..base.errors import FootfallError
from ..base.parallel import single_threaded_blas
from ..model.corrections import Corrections
from ..model.humanoid import POINTS
from ..model.observations import Observations
from ..model.skeleton import Skeleton
from ..model.take import Take
from ..settings import Settings
from ..solve.solve import solve
from .apply_corrections.patch import correct
from .engines import consult_engines
from .fingers import solve_hands


@single_threaded_blas
def reconstruct(observations: Observations, settings: Settings, performer: Skeleton | None = None) -> Take:
    true = observations.as_in_life(settings)
    found, clip = consult_engines(true, settings.height), true.clip
    camera, placement, evidence = found.camera, found.placement, found.evidence
    if performer:
        if performer.names != evidence.skeleton.names:
            raise FootfallError(f"{clip.path}: the skeleton to use again has other bones than this capture")
        factor = performer.length / evidence.skeleton.length
        if not true.camera:
            camera = replace(camera, places=camera.places * factor / placement.height)
        evidence = replace(evidence, skeleton=performer.scaled(1 / factor))
        placement = replace(placement, height=factor)
    cameras = camera.places_at(evidence.times * clip.fps)
    motion, fingers = solve(evidence, cameras, placement, settings, clip.fps, range(clip.frame_count)), None
    if settings.fingers and motion.skeleton.names == POINTS:
        motion, fingers = solve_hands(motion, true.hands, camera)
    plain = replace(observations, corrections=Corrections())
    take = Take(plain, settings, performer, camera, motion, placement.floor, placement.notes, found.labels, fingers)
    return correct(take, observations.corrections)
