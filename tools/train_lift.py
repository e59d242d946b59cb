"""Train the lift on the mocap, and on the mistakes that `record_mistakes.py` stored.

    python tools/train_lift.py MOCAP RECORDINGS

It leaves a checkpoint in RECORDINGS, from which the same command resumes.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch.optim.lr_scheduler import LambdaLR
from tqdm import tqdm

from footfall.core.base.files import replacing
from footfall.core.lift.weights import read_weights, write_weights
from footfall.core.model.humanoid import DEFAULT_HEIGHT
from studio.mocap import load_trials
from training.batches import Batch, Batches, assemble
from training.loops import looped
from training.model import LIMBS, losses, new_weights, predict
from training.recordings import load_recordings
from training.scenes import Repertoire

WEIGHTS = Path(__file__).parents[1] / "core/lift/weights/blazepose.npz"
_CHECKPOINT_EVERY = 500
_GOING_ON_RATE = 0.45  # of the learning rate of a fresh start


def _tensors(batch: Batch) -> tuple[torch.Tensor, dict[str, torch.Tensor]]:
    return torch.from_numpy(batch[0]), {name: torch.from_numpy(values) for name, values in batch[1].items()}


@torch.no_grad()
def _report(weights: torch.nn.ParameterDict, batch: Batch) -> str:
    inputs, truth = _tensors(batch)
    out = predict(weights, inputs)
    error = 1000 * DEFAULT_HEIGHT * (out["pose"] - truth["pose"])[:, :, LIMBS].norm(dim=-1).mean()
    return f"{error:.1f} mm (" + " ".join(f"{name} {loss:.4f}" for name, loss in losses(out, truth).items()) + ")"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mocap", type=Path)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--steps", type=int, default=10500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--start", type=Path, help="weights to go on from, instead of random ones")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    args = parser.parse_args()

    torch.manual_seed(args.seed)
    rng = np.random.default_rng(args.seed)
    trials = load_trials(args.mocap)
    batches = Batches(Repertoire(trials + looped(trials)), load_recordings(args.recordings, "train"), rng)
    held_out = load_recordings(args.recordings, "validation")
    validation = assemble(held_out, *np.ones((2, len(held_out)), bool), rng)

    weights = new_weights(validation[0].shape[-1])
    if args.start:
        weights.load_state_dict(
            {name: torch.from_numpy(values) for name, values in read_weights(args.start).arrays.items()}
        )
    rate = _GOING_ON_RATE if args.start else 1
    inner = {name for name in weights if name[-1].isdigit()}
    optimisers = [
        torch.optim.Muon([weights[name] for name in sorted(inner)], 3e-3, 0.03, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW([weights[name] for name in weights if name not in inner], 2e-3, (0.9, 0.98), weight_decay=0),
    ]
    schedules = [
        LambdaLR(optimiser, lambda step: rate * min((step + 1) / 100, 1.005 - step / args.steps))
        for optimiser in optimisers
    ]
    stateful, checkpoint = (
        [weights, *optimisers, *schedules],
        args.recordings / f"checkpoint-{args.seed}-{args.steps}.pt",
    )
    if checkpoint.exists():
        for part, state in zip(stateful, torch.load(checkpoint)):
            part.load_state_dict(state)

    drawer = ThreadPoolExecutor(1)
    upcoming = drawer.submit(batches.draw)
    for step in tqdm(range(schedules[0].last_epoch + 1, args.steps + 1), mininterval=5):
        batch, upcoming = upcoming.result(), drawer.submit(batches.draw)
        inputs, truth = _tensors(batch)
        weights.zero_grad()
        sum(losses(predict(weights, inputs), truth).values()).backward()
        torch.nn.utils.clip_grad_norm_(weights.parameters(), 0.5)
        for stepper in (*optimisers, *schedules):
            stepper.step()
        if step % _CHECKPOINT_EVERY == 0 or step == args.steps:
            tqdm.write(f"step {step}: training {_report(weights, batch)}; held out {_report(weights, validation)}")
            with replacing(checkpoint) as scratch:
                torch.save([part.state_dict() for part in stateful], scratch)
            arrays = {name: values.detach().numpy() for name, values in weights.items()}
            write_weights(arrays, ("blazepose_full",), args.output)


if __name__ == "__main__":
    main()
