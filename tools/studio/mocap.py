"""The CMU training trials on Footfall's skeleton: levelled, with steady feet and known contacts."""

import csv
import tarfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from footfall.core.base.files import replacing
from footfall.core.base.signals import without_sign_jumps
from footfall.core.formats.bvhreader import parse_bvh
from footfall.core.model.humanoid import BONES, CONTACTS, POINTS, SIDES
from footfall.core.model.skeleton import Skeleton

from .body import random_body

FPS = 30
RESERVED_SUBJECTS = {5, 6, 8, 12, 35, 38, 47, 56, 86, 90, 94, 111, 113, 124, 127, 135}
HELD_OUT_SUBJECTS = {2, 16, 49, 74, 88, 143}  # nothing learns from them, so that our own renders can test
_CMU_NAMES = {"Spine": "LowerBack", "Spine1": "Spine", "Spine2": "Spine1", "Neck": "Neck1"}
_Y_UP_TO_Z_UP = Rotation.from_euler("x", 90, degrees=True)
# CMU's zero pose spreads the legs by 20 degrees and tilts the elbows' hinges by 30.
_REST_TO_CMU = {
    side + bone: Rotation.from_euler(axis, degrees * (out if axis == "y" else 1), degrees=True)
    for side, out in zip(SIDES, (1, -1))
    for axis, degrees, bones in (("y", -20, ("UpLeg", "Leg", "Foot", "ToeBase")), ("x", -30, ("Arm", "ForeArm")))
    for bone in bones
}
# CMU's spine stands behind the hip joints and MakeHuman's over them, so the same angles would stoop.
_REST_TO_CMU |= {
    bone: Rotation.from_euler("x", -degrees, degrees=True)
    for bone, degrees in dict(Hips=6, Spine=9, Spine1=10, Spine2=9, Neck=11, Head=15).items()
}
_TOUCHING = [POINTS.index(name) for name in CONTACTS]
_SOLES = _TOUCHING[:4]


@dataclass(frozen=True)
class Trial:
    name: str
    root: np.ndarray  # (frames, 3) in leg lengths, so that it suits any body
    rotations: np.ndarray  # (frames, bones, 4) local quaternions, x y z w, without sign jumps
    contacts: np.ndarray  # (frames, CONTACTS) from 0 to 1
    well_timed: bool  # sampled often enough, and at a known rate, to learn velocities from

    @property
    def subject(self) -> int:
        return int(self.name.partition("_")[0])


def leg_length(skeleton: Skeleton) -> float:
    return float(skeleton.offsets[0, 2])


def load_trials(mocap: Path) -> list[Trial]:
    """All trials that may be learned from. The first call converts them, which takes a minute or two."""
    cache = user_cache_path("footfall", ensure_exists=True) / "trials.npz"
    if not cache.exists() or cache.stat().st_mtime < Path(__file__).stat().st_mtime:
        trials = _convert_all(mocap)
        moving = {key: np.concatenate([getattr(t, key) for t in trials]) for key in ("root", "rotations", "contacts")}
        with replacing(cache) as scratch, scratch.open("wb") as file:
            ends = np.cumsum([len(trial.root) for trial in trials])
            np.savez(file, ends=ends, names=[t.name for t in trials], timed=[t.well_timed for t in trials], **moving)
    with np.load(cache) as data:
        parts = (np.split(data[key], data["ends"][:-1]) for key in ("root", "rotations", "contacts"))
        return [Trial(*fields) for fields in zip(data["names"].tolist(), *parts, data["timed"].tolist())]


def _convert_all(mocap: Path) -> list[Trial]:
    with (mocap / "index.tsv").open(newline="") as index:
        rows = {row["file"]: row for row in csv.DictReader(index, delimiter="\t")}
    rng = np.random.default_rng(0)
    skeleton, trials = random_body(rng).skeleton.scaled(1.72), []
    with tarfile.open(mocap / "cmu-train.tar.xz") as archive:
        for member in archive:
            row = rows.get(member.name)
            if row and row["split"] == "train" and int(row["subject"]) not in RESERVED_SUBJECTS:
                root, world = _read_cmu(archive.extractfile(member).read().decode(), skeleton)
                if len(root) >= FPS:
                    _straighten_knees(world, rng.uniform(0.3, 1))
                    well_timed = int(row["source_fps"]) >= 24 and row["rate_doubt"] == "0"
                    trials.append(Trial(Path(member.name).stem, *_clean(root, world, skeleton), well_timed))
    return sorted(trials, key=lambda trial: trial.name)


def _read_cmu(text: str, skeleton: Skeleton) -> tuple[np.ndarray, np.ndarray]:
    """The root's path and our bones' world rotations, from a BVH file with cgspeed's hierarchy."""
    bvh = parse_bvh(text, "a trial")
    names = bvh.skeleton.names
    turns, offsets = dict(zip(names, bvh.world.swapaxes(0, 1))), dict(zip(names, bvh.skeleton.offsets))
    up = _Y_UP_TO_Z_UP.as_matrix()
    world = [
        up @ turns[_CMU_NAMES.get(bone, bone)] @ up.T @ _REST_TO_CMU.get(bone, Rotation.identity()).as_matrix()
        for bone in BONES
    ]
    between_hips = bvh.heads[:, 0] + turns["Hips"] @ (offsets["LeftUpLeg"] + offsets["RightUpLeg"]) / 2
    legs = ("LeftLeg", "LeftFoot")
    scale = np.linalg.norm(skeleton.offsets[skeleton.indices(legs)], axis=1).sum()
    scale /= sum(np.linalg.norm(offsets[name]) for name in legs)
    root = scale * between_hips @ up.T - world[0] @ (skeleton.offsets[POINTS.index("LeftUpLeg")] * [0, 1, 1])
    return root, np.stack(world, 1)


def stillness(points: np.ndarray) -> np.ndarray:
    """1 where a point (frames, points, 3) rests, falling to 0 where it moves at 0.35 m/s."""
    speed = FPS * np.linalg.norm(gaussian_filter1d(points, 1, axis=0, order=1, mode="nearest"), axis=-1)
    return np.clip((0.35 - speed) / 0.15, 0, 1)


def _clean(root: np.ndarray, world: np.ndarray, skeleton: Skeleton) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    _flatten_feet(skeleton.points(root, world), world)
    sole_height = skeleton.rest_points()[_SOLES[0], 2]

    soles = skeleton.points(root, world)[:, _SOLES]
    floor = _floor(soles)
    level = Rotation.align_vectors([0, 0, 1], [-floor[0], -floor[1], 1])[0].as_matrix()
    root, world = (root - [0, 0, floor[2] - sole_height]) @ level.T, level @ world

    points = skeleton.points(root, world)
    lowest = points[:, _SOLES, 2].min(1, keepdims=True)
    contacts = stillness(points[:, _TOUCHING])
    feet = points[:, _SOLES, 2].reshape(-1, 2, 2)  # frames, heel or ball, side
    contacts[:, :4] *= np.clip(2 - (feet - feet.min(1, keepdims=True)) / 0.025, 0, 1).reshape(-1, 4)
    contacts[:, :4] *= np.clip(2 - (points[:, _SOLES, 2] - lowest) / 0.05, 0, 1)  # a foot held in the air is no contact
    hands = points[:, _TOUCHING[4:], 2]
    hanging = (lowest > 0.2) & (hands > points[:, [POINTS.index("Neck")], 2]) & (contacts[:, :4].max(1)[:, None] < 0.5)
    contacts[:, 4:] *= (hands < 0.18) | hanging

    # Planted feet tremble and the floor wanders: the root takes up what they have in common.
    planted = contacts[1:, :4] * contacts[:-1, :4]
    slip = np.einsum("tc,tci->ti", planted, np.diff(points[:, _SOLES], axis=0)) / (planted.sum(1)[:, None] + 0.1)
    root[1:, :2] -= np.cumsum(gaussian_filter1d(slip, 1.2, axis=0), 0)[:, :2]
    grounded = contacts[:, :4].max(1) * (abs(lowest[:, 0] - sole_height) < 0.08)
    wander, weight = gaussian_filter1d(np.array([grounded * (lowest[:, 0] - sole_height), grounded]), 6)
    root[:, 2] -= wander / (weight + 0.01)

    _bend_toes(skeleton.points(root, world), world)
    local = without_sign_jumps(Rotation.from_matrix(skeleton.to_local(world), assume_valid=True).as_quat())
    return (root / leg_length(skeleton)).astype("f4"), local.astype("f4"), contacts.astype("f4")


def _straighten_knees(world: np.ndarray, share: float) -> None:
    """CMU's knees stay bent by some 17 degrees where people's are straight. Take out a share of that."""
    for side in SIDES:
        thigh, shin = BONES.index(f"{side}UpLeg"), BONES.index(f"{side}Leg")
        bend = np.arccos((world[:, thigh, :, 2] * world[:, shin, :, 2]).sum(1).clip(-1, 1))
        excess = share * np.clip(np.percentile(bend, 3), 0, np.radians(22)) * np.clip(1.2 - bend / 2, 0, 1)
        for bone, part in ((thigh, 0.4), (shin, -0.6)):
            world[:, bone] = world[:, bone] @ Rotation.from_rotvec(np.outer(part * excess, [1, 0, 0])).as_matrix()


def _flatten_feet(points: np.ndarray, world: np.ndarray) -> None:
    """Each subject's feet are calibrated differently: turn them so that a standing foot is flat."""
    for side in SIDES:
        foot, toe = BONES.index(f"{side}Foot"), BONES.index(f"{side}ToeBase")
        standing = (stillness(points[:, [foot]])[:, 0] > 0.5) & (world[:, foot - 1, 2, 2] > 0.9)
        if standing.sum() >= 3:
            turn = Rotation.align_vectors(np.median(world[standing, foot, 2], 0), [0, 0, 1])[0]
            if turn.magnitude() < np.radians(30):
                world[:, [foot, toe]] = world[:, [foot, toe]] @ turn.as_matrix()


def _floor(soles: np.ndarray) -> np.ndarray:
    """The plane z = a x + b y + c through the lowest planted soles."""
    lowest = soles[np.arange(len(soles)), soles[..., 2].argmin(1)]
    level = np.percentile(lowest[:, 2], 10)
    planted = lowest[(abs(lowest[:, 2] - level) < 0.07) & (stillness(soles).max(1) > 0.5)]
    if len(planted) < 5:
        return np.array([0, 0, level])
    middle = planted.mean(0)
    spread = np.cov(planted.T)
    slope = np.linalg.solve(spread[:2, :2] + 0.1 * np.eye(2), spread[:2, 2])
    return np.append(slope, middle[2] - slope @ middle[:2])


def _bend_toes(points: np.ndarray, world: np.ndarray) -> None:
    """The data has no toes. They stay flat on the floor as the heel rises."""
    for side in SIDES:
        foot, toe = BONES.index(f"{side}Foot"), BONES.index(f"{side}ToeBase")
        pitch = np.arcsin(world[:, foot, 2, 1].clip(0, 0.8)) * np.clip(1.5 - points[:, toe, 2] / 0.06, 0, 1)
        world[:, toe] = world[:, foot] @ Rotation.from_rotvec(np.outer(-pitch, [1, 0, 0])).as_matrix()
