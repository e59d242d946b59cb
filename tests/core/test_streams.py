"""Every stream of a view can be cut, retimed and mirrored."""

from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given, strategies

from footfall.core.formats.takefile import read_take
from footfall.core.model.features import Features
from footfall.core.model.scenery import Scenery
from footfall.core.model.stills import Stills
from footfall.core.model.view import View
from support import DATA

STREAMS = "body", "hands", "features", "scenery", "stills"


@pytest.fixture(scope="module")
def view():
    """With all of them."""
    view, rng = read_take(DATA / "format-2.take").observations.view, np.random.default_rng(0)
    times = view.body.times
    steps = len(times) - 1
    slots = np.zeros((steps, 4), int)
    features = Features(np.c_[times[:-1], times[1:]], rng.random((steps, 4, 2, 2)), slots, slots == 0, np.ones(steps))
    keys = np.arange(len(times)) // 4 * 4
    scenery = Scenery(times, keys, rng.random((len(times), 2, 5, 2)), times[:3], rng.random((3, 2, 2)))
    return replace(view, features=features, scenery=scenery, stills=Stills(np.array([[0.2, 0.7]])))


def assert_same(one, other):
    for name in STREAMS:
        for field in fields(getattr(one, name)):
            values, others = (getattr(getattr(view, name), field.name) for view in (one, other))
            if isinstance(values, np.ndarray):
                np.testing.assert_allclose(values, others, atol=1e-3, err_msg=f"{name}.{field.name}")


def test_these_are_all_the_streams(view):
    assert {field.name for field in fields(View) if hasattr(getattr(view, field.name), "during")} == set(STREAMS)


@given(start=strategies.floats(0, 1), length=strategies.floats(0, 1))
def test_cutting_keeps_just_the_times_within(view, start, length):
    part = view.during(start, start + length)
    overlap = min(start + length, 0.7) - max(start, 0.2)
    assert (np.ptp(part.stills.times) if part.stills else 0) == pytest.approx(max(overlap, 0))
    for name in set(STREAMS) - {"stills"}:
        times = getattr(view, name).times
        within = ((times >= start) & (times < start + length)).reshape(len(times), -1).all(1)
        stream = getattr(part, name)
        np.testing.assert_array_equal(stream.times if stream else times[:0], times[within])
    assert not part.scenery or (part.scenery.keys <= np.arange(len(part.scenery.keys))).all()


@given(speed=strategies.floats(0.25, 64))
def test_retiming_keeps_each_picture_on_its_frame(view, speed):
    fast = view.retimed(speed)
    for name in STREAMS:
        np.testing.assert_allclose(getattr(fast, name).times * fast.clip.fps, getattr(view, name).times * view.clip.fps)
    assert_same(fast.retimed(1 / speed), view)


def test_mirroring_exchanges_the_sides_and_undoes_itself(view):
    mirrored, width = view.mirrored(), view.clip.width
    left, right = view.body.indices(["LeftHand", "RightHand"])
    np.testing.assert_allclose(mirrored.body.pixels[:, left, 0], width - 1 - view.body.pixels[:, right, 0])
    np.testing.assert_array_equal(mirrored.body.sharpness[:, left], view.body.sharpness[:, right])
    np.testing.assert_allclose(mirrored.hands.points[:, 0, :, 0], width - 1 - view.hands.points[:, 1, :, 0])
    np.testing.assert_allclose(mirrored.features.pixels[..., 0], width - 1 - view.features.pixels[..., 0])
    np.testing.assert_allclose(mirrored.scenery.corners[..., 0], width - 1 - view.scenery.corners[..., 0])
    assert_same(mirrored.mirrored(), view)
