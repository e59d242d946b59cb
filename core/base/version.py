"""Footfall's version. A test keeps it equal to the manifest's and the package's."""

import hashlib
from functools import cache
from pathlib import Path

VERSION = "0.3.0"


@cache
def build_of(*packages: str) -> str:
    """A digest of these packages of `core`, for caching what they compute. It also tells two commits apart."""
    digest = hashlib.sha256(VERSION.encode())
    for package in packages:
        folder = Path(__file__).parents[1] / package
        for path in sorted([*folder.glob("*.py"), *folder.glob("surveys/*.npz")]):
            digest.update(path.read_bytes())
    return digest.hexdigest()
