"""From footage to walks."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from ..base.geometry import facing, heading, looking
from ..base.parallel import in_order, read_ahead, single_threaded_blas
from ..base.signals import interpolate, smooth
from ..calibration.estimate import FORWARD, USUAL_FOCAL
from ..footage import pictures
from ..footage.shot_detection import overviews
from ..lift.lift import lift
from ..lift.sides import with_true_sides
from ..model.camera import Camera, centred_intrinsics
from ..model.clip import Clip
from ..model.humanoid import MIRROR
from ..model.keypoints import Keypoints
from ..model.network_specs import LANDMARKS
from ..model.skeleton import mirror_order
from ..networks.protocol import PoseNetwork
from ..tracking.optical_flow import dense_flow
from ..tracking.tracker import follow_people
from .bands import measure_edges, measure_velocities
from .crops import SIDE, Crops, view_passes
from .curves import closed_curves, track_points, vote_for_period
from .cycle import fit_steps
from .passes import Pass, find_passes, trend
from .silhouettes import silhouettes
from .walk import EXTRACTOR, WalkSample

_ROUGH_STEP = 0.1  # seconds between the pictures in which the walker is first found
_FEWEST_CURVES = 50


@dataclass(frozen=True)
class SeenWalk:
    """A walk, and where in the footage it was."""

    walk: WalkSample
    times: np.ndarray  # (views,)
    to_picture: np.ndarray  # (views, 2, 3) from the walk's x and y to pixels


def find_walks(clip: Clip, network: PoseNetwork) -> list[SeenWalk]:
    """The main person's. The network must give outlines."""
    tracks = follow_people(read_ahead(overviews(pictures(clip)), 6), network, _ROUGH_STEP)
    return walks_of(tracks[0], clip, network) if tracks else []


@single_threaded_blas
def walks_of(track: Keypoints, clip: Clip, network: PoseNetwork) -> list[SeenWalk]:
    passes = view_passes(clip, find_passes(track, clip), network)
    return list(filter(None, in_order(lambda both: _walk(*both, clip), passes, 2)))


def _walk(one: Pass, views: Crops, clip: Clip) -> SeenWalk | None:
    if len(views.times) < 8 or not (views.outlines > 0.5).any((1, 2)).mean() > 0.8:
        return None
    masks, to_squares = silhouettes(views, clip), _own_axes(views, one.leftward)
    to_picture = views.to_picture @ to_squares
    forward, backward = (np.array([dense_flow(*pair[::way]) for pair in pairwise(views.greys)]) for way in (1, -1))
    paths, on_walker = track_points(forward, backward, masks)
    paths = _applied(np.linalg.inv(to_squares)[:, :2], paths)
    track = with_true_sides(views.keypoints.select(LANDMARKS))
    joints = _applied(np.array([cv2.invertAffineTransform(affine) for affine in to_picture]), track.pixels)
    joints, skeleton = (
        joints[:, mirror_order(LANDMARKS)] if one.leftward else joints,
        _skeleton(track, clip, one.leftward),
    )
    edges, velocities = measure_edges(views, to_squares), measure_velocities(views, to_squares, forward)
    voted = vote_for_period(views.times, paths[:, on_walker.mean(0) > 0.9][:, :1000])
    if not (steps := fit_steps(views.times, edges, skeleton, voted)):
        return None
    curves = closed_curves(steps[2], paths, on_walker)
    if len(curves) < _FEWEST_CURVES:
        return None
    arrays = (values.astype("f2") for values in (np.rint(curves * 512) / 512, joints, edges, velocities, skeleton))
    return SeenWalk(WalkSample(EXTRACTOR, *steps, *arrays), views.times, to_picture)


def _own_axes(views: Crops, leftward: bool) -> np.ndarray:
    """(views, 3, 3) from the walk's x and y to each square's pixels. The outline gives the place and the size."""
    filled = (views.outlines.sum(2) / 3).clip(max=1)
    tops, floors = SIDE / 2 - filled[:, : SIDE // 2].sum(1) - 0.5, SIDE / 2 + filled[:, SIDE // 2 :].sum(1) - 0.5
    trunks = views.outlines[:, SIDE // 4 : SIDE // 2].sum(1)
    middles = trunks @ np.arange(SIDE) / (trunks.sum(1) + 1e-6)
    scales, origins = views.to_picture[:, 0, 0], views.to_picture[..., 2]
    x = trend(views.times, scales * middles + origins[:, 0], 2 + int(np.ptp(views.times) / 2.5))
    top, floor = (trend(views.times, scales * rows + origins[:, 1], 1) for rows in (tops, floors))
    axes, height = np.tile(np.eye(3), (len(x), 1, 1)), (floor - top).clip(1) / scales
    axes[:, 0, 0], axes[:, 1, 1] = -height if leftward else height, -height
    axes[:, :2, 2] = (np.c_[x, floor] - origins) / scales[:, None]
    return axes


def _applied(affines: np.ndarray, points: np.ndarray) -> np.ndarray:
    return (points @ affines[..., :2].swapaxes(1, 2) + affines[:, None, :, 2]).astype("f4")


def _skeleton(track: Keypoints, clip: Clip, leftward: bool) -> np.ndarray:
    lens = centred_intrinsics(clip.width, clip.height, 1.5 * USUAL_FOCAL * max(clip.width, clip.height))
    camera = Camera(clip.width, clip.height, lens[None], np.zeros(5), looking(FORWARD)[None], np.zeros((1, 3)))
    evidence = lift(track, camera, clip.fps, level=False, steady=False)
    poses = interpolate(
        track.times, evidence.times, evidence.pose @ facing(heading(smooth(evidence.rotations[:, 0], 15)))
    )
    return poses[:, MIRROR] * [-1, 1, 1] if leftward else poses
