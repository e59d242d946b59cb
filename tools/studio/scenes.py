"""Scenes that several tools share: people who cross, hands in known shapes, and walkers from the side."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import heading

from .filming import Part, Shot
from .gestures import GESTURES
from .trials import Trial

Scene = tuple[list[Part], Shot]

SIDE_ON = Shot(size=(480, 270), lens=45, distance=5.6, rise=1.2)
PASS_FRAMES = 78  # of a walker
_CROSSING_FRAMES = 76
_CROSSING_WALKS = "16_15", "16_21", "16_31", "16_32", "16_47", "16_58", "02_01", "02_02", "16_16", "16_22"
_LANE_WIDTH = 0.9  # m
_THIRD_PERSON_SHIFT = 1.3  # m along the path
_GESTURE_FRAMES = 45
_GESTURE_MOVES = {"02_05": 30, "49_12": 40, "143_25": 30, "143_23": 30, "02_10": 200, "49_09": 30}  # first frames
_CLOSE = Shot(size=(1280, 1280), lens=45, distance=2.3, aim=0.65, oversampling=1)


def crossing(trials: dict[str, Trial], index: int) -> Scene:
    """Two people, or in every fourth scene three, walk across the picture from both sides and meet near its middle."""
    rng = np.random.default_rng(index)
    walks = [name for name in _CROSSING_WALKS if len(trials[name]) >= _CROSSING_FRAMES]
    parts = []
    for person, lane in enumerate(rng.permutation(3 if index % 4 == 3 else 2)):
        trial = trials[str(rng.choice(walks))][:_CROSSING_FRAMES]
        turn = 180 * (person + index) + rng.uniform(-15, 15) - trial.bearing()
        x = rng.uniform(-0.2, 0.2) + (_THIRD_PERSON_SHIFT if person == 2 else 0)
        y = _LANE_WIDTH * lane - 0.5
        seed = 500 + 3 * index + person
        parts.append(Part(trial, slice(None), seed, height=rng.uniform(1.6, 1.85), heading=turn, place=(x, y)))
    rise = rng.uniform(1.1, 1.9)
    return parts, Shot(900 + index, size=(960, 540), distance=5.3, rise=rise, calm=index % 2 == 1, oversampling=1)


def gestures(trials: dict[str, Trial]) -> dict[str, Scene]:
    """By name: the upper body from nearby, with each shape of the hands in several kinds of motion."""
    scenes = {}
    for move, (name, start) in enumerate(_GESTURE_MOVES.items()):
        hips = Rotation.from_quat(trials[name].rotations[start + 20, 0]).as_matrix()
        for number, gesture in enumerate(GESTURES):
            seed = 700 + 3 * move + number
            part = Part(trials[name], slice(start, start + _GESTURE_FRAMES), seed, hands=gesture)
            from_the_front = float(np.degrees(heading(hips)))
            scenes[f"{gesture}_{move}"] = [part], replace(_CLOSE, seed=seed, heading=from_the_front + 30 * (number - 1))
    return scenes


def walker(trial: Trial, seed: int, leftward: bool) -> Part:
    """One pass across the picture of `SIDE_ON`."""
    trial = trial[:PASS_FRAMES]
    direction = 180 if leftward else 0
    return Part(trial, slice(None), seed, height=1.6 + 0.03 * (seed % 9), heading=direction - trial.bearing())
