"""Pictures of a performance, spoiled as a camera spoils them, and what the pose network reads in them."""

from dataclasses import asdict, dataclass

import cv2
import numpy as np

from footfall.core.base.geometry import looking, unit
from footfall.core.footage import Picture
from footfall.core.model.humanoid import BONES
from footfall.core.networks.protocol import Landmarker
from studio import textures
from studio.body import varied_body
from studio.stage import Stage
from studio.wardrobe import dress

from .cameras import camera_position
from .performance import Performance
from .repertoire import Repertoire

FRAMES = 72
_WINDOW = 1.6  # body heights across the picture, which follows the performer
_SIDES = {150: 0.04, 220: 0.1, 320: 0.86}  # pixels of that picture, and their chances
_MESH_GRAIN = 0.007  # body heights
_EVERY_FRAME_CHANCE = 0.25  # the other clips are read at half the rate, as most footage is
_CALM_ROOM_CHANCE = 0.6
_SHADOW_CHANCE = 0.15
_OBSTACLE_CHANCE = 0.12
_CROP_CHANCE = 0.05
_MOTION_BLUR_CHANCE = 0.1
_SHUTTER = 0.2  # frames, to either side
_LOST = 0.7  # radii of the body between the network's focus and the true one
_FOCUS_MARGIN = 1.15


@dataclass(frozen=True)
class _Sensor:
    blur: float  # sigma, in pixels
    noise: np.ndarray  # (2 * side, side, 3); each picture takes other rows of it
    jpeg_quality: int
    rows: int  # that are kept, from the top

    @classmethod
    def random(cls, side: int, rng: np.random.Generator) -> "_Sensor":
        return cls(
            blur=rng.uniform(0.5, 0.9),
            noise=rng.normal(0, rng.uniform(0, 3), (2 * side, side, 3)).astype("i2"),
            jpeg_quality=int(rng.integers(55, 95)),
            rows=int(side * rng.uniform(0.55, 0.75)) if rng.random() < _CROP_CHANCE else side,
        )

    def spoil(self, picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        first_row = rng.integers(len(picture))
        noise = self.noise[first_row : first_row + len(picture)]
        noisy = cv2.add(cv2.GaussianBlur(picture, (3, 3), self.blur), noise, dtype=cv2.CV_8U)
        packed = cv2.imencode(".jpg", noisy[: self.rows], [cv2.IMWRITE_JPEG_QUALITY, self.jpeg_quality])[1]
        return cv2.imdecode(packed, cv2.IMREAD_COLOR)


def record(repertoire: Repertoire, network: Landmarker, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The arrays of one clip, as `recordings.load_recordings` reads them."""
    body = varied_body(rng)
    performance = repertoire.perform(body.skeleton, FRAMES, rng)
    position = camera_position(performance, rng)
    side = int(rng.choice(list(_SIDES), p=list(_SIDES.values())))
    stage = Stage(
        [dress(body, 1, rng, grain=_MESH_GRAIN)],
        size=(side, side),
        reach=np.abs(position).max() + rng.uniform(2, 5),
        rng=rng,
        calm=rng.random() < _CALM_ROOM_CHANCE,
    )
    stage.casts_shadow = rng.random() < _SHADOW_CHANCE
    if rng.random() < _OBSTACLE_CHANCE:
        _add_obstacle(stage, performance, position, rng)
    sensor = _Sensor.random(side, rng)
    motion_blur = rng.random() < _MOTION_BLUR_CHANCE
    frames = np.arange(0, FRAMES, 1 if rng.random() < _EVERY_FRAME_CHANCE else 2)

    rays = []
    cues = []
    focus = None
    for frame in frames:
        points = performance.points[frame]
        to_pixels = _aimed_at(points[0] - position, side)
        projection = to_pixels @ np.c_[np.eye(3), -position]
        picture = sensor.spoil(_exposed(stage, projection, performance, frame, motion_blur), rng)

        true_focus = _true_focus(points, projection)
        radius = np.linalg.norm(true_focus[1] - true_focus[0])
        if focus is None or np.linalg.norm(focus - true_focus, axis=1).max() > _LOST * radius:
            focus = true_focus  # where a detector would have put it back
        reading = network.read(Picture.from_rgb(picture), focus)
        found = reading.presence > 0.5
        focus = reading.focus if found else None

        rays.append(unit(np.c_[reading.pixels, np.ones(len(reading.pixels))] @ np.linalg.inv(to_pixels).T))
        inside = reading.pixels[:, 1] < len(picture)
        cues.append(np.where(found, np.c_[reading.visibility, reading.sharpness, reading.depth, inside], np.nan))
    arrays = asdict(performance) | {"camera": position, "frames": frames, "rays": rays, "cues": cues}
    return {name: np.asarray(values, "f4") for name, values in arrays.items()} | {
        "network": np.array(network.spec.name)
    }


def _aimed_at(towards: np.ndarray, side: int) -> np.ndarray:
    """K R (3, 3) of a camera whose picture is `_WINDOW` wide at the end of this vector."""
    focal = side * np.linalg.norm(towards) / _WINDOW
    return np.array([[focal, 0, side / 2], [0, focal, side / 2], [0, 0, 1]]) @ looking(towards)


def _exposed(stage: Stage, projection: np.ndarray, performance: Performance, frame: int, blur: bool) -> np.ndarray:
    heads = performance.points[:, : len(BONES)]
    if not (blur and frame):
        return stage.draw(projection, (heads[frame], performance.world[frame]))
    pictures = []
    for shift in (-_SHUTTER, 0, _SHUTTER):
        pose = [values[frame] + shift * (values[frame] - values[frame - 1]) for values in (heads, performance.world)]
        pictures.append(stage.draw(projection, (pose[0], pose[1])))
    return np.mean(pictures, 0).astype(np.uint8)


def _true_focus(points: np.ndarray, projection: np.ndarray) -> np.ndarray:
    """Pixels (2, 2): the hips, and the point over the head on a circle around the body."""
    pixels = cv2.perspectiveTransform(points[None].astype(float), projection)[0]
    radius = _FOCUS_MARGIN * np.linalg.norm(pixels - pixels[0], axis=1).max()
    return np.array([pixels[0], pixels[0] + radius * unit(pixels[BONES.index("Neck")] - pixels[0])])


def _add_obstacle(stage: Stage, performance: Performance, camera: np.ndarray, rng: np.random.Generator) -> None:
    """A post or a low box between the camera and somewhere on the performer's path."""
    person = performance.points[rng.integers(FRAMES), 0]
    middle = (person + rng.uniform(0.2, 0.45) * (camera - person) + rng.normal(0, 0.08, 3))[:2]
    is_post = rng.random() < 0.6
    half_width = rng.uniform(0.01, 0.07) if is_post else rng.uniform(0.08, 0.2)
    top = 3 if is_post else rng.uniform(0.2, 0.5)
    corners = np.array([[*middle - half_width, 0], [*middle + half_width, top]])
    stage.add_box(corners, textures.surface(rng, 5), tile=2, axes=[0, 1, 2])
