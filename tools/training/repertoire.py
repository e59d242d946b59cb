"""Random performances: stretches of trials, varied and enriched, on any body."""

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.signals import curve_through, interpolate
from footfall.core.model.humanoid import BONES, SIDES
from footfall.core.model.skeleton import Skeleton
from studio.grounding import HANDS
from studio.trials import FPS, HELD_OUT_SUBJECTS, Trial, leg_length

from . import arms
from .kinds import CALM_FRAMES, STEP, kinds_of
from .legs import fit_legs, hopping
from .performance import Performance, choose, wander

KIND_CHANCES = {
    "any": 0.44,
    "standing": 0.18,
    "hopping": 0.04,
    "sitting": 0.06,
    "floor": 0.07,
    "overhead": 0.06,
    "running": 0.08,
    "airborne": 0.07,
}
# The chance that the arms are invented, by kind. It also keeps the lift from guessing the arms by the legs alone.
_INVENTED_ARMS = {"any": 0.2, "standing": 0.6, "hopping": 0.6, "sitting": 0.45, "airborne": 0.25}
_ARM_CHANCES = {"talking": 0.25, "overhead": 0.2, "reaching": 0.2, "two-handed": 0.2, "spliced": 0.15}

_SPEEDS = 0.8, 1.25  # of the playback
_RUNNING_SPEEDS = 0.9, 1.45
_SLOW_MOTION_CHANCE = 0.1
_SLOW_MOTION = 0.12, 0.7  # the range of the tempo

# Radians of invented motion about X, Y and Z. It widens the range of poses, and moves what the mocap leaves still.
_PLAY = {
    **dict.fromkeys(("Spine", "Spine1", "Spine2"), (0.04, 0.02, 0.03)),
    "Neck": (0.08, 0.04, 0.1),
    "Head": (0.1, 0.05, 0.15),
    **{f"{side}Shoulder": (0, 0.06, 0.07) for side in SIDES},
    **{f"{side}Arm": (0.15, 0.08, 0.12) for side in SIDES},
    **{f"{side}Hand": (0.3, 0.25, 0.12) for side in SIDES},
}
_PLAY_PERIOD = 25  # frames
_LOOKING_ABOUT_CHANCE = 0.35
_MOST_HEAD_TURN = np.radians([35, 15, 75])  # nod, tilt and turn
_NECK_SHARE = 0.4  # of a turn of the head
_STOOP_CHANCE = 0.12
_MOST_STOOP = 0.25  # radians
_MOST_COLLARBONE_RISE = 0.45  # radians
_TRUE_POSTURE_SUBJECT = "Female1"  # ACCAD's
_TRUE_POSTURE_WEIGHT = 2.5


class Repertoire:
    """Draws from the trials that may be learned from, or with `validation` from the held-out subjects'."""

    def __init__(self, trials: list[Trial], validation: bool = False) -> None:
        self._trials = [trial for trial in trials if (trial.subject in HELD_OUT_SUBJECTS) == validation]
        self._lengths = np.array([len(trial) for trial in self._trials])
        interest = np.array([_interest(trial) for trial in self._trials])
        found = [kinds_of(trial) for trial in self._trials]
        self._frames = {kind: [STEP * np.flatnonzero(own[kind]) for own in found] for kind in found[0]}
        # A long trial repeats itself, so it counts for less than its length.
        self._weights = {kind: interest * np.array([*map(len, own)]) ** 0.6 for kind, own in self._frames.items()}

    def perform(self, skeleton: Skeleton, frames: int, rng: np.random.Generator, kind: str = "") -> Performance:
        """Of one of the kinds in `KIND_CHANCES`, by default a random one. If no trial shows it, then of any kind."""
        kind = kind or choose(rng, KIND_CHANCES)
        source = "standing" if kind == "hopping" else kind
        if not self._chances(source, frames).any():
            kind = source = "any"
        slow = rng.random() < _SLOW_MOTION_CHANCE and kind != "standing"
        tempo = np.exp(rng.uniform(*np.log(_SLOW_MOTION))) if slow else 1

        trial = self._stretch(source, frames, tempo, rng)
        local = Rotation.from_quat(trial.rotations).as_matrix()
        _add_play(local, tempo, rng)
        if rng.random() < _INVENTED_ARMS.get(kind, 0) and not trial.contacts[:, HANDS].any():
            self._invent_arms(local, skeleton, tempo, rng)
        _raise_collarbones(local, rng.uniform(0, _MOST_COLLARBONE_RISE))

        world = skeleton.to_world(local)
        fit_legs(world, skeleton)
        root = (trial.root - trial.root.mean(0) * [1, 1, 0]) * leg_length(skeleton)
        performance = Performance(
            skeleton.offsets, skeleton.points(root, world), world, trial.contacts, trial.well_timed
        )
        if kind == "hopping":
            performance = hopping(performance, skeleton, tempo, rng)
        return performance.mirrored() if rng.random() < 0.5 else performance

    def _chances(self, kind: str, frames: int) -> np.ndarray:
        """(trials,), not normalised."""
        return np.where(self._lengths > _SPEEDS[0] * frames + 1, self._weights[kind], 0)

    def _stretch(self, kind: str, frames: int, tempo: float, rng: np.random.Generator) -> Trial:
        """A part of a trial, around a frame of this kind and played at a random speed. The contacts keep in step."""
        chances = self._chances(kind, frames)
        index = rng.choice(len(chances), p=chances / chances.sum())
        trial = self._trials[index]
        span = frames * tempo * rng.uniform(*(_RUNNING_SPEEDS if kind == "running" else _SPEEDS))
        span = min(span, len(trial) - 1)
        middle = rng.choice(self._frames[kind][index])
        if kind == "standing":
            span = min(span, CALM_FRAMES)
        else:
            middle += span * rng.uniform(-0.35, 0.35)
        start = np.clip(middle - span / 2, 0, len(trial) - 1 - span)

        at = np.linspace(start, start + span, frames) - int(start)
        part = trial[int(start) : int(start + span) + 2]
        stored = np.arange(len(part))
        return Trial(
            trial.name,
            root=curve_through(at, stored, part.root),
            rotations=curve_through(at, stored, part.rotations),
            contacts=interpolate(at, stored, part.contacts),
            well_timed=trial.well_timed,
        )

    def _invent_arms(self, local: np.ndarray, skeleton: Skeleton, tempo: float, rng: np.random.Generator) -> None:
        act = choose(rng, _ARM_CHANCES)
        if act in arms.ACTS:
            arms.act(local, skeleton, act, tempo, rng)
            return
        sides = SIDES if rng.random() < 0.5 else [SIDES[rng.integers(2)]]
        bones = [BONES.index(side + bone) for side in sides for bone in ("Arm", "ForeArm", "Hand")]
        other = self._stretch("any", len(local), tempo, rng)
        local[:, bones] = Rotation.from_quat(other.rotations[:, bones]).as_matrix()


def _interest(trial: Trial) -> float:
    """Lively and unusual trials are drawn more often, and so are those whose timing or posture is truer."""
    liveliness = FPS * np.linalg.norm(np.diff(trial.rotations, axis=0), axis=-1).mean()
    tipped = (trial.rotations[:, 0, :2] ** 2).sum(-1) > 0.15
    off_level = abs(trial.root[:, 2] - 0.95) > 0.25
    interest = 0.5 + min(2 * liveliness, 1) + tipped.mean() + off_level.mean()
    if not trial.well_timed:
        interest /= 2
    if trial.subject == _TRUE_POSTURE_SUBJECT:
        interest *= _TRUE_POSTURE_WEIGHT
    return float(interest)


def _add_play(local: np.ndarray, tempo: float, rng: np.random.Generator) -> None:
    """Add small motion all over, and by chance a stoop and a head that looks about."""
    frames = len(local)
    names = list(_PLAY)
    play = wander(rng, frames, (len(names), 3), _PLAY_PERIOD / tempo) * list(_PLAY.values()) * rng.uniform(0, 1.3)
    if rng.random() < _STOOP_CHANCE:
        play[:, names.index("Spine"), 0] += rng.uniform(0, _MOST_STOOP)
    if rng.random() < _LOOKING_ABOUT_CHANCE:
        looks = 0.5 * rng.normal(size=3) + 0.7 * wander(rng, frames, (3,), rng.uniform(15, 60) / tempo)
        turn = _MOST_HEAD_TURN * np.tanh(looks)
        play[:, names.index("Neck")] = _NECK_SHARE * turn
        play[:, names.index("Head")] = (1 - _NECK_SHARE) * turn
    bones = [BONES.index(name) for name in names]
    local[:, bones] = local[:, bones] @ Rotation.from_rotvec(play).as_matrix()


def _raise_collarbones(local: np.ndarray, most: float) -> None:
    """The mocap's collarbones never move, but a real one rises with its arm, by up to `most` radians."""
    for side, outward in zip(SIDES, (1, -1)):
        collarbone = BONES.index(f"{side}Shoulder")
        arm = BONES.index(f"{side}Arm")
        elevation = outward * local[:, arm, 2, 0]  # the sine of the arm's angle over the horizontal
        raised = np.clip((elevation + 0.6) / 1.6, 0, 1) ** 1.5
        rise = Rotation.from_rotvec(np.outer(-outward * most * raised, [0, 1, 0])).as_matrix()
        local[:, collarbone] = local[:, collarbone] @ rise
        local[:, arm] = rise.swapaxes(1, 2) @ local[:, arm]
