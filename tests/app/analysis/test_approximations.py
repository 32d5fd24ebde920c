import numpy as np
import pytest
from numpy.testing import assert_allclose

import bayeslab as bl
from bayeslab.app.analysis.approximations import kl_to_posterior, skew_direction, slice_through_mode
from bayeslab.posterior import Gaussian
from tests.inference import oracle
from tests.inference.problems import problem_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def approximated(name, method):
    case = oracle.CASES[name]
    q = bl.fit(case.X, case.y, method, case.prior_sd, case.intercept).posterior
    return case, q, problem_of(case.design(case.X), case.y, case.prior_sd)


@pytest.mark.parametrize("name", [*oracle.ANSWERS, "one-weight"])
@pytest.mark.parametrize("method", ["laplace", "vi-diag", "vi-full"])
def test_the_kl_is_the_gap_between_the_evidence_and_the_elbo(name, method):
    case, q, problem = approximated(name, method)
    log_evidence = oracle.answer(name)["exact"]["log_evidence"]
    gap = log_evidence - oracle.elbo(case, *q)
    assert kl_to_posterior(q, problem, log_evidence) == pytest.approx(gap, rel=0.002, abs=0.001)


def test_the_parabola_fits_at_the_mode_and_misses_the_skew():
    case, q, problem = approximated("separable", "laplace")
    t, direction = np.array([-2, -0.001, 0, 0.001, 2]), skew_direction(q)
    true, parabola = slice_through_mode(q, problem, t)
    assert_allclose(direction / np.linalg.norm(direction), q.mean / np.linalg.norm(q.mean))
    assert_allclose(true, case.log_joint(q.mean + np.outer(t, direction)) - case.log_joint(q.mean), atol=1e-9)
    assert_allclose(true[1:4], parabola[1:4], rtol=0.001, atol=1e-12)
    assert true[0] < parabola[0] == parabola[-1] < true[-1]


def test_a_mode_at_the_origin_still_has_a_direction_one_sd_long():
    q = Gaussian(np.zeros(2), np.array([[2.0, 0], [1, 3]]))
    assert skew_direction(q) @ np.linalg.inv(q.cov) @ skew_direction(q) == pytest.approx(1)
