"""Whole clips with known truth: a video, its camera and the true joints. Lengths are in metres."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from footfall.core.base.geometry import facing, looking
from footfall.core.base.signals import smooth
from footfall.core.formats.camera_json import write_camera
from footfall.core.model.camera import Camera, centred_intrinsics
from footfall.core.model.humanoid import BONES, DEFAULT_HEIGHT, POINTS

from . import textures
from .body import Body, random_body
from .stage import Pose, Stage
from .trials import FPS, Trial, leg_length
from .videos import encode
from .wardrobe import dress

_ROOM_BEYOND_CAMERA = 2.5
_AIM_SMOOTHING = 10  # frames by which a camera that pans lags
_HANDHELD_AIM = 0.15  # the size of the noise, before it is smoothed
_HANDHELD_SWAY = 0.08
_WALL_SHADOW_SIZE = 1.15  # times the figure's
_WALL_SHADOW_DARKNESS = 0.5


@dataclass(frozen=True)
class Shot:
    seed: int = 0  # picks the body, clothes, room and light
    height: float = DEFAULT_HEIGHT
    size: tuple[int, int] = 1280, 720
    lens: float = 60  # degrees across the long side
    distance: float = 4.5
    heading: float = 0  # degrees around the middle of the path; at 0 the camera looks along +Y
    rise: float = 1.4  # the camera's height
    aim: float = 0.52  # the height that it looks at, in the person's
    move: str = "still"  # or "pan", "handheld" or "follow"
    calm: bool = True  # a plain room, or one of random paint
    camouflaged: bool = False
    wall_shadow: bool = False  # a large one, as from a lamp beside the camera
    quality: int = 22  # H.264's constant rate factor
    oversampling: int = 2


@dataclass(frozen=True)
class Part:
    """One person's, in a scene."""

    trial: Trial
    frames: slice
    seed: int  # picks the body and clothes
    height: float = DEFAULT_HEIGHT
    heading: float = 0  # degrees by which the path is turned
    place: tuple[float, float] = 0, 0  # of its middle
    hands: str = ""  # one of `gestures.GESTURES`; by default they are relaxed
    shown: bool = True
    outfit: int | None = None  # a seed for other clothes on the same body


@dataclass(frozen=True)
class Performer:
    part: Part
    rng: np.random.Generator
    body: Body
    points: np.ndarray  # (frames, POINTS, 3)
    world: np.ndarray  # (frames, BONES, 3, 3)

    def pose(self, frame: int) -> Pose | None:
        return (self.points[frame, : len(BONES)], self.world[frame]) if self.part.shown else None


def film(trial: Trial, frames: slice, shot: Shot, stem: Path) -> None:
    film_scene([Part(trial, frames, shot.seed, shot.height)], shot, stem)


def film_scene(parts: list[Part], shot: Shot, stem: Path) -> None:
    """Writes `stem` with the endings .camera.json, .truth.npz and, last, .mp4."""
    performers = [cast(part) for part in parts]
    camera = place_camera(performers[0].points[:, 0], shot, performers[0].rng)
    stem.parent.mkdir(parents=True, exist_ok=True)
    video = Path(f"{stem}.mp4")
    video.unlink(missing_ok=True)  # it would not match the new truth
    write_camera(camera, Path(f"{stem}.camera.json"))
    _write_truth(performers, Path(f"{stem}.truth.npz"))
    write_video(performers, camera, shot, video)


def write_video(performers: list[Performer], camera: Camera, shot: Shot, video: Path, fps: int = FPS) -> None:
    """A picture for each of the performers' poses."""
    encode(_pictures(performers, camera, shot), fps, video, crf=shot.quality)


def cast(part: Part) -> Performer:
    rng = np.random.default_rng(part.seed)
    body = random_body(rng)
    skeleton = body.skeleton.scaled(part.height)
    trial = part.trial[part.frames]
    root = trial.root * leg_length(skeleton)
    root[:, :2] -= (root.min(0) + root.max(0))[:2] / 2
    turn = facing(np.radians(part.heading))
    world = turn @ trial.world_rotations(skeleton)
    return Performer(part, rng, body, skeleton.points(root @ turn.T + [*part.place, 0], world), world)


def _write_truth(performers: list[Performer], path: Path) -> None:
    first, *others = performers
    truth: dict[str, Any] = {
        "joints": first.points.astype("f4"),
        "rotations": first.world.astype("f2"),
        "contacts": first.part.trial.contacts[first.part.frames] > 0.5,
    }
    if others:
        truth["others"] = np.array([other.points for other in others], "f4")
    np.savez_compressed(path, names=POINTS, height=first.part.height, fps=FPS, **truth)


def place_camera(root: np.ndarray, shot: Shot, rng: np.random.Generator) -> Camera:
    """For somebody whose hips follow `root` (frames, 3)."""
    bearing = np.radians(shot.heading)
    positions = np.array([[shot.distance * np.sin(bearing), -shot.distance * np.cos(bearing), shot.rise]])
    targets = np.array([[0, 0, shot.aim * shot.height]])
    if shot.move != "still":
        targets = targets + smooth(root, _AIM_SMOOTHING) * [1, 1, 0]
    if shot.move == "follow":
        positions = positions + targets * [1, 1, 0]
    if shot.move == "handheld":
        targets = targets + _HANDHELD_AIM * smooth(rng.normal(size=root.shape), 4)
        positions = positions + _HANDHELD_SWAY * smooth(rng.normal(size=root.shape), 12)
    focal = max(shot.size) / 2 / np.tan(np.radians(shot.lens / 2))
    return Camera(
        *shot.size,
        intrinsics=centred_intrinsics(*shot.size, focal)[None],
        distortion=np.zeros(5),
        rotations=looking(targets - positions),
        positions=positions,
    )


def _stage(performers: list[Performer], size: tuple[int, int], reach: float, shot: Shot) -> Stage:
    figures = []
    for performer in performers:
        part = performer.part
        wardrobe_rng = performer.rng if part.outfit is None else np.random.default_rng(part.outfit)
        figures.append(dress(performer.body, part.height, wardrobe_rng, hands=part.hands))
    first = performers[0]
    room_rng = first.rng if shot.seed == first.part.seed else np.random.default_rng(shot.seed)
    stage = Stage(figures, size, reach, room_rng, shot.calm)
    if shot.camouflaged:
        stage.camouflage(textures.blotches(room_rng))
    if shot.wall_shadow:
        stage.casts_shadow = False
    return stage


def _pictures(performers: list[Performer], camera: Camera, shot: Shot) -> Iterator[np.ndarray]:
    large = shot.size[0] * shot.oversampling, shot.size[1] * shot.oversampling
    stage = _stage(performers, large, abs(camera.positions).max() + _ROOM_BEYOND_CAMERA, shot)
    intrinsics = centred_intrinsics(*large, camera.intrinsics[0, 0, 0] * shot.oversampling)
    frames = np.arange(len(performers[0].points))
    for frame, rotation, position in zip(frames, camera.rotations_at(frames), camera.positions_at(frames)):
        projection = intrinsics @ rotation @ np.c_[np.eye(3), -position]
        picture = stage.draw(projection, *(performer.pose(frame) for performer in performers))
        if shot.wall_shadow:
            picture = _with_wall_shadow(picture, empty_room=stage.draw(projection))
        yield cv2.resize(picture, shot.size, interpolation=cv2.INTER_AREA)


def _with_wall_shadow(picture: np.ndarray, empty_room: np.ndarray) -> np.ndarray:
    """The figure's outline, enlarged about a point at the lower left, darkens the room."""
    figure = (picture != empty_room).any(-1)
    height, width = figure.shape
    enlargement = cv2.getRotationMatrix2D((0.25 * width, 0.75 * height), 0, _WALL_SHADOW_SIZE)
    shadow = cv2.blur(cv2.warpAffine(figure.astype("f4"), enlargement, (width, height)), (5, 5))
    shadow[figure] = 0
    return (picture * (1 - _WALL_SHADOW_DARKNESS * shadow)[..., None]).astype(np.uint8)
