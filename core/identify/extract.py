"""From footage to walks."""

import logging
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from ..base.geometry import facing, heading
from ..base.parallel import in_order, in_threads, single_threaded_blas
from ..base.signals import interpolate, smooth
from ..calibration.estimate import default_camera
from ..lift.lift import lift
from ..lift.sides import with_true_sides
from ..model.clip import Clip
from ..model.humanoid import MIRROR
from ..model.keypoints import Keypoints
from ..model.network_specs import LANDMARKS
from ..model.skeleton import mirror_order
from ..networks.protocol import PoseNetwork
from ..tracking.optical_flow import dense_flow
from .bands import measure_edges, measure_velocities
from .crops import SIDE, Crops, crop_passes
from .curves import closed_curves, track_points, vote_for_period
from .cycle import fit_steps
from .passes import Pass, find_passes, trend
from .silhouettes import silhouettes
from .walk import EXTRACTOR, WalkSample

_MIN_PICTURES = 8  # of a pass
_MIN_OUTLINED = 0.8  # the share of them in which the network must outline somebody
_MIN_CURVES = 50
_CURVE_STEPS = 512  # to a body height; rounded so, curves take less room in a gallery
_MAX_VOTERS = 1000  # trajectories
_VOTER_ON_WALKER = 0.9  # the share of its pictures in which each is on the walker
_MIN_ROW = 3  # pixels of outline that fill a row of a square
_SECONDS_PER_DEGREE = 2.5  # the polynomial of the walker's path gains a degree for each
_ZOOM = 1.5  # times the usual focal length; whole passes are filmed from afar
_HEADING_SIGMA = 15  # samples of the lift

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LocatedWalk:
    """A walk, and where in the footage it was."""

    walk: WalkSample
    times: np.ndarray  # (pictures,)
    to_picture: np.ndarray  # (pictures, 2, 3) from the walk's x and y to pixels
    person: int = 1  # the walker's number in the clip
    appearance: np.ndarray | None = None  # (parts, 3) of their clothes, for within one clip; it is never stored


@single_threaded_blas
def walks_of(person: Keypoints, clip: Clip, network: PoseNetwork) -> list[LocatedWalk]:
    """In the order of time. The network must give outlines."""
    passes = crop_passes(clip, find_passes(person, clip), network)
    return list(filter(None, in_order(lambda cropped: _walk(*cropped, clip), passes, at_once=2)))


def _walk(one: Pass, crops: Crops, clip: Clip) -> LocatedWalk | None:
    where = f"{clip.path}, from {one.times[0]:.1f} to {one.times[-1]:.1f} s"
    outlined = (crops.outlines > 0.5).any((1, 2))
    if len(crops.times) < _MIN_PICTURES or outlined.mean() <= _MIN_OUTLINED:
        log.debug("%s: no walk, as too few pictures show somebody", where)
        return None
    to_squares = _own_axes(crops, one.leftward)
    to_picture = crops.to_picture @ to_squares

    pairs = list(pairwise(crops.greys))
    forward = np.array(in_threads(lambda pair: dense_flow(*pair), pairs))
    backward = np.array(in_threads(lambda pair: dense_flow(*pair[::-1]), pairs))
    paths, on_walker = track_points(forward, backward, silhouettes(crops, clip))
    paths = _transformed(np.linalg.inv(to_squares)[:, :2], paths)

    keypoints = with_true_sides(crops.keypoints.select(LANDMARKS))
    joints = _transformed(np.array([cv2.invertAffineTransform(affine) for affine in to_picture]), keypoints.pixels)
    if one.leftward:
        joints = joints[:, mirror_order(LANDMARKS)]
    skeleton = _skeleton(keypoints, clip, one.leftward)
    edges = measure_edges(crops, to_squares)

    voters = paths[:, on_walker.mean(0) > _VOTER_ON_WALKER][:, :_MAX_VOTERS]
    steps = fit_steps(crops.times, edges, skeleton, vote_for_period(crops.times, voters))
    if not steps:
        log.debug("%s: no walk, as the legs do not open and close", where)
        return None
    curves = closed_curves(steps.phases, paths, on_walker)
    if len(curves) < _MIN_CURVES:
        log.debug("%s: no walk, as too few points stay on the walker for a cycle", where)
        return None
    walk = WalkSample(
        extractor=EXTRACTOR,
        side_on=steps.side_on,
        period=steps.period,
        phases=steps.phases,
        curves=(np.rint(curves * _CURVE_STEPS) / _CURVE_STEPS).astype("f2"),
        joints=joints.astype("f2"),
        edges=edges.astype("f2"),
        velocities=measure_velocities(crops, to_squares, forward).astype("f2"),
        skeleton=skeleton.astype("f2"),
    )
    return LocatedWalk(walk, crops.times, to_picture, appearance=crops.appearance)


def _own_axes(crops: Crops, leftward: bool) -> np.ndarray:
    """(pictures, 3, 3) from the walk's x and y to each square's pixels. The outline gives the place and the size."""
    filled_rows = (crops.outlines.sum(2) / _MIN_ROW).clip(max=1)
    tops = SIDE / 2 - filled_rows[:, : SIDE // 2].sum(1) - 0.5
    floors = SIDE / 2 + filled_rows[:, SIDE // 2 :].sum(1) - 0.5
    trunks = crops.outlines[:, SIDE // 4 : SIDE // 2].sum(1)
    middles = trunks @ np.arange(SIDE) / (trunks.sum(1) + 1e-6)

    # They are steadied in the picture's pixels, as the squares move.
    scales = crops.to_picture[:, 0, 0]
    origins = crops.to_picture[..., 2]
    degree = 2 + int(np.ptp(crops.times) / _SECONDS_PER_DEGREE)
    x = trend(crops.times, scales * middles + origins[:, 0], degree)
    top = trend(crops.times, scales * tops + origins[:, 1], degree=1)
    floor = trend(crops.times, scales * floors + origins[:, 1], degree=1)

    height = (floor - top).clip(1) / scales
    axes = np.tile(np.eye(3), (len(x), 1, 1))
    axes[:, 0, 0] = -height if leftward else height
    axes[:, 1, 1] = -height
    axes[:, :2, 2] = (np.c_[x, floor] - origins) / scales[:, None]
    return axes


def _transformed(affines: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Points (pictures, points, 2), each picture's through its own affine map (pictures, 2, 3)."""
    return (points @ affines[..., :2].swapaxes(1, 2) + affines[:, None, :, 2]).astype("f4")


def _skeleton(keypoints: Keypoints, clip: Clip, leftward: bool) -> np.ndarray:
    """As in `WalkSample`."""
    evidence = lift(keypoints, default_camera(clip, _ZOOM), clip.fps, level=False, steady=False)
    headings = heading(smooth(evidence.rotations[:, 0], _HEADING_SIGMA))
    poses = interpolate(keypoints.times, evidence.times, evidence.pose @ facing(headings))
    return poses[:, MIRROR] * [-1, 1, 1] if leftward else poses
