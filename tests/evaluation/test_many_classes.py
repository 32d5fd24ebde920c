"""Scores and calibration of N × K forecasts, against scikit-learn, SciPy and the two-class forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from scipy.special import expit, softmax
from sklearn import metrics

import bayeslab as bl
from bayeslab.evaluation.calibration import chance_band, temperature_curves
from bayeslab.evaluation.scores import log_loss_from_logits


def overconfident(classes):
    rng = np.random.default_rng(classes)
    logits = 2 * rng.normal(size=(400, classes))
    return (logits + rng.gumbel(size=logits.shape)).argmax(axis=1), 2 * logits


@pytest.mark.parametrize("classes", [2, 3, 10])
def test_scores_agree_with_scikit_learn(classes):
    y, logits = overconfident(classes)
    p = softmax(logits, axis=1)
    assert_allclose([bl.log_loss(y, p), log_loss_from_logits(y, logits)], metrics.log_loss(y, p))
    assert_allclose(bl.brier(y, p), metrics.brier_score_loss(y, p))


def test_confidence_is_that_of_the_likeliest_class():
    y, p = [0, 2, 1, 2], [[0.4, 0.3, 0.3], [0.45, 0.2, 0.35], [0, 1, 0], [0.9, 0.05, 0.05]]
    found = bl.reliability(y, p, bins=2)
    assert_allclose([found.counts, found.predicted, found.observed], [[2, 2], [0.425, 0.95], [0.5, 0.5]])
    assert bl.ece(y, p, bins=2) == pytest.approx((0.075 + 0.45) / 2)
    assert np.isfinite(chance_band(p, bins=2).lower).all()


def test_the_best_temperature_is_the_minimum_of_its_objective():
    y, logits = overconfident(4)
    peer = minimize_scalar(lambda t: metrics.log_loss(y, softmax(logits / t, axis=1)), bounds=(0.5, 10))
    assert bl.fit_temperature(y, logits, "log_loss") == (pytest.approx(peer.x, abs=1e-4), False)
    t = [bl.fit_temperature(y, logits).temperature, 0.05, 1, 20]
    right = [[score(y, softmax(logits / each, axis=1)) for each in t] for score in (bl.ece, bl.log_loss)]
    assert_allclose(temperature_curves(y, logits, t), right)
    assert np.argmin(right[0]) == 0


@pytest.mark.parametrize("objective", ["ece", "log_loss"])
def test_two_columns_give_what_one_does(objective):
    y, logits = overconfident(2)
    f = logits[:, 1] - logits[:, 0]
    assert_allclose(bl.fit_temperature(y, logits, objective), bl.fit_temperature(y, f, objective))
    for score in (bl.log_loss, bl.brier, bl.ece):
        assert_allclose(score(y, softmax(logits, axis=1)), score(y, expit(f)))


@pytest.mark.parametrize("score", [bl.log_loss, bl.brier, bl.ece])
@pytest.mark.parametrize(
    ("y", "p", "cause"),
    [
        ([3], [[0.2, 0.3, 0.5]], "from 0 to 2"),
        ([0.5], [[0.2, 0.3, 0.5]], "whole numbers"),
        ([0], [[0.2, 0.3, 0.9]], "add up to 1"),
        ([0], [[-0.2, 0.3, 0.9]], "add up to 1"),
        ([0, 1], [[0.2, 0.3, 0.5]], "same length"),
        ([], np.zeros((0, 3)), "non-empty"),
    ],
)
def test_bad_forecasts_are_refused(score, y, p, cause):
    with pytest.raises(bl.InputError, match=cause):
        score(y, p)


def test_only_confidence_takes_a_column_for_each_class():
    with pytest.raises(bl.InputError, match="y == k"):
        bl.ece([0], [[0.2, 0.3, 0.5]], kind="positive")
