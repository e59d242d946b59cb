"""From observations to a take. It never touches the footage or the pose network."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from .engines import consult_engines
from .errors import FootfallError
from .settings import Settings
from .skeleton import Skeleton, mirror_order
from .solve.solve import solve
from .take import Observations, Take


@threadpool_limits.wrap(limits=1)  # the matrices are small: BLAS threads would only wait on each other
def reconstruct(observations: Observations, settings: Settings, performer: Skeleton | None = None) -> Take:
    true = _in_true_time(_unmirrored(observations) if settings.mirrored else observations, settings.slow_motion)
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
    motion = solve(evidence, cameras, placement, settings, clip.fps, clip.frame_count)
    return Take(observations, settings, performer, camera, motion, placement.floor, placement.notes, found.labels)


def _in_true_time(observations: Observations, slow_motion: float) -> Observations:
    clip, track, scenery, features = observations.clip, observations.track, observations.scenery, observations.features
    return replace(
        observations,
        clip=replace(clip, fps=clip.fps * slow_motion),
        track=track and replace(track, times=track.times / slow_motion, missed=track.missed / slow_motion),
        scenery=scenery
        and replace(scenery, times=scenery.times / slow_motion, edge_times=scenery.edge_times / slow_motion),
        features=features and replace(features, times=features.times / slow_motion),
    )


def _unmirrored(observations: Observations) -> Observations:
    def flipped(pixels: np.ndarray) -> np.ndarray:
        return pixels * [-1, 1] + [observations.clip.width - 1, 0]

    track, scenery, features = observations.track, observations.scenery, observations.features
    order = mirror_order(track.names if track else ())
    return replace(
        observations,
        track=track and replace(track, pixels=flipped(track.pixels[:, order]), cues=track.cues[:, order]),
        scenery=scenery and replace(scenery, corners=flipped(scenery.corners), edges=flipped(scenery.edges)),
        features=features and replace(features, pixels=flipped(features.pixels)),
    )
