"""`.gait`: a gait model."""

from pathlib import Path

import numpy as np

from ..model.gait_model import PHASES, GaitModel
from .archive import Archive

SHIPPED = Path(__file__).parents[1] / "motion_engine/gaits"
_SHIPPED_NAMES = {"human": ("walk", "jog"), "quadruped": ("four-legged-walk", "trot")}


def is_whole(model: GaitModel) -> bool:
    joints, bones = len(model.figure.rest_points()), model.skeleton.bone_count
    shapes = [
        (model.poses, (PHASES, len(model.strides), joints, 3)),
        (model.motion_covariances, (PHASES, joints, 2, 2)),
        (model.link_spreads, (PHASES, joints, 3)),
        (model.rotations, (PHASES, bones, 3, 3)),
        (model.contacts, (PHASES, len(model.skeleton.indices(model.contact_names)))),
        (model.girths, (joints,)),
    ]
    return 0.1 < model.period < 5 and all(part.shape == shape and np.isfinite(part).all() for part, shape in shapes)


GAIT_FILE = Archive("gait model", GaitModel, is_whole)


def read_gaits(choice: Path | str = "human") -> tuple[GaitModel, ...]:
    """The shipped models for "human" or "quadruped", or the one in a file."""
    if names := _SHIPPED_NAMES.get(str(choice)):
        return tuple(GAIT_FILE.read(SHIPPED / f"{name}.gait") for name in names)
    return (GAIT_FILE.read(Path(choice)),)


def describe(model: GaitModel) -> str:
    body = f"{model.skeleton.bone_count} bones and {len(model.contact_names)} contacts"
    return f"{body}; a cycle takes {model.period:.2f} s and covers {model.strides[0]:.2f} body heights"
