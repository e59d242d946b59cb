"""Training batches: recorded and mimicked sights, spoiled as footage spoils them, with the true answers."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import UP, looking, unit
from footfall.core.base.signals import change, curve_through, fill_gaps, interpolate, smooth
from footfall.core.lift.inputs import FLIP, LiftInput, aim, features
from footfall.core.model.evidence import RATE
from footfall.core.model.humanoid import BONES, CONTACTS, DEFAULT_HEIGHT, MIRROR, POINTS
from footfall.core.model.network_specs import LANDMARKS
from footfall.core.model.skeleton import mirror_order
from studio.body import random_body
from studio.mocap import stillness

from .mimic import Mimic
from .recordings import Recording, chances
from .scenes import Performance, Repertoire, camera_place, wander

FRAMES_IN_A_BATCH = 3456
_RECORDED_SHARE = 0.3  # of the batches that are as long as a recording
_SPLICED_SHARE = 0.2  # keeps the lift from guessing the arms by the legs alone
_READ_STEPS = {1: 0.3, 1.2: 0.06, 1.5: 0.1, 2: 0.4, 2.4: 0.05, 3: 0.09}  # frames between readings, and the chances
_POOL, _NEW_IN_THE_POOL = 1500, 5  # performances are slow to make, so each is seen from several cameras
_TOUCHING = [POINTS.index(name) for name in CONTACTS]
_OTHER_SIDE = np.array(mirror_order(LANDMARKS))
_LEGS = np.arange(len(LANDMARKS)) >= LANDMARKS.index("LeftLeg")

Batch = tuple[np.ndarray, dict[str, np.ndarray]]


class Batches:
    def __init__(self, repertoire: Repertoire, recordings: list[Recording], rng: np.random.Generator) -> None:
        self._repertoire, self._recordings, self._rng = repertoire, recordings, rng
        self._mimic, self._chances = Mimic(recordings), chances(recordings)
        self._skeletons = [random_body(rng).skeleton for _ in range(300)]
        self._short = len(recordings[0].rays)
        self._pools = {
            frames: [self._perform(frames) for _ in range(_POOL)] for frames in (self._short, 2 * self._short)
        }

    def draw(self) -> Batch:
        rng = self._rng
        frames = self._short * (1 + (rng.random() < 0.35))
        count, pool = FRAMES_IN_A_BATCH // frames, self._pools[frames]
        for index in rng.integers(_POOL, size=_NEW_IN_THE_POOL):
            pool[index] = self._perform(frames)
        recorded = round(count * _RECORDED_SHARE) if frames == self._short else 0
        clips = [self._recordings[index] for index in rng.choice(len(self._recordings), recorded, p=self._chances)]
        clips = [_mirrored(clip) if rng.random() < 0.5 else clip for clip in clips]
        performances = [pool[index] for index in rng.integers(_POOL, size=count - recorded)]
        steady = rng.random(count) < 0.8
        clips += self._film(
            [_on_treadmill(p) if s and rng.random() < 0.1 else p for p, s in zip(performances, steady[recorded:])]
        )
        return assemble([_spoiled(clip, rng) for clip in clips], rng.random(count) < 0.7, steady, rng)

    def _perform(self, frames: int) -> Performance:
        skeleton = self._skeletons[self._rng.integers(len(self._skeletons))]
        tempo = self._rng.uniform(0.4, 0.8) if self._rng.random() < 0.1 else 1
        stoop, spliced = 0.25 * self._rng.random() ** 2, self._rng.random() < _SPLICED_SHARE
        return self._repertoire.perform(skeleton, frames, self._rng, stoop, tempo, spliced)

    def _film(self, performances: list[Performance]) -> list[Recording]:
        places = np.stack([_camera_path(performance, self._rng) for performance in performances], 1)
        points, world = (np.stack([getattr(p, name) for p in performances], 1) for name in ("points", "world"))
        rays, cues = self._mimic.see(points, world, places, self._rng)
        shown = np.ones((len(rays), len(LANDMARKS)), "f4")
        return [Recording(p, places[:, i], rays[:, i], cues[:, i], shown) for i, p in enumerate(performances)]


def assemble(clips: list[Recording], level: np.ndarray, steady: np.ndarray, rng: np.random.Generator) -> Batch:
    """The network's inputs and targets. Where a clip is not `level`, its world is tipped and its lens misjudged."""
    places, rays, cues, shown = (
        np.stack([getattr(c, n) for c in clips], 1) for n in ("places", "rays", "cues", "shown")
    )
    points, world, contacts = (
        np.stack([getattr(clip.performance, name) for clip in clips], 1) for name in ("points", "world", "contacts")
    )
    tip = Rotation.from_rotvec(rng.normal(size=(len(clips), 3)) * np.where(level, 0.015, 0.12)[:, None]).as_matrix()
    every_frame = np.ones(rays.shape[:2], "f4")
    camera_velocity = (RATE * change(places)[:, :, None] @ tip)[:, :, 0]
    sight = LiftInput(rays @ tip, cues, shown, camera_velocity, level * every_frame, steady * every_frame)
    view = aim(sight)
    inputs = features(sight, view, np.exp(rng.normal(size=len(clips)) * np.where(level, 0.15, 0.4)))

    view = replace(view, turn=view.turn @ tip.swapaxes(1, 2))
    towards, step = points - places[:, :, None], np.diff(points[:, :, :1], axis=0)
    axes = world[..., ::2].swapaxes(-1, -2)
    targets = {
        "pose": view.rotate(points - points[:, :, :1]),
        "image": view.project(towards).clip(-6, 6),
        "axes": view.rotate(axes.reshape(*axes.shape[:2], -1, 3)).reshape(axes.shape),
        "distance": np.log(np.linalg.norm(towards[:, :, 0], axis=-1) * view.size),
        "velocity": view.rotate(RATE * np.concatenate([step[:1], step]))[:, :, 0],
        "contacts": contacts,
        "up": view.turn @ UP,
        "offsets": np.array([clip.performance.offsets for clip in clips]),
        "well_timed": np.array([clip.performance.well_timed for clip in clips]),
    }
    return inputs, {name: values.astype("f4") for name, values in targets.items()}


def _camera_path(performance: Performance, rng: np.random.Generator) -> np.ndarray:
    path = performance.points[:, 0]
    places = np.tile(camera_place(performance, rng), (len(path), 1))
    if rng.random() < 0.15:
        moved = places + rng.uniform(0, 0.1) * wander(rng, len(path), (3,), 30)
        moved += rng.random() * smooth(path - path.mean(0), 12) * [1, 1, 0]
        return moved if np.linalg.norm((moved - path)[:, :2], axis=1).min() > 0.9 else places
    return places


def _on_treadmill(performance: Performance) -> Performance:
    path = performance.points[:, 0, :] * [1, 1, 0]
    points = performance.points - np.linspace(path[0], path[-1], len(path))[:, None]
    if np.linalg.norm(path[-1] - path[0]) * RATE / len(path) < 0.3:
        return performance
    contacts = performance.contacts * stillness(DEFAULT_HEIGHT * points[:, _TOUCHING])
    return replace(performance, points=points, contacts=contacts)


def _mirrored(clip: Recording) -> Recording:
    old = clip.performance
    performance = replace(
        old,
        points=old.points[:, MIRROR] * FLIP,
        world=old.world[:, MIRROR[: len(BONES)]] * np.outer(FLIP, FLIP),
        contacts=old.contacts[:, mirror_order(CONTACTS)],
    )
    rays, cues, shown = (values[:, _OTHER_SIDE] for values in (clip.rays, clip.cues, clip.shown))
    return Recording(performance, clip.places * FLIP, rays * FLIP, cues, shown)


def _spoiled(clip: Recording, rng: np.random.Generator) -> Recording:
    """With a person's own bias, and by chance swapped sides, the picture's edge, a low frame rate or a gap."""
    frames = np.arange(len(clip.rays))
    distance = np.linalg.norm(clip.performance.points[:, :1] - clip.places[:, None], axis=-1, keepdims=True)
    rays = clip.rays + rng.uniform(0, 0.008) * rng.normal(size=(len(LANDMARKS), 3)) / distance
    cues = clip.cues * [1, rng.uniform(0.9, 1.15), rng.uniform(0.7, 1.3)] + [0, 0, 0.04] * rng.normal(
        size=(len(LANDMARKS), 1)
    )
    shown = clip.shown.copy()

    def stretch(longest: int) -> np.ndarray:
        return abs(frames - rng.choice(frames)) <= longest / 2 * rng.random() ** 2

    while rng.random() < 0.2:
        order, when = np.where(_LEGS | (rng.random() < 0.3), _OTHER_SIDE, np.arange(len(LANDMARKS))), stretch(14)
        rays[when], cues[when] = rays[when][:, order], cues[when][:, order]
    if rng.random() < 0.14:
        right, down, _ = looking(rays.mean((0, 1)))
        outward = [down, down, down, -down, right, -right][rng.integers(6)]
        beyond = (rays @ outward - np.quantile(rays @ outward, rng.uniform(0.55, 0.97))).clip(0)
        shown *= beyond == 0
        rays = rays - rng.uniform(0, 0.6) * beyond[..., None] * outward
    if (step := rng.choice(list(_READ_STEPS), p=list(_READ_STEPS.values()))) > 1:
        kept = np.arange(rng.integers(2), len(frames), step)
        kept = kept if step < 1.5 else kept.round()
        rays, cues = (curve_through(frames, kept, interpolate(kept, frames, values)) for values in (rays, cues))
    if rng.random() < 0.15:
        gap = stretch(40)
        rays, shown[gap] = fill_gaps(frames, rays, ~gap), 0
    return replace(clip, rays=unit(rays), cues=cues, shown=shown)
