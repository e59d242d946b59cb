"""Whole clips with known truth: a video, its camera and the true joints."""

from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.camera.file import write_camera
from footfall.core.camera.model import Camera, centred_lens
from footfall.core.geometry import looking
from footfall.core.humanoid import BONES, POINTS
from footfall.core.signals import smooth

from . import textures
from .body import random_body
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
    move: str = "still"
    calm: bool = True  # a plain room, or one of random paint
    camouflaged: bool = False
    quality: int = 22  # H.264's constant rate factor
    oversampling: int = 2


def film(trial: Trial, frames: slice, shot: Shot, stem: Path) -> None:
    """Writes `stem` with the endings .mp4, .camera.json and .truth.npz."""
    rng = np.random.default_rng(shot.seed)
    body = random_body(rng)
    skeleton = body.skeleton.scaled(shot.height)
    root = trial.root[frames] * leg_length(skeleton)
    root[:, :2] -= (root.min(0) + root.max(0))[:2] / 2
    world = skeleton.to_world(Rotation.from_quat(trial.rotations[frames]).as_matrix())
    points, camera = skeleton.points(root, world), _camera(root, shot, rng)
    write_camera(camera, Path(f"{stem}.camera.json"))
    truth = {"joints": points.astype("f4"), "rotations": world.astype("f2"), "contacts": trial.contacts[frames] > 0.5}
    np.savez_compressed(f"{stem}.truth.npz", names=POINTS, height=shot.height, fps=FPS, **truth)

    fine, index = shot.oversampling, np.arange(len(root))
    large = shot.size[0] * fine, shot.size[1] * fine
    stage = Stage(dress(body, shot.height, rng), large, abs(camera.places).max() + 2.5, rng, shot.calm)
    if shot.camouflaged:
        stage.camouflage(textures.blotches(rng))
    lens = centred_lens(*large, camera.lenses[0, 0, 0] * fine)
    with av.open(f"{stem}.mp4", "w") as container:
        stream = container.add_stream("libx264", FPS, options={"crf": str(shot.quality), "preset": "fast"})
        stream.width, stream.height = shot.size
        for turn, place, heads, turns in zip(camera.turns_at(index), camera.places_at(index), points, world):
            picture = stage.draw(lens @ turn @ np.c_[np.eye(3), -place], heads[: len(BONES)], turns)
            picture = cv2.resize(picture, shot.size, interpolation=cv2.INTER_AREA)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())


def _camera(root: np.ndarray, shot: Shot, rng: np.random.Generator) -> Camera:
    heading = np.radians(shot.heading)
    places = np.array([[shot.distance * np.sin(heading), -shot.distance * np.cos(heading), shot.rise]])
    targets = np.array([[0, 0, 0.52 * shot.height]])
    if shot.move != "still":
        targets = targets + smooth(root, 10) * [1, 1, 0]
    if shot.move == "follow":
        places = places + targets * [1, 1, 0]
    if shot.move == "handheld":
        targets = targets + 0.15 * smooth(rng.normal(size=root.shape), 4)
        places = places + 0.08 * smooth(rng.normal(size=root.shape), 12)
    focal = max(shot.size) / 2 / np.tan(np.radians(shot.lens / 2))
    return Camera(*shot.size, centred_lens(*shot.size, focal)[None], np.zeros(5), looking(targets - places), places)
