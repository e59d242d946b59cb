"""Average the weights of lifts, such as a fine-tuned one and the one that it started from.

    python tools/average_lifts.py WEIGHTS... --output OUT.npz

Lifts that were trained apart from random starts have no useful average.
"""

from pathlib import Path

import numpy as np

from command_line import parser_for, run
from footfall.core.lift.weights import read_weights, write_weights


def average(sources: list[Path], output: Path) -> None:
    lifts = [read_weights(path) for path in sources]
    arrays = {name: np.mean([lift.arrays[name] for lift in lifts], axis=0) for name in lifts[0].arrays}
    networks = sorted({network for lift in lifts for network in lift.networks})
    write_weights(arrays, tuple(networks), output)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("weights", type=Path, nargs="+")
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    average(args.weights, args.output)


if __name__ == "__main__":
    run(main)
