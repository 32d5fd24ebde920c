"""Other priors and likelihoods, by every method, against answers that were found without the engine."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import bayeslab as bl

FOLDER = Path(__file__).parents[1] / "reference"
CASES = json.loads((FOLDER / "models.json").read_text())
NAMES = [
    f"{case['data'][:-4]} {case['model'].get('prior') or case['model'].get('likelihood', 'shifted')}"
    for case in CASES
]
every_case = pytest.mark.parametrize("case", CASES, ids=NAMES)
two_classes = pytest.mark.parametrize("case", CASES[:-1], ids=NAMES[:-1])
CORNER, SOFTMAX = CASES[1], CASES[-1]

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def fitted(case, method, **options):
    rows = np.loadtxt(FOLDER / case["data"], delimiter=",", skiprows=1)
    return bl.fit(rows[:, :-1], rows[:, -1], method, **case["model"], **options)


def assert_near_the_truth(fit, case, sds, gap):
    assert fit.warnings == []
    truth = case["exact"]
    assert np.max(np.abs(fit.mean - truth["mean"]) / np.sqrt(np.diag(truth["cov"]))) < sds
    assert_allclose(fit.predict(case["query"]), truth["predict"], rtol=0, atol=gap)


@every_case
def test_map(case):
    fit = fitted(case, "map")
    assert fit.warnings == []
    assert_allclose(fit.mean, case["map"]["mean"], rtol=0, atol=1e-4)


@every_case
def test_laplace(case):
    fit = fitted(case, "laplace")
    assert_allclose(fit.mean, case["map"]["mean"], rtol=0, atol=1e-4)
    assert ["on a corner" in warning for warning in fit.warnings] == [True] * (case is CORNER)
    assert np.all(np.abs(np.log(np.diag(fit.cov) / np.diag(case["exact"]["cov"]))) < 1.5)
    if "laplace" in case:
        assert fit.log_evidence == pytest.approx(case["laplace"]["log_evidence"], abs=1e-4)


@two_classes
@pytest.mark.parametrize("method", ["vi-diag", "vi-full"])
def test_vi(case, method):
    fit = fitted(case, method)
    assert fit.warnings == []
    assert fit.elbo == pytest.approx(case[method]["elbo"], abs=0.03)
    assert fit.elbo <= case["exact"]["log_evidence"]


@two_classes
@pytest.mark.parametrize("resolution", ["fine", "quick"])
def test_exact(case, resolution):
    fit = fitted(case, "exact", resolution=resolution)
    assert fit.log_evidence == pytest.approx(case["exact"]["log_evidence"], abs=0.01)
    assert_near_the_truth(fit, case, 0.02, 0.004)
    assert_allclose(np.diag(fit.cov), np.diag(case["exact"]["cov"]), rtol=0.02)


@every_case
@pytest.mark.parametrize(
    ("method", "sds", "gap"), [("hmc", 0.15, 0.04), ("nuts", 0.15, 0.04), ("metropolis", 0.35, 0.1)]
)
def test_samplers(case, method, sds, gap):
    assert_near_the_truth(fitted(case, method), case, sds, gap)


def test_softmax_by_vi():
    diagonal, full = (fitted(SOFTMAX, method) for method in ("vi-diag", "vi-full"))
    assert diagonal.warnings == []
    assert diagonal.elbo < full.elbo < SOFTMAX["exact"]["log_evidence"] < full.elbo + 0.3
    assert_near_the_truth(full, SOFTMAX, 0.15, 0.04)
