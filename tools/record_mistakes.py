"""Film random performances, run the pose networks on them, and store what they saw beside the truth.

    python tools/record_mistakes.py MOCAP FOLDER --clips 0 2000

Clip N depends only on N, and clips that exist are skipped, so a run can be stopped, resumed or split.
"""

from pathlib import Path

import numpy as np
from tqdm import trange

from command_line import run
from footfall.core.networks.loading import heavy_network, pose_network
from recording import record_from_command_line, write_arrays
from studio.loops import looped
from studio.mocap import load_trials
from training.filming import record
from training.repertoire import Repertoire

VALIDATION_EVERY = 25  # clips
HEAVY_EVERY = 4  # clips; the quick network reads the others


def record_clips(mocap: Path, folder: Path, clips: range) -> None:
    trials = load_trials(mocap)
    trials += looped(trials)
    repertoires = {"train": Repertoire(trials), "validation": Repertoire(trials, validation=True)}
    folder.mkdir(parents=True, exist_ok=True)
    for clip in trange(clips.start, clips.stop, clips.step, mininterval=5):
        split = "train" if clip % VALIDATION_EVERY else "validation"
        path = folder / f"{split}-{clip:05}.npz"
        if not path.exists():
            network = heavy_network(None) if (clip + 1) % HEAVY_EVERY == 0 else pose_network(None)
            write_arrays(record(repertoires[split], network, np.random.default_rng(clip)), path)


def main() -> None:
    record_from_command_line(__doc__, record_clips, default_count=2000)


if __name__ == "__main__":
    run(main)
