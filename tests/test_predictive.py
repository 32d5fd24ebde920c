import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, log_expit, logsumexp

import bayeslab as bl
from bayeslab.likelihoods import Logistic
from bayeslab.posterior import Particles
from bayeslab.predictive import log_odds, moments

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

X, Y = bl.make_data("overlap", 30)
QUERY = np.random.default_rng(0).uniform(-6, 6, (1500, 2))


@pytest.mark.parametrize("rule", ["quadrature", "probit"])
def test_only_the_contours_other_than_one_half_curve(rule):
    laplace, point = (bl.fit(X, Y, method, 3, intercept=False) for method in ("laplace", "map"))
    along = np.outer([-50, -3, 0, 3, 50], [laplace.mean[1], -laplace.mean[0]])
    assert_allclose(laplace.predict(along, rule), 0.5, atol=1e-12)
    assert_array_equal(laplace.predict(QUERY, rule) > 0.5, point.predict(QUERY) > 0.5)
    assert np.ptp(point.predict(along + 1)) < 1e-12
    assert np.ptp(laplace.predict(along + 1, rule)) > 0.2


@pytest.mark.parametrize("method", ["laplace", "exact"])
def test_monte_carlo_is_seeded_and_tends_to_the_quadrature(method):
    fit, query = bl.fit(X, Y, method, 3, intercept=False), QUERY[:20]
    first, again, other = (fit.predict(query, "mc", samples=40_000, seed=seed) for seed in (0, 0, 1))
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)
    assert np.all(np.abs(first - fit.predict(query)) < 4 * np.sqrt(fit.predict_var(query) / 40_000))


@pytest.mark.parametrize(("particles", "points"), [(1, 3), (5, 65), (4099, 64), (4099, 1025)])
def test_particles_average_the_sigmoid_at_every_size(particles, points):
    rng = np.random.default_rng(0)
    posterior = Particles(rng.normal(size=(particles, 2)), rng.dirichlet(np.ones(particles)))
    p = expit(posterior.W @ QUERY[:points].T)
    mean = np.average(p, 0, posterior.mass)
    right = mean, np.average((p - mean) ** 2, 0, posterior.mass)
    assert_allclose(moments(posterior, QUERY[:points], Logistic()), right, atol=1e-12)


def test_the_log_odds_of_particles_survive_underflow():
    W = np.random.default_rng(0).normal(5, 0.5, (200, 2))
    Phi = np.outer([-1000, -8, -0.1, 0, 8, 1000], [1, 1])
    right = logsumexp(log_expit(W @ Phi.T), axis=0) - logsumexp(log_expit(-W @ Phi.T), axis=0)
    assert_allclose(log_odds(Particles.equal(W), Phi, Logistic()), right, atol=1e-10)


@pytest.mark.parametrize("method", ["map", "laplace", "exact"])
def test_logits_are_the_log_odds_of_the_prediction(method):
    fit = bl.fit(X, Y, method, 3, intercept=False)
    assert_allclose(expit(fit.predict_logits(QUERY[:100])), fit.predict(QUERY[:100]), atol=1e-12)


def test_a_logit_of_forty_is_kept_where_the_probability_rounds_to_one():
    fit = bl.fit(X, Y, "map", intercept=False)
    far = 40 * fit.mean / (fit.mean @ fit.mean)
    assert fit.predict(far) == 1
    assert_allclose(fit.predict_logits(far), 40)
