import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from scipy.stats import chi2, multivariate_normal

import bayeslab as bl
from bayeslab.app.analysis.densities import (
    SHARES,
    completion,
    density_of_draws,
    ellipse,
    gliding_draws,
    marginal,
)
from bayeslab.posterior import Gaussian
from tests.inference.oracle import CASES, answer
from tests.inference.problems import problem_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

Q = Gaussian(np.array([1.0, -2.0, 0.5]), np.array([[2, 0, 0], [1.5, 0.5, 0], [-0.3, 0.2, 0.1]]))


def true_marginal(name, kept, points):
    """The oracle's joint density, summed over an even grid in the other weights."""
    case, right = CASES[name], answer(name)["exact"]
    others = [i for i in range(len(right["mean"])) if i not in kept]
    sds = np.sqrt(np.diag(right["cov"]))
    axes = [right["mean"][i] + sds[i] * np.linspace(-8, 8, 81) for i in others]
    W = np.zeros((len(points), 81 ** len(others), len(sds)))
    W[..., kept] = points[:, None]
    for i, values in zip(others, np.meshgrid(*axes), strict=True):
        W[..., i] = values.ravel()
    log_sums = np.array([logsumexp(case.log_joint(rows)) for rows in W])
    return np.exp(log_sums - right["log_evidence"]) * np.prod(0.2 * sds[others])


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("one-weight", (0,)),
        ("separable", (1,)),
        ("separable", (1, 0)),
        ("one-class-uncentred", (0,)),
        ("separable-wide-prior", (1,)),
        ("separable-wide-prior", (1, 2)),
        ("one-class", (0,)),
        ("one-class", (2, 0)),
        ("scales", (1, 2)),
    ],
)
def test_marginals_agree_with_direct_sums(name, kept):
    case, right = CASES[name], answer(name)["exact"]
    mean, cov = np.array(right["mean"]), np.array(right["cov"])
    density = marginal(
        problem_of(case.design(case.X), case.y, case.prior_sd), Gaussian(mean, np.linalg.cholesky(cov)), kept
    )
    nodes, step = density.nodes.reshape(-1, len(kept)), 2 if len(kept) == 1 else 5
    true = true_marginal(name, kept, nodes[::step])
    assert_allclose(np.exp(density.log_density).ravel()[::step], true, rtol=0, atol=0.02 * true.max())
    assert np.all(np.abs(density.mass.ravel() @ nodes - mean[list(kept)]) < 0.02 * np.sqrt(cov[kept, kept]))


@pytest.mark.parametrize("share", SHARES)
def test_with_no_data_a_contour_is_the_priors_circle(share):
    density = marginal(
        problem_of(np.zeros((0, 2)), np.zeros(0), 3.0), Gaussian(np.zeros(2), 3 * np.eye(2)), (0, 1)
    )
    squared_radius = -2 * (density.levels((share,))[0] + np.log(2 * np.pi * 9))
    assert chi2.cdf(squared_radius, 2) == pytest.approx(share, abs=0.01)


@pytest.mark.parametrize("kept", [[1], [0, 2]])
def test_the_density_of_draws_is_neither_shifted_nor_widened(kept):
    true = multivariate_normal(Q.mean[kept], Q.cov[np.ix_(kept, kept)])
    density = density_of_draws(true.rvs(16_000, random_state=0).reshape(-1, len(kept)))
    right, nodes = true.pdf(density.nodes), density.nodes.reshape(-1, len(kept))
    assert np.abs(np.exp(density.log_density) - right).sum() / right.sum() < 0.05
    assert_allclose(np.cov(nodes.T, aweights=density.mass.ravel(), ddof=0), true.cov, rtol=0.03)


@pytest.mark.parametrize(
    "draws", [[[1, 2]], [[1, 2], [3, 1]], [[1, 2]] * 50, [[0, 0], [1, 1]] * 25, [[4]] * 50, [[0]] * 50]
)
def test_the_draws_of_a_stuck_chain_still_have_a_density(draws):
    density = density_of_draws(np.array(draws, float))
    assert np.isfinite(density.log_density).all()
    centre = density.mass.ravel() @ density.nodes.reshape(density.mass.size, -1)
    assert_allclose(centre, np.mean(draws, axis=0), atol=0.1)


@pytest.mark.parametrize("pair", [(0, 1), (2, 0)])
@pytest.mark.parametrize("share", SHARES)
def test_an_ellipse_is_a_closed_contour_that_holds_its_share(pair, share):
    offsets = ellipse(Q, pair, share) - Q.mean[list(pair)]
    distances = np.sum(offsets @ np.linalg.inv(Q.cov[np.ix_(pair, pair)]) * offsets, axis=1)
    assert_allclose(chi2.cdf(distances, 2), share)
    assert_allclose(offsets[0], offsets[-1], atol=1e-12)


def test_completion_is_the_regression_of_every_weight_on_the_pair():
    W = multivariate_normal(Q.mean, Q.cov).rvs(100_000, random_state=0)
    regression = np.linalg.lstsq(np.column_stack([np.ones(len(W)), W[:, [2, 0]]]), W)[0]
    assert_allclose(completion(Q, (2, 0)), regression.T, atol=0.01)


def awkward(prior, likelihood):
    """A posterior with corners, heavy tails or two modes, and a plain, even grid over it."""
    X, y = np.array([[1.5, 0.2], [-2, 0.1], [1, -0.3], [6, 0.5], [7, -0.4]]), np.array([1.0, 0, 1, 0, 0])
    X, y = np.tile(X, (3, 1)), np.tile(y, 3)
    fit = bl.fit(X, y, "exact", 2.0, False, prior=prior, likelihood=likelihood, resolution="quick")
    W = np.stack(np.meshgrid(*[np.linspace(-24, 24, 601)] * 2), axis=-1).reshape(-1, 2)
    log_density = fit.problem.log_joint_at(W) - fit.log_evidence
    return fit, W, log_density, np.exp(log_density) * 0.08**2


@pytest.mark.parametrize("model", [("student-t", "robust"), ("double-exponential", "logistic")])
def test_contours_and_draws_cope_with_an_awkward_posterior(model):
    fit, W, log_density, mass = awkward(*model)
    levels = marginal(fit.problem, fit.posterior, (0, 1)).levels(SHARES)
    assert_allclose([mass[log_density > level].sum() for level in levels], SHARES, atol=0.02)
    draws = gliding_draws(fit.problem, fit.posterior, 20_000, 0)
    for direction in ([1, 0], [0, 1], [1, 1]):
        cuts = np.quantile(draws @ direction, [0.1, 0.5, 0.9])
        shares = [mass @ np.clip((cut - W @ direction) / 0.08 + 0.5, 0, 1) for cut in cuts]
        assert_allclose(shares, [0.1, 0.5, 0.9], atol=0.02)


@pytest.mark.parametrize("intercept", [False, True])
def test_true_draws_glide_as_the_prior_widens(intercept):
    X, y = bl.make_data("overlap", 30, 1)
    fits = [bl.fit(X, y, "exact", sd, intercept, resolution="quick") for sd in (3.0, 3.05)]
    before, after = (gliding_draws(fit.problem, fit.posterior, 2000, 0) for fit in fits)
    assert np.abs(after - before).max() < 0.15
    assert_allclose(before.mean(axis=0), fits[0].mean, atol=0.08)
    assert_allclose(np.cov(before.T), fits[0].cov, atol=0.15)
