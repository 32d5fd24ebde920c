import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import bayeslab as bl
from bayeslab.features import BUMPS, KINDS, Features

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def inputs(columns, seed=0):
    return np.random.default_rng(seed).normal(5, 3, (40, columns))


@pytest.mark.parametrize("columns", [1, 2, 4])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("kind", "degree"), [("linear", 1), ("quadratic", 2), ("cubic", 3)])
def test_polynomials_agree_with_scikit_learn(kind, degree, intercept, columns):
    X = inputs(columns)
    phi = Features.for_inputs(X, kind, intercept)
    right = PolynomialFeatures(degree, include_bias=intercept).fit_transform(X)
    assert_allclose(phi(X), right)
    assert phi.size == right.shape[1]


@pytest.mark.parametrize("columns", [1, 2, 4])
def test_bumps_are_gaussian_and_reach_every_training_point(columns):
    X = inputs(columns)
    phi = Features.for_inputs(X, "rbf", intercept=False)
    centres, width = phi.bumps
    assert len(np.unique(centres, axis=0)) == phi.size == BUMPS
    assert_allclose(phi(X), rbf_kernel(X / width, centres / width, gamma=0.5))
    assert phi(X).max(axis=1).min() > 0.5


def test_new_points_are_standardised_as_the_training_points_were():
    X, new = inputs(2), inputs(2, seed=1)
    phi = Features.for_inputs(X, "linear", intercept=False, standardise=True)
    assert_allclose(phi(new), StandardScaler().fit(X).transform(new))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(1, 2), (7, 2), (7, 3)])
def test_constant_columns_do_no_harm(kind, shape):
    X = np.full(shape, 0.1)
    assert np.abs(Features.for_inputs(X, kind, True, standardise=True)(X + 1)).max() < 2


def test_a_quadratic_fit_agrees_with_scikit_learn_and_learns_the_circles():
    (X, y), test = bl.make_data("circles"), bl.make_data("circles", 500, split="test")
    fit = bl.fit(X, y, "map", prior_sd=2, features="quadratic")
    peer = LogisticRegression(C=4, fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    assert_allclose(fit.mean, peer.fit(PolynomialFeatures(2).fit_transform(X), y).coef_[0], atol=1e-6)
    assert np.mean((fit.predict(test.X) > 0.5) == test.y) > 0.93


def test_on_the_moons_bumps_halve_the_errors_of_a_line():
    (X, y), test = bl.make_data("moons", 200), bl.make_data("moons", 500, split="test")
    line, bumps = (bl.fit(X, y, "map", 3, features=kind).predict(test.X) for kind in ("linear", "rbf"))
    assert np.mean((bumps > 0.5) != test.y) < np.mean((line > 0.5) != test.y) / 2
