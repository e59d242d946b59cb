"""Facts about the human body, by the names of its bones."""

from math import radians

GRAVITY = 9.81  # metres a second squared
# Body heights between a joint and a floor that it lies on, where that is more than at a wrist.
FLESH = dict(Hips=0.06, Spine=0.06, Spine1=0.06, Spine2=0.06, Neck=0.045, Head=0.045, Arm=0.035, UpLeg=0.05, Leg=0.025)

# Degrees, least and most. A ball joint has a pair for each of X, Y and Z, on the left side. A hinge has one.
_CENTRAL_LIMITS = {
    "Spine": [(-40, 60), (-35, 35), (-30, 30)],
    "Spine1": [(-30, 45), (-30, 30), (-30, 30)],
    "Spine2": [(-30, 40), (-30, 30), (-35, 35)],
    "Neck": [(-55, 60), (-40, 40), (-55, 55)],
}
_PAIRED_LIMITS = {
    "Shoulder": [(-15, 15), (-45, 15), (-30, 30)],
    "Foot": [(-50, 70), (-40, 40), (-50, 50)],
    "ForeArm": [(0, 155)],
    "Leg": [(0, 160)],
}
# Shares of the body's mass, with each segment's split between its ends.
_CENTRAL_MASSES = dict(Hips=0.1, Spine=0.08, Spine1=0.1, Spine2=0.13, Neck=0.03, Head=0.07)
_PAIRED_MASSES = dict(Arm=0.025, ForeArm=0.02, Hand=0.013, UpLeg=0.075, Leg=0.075, Foot=0.032, ToeBase=0.005)


def human_limits() -> dict[str, tuple[tuple[float, float], ...]]:
    """In radians, as `Skeleton.limits`."""
    degrees = dict(_CENTRAL_LIMITS)
    for part, (first, *others) in _PAIRED_LIMITS.items():
        degrees[f"Left{part}"] = [first, *others]
        degrees[f"Right{part}"] = [first, *((-most, -least) for least, most in others)]  # a mirror reverses Y and Z
    return {bone: tuple((radians(least), radians(most)) for least, most in pairs) for bone, pairs in degrees.items()}


def human_masses() -> dict[str, float]:
    paired = {side + part: mass for part, mass in _PAIRED_MASSES.items() for side in ("Left", "Right")}
    return _CENTRAL_MASSES | paired
