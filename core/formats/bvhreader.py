"""Reading BVH files of any hierarchy."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ..base.errors import FootfallError
from ..base.files import read_text
from ..model.skeleton import BoneAnimation, Skeleton

MAX_BYTES = 200_000_000
MAX_JOINTS = 1000
_FRAME_SECONDS = 1e-4, 10  # the shortest and the longest
_LONGEST_QUOTE = 40  # characters of the file in a refusal
_NO_PARENT = -1

Lines = Iterator[list[str]]  # the words of each line that has any


@dataclass
class _Joint:
    name: str
    parent: int
    offset: np.ndarray | None = None  # (3,) from its parent
    end_site: np.ndarray | None = None  # (3,) from itself
    channels: list[str] = field(default_factory=list)  # in upper case


def read_bvh(path: Path) -> BoneAnimation:
    """In the file's own axes and units."""
    return parse_bvh(read_text(path, MAX_BYTES), path)


def parse_bvh(text: str, name: object) -> BoneAnimation:
    """`name` is what a refusal calls the file."""
    text = text.replace("\0", "").replace("{", "\n{\n").replace("}", "\n}\n")
    lines = filter(None, (line.split() for line in text.splitlines()))
    try:
        joints = _read_hierarchy(lines)
        skeleton = _skeleton(joints)
        values, fps = _read_motion(lines, channel_count=sum(len(joint.channels) for joint in joints))
        return BoneAnimation(skeleton, fps, *_posed(skeleton, joints, values))
    except (ValueError, LookupError, StopIteration) as error:
        cause = error if isinstance(error, ValueError) else "its hierarchy is incomplete"
        raise FootfallError(f"{name}: not a BVH file that can be read ({cause})") from error


def _read_hierarchy(lines: Lines) -> list[_Joint]:
    """Up to the word MOTION."""
    joints: list[_Joint] = []
    unclosed: list[int] = []  # the joints within whose braces we are
    in_end_site = False
    for keyword, *words in lines:
        match keyword.upper():
            case "ROOT" | "JOINT":
                if len(joints) == MAX_JOINTS or (joints and not unclosed):
                    raise ValueError(f"it has several roots, or over {MAX_JOINTS} joints")
                joints.append(_Joint(" ".join(words), parent=unclosed[-1] if unclosed else _NO_PARENT))
                unclosed.append(len(joints) - 1)
            case "END":
                in_end_site = True
            case "OFFSET" if in_end_site:
                joints[unclosed[-1]].end_site = np.array(words, float).reshape(3)
            case "OFFSET":
                joints[unclosed[-1]].offset = np.array(words, float).reshape(3)
            case "CHANNELS":
                joint = joints[unclosed[-1]]
                joint.channels = [word.upper() for word in words[1:]]
                _check_channels(joint)
            case "}" if in_end_site:
                in_end_site = False
            case "}" if unclosed:
                unclosed.pop()
            case "MOTION":
                break
    return joints


def _check_channels(joint: _Joint) -> None:
    for channel in joint.channels:
        if not re.fullmatch("[XYZ](POSITION|ROTATION)", channel):
            raise ValueError(f"{joint.name} has the unknown channel {channel[:_LONGEST_QUOTE]!r}")


def _skeleton(joints: list[_Joint]) -> Skeleton:
    """A bone ends at its end site, or else at its first child."""
    if not joints or any(joint.offset is None for joint in joints):
        raise ValueError("its hierarchy is incomplete")
    parents = [joint.parent for joint in joints]
    offsets = np.array([joint.offset for joint in joints])
    tails = np.zeros_like(offsets)
    for index, joint in enumerate(joints):
        if joint.end_site is not None:
            tails[index] = joint.end_site
        elif index in parents:
            tails[index] = offsets[parents.index(index)]
    if not np.isfinite(offsets).all():
        raise ValueError("it has an offset that is no finite number")
    return Skeleton(tuple(joint.name for joint in joints), np.array(parents), offsets, tails, np.zeros_like(offsets))


def _read_motion(lines: Lines, channel_count: int) -> tuple[np.ndarray, float]:
    """The values (frames, channels), and the frame rate."""
    frame_count = int(_after_colon(next(lines)))
    frame_seconds = float(_after_colon(next(lines)))
    values = np.fromiter(map(float, chain.from_iterable(lines)), float)
    if len(values) != frame_count * channel_count:
        raise ValueError(f"it states {frame_count} frames of {channel_count} numbers, and has {len(values)}")
    if not (frame_count and np.isfinite(values).all() and _FRAME_SECONDS[0] < frame_seconds < _FRAME_SECONDS[1]):
        raise ValueError("it has no frames, or a number that is out of range")
    return values.reshape(frame_count, -1), 1 / frame_seconds


def _after_colon(words: list[str]) -> str:
    return words[-1].rpartition(":")[2]


def _posed(skeleton: Skeleton, joints: list[_Joint], values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The heads (frames, joints, 3) and rotations (frames, joints, 3, 3) in the world, of values (frames, channels)."""
    heads = np.tile(skeleton.offsets, (len(values), 1, 1))  # each from its parent, at first
    local = np.tile(np.eye(3), (len(values), len(joints), 1, 1))
    channels = [(index, channel) for index, joint in enumerate(joints) for channel in joint.channels]
    for (index, channel), column in zip(channels, values.T):
        axis = channel[0]
        if channel.endswith("POSITION"):
            heads[:, index, "XYZ".index(axis)] = column
        else:
            local[:, index] @= Rotation.from_euler(axis, column[:, None], degrees=True).as_matrix()
    world = skeleton.to_world(local)
    for index, parent in enumerate(skeleton.parents[1:], 1):
        heads[:, index] = heads[:, parent] + (world[:, parent] @ heads[:, index, :, None])[..., 0]
    return heads, world
