"""The clip is `tools/render_face.py`'s, which has its script."""

import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.transform import Rotation

from following import observed, read_on
from footfall.core.base.geometry import heading
from footfall.core.capture import capture
from footfall.core.face.alignment import aligned, normalised
from footfall.core.face.performance import solve_face
from footfall.core.face.sight import face_sights
from footfall.core.footage import open_clip
from footfall.core.formats.preview import preview_pictures
from footfall.core.formats.takefile import TAKE_FILE
from footfall.core.model.face_keypoints import POINTS, FaceKeypoints, part
from footfall.core.model.face_shapes import BLINKS, SHAPES, gaze, opposite, weights_of
from footfall.core.model.hand_keypoints import HandKeypoints
from footfall.core.networks import downloads
from footfall.core.networks.loading import face_network
from footfall.core.pipeline.best_views import from_best_views
from footfall.core.pipeline.reconstruct import reconstruct
from footfall.core.settings import Settings
from footfall.core.tracking.faces import FaceReader
from support import DATA, SAMPLE, generators, truth, video_pictures, write_video

CLIP = DATA / "face.mp4"
AT_REST = slice(0, 22)
OPEN, PRESSED, BLINK, WINK, SMILE, BROWS, GLANCE, TURNED, AWAY = 30, 39, 60, 73, 89, 100, 108, 122, 149


@pytest.fixture(scope="module")
def acted():
    return capture(CLIP)


def shape(face, name):
    return weights_of(face, [name])[:, 0]


def face_of(*views, **settings):
    return solve_face(views[0], face_sights(views), Settings(**settings))[0]


def read_again(acted, pictures, body, folder):
    """The view of these pictures, with the face that is found on this body."""
    clip = open_clip(write_video(folder / "changed.mp4", pictures), None)
    (face,) = read_on([body], clip, partial(FaceReader, partial(face_network, None)))
    return replace(acted.observations.view, clip=clip, body=body, face=face, hands=None)


def test_the_jaw_the_smile_the_brows_and_the_gaze_follow(acted):
    face = acted.face
    assert face.names == SHAPES and face.values.min() >= 0 and face.values.max() <= 1
    assert shape(face, "jawOpen")[OPEN] == pytest.approx(0.6, abs=0.25)
    assert weights_of(face, ["mouthSmileLeft", "mouthSmileRight"])[SMILE].min() > 0.4
    assert shape(face, "browInnerUp")[BROWS] > shape(face, "browInnerUp")[AT_REST].max() + 0.15
    assert (np.degrees(gaze(face)[GLANCE, :, 0]) > 12).all()


def test_lips_meet_over_an_open_jaw(acted):
    parted = shape(acted.face, "jawOpen") - shape(acted.face, "mouthClose")
    assert parted[PRESSED] < 0.02 < 0.2 < parted[PRESSED + 8]
    assert shape(acted.face, "mouthLowerDownLeft")[PRESSED] < 0.02


def test_a_blink_is_quick_and_whole_and_a_wink_is_of_the_performers_left_eye(acted):
    lids = weights_of(acted.face, BLINKS)
    assert lids[BLINK].min() > 0.95 and lids[[BLINK - 4, BLINK + 4]].max() < 0.2
    assert lids[WINK, 0] > 0.9 and lids[WINK, 1] < 0.25


def test_a_face_at_rest_is_neutral_and_still_while_the_head_turns(acted):
    resting = weights_of(acted.face, [name for name in SHAPES if "Look" not in name])[AT_REST]
    assert resting.mean() < 0.02 and abs(np.diff(resting, axis=0)).mean() < 0.003


def test_the_head_turns_as_the_face_does(acted):
    head = acted.motion.world_rotations()[:TURNED, acted.motion.skeleton.names.index("Head")]
    yaw, true_yaw = (np.degrees(heading(one)) for one in (head, truth(CLIP)["head"][:TURNED]))
    assert (yaw - true_yaw).std() < 2 and np.ptp(yaw) > 25


def test_mirrored_footage_swaps_the_sides(acted):
    mirrored = face_of(acted.observations.in_real_life(Settings(mirrored=True)).view)
    np.testing.assert_allclose(weights_of(mirrored, map(opposite, SHAPES)), acted.face.values, atol=1e-3)


def test_a_stored_take_solves_again_without_its_footage(acted, tmp_path):
    observations = TAKE_FILE.from_bytes(TAKE_FILE.to_bytes(acted), "a.take").observations
    observations = observations.with_view(clip=replace(acted.clip, path=tmp_path / "gone.mp4"))
    face = reconstruct(observations, Settings(mouth_strength=0.5, eye_strength=0, brow_strength=1.2)).face
    np.testing.assert_allclose(shape(face, "jawOpen"), shape(acted.face, "jawOpen") / 2, atol=1e-4)
    assert shape(face, "browInnerUp")[BROWS] > shape(acted.face, "browInnerUp")[BROWS]
    assert not gaze(face).any() and weights_of(face, BLINKS)[BLINK].min() > 0.9
    assert reconstruct(observations, Settings(face=False)).face is None


def test_a_named_neutral_frame_is_at_rest(acted):
    view = acted.observations.view
    assert shape(face_of(view, neutral_frame=SMILE + 1), "mouthSmileLeft")[SMILE] < 0.1
    face, (note,) = solve_face(view, face_sights([view]), Settings(neutral_frame=1000))
    assert "frame 1000 shows no face" in note
    np.testing.assert_allclose(face.values, acted.face.values, atol=1e-4)


def test_a_face_that_turns_away_relaxes_without_a_jump(acted):
    jaw = shape(acted.face, "jawOpen")
    assert jaw[TURNED] > 0.3 and acted.face.values[AWAY].max() < 0.02 and np.diff(jaw[TURNED:]).min() > -0.15


def test_a_face_that_leaves_rests_and_is_found_again(acted, tmp_path):
    pictures = np.array(video_pictures(CLIP)[:100])
    pictures[33:80] = pictures[0, :, :1]
    view = read_again(acted, pictures, acted.observations.view.body.during(0, 100 / 30), tmp_path)
    face = face_of(view)
    assert shape(face, "jawOpen")[OPEN] > 0.3 and not face.values[BLINK].round(3).any()
    assert shape(face, "mouthSmileLeft")[SMILE] > 0.4


def test_somebody_elses_face_is_not_taken_over(acted, tmp_path):
    """The performer steps aside, and somebody who smiles takes their place."""
    own = np.array(video_pictures(CLIP)[:40])
    smiling = np.broadcast_to(video_pictures(CLIP)[SMILE], own.shape)
    pictures = np.r_[np.concatenate([own, smiling], 2)[:15], np.concatenate([smiling, own], 2)[15:]]
    body = acted.observations.view.body.during(0, 40 / 30)
    aside = (body.times > 14.5 / 30)[:, None, None] * [own.shape[2], 0]
    face = face_of(read_again(acted, pictures, replace(body, pixels=body.pixels + aside), tmp_path))
    assert shape(face, "jawOpen")[OPEN] > 0.3 and shape(face, "mouthSmileLeft")[20:].max() < 0.2


def test_a_hand_over_the_mouth_rests_it_and_leaves_the_eyes_alone(acted):
    view = acted.observations.view
    hand = np.c_[np.mgrid[-30:31:10, -15:16:15].reshape(2, -1).T, np.zeros(21)]
    hand += view.face.points[SMILE, part("upper_lip", "lower_lip")].mean(0)
    times = view.clip.times[65:112]
    hands = HandKeypoints(times, np.tile(hand, (len(times), 2, 1, 1)), np.tile([1.0, 0], (len(times), 1)))
    face = face_of(replace(view, hands=hands))
    assert shape(face, "mouthSmileLeft")[SMILE] < 0.01 and shape(face, "eyeBlinkLeft")[WINK] > 0.9


def test_the_face_comes_from_the_view_that_sees_it_best(acted):
    close = acted.observations.view
    frozen = FaceKeypoints(close.clip.times, np.tile(close.face.points[:1] / 2, (close.clip.frame_count, 1, 1)))
    face = face_of(replace(close, face=frozen), replace(close, time_offset=10 / 30))
    assert abs(face.values[10:TURNED] - acted.face.values[: TURNED - 10]).mean() < 0.002


def test_readings_are_chosen_from_the_best_view_in_the_order_of_time():
    times = np.arange(60) / 30
    chosen = from_best_views([times, times[30:] + 0.01], [np.ones(60), np.full(30, 3.0)])
    assert chosen[:15].tolist() == list(range(15)) and chosen[-30:].tolist() == list(range(60, 90))


def test_the_preview_draws_the_face(acted):
    with_face, without = (next(preview_pictures([one], (OPEN, OPEN))) for one in (acted, replace(acted, face=None)))
    changed = (with_face != without).any((0, 2))
    assert changed[:720].any() and changed[720:].any()


@pytest.fixture
def pose_networks_alone(tmp_path):
    for name in (downloads.DETECTOR, downloads.LANDMARKER):
        shutil.copy(downloads.find_models() / name, tmp_path)
    return {"models": tmp_path, "quality": "fast", "frames": (1, 20)}


def test_a_small_face_is_not_read_and_needs_no_network(take, pose_networks_alone):
    (person,) = observed(SAMPLE, **pose_networks_alone)
    assert take.face is None and person.view.face is None and not person.notes


def test_a_folder_without_the_face_network_gives_a_remark(pose_networks_alone):
    (person,) = observed(CLIP, Settings(fingers=False), **pose_networks_alone)
    assert person.view.face is None and "the face is not read" in person.notes[-1]


@given(rng=generators)
def test_alignment_finds_the_rotation_at_any_place_and_size(rng):
    template = normalised(rng.normal(size=(POINTS, 3)))
    rotation = Rotation.random(rng=rng).as_matrix()
    points, found = aligned(rng.uniform(10, 500) * template @ rotation.T + rng.normal(0, 500, 3), template)
    np.testing.assert_allclose(found, rotation, atol=1e-5)
    np.testing.assert_allclose(points, template, atol=1e-4)


@given(rng=generators)
def test_nonsense_gives_weights_from_0_to_1(acted, rng):
    times = np.sort(rng.choice(acted.clip.times, 20, replace=False))
    face = face_of(replace(acted.observations.view, face=FaceKeypoints(times, rng.normal(150, 40, (20, POINTS, 3)))))
    assert ((face.values >= 0) & (face.values <= 1)).all()
