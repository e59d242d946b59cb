"""The lift's trained weights, with what they were trained for."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..base.files import replacing
from ..model.evidence import RATE
from ..model.network_specs import LANDMARKS

SHIPPED = Path(__file__).parent / "weights"
_TRAINED_FOR = {"landmarks": list(LANDMARKS), "rate": RATE}


@dataclass(frozen=True)
class LiftWeights:
    identity: str  # the file's name, and the start of its SHA-256
    networks: tuple[str, ...]  # whose mistakes they have learned
    arrays: dict[str, np.ndarray]


@cache
def lift_weights(name: str) -> LiftWeights:
    """The shipped ones that a `NetworkSpec` names."""
    return read_weights(SHIPPED / f"{name}.npz")


def read_weights(path: Path) -> LiftWeights:
    with np.load(path) as stored:
        arrays = dict(stored)
    header = json.loads(arrays.pop("header").tobytes())
    if any(header[key] != value for key, value in _TRAINED_FOR.items()):
        raise ValueError(f"{path}: these weights were trained for other landmarks or another rate")
    identity = f"{path.stem} {header['sha256'][:12]}"
    return LiftWeights(
        identity, tuple(header["networks"]), {name: array.astype("f4") for name, array in arrays.items()}
    )


def write_weights(arrays: dict[str, np.ndarray], networks: tuple[str, ...], path: Path) -> None:
    """In half precision."""
    halves: dict[str, Any] = {name: array.astype("f2") for name, array in arrays.items()}
    digest = hashlib.sha256(b"".join(array.tobytes() for array in halves.values())).hexdigest()
    header = json.dumps({**_TRAINED_FOR, "networks": networks, "sha256": digest})
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, header=np.frombuffer(header.encode(), np.uint8), **halves)
