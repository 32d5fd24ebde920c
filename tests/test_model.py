"""The model's formulas against SciPy, and the padded, faster forms against the formulas."""

import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, log_expit
from scipy.stats import bernoulli, norm

from bayeslab import compiled, model
from bayeslab.inference.map import hessian

W = np.array([0.3, -1.2, 0.8])


def data(n):
    rng = np.random.default_rng(n)
    return rng.normal(size=(n, 3)), rng.integers(2, size=n).astype(float)


def test_the_log_joint_agrees_with_scipy():
    Phi, y = data(20)
    right = bernoulli.logpmf(y, expit(Phi @ W)).sum() + norm.logpdf(W, scale=2.5).sum()
    assert_allclose(jax.jit(model.log_joint)(W, Phi, y, 2.5), right, rtol=1e-13)


def test_the_curvature_is_the_negative_hessian():
    Phi, y = data(20)
    right = -jax.jit(jax.hessian(model.log_likelihood))(W, Phi, y)
    assert_allclose(jax.jit(model.likelihood_curvature)(W, Phi), right, rtol=1e-12)


fast = jax.jit(jax.value_and_grad(compiled.fast_log_likelihood))


@pytest.mark.parametrize("n", [0, 1, 16, 127, 128, 129, 2048, 2049])
@pytest.mark.parametrize("scale", [0, 1, 1000])
def test_padding_changes_nothing(n, scale):
    (Phi, y), w = data(n), scale * W
    y[::3] = 0.3
    problem, f = compiled.make_problem(Phi, y, 2.0), Phi @ w
    likelihood = y @ log_expit(f) + (1 - y) @ log_expit(-f)
    value, gradient = fast(w, problem)
    assert_allclose(value, likelihood, rtol=1e-12, atol=1e-12)
    assert_allclose(gradient, (y - expit(f)) @ Phi, atol=1e-10)
    assert_allclose(compiled.log_joint_at(w[None], problem), likelihood + norm.logpdf(w, scale=2).sum())
    assert_allclose(hessian(w, problem), (Phi.T * expit(f) * expit(-f)) @ Phi + np.eye(3) / 4, atol=1e-10)


count_up = compiled.repeat(lambda total, step: (total + step, total), size=8)


@pytest.mark.parametrize("count", [0, 1, 7, 8, 9, 24])
def test_repeat_joins_its_segments(count):
    last, records = count_up(np.int64(5), np.int64(2), count)
    assert last == 5 + 2 * count
    assert records.tolist() == list(range(5, last, 2))
