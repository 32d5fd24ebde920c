"""Every method, with no options, against answers that were found without the engine."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import bayeslab as bl
from tests.inference import oracle
from tests.inference.oracle import CASES, answer

every_case = pytest.mark.parametrize("name", CASES)


def fitted(name, method, **options):
    case = CASES[name]
    fit = bl.fit(case.X, case.y, method, case.prior_sd, case.intercept, **options)
    assert fit.warnings == []
    return fit, case.query


def sds_from_the_true_mean(name, fit):
    truth = answer(name)["exact"]
    return np.max(np.abs(fit.mean - truth["mean"]) / np.sqrt(np.diag(truth["cov"])))


@pytest.mark.parametrize("name", ["separable", "two-points"])
def test_the_oracle_reproduces_the_reference_files(name):
    for method, entries in oracle.solve(CASES[name]).items():
        for key, value in entries.items():
            assert_allclose(value, oracle.ANSWERS[name][method][key], atol=2e-4, err_msg=f"{method} {key}")


@every_case
def test_map(name):
    fit, query = fitted(name, "map")
    assert_allclose(fit.mean, answer(name)["map"]["mean"], rtol=0, atol=1e-6)
    assert_allclose(fit.predict(query), answer(name)["map"]["predict"], rtol=0, atol=1e-6)
    assert not fit.cov.any()
    assert not fit.predict_var(query).any()


@every_case
def test_laplace(name):
    (fit, query), right = fitted(name, "laplace"), answer(name)["laplace"]
    assert_allclose(fit.mean, answer(name)["map"]["mean"], rtol=0, atol=1e-6)
    assert_allclose(fit.cov, right["cov"], rtol=0, atol=1e-6)
    assert_allclose(fit.log_evidence, right["log_evidence"], rtol=0, atol=1e-6)
    assert_allclose(fit.predict(query, rule="probit"), right["predict_probit"], rtol=0, atol=1e-6)


@every_case
def test_exact(name):
    (fit, query), right = fitted(name, "exact"), answer(name)["exact"]
    assert fit.log_evidence == pytest.approx(right["log_evidence"], abs=0.005)
    assert_allclose(fit.predict(query), right["predict"], rtol=0, atol=0.002)
    assert_allclose(fit.predict_var(query), right["predict_var"], rtol=0, atol=0.002)
    assert sds_from_the_true_mean(name, fit) < 0.01
    assert_allclose(np.diag(fit.cov), np.diag(right["cov"]), rtol=0.01)


@every_case
def test_the_quick_grid_keeps_the_evidence_and_the_mean(name):
    fit, _ = fitted(name, "exact", resolution="quick")
    assert fit.log_evidence == pytest.approx(answer(name)["exact"]["log_evidence"], abs=0.005)
    assert sds_from_the_true_mean(name, fit) < 0.01


@every_case
@pytest.mark.parametrize("method", ["vi-diag", "vi-full"])
def test_vi(name, method):
    fit, _ = fitted(name, method)
    assert fit.elbo == pytest.approx(answer(name)[method]["elbo"], abs=0.02)
    assert fit.elbo <= answer(name)["exact"]["log_evidence"]
    assert fit.elbo == pytest.approx(oracle.elbo(CASES[name], *fit.posterior), abs=1e-3)
    assert method == "vi-full" or not np.tril(fit.cov, -1).any()


@every_case
@pytest.mark.parametrize(
    ("method", "sds", "gap"), [("hmc", 0.15, 0.04), ("nuts", 0.15, 0.04), ("metropolis", 0.35, 0.1)]
)
def test_samplers(name, method, sds, gap):
    (fit, query), right = fitted(name, method), answer(name)["exact"]
    assert fit.draws.shape == (4, 1000, len(fit.mean))
    assert sds_from_the_true_mean(name, fit) < sds
    assert_allclose(fit.predict(query), right["predict"], rtol=0, atol=gap)
    assert_allclose(np.diag(fit.cov), np.diag(right["cov"]), rtol=0.2)


@pytest.mark.parametrize(
    ("method", "words"),
    [("laplace", "had not reached the mode"), ("vi-full", "stopped short"), ("exact", "too sharp")],
)
def test_a_posterior_that_is_out_of_reach_is_not_passed_off_as_found(method, words):
    fit = bl.fit(*bl.make_data("separable", 20), method, prior_sd=1e50, intercept=False)
    assert words in " ".join(fit.warnings)


@pytest.mark.parametrize("resolution", ["quick", "fine"])
def test_a_grid_is_refined_until_its_predictions_hold_still_too(resolution):
    """A thin wedge, whose evidence two coarse grids agree on by luck."""
    fit = bl.fit([[100, 100], [95, 100], [-100, -100]], [1, 0, 0], "exact", 10, resolution=resolution)
    assert fit.predict([100, 100]) == pytest.approx(0.9781, abs=0.001)
