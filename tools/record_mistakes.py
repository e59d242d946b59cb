"""Film random performances, run the pose networks on them, and store what they saw beside the truth.

    python tools/record_mistakes.py MOCAP FOLDER --clips 0 2000

Clip N depends only on N, and clips that exist are skipped, so a run can be stopped, resumed or split.
"""

from pathlib import Path

import numpy as np
from tqdm import trange

from command_line import parser_for, run
from footfall.core.base.files import replacing
from footfall.core.networks.loading import heavy_network, pose_network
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
            arrays = record(repertoires[split], network, np.random.default_rng(clip))
            with replacing(path) as scratch, scratch.open("wb") as file:
                np.savez(file, **arrays)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("mocap", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--clips", type=int, nargs="+", default=[2000], help="stop, or start stop [step]")
    args = parser.parse_args()
    record_clips(args.mocap, args.folder, range(*args.clips))


if __name__ == "__main__":
    run(main)
