"""What many tests share: the sample, known truth, and ways to make footage."""

from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np
from hypothesis import strategies
from scipy.spatial.transform import Rotation

from footfall.core.footage import Picture
from footfall.core.model.clip import Clip
from footfall.core.model.humanoid import BONES, LIMB_JOINTS, POINTS, humanoid

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests/data"
SAMPLE = ROOT / "sample_scenes/walk.mp4"
SAMPLE_CAMERA = SAMPLE.with_suffix(".camera.json")
CAMOUFLAGE = DATA / "camouflage.mp4"
LIMBS = [POINTS.index(name) for name in LIMB_JOINTS]
ANKLES = [POINTS.index("LeftFoot"), POINTS.index("RightFoot")]

generators = strategies.integers(0, 2**32).map(np.random.default_rng)


@cache
def truth(video=SAMPLE):
    return dict(np.load(video.with_suffix(".truth.npz")))


def true_skeleton():
    """The sample's, of height 1."""
    joints, world = truth()["joints"][0].astype(float), truth()["rotations"][0].astype(float)
    parents = humanoid(joints).parents
    offsets = np.einsum("pji,pj->pi", world[parents], joints - joints[parents]) / truth()["height"]
    offsets[0] = 0
    offsets[0, 2] = 0.015 - humanoid(offsets).rest_points()[:, 2].min()
    return humanoid(offsets)


def random_rotations(rng, frames, size=0.6):
    return Rotation.from_rotvec(rng.normal(0, size, (frames, len(BONES), 3)))


def distance(a, b):
    return np.linalg.norm(a - b, axis=-1)


def pose_error(points, true_points, align=False):
    """Mean metres between limb joints, each from its own hips; with `align`, after the best turn about Z."""
    a, b = (p[:, LIMBS] - p[:, :1] for p in (points, true_points))
    if align:
        a = Rotation.from_euler("z", np.angle(np.vdot(a[..., :2] @ [1, 1j], b[..., :2] @ [1, 1j]))).apply(a)
    return distance(a, b).mean()


@cache
def video_pictures(video):
    with av.open(str(video)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def sample_pictures():
    return video_pictures(SAMPLE)


def write_video(path, pictures, fps=30, times=None, rotation=0, pixel_aspect=1, keyframe_step=250):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(
            "libx264", fps, options={"crf": "16", "preset": "ultrafast", "g": str(keyframe_step)}
        )
        stream.height, stream.width = pictures[0].shape[:2]
        stream.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)
        if times is not None:
            stream.codec_context.time_base = Fraction(1, 600)
        if rotation:
            stream.set_display_rotation(rotation)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            if times is not None:
                frame.pts, frame.time_base = round(times[index] * 600), Fraction(1, 600)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def as_pictures(rgbs, fps=30):
    clip = Clip(Path("a.mp4"), *rgbs[0].shape[1::-1], fps, len(rgbs))
    return (Picture.from_rgb(rgb, index / fps, clip) for index, rgb in enumerate(rgbs))


def grey_pictures(count):
    """Picture n has the grey level 8 n."""
    return [np.full((48, 64, 3), 8 * index, np.uint8) for index in range(count)]


def dotted_walker(path, joints, parents, girths, fps=30, scale=130):
    """Side-on footage, over a dotted wall, of limbs covered in dots. `joints` are in body heights, and go along -Y."""
    rng = np.random.default_rng(0)
    wall = cv2.resize(rng.integers(60, 200, (60, 160), np.uint8), (640, 240), interpolation=cv2.INTER_CUBIC)
    flat = (joints[..., 1] - joints[..., 1].mean()) * -scale + 320 + 1j * (205 - scale * joints[..., 2])
    dots, pictures = rng.random((len(parents), 60, 3)), []
    for ends in flat:
        picture = wall.copy()
        for joint in np.argsort(-joints[0, 1:, 0]) + 1:  # the left side is the far one
            start, along, radius = ends[parents[joint]], ends[joint] - ends[parents[joint]], scale * girths[joint]
            for down, across, shade in dots[joint, : int(abs(along) * radius / 8) + 1]:
                at = 16 * (start + along * (down + 2j * (across - 0.5) * radius / (abs(along) + 1e-6)))
                cv2.circle(
                    picture, (int(at.real), int(at.imag)), int(16 * max(radius / 5, 2.5)), 255 * shade, -1, 16, 4
                )
        pictures.append(np.dstack([picture] * 3))
    return write_video(path, pictures, fps)


def walking(model, seconds=3, fps=30):
    """The joints (frames, joints, 3) of a model's mean walker, and their phases."""
    phases = np.arange(round(seconds * fps)) / fps / model.period
    return model.poses_at(phases)[:, 0] - np.outer(phases, [0, model.strides[0], 0])[:, None], phases


def phase_error(found, true):
    known = np.isfinite(found)
    return abs((found - true + 0.5)[known] % 1 - 0.5).mean()
