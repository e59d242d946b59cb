"""Whole clips with known truth: a video, its camera and the true joints."""

from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import facing, looking
from footfall.core.base.signals import smooth
from footfall.core.formats.camera_json import write_camera
from footfall.core.model.camera import Camera, centred_intrinsics
from footfall.core.model.humanoid import BONES, POINTS

from . import textures
from .body import Body, random_body
from .mocap import FPS, Trial, leg_length
from .stage import Stage
from .wardrobe import dress

CAMERA_MOVES = "still", "pan", "handheld", "follow"


@dataclass(frozen=True)
class Shot:
    seed: int = 0  # picks the body, clothes, room and light
    height: float = 1.72
    size: tuple[int, int] = 1280, 720
    lens: float = 60  # degrees across the long side
    distance: float = 4.5
    heading: float = 0  # degrees around the middle of the path; at 0 the camera looks along +Y
    rise: float = 1.4
    aim: float = 0.52  # the height that it looks at, in the person's
    move: str = "still"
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
    height: float = 1.72
    heading: float = 0  # degrees by which the path is turned
    place: tuple[float, float] = 0, 0  # of its middle
    hands: str = ""  # one of `gestures.GESTURES`; by default they are relaxed
    shown: bool = True
    outfit: int | None = None  # a seed for other clothes on the same body


def film(trial: Trial, frames: slice, shot: Shot, stem: Path) -> None:
    film_scene([Part(trial, frames, shot.seed, shot.height)], shot, stem)


def film_scene(parts: list[Part], shot: Shot, stem: Path) -> None:
    """Writes `stem` with the endings .mp4, .camera.json and .truth.npz. The truth's `others` are all but the first."""
    generators = [np.random.default_rng(part.seed) for part in parts]
    bodies = [random_body(rng) for rng in generators]
    points, worlds = zip(*(_performed(part, body) for part, body in zip(parts, bodies)))
    camera, first = _camera(points[0][:, 0], shot, generators[0]), parts[0]
    write_camera(camera, Path(f"{stem}.camera.json"))
    truth = {
        "joints": points[0].astype("f4"),
        "rotations": worlds[0].astype("f2"),
        "contacts": first.trial.contacts[first.frames] > 0.5,
    }
    truth |= {"others": np.array(points[1:], "f4")} if len(parts) > 1 else {}
    np.savez_compressed(f"{stem}.truth.npz", names=POINTS, height=first.height, fps=FPS, **truth)

    fine, index = shot.oversampling, np.arange(len(points[0]))
    large = shot.size[0] * fine, shot.size[1] * fine
    figures = [
        dress(body, part.height, rng if part.outfit is None else np.random.default_rng(part.outfit), hands=part.hands)
        for part, body, rng in zip(parts, bodies, generators)
    ]
    room = generators[0] if shot.seed == first.seed else np.random.default_rng(shot.seed)
    stage = Stage(figures, large, abs(camera.positions).max() + 2.5, room, shot.calm)
    if shot.camouflaged:
        stage.camouflage(textures.blotches(room))
    stage.casts_shadow &= not shot.wall_shadow
    lens = centred_intrinsics(*large, camera.intrinsics[0, 0, 0] * fine)
    with av.open(f"{stem}.mp4", "w") as container:
        stream = container.add_stream("libx264", FPS, options={"crf": str(shot.quality), "preset": "fast"})
        stream.width, stream.height = shot.size
        for frame, turn, place in zip(index, camera.rotations_at(index), camera.positions_at(index)):
            poses = [
                (own[frame, : len(BONES)], world[frame]) if part.shown else None
                for part, own, world in zip(parts, points, worlds)
            ]
            picture = cv2.resize(
                _drawn(stage, lens @ turn @ np.c_[np.eye(3), -place], poses, shot.wall_shadow),
                shot.size,
                interpolation=cv2.INTER_AREA,
            )
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())


def _drawn(stage: Stage, projection: np.ndarray, poses: list, wall_shadow: bool) -> np.ndarray:
    picture = stage.draw(projection, *poses)
    if not wall_shadow:
        return picture
    figure, (height, width) = (picture != stage.draw(projection)).any(-1), picture.shape[:2]
    thrown = cv2.getRotationMatrix2D((0.25 * width, 0.75 * height), 0, 1.15)
    shadow = cv2.blur(cv2.warpAffine(figure.astype("f4"), thrown, (width, height)), (5, 5))
    return (picture * (1 - 0.5 * shadow * ~figure)[..., None]).astype(np.uint8)


def _performed(part: Part, body: Body) -> tuple[np.ndarray, np.ndarray]:
    """The points and the bones' rotations, in the world."""
    skeleton, turn = body.skeleton.scaled(part.height), facing(np.radians(part.heading))
    root = part.trial.root[part.frames] * leg_length(skeleton)
    root[:, :2] -= (root.min(0) + root.max(0))[:2] / 2
    world = turn @ skeleton.to_world(Rotation.from_quat(part.trial.rotations[part.frames]).as_matrix())
    return skeleton.points(root @ turn.T + [*part.place, 0], world), world


def _camera(root: np.ndarray, shot: Shot, rng: np.random.Generator) -> Camera:
    heading = np.radians(shot.heading)
    places = np.array([[shot.distance * np.sin(heading), -shot.distance * np.cos(heading), shot.rise]])
    targets = np.array([[0, 0, shot.aim * shot.height]])
    if shot.move != "still":
        targets = targets + smooth(root, 10) * [1, 1, 0]
    if shot.move == "follow":
        places = places + targets * [1, 1, 0]
    if shot.move == "handheld":
        targets = targets + 0.15 * smooth(rng.normal(size=root.shape), 4)
        places = places + 0.08 * smooth(rng.normal(size=root.shape), 12)
    focal = max(shot.size) / 2 / np.tan(np.radians(shot.lens / 2))
    return Camera(
        *shot.size, centred_intrinsics(*shot.size, focal)[None], np.zeros(5), looking(targets - places), places
    )
