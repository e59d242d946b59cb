"""From an animal's track to a world: a camera in which its planted feet stay put, and the evidence for the solve.

It travels in a plane that faces the camera. Here a *height* is that of its skeleton's highest point.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from ...base.errors import FootfallError
from ...base.geometry import UP, facing, looking, unit
from ...base.signals import curve_through, interpolate, nearest, smooth
from ...model.camera import Camera, centred_intrinsics
from ...model.clip import Clip
from ...model.cuts import Cut
from ...model.evidence import RATE, Evidence, Rays, joined, stretches
from ...model.motion import HALF_CONFIDENT, Source
from ...model.quadruped import BONES, CONTACTS, PARENTS, POINTS, TIPS, AnimalTrack
from ...model.skeleton import Skeleton
from .body import SIDE_SIGNS
from .figure import to_positions

_FOCAL = 2.5  # in picture widths: animals are filmed from afar
_HALF_WIDTH = 0.08  # heights of the back, from its middle to a leg
_LONGEST_GAP = 4.5  # usual steps between two pictures of one stretch
_SHORTEST_STRETCH = 0.1  # seconds
_STRIDE_SMOOTHING = 0.4  # cycles
_DIRECTION_SMOOTHING = 0.04  # cycles, of whether the footage plays forward
_STILL_CAMERA_RANGE = np.array([0.5, 0.4, 0.08])  # heights along, in depth and up, that a tripod may seem to move
_SIGMA_RANGE = 0.0015, 0.008  # heights
_SIGMA_PER_SQUARED_SAMPLE = 1.5e-5  # of a cycle. The fit is smooth already, and the solve must not blunt a quick gait
_LOST_OVERLAP = 0.35  # under which a joint counts as lost
_LOST_SIGMA = 1.2 * HALF_CONFIDENT
_OVERLAP_SMOOTHING = 0.1  # cycles
_DISTANCE_SIGMA = 0.01  # heights
_VELOCITY_SIGMA = 0.1  # heights a second
_PLANTED = 0.95  # the probability of a contact that the gait has


def skeleton_of(track: AnimalTrack) -> Skeleton:
    """In heights of the back. It faces -Y, and every joint but the root is a hinge."""
    forward, up = np.median(track.rest, 0).T
    sides = SIDE_SIGNS[: len(POINTS)]
    offsets = np.c_[_HALF_WIDTH * (sides - sides[PARENTS.clip(0)]), -forward, up]
    offsets[0, 1] = 0
    hinges = np.outer(np.arange(len(BONES)) > 0, [1.0, 0, 0])
    return Skeleton(POINTS, PARENTS, offsets, offsets[TIPS], hinges)


def following_camera(track: AnimalTrack, clip: Clip, cuts: tuple[Cut, ...], height: float) -> Camera:
    """It looks along Y at an animal of this height, which walks on z = 0 in the plane y = 0."""
    focal = _FOCAL * clip.width
    intrinsics = centred_intrinsics(clip.width, clip.height, focal)
    backs = skeleton_of(track).length  # in one height
    rightward = to_positions(track.forward) * np.sign(track.forward[:, 0]) * backs
    in_the_middle = (to_positions(intrinsics[:2, 2]) - to_positions(track.ground)) / rightward
    positions = np.c_[in_the_middle.real, -focal / abs(rightward), in_the_middle.imag]
    rolls = np.angle(rightward)
    reached = None
    for span in _stretches(track, cuts):
        positions[span, 0] += np.sign(track.forward[span, 0]) * _travel(track[span]) / backs
        if reached is not None:  # it goes on from where the stretch before ended
            positions[span, 0] += reached - positions[span.start, 0]
        reached = positions[span.stop - 1, 0]

    if track.still_camera.all() and (np.ptp(positions, axis=0) < _STILL_CAMERA_RANGE).all():  # else it is a treadmill
        positions = positions.mean(0, keepdims=True)
        rolls = rolls.mean(keepdims=True)
    else:
        positions = interpolate(clip.times, track.times, positions)
        rolls = interpolate(clip.times, track.times, rolls)
    ups = np.c_[np.sin(rolls), np.zeros_like(rolls), np.cos(rolls)]
    rotations = looking(np.tile([0.0, 1, 0], (len(rolls), 1)), ups)
    return Camera(clip.width, clip.height, intrinsics[None], np.zeros(5), rotations, height * positions)


def animal_evidence(track: AnimalTrack, camera: Camera, fps: float, cuts: tuple[Cut, ...]) -> Evidence:
    skeleton = skeleton_of(track)
    parts = [track[span] for span in _stretches(track, cuts) if np.ptp(track.times[span]) > _SHORTEST_STRETCH]
    if not parts:
        raise FootfallError("at this slow motion, the animal's gait lasts under a tenth of a second")
    return joined([_evidence(part, skeleton, camera, fps) for part in parts])


def _stretches(track: AnimalTrack, cuts: tuple[Cut, ...]) -> list[slice]:
    return stretches(track.times, _LONGEST_GAP * float(np.median(np.diff(track.times))), cuts)


def _on_treadmill(track: AnimalTrack) -> np.ndarray:
    """(pictures, points) positions from the ground under the animal, as if it faced right."""
    from_the_ground = to_positions(track.pixels) - to_positions(track.ground)[:, None]
    positions = from_the_ground / to_positions(track.forward)[:, None]
    return np.where(track.forward[:, :1] > 0, positions, positions.conj())


def _phase_steps(track: AnimalTrack) -> np.ndarray:
    """(pictures - 1,) cycles. They are negative where the footage plays backward."""
    return np.diff(np.unwrap(track.phases, period=1))


def _pictures_per_cycle(track: AnimalTrack) -> float:
    return len(track.times) / max(abs(_phase_steps(track)).sum(), 1)


def _travel(track: AnimalTrack) -> np.ndarray:
    """(pictures,) heights of the back that the ground has passed under it, as its planted feet tell."""
    feet = _on_treadmill(track)[:, [POINTS.index(name) for name in CONTACTS]].real
    cycle = _pictures_per_cycle(track)
    steps = np.diff(track.times) * np.sign(smooth(_phase_steps(track), _DIRECTION_SMOOTHING * cycle))
    planted_steps = (track.contacts[1:] & track.contacts[:-1]) * steps[:, None]
    sums = np.c_[(-np.diff(feet, axis=0) * planted_steps).sum(1), (planted_steps**2).sum(1)]
    moved, timed = smooth(sums, _STRIDE_SMOOTHING * cycle).T
    speeds = moved / (timed + 1e-12)  # by least squares, over the planted feet nearby
    return np.r_[0, np.cumsum(speeds * steps)]


def _evidence(track: AnimalTrack, skeleton: Skeleton, camera: Camera, fps: float) -> Evidence:
    """Of one stretch. The skeleton is in heights of the back."""
    times = track.times[0] + np.arange(int(np.ptp(track.times) * RATE + 0.01) + 1) / RATE
    count = len(times)
    frames = times * fps

    def sampled(values: np.ndarray) -> np.ndarray:
        return curve_through(times, track.times, values)

    positions = sampled(_on_treadmill(track))
    rest_tails = -skeleton.tails[:, 1] + 1j * skeleton.tails[:, 2]
    angles = np.angle((positions[:, TIPS] - positions[:, : len(BONES)]) / rest_tails)
    towards_right = camera.rotations_at(frames)[:, 0]
    ahead = unit(towards_right * [1, 1, 0]) * np.sign(sampled(track.forward)[:, :1])
    headings = facing(np.arctan2(ahead[:, 0], -ahead[:, 1]))
    rotations = headings[:, None] @ Rotation.from_rotvec(angles[..., None] * [-1, 0, 0]).as_matrix()
    sized = skeleton.scaled(1 / skeleton.length)

    directions = camera.rays(sampled(track.pixels), frames)
    depths = camera.intrinsics_at(frames)[:, 0, 0] / np.linalg.norm(sampled(track.forward), axis=1) / skeleton.length
    distances = depths / (directions[:, 0] * camera.rotations_at(frames)[:, 2]).sum(1)
    root = (positions[:, 0] + sampled(_travel(track))) / skeleton.length
    steps = RATE * np.diff(root, prepend=2 * root[0] - root[1])

    cycle = _pictures_per_cycle(track)
    sigma = np.clip(_SIGMA_PER_SQUARED_SAMPLE * (cycle * count / len(track.times)) ** 2, *_SIGMA_RANGE)
    lost = sampled(smooth(track.overlaps, _OVERLAP_SMOOTHING * cycle)) < _LOST_OVERLAP
    ray_sigmas = np.where(lost, _LOST_SIGMA, 2 * sigma) / distances[:, None]
    return Evidence(
        sized,
        CONTACTS,
        views=(Rays(directions, ray_sigmas, distances, np.full(count, _DISTANCE_SIGMA)),),
        times=times,
        sources=np.full(count, Source.MOTION, "u1"),
        visible=np.ones(count),
        pose=sized.points(np.zeros(3), rotations),
        pose_sigma=np.full(lost.shape, sigma),
        rotations=rotations,
        velocity=steps.real[:, None] * ahead + steps.imag[:, None] * UP,
        velocity_sigma=np.full(count, _VELOCITY_SIGMA),
        contacts=_PLANTED * track.contacts[nearest(times, track.times)],
        up=np.tile(UP, (count, 1)),
        phase=sampled(np.unwrap(track.phases, period=1)) % 1,
    )
