"""The networks' precision, and the cache of their compiled forms."""

import numpy as np
import openvino as ov
import pytest

from footfall.core.base.errors import FootfallError
from footfall.core.footage import open_clip, pictures
from footfall.core.networks import runtime
from footfall.core.networks.crops import cut_square
from footfall.core.networks.downloads import HAND, HEAVY, LANDMARKER, find_models
from footfall.core.networks.layers import layers_of
from footfall.core.networks.openvino_api import core
from footfall.core.networks.slimming import slim
from support import DATA, SAMPLE

IMAGE = np.random.default_rng(0).integers(0, 256, (224, 224, 3), np.uint8)


@pytest.fixture
def run(monkeypatch):
    """Runs the smallest network with the given cache. Returns its output, and whether it had to be compiled."""
    path = find_models(None, (HAND,)) / HAND

    def run(cache, **scaling):
        trimmed = []

        def trim(whole):
            trimmed.append(whole)
            return [whole.output("Identity")], {"answer": np.array([42])}

        monkeypatch.setenv("FOOTFALL_CACHE", str(cache))
        runner = runtime.Runner(path, trim, "test", "f32", **scaling)
        assert runner.numbers["answer"] == [42]
        return runner.run(IMAGE)[0].tolist(), bool(trimmed)

    return run


@pytest.mark.parametrize(("default", "chosen"), [(ov.Type.bf16, "bf16"), (ov.Type.f32, "f32"), (ov.Type.f16, "f32")])
def test_bf16_is_used_only_where_openvino_would_choose_it(monkeypatch, default, chosen):
    properties = {"INFERENCE_PRECISION_HINT": default, "OPTIMIZATION_CAPABILITIES": ["BF16", "FP16", "FP32"]}
    monkeypatch.delenv("FOOTFALL_PRECISION", raising=False)
    monkeypatch.setattr(runtime, "_processor", properties.get)
    assert runtime.fastest_precision() == chosen


@pytest.mark.parametrize(("named", "chosen"), [("f32", "f32"), ("fp32", "f32"), ("FP32 ", "f32"), ("bf16", "bf16")])
def test_a_named_precision_is_understood(monkeypatch, named, chosen):
    monkeypatch.setenv("FOOTFALL_PRECISION", named)
    assert runtime.fastest_precision() == chosen


@pytest.mark.parametrize("named", ["f16", "int8", "high"])
def test_another_precision_is_refused(monkeypatch, named):
    monkeypatch.setenv("FOOTFALL_PRECISION", named)
    with pytest.raises(FootfallError, match=f"FOOTFALL_PRECISION must be f32 or bf16, not '{named}'"):
        runtime.fastest_precision()


def test_a_network_is_compiled_once_and_again_if_its_cache_is_damaged(run, tmp_path):
    output, compiled = run(tmp_path)
    assert compiled
    assert run(tmp_path) == (output, False)
    (cached,) = (tmp_path / "compiled").iterdir()
    cached.write_bytes(cached.read_bytes()[:100_000])
    assert run(tmp_path) == (output, True)
    assert run(tmp_path) == (output, False)
    assert run(tmp_path, mean=128)[0] != output


def test_an_unwritable_cache_only_costs_time(run, tmp_path):
    assert run(SAMPLE / "below a file") == run(tmp_path)


@pytest.mark.parametrize(("name", "side"), [(LANDMARKER, 256), (HEAVY, 256), (HAND, 224)])
def test_a_slimmed_network_is_smaller_and_reads_a_picture_that_was_not_surveyed_as_before(name, side):
    path = find_models(None, (name,)) / name
    picture = next(pictures(open_clip(DATA / "face.mp4")))
    square, _ = cut_square(picture, picture.size / 2, np.array([0, -1.5 * picture.size[1]]), side)
    whole, slimmed = (runtime.read_model(path, []) for _ in range(2))
    slim(slimmed, path, in_8_bits=False)
    before, after = (
        core().compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(square[None] / np.float32(255))
        for model in (whole, slimmed)
    )
    np.testing.assert_allclose(after["Identity"], before["Identity"], atol=0.1)  # pixels of the square
    assert sum(layer.weights.size for layer in layers_of(slimmed)) < sum(one.weights.size for one in layers_of(whole))
