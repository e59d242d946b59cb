"""Train the lift on the mocap, and on the mistakes that `record_mistakes.py` stored.

    python tools/train_lift.py MOCAP RECORDINGS [--output WEIGHTS.npz]

The weights are written when the last step is done, by default into RECORDINGS. Until then a checkpoint stands beside
them, from which the same command resumes.
"""

import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from command_line import parser_for, run
from footfall.core.base.errors import FootfallError
from footfall.core.base.files import check_writable
from footfall.core.base.tuning import tune_process
from footfall.core.lift.weights import read_weights, write_weights
from studio.body import varied_body
from studio.loops import looped
from studio.mocap import load_trials
from training.batches import Batch, Batches, assemble
from training.mimic import Mimic
from training.model import new_weights
from training.recordings import Recording, load_recordings
from training.repertoire import Repertoire
from training.trainer import Trainer

CHECKPOINT_EVERY = 250  # steps
FINE_TUNING_RATE = 0.25
_BODIES = 300


@dataclass(frozen=True)
class Plan:
    steps: int
    seed: int = 0
    start: Path | None = None  # weights to go on from, instead of random ones
    rate: float = 1  # scales the learning rates


def train(batches: Batches, validation: Batch, plan: Plan, output: Path) -> None:
    check_writable(output)
    torch.manual_seed(plan.seed)
    weights = new_weights(inputs=validation[0].shape[-1])
    if plan.start:
        arrays = read_weights(plan.start).arrays
        weights.load_state_dict({name: torch.from_numpy(values) for name, values in arrays.items()})
    trainer = Trainer(weights, plan.steps, plan.rate)
    checkpoint = output.with_suffix(f".{zlib.crc32(repr(plan).encode()):08x}.checkpoint")  # another plan starts afresh
    if checkpoint.exists():
        trainer.resume(checkpoint)
    tqdm.write(f"step {trainer.steps_done}: held out {trainer.report(validation)}")

    with ThreadPoolExecutor(1) as drawer:
        upcoming = drawer.submit(batches.draw, trainer.steps_done + 1)
        for step in tqdm(range(trainer.steps_done + 1, plan.steps + 1), mininterval=5):
            batch = upcoming.result()
            upcoming = drawer.submit(batches.draw, step + 1)
            trainer.step(batch)
            if step % CHECKPOINT_EVERY == 0 or step == plan.steps:
                tqdm.write(f"step {step}: training {trainer.report(batch)}; held out {trainer.report(validation)}")
                trainer.save(checkpoint)
    write_weights(trainer.arrays(), batches.networks, output)
    checkpoint.unlink()


def _recordings(folder: Path, split: str) -> list[Recording]:
    recordings = load_recordings(folder, split)
    if not recordings:
        raise FootfallError(f"{folder}: it holds no {split} clips; record_mistakes.py makes them")
    return recordings


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("mocap", type=Path)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--output", type=Path)
    parser.add_argument("--steps", type=int, default=20000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--start", type=Path, help="weights to go on from, instead of random ones")
    parser.add_argument("--rate", type=float, help=f"scales the learning rates: 1, or {FINE_TUNING_RATE} with --start")
    args = parser.parse_args()
    plan = Plan(args.steps, args.seed, args.start, rate=args.rate or (FINE_TUNING_RATE if args.start else 1))

    tune_process()
    recordings = _recordings(args.recordings, "train")
    held_out = _recordings(args.recordings, "validation")
    trials = load_trials(args.mocap)
    torch.manual_seed(plan.seed)
    rng = np.random.default_rng(plan.seed)
    all_known = np.ones(len(held_out), bool)
    validation = assemble(held_out, level=all_known, steady=all_known, rng=rng)
    skeletons = [varied_body(rng).skeleton for _ in range(_BODIES)]
    batches = Batches(Repertoire(trials + looped(trials)), skeletons, recordings, Mimic(recordings), plan.seed)
    train(batches, validation, plan, args.output or args.recordings / "blazepose.npz")


if __name__ == "__main__":
    run(main)
