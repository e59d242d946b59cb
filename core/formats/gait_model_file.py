"""`.gait`: a gait model."""

from pathlib import Path
from typing import Any

import numpy as np

from ..model.gait_model import GaitModel
from .archive import Archive
from .stored.skeletons import GAIT_MODEL, add_anatomy

SHIPPED = Path(__file__).parents[1] / "motion_engine/gaits"
QUADRUPED = "quadruped"  # its outline is fitted first, and its models are for a coat that leaves no outline
_SHIPPED_NAMES = {"human": ("walk", "jog"), QUADRUPED: ("four-legged-walk", "trot")}


def _from_format_1(model: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    add_anatomy(model["skeleton"])


GAIT_FILE = Archive[GaitModel]("gait model", GAIT_MODEL, [_from_format_1])


def read_gaits(choice: Path | str = "human") -> tuple[GaitModel, ...]:
    """The shipped models for "human" or "quadruped", or the one in a file."""
    if names := _SHIPPED_NAMES.get(str(choice)):
        return tuple(GAIT_FILE.read(SHIPPED / f"{name}.gait") for name in names)
    return (GAIT_FILE.read(Path(choice)),)


def describe(model: GaitModel) -> str:
    body = f"{model.skeleton.bone_count} bones and {len(model.contact_names)} contacts"
    return f"{body}; a cycle takes {model.period:.2f} s and covers {model.strides[0]:.2f} body heights"
