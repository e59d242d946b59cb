"""Train the model that turns the face network's points into ARKit's shapes, on what `record_faces.py` stored.

python tools/train_face.py RECORDINGS --output WEIGHTS.npz
"""

from pathlib import Path

import torch

from command_line import parser_for, run
from faces.clips import load_clips
from faces.training import report, train
from footfall.core.base.errors import FootfallError
from footfall.core.base.files import check_writable
from recording import write_arrays

HELD_OUT_EVERY = 25  # clips


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--batch", type=int, default=8, help="clips in each step")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--distortion", type=float, default=0.8, help="scales how much the clips are distorted")
    args = parser.parse_args()
    check_writable(args.output)
    paths = sorted(args.recordings.glob("face-*.npz"))
    if len(paths) < 2:
        raise FootfallError(f"{args.recordings}: it holds too few clips; record_faces.py makes them")

    torch.manual_seed(args.seed)
    clips, arrays = load_clips(paths)
    held_out = torch.arange(2 * len(paths)) % len(paths) % HELD_OUT_EVERY == 0
    torch.set_float32_matmul_precision("medium")
    weights = train(clips[:, ~held_out], args.steps, args.batch, args.distortion)
    print(f"{len(paths)} clips; held out: {report(weights, clips[:, held_out])}")
    arrays |= {name: values.numpy() for name, values in weights.items()}
    write_arrays({name: values.astype("f2") for name, values in arrays.items()}, args.output)


if __name__ == "__main__":
    run(main)
