"""Film random performances, run the pose network on them, and store what it saw beside the truth.

    python tools/record_mistakes.py MOCAP FOLDER --clips 0 2000

Clip N depends only on N, and clips that exist are skipped, so a run can be stopped, resumed or split.
"""

import argparse
from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np
from tqdm import trange

from footfall.core.base.files import replacing
from footfall.core.base.geometry import looking, unit
from footfall.core.model.humanoid import BONES
from footfall.core.networks.blazepose import BlazePose
from footfall.core.networks.downloads import find_models
from studio import textures
from studio.body import random_body
from studio.mocap import load_trials
from studio.stage import Stage
from studio.wardrobe import dress
from training.scenes import Performance, Repertoire, camera_place

FRAMES = 72
VALIDATION_EVERY = 25
_WINDOW = 1.6  # body heights across the picture, which follows the performer


def record(repertoire: Repertoire, network: BlazePose, rng: np.random.Generator) -> dict[str, np.ndarray]:
    body, side = random_body(rng), int(rng.choice([130, 200, 280, 360], p=[0.06, 0.16, 0.43, 0.35]))
    performance = repertoire.perform(body.skeleton, FRAMES, rng)
    place = camera_place(performance, rng)
    figure, reach = dress(body, 1, rng, grain=0.007), np.abs(place).max() + rng.uniform(2, 5)
    stage = Stage([figure], (side, side), reach, rng, calm=rng.random() < 0.4)
    stage.casts_shadow = rng.random() < 0.15
    if rng.random() < 0.2:
        _add_obstacle(stage, performance, place, rng)
    cropped_at = rng.uniform(0.55, 0.75) if rng.random() < 0.08 else 1
    blur, grain, quality, smear = rng.uniform(0.4, 1), rng.uniform(0, 5), rng.integers(35, 95), rng.random() < 0.12
    noise = rng.normal(0, grain, (2 * side, side, 3)).astype("i2")

    rays, cues, focus = [], [], None
    for frame, (points, world) in enumerate(zip(performance.points, performance.world)):
        turn, focal = looking(points[0] - place), side * np.linalg.norm(points[0] - place) / _WINDOW
        lens = np.array([[focal, 0, side / 2], [0, focal, side / 2], [0, 0, 1]]) @ turn
        projection, heads = lens @ np.c_[np.eye(3), -place], points[: len(BONES)]
        picture = stage.draw(projection, (heads, world))
        if smear and frame:
            to_heads, to_world = (
                performance.points[frame - 1, : len(BONES)] - heads,
                performance.world[frame - 1] - world,
            )
            others = [stage.draw(projection, (heads + s * to_heads, world + s * to_world)) for s in (-0.2, 0.2)]
            picture = np.mean([picture, *others], 0).astype(np.uint8)
        picture = cv2.add(cv2.GaussianBlur(picture, (3, 3), blur), noise[rng.integers(side) :][:side], dtype=cv2.CV_8U)
        packed = cv2.imencode(".jpg", picture[: int(cropped_at * side)], [cv2.IMWRITE_JPEG_QUALITY, int(quality)])[1]
        picture = cv2.imdecode(packed, cv2.IMREAD_COLOR)

        true_focus = _focus(points, projection)
        reach = np.linalg.norm(true_focus[1] - true_focus[0])
        if focus is None or np.linalg.norm(focus - true_focus, axis=1).max() > 0.7 * reach:
            focus = true_focus  # where a detector would have put it back
        reading = network.read(picture, focus)
        seen = reading.presence > 0.5
        focus = reading.focus if seen else None
        rays.append(unit(np.c_[reading.pixels, np.ones(len(reading.pixels))] @ np.linalg.inv(lens).T))
        inside = reading.pixels[:, 1] < len(picture)
        cues.append(
            np.c_[reading.visibility, reading.sharpness, reading.depth, inside]
            if seen
            else np.full((len(inside), 4), np.nan)
        )
    arrays = asdict(performance) | {"place": place, "rays": rays, "cues": cues}
    return {name: np.asarray(values, "f4") for name, values in arrays.items()}


def _focus(points: np.ndarray, projection: np.ndarray) -> np.ndarray:
    pixels = cv2.perspectiveTransform(points[None].astype(float), projection)[0]
    reach = 1.15 * np.linalg.norm(pixels - pixels[0], axis=1).max()
    return np.array([pixels[0], pixels[0] + reach * unit(pixels[BONES.index("Neck")] - pixels[0])])


def _add_obstacle(stage: Stage, performance: Performance, place: np.ndarray, rng: np.random.Generator) -> None:
    """A post or a low box between the camera and somewhere on the performer's path."""
    person = performance.points[rng.integers(FRAMES), 0]
    middle = (person + rng.uniform(0.2, 0.45) * (place - person) + rng.normal(0, 0.08, 3))[:2]
    half, top = (rng.uniform(0.01, 0.07), 3) if rng.random() < 0.6 else (rng.uniform(0.08, 0.2), rng.uniform(0.2, 0.5))
    stage.add_box(np.array([[*middle - half, 0], [*middle + half, top]]), textures.surface(rng, 5), 2, [0, 1, 2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mocap", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--clips", type=int, nargs="+", default=[2000], help="stop, or start stop [step]")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    trials, network = load_trials(args.mocap), BlazePose(find_models())
    repertoires = {"train": Repertoire(trials), "validation": Repertoire(trials, validation=True)}
    for clip in trange(*args.clips):
        split = "train" if clip % VALIDATION_EVERY else "validation"
        path = args.folder / f"{split}-{clip:05}.npz"
        if not path.exists():
            arrays = record(repertoires[split], network, np.random.default_rng(clip))
            with replacing(path) as scratch, scratch.open("wb") as file:
                np.savez(file, **arrays)


if __name__ == "__main__":
    main()
