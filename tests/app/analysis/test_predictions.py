import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import bayeslab as bl
from bayeslab.app.analysis import predictions
from bayeslab.likelihoods import Logistic
from bayeslab.posterior import Gaussian, Particles
from bayeslab.predictive import moments
from tests.inference.oracle import CASES, answer

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

Q, PHI = Gaussian(np.array([1.0, 0.2]), np.array([[0.8, 0], [-0.5, 0.4]])), np.array([1.0, -1.0])
W = np.random.default_rng(0).multivariate_normal(Q.mean, Q.cov, 200_000)
P, EDGES = expit(W @ PHI), np.linspace(0, 1, 11)


@pytest.mark.parametrize("name", ["separable", "separable-wide-prior", "rare"])
def test_a_thinned_grid_predicts_well_enough_for_a_picture(name):
    case, right = CASES[name], answer(name)["exact"]
    grid = bl.fit(case.X, case.y, "exact", case.prior_sd, case.intercept, resolution="quick").posterior
    few = predictions.thinned(grid, 1000)
    assert len(few.W) <= 1000 < len(grid.W)
    assert few.mass.sum() == pytest.approx(1)
    assert_allclose(
        moments(few, case.design(case.query), Logistic()), [right["predict"], right["predict_var"]], atol=0.02
    )


def test_thinning_leaves_alone_what_is_already_small():
    for posterior in (Q, Particles.equal(W[:10])):
        assert predictions.thinned(posterior, 10) is posterior


@pytest.mark.parametrize("posterior", [Q, Particles.equal(W)], ids=["gaussian", "particles"])
def test_the_histogram_of_probabilities_agrees_with_sampling(posterior):
    mass = predictions.probability_histogram(posterior, PHI, EDGES, Logistic())
    assert mass.sum() == pytest.approx(1)
    assert_allclose(mass, np.bincount((10 * P).astype(int)) / len(P), atol=0.003)


@pytest.mark.parametrize(("scale", "index"), [(1, 6), (0, 5), (1e10, 9), (-1e10, 0)])
@pytest.mark.parametrize("posterior", [Q._replace(L=0 * Q.L), Particles.equal(Q.mean[None])])
def test_a_point_estimate_fills_one_bin(posterior, scale, index):
    assert_allclose(
        predictions.probability_histogram(posterior, scale * PHI, EDGES, Logistic()), np.eye(10)[index]
    )


def test_uncertainty_splits_into_doubt_and_noise():
    doubt, noise = predictions.split_uncertainty(*moments(Q, PHI[None], Logistic()))
    assert_allclose([*doubt, *noise], [P.var(), np.mean(P * (1 - P))], atol=0.001)


def test_monte_carlo_error_falls_with_the_root_of_the_samples():
    errors = predictions.monte_carlo_errors(Q, PHI, Logistic(), samples=400, repeats=2000, seed=0)
    assert_allclose(np.sqrt(np.mean(errors**2, axis=0)), P.std() / np.sqrt(np.arange(1, 401)), rtol=0.06)
