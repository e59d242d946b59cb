"""Views as phones give them: with cuts, carried about, running for long, or missing the person."""

from dataclasses import replace

import av
import cv2
import numpy as np
import pytest

import following
from footfall.core.capture import capture
from footfall.core.footage import open_clip
from footfall.core.formats.camera_json import read_camera
from footfall.core.model.corrections import Corrections, Pin
from footfall.core.model.cuts import Cut
from footfall.core.pipeline.corrections.correct import correct
from footfall.core.pipeline.corrections.take_in_footage import points_in_the_footage
from footfall.core.pipeline.reconstruct import reconstruct
from footfall.core.pipeline.views.joining import FurtherView, joined_views
from footfall.core.settings import Settings
from support import DATA, SAMPLE, distance, sample_pictures, video_pictures, write_video

SECOND = DATA / "walk.b.mp4"
OFFSET = 0.41
HALF_A_FRAME = 0.5 / 30
BODY_ONLY = Settings(fingers=False, face=False)
SOUND_RATE = 8000


def observed(video):
    return following.observed(video, engine="landmarks", quality="fast")


def joined(firsts, others):
    return joined_views(firsts, [FurtherView(others)], BODY_ONLY)[0]


@pytest.fixture(scope="module")
def first():
    return observed(SAMPLE)


@pytest.fixture(scope="module")
def second():
    return observed(SECOND)


@pytest.fixture(scope="module")
def both(first, second):
    return joined(first, second)


@pytest.fixture(scope="module")
def carried(tmp_path_factory):
    """The second view, after two seconds in the hand."""
    pictures = video_pictures(SECOND)
    fps = round(open_clip(SECOND).fps)
    path = tmp_path_factory.mktemp("views") / "carried.mp4"
    return observed(write_video(path, [*carried_about(pictures[0], 2 * fps), *pictures], fps))


def carried_about(picture, count):
    """Pictures that swing and shear, and come to rest on this one."""
    height, width = picture.shape[:2]
    for index in range(count):
        swing = min((count - index) / 10, 1) * np.sin(index / np.array([4, 5, 7]))
        warp = cv2.getRotationMatrix2D((width / 2, height / 2), 20 * swing[0], 1)
        warp[0, 1:] += 0.2 * swing[1], 100 * swing[2]
        yield cv2.warpAffine(picture, warp, (width, height), borderMode=cv2.BORDER_REFLECT)


def with_sound(video, path, sound):
    """A copy of the video with this sound, which is cut to its length."""
    with av.open(str(video)) as source, av.open(str(path), "w") as copy:
        pictures = copy.add_stream_from_template(source.streams.video[0])
        audio = copy.add_stream("pcm_s16le", SOUND_RATE, layout="mono")
        samples = sound[: source.duration * SOUND_RATE // av.time_base]
        frame = av.AudioFrame.from_ndarray(samples[None].astype("f4"), "flt", "mono")
        frame.rate, frame.pts = SOUND_RATE, 0
        copy.mux([*audio.encode(frame), *audio.encode()])
        for packet in source.demux(source.streams.video[0]):
            if packet.size:
                packet.stream = pictures
                copy.mux(packet)
    return path


def test_a_view_that_is_carried_about_is_placed_from_where_it_rests(first, carried, both):
    view = joined(first, carried).views[1]
    assert view.time_offset == pytest.approx(OFFSET - 2, abs=HALF_A_FRAME)
    assert view.camera.frame_count == 1
    assert distance(view.camera.positions, both.views[1].camera.positions).max() < 0.4


def test_a_first_view_that_is_carried_about_is_joined_where_it_rests(carried, first):
    result = joined(carried, first)
    assert result.views[1].time_offset == pytest.approx(2 - OFFSET, abs=1.5 * HALF_A_FRAME)
    assert np.ptp(result.view.camera.rotations[55:], axis=0).max() < 0.002
    assert np.ptp(result.view.camera.rotations[:45], axis=0).max() > 0.2


def test_the_performance_need_not_be_in_a_views_longest_shot(first, second):
    view = second[0].view
    seconds = view.clip.frame_count / view.clip.fps
    standing = view.body.mapped(lambda values: values[[0] * len(values)])
    other_shot = second[0].with_view(body=replace(standing, times=1.5 * standing.times).delayed(seconds))
    clip = replace(view.clip, frame_count=3 * view.clip.frame_count)
    edit = {"clip": clip, "frames": (1, clip.frame_count), "cuts": (Cut(seconds, True),)}
    given = {"camera": read_camera(DATA / "walk.b.camera.json"), "scenery": None}
    result = joined(first, [one.with_view(**edit, **given) for one in (other_shot, second[0])])
    assert result.views[1].time_offset == pytest.approx(OFFSET, abs=HALF_A_FRAME)
    assert f"walk.b.mp4 has cuts, so only its frames 1-{view.clip.frame_count} are used" in result.notes


def test_the_first_views_other_shots_keep_their_own_cameras(second, tmp_path):
    height, width = sample_pictures()[0].shape[:2]
    tilt = cv2.getRotationMatrix2D((width / 2, height / 2), 15, 1.2)
    tilted = [cv2.warpAffine(one, tilt, (width, height), borderMode=cv2.BORDER_REFLECT) for one in sample_pictures()]
    edited = observed(write_video(tmp_path / "edited.mp4", [*sample_pictures(), *tilted[30:80]]))
    assert [cut.new_camera for cut in edited[0].view.cuts] == [True]
    rotations = joined(edited, second).view.camera.rotations
    before, after = np.degrees(np.arcsin(rotations[[0, -1], 0, 2]))
    assert abs(after - before) == pytest.approx(15, abs=4)


def test_a_resting_camera_stays_through_a_jump_cut(first, second):
    assert joined([first[0].with_view(cuts=(Cut(3.3, False),))], second).view.camera.frame_count == 1


@pytest.mark.parametrize("sound_lag", [0, 1.05], ids=["true", "misleading"])
def test_the_sound_says_which_part_of_a_view_to_observe(tmp_path, sound_lag):
    rng = np.random.default_rng(0)
    sound = 0.2 * rng.normal(size=8 * SOUND_RATE) * np.repeat(rng.uniform(size=200) ** 4, SOUND_RATE // 25)
    one = with_sound(SAMPLE, tmp_path / "a.mov", sound)
    other = with_sound(SECOND, tmp_path / "b.mov", sound[round((OFFSET + sound_lag) * SOUND_RATE) :])
    view = capture(one, None, BODY_ONLY, views=[other], frames=(1, 60), quality="fast").observations.views[1]
    assert view.time_offset == pytest.approx(OFFSET, abs=HALF_A_FRAME)
    assert (view.frames[1] == view.clip.frame_count) == bool(sound_lag)


def test_the_sound_tells_which_of_two_who_move_alike_a_view_shows(first, second):
    follower = first[0].with_view(body=first[0].view.body.delayed(0.8).during(0, first[0].view.clip.times[-1]))
    everybody = joined_views([follower, first[0]], [FurtherView(second, heard_offset=OFFSET)], BODY_ONLY)
    assert [one.views[1].body is not None for one in everybody] == [False, True]
    assert everybody[1].views[1].time_offset == pytest.approx(OFFSET, abs=HALF_A_FRAME)


def test_a_views_error_is_that_of_the_captured_frames(both):
    whole = reconstruct(both, BODY_ONLY)
    part = reconstruct(both.with_view(both.view.during(1, 2), frames=(31, 60)), BODY_ONLY)
    assert part.view_reports[1].pixel_error < 1.5 * whole.view_reports[1].pixel_error


def test_a_view_that_misses_the_person_says_so(both):
    take = reconstruct(replace(both, views=(both.view, replace(both.views[1], body=None))), BODY_ONLY)
    assert take.remarks()[1].endswith("does not show this person's limbs")
    assert not any("in line" in line for line in take.remarks())


def test_an_arm_that_a_view_imagines_does_not_set_its_depth(both):
    first, second = both.views
    body = second.body.mapped(np.copy)
    height = np.ptp(body.pixels[..., 1], axis=1)[:, None, None]
    arm = body.indices(f"Right{part}" for part in ("ForeArm", "Hand", "Pinky", "Index"))
    body.pixels[:, arm] += height * np.array([[0.1, -0.15], *[[0.2, -0.35]] * 3])
    body.visibility[:, arm] = 0.3
    takes = [reconstruct(one, BODY_ONLY) for one in (both, replace(both, views=(first, replace(second, body=body))))]
    hands = [take.motion.points()[30:90, take.motion.skeleton.names.index("RightHand")] for take in takes]
    assert distance(*hands).mean() < 0.085


def test_a_pin_holds_where_only_its_view_shows_the_person(both):
    body = both.view.body
    take = reconstruct(both.with_view(body=body.without(body.times > 1.2)), BODY_ONLY)
    frame = 95
    pixel = points_in_the_footage(take, ("LeftHand",), 1)[frame - 1, 0] + [10, -10]
    pinned = correct(take, Corrections.of([Pin("LeftHand", frame, *pixel, view=1)]))
    assert distance(points_in_the_footage(pinned, ("LeftHand",), 1)[frame - 1, 0], pixel) < 3
