"""Short parts of the held-out subjects' trials, which ship with the tools so that clips render without the mocap.

The data was obtained from mocap.cs.cmu.edu, a database created with funding from NSF EIA-0196217.
"""

from dataclasses import replace
from pathlib import Path

from .trials import Trial, read_trials, write_trials

_FILE = Path(__file__).with_suffix(".npz")


def read_excerpts() -> dict[str, Trial]:
    return {trial.name: replace(trial, rotations=trial.rotations.astype("f4")) for trial in read_trials(_FILE)}


def write_excerpts(trials: list[Trial]) -> None:
    write_trials([replace(trial, rotations=trial.rotations.astype("f2")) for trial in trials], _FILE)
