"""A camera's motion comes from the background, and from nothing else."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.transform import Rotation

from footfall.core.calibration.bundle import DepthPrior, adjust
from footfall.core.calibration.camera_motion import find_motion
from footfall.core.calibration.estimate import USUAL_FOCAL, default_camera, zoom_notes
from footfall.core.calibration.turning import fit_turns
from footfall.core.capture import capture
from footfall.core.footage.shot_detection import overviews
from footfall.core.formats.camera_json import read_camera
from footfall.core.model.camera import spliced
from footfall.core.model.clip import Clip
from footfall.core.pipeline.reconstruct import reconstruct
from footfall.core.tracking.bars import find_bars
from footfall.core.tracking.scenery import SceneryWatcher
from support import DATA, SAMPLE, as_pictures, distance, generators, sample_pictures, truth, video_pictures, write_video

PAN = DATA / "pan.mp4"
FOLLOW = DATA / "follow.mp4"
JUMP = DATA / "jump.mp4"
CROSSING = DATA / "crossing.mp4"


def homogeneous(points):
    return np.insert(points, 2, 1, axis=-1)


@cache
def true_camera(video):
    return read_camera(video.with_suffix(".camera.json"))


@pytest.fixture(scope="module")
def following_take():
    return capture(FOLLOW)


def motion_in(pictures, video=None, offset=(0, 0)):
    """The person of `video` is masked. Its pictures lie at `offset` in these."""
    clip = Clip(Path("a.mp4"), *pictures[0].shape[1::-1], 30, len(pictures))
    watcher = SceneryWatcher((0, clip.frame_count / clip.fps))
    for overview in overviews(as_pictures(pictures)):
        watcher.notice(overview)
    scenery = watcher.scenery()
    if video:
        joints = true_camera(video).project(truth(video)["joints"], np.arange(clip.frame_count))
        scenery = scenery.without(clip.times, joints + offset)
    return find_motion(scenery, clip, USUAL_FOCAL * max(scenery.filmed_size(clip)))


def camera_like(motion, video):
    """With the true focal length and first rotation."""
    true = true_camera(video)
    return motion.camera(true.intrinsics[0, 0, 0], true.rotations[0], upright=True)


def worst_degrees(camera, video):
    return np.degrees(
        Rotation.from_matrix(camera.rotations @ true_camera(video).rotations.swapaxes(1, 2)).magnitude()
    ).max()


def faded(pictures, frames=18):
    gains = np.minimum(np.arange(len(pictures)), np.arange(len(pictures))[::-1]).clip(max=frames) / frames
    return [cv2.convertScaleAbs(picture, alpha=gain) for picture, gain in zip(pictures, gains)]


def flashed(pictures):
    return [
        cv2.convertScaleAbs(picture, alpha=0.7 + 0.3 * np.sin(index / 6), beta=255 if index % 25 == 12 else 0)
        for index, picture in enumerate(pictures)
    ]


def captioned(pictures, scroll=0):
    """With two lines of text, and a running timecode."""
    pictures = [picture.copy() for picture in pictures]
    for index, picture in enumerate(pictures):
        left = 10 - scroll * index
        lines = {(left, 300): "Two long lines of words " * 4, (left, 340): "all over the floor " * 5}
        for place, text in (lines | {(10, 35): f"CAM A 00:00:{index:02}"}).items():
            cv2.putText(picture, text, place, cv2.FONT_HERSHEY_SIMPLEX, 1.1, (0, 0, 0), 6, cv2.LINE_AA)
            cv2.putText(picture, text, place, cv2.FONT_HERSHEY_SIMPLEX, 1.1, (255, 255, 255), 2, cv2.LINE_AA)
    return pictures


def passed_by(pictures, size, start, speed):
    """A patterned thing of this width and height crosses from the left."""
    pattern = np.random.default_rng(0).integers(0, 255, (size[1] // 12, size[0] // 12, 3), np.uint8)
    thing = cv2.resize(pattern, size, interpolation=cv2.INTER_CUBIC)
    return [
        cv2.warpAffine(
            thing,
            np.array([[1.0, 0, start + speed * index], [0, 1, 0]]),
            picture.shape[1::-1],
            picture.copy(),
            borderMode=cv2.BORDER_TRANSPARENT,
        )
        for index, picture in enumerate(pictures)
    ]


def with_waves(pictures):
    y, x = np.indices(pictures[0].shape[:2], "f4")
    swell = 5 * (y > 220).astype("f4")
    return [
        cv2.remap(picture, x + swell * np.sin(y / 15 + index / 5), y + swell * np.sin(x / 25 - index / 4), 1)
        for index, picture in enumerate(pictures)
    ]


def between_bars(pictures, blurred):
    """In an upright frame, 320 pixels from its top."""
    framed = []
    for picture in pictures:
        frame = cv2.resize(cv2.GaussianBlur(picture[:, 205:435], (0, 0), 5), (640, 1000))
        if not blurred:
            frame[:] = 0
        frame[320:680] = picture
        framed.append(frame)
    return framed


def before_a_plain_wall(pictures):
    empty = np.median(pictures[::4], axis=0).astype(np.uint8)
    masks = [cv2.medianBlur((cv2.absdiff(picture, empty).max(-1) > 20).astype(np.uint8), 5) for picture in pictures]
    return [np.where(mask[..., None], picture, np.uint8(190)) for mask, picture in zip(masks, pictures)]


DISTURBANCES = {
    "fades": faded,
    "flashes": flashed,
    "a ticker": lambda pictures: captioned(pictures, scroll=6),
    "a car": lambda pictures: passed_by(pictures, size=(400, 180), start=0, speed=4),
    "somebody at the lens": lambda pictures: passed_by(pictures, size=(480, 360), start=-490, speed=15),
    "waves": with_waves,
    "a plain wall": before_a_plain_wall,
}


@pytest.mark.parametrize("disturbance", DISTURBANCES)
def test_a_tripod_stays_still_although_nobody_is_masked(disturbance):
    motion = motion_in(DISTURBANCES[disturbance](video_pictures(JUMP)))
    assert camera_like(motion, JUMP).frame_count == 1


def test_a_blank_background_is_a_camera_at_rest():
    assert not motion_in([np.zeros((48, 64, 3), np.uint8)] * 5).turns


@pytest.mark.parametrize(
    ("edit", "offset"),
    [
        (list, 0),
        (captioned, 0),
        (flashed, 0),
        (with_waves, 0),
        (lambda pictures: between_bars(pictures, blurred=True), 320),
        (lambda pictures: between_bars(pictures, blurred=False), 320),
    ],
    ids=["as it is", "captions", "flashes", "waves", "blurred bars", "black bars"],
)
def test_a_pan_shows_its_turn_and_its_lens(edit, offset):
    motion = motion_in(edit(video_pictures(PAN)), PAN, (0, offset))
    assert not motion.travels
    assert motion.zooms is None
    assert motion.focal == pytest.approx(true_camera(PAN).intrinsics[0, 0, 0], rel=0.06)
    assert worst_degrees(camera_like(motion, PAN), PAN) < 0.4


@pytest.mark.parametrize("edit", [list, captioned])
def test_a_following_camera_shows_its_path(edit):
    motion = motion_in(edit(video_pictures(FOLLOW)), FOLLOW)
    camera = camera_like(motion, FOLLOW)
    true = true_camera(FOLLOW).positions
    assert worst_degrees(camera, FOLLOW) < 0.6
    np.testing.assert_allclose(camera.positions * true[0, 2], true - true[0], atol=0.1)  # of 2.9 m


def test_a_car_in_a_pan_is_no_parallax():
    assert not motion_in(passed_by(video_pictures(PAN), size=(400, 150), start=0, speed=3), PAN).travels


@pytest.mark.parametrize(("share", "sigma", "shows_path"), [(0.25, 0.5, True), (1, 0.15, False)])
def test_a_following_shot_survives_false_matches_as_older_takes_hold_them(following_take, share, sigma, shows_path):
    """With a few, the others show the path. With nothing else, the walker's steps have to."""
    observations = following_take.observations
    corners = observations.view.scenery.corners.copy()
    rng = np.random.default_rng(0)
    false = rng.random(corners[:, 1, :, :1].shape) < share
    shifts = np.linalg.norm(corners[:, 1] - corners[:, 0], axis=-1, keepdims=True)
    corners[:, 1] += false * shifts * rng.normal(0, sigma, corners[:, 1].shape)
    scenery = replace(observations.view.scenery, corners=corners)
    assert find_motion(scenery, observations.view.clip, usual_focal=554).shows_path == shows_path
    hips = reconstruct(observations.with_view(scenery=scenery), following_take.settings).motion.points()[:, 0]
    true_hips = truth(FOLLOW)["joints"][:, 0]
    assert distance(hips[0], hips[-1]) == pytest.approx(distance(true_hips[0], true_hips[-1]), rel=0.15)


def test_a_zoom_is_no_travel_and_is_said(tmp_path):
    zooms = np.geomspace(1, 1.5, len(video_pictures(JUMP)))
    pictures = [
        cv2.warpAffine(picture, cv2.getRotationMatrix2D((319.5, 179.5), 0, zoom), (640, 360))
        for picture, zoom in zip(video_pictures(JUMP), zooms)
    ]
    camera = capture(write_video(tmp_path / "zoom.mp4", pictures)).camera
    assert len(camera.positions) == len(camera.rotations) == 1
    np.testing.assert_allclose(camera.intrinsics[:, 0, 0] / camera.intrinsics[0, 0, 0], zooms, rtol=0.015)
    assert zoom_notes(camera) == ("the camera zooms by a factor of 1.5",)


def test_a_cut_to_another_lens_is_no_zoom():
    clip = Clip(Path("a.mp4"), 64, 48, 30, 20)
    assert not zoom_notes(default_camera(clip))
    assert not zoom_notes(spliced([default_camera(clip), default_camera(clip, zoom=2)], [0, 0.3], clip))


def test_bars_are_found_where_they_are():
    picture = video_pictures(PAN)[0]
    for frame, bars in [(picture, [0, 0]), (between_bars([picture], blurred=True)[0], [0, 160])]:
        grey = cv2.resize(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        np.testing.assert_allclose(find_bars(grey), bars, atol=1)
        np.testing.assert_allclose(find_bars(cv2.transpose(grey)), bars[::-1], atol=1)


def test_fades_leave_the_walker_on_the_floor(tmp_path):
    take = capture(write_video(tmp_path / "fades.mp4", faded(sample_pictures(), 24)))
    assert take.camera.frame_count == 1
    np.testing.assert_allclose(take.motion.points()[:, 0, 2], truth(SAMPLE)["joints"][:, 0, 2], atol=0.06)


def test_two_walkers_before_a_plain_wall_do_not_move_the_camera(tmp_path):
    take = capture(write_video(tmp_path / "plain.mp4", before_a_plain_wall(video_pictures(CROSSING))))
    assert take.camera.frame_count == 1
    assert np.ptp(take.motion.points()[:, 0, 2]) < 0.08


@given(generators)
def test_a_turn_and_a_zoom_are_recovered_among_outliers(rng):
    rotation = Rotation.from_rotvec(rng.normal(0, 0.04, 3))
    zoom = rng.uniform(0.85, 1.15)
    before = rng.uniform(-300, 300, (60, 2))
    rays = rotation.apply(homogeneous(before / 600))
    after = 600 * zoom * rays[:, :2] / rays[:, 2:]
    after[:10] += rng.normal(0, 30, (10, 2))
    turns = fit_turns(np.array([[before, after]]), 600, pixel=1, zooming=True)
    assert turns.zooms[0] == pytest.approx(zoom, abs=1e-3)
    np.testing.assert_allclose(turns.rotations[0], rotation.as_matrix(), atol=1e-3)


def test_each_of_many_pictures_gets_its_own_turn_and_those_at_rest_none():
    rng = np.random.default_rng(0)
    rotations = Rotation.from_rotvec(rng.normal(0, 0.04, (700, 3))).as_matrix()
    before = rng.uniform(-300, 300, (700, 20, 2))
    rays = homogeneous(before / 600) @ rotations.swapaxes(1, 2)
    after = 600 * rays[..., :2] / rays[..., 2:]
    rotations[::3] = np.eye(3)
    after[::3] = before[::3]
    corners = np.stack([before, after], 1)
    np.testing.assert_allclose(fit_turns(corners, 600, pixel=1, zooming=False).rotations, rotations, atol=1e-6)
    np.testing.assert_array_equal(fit_turns(corners[::3], 600, pixel=1, zooming=True).rotations, rotations[::3])


@given(generators)
def test_bundle_adjustment_recovers_a_path_up_to_its_scale(rng):
    rays = homogeneous(rng.uniform(-0.5, 0.5, (60, 2)))
    inverse_depths = rng.uniform(0.1, 0.5, 60)
    rotations = Rotation.from_rotvec(rng.normal(0, 0.02, (8, 3))).as_matrix()
    translations = rng.normal(0, 0.15, (8, 3))
    directions = rays @ rotations.swapaxes(1, 2) + inverse_depths[:, None] * translations[:, None]
    observed = directions[..., :2] / directions[..., 2:]
    observed[rng.random((8, 60)) < 0.2] = np.nan
    prior = DepthPrior(inverse_depths * rng.lognormal(0, 0.3, 60), np.full(60, 0.15))
    bundle = adjust(rays, observed, np.tile(np.eye(3), (8, 1, 1)), prior, pixel=1e-3)
    scale = np.median(bundle.inverse_depths / inverse_depths)
    np.testing.assert_allclose(bundle.rotations, rotations, atol=1e-3)
    np.testing.assert_allclose(scale * bundle.translations, translations, atol=5e-3)
