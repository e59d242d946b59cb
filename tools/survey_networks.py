"""Survey what flows through the pose and hand networks, on the project's own clips, for `core/networks/slimming.py`.

python tools/survey_networks.py
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from command_line import parser_for, run
from footfall.core.footage import Picture, open_clip, pictures
from footfall.core.formats.camera_json import read_camera
from footfall.core.model.humanoid import POINTS
from footfall.core.networks.crops import brightened, cut_square
from footfall.core.networks.downloads import HAND, HEAVY, LANDMARKER, find_models
from footfall.core.networks.layers import layers_of
from footfall.core.networks.openvino_api import core, ov
from footfall.core.networks.runtime import read_model
from footfall.core.networks.slimming import survey_file

ROOT = Path(__file__).resolve().parents[1]
_CLIPS = "sample_scenes/walk", *(f"tests/data/{name}" for name in ("jump", "follow", "stairs", "crossing", "pointing"))
_PICTURES = 24  # of each clip
# For each network: the points on which it is aimed, and the side of its square in body heights.
_AIMS = {LANDMARKER: (["Hips"], 1.4), HEAVY: (["Hips"], 1.4), HAND: (["LeftHand", "RightHand"], 0.2)}
_CARELESS = 3  # squares of each picture that are aimed anywhere at any size and angle, to wake every channel


def squares(targets: list[str], size: float, side: int) -> Iterator[np.ndarray]:
    """(side, side, 3) each, with the colours in any order."""
    rng = np.random.default_rng(0)
    for picture, points in _known_pictures():
        height = np.ptp(points, axis=0).max()
        aims = [(points[POINTS.index(rng.choice(targets))], size * height, 0.0)]
        for _ in range(_CARELESS):
            aims.append((rng.choice(points), np.exp(rng.uniform(-2.5, 0.7)) * height, rng.uniform(-np.pi, np.pi)))
        for centre, length, angle in aims:
            square, _ = cut_square(picture, centre, length * np.array([np.sin(angle), -np.cos(angle)]), side)
            yield brightened(square)[..., rng.permutation(3)]


def survey(file: Path) -> list[np.ndarray]:
    """For each pointwise layer, the mean and the reach (2, channels) of its input."""
    model = read_model(file, [])
    inputs = [layer.convolution.input_value(0) for layer in layers_of(model) if layer.is_pointwise]
    probe = core().compile_model(ov.Model(inputs, model.get_parameters()), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    seen = []  # for each square and layer: each channel's least, mean and most
    for square in tqdm(list(squares(*_AIMS[file.name], side=model.input().shape[1])), file.name):
        maps = (output[0].reshape(output.shape[1], -1) for output in probe(square[None] / np.float32(255)).to_tuple())
        seen.append([(values.min(1), values.mean(1), values.max(1)) for values in maps])
    found = []
    for layer in zip(*seen):
        least, means, most = np.swapaxes(layer, 0, 1)
        mean = means.mean(0)
        found.append(np.array([mean, np.maximum(most.max(0) - mean, mean - least.min(0))], "f2"))
    return found


def _known_pictures() -> Iterator[tuple[Picture, np.ndarray]]:
    """Each with its person's true pixels (POINTS, 2)."""
    for stem in _CLIPS:
        clip = open_clip(ROOT / f"{stem}.mp4")
        joints = np.load(ROOT / f"{stem}.truth.npz")["joints"]
        points = read_camera(ROOT / f"{stem}.camera.json").project(joints, np.arange(len(joints)))
        chosen = np.linspace(0, len(joints) - 1, _PICTURES).astype(int)
        yield from ((picture, points[frame]) for frame, picture in enumerate(pictures(clip)) if frame in chosen)


def main() -> None:
    parser_for(__doc__).parse_args()
    for name in _AIMS:
        file = find_models(None, (name,)) / name
        np.savez_compressed(survey_file(file), *survey(file))


if __name__ == "__main__":
    run(main)
