"""Render random heads that act, run the face network on them, and store what it saw beside the truth.

    python tools/record_faces.py MOCAP FOLDER --clips 0 800

Clip N depends only on N, and clips that exist are skipped, so a run can be stopped, resumed or split.
"""

from pathlib import Path

import numpy as np
from tqdm import trange

from command_line import run
from faces.acting import load_recordings
from faces.filming import record
from footfall.core.base.parallel import single_threaded_blas
from footfall.core.networks.loading import face_network
from recording import record_from_command_line, write_arrays


@single_threaded_blas
def record_clips(mocap: Path, folder: Path, clips: range) -> None:
    """A clip in which the network loses the face is left out."""
    recordings = load_recordings(mocap)
    folder.mkdir(parents=True, exist_ok=True)
    for clip in trange(clips.start, clips.stop, clips.step, mininterval=10):
        path = folder / f"face-{clip:05}.npz"
        if not path.exists() and (recording := record(recordings, face_network(None), np.random.default_rng(clip))):
            write_arrays(vars(recording), path)


def main() -> None:
    record_from_command_line(__doc__, record_clips, default_count=800)


if __name__ == "__main__":
    run(main)
