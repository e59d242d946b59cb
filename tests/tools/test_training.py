"""Batches, the mimic, the model and the trainer, on recordings whose errors are made here and so are known."""

from dataclasses import replace

import numpy as np
import pytest

from footfall.core.base.geometry import UP, unit
from footfall.core.lift.network import OUTPUTS
from footfall.core.lift.weights import SHIPPED, read_weights
from footfall.core.model.humanoid import POINTS
from footfall.core.model.network_specs import LANDMARKS
from footfall.core.model.skeleton import split_side
from studio.excerpts import read_excerpts
from studio.reference import reference_skeleton
from training.cameras import camera_position
from training.recordings import Recording, chances
from training.repertoire import Repertoire
from training.spoiling import from_the_waist_up

pytestmark = pytest.mark.train
torch = pytest.importorskip("torch")

import train_lift  # noqa: E402
from training import batches as batches_module  # noqa: E402
from training.batches import Batches, assemble  # noqa: E402
from training.mimic import Mimic  # noqa: E402
from training.model import losses, new_weights, pose_error_mm, predict  # noqa: E402

FRAMES = 72
NEAREST = {"Nose": "Head", "Eye": "Head", "Ear": "Head", "Pinky": "Hand", "Index": "Hand", "Toe": "ToeBase"}
NOSE_RISE = 0.05
NOISE = 0.008


def joint_of(landmark):
    side, part = split_side(landmark)
    part = NEAREST.get(part, part)
    return POINTS.index(part if part == "Head" else side + part)


def recorded(performance, rng, noise=NOISE):
    """By a network that puts each landmark on its joint, with noise, and the nose over the head's."""
    camera = np.tile(camera_position(performance, rng), (FRAMES, 1))
    marks = performance.points[:, [joint_of(name) for name in LANDMARKS]]
    marks = marks + rng.normal(0, noise, marks.shape)
    marks[:, LANDMARKS.index("Nose")] += NOSE_RISE * UP
    hips = performance.points[:, :1]
    depth = 1.72 * ((marks - hips) * unit(hips - camera[:, None])).sum(-1)
    cues = np.stack([np.ones_like(depth), np.full_like(depth, 0.8), depth], -1)
    return Recording(performance, camera, unit(marks - camera[:, None]), cues, np.ones_like(depth), "made_up")


def known_batch(clips):
    flags = np.ones(len(clips), bool)
    inputs, targets = assemble(clips, flags, flags, np.random.default_rng(0))
    return inputs, targets


def tensors(batch):
    return torch.from_numpy(batch[0]), {name: torch.from_numpy(values) for name, values in batch[1].items()}


@pytest.fixture(scope="module")
def repertoire():
    return Repertoire(list(read_excerpts().values()), validation=True)


@pytest.fixture(scope="module")
def recordings(repertoire):
    rng = np.random.default_rng(0)
    return [recorded(repertoire.perform(reference_skeleton(), FRAMES, rng), rng) for _ in range(24)]


@pytest.fixture(scope="module")
def mimic(recordings):
    torch.manual_seed(0)
    return Mimic(recordings, steps=150)


@pytest.fixture
def batches(repertoire, recordings, mimic, monkeypatch):
    monkeypatch.setattr(batches_module, "FRAMES_IN_A_BATCH", 4 * FRAMES)
    return lambda seed=0: Batches(repertoire, [reference_skeleton()], recordings, mimic, seed)


def test_clips_that_the_network_read_badly_are_drawn_less(recordings):
    bad = recorded(recordings[0].performance, np.random.default_rng(0), noise=0.06)
    good_chance, bad_chance = chances([recordings[0], bad])
    assert good_chance > 5 * bad_chance > 0


def test_the_mimic_errs_as_the_recordings_do_and_sometimes_less(recordings, mimic):
    points, world = (np.stack([getattr(c.performance, name) for c in recordings], 1) for name in ("points", "world"))
    camera = np.stack([clip.camera for clip in recordings], 1)
    rays, cues = mimic.read(points, world, camera, np.random.default_rng(0))
    shares = [replace(clip, rays=rays[:, index]).error() / clip.error() for index, clip in enumerate(recordings)]
    assert 0.15 < min(shares) < 0.55 and 0.8 < max(shares) < 1.3
    assert np.median(cues[..., 1]) == pytest.approx(0.8, abs=0.03)

    to_head = points[:, :, POINTS.index("Head")] - camera
    rise = (rays[:, :, LANDMARKS.index("Nose")] - unit(to_head))[..., 2] * np.linalg.norm(to_head, axis=-1)
    assert np.median(rise) == pytest.approx(NOSE_RISE, abs=0.01)


def test_the_targets_agree_with_the_inputs(recordings):
    inputs, targets = known_batch(recordings)
    for name, (shape, _) in OUTPUTS.items():
        if not name.endswith("sigma"):
            assert np.broadcast_shapes(targets[name].shape, (FRAMES, len(recordings), *shape))[2:] == shape
    landmarks = inputs[..., : 7 * len(LANDMARKS)].reshape(FRAMES, len(recordings), len(LANDMARKS), 7)
    wrist = landmarks[:, :, LANDMARKS.index("LeftHand"), :2]
    assert np.median(abs(wrist - targets["image"][:, :, POINTS.index("LeftHand")])) < 0.04


def test_a_mirrored_clip_has_the_same_error(recordings):
    assert recordings[0].mirrored().error() == pytest.approx(recordings[0].error())


def test_a_view_from_the_waist_up_hides_the_legs_alone():
    rng = np.random.default_rng(0)
    walk = Repertoire([read_excerpts()["16_32"]], validation=True)
    clip = recorded(walk.perform(reference_skeleton(), FRAMES, rng, "any"), rng)
    shown = dict(zip(LANDMARKS, from_the_waist_up(clip, rng).shown.mean(0)))
    assert shown["LeftFoot"] < 0.1 and shown["Nose"] > 0.9


def test_a_batch_depends_on_its_seed_and_step_alone(batches):
    warmed = batches()
    first = warmed.draw(1)[0]
    assert np.array_equal(warmed.draw(2)[0], batches().draw(2)[0])
    assert not np.array_equal(first, warmed.draw(2)[0])
    assert not np.array_equal(first, batches(seed=1).draw(1)[0])


def test_the_shipped_weights_fit_the_training_model(recordings):
    inputs, targets = tensors(known_batch(recordings))
    weights = new_weights(inputs.shape[-1])
    untrained = pose_error_mm(predict(weights, inputs), targets)
    arrays = read_weights(SHIPPED / "blazepose.npz").arrays
    weights.load_state_dict({name: torch.from_numpy(values) for name, values in arrays.items()})
    assert pose_error_mm(predict(weights, inputs), targets) < untrained / 4


def test_every_output_has_a_loss(recordings):
    inputs, targets = tensors(known_batch(recordings[:2]))
    outputs = predict(new_weights(inputs.shape[-1]), inputs)
    gradients = torch.autograd.grad(sum(losses(outputs, targets).values()), list(outputs.values()))
    assert all(gradient.abs().sum() > 0 for gradient in gradients)


def test_resumed_training_ends_where_unbroken_training_does(batches, recordings, tmp_path, monkeypatch):
    monkeypatch.setattr(train_lift, "CHECKPOINT_EVERY", 2)
    validation = known_batch(recordings[:4])
    plan = train_lift.Plan(steps=4)
    train_lift.train(batches(), validation, plan, tmp_path / "unbroken.npz")

    stopped = batches()
    draw = stopped.draw
    stopped.draw = lambda step: draw(step) if step < 4 else 1 / 0
    output = tmp_path / "resumed.npz"
    output.write_text("earlier weights")
    with pytest.raises(ZeroDivisionError):
        train_lift.train(stopped, validation, plan, output)
    assert output.read_text() == "earlier weights"

    resumed = batches()
    drawn = []
    resumed.draw = lambda step: drawn.append(step) or draw(step)
    train_lift.train(resumed, validation, plan, output)
    assert drawn[:2] == [3, 4]
    ours, due = (read_weights(tmp_path / name) for name in ("resumed.npz", "unbroken.npz"))
    assert all(np.array_equal(ours.arrays[name], due.arrays[name]) for name in due.arrays)
    assert ours.networks == ("made_up",)
    assert not list(tmp_path.glob("*.checkpoint"))


def test_fine_tuning_lowers_the_error(batches, recordings, tmp_path):
    validation = known_batch(recordings[:6])
    start = SHIPPED / "blazepose.npz"
    train_lift.train(batches(), validation, train_lift.Plan(steps=20, start=start), tmp_path / "tuned.npz")
    inputs, targets = tensors(validation)
    before, after = (
        pose_error_mm(predict({k: torch.from_numpy(v) for k, v in read_weights(path).arrays.items()}, inputs), targets)
        for path in (start, tmp_path / "tuned.npz")
    )
    assert after < 0.9 * before
