"""BVH, in centimetres with Y up."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scipy

from ..base.files import write_bytes
from ..base.signals import continuous_angles
from ..model.motion import Motion
from ..model.skeleton import Skeleton

_Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])  # from Z up; it multiplies row vectors on the right
_CENTIMETRES = 100  # in a metre
_ROTATION_CHANNELS = "Zrotation Xrotation Yrotation"
_POSITION_CHANNELS = "Xposition Yposition Zposition"


def write_bvh(motion: Motion, path: Path) -> None:
    write_bytes(path, bvh_bytes(motion))


def bvh_bytes(motion: Motion) -> bytes:
    skeleton = motion.skeleton
    header = ["HIERARCHY", *_joint_lines(skeleton, 0), "MOTION"]
    header += [f"Frames: {len(motion.root)}", f"Frame Time: {1 / motion.fps:.9f}"]
    angles = [_euler_angles(motion.rotations[:, bone]) for bone in _depth_first(skeleton, 0)]
    channels = np.hstack([_CENTIMETRES * motion.root @ _Y_UP, *angles])
    text = io.BytesIO()
    np.savetxt(text, channels, "%.4f", header="\n".join(header), comments="", encoding="utf-8")
    return text.getvalue()


def _euler_angles(quaternions: np.ndarray) -> np.ndarray:
    """Degrees (frames, 3) about Z, X and Y, without jumps, of quaternions (frames, 4)."""
    rotations = scipy.spatial.transform.Rotation.from_quat(np.c_[quaternions[:, :3] @ _Y_UP, quaternions[:, 3]])
    return continuous_angles(rotations.as_euler("ZXY", degrees=True, suppress_warnings=True))


def _children(skeleton: Skeleton, bone: int) -> list[int]:
    return np.flatnonzero(skeleton.parents[: skeleton.bone_count] == bone).tolist()


def _depth_first(skeleton: Skeleton, bone: int) -> Iterator[int]:
    """This bone and all below it, in the order of the file."""
    yield bone
    for child in _children(skeleton, bone):
        yield from _depth_first(skeleton, child)


def _joint_lines(skeleton: Skeleton, bone: int) -> Iterator[str]:
    """Of this bone and all below it."""
    name = "_".join(skeleton.names[bone].split())
    if bone == 0:
        yield f"ROOT {name}"
        body = [_offset_line(np.zeros(3)), f"CHANNELS 6 {_POSITION_CHANNELS} {_ROTATION_CHANNELS}"]
    else:
        yield f"JOINT {name}"
        body = [_offset_line(skeleton.offsets[bone]), f"CHANNELS 3 {_ROTATION_CHANNELS}"]
    children = _children(skeleton, bone)
    for child in children:
        body += _joint_lines(skeleton, child)
    if not children:
        body += ["End Site", *_in_braces([_offset_line(skeleton.tails[bone])])]
    yield from _in_braces(body)


def _in_braces(lines: list[str]) -> list[str]:
    return ["{", *(f"\t{line}" for line in lines), "}"]


def _offset_line(metres: np.ndarray) -> str:
    """Of a vector (3,) with Z up."""
    return "OFFSET " + " ".join(f"{value:.4f}" for value in _CENTIMETRES * metres @ _Y_UP)
