"""Proper and improper scores, and training on probabilistic labels."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import bernoulli
from sklearn.linear_model import LogisticRegression, Ridge

import bayeslab as bl
from bayeslab.study import labels, rules
from bayeslab.study.simulation import Scenario, simulate


@pytest.mark.parametrize("truth", [0.01, 0.1 + 0.2, 1 / 3, 0.49, 0.7, 0.95])
def test_only_the_proper_scores_are_least_at_the_truth(truth):
    curves = rules.expected_losses(truth)
    least = {"log": bernoulli.entropy(truth), "square": truth * (1 - truth)}
    least["spherical"] = 1 - np.hypot(truth, 1 - truth)
    assert set(least) == set(rules.PROPER)
    for name in rules.PROPER:
        assert curves[name].best == (truth, truth)
        assert curves[name].least == pytest.approx(least[name])
    certain = float(truth > 0.5)
    assert curves["absolute"].best == (certain, certain)
    assert curves["absolute"].least < curves["absolute"].at_truth
    # The 0/1 loss cannot tell the truth from any other forecast on its side of ½.
    assert curves["zero-one"].best == ((0.502, 1) if certain else (0, 0.5))


@pytest.mark.parametrize("truth", [0, 0.5, 1])
def test_expected_losses_at_the_edges(truth):
    curves = rules.expected_losses(truth)
    assert not any(np.isnan(curve.loss).any() for curve in curves.values())
    assert [curves[name].best for name in rules.PROPER] == [(truth, truth)] * 3
    assert curves["absolute"].best == ((0, 1) if truth == 0.5 else (truth, truth))
    with pytest.raises(bl.InputError, match="between 0 and 1"):
        rules.expected_losses(truth + 1.01)


@pytest.mark.parametrize("log_scale", [False, True])
def test_the_notes_figures_are_scaled_to_meet_at_one_half(log_scale):
    error, loss = rules.loss_against_error(log_scale)
    np.testing.assert_allclose(loss["absolute"], error)
    np.testing.assert_allclose(loss["square"], 2 * error**2)
    np.testing.assert_allclose(loss["log"], -np.log2(1 - error) / 2)
    assert np.interp(0.5, error, loss["spherical"]) == pytest.approx(0.5, abs=1e-3)


def weighted_by_sklearn(X, phi, prior_sd):
    """Each point twice: as a 1 with weight φ, and as a 0 with weight 1 − φ."""
    Phi, y = np.tile(np.insert(X, 0, 1, axis=1), (2, 1)), np.repeat([1, 0], len(X))
    model = LogisticRegression(C=prior_sd**2, fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    return model.fit(Phi, y, sample_weight=np.concatenate([phi, 1 - phi])).coef_[0]


def test_soft_labels_of_zero_and_one_give_the_ordinary_fit():
    train = simulate(Scenario(k=20)).train
    ordinary = LogisticRegression(C=4, fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    ordinary.fit(np.insert(train.X, 0, 1, axis=1), train.y.astype(int))
    np.testing.assert_allclose(labels.fit_logistic(train.X, train.y, 2.0)[0], ordinary.coef_[0], atol=1e-6)


def test_soft_and_linear_fits_match_sklearn():
    train = simulate(Scenario(k=20)).train
    phi = expit(train.logits + np.random.RandomState(0).normal(size=200))
    soft, warnings = labels.fit_logistic(train.X, phi, 1.5)
    np.testing.assert_allclose(soft, weighted_by_sklearn(train.X, phi, 1.5), atol=1e-6)
    assert warnings == []
    ridge = Ridge(alpha=(0.7 / 0.2) ** 2, fit_intercept=False).fit(np.insert(train.X, 0, 1, 1), logit(phi))
    np.testing.assert_allclose(labels.fit_linear(train.X, logit(phi), 0.7, 0.2), ridge.coef_, atol=1e-8)


def test_soft_labels_recover_the_weights_better_than_sampled_ones():
    result = labels.label_study().run()
    errors = result.errors
    assert (errors["soft"] < errors["sampled"] / 3).all()
    assert (errors["linear"] < errors["sampled"] / 3).all()
    assert (errors["thresholded"] > 3 * errors["soft"]).all()
    assert result.warnings == []

    # Probabilistic test labels measure the same thing as sampled ones, with less noise.
    soft, hard = result.excess()["soft"], result.excess(probabilistic=False)["soft"]
    assert abs(soft.mean - hard.mean) < 4 * hard.se
    assert soft.se < hard.se / 2
    floor = result.scores()["truth"]
    assert floor[0] == pytest.approx(bernoulli.entropy(expit(simulate(labels.SCENARIO).test.logits)).mean())
    assert all((result.scores()[method] > floor).all() for method in labels.METHODS)


def test_noise_blurs_the_recovered_weights():
    errors = [labels.run_labels(noise=noise).error("linear") for noise in (0, 0.25, 1)]
    assert errors[0] < 1e-10 < errors[1] < errors[2]
    assert np.isfinite(labels.run_labels(replace(labels.SCENARIO, n=8), noise=0).error("linear"))
    with pytest.raises(bl.InputError, match="noise"):
        labels.label_study(noise=-1)


def test_only_the_prior_holds_a_fit_to_thresholded_labels():
    prior_sds, sizes = labels.weight_growth(Scenario(k=2, true_sd=1))
    assert prior_sds[-1] == 10 * prior_sds[-3]
    assert sizes["thresholded"][-1] > 2 * sizes["thresholded"][-3] > 10 * sizes["truth"][0]
    assert sizes["sampled"][-1] == pytest.approx(sizes["sampled"][-3], rel=0.01)
