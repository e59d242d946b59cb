"""Reading BVH files of any hierarchy."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ..base.errors import FootfallError
from ..base.files import read_text
from ..model.skeleton import BoneAnimation, Skeleton

MAX_BYTES, MAX_JOINTS = 200_000_000, 1000


def read_bvh(path: Path) -> BoneAnimation:
    """In the file's own axes and units."""
    return parse_bvh(read_text(path, MAX_BYTES), path)


def parse_bvh(text: str, name: object) -> BoneAnimation:
    lines = (
        words
        for line in text.replace("\0", "").replace("{", "\n{\n").replace("}", "\n}\n").splitlines()
        if (words := line.split())
    )
    try:
        skeleton, channels = _hierarchy(lines)
        count, seconds = int(next(lines)[-1].rpartition(":")[2]), float(next(lines)[-1].rpartition(":")[2])
        values = np.array([word for words in lines for word in words], float)
        if len(values) != count * sum(map(len, channels)):
            raise ValueError(f"it states {count} frames of {sum(map(len, channels))} numbers, and has {len(values)}")
        if not (np.isfinite(values).all() and np.isfinite(skeleton.offsets).all() and count and 1e-4 < seconds < 10):
            raise ValueError("it has no frames, or a number that cannot be")
        return BoneAnimation(
            skeleton, 1 / seconds, *_posed(skeleton, channels, iter(values.reshape(count, -1).T), count)
        )
    except (ValueError, LookupError, StopIteration) as error:
        cause = error if isinstance(error, ValueError) else "its hierarchy is incomplete"
        raise FootfallError(f"{name}: not a BVH file that can be read ({cause})") from error


def _hierarchy(lines: Iterator[list[str]]) -> tuple[Skeleton, list[list[str]]]:
    names: list[str] = []
    offsets: dict[int, np.ndarray] = {}
    tails: dict[int, np.ndarray] = {}
    parents, channels, open_joints, in_end_site = [], {}, [-1], False
    for keyword, *rest in lines:
        match keyword.upper():
            case "ROOT" | "JOINT":
                if len(names) == MAX_JOINTS or (names and len(open_joints) == 1):
                    raise ValueError(f"it has several roots, or over {MAX_JOINTS} joints")
                parents.append(open_joints[-1])
                open_joints.append(len(names))
                names.append(" ".join(rest))
            case "END":
                in_end_site = True
            case "OFFSET":
                (tails if in_end_site else offsets)[open_joints[-1]] = np.array(rest, float).reshape(3)
            case "CHANNELS":
                channels[open_joints[-1]] = own = [channel.upper() for channel in rest[1:]]
                if unknown := [channel for channel in own if not re.fullmatch("[XYZ](POSITION|ROTATION)", channel)]:
                    raise ValueError(f"{names[open_joints[-1]]} has the unknown channel {unknown[0][:40]!r}")
            case "}" if in_end_site:
                in_end_site = False
            case "}":
                open_joints.pop()
            case "MOTION":
                break
    joints = range(len(names))
    ends = [tails.get(joint, offsets[parents.index(joint)] if joint in parents else np.zeros(3)) for joint in joints]
    places = np.array([offsets[joint] for joint in joints] or offsets[0])
    skeleton = Skeleton(tuple(names), np.array(parents), places, np.array(ends), np.zeros_like(places))
    return skeleton, [channels.get(joint, []) for joint in joints]


def _posed(
    skeleton: Skeleton, channels: list[list[str]], columns: Iterator[np.ndarray], count: int
) -> tuple[np.ndarray, np.ndarray]:
    heads, local = np.tile(skeleton.offsets, (count, 1, 1)), np.tile(np.eye(3), (count, len(channels), 1, 1))
    for joint, own in enumerate(channels):
        for channel, column in zip(own, columns):
            if channel[1:] == "POSITION":
                heads[:, joint, "XYZ".index(channel[0])] = column
            elif channel[1:] == "ROTATION":
                local[:, joint] @= Rotation.from_euler(channel[0], column[:, None], degrees=True).as_matrix()
    world = skeleton.to_world(local)
    for joint, parent in enumerate(skeleton.parents[1:], 1):
        heads[:, joint] = heads[:, parent] + (world[:, parent] @ heads[:, joint, :, None])[..., 0]
    return heads, world
