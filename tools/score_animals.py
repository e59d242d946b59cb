"""Measure the capture of animals, on films of a game's horse and fox that this renders.

python tools/score_animals.py GAME FOLDER [--animal horse|fox] [--seed N]

GAME holds horse-animations.glb and fox-animations.glb. The films are kept in FOLDER, and made only once.
"""

from pathlib import Path

import numpy as np

from command_line import parser_for, run
from footfall.core.base.errors import FootfallError
from footfall.core.capture import capture
from footfall.core.model.take import Take
from studio.animal_films import FPS, Shoot, film
from studio.game_animals import ACTIONS, AnimalCycle, load_cycles
from studio.videos import encode

_SHOOTS = {  # whether the camera follows, the slow motion, and whether a person walks beside
    "follow": (True, 1, False),
    "slow": (True, 3, False),
    "beside": (True, 1, True),
    "still": (False, 2, False),
}


def render(game: Path, folder: Path, animal: str, seed: int) -> list[Path]:
    """Each gait in each kind of shoot, with its truth beside it."""
    videos = []
    for number, (action, cycle) in enumerate(load_cycles(game, animal).items()):
        for index, (kind, (follows, slowed, companion)) in enumerate(_SHOOTS.items()):
            video = folder / f"{animal}_{action.lower()}_{kind}_{seed}.mp4"
            videos.append(video)
            if not video.exists():
                own_seed = 1000 * seed + 100 * list(ACTIONS).index(animal) + 10 * number + index
                way = -1 if (number + index) % 2 else 1
                _write_film(cycle, Shoot(follows, slowed, way, companion, own_seed), video)
    return videos


def _write_film(cycle: AnimalCycle, shoot: Shoot, video: Path) -> None:
    made = film(cycle, shoot)
    nose, tail = (cycle.joints[:, cycle.names.index(name)] for name in ("HeadEnd", "Tail"))
    stride = cycle.stride / np.linalg.norm(nose - tail, axis=1).mean()
    np.savez(video.with_suffix(".npz"), names=cycle.names, pixels=made.pixels, phases=made.phases, stride=stride)
    encode(made.pictures, FPS, video, crf=23, preset="veryfast")


def scores(take: Take, truth: dict[str, np.ndarray]) -> dict[str, float]:
    """In percent. The body's length is from the nose to the root of the tail."""
    motion = take.motion
    seen = np.flatnonzero(np.isfinite(motion.phase))
    names = truth["names"].tolist()
    points = motion.points()[seen][:, motion.skeleton.indices(names)]
    true = truth["pixels"][seen]
    nose = names.index("HeadEnd")
    tail = names.index("Tail")
    errors = np.linalg.norm(take.camera.project(points, seen) - true, axis=-1)
    lags = np.exp(2j * np.pi * (motion.phase[seen] - truth["phases"][seen]))
    travel = np.linalg.norm(motion.root[seen[-1]] - motion.root[seen[0]])
    stride = travel / np.ptp(truth["phases"][seen]) / np.linalg.norm(points[:, nose] - points[:, tail], axis=1).mean()
    return {
        "frames": 100 * len(seen) / len(motion.phase),
        "joints": 100 * errors.mean() / np.linalg.norm(true[:, nose] - true[:, tail], axis=1).mean(),
        "phase": 100 * abs(np.angle(lags / lags.mean())).mean() / (2 * np.pi),
        "stride": 100 * abs(stride / truth["stride"] - 1),
    }


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("game", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--animal", choices=ACTIONS, default="fox")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    videos = render(args.game, args.folder, args.animal, args.seed)
    rows = []
    for video in videos:
        try:
            take = capture(video, gait_model="quadruped")
        except FootfallError as error:
            print(error)
            continue
        if take.observations.view.animal is None:
            print(f"{video}: only its features show a gait")
            continue
        rows.append(scores(take, dict(np.load(video.with_suffix(".npz")))))
        print(f"{video.stem:24}", *(f"{name} {value:5.1f}" for name, value in rows[-1].items()))
    means = (f"{name} {np.mean([row[name] for row in rows]):5.1f}" for name in (rows[0] if rows else ()))
    print(f"{f'mean of {len(rows)} of {len(videos)}':24}", *means)


if __name__ == "__main__":
    run(main)
