import json
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, strategies

from footfall.core.base.errors import FootfallError
from footfall.core.capture import capture
from footfall.core.cli.main import main
from footfall.core.identify import gallery, mixture, walkers
from footfall.core.identify.answers import answers_for, describe_answers
from footfall.core.identify.curves import closed_curves, vote_for_period
from footfall.core.identify.findings import all_walks, for_enrolment, look_for_walks, with_person
from footfall.core.identify.identify import identify
from footfall.core.identify.preview import gait_pictures
from footfall.core.identify.walk import LENGTH
from footfall.core.model.keypoints import joined_keypoints
from support import DATA, generators, video_pictures, write_video

ADA, ELSEWHERE, BEN = (str(DATA / f"{name}.mp4") for name in ("ada", "ada_elsewhere", "ben"))


@pytest.fixture(scope="module")
def found():
    return {finding.video: finding for finding in look_for_walks([ADA, ELSEWHERE, BEN])}


@pytest.fixture(scope="module")
def both(found):
    return gallery.Gallery(
        tuple(gallery.fitted(name, tuple(found[video].walks)) for name, video in (("Ada", ADA), ("Ben", BEN)))
    )


@pytest.fixture
def path(both, tmp_path):
    gallery.GALLERY_FILE.write(both, tmp_path / "people.gallery")
    return tmp_path / "people.gallery"


def names(path):
    return [person.name for person in gallery.read_gallery(path).people]


@pytest.mark.parametrize("method", ["fused", "curves"])
def test_another_walk_the_other_way_smaller_and_elsewhere_is_known(found, both, method):
    verdict = identify(both, found[ELSEWHERE].walks, method)
    assert verdict.ranking[0][0] == "Ada" and verdict.match in (["Ada"] if method == "fused" else ["Ada", None])


@pytest.mark.parametrize("method", ["fused", "curves"])
def test_a_stranger_is_unknown_even_beside_one_person(found, both, method):
    assert identify(gallery.Gallery(both.people[:1]), found[BEN].walks, method).match is None


def test_neither_background_nor_colour_gives_the_answer(both, tmp_path):
    """Ada and Ben were enrolled in one room. Here she is in grey, before noise."""
    rgbs = np.array(video_pictures(ADA))
    figure = abs(rgbs - np.median(rgbs, 0)).max(-1, keepdims=True) > 12
    noise = cv2.resize(np.random.default_rng(0).integers(90, 220, (27, 48, 1), np.uint8), (480, 270))[..., None]
    changed = np.where(figure, rgbs.mean(-1, keepdims=True), noise).astype(np.uint8).repeat(3, -1)
    (finding,) = look_for_walks([str(write_video(tmp_path / "a.mp4", changed))])
    assert identify(both, finding.walks).match == "Ada"


def test_a_walker_who_comes_back_gives_a_walk_each_way(both, tmp_path):
    rgbs = video_pictures(ADA)
    (finding,) = look_for_walks([str(write_video(tmp_path / "a.mp4", rgbs + [rgb[:, ::-1] for rgb in rgbs], 24))])
    assert len(finding.walks) == 2 and identify(both, finding.walks).match == "Ada"


def test_the_commands(path, tmp_path, capsys):
    jump, new = str(DATA / "jump.mp4"), tmp_path / "new.gallery"
    assert main(["gait", "enrol", str(new), "Zoe\u0308 李", jump]) == 1 and not new.exists()
    assert main(["gait", "enrol", str(path), "Ada", jump, ELSEWHERE, ADA]) == 0
    assert capsys.readouterr().out == f"skipped {jump}: no walk found\nAda: 2 walks\n"
    assert main(["gait", "rename", str(path), "Ben", "Zoe\u0308 李"]) == 0
    assert main(["gait", "identify", str(path), BEN, jump, "--json"]) == 0
    known, nothing = json.loads(capsys.readouterr().out)
    assert (known["video"], known["match"], len(known["ranking"])) == (BEN, "Zoë 李", 2)
    assert (nothing["ranking"], nothing["match"], nothing["error"]) == ([], None, f"{jump}: no walk found")
    size = path.stat().st_size
    assert main(["gait", "remove", str(path), "Zoë 李"]) == main(["gait", "list", str(path)]) == 0
    assert capsys.readouterr().out == "Ada: 2 walks\n" and path.stat().st_size < 0.8 * size


def test_a_capture_takes_the_walkers_name(path):
    assert capture(ELSEWHERE, gallery=path).title == "Ada"


def test_a_video_that_is_given_twice_is_enrolled_once(path, found):
    assert len(gallery.enrol(path, "Eve", found[ADA].walks * 2).walks) == 1


def test_writers_at_once_lose_nobody(path, found):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda name: gallery.enrol(path, name, found[ADA].walks), "xyz"))
    assert names(path) == ["Ada", "Ben", "x", "y", "z"]


def test_a_kill_in_mid_write_loses_nobody_and_leaves_no_copy(path):
    script = "import os, sys, time, pathlib; from footfall.core.identify import gallery\n"
    script += "os.fsync = lambda _: time.sleep(60)\n"
    with subprocess.Popen(
        [sys.executable, "-c", script + "gallery.rename(pathlib.Path(sys.argv[1]), 'Ada', 'Eve')", path]
    ) as writer:
        while writer.poll() is None and not list(path.parent.glob("*/partial")):
            time.sleep(0.05)
        writer.kill()
    assert writer.returncode == -signal.SIGKILL and names(path) == ["Ada", "Ben"]
    gallery.remove(path, "Ben")
    assert names(path) == ["Ada"] and not list(path.parent.glob("*/partial"))


def test_a_damaged_gallery_is_never_overwritten(path, found):
    path.write_bytes(damaged := path.read_bytes()[:-100])
    with pytest.raises(FootfallError, match="not a gallery, or a damaged one"):
        gallery.enrol(path, "Eve", found[ADA].walks)
    assert path.read_bytes() == damaged


def test_a_gallery_of_format_1_opens_and_one_fitted_otherwise_is_refitted(found, both, path):
    assert identify(gallery.read_gallery(DATA / "format-1.gallery"), found[ELSEWHERE].walks).match == "Ada"
    gallery.GALLERY_FILE.write(gallery.Gallery((replace(both.people[0], fitter=0, traits=()),)), path)
    assert identify(gallery.read_gallery(path), found[ADA].walks).match == "Ada"


def test_the_preview_draws_on_the_walker(found):
    frame = round(found[ADA].located[0].times[20] * 30)
    picture = list(gait_pictures(found[ADA]))[frame]
    drawn = np.argwhere(abs(picture.astype(int) - cv2.resize(video_pictures(ADA)[frame], (1280, 720))).max(-1) > 90)
    assert np.median(drawn[:, 1]) * 480 / 1280 == pytest.approx(found[ADA].located[0].to_picture[20, 0, 2], abs=12)


@given(rng=generators, period=strategies.floats(0.8, 1.4))
def test_trajectories_vote_for_their_period_and_close_into_curves(rng, period):
    times, late = np.arange(75) / 30, rng.random((40, 2))
    paths = 0.1 * np.cos(2 * np.pi * (times[:, None, None] / period + late)) + 0.01 * times[:, None, None]
    assert vote_for_period(times, paths) == pytest.approx(period, abs=0.03)
    curves = closed_curves(times / period, paths, np.ones((75, 40), bool))
    expected = 0.1 * np.cos(2 * np.pi * (np.arange(LENGTH)[:, None] / LENGTH + late[:, None]))
    np.testing.assert_allclose(curves - curves.mean(1, keepdims=True), expected, atol=0.002)


@given(rng=generators)
def test_each_round_of_the_mixture_fits_better(rng):
    data = rng.normal(size=(200, 3)) * 0.1 + rng.integers(0, 3, (200, 1))
    fits = [
        mixture.fit_mixture(data, 3, np.full(3, 1e-6), np.random.default_rng(1), rounds)[0] for rounds in (2, 4, 12)
    ]
    assert fits[0] <= fits[1] + 1e-3 <= fits[2] + 2e-3


@pytest.mark.parametrize("shift", [5, 21])
def test_the_principal_vectors_find_the_phase_and_the_search_the_place(found, both, shift):
    curves, model = found[ADA].walks[0].curves, both.people[0].curve_model
    score, found_shift = mixture.Probe(np.roll(curves, -shift, 1) + np.float32([0.04, -0.016])).against(model)
    assert found_shift == shift and score == pytest.approx(mixture.Probe(curves).against(model)[0], abs=0.1)


def test_a_model_that_suits_strangers_too_has_a_bias(found, both):
    ada, elsewhere, ben = (found[video].walks[0].curves for video in (ADA, ELSEWHERE, BEN))
    adas, bens = (person.curve_model for person in both.people)
    anybodys = mixture.learn_curves([ada, ben, elsewhere])
    assert mixture.impostor_biases([adas, bens, anybodys], [ada, ben, elsewhere]).argmax() == 2
    assert not mixture.impostor_biases([adas, bens], [ada, ben]).any()


@pytest.fixture(scope="module")
def ada_then_ben(tmp_path_factory):
    return str(write_video(tmp_path_factory.mktemp("two") / "two.mp4", video_pictures(ADA) + video_pictures(BEN)))


def test_of_two_walkers_nobody_is_enrolled_until_one_is_chosen(ada_then_ben, found, path, tmp_path, capsys):
    new = tmp_path / "new.gallery"
    assert main(["gait", "enrol", str(new), "Ben", ada_then_ben]) == 1 and not new.exists()
    starts = dict(re.findall(r"person (\d) walks in frames (\d+)-", capsys.readouterr().err))
    assert len(starts) == 2
    ben = max(starts, key=lambda number: int(starts[number]))
    assert main(["gait", "enrol", str(new), "Ben", ada_then_ben, "--person", ben]) == 0
    assert identify(gallery.read_gallery(new), found[BEN].walks).match == "Ben"
    assert identify(gallery.read_gallery(new), found[ADA].walks).match is None
    capsys.readouterr()
    assert main(["gait", "identify", str(path), ada_then_ben, "--person", ben, "--json"]) == 0
    (answer,) = json.loads(capsys.readouterr().out)
    assert (answer["match"], answer["person"], answer["walkers"]) == ("Ben", int(ben), [1, 2])


def test_each_of_two_walkers_gets_an_answer(ada_then_ben, path, capsys):
    assert main(["gait", "identify", str(path), ada_then_ben, "--json"]) == 0
    (entry,) = json.loads(capsys.readouterr().out)
    assert [one["match"] for one in sorted(entry["answers"], key=lambda one: one["frames"])] == ["Ada", "Ben"]
    assert entry["match"] == entry["answers"][0]["match"]


def test_two_who_walk_at_once_do_not_share_a_name(found, both):
    (worse,) = found[ELSEWHERE].located
    (better,) = found[ADA].located
    for delay, matches in ((0, [None, "Ada"]), (10, ["Ada", "Ada"])):
        finding = replace(found[ADA], all_located=(worse, replace(better, person=2, times=better.times + delay)))
        answers = answers_for(both, finding, "fused")
        assert [answer.match for answer in answers] == matches
    first, second = describe_answers(answers, finding)
    assert re.match(r"person 1 walks in frames .* from the right: Ada", first) and "from the left: Ada" in second


def test_a_walker_is_answered_for_though_the_main_performer_stands(found):
    beside = replace(found[BEN], all_located=(replace(found[BEN].located[0], person=2),))
    assert with_person((beside,), None)[0].walks


def test_walkers_whom_the_tracker_takes_for_one_are_parted(ada_then_ben, monkeypatch):
    people = walkers._people

    def as_one(*arguments):
        return [joined_keypoints(sorted(people(*arguments), key=lambda person: person.times[0]))]

    monkeypatch.setattr(walkers, "_people", as_one)
    assert [one.person for one in look_for_walks([ada_then_ben])[0].all_located] == [1, 2]


def test_a_choice_is_for_the_videos_that_need_one(found):
    two = replace(found[ADA], all_located=(*found[ADA].located, replace(found[BEN].located[0], person=2)))
    assert [one.person for one in for_enrolment((two, found[BEN]), 2)] == [2, 1]
    with pytest.raises(FootfallError, match="no walk of person 2 found; person 1 walks in frames"):
        all_walks(for_enrolment((found[BEN],), 2))


def test_a_walker_in_sideways_footage_is_known_and_located_in_it(found, both, tmp_path):
    (finding,) = look_for_walks([str(write_video(tmp_path / "a.mp4", [np.rot90(rgb) for rgb in video_pictures(ADA)]))])
    assert identify(both, finding.walks).match == "Ada"
    sideways, upright = finding.located[0], found[ADA].located[0]
    x, y = upright.to_picture[abs(upright.times - sideways.times[20]).argmin(), :, 2]
    assert sideways.to_picture[20, :, 2] == pytest.approx([y, 479 - x], abs=4)
