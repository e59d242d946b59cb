import numpy as np

from average_lifts import average
from footfall.core.lift.weights import read_weights, write_weights


def test_the_average_has_the_mean_weights_and_both_lifts_networks(tmp_path):
    write_weights({"enter": np.array([1.0, 4.0])}, ("quick",), tmp_path / "a.npz")
    write_weights({"enter": np.array([3.0, 0.0])}, ("heavy", "quick"), tmp_path / "b.npz")
    average([tmp_path / "a.npz", tmp_path / "b.npz"], tmp_path / "mean.npz")
    mean = read_weights(tmp_path / "mean.npz")
    assert mean.arrays["enter"].tolist() == [2, 2]
    assert mean.networks == ("heavy", "quick")
