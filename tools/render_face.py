"""Render the tests' clip of a head that acts a fixed script, with its truth.

python tools/render_face.py tests/data/face.mp4
"""

from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from command_line import parser_for, run
from faces.heads import random_head
from faces.portrait import Portrait
from footfall.core.base.signals import smooth
from footfall.core.model.face_shapes import SHAPES, columns
from studio.videos import encode

_SIDE = 320  # pixels
_FPS = 30
_FRAMES = 150
_SEED = 100_004  # no training clip has it
_SCRIPT = (  # the first frame and the one after the last, from 0, and the shapes
    (25, 35, {"jawOpen": 0.6}),
    (35, 43, {"jawOpen": 0.15, "mouthClose": 0.15}),
    (43, 51, {"jawOpen": 0.4}),
    (59, 62, {"eyeBlinkLeft": 1, "eyeBlinkRight": 1}),
    (68, 78, {"eyeBlinkLeft": 1}),
    (84, 94, {"mouthSmileLeft": 0.7, "mouthSmileRight": 0.7}),
    (96, 104, {"browInnerUp": 0.8, "browOuterUpLeft": 0.8, "browOuterUpRight": 0.8}),
    (104, 112, {"eyeLookOutLeft": 0.7, "eyeLookInRight": 0.7}),
    (115, 150, {"jawOpen": 0.5}),
)
_YAW = (0, 10, 20, 110, 120, 126, 134), (0, 12, 0, -8, 25, 25, 150)  # frames, and degrees; at the end it turns away
_DISTANCE = 1.0  # metres
_SPAN = 0.42


def render(video: Path) -> None:
    weights = np.zeros((_FRAMES, len(SHAPES)))
    for start, stop, shapes in _SCRIPT:
        weights[start:stop, columns(shapes)] = list(shapes.values())
    weights = smooth(weights, 0.6)
    yaw = smooth(np.interp(np.arange(_FRAMES), *_YAW), 2)
    turns = Rotation.from_euler("z", yaw[:, None], degrees=True).as_matrix()
    rng = np.random.default_rng(_SEED)
    frames = Portrait(random_head(rng), 2 * _SIDE, rng).film(weights, turns, np.array([0, -1, 0]), _DISTANCE, _SPAN)
    pictures = (cv2.resize(rgb, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) for rgb, _ in frames)
    video.unlink(missing_ok=True)  # an earlier render, which would count as footage
    encode(pictures, _FPS, video, crf=24, preset="medium")
    names = [name[0].upper() + name[1:] for name in SHAPES]
    np.savez_compressed(video.with_suffix(".truth.npz"), names=names, weights=weights.astype("f2"), head=turns)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("video", type=Path)
    render(parser.parse_args().video)


if __name__ == "__main__":
    run(main)
