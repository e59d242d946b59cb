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
from ..model.quadruped import is_quadruped
from ..model.skeleton import Skeleton, split_side
from ..model.take import Take
from .movie import HEIGHT, is_drawable, line, painted, to_shown, write_movie
from .preview_face import draw_acting_face, draw_read_face

_SIDE_COLOURS = {"Left": (60, 160, 255), "Right": (255, 140, 40)}
_CENTRE_COLOUR = 240, 240, 240
_WEAK_COLOUR = 255, 40, 60
_PLANTED_COLOUR = 70, 255, 110
_GRID_COLOUR = 85, 85, 90
_BACKDROP_COLOUR = 36, 36, 40

_SIDE_WIDTH = 560  # pixels
_SIDE_BODY_HEIGHT = 0.55 * HEIGHT  # pixels
_ANIMAL_ROOM = 1.8  # it is shown so much smaller, as it is longer than high
_SIDE_TILT = 0.15  # the slope at which the side view looks down
_LOWEST_CENTRE = 0.6  # body heights above the floor
_FOLLOW_SECONDS = 0.2  # over which the side view's path is smoothed
_GRID_STEP = 1 / 3  # body heights
_GRID_CELLS = 4  # on each side of the person
_BODY_WIDTH = 0.14  # body heights of footage that are kept across each bone of a performer

_BONE_WIDTH = 2  # pixels, as are all below
_WEAK_DOT = 6
_PLANTED_DOT = 8
_FEATURE_DOT = 3
_FRAME_NUMBER_AT = 12, 28
_PERSON_NUMBER_OFFSET = -8, -12  # from the top of the head
_DIAL_CENTRE = _SIDE_WIDTH - 50, 50
_DIAL_RADIUS = 32
_FONT_SCALE = 0.7


def write_preview(takes: list[Take], path: Path) -> None:
    write_movie(preview_pictures(takes), takes[0].clip.fps, path)


def preview_pictures(
    takes: list[Take], frames: tuple[int, int] | None = None, performers_only: bool = False
) -> Iterator[np.ndarray]:
    """One RGB picture (height, width, 3) for each of these frames, from 1: by default, those captured.

    The side view follows the first person. With `performers_only`, the footage around their bodies is blank.
    """
    take = takes[0]
    motions = [one.whole_motion() for one in takes]
    side_view = _SideView(take)

    def paint(frame: int, rgb: np.ndarray) -> np.ndarray:
        poses = [motion[frame : frame + 1] for motion in motions]
        present = [(one, pose) for one, pose in zip(takes, poses) if pose.confidence.any()]
        footage = np.ascontiguousarray(rgb[:, ::-1] if take.settings.mirrored else rgb)
        if performers_only:
            footage[~_body_mask(footage, present, frame)] = _BACKDROP_COLOUR
        side = side_view.floor_picture(frame)
        if np.isfinite(take.motion.phase[frame]):
            if take.labels:
                _draw_features(footage, take.labels, take.motion, frame, take.clip)
            _draw_phase(side, take.motion.phase[frame])
        for one, pose in present:
            points = _points_and_tips(pose)
            pixels = _over_footage(one, points, frame)
            _draw_pose(footage, pixels, pose)
            draw_read_face(footage, one, frame)
            _draw_pose(side, side_view.project(points, frame), pose)
            if len(takes) > 1 and is_drawable(pixels):
                _draw_number(footage, one.observations.person, pixels[pixels[:, 1].argmin()] + _PERSON_NUMBER_OFFSET)
        if take.face:
            draw_acting_face(side, take.face, frame)
        _draw_number(side, frame + 1, np.array(_FRAME_NUMBER_AT))
        return np.hstack([footage, side])

    return painted(take.clip, *(frames or take.frames), paint)


class _SideView:
    """Orthographic, at right angles to the camera's view of the person, whom it follows."""

    def __init__(self, take: Take) -> None:
        motion = take.motion
        self._backdrop = np.full((HEIGHT, _SIDE_WIDTH, 3), _BACKDROP_COLOUR, np.uint8)
        self._floor = take.floor
        self._body_height = motion.skeleton.length
        middles = motion.points().mean(1) if is_quadruped(motion.skeleton) else motion.root  # its root is at the rear
        self._centres = smooth(middles, _FOLLOW_SECONDS * motion.fps)  # (frames, 3)
        self._centres[:, 2] = np.maximum(self._centres[:, 2], take.floor + _LOWEST_CENTRE * self._body_height)
        from_camera = (motion.root - take.camera.positions.mean(0)).mean(0)
        sight = np.cross(UP, from_camera)
        if is_quadruped(motion.skeleton):  # it moves in one plane, and from the front its steps would not show
            sight = np.cross(UP, motion.world_rotations()[0, 0, :, 1])
            sight *= np.sign(sight @ from_camera)
            self._body_height *= _ANIMAL_ROOM
        self._rotation = looking(unit(sight) - _SIDE_TILT * UP)

    def project(self, points: np.ndarray, frame: int) -> np.ndarray:
        """Pixels (..., 2) of world points (..., 3)."""
        local = rotate(self._rotation, points - self._centres[frame])
        return local[..., :2] * _SIDE_BODY_HEIGHT / self._body_height + [_SIDE_WIDTH / 2, HEIGHT / 2]

    def floor_picture(self, frame: int) -> np.ndarray:
        """RGB (height, width, 3), with a grid on the floor around the person."""
        picture = self._backdrop.copy()
        step = _GRID_STEP * self._body_height
        offsets = range(-_GRID_CELLS, _GRID_CELLS + 1)
        along_y = np.array([[[offset, -_GRID_CELLS], [offset, _GRID_CELLS]] for offset in offsets])  # (lines, 2, 2)
        cells = np.concatenate([along_y, along_y[..., ::-1]]) + np.rint(self._centres[frame, :2] / step)
        on_floor = np.dstack([cells * step, np.full(cells.shape[:2], self._floor)])
        for ends in self.project(on_floor, frame):
            line(picture, ends, _GRID_COLOUR, 1)
        return picture


def _points_and_tips(pose: Motion) -> np.ndarray:
    """(points + bones, 3) in the world, of a motion of one frame: the skeleton's points, then its bones' tips."""
    return np.concatenate([pose.points()[0], pose.tips()[0]])


def _over_footage(take: Take, points: np.ndarray, frame: int) -> np.ndarray:
    """The preview's pixels (n, 2) of world points (n, 3)."""
    return to_shown(take.camera.project(points[None], np.array([frame]))[0], take.clip)


def _segments(skeleton: Skeleton) -> Iterator[tuple[str, list[int]]]:
    """The lines of a skeleton: each with its point's name, and its two ends among `_points_and_tips`."""
    for point, name in enumerate(skeleton.names):
        if point:
            yield name, [skeleton.parents[point], point]
        if point < skeleton.bone_count:
            yield name, [point, len(skeleton.names) + point]


def _body_mask(picture: np.ndarray, people: list[tuple[Take, Motion]], frame: int) -> np.ndarray:
    """(height, width): whether a pixel is near a bone. A take in place has left its performer, and shows nothing."""
    mask = np.zeros(picture.shape[:2], np.uint8)
    for take, pose in people:
        pixels = _over_footage(take, _points_and_tips(pose), frame)
        across = _BODY_WIDTH * pose.skeleton.length * take.camera.rotations_at(np.array([frame]))[0, 0]
        ends = _over_footage(take, pose.root + np.outer([0, 1], across), frame)
        if is_drawable(ends) and not take.settings.in_place:
            width = int(np.linalg.norm(ends[1] - ends[0])) + 1
            for _, segment in _segments(pose.skeleton):
                line(mask, pixels[segment], (255,), width)
    return mask > 0


def _colour(name: str) -> tuple[int, int, int]:
    return _SIDE_COLOURS.get(split_side(name)[0], _CENTRE_COLOUR)


def _draw_pose(picture: np.ndarray, pixels: np.ndarray, pose: Motion) -> None:
    """`pixels` (points + bones, 2) are those of `_points_and_tips`."""
    for name, segment in _segments(pose.skeleton):
        line(picture, pixels[segment], _colour(name), _BONE_WIDTH)
    for point in np.flatnonzero(pose.confidence[0] < WEAK):
        line(picture, pixels[[point, point]], _WEAK_COLOUR, _WEAK_DOT)
    for point in np.array(pose.skeleton.indices(pose.contact_names))[pose.contacts[0]]:
        line(picture, pixels[[point, point]], _PLANTED_COLOUR, _PLANTED_DOT)


def _draw_number(picture: np.ndarray, number: int, at: np.ndarray) -> None:
    origin = at.astype(int).tolist()
    cv2.putText(picture, str(number), origin, cv2.FONT_HERSHEY_SIMPLEX, _FONT_SCALE, _CENTRE_COLOUR, 2, cv2.LINE_AA)


def _draw_features(picture: np.ndarray, labels: Labels, motion: Motion, frame: int, clip: Clip) -> None:
    """Each with a line to where it goes next, in the colour of its bone's side. Those on no bone are grey."""
    step = int(abs(labels.times - frame / motion.fps).argmin())
    for (here, there), bone in zip(to_shown(labels.pixels[step], clip), labels.bones[step]):
        colour = _colour(motion.skeleton.bones[bone]) if bone >= 0 else _GRID_COLOUR
        line(picture, [here, there], colour, 1)
        line(picture, [here, here], colour, _FEATURE_DOT)


def _draw_phase(picture: np.ndarray, phase: float) -> None:
    """A dial that turns once in a gait cycle."""
    centre = np.array(_DIAL_CENTRE)
    angle = 2 * np.pi * phase
    cv2.circle(picture, _DIAL_CENTRE, _DIAL_RADIUS, _CENTRE_COLOUR, 1, cv2.LINE_AA)
    line(picture, [centre, centre + _DIAL_RADIUS * np.array([np.sin(angle), -np.cos(angle)])], _PLANTED_COLOUR, 2)
