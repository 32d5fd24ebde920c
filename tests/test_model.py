"""Priors and likelihoods against SciPy, and every faster form against the plain `log_prob`."""

import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit, logsumexp, ndtr, softmax

from bayeslab._fast.loops import repeat
from bayeslab.inference.newton import derivatives
from bayeslab.likelihoods import LIKELIHOODS, Likelihood, Softmax
from bayeslab.priors import PRIORS
from tests.inference.problems import problem_of

W, MEAN, SD = np.array([0.3, -1.2, 0.8]), np.array([0.5, 0, -1]), np.array([2, 0.5, 1])
SCIPY_PRIORS = {
    "normal": stats.norm(MEAN, SD),
    "double-exponential": stats.laplace(MEAN, SD / np.sqrt(2)),
    "student-t": stats.t(4, MEAN, SD / np.sqrt(2)),
}
CURVES = {"logistic": expit, "probit": ndtr, "robust": lambda f: 0.05 + 0.9 * expit(f)}
Z = np.linspace(-9, 9, 60_001)[:, None]
BELL = softmax(-(Z[:, 0] ** 2) / 2)


def data(n):
    rng = np.random.default_rng(n)
    return rng.normal(size=(n, 3)), rng.integers(2, size=n).astype(float)


@pytest.mark.parametrize("name", PRIORS)
def test_a_prior_has_the_density_the_sd_and_the_draws_of_its_definition(name):
    prior, right = PRIORS[name](MEAN, SD), SCIPY_PRIORS[name]
    draws = prior.sample(2000, 0)
    assert_allclose(right.std(), SD)
    assert_allclose(prior.log_prob_at(draws), right.logpdf(draws).sum(axis=1), rtol=1e-12)
    assert_allclose(right.cdf(draws), ndtr(np.random.RandomState(0).normal(size=(2000, 3))), atol=1e-9)


@pytest.mark.parametrize("name", PRIORS)
def test_a_priors_closed_forms_follow_from_its_log_prob(name):
    prior, s = PRIORS[name](MEAN, SD), np.array([0.01, 1, 30])
    expected = jax.jit(prior.expected_log_prob)(W, np.diag(s))
    assert_allclose(expected, BELL @ prior.log_prob_at(W + s * Z), rtol=1e-7)
    at, left, right = (prior.log_prob_at(MEAN + step * np.eye(3)) for step in (0, -1e-7, 1e-7))
    assert_allclose(prior.corner, (2 * at - left - right) / 2e-7, atol=1e-5)


@pytest.mark.parametrize("name", LIKELIHOODS)
def test_a_likelihood_has_the_curve_of_its_definition(name):
    likelihood, f, y = LIKELIHOODS[name](), np.linspace(-5, 5, 7), np.array([[0], [0.25], [1]])
    p = CURVES[name](f)
    assert_allclose(likelihood.probability(f), p, rtol=1e-12)
    assert_allclose(likelihood.pointwise(f, y), y * np.log(p) + (1 - y) * np.log1p(-p), atol=1e-9)
    assert np.isfinite(likelihood.pointwise(1e5 * f, y)).all()


@pytest.mark.parametrize("name", LIKELIHOODS)
def test_a_likelihoods_kernels_and_closed_forms_follow_from_its_log_prob(name):
    likelihood = LIKELIHOODS[name]()
    m, s, y = np.array([-6, -0.3, 2, 40.0]), np.array([1, 1e-6, 3, 20]), np.array([0, 1, 0.3, 1])
    f = m + s * Z
    log_p, log_not_p = likelihood.pointwise(f, 1), likelihood.pointwise(f, 0)
    mean = BELL @ np.exp(log_p)

    @jax.jit
    def forms(m, s):
        return (
            likelihood.prob(m, np.ones(4)),
            likelihood.prob(m, np.zeros(4)),
            likelihood.expected_log_prob(m, s**2, y),
            *likelihood.gaussian_moments(m, s),
            likelihood.gaussian_log_odds(m, s),
        )

    right = (
        np.exp(likelihood.pointwise(m, 1)),
        np.exp(likelihood.pointwise(m, 0)),
        BELL @ (y * log_p + (1 - y) * log_not_p),
        mean,
        BELL @ (np.exp(log_p) - mean) ** 2,
        logsumexp(log_p, 0, BELL[:, None]) - logsumexp(log_not_p, 0, BELL[:, None]),
    )
    assert_allclose(forms(m, s), right, rtol=1e-5, atol=1e-6)
    assert_allclose(likelihood.logits(m), likelihood.pointwise(m, 1) - likelihood.pointwise(m, 0))


@pytest.mark.parametrize("name", LIKELIHOODS)
def test_a_likelihoods_total_is_the_sum_of_its_log_prob(name):
    likelihood, (Phi, hard) = LIKELIHOODS[name](), data(32)
    total, batch = jax.jit(jax.value_and_grad(likelihood.total)), np.outer([0, 1, 5, 1000], W)
    for y in (hard, np.where(hard, 0.7, 0)):
        right = likelihood.pointwise(batch @ Phi.T, y).sum(axis=1)
        assert_allclose(jax.jit(likelihood.total)(batch, Phi, y), right, rtol=1e-10)
        for w, value in zip(batch[:3], right, strict=False):
            up, down = (likelihood.pointwise(Phi @ w + step, y) for step in (1e-5, -1e-5))
            assert_allclose(np.hstack(total(w, Phi, y)), [value, *(up - down) / 2e-5 @ Phi], rtol=1e-6)


def test_softmax_is_stated_once():
    likelihood, (Phi, _), y = Softmax(4), data(16), np.arange(16.0) % 4
    W = np.random.default_rng(0).normal(size=(2, 12))
    f = np.einsum("skd,nd->snk", W.reshape(2, 4, 3), Phi)
    right = np.log(softmax(f, axis=-1))[:, np.arange(16), y.astype(int)]
    assert_allclose(likelihood.scores(W, Phi), f)
    assert_allclose(likelihood.probability(f), softmax(f, axis=-1))
    assert_allclose([likelihood.pointwise(f, y), jax.jit(likelihood.log_prob)(f, y)], [right, right])
    assert_allclose(jax.jit(likelihood.total)(W, Phi, y), right.sum(axis=1))


compiled_derivatives = jax.jit(derivatives)


@jax.jit
def unpadded(w, model, Phi, y, real):
    """U, ∇U and ∇²U from the model's plain `log_prob`s, over the real rows."""

    def loss(w):
        f = Likelihood.scores(model.likelihood, w, Phi)
        return -real @ model.likelihood.log_prob(f, y) - model.prior.log_prob(w)

    return loss(w), jax.grad(loss)(w), jax.hessian(loss)(w)


@pytest.mark.parametrize("n", [0, 1, 16, 127, 128, 129, 2048, 2049])
@pytest.mark.parametrize("scale", [0, 1, 1000])
def test_padding_and_fused_kernels_change_nothing(n, scale):
    (Phi, y), w = data(2049), scale * W
    y[::3] = 0.3
    problem = problem_of(Phi[:n], y[:n], SD, prior_mean=MEAN)
    right = unpadded(w, problem.model, Phi, y, 1.0 * (np.arange(2049) < n))
    for found, plain in zip(compiled_derivatives(w, problem), right, strict=True):
        assert_allclose(found, plain, rtol=1e-11, atol=1e-10)
    assert_allclose(problem.log_joint_at(w[None]), -right[0], rtol=1e-12)
    assert_allclose(problem.log_likelihood_at(w[None]), problem.pointwise(w[None]).sum(), atol=1e-8)


count_up = repeat(lambda total, step: (total + step, total), size=8)


@pytest.mark.parametrize("count", [0, 1, 7, 8, 9, 24])
@pytest.mark.parametrize("work", [1, 2e7, 1e9])
def test_repeat_joins_its_segments(count, work):
    last, records = count_up(np.int64(5), np.int64(2), count, work)
    assert last == 5 + 2 * count
    assert records.tolist() == list(range(5, last, 2))
