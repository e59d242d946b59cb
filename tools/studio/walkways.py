"""Invented people who cross the picture of a small grey camera: on a field, or in a room that shows their shadow.

Lengths are in metres. They walk along X, and the camera looks along +Y.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import facing, looking
from footfall.core.base.signals import interpolate
from footfall.core.identify.findings import look_for_walks, with_person
from footfall.core.identify.walk import WalkSample
from footfall.core.model.camera import centred_intrinsics
from footfall.core.model.humanoid import BONES

from . import textures
from .body import Body, random_body
from .stage import Pose, Stage
from .trials import FPS, Trial, leg_length
from .videos import encode
from .wardrobe import dress

_SIZE = 160, 120  # pixels, as in the KTH set
_DRAWN_SIZE = 320, 240
_RATE = 25  # frames a second
_NOISE_LEVELS = 1.5  # of grey
_HEIGHT = 1.75
_GRAIN = 0.006  # body heights between a figure's vertices

_PLAIN_WALK = re.compile(  # a trial's description
    r"(?i)(normal|casual|regular|synchronized)? ?walk(ing)?( ?forward| ?straight|/wander|, veer.*| and turn.*)?"
    r"[ 0-9]*(\(.*)?|navigate - walk.*"
)
_PASS_FRAMES = 56  # of the mocap
_CHECK_EVERY = 11  # frames
_LEAST_PROGRESS = 0.28  # leg lengths from one check to the next
_STRAIGHTNESS = 0.98  # the distance gained over the distance walked

_UPPER_BODY = [index for index, name in enumerate(BONES) if name.endswith(("Spine", "Neck", "Head", "Arm"))]
_POSTURE_SIGMA = np.radians(3)  # of a person's own bend in each of those joints
_TEMPO_SIGMA = 0.04  # between people, as a share
# Between one person's passes, on top of how the mocap's differ.
_PASS_POSTURE_SIGMA = np.radians(1.5)
_PASS_TEMPO_SIGMA = 0.025
_PASS_VIGOUR_SIGMA = 0.04  # of all swings, and so of the stride


@dataclass(frozen=True)
class Walker:
    seed: int
    body: Body
    passes: list[Trial]
    posture: np.ndarray  # (bones, 3) rotation vectors that are added to those of `_UPPER_BODY`
    tempo: float  # times the mocap's


@dataclass(frozen=True)
class Place:
    """The ranges from which a pass's scene is drawn."""

    distance: tuple[float, float]  # from the camera to the path
    rise: tuple[float, float]  # the camera's height
    wall: tuple[float, float] | None  # how far behind the path it stands


FIELD = Place(distance=(8, 16), rise=(1.2, 4), wall=None)
ROOM = Place(distance=(3.5, 8), rise=(0.9, 1.8), wall=(0.5, 1.3))
PASSES = (FIELD, 0), (FIELD, 0), (ROOM, 0), (ROOM, 1), (FIELD, 2), (ROOM, 3)  # each one's place and outfit


def walkers(trials: list[Trial], seeds: range) -> list[Walker]:
    """Each has a body, posture and tempo of their own, and the passes of one of the mocap's subjects in turn."""
    passes = _plain_passes(trials)
    people = []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        posture = rng.normal(0, _POSTURE_SIGMA, (len(_UPPER_BODY), 3))
        own = passes[seed % len(passes)]
        own = [own[index] for index in rng.permutation(len(own))]
        people.append(Walker(seed, random_body(rng), own, posture, tempo=rng.normal(1, _TEMPO_SIGMA)))
    return people


def _plain_passes(trials: list[Trial]) -> list[list[Trial]]:
    """Of each subject who has two or more."""
    passes: dict[str, list[Trial]] = defaultdict(list)
    for trial in trials:
        if _PLAIN_WALK.fullmatch(trial.description):
            starts = range(0, len(trial) - _PASS_FRAMES + 1, _PASS_FRAMES // 2)
            passes[trial.subject] += filter(_is_straight, (trial[start : start + _PASS_FRAMES] for start in starts))
    return [own for own in passes.values() if len(own) >= 2]


def _is_straight(trial: Trial) -> bool:
    steps = np.diff(trial.root[::_CHECK_EVERY, :2], axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    return bool(lengths.min() > _LEAST_PROGRESS and np.linalg.norm(steps.sum(0)) > _STRAIGHTNESS * lengths.sum())


def filmed_walks(walker: Walker, folder: Path) -> list[list[WalkSample]]:
    """What Footfall finds in each of `PASSES`. A video that is in the folder is not rendered again."""
    folder.mkdir(parents=True, exist_ok=True)
    videos = [folder / f"{walker.seed}_{number}.mp4" for number in range(len(PASSES))]
    for number, (video, (place, outfit)) in enumerate(zip(videos, PASSES)):
        if not video.exists():
            film_pass(walker, number, place, outfit, video)
    return [finding.walks for finding in with_person(look_for_walks(list(map(str, videos))), None)]


def film_pass(walker: Walker, number: int, place: Place, outfit: int, video: Path) -> None:
    """The `number` picks the pass and its scene. Odd ones go to the left."""
    rng = np.random.default_rng([walker.seed, number])
    figure = dress(walker.body, _HEIGHT, np.random.default_rng([walker.seed, outfit, 0]), _GRAIN)
    poses = _poses(walker, number, rng)
    position = np.array([0, -rng.uniform(*place.distance), rng.uniform(*place.rise)])
    position[0] = position[1] * np.tan(np.radians(rng.normal(0, 5)))
    projection = _projection(position, fill=rng.uniform(0.7, 0.9), roll=np.radians(rng.normal(0, 1.2)))
    stage = Stage([figure], _DRAWN_SIZE, 30, rng, calm=bool(place.wall))
    if place.wall:
        draw = _in_a_room(stage, projection, position, rng.uniform(*place.wall), rng)
        pictures = [draw(pose) for pose in poses]
    else:
        stage.casts_shadow = rng.random() < 0.3
        pictures = [stage.draw(projection, pose) for pose in poses]
    _write_grey(pictures, video, rng)


def _poses(walker: Walker, number: int, rng: np.random.Generator) -> list[Pose]:
    trial = walker.passes[number % len(walker.passes)]
    tempo = walker.tempo * rng.normal(1, _PASS_TEMPO_SIGMA)
    frames = np.arange(0, len(trial) - 1, tempo * FPS / _RATE)
    rotations = interpolate(frames, np.arange(len(trial)), trial.rotations)
    vigour = rng.normal(1, _PASS_VIGOUR_SIGMA)
    local = Rotation.from_quat(rotations.mean(0) + vigour * (rotations - rotations.mean(0))).as_matrix()
    posture = walker.posture + rng.normal(0, _PASS_POSTURE_SIGMA, walker.posture.shape)
    local[:, _UPPER_BODY] = Rotation.from_rotvec(posture).as_matrix() @ local[:, _UPPER_BODY]

    skeleton = walker.body.skeleton.scaled(_HEIGHT)
    root = interpolate(frames, np.arange(len(trial)), trial.root) * leg_length(skeleton)
    root[:, :2] = vigour * (root[:, :2] - root[:, :2].mean(0))
    turn = facing(np.radians(180 * number - trial.bearing()))
    world = turn @ skeleton.to_world(local)
    points = skeleton.points(root @ turn.T, world)
    return list(zip(points[:, : len(BONES)], world))


def _projection(position: np.ndarray, fill: float, roll: float = 0) -> np.ndarray:
    """(3, 4), of a camera at `position` (3,). In mid-path, the walker has the share `fill` of the picture's height."""
    to_walker = [0, 0, _HEIGHT / 2] - position
    focal = fill * _DRAWN_SIZE[1] * float(np.linalg.norm(to_walker)) / _HEIGHT
    rotation = facing(np.array(roll)) @ looking(to_walker)
    return centred_intrinsics(*_DRAWN_SIZE, focal) @ rotation @ np.c_[np.eye(3), -position]


def _in_a_room(
    stage: Stage, projection: np.ndarray, position: np.ndarray, wall: float, rng: np.random.Generator
) -> Callable[[Pose], np.ndarray]:
    """Puts up a wall, and gives what draws a pose before it. What a lamp cannot see behind the figure is in shadow."""
    paint = textures.surface(rng, rng.choice([0, 0, 10])) // 2 + rng.integers(50, 127, dtype=np.uint8)
    stage.add_box(np.array([[-20, wall, 0], [20, wall, 10]]), paint, tile=8, axes=[1])
    stage.casts_shadow = False
    lamp = np.array([rng.uniform(-2.5, 2.5), -rng.uniform(2.5, 5), rng.uniform(0.7, 2.2)])
    from_lamp = _projection(lamp, fill=0.5)
    seen = _surface_points(projection, position, wall) @ from_lamp[:, :3].T + from_lamp[:, 3]
    in_lamps_view = (seen[..., :2] / seen[..., 2:]).astype("f4")
    empty = stage.draw(projection)
    empty_from_lamp = stage.draw(from_lamp)
    darkness = rng.uniform(0.25, 0.6)
    softness = rng.uniform(1, 4)  # pixels

    def draw(pose: Pose) -> np.ndarray:
        picture = stage.draw(projection, pose)
        blocked = (stage.draw(from_lamp, pose) != empty_from_lamp).any(-1).astype("f4")
        shadow = cv2.GaussianBlur(cv2.remap(blocked, in_lamps_view, None, cv2.INTER_LINEAR), (0, 0), softness)
        shadow[(picture != empty).any(-1)] = 0
        return (picture * (1 - darkness * shadow[..., None])).astype(np.uint8)

    return draw


def _surface_points(projection: np.ndarray, position: np.ndarray, wall: float) -> np.ndarray:
    """(height, width, 3): the point of the floor or the wall that each pixel shows."""
    rows, columns = np.indices(_DRAWN_SIZE[::-1])
    rays = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(projection[:, :3]).T
    to_wall = (wall - position[1]) / rays[..., 1]
    to_floor = position[2] / (-rays[..., 2]).clip(1e-9)
    return position + rays * np.minimum(to_wall, to_floor)[..., None]


def _write_grey(pictures: list[np.ndarray], video: Path, rng: np.random.Generator) -> None:
    """With a cheap camera's blur and noise."""
    blur = rng.uniform(0.6, 1.2)  # drawn pixels
    greys = []
    for picture in pictures:
        blurred = cv2.GaussianBlur(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (0, 0), blur)
        grey = cv2.resize(blurred, _SIZE, interpolation=cv2.INTER_AREA) + rng.normal(0, _NOISE_LEVELS, _SIZE[::-1])
        greys.append(grey.clip(0, 255).astype(np.uint8))
    encode(greys, _RATE, video, crf=20)
