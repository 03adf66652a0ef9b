import numpy as np
import pytest
from scipy import special

from stk.learning.calibration import Calibration
from stk.learning.folds import Decisions, HeldOut
from stk.learning.labels import checked_labels

N = 4000


def fitted(y, values):
    return Calibration.fit(checked_labels(y, N), [HeldOut(np.arange(N), None, Decisions.of(values))])


def test_the_temperature_that_made_the_labels_is_found():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(N, 4))
    y = (values / 0.4 + rng.gumbel(size=values.shape)).argmax(axis=1)
    assert fitted(y, values).temperature == pytest.approx(0.4, rel=0.1)


def test_the_sigmoid_that_made_several_labels_is_found():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(N, 4))
    has_label = rng.random(values.shape) < special.expit((values - 0.5) / 0.3)
    calibration = fitted([np.flatnonzero(row).tolist() for row in has_label], values)
    assert calibration.temperature == pytest.approx(0.3, rel=0.1)
    assert calibration.offset == pytest.approx(0.5, abs=0.05)
    assert 0.1 < calibration.threshold < 0.6  # F1 is best a little below a probability of a half


@pytest.mark.parametrize("share", [0.5, 0.95, 1])
def test_the_share_that_is_asked_for_passes(share):
    rng = np.random.default_rng(0)
    values, new_values = rng.normal(size=(2, N, 3))
    threshold = fitted(values.argmax(axis=1), values).scope_threshold(share)
    assert (new_values.max(axis=1) >= threshold).mean() == pytest.approx(share, abs=0.02)
