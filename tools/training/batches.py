"""Training batches: recorded and mimicked landmarks, spoiled as footage spoils them, with the true answers."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import UP
from footfall.core.base.signals import change
from footfall.core.lift.inputs import LiftInput, aim, features
from footfall.core.model.evidence import RATE
from footfall.core.model.skeleton import Skeleton

from .cameras import camera_path, close_camera_path
from .mimic import Mimic
from .performance import Performance
from .recordings import Recording, chances
from .repertoire import Repertoire
from .spoiling import from_the_waist_up, spoiled

FRAMES_IN_A_BATCH = 3456
_LONG_CHANCE = 0.35  # that a batch's clips are twice as long as a recording
_RECORDED_SHARE = 0.25  # of the clips in the other batches
_WAIST_UP_SHARE = 0.08
_LEVEL_CHANCE = 0.7  # that the lift is told which way is up
_STEADY_CHANCE = 0.8  # that it is told how the camera moves
_TREADMILL_CHANCE = 0.1

# Performances are slow to make, so each is filmed several times: a step draws from a window that slides along them.
_WINDOW = 900
_NEW_A_STEP = 4
_STANDING_EVERY = 10  # each performance with such a number is of somebody who stands, for views from the waist up

# Sigmas where the lift is told which way is up, and where it is not.
_TILT_ERRORS = 0.015, 0.12  # radians
_LENS_ERRORS = 0.15, 0.4  # of the logarithm of the focal length

Batch = tuple[np.ndarray, dict[str, np.ndarray]]  # inputs (frames, clips, n), and the targets by the outputs' names


class Batches:
    """The batch of a step depends only on the seed and the step, so resumed training goes on as if never stopped."""

    def __init__(
        self, repertoire: Repertoire, skeletons: list[Skeleton], recordings: list[Recording], mimic: Mimic, seed: int
    ) -> None:
        self._repertoire = repertoire
        self._skeletons = skeletons
        self._recordings = recordings
        self._chances = chances(recordings)
        self._mimic = mimic
        self._seed = seed
        self._performance = lru_cache(4 * _WINDOW)(self._perform)

    @property
    def networks(self) -> tuple[str, ...]:
        """Those whose mistakes are in the batches."""
        return tuple(sorted({recording.network for recording in self._recordings}))

    def draw(self, step: int) -> Batch:
        rng = np.random.default_rng([self._seed, step])
        long = rng.random() < _LONG_CHANCE
        frames = len(self._recordings[0].rays) * (2 if long else 1)
        count = FRAMES_IN_A_BATCH // frames
        level = rng.random(count) < _LEVEL_CHANCE
        steady = rng.random(count) < _STEADY_CHANCE

        clips = [] if long else self._recorded(round(count * _RECORDED_SHARE), rng)
        clips += self._mimicked(step, frames, steady[len(clips) :], rng)
        return assemble([spoiled(clip, rng) for clip in clips], level, steady, rng)

    def _recorded(self, count: int, rng: np.random.Generator) -> list[Recording]:
        clips = [self._recordings[index] for index in rng.choice(len(self._recordings), count, p=self._chances)]
        return [clip.mirrored() if rng.random() < 0.5 else clip for clip in clips]

    def _mimicked(self, step: int, frames: int, steady: np.ndarray, rng: np.random.Generator) -> list[Recording]:
        """A clip for each of the flags in `steady`."""
        waist_up = rng.random(len(steady)) < _WAIST_UP_SHARE
        numbers = _NEW_A_STEP * step + rng.integers(_WINDOW, size=len(steady))
        numbers[waist_up] -= numbers[waist_up] % _STANDING_EVERY
        on_a_treadmill = steady & (rng.random(len(steady)) < _TREADMILL_CHANCE)

        performances = []
        cameras = []
        for number, close, treadmill in zip(numbers.tolist(), waist_up, on_a_treadmill):
            performance = self._performance(number, frames)
            performances.append(performance.on_a_treadmill() if treadmill else performance)
            cameras.append((close_camera_path if close else camera_path)(performances[-1], rng))
        rays, cues = self._mimic.read(
            _stacked(performances, "points"), _stacked(performances, "world"), np.stack(cameras, 1), rng
        )

        clips = []
        for index, performance in enumerate(performances):
            clip = Recording(
                performance, cameras[index], rays[:, index], cues[:, index], np.ones_like(rays[:, 0, :, 0])
            )
            clips.append(from_the_waist_up(clip, rng) if waist_up[index] else clip)
        return clips

    def _perform(self, number: int, frames: int) -> Performance:
        rng = np.random.default_rng([self._seed, number, frames])
        skeleton = self._skeletons[rng.integers(len(self._skeletons))]
        return self._repertoire.perform(skeleton, frames, rng, kind="" if number % _STANDING_EVERY else "standing")


def _stacked(items: list, field: str) -> np.ndarray:
    """(frames, items, ...)"""
    return np.stack([getattr(item, field) for item in items], 1)


def assemble(clips: list[Recording], level: np.ndarray, steady: np.ndarray, rng: np.random.Generator) -> Batch:
    """`level` and `steady` are flags (clips,). A clip that is not level is tipped, and its lens is misjudged."""
    tilt = Rotation.from_rotvec(rng.normal(size=(len(clips), 3)) * np.where(level, *_TILT_ERRORS)[:, None]).as_matrix()
    camera = _stacked(clips, "camera")
    every_frame = np.ones(camera.shape[:2], "f4")
    landmarks = LiftInput(
        rays=_stacked(clips, "rays") @ tilt,
        cues=_stacked(clips, "cues"),
        shown=_stacked(clips, "shown"),
        camera_velocity=(RATE * change(camera)[:, :, None] @ tilt)[:, :, 0],
        level=level * every_frame,
        steady=steady * every_frame,
    )
    view = aim(landmarks)
    inputs = features(landmarks, view, rng.lognormal(0, np.where(level, *_LENS_ERRORS)))

    view = replace(view, rotation=view.rotation @ tilt.swapaxes(1, 2))  # from the true world
    performances = [clip.performance for clip in clips]
    points = _stacked(performances, "points")
    towards = points - camera[:, :, None]
    root_steps = np.diff(points[:, :, :1], axis=0)
    axes = _stacked(performances, "world")[..., ::2].swapaxes(-1, -2)
    targets = {
        "pose": view.rotate(points - points[:, :, :1]),
        "image": view.project(towards).clip(-6, 6),
        "axes": view.rotate(axes.reshape(*axes.shape[:2], -1, 3)).reshape(axes.shape),
        "distance": np.log(np.linalg.norm(towards[:, :, 0], axis=-1) * view.size),
        "velocity": view.rotate(RATE * np.concatenate([root_steps[:1], root_steps]))[:, :, 0],
        "contacts": _stacked(performances, "contacts"),
        "up": view.rotation @ UP,
        "offsets": np.array([performance.offsets for performance in performances]),
        "well_timed": np.array([performance.well_timed for performance in performances]),
    }
    return inputs, {name: values.astype("f4") for name, values in targets.items()}
