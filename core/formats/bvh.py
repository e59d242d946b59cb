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

_Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])  # on the right of row vectors


def write_bvh(motion: Motion, path: Path) -> None:
    write_bytes(path, bvh_bytes(motion))


def bvh_bytes(motion: Motion) -> bytes:
    order: list[int] = []
    lines = ["HIERARCHY", *_joint(motion.skeleton, 0, order), "MOTION"]
    lines += [f"Frames: {len(motion.root)}", f"Frame Time: {1 / motion.fps:.9f}"]
    channels = np.hstack([100 * motion.root @ _Y_UP, *(_angles(motion.rotations[:, bone]) for bone in order)])
    text = io.StringIO()
    np.savetxt(text, channels, "%.4f", header="\n".join(lines), comments="")
    return text.getvalue().encode()


def _angles(quaternions: np.ndarray) -> np.ndarray:
    turns = scipy.spatial.transform.Rotation.from_quat(np.c_[quaternions[:, :3] @ _Y_UP, quaternions[:, 3]])
    return continuous_angles(turns.as_euler("ZXY", degrees=True, suppress_warnings=True))


def _joint(skeleton: Skeleton, bone: int, order: list[int]) -> Iterator[str]:
    order.append(bone)
    children = np.flatnonzero(skeleton.parents[: skeleton.bone_count] == bone).tolist()
    yield from (f"{'JOINT' if bone else 'ROOT'} {'_'.join(skeleton.names[bone].split())}", "{")
    yield "\t" + _offset(skeleton.offsets[bone] if bone else np.zeros(3))
    yield f"\tCHANNELS {'3' if bone else '6 Xposition Yposition Zposition'} Zrotation Xrotation Yrotation"
    for child in children:
        yield from ("\t" + line for line in _joint(skeleton, child, order))
    if not children:
        yield from ("\tEnd Site", "\t{", "\t\t" + _offset(skeleton.tails[bone]), "\t}")
    yield "}"


def _offset(metres: np.ndarray) -> str:
    return "OFFSET " + " ".join(f"{value:.4f}" for value in 100 * metres @ _Y_UP)
