"""A video of the skeletons over the footage, beside a view from the side."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from ..base.geometry import UP, looking, rotate, unit
from ..base.signals import smooth
from ..model.clip import Clip
from ..model.features import Labels
from ..model.motion import WEAK, Motion
from ..model.skeleton import split_side
from ..model.take import Take
from .movie import HEIGHT, line, on_screen, to_shown, write_movie

_SIDE_WIDTH = 560
_COLOURS = {"Left": (60, 160, 255), "Right": (255, 140, 40)}
_CENTRE, _DOUBTED, _PLANTED = (240, 240, 240), (255, 40, 60), (70, 255, 110)
_GRID, _BACKDROP = (85, 85, 90), (36, 36, 40)


def write_preview(takes: list[Take], path: Path) -> None:
    write_movie(preview_pictures(takes), takes[0].clip.fps, path)


def preview_pictures(takes: list[Take], frames: tuple[int, int] | None = None) -> Iterator[np.ndarray]:
    """One RGB picture for each of these frames: by default, those captured. The side view follows the first person."""
    take, motions = takes[0], [one.whole_motion() for one in takes]
    clip, motion, tall = take.clip, take.motion, take.motion.skeleton.length
    followed = smooth(motion.root, 0.2 * motion.fps)
    followed[:, 2] = np.maximum(followed[:, 2], take.floor + 0.6 * tall)
    side = looking(unit(np.cross(UP, (motion.root - take.camera.positions.mean(0)).mean(0))) - 0.15 * UP)

    def from_the_side(world: np.ndarray, frame: int) -> np.ndarray:
        return rotate(side, world - followed[frame])[..., :2] * 0.55 * HEIGHT / tall + [_SIDE_WIDTH / 2, HEIGHT / 2]

    for frame, rgb in on_screen(clip, *frames or take.frames):
        left = np.ascontiguousarray(rgb[:, ::-1] if take.settings.mirrored else rgb)
        right = np.full((HEIGHT, _SIDE_WIDTH, 3), _BACKDROP, np.uint8)
        for ends in from_the_side(_grid(followed[frame], take.floor, tall / 3), frame):
            line(right, ends, _GRID, 1)
        if take.labels and np.isfinite(motion.phase[frame]):
            _draw_features(left, take.labels, motion, frame, clip)
            _draw_phase(right, motion.phase[frame])
        for one, whole in zip(takes, motions):
            now = whole[frame : frame + 1]
            points = np.concatenate([now.points(), now.tips()], 1)
            over = to_shown(one.camera.project(points, np.array([frame]))[0], clip)
            _draw(left, over, whole, frame)
            _draw(right, from_the_side(points[0], frame), whole, frame)
            if len(takes) > 1 and now.confidence.any() and (abs(over) < 1e4).all():
                _write(left, one.observations.person, over[over[:, 1].argmin()] - [8, 12])
        _write(right, frame + 1, np.array([12, 28]))
        yield np.hstack([left, right])


def _write(picture: np.ndarray, number: int, at: np.ndarray) -> None:
    cv2.putText(picture, str(number), at.astype(int).tolist(), cv2.FONT_HERSHEY_SIMPLEX, 0.7, _CENTRE, 2, cv2.LINE_AA)


def _grid(centre: np.ndarray, floor: float, step: float) -> np.ndarray:
    """(lines, 2, 3) on the floor around a point."""
    lines = np.array([[[offset, -4], [offset, 4]] for offset in range(-4, 5)])
    flat = (np.concatenate([lines, lines[..., ::-1]]) + np.rint(centre[:2] / step)) * step
    return np.dstack([flat, np.full(flat.shape[:2], floor)])


def _draw(picture: np.ndarray, pixels: np.ndarray, motion: Motion, frame: int) -> None:
    """`pixels` are of the skeleton's points, then of its bones' tips. Nobody is drawn during an absence."""
    skeleton, confidence = motion.skeleton, motion.confidence[frame]
    if not confidence.any():
        return
    tips = pixels[len(skeleton.names) :]
    for point, name in enumerate(skeleton.names):
        colour = _COLOURS.get(split_side(name)[0], _CENTRE)
        if point:
            line(picture, [pixels[skeleton.parents[point]], pixels[point]], colour, 2)
        if point < len(tips):
            line(picture, [pixels[point], tips[point]], colour, 2)
    for point in np.flatnonzero(confidence < WEAK):
        line(picture, [pixels[point], pixels[point]], _DOUBTED, 6)
    for point in np.array(skeleton.indices(motion.contact_names))[motion.contacts[frame]]:
        line(picture, [pixels[point], pixels[point]], _PLANTED, 8)


def _draw_features(picture: np.ndarray, labels: Labels, motion: Motion, frame: int, clip: Clip) -> None:
    """Each with a line to where it goes next, in the colour of its bone's side. Strays are grey."""
    step = int(abs(labels.times - frame / motion.fps).argmin())
    colours = [*(_COLOURS.get(split_side(name)[0], _CENTRE) for name in motion.skeleton.bones), _GRID]
    for (here, there), bone in zip(to_shown(labels.pixels[step], clip), labels.bones[step]):
        line(picture, [here, there], colours[bone], 1)
        line(picture, [here, here], colours[bone], 3)


def _draw_phase(picture: np.ndarray, phase: float) -> None:
    """A dial that turns once in a cycle."""
    centre, angle = np.array([_SIDE_WIDTH - 50, 50]), 2 * np.pi * phase
    cv2.circle(picture, centre.tolist(), 32, _CENTRE, 1, cv2.LINE_AA)
    line(picture, [centre, centre + 32 * np.array([np.sin(angle), -np.cos(angle)])], _PLANTED, 2)
