"""A video of the skeleton over the footage, beside a view from the side."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path

import av
import cv2
import numpy as np

from ..errors import FootfallError
from ..features import Labels
from ..files import check_writable, replacing
from ..footage import pictures
from ..geometry import UP, looking, rotate, unit
from ..motion import WEAK, Motion
from ..signals import smooth
from ..skeleton import split_side
from ..take import Take

_HEIGHT, _SIDE_WIDTH = 720, 560
_COLOURS = {"Left": (60, 160, 255), "Right": (255, 140, 40)}
_CENTRE, _DOUBTED, _PLANTED, _GRID, _BACKDROP = (
    (240, 240, 240),
    (255, 40, 60),
    (70, 255, 110),
    (85, 85, 90),
    (36, 36, 40),
)
_SUBPIXEL_BITS = 4


def check_preview(path: Path) -> None:
    if path.suffix.lower() != ".mp4":
        raise FootfallError(f"{path}: a preview's name must end in .mp4")
    check_writable(path)


def write_preview(take: Take, path: Path) -> None:
    with replacing(path) as scratch, av.open(f"file:{scratch}", "w", format="mp4") as container:
        rate = Fraction(take.clip.fps).limit_denominator(1001)
        stream = container.add_stream("libx264", rate, options={"preset": "veryfast"})
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = _footage_width(take) + _SIDE_WIDTH, _HEIGHT
        for picture in preview_pictures(take):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())


def preview_pictures(take: Take) -> Iterator[np.ndarray]:
    """One RGB picture for each frame that was captured."""
    clip, motion, size = take.clip, take.motion, (_footage_width(take), _HEIGHT)
    points = np.concatenate([motion.points(), motion.tips()], 1)
    over = (take.camera.project(points, np.arange(len(points))) + 0.5) * size / [clip.width, clip.height] - 0.5
    tall = motion.skeleton.length
    followed = smooth(motion.root, 0.2 * motion.fps)
    followed[:, 2] = np.maximum(followed[:, 2], take.floor + 0.6 * tall)
    across = unit(np.cross(UP, (motion.root - take.camera.places.mean(0)).mean(0)))
    side = looking(across - 0.15 * UP)

    def from_the_side(world: np.ndarray, frame: int) -> np.ndarray:
        return rotate(side, world - followed[frame])[..., :2] * 0.55 * _HEIGHT / tall + [_SIDE_WIDTH / 2, _HEIGHT / 2]

    for frame, rgb in _on_screen(take):
        left = cv2.resize(rgb[:, ::-1] if take.settings.mirrored else rgb, size, interpolation=cv2.INTER_AREA)
        right = np.full((_HEIGHT, _SIDE_WIDTH, 3), _BACKDROP, np.uint8)
        for start, end in from_the_side(_grid(followed[frame], take.floor, tall / 3), frame):
            _line(right, start, end, _GRID, 1)
        if take.labels and np.isfinite(motion.phase[frame]):
            _draw_features(left, take.labels, motion, frame, np.divide(size, [clip.width, clip.height]))
            _draw_phase(right, motion.phase[frame])
        _draw(left, over[frame], motion, frame)
        _draw(right, from_the_side(points[frame], frame), motion, frame)
        cv2.putText(right, str(frame + 1), (12, 28), cv2.FONT_HERSHEY_SIMPLEX, 0.7, _CENTRE, 1, cv2.LINE_AA)
        yield np.hstack([left, right])


def _footage_width(take: Take) -> int:
    return 2 * max(round(take.clip.width / take.clip.height * _HEIGHT / 2), 1)


def _on_screen(take: Take) -> Iterator[tuple[int, np.ndarray]]:
    """Each captured frame, from 0, with the latest picture that is due by then, as Blender shows it."""
    (first, last), fps = take.observations.frames, take.clip.fps
    frame = first - 1
    for picture, following in pairwise(chain(pictures(take.clip, (frame / fps, last / fps)), [None])):
        while picture and frame < last and (following is None or frame / fps < following.time - 1e-3):
            yield frame, picture.rgb
            frame += 1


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
            _line(picture, pixels[skeleton.parents[point]], pixels[point], colour, 2)
        if point < len(tips):
            _line(picture, pixels[point], tips[point], colour, 2)
    for point in np.flatnonzero(confidence < WEAK):
        _line(picture, pixels[point], pixels[point], _DOUBTED, 6)
    for point in np.array(skeleton.indices(motion.contact_names))[motion.contacts[frame]]:
        _line(picture, pixels[point], pixels[point], _PLANTED, 8)


def _draw_features(picture: np.ndarray, labels: Labels, motion: Motion, frame: int, scale: np.ndarray) -> None:
    """Each with a line to where it goes next, in the colour of its bone's side. Strays are grey."""
    step = int(abs(labels.times - frame / motion.fps).argmin())
    colours = [*(_COLOURS.get(split_side(name)[0], _CENTRE) for name in motion.skeleton.bones), _GRID]
    for (here, there), bone in zip((labels.pixels[step] + 0.5) * scale - 0.5, labels.bones[step]):
        _line(picture, here, there, colours[bone], 1)
        _line(picture, here, here, colours[bone], 3)


def _draw_phase(picture: np.ndarray, phase: float) -> None:
    """A dial that turns once in a cycle."""
    centre, angle = np.array([_SIDE_WIDTH - 50, 50]), 2 * np.pi * phase
    cv2.circle(picture, centre.tolist(), 32, _CENTRE, 1, cv2.LINE_AA)
    _line(picture, centre, centre + 32 * np.array([np.sin(angle), -np.cos(angle)]), _PLANTED, 2)


def _line(picture: np.ndarray, start: np.ndarray, end: np.ndarray, colour: tuple[int, ...], width: int) -> None:
    if (abs(np.r_[start, end]) < 1e4).all():
        a, b = np.rint(np.array([start, end]) * 2**_SUBPIXEL_BITS).astype(int).tolist()
        cv2.line(picture, a, b, colour, width, cv2.LINE_AA, _SUBPIXEL_BITS)
