"""Finding in the trials what people film: standing, sitting, floor work, raised arms, running and jumps."""

import numpy as np
from scipy.ndimage import minimum_filter1d

from footfall.core.model.humanoid import POINTS, SIDES
from studio.grounding import CONTACT_POINTS, SOLES
from studio.posture import knee_bends
from studio.reference import reference_skeleton
from studio.trials import FPS, Trial, leg_length

STEP = 5  # frames between those that are looked at
CALM_FRAMES = 100  # somebody who stands does so for at least this long

_UPRIGHT = 0.93  # the cosine of the trunk's tilt
_SEATED_UPRIGHT = 0.75
_STANDING_KNEE = np.radians(30)
_SEATED_KNEE = np.radians(50)
_SEAT_HEIGHT = 0.4, 1.0  # of the hips, in leg lengths, up to a high stool; lower is floor work
_CALM_SPEED = 0.25  # leg lengths a second
_RUNNING_SPEED = 2.2  # leg lengths a second
_AIRBORNE = 0.05  # body heights under the lowest sole


def kinds_of(trial: Trial) -> dict[str, np.ndarray]:
    """By kind, whether every `STEP`th frame shows it."""
    skeleton = reference_skeleton()
    speed = FPS * np.linalg.norm(np.gradient(trial.root[:, :2], axis=0), axis=1)[::STEP]
    sparse = trial[::STEP]
    world = sparse.world_rotations(skeleton)
    points = skeleton.points(sparse.root * leg_length(skeleton), world)

    trunk = points[:, POINTS.index("Neck")] - points[:, 0]
    uprightness = trunk[:, 2] / np.linalg.norm(trunk, axis=1)
    knees = knee_bends(world)
    hips = sparse.root[:, 2]
    calm = speed < _CALM_SPEED
    soles = points[:, CONTACT_POINTS[SOLES], 2]
    wrists = points[:, [POINTS.index(f"{side}Hand") for side in SIDES], 2]

    standing = calm & (uprightness > _UPRIGHT) & (knees.max(1) < _STANDING_KNEE) & (soles.max(1) < _AIRBORNE)
    seated = calm & (uprightness > _SEATED_UPRIGHT) & (knees.min(1) > _SEATED_KNEE)
    return {
        "any": np.ones(len(sparse), bool),
        "standing": minimum_filter1d(standing, CALM_FRAMES // STEP + 1, mode="constant"),
        "sitting": seated & (hips > _SEAT_HEIGHT[0]) & (hips < _SEAT_HEIGHT[1]),
        "floor": hips < _SEAT_HEIGHT[0],
        "overhead": wrists.max(1) > points[:, POINTS.index("Head"), 2] + 0.1,
        "running": speed > _RUNNING_SPEED,
        "airborne": (soles.min(1) > _AIRBORNE) & (sparse.contacts[:, SOLES].max(1) < 0.5) & (hips > 1),
    }
