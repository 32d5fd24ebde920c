import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import bayeslab as bl
from tests.inference.oracle import CASES, Case, answer

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

CASE, MODE = CASES["overlap"], answer("overlap")["map"]["mean"]
STABLE = 2 * np.linalg.eigvalsh(answer("overlap")["laplace"]["cov"])[0]  # 2/λ at the mode.


def fitted(**options):
    return bl.fit(CASE.X, CASE.y, "map", CASE.prior_sd, CASE.intercept, **options)


def test_two_points_by_hand():
    fit = bl.fit([-1, 1], [0, 1], "laplace", prior_sd=1, intercept=False)
    assert_allclose([fit.mean[0], np.sqrt(fit.cov[0, 0])], [0.67483, 0.83128], atol=5e-6)


def test_a_gradient_step_goes_down_the_loss():
    start, Phi = np.ones(len(MODE)), CASE.design(CASE.X)
    path = fitted(learning_rate=0.01, steps=1, start=start).details
    gradient = (expit(Phi @ start) - CASE.y) @ Phi + start / CASE.prior_sd**2
    assert_allclose(path.weights, [start, start - 0.01 * gradient])
    assert_allclose(path.loss, -CASE.log_joint(path.weights))
    assert path.loss[1] < path.loss[0]


@pytest.mark.parametrize("options", [{"optimiser": "gradient", "steps": 3000}, {"optimiser": "newton"}])
def test_both_optimisers_reach_the_mode_from_far_away_and_never_climb(options):
    fit = fitted(start=np.full(len(MODE), -30), **options)
    assert fit.warnings == []
    assert_allclose(fit.mean, MODE, atol=1e-6)
    assert np.diff(fit.details.loss).max() < 1e-10


@pytest.mark.parametrize("rate", [1.1 * STABLE, 10, 1e6, 1e300])
def test_too_large_a_rate_is_named_and_leaves_a_path_to_draw(rate):
    fit = fitted(learning_rate=rate, steps=500)
    (warning,) = fit.warnings
    assert "diverged" in warning
    assert "Lower the learning rate" in warning
    assert np.isfinite(fit.details.loss).all()
    assert np.isfinite(fit.predict(CASE.query)).all()


def test_a_rate_just_inside_the_limit_converges():
    assert fitted(learning_rate=0.9 * STABLE, steps=500, start=np.add(MODE, 0.05)).warnings == []


@pytest.mark.parametrize("options", [{"learning_rate": 1e-4}, {"optimiser": "newton"}])
def test_too_few_steps_are_not_called_divergence(options):
    (warning,) = fitted(steps=2, **options).warnings
    assert "had not reached the mode after 2 steps" in warning


@pytest.mark.parametrize("optimiser", ["newton", "gradient"])
@pytest.mark.parametrize(
    ("x", "y", "intercept"),
    [([-1, 1], [0, 1], False), ([-1, 0, 0, 1], [0, 0, 1, 1], True), ([-1, 1], [1, 1], True)],
    ids=["separable", "separable but for a tie", "one class"],
)
def test_with_no_prior_separable_data_have_no_optimum(x, y, intercept, optimiser):
    fit = bl.fit(x, y, "map", np.inf, intercept, optimiser=optimiser)
    (warning,) = fit.warnings
    assert "no optimum" in warning
    assert np.isfinite(fit.mean).all()


def test_with_no_prior_overlapping_data_give_the_maximum_likelihood():
    fit = bl.fit(CASE.X, CASE.y, "map", np.inf)
    peer = LogisticRegression(C=1e15, solver="newton-cholesky", tol=1e-12).fit(CASE.X, CASE.y)
    assert fit.warnings == []
    assert_allclose(fit.mean, [*peer.intercept_, *peer.coef_[0]], atol=1e-6)


def test_with_no_prior_soft_labels_give_back_the_weights_that_made_them():
    fit = bl.fit(CASE.X, expit(0.3 + CASE.X @ [1, -2]), "map", np.inf)
    assert fit.warnings == []
    assert_allclose(fit.mean, [0.3, 1, -2], atol=1e-8)


def test_a_soft_label_is_a_share_of_each_class():
    """Four copies of a point labelled ¾ are three 1s and a 0."""
    X = np.repeat(CASE.X[:5], 4, axis=0)
    soft, hard = (bl.fit(X, y, "laplace") for y in (np.full(20, 0.75), np.tile([1, 1, 1, 0], 5)))
    assert_allclose(soft.mean, hard.mean)
    assert_allclose(soft.cov, hard.cov)
    assert_allclose(soft.log_evidence, hard.log_evidence)


def test_a_repeated_column_shares_its_weight_under_a_prior_and_is_refused_without():
    X = CASE.X[:, [0, 0]]
    fit = bl.fit(X, CASE.y, "map", intercept=False)
    single = bl.fit(X[:, 0], CASE.y, "map", np.sqrt(2), intercept=False)
    assert_allclose(fit.mean, [single.mean[0] / 2] * 2)
    with pytest.raises(bl.InputError, match="proportional"):
        bl.fit(X, CASE.y, "map", np.inf, intercept=False)


def test_more_points_than_the_usual_padding():
    case = Case(*bl.make_data("overlap", 3000), 1.0, True, CASE.query)
    Phi, w = case.design(case.X), bl.fit(case.X, case.y, "map").mean
    assert_allclose((case.y - expit(Phi @ w)) @ Phi, w, atol=1e-6)
