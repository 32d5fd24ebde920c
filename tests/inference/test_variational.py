import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal

import bayeslab as bl
from bayeslab.inference.elbo import terms_along
from bayeslab.inference.vi import elbo_estimates
from tests.inference import oracle
from tests.inference.problems import problem_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
both_families = pytest.mark.parametrize("method", ["vi-diag", "vi-full"])

CASE, ANSWER = oracle.CASES["correlated"], oracle.answer("correlated")


def fitted(method, **options):
    return bl.fit(CASE.X, CASE.y, method, CASE.prior_sd, CASE.intercept, **options)


@both_families
def test_stochastic_gradients_climb_from_the_prior_to_the_best_elbo(method):
    fit = fitted(method, steps=1500, samples=10)
    assert fit.warnings == []
    assert len(fit.details.elbo) == 1501
    assert fit.details.kl[0] == pytest.approx(0, abs=1e-12)
    assert fit.elbo == pytest.approx(ANSWER[method]["elbo"], abs=0.02)
    assert fit.elbo == pytest.approx(oracle.elbo(CASE, *fit.posterior), abs=1e-6)


def test_the_diagonal_family_has_a_variance_for_each_weight():
    case = oracle.CASES["scales"]
    variances = np.diag(bl.fit(case.X, case.y, "vi-diag").cov)
    assert variances.max() / variances.min() > 1e6


def test_the_covariance_is_l_times_its_transpose_and_draws_have_it():
    fit = fitted("vi-full")
    L = fit.posterior.L
    assert_array_equal(L, np.tril(L))
    assert_allclose(fit.cov, L @ L.T)
    tolerance = 0.02 * fit.cov.max()
    assert_allclose(np.cov(fit.posterior.sample(100_000, 0).T), fit.cov, atol=tolerance)
    assert np.abs(L.T @ L - fit.cov).max() > 10 * tolerance


def test_the_diagonal_family_is_too_narrow_on_correlated_weights():
    diagonal, full, true = np.diag(fitted("vi-diag").cov), np.diag(fitted("vi-full").cov), ANSWER["exact"]
    assert_allclose(full, np.diag(true["cov"]), rtol=0.1)
    assert np.all(diagonal[-2:] < full[-2:] / 2)


def test_the_kl_term_agrees_with_sampling():
    fit = fitted("vi-full")
    q, prior = multivariate_normal(fit.mean, fit.cov), multivariate_normal(0 * fit.mean, CASE.prior_sd**2)
    W = q.rvs(100_000, random_state=0)
    assert fit.details.kl[-1] == pytest.approx(np.mean(q.logpdf(W) - prior.logpdf(W)), abs=0.02)


def test_estimates_of_the_elbo_are_unbiased_and_tighten_with_the_root_of_the_samples():
    q, problem = fitted("laplace").posterior, problem_of(CASE.design(CASE.X), CASE.y, CASE.prior_sd)
    one, sixteen = (elbo_estimates(problem, q, samples, 3000, seed=samples) for samples in (1, 16))
    for estimates in (one, sixteen):
        assert abs(estimates.mean() - oracle.elbo(CASE, *q)) < 4 * estimates.std() / np.sqrt(3000)
    assert one.std() / sixteen.std() == pytest.approx(4, rel=0.15)


@both_families
def test_a_short_run_says_how_far_it_fell_short(method):
    fit = fitted(method, steps=5)
    (warning,) = fit.warnings
    assert f"VI stopped {ANSWER[method]['elbo'] - fit.elbo:.3g} below" in warning


@both_families
@pytest.mark.parametrize("rate", [10, 1000, 1e300])
def test_a_wild_rate_is_named_and_leaves_a_history_to_draw(method, rate):
    fit = fitted(method, learning_rate=rate, steps=30)
    (warning,) = fit.warnings
    assert "lower the learning rate" in warning.lower()
    assert np.isfinite([*fit.details.elbo, fit.elbo, *fit.predict(CASE.query)]).all()


def test_the_seed_fixes_the_run():
    first, again, other = (fitted("vi-full", steps=20, seed=seed).mean for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_optimiser_can_be_named_and_otherwise_any_option_means_adam():
    assert_array_equal(fitted("vi-full", optimiser="natural").mean, fitted("vi-full").mean)
    assert_array_equal(fitted("vi-full", optimiser="adam").mean, fitted("vi-full", steps=400).mean)
    assert "Raise the steps" in fitted("vi-full", optimiser="natural", steps=1).warnings[0]
    with pytest.raises(bl.InputError, match='optimiser="adam"'):
        fitted("vi-full", optimiser="natural", samples=3)


@both_families
@pytest.mark.parametrize("options", [{}, {"steps": 1500}], ids=["natural", "adam"])
def test_both_optimisers_climb_from_a_given_q(method, options):
    size = len(ANSWER["map"]["mean"])
    fit = fitted(method, start=[[-2] * size, [0.1] * size], **options)
    assert_allclose(fit.details.mean[0], -2)
    terms = terms_along(fit.details.mean[:2], fit.details.L[:2], fit.problem)
    assert_allclose(terms @ [1, -1], [oracle.elbo(CASE, *fit.details.q(step)) for step in (0, 1)], rtol=1e-6)
    assert_allclose(fit.details.L[0], 0.1 * np.eye(size))
    assert fit.elbo == pytest.approx(ANSWER[method]["elbo"], abs=0.02)
