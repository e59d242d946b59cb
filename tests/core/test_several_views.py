"""The sample and its second view, observed once, and then joined and solved in many ways."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from following import observed
from footfall.core.base.errors import FootfallError
from footfall.core.capture import capture
from footfall.core.formats.camera_json import read_camera
from footfall.core.formats.takefile import read_take, write_take
from footfall.core.model.cuts import Cut
from footfall.core.model.skeleton import mirror_order, split_side
from footfall.core.model.view import OtherView
from footfall.core.pipeline.reconstruct import reconstruct
from footfall.core.pipeline.views.joining import FurtherView, joined_views
from footfall.core.settings import Settings
from support import DATA, LIMBS, SAMPLE, SAMPLE_CAMERA, distance, pose_error, sample_pictures, truth, write_video

SECOND = DATA / "walk.b.mp4"
SECOND_CAMERA = DATA / "walk.b.camera.json"
OFFSET = 0.41
HALF_A_FRAME = 0.5 / 30
BODY_ONLY = Settings(fingers=False, face=False)


@pytest.fixture(scope="module")
def first(blind_take):
    return blind_take.observations


@pytest.fixture(scope="module")
def second():
    return observed(SECOND, engine="landmarks")[0]


@pytest.fixture(scope="module")
def both(first, second):
    return solved(first, second)


def solved(first, second, settings=BODY_ONLY, **offsets):
    return reconstruct(joined_views([first], [FurtherView([second], **offsets)], settings)[0], settings)


def error(take, frames=slice(15, 100)):
    return pose_error(take.motion.points()[frames], truth()["joints"][frames], align=True)


def with_twins_exchanged(observations, start, stop, parts=None):
    """Without `parts`, front and back are exchanged."""
    body = observations.view.body
    rows = ((body.times > start) & (body.times < stop))[:, None]
    columns = np.array([parts is None or split_side(name)[1] in parts for name in body.names])
    body = body.relabelled(np.where(rows & columns, mirror_order(body.names), np.arange(len(body.names))))
    return observations.with_view(body=replace(body, depth=np.where(rows & (parts is None), -body.depth, body.depth)))


def test_time_and_cameras_are_found_and_the_take_gains(both, blind_take):
    assert both.observations.views[1].time_offset == pytest.approx(OFFSET, abs=HALF_A_FRAME)
    found, true = (
        other.rotations[0] @ one.rotations[0].T
        for one, other in (both.cameras, map(read_camera, (SAMPLE_CAMERA, SECOND_CAMERA)))
    )
    assert np.degrees(Rotation.from_matrix(found @ true.T).magnitude()) < 3
    assert error(both) < 0.9 * error(blind_take)
    assert both.view_reports[1].shows_depth
    assert 0.3 < both.view_reports[1].pixel_error < 5
    assert abs(both.motion.points()[..., 2].min(1)).max() < 0.06


def test_the_pose_does_not_jump_where_a_view_starts_or_stops(first, second, blind_take):
    take = solved(first, second.during(0.8, 2.2), given_offset=OFFSET)
    jerks = [np.linalg.norm(np.diff(one.motion.root, 2, axis=0), axis=-1).max() for one in (take, blind_take)]
    assert jerks[0] < 1.5 * jerks[1]


def test_a_view_carries_on_where_the_first_loses_the_person(first, second):
    body = first.view.body
    take = solved(first.with_view(body=body.without((body.times > 1.6) & (body.times < 2.9))), second, heard_offset=0.4)
    assert error(take, slice(52, 84)) < 0.08
    assert take.motion.confidence[60:80, LIMBS].mean() > 0.5


def test_a_given_offset_and_given_cameras_are_kept(first, second):
    cameras = [read_camera(path) for path in (SAMPLE_CAMERA, SECOND_CAMERA)]
    views = [one.with_view(camera=camera, scenery=None) for one, camera in zip((first, second), cameras)]
    take = solved(*views, given_offset=0.42)
    assert take.observations.views[1].time_offset == 0.42
    for kept, given in zip(take.cameras, cameras):
        np.testing.assert_allclose(kept.positions, given.positions)
    assert distance(take.motion.points(), truth()["joints"])[15:100, LIMBS].mean() < 0.05


def test_a_camera_that_is_given_for_the_second_view_alone_sets_the_world(first, second):
    take = solved(first, second.with_view(camera=read_camera(SECOND_CAMERA), scenery=None))
    assert distance(take.camera.positions, read_camera(SAMPLE_CAMERA).positions).max() < 0.6
    assert distance(take.motion.root, truth()["joints"][:, 0])[15:100].mean() < 0.15


@pytest.mark.parametrize("view", [0, 1])
@pytest.mark.parametrize("parts", [("Leg", "Foot", "Heel", "Toe"), None], ids=["legs", "facing"])
def test_a_view_with_the_wrong_sides_is_outvoted(both, view, parts):
    views = list(both.observations.views)
    alone = replace(both.observations, views=(views[view],))
    views[view] = with_twins_exchanged(alone, 0.4, 9, parts).view
    take = reconstruct(replace(both.observations, views=tuple(views)), BODY_ONLY)
    assert error(take, slice(35, 100)) < 1.6 * error(both, slice(35, 100))


def test_a_stored_take_solves_again_at_another_height_and_mirrored(both, tmp_path):
    write_take(both, tmp_path / "both.take")
    stored = read_take(tmp_path / "both.take")
    assert stored.view_reports == both.view_reports
    again = reconstruct(stored.observations, BODY_ONLY)
    np.testing.assert_allclose(again.motion.root, both.motion.root, atol=1e-3)

    tall = reconstruct(stored.observations, replace(BODY_ONLY, height=2.0))
    growth = tall.motion.skeleton.length / both.motion.skeleton.length
    assert growth == pytest.approx(2 / 1.72, rel=0.03)
    np.testing.assert_allclose(tall.cameras[1].positions, growth * both.cameras[1].positions, rtol=0.01)

    mirrored = reconstruct(stored.observations, replace(BODY_ONLY, mirrored=True))
    flipped_back = mirrored.motion.points()[:, mirror_order(both.motion.skeleton.names)] * [-1, 1, 1]
    assert distance(flipped_back, both.motion.points()).mean() < 0.01


def test_a_view_that_starts_minutes_earlier_is_found(first, second):
    view = second.view
    clip = replace(view.clip, frame_count=view.clip.frame_count + 3000)
    late = second.with_view(clip=clip, frames=(1, clip.frame_count), body=view.body.delayed(120), stills=None)
    late = late.with_view(camera=read_camera(SECOND_CAMERA), scenery=None)
    joined = joined_views([first], [FurtherView([late])], BODY_ONLY)[0]
    assert joined.views[1].time_offset == pytest.approx(OFFSET - 120, abs=HALF_A_FRAME)


def test_the_sound_is_overruled_where_the_motion_does_not_fit_it(first, second):
    joined = joined_views([first], [FurtherView([second], heard_offset=40)], BODY_ONLY)[0]
    assert joined.views[1].time_offset == pytest.approx(OFFSET, abs=HALF_A_FRAME)


def test_people_who_move_alike_are_matched(first, second):
    def follower(one):
        return one.with_view(body=one.view.body.delayed(0.8).during(0, one.view.clip.times[-1]))

    everybody = joined_views([first, follower(first)], [FurtherView([follower(second), second])], BODY_ONLY)
    assert everybody[0].views[1].time_offset == pytest.approx(OFFSET, abs=HALF_A_FRAME)
    assert [one.views[1].body.times[0] for one in everybody] == pytest.approx([0, 0.8], abs=0.1)


def test_somebody_whom_a_view_misses_is_solved_from_the_first(both, blind_take):
    first, second = both.observations.views
    take = reconstruct(replace(both.observations, views=(first, replace(second, body=None))), BODY_ONLY)
    assert len(take.cameras) == 2
    assert error(take) < 1.2 * error(blind_take)


def test_a_further_view_is_used_in_its_longest_shot(first, second):
    joined = joined_views([first], [FurtherView([second.with_view(cuts=(Cut(0.3, True),))], OFFSET)], BODY_ONLY)[0]
    assert joined.views[1].body.times[0] > 0.29


def test_another_performance_is_refused(first, second):
    body = second.view.body
    backwards = body.mapped(lambda values: values[::-1])
    with pytest.raises(FootfallError, match=r"walk\.b\.mp4: it shows another performance than walk\.mp4"):
        solved(first, second.with_view(body=backwards))


def test_a_view_at_a_wrong_offset_is_refused(first, second):
    with pytest.raises(FootfallError, match=r"out of step with walk\.mp4; it fits at \+0\.4"):
        solved(first, second, given_offset=OFFSET + 0.3)
    with pytest.raises(FootfallError, match="does not overlap"):
        capture(SAMPLE, views=[OtherView(SECOND, time_offset=60)])


def test_the_same_clip_twice_is_refused(first, tmp_path):
    with pytest.raises(FootfallError, match=r"same\.mp4: it is the same clip as walk\.mp4"):
        capture(SAMPLE, views=[shutil.copy(SAMPLE, tmp_path / "same.mp4")])
    trimmed = write_video(tmp_path / "trimmed.mp4", [picture[::2, ::2] for picture in sample_pictures()[12:]])
    copy = observed(trimmed, quality="fast")[0]
    with pytest.raises(FootfallError, match=r"trimmed\.mp4: it is the same clip"):
        solved(first, copy)


def test_a_view_of_the_head_alone_needs_a_known_time_and_does_no_harm(first, second, blind_take):
    body = second.view.body
    chest = int(np.median(body.select(("LeftArm", "RightArm")).pixels[..., 1])) + 12
    below = body.pixels[..., 1:] > chest
    guessed = replace(body, pixels=np.where(below, body.pixels + [25, 0], body.pixels))
    camera = replace(read_camera(SECOND_CAMERA), height=chest)
    head = second.with_view(body=guessed, clip=replace(second.view.clip, height=chest), camera=camera, scenery=None)
    with pytest.raises(FootfallError, match="neither a sound nor enough of the body"):
        solved(first, head)
    assert error(solved(first, head, heard_offset=OFFSET)) < 1.15 * error(blind_take)
