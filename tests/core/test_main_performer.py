"""Who is listed, and who comes first."""

import cv2
import numpy as np
import pytest

from following import people_in
from footfall.core.capture import capture
from footfall.core.tracking import tracker
from support import DATA, sample_pictures, video_pictures, write_video


def middle(body):
    return np.median(body.pixels[..., 0])


def jumper(count):
    return [rgb[:, 192:448] for rgb in video_pictures(DATA / "jump.mp4")[:count]]


def test_who_does_most_comes_before_who_is_larger_and_easier_to_see():
    walk = sample_pictures()
    swaying = [walk[abs(index // 4 - 6)] for index in range(50)]
    blurred = [cv2.GaussianBlur(np.pad(rgb, [(180, 0), (0, 0), (0, 0)], "edge"), (0, 0), 1.5) for rgb in jumper(50)]
    first, second = people_in([np.hstack([one[:, :700], other, one[:, 700:]]) for one, other in zip(swaying, blurred)])
    assert 700 < middle(first) < 956 and middle(second) < 700
    assert first.sharpness.mean() < second.sharpness.mean()


def test_a_speaker_in_close_up_comes_before_a_passing_walker():
    speaker = [video_pictures(DATA / "pointing.mp4")[index // 5][:540, 160:800] for index in range(45)]
    walker = [rgb[:, 320:680] for rgb in sample_pictures()[:45]]
    first, second = people_in(list(map(np.hstack, zip(speaker, walker))))
    assert middle(first) < 640 < middle(second)


def test_somebody_who_walks_in_and_then_stands_is_no_poster():
    walk = [cv2.resize(rgb, (640, 360)) for rgb in sample_pictures()]
    arriving = walk[:36] + [walk[35]] * 200
    jumps = jumper(60) + jumper(60)[::-1]
    rgbs = [np.hstack([rgb, jumps[index % len(jumps)]]) for index, rgb in enumerate(arriving)]
    assert len(people_in(rgbs[::3], fps=10)) == 2


def test_fifteen_people_are_fifteen():
    assert len(people_in([np.tile(rgb, (3, 5, 1)) for rgb in jumper(45)[15:]])) == 15


def test_a_take_says_if_there_are_more_people_than_are_followed(tmp_path, monkeypatch):
    monkeypatch.setattr(tracker, "MOST_AT_ONCE", 2)
    video = write_video(tmp_path / "a.mp4", [np.tile(rgb, (1, 3, 1)) for rgb in jumper(45)[15:]])
    assert any("there are more people than" in line for line in capture(video, quality="fast").remarks())


@pytest.mark.parametrize("exposure", [0.6, 1])
def test_people_who_return_after_a_cut_are_listed_once(exposure):
    rgbs = video_pictures(DATA / "crossing.mp4")[:30]
    other_camera = [cv2.convertScaleAbs(np.roll(rgb[:, ::-1], 30, 0), alpha=exposure) for rgb in rgbs]
    people = people_in(rgbs + other_camera)
    assert [cut.new_camera for cut in people[0].cuts] == [True] and len(people) == 2
    for body in people:
        assert middle(body.during(0, 1)) + middle(body.during(1, 2)) == pytest.approx(rgbs[0].shape[1], abs=30)


def test_two_different_people_in_two_shots_stay_two():
    walker = [cv2.resize(rgb, (640, 360)) for rgb in sample_pictures()[:30]]
    assert len(people_in(walker + video_pictures(DATA / "jump.mp4")[15:45])) == 2
