"""A drawn animal in front of scenery that slides past."""

import cv2
import numpy as np

from footfall.core.model.quadruped import POINTS
from footfall.core.motion_engine.animals.body import Build, capsules_of, node_positions, node_radii, rest_offsets
from footfall.core.motion_engine.animals.figure import Figure, to_pixels
from footfall.core.motion_engine.animals.gaits import GAITS, posed
from support import write_video

SCALE = 60  # pixels for the height of its back
BUILD = Build(trunk=0.15, neck_angle=0.7, tail_angle=-0.3, hock=0.1)
SHAPE = 120, 200


def animal_film(path, gait, phases, frozen=False):
    """The video, and the true pixels (frames, POINTS, 2). It faces right. A frozen one glides along in one pose."""
    gait, offsets = GAITS[gait], rest_offsets(BUILD)
    positions = SCALE * node_positions(offsets, *posed(offsets, gait, phases * (not frozen))) + 100 - 105j
    figure = Figure(positions, np.broadcast_to(SCALE * node_radii(BUILD), positions.shape))
    rng = np.random.default_rng(0)
    grass, coat = (cv2.resize(rng.normal(0, 14, (30, 400)), (1600, 120))[..., None] for _ in range(2))
    parts = figure.drawn(SHAPE), figure.drawn(SHAPE, capsules_of("Right"))
    pictures = []
    for phase, body, near in zip(phases, *parts):
        picture = np.roll(grass, -round(phase * SCALE * gait.sweep / gait.stance), 1)[:, :200] + [90, 140, 70]
        picture[body] = (0.3 * coat[:, :200] + [120, 70, 40])[body]
        picture[near] = 170, 110, 70
        pictures.append(picture.clip(0, 255).astype(np.uint8))
    return write_video(path, pictures), to_pixels(positions[:, : len(POINTS)])
