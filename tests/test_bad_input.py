"""Whatever is wrong with a call, the library raises `InputError` and names the cause."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import bayeslab as bl
from bayeslab.inference.registry import METHODS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

X, Y = [[0.0, 1.0], [1.0, -1.0], [2.0, 0.5]], [0, 1, 1]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"X": [[0, 1], [1, np.nan], [2, 0]]}, r"X\[1, 1\] is NaN"),
        ({"y": [0, 1]}, "X has 3 rows but y has 2"),
        ({"y": [-1, 1, 1]}, r"y\[0\] is -1"),
        ({"prior_sd": 0}, "prior_sd must be a positive"),
    ],
)
def test_every_method_checks_its_data_and_prior(method, change, cause):
    with pytest.raises(bl.InputError, match=cause):
        bl.fit(**{"X": X, "y": Y, "method": method} | change)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"X": [[0, 1], [1, 2], [-np.inf, 0]]}, r"X\[2, 0\] is infinite"),
        ({"X": [[0, 1], [1], [2, 0]]}, "rectangular"),
        ({"X": [["a", "b"]] * 3}, "array of numbers"),
        ({"X": np.ones((3, 2)) * 1j}, "complex"),
        ({"X": np.ones((3, 2, 2))}, "one row per point"),
        ({"X": np.ones((3, 0))}, "at least one column"),
        ({"X": np.full((3, 2), 1e200)}, "too large"),
        ({"X": np.ones((3, 30)), "features": "cubic"}, "5,455 weights"),
        ({"X": np.ones((3, 3)), "method": "exact"}, "at most 3 weights, and this model has 4"),
        ({"X": np.zeros((0, 2)), "y": []}, "non-empty"),
        ({"y": [0, np.nan, 1]}, r"y\[1\] is NaN"),
        ({"y": [0, 1, 2]}, r"y\[2\] is 2"),
        ({"y": ["no", "yes", "yes"]}, "array of numbers"),
        ({"y": np.eye(3)}, "vector"),
        *(({"prior_sd": sd}, "prior_sd") for sd in (-1, np.nan, np.inf, None, "1", [1, 2], 1e-200, 10**400)),
        *(({"method": method}, "method must be one of map, laplace") for method in ("gibbs", None, ["map"])),
        ({"y": [0, 1, 2]}, 'likelihood="softmax"'),
        ({"y": [0, 1, 10], "likelihood": "softmax"}, "from 0 to 9"),
        ({"y": [0, 1, 0.5], "likelihood": "softmax"}, "whole numbers"),
        ({"method": "map", "prior_sd": np.inf, "likelihood": "softmax"}, "finite"),
        ({"prior": "cauchy"}, "prior must be one of normal"),
        ({"likelihood": None}, "likelihood must be one of logistic"),
        ({"prior_sd": [1, 0, 1]}, "prior_sd must be a positive"),
        ({"prior_mean": [0, 0]}, "one for each of the 3 weights"),
        ({"prior_mean": np.nan}, "prior_mean"),
        ({"method": "vi-diag", "start": [[0, 0, 0], [1, 0, 1]]}, "sd in start"),
        ({"features": "quartic"}, "features must be one of linear"),
        ({"intercept": "no"}, "intercept"),
        *(({"seed": seed}, "seed") for seed in (-1, 0.5, None)),
        ({"draws": 10}, "no option 'draws'. Its options are: none"),
        ({"method": "nuts", "leapfrog_steps": 3}, "Its options are: chains, draws"),
        ({"method": "map", "optimiser": "adam"}, "optimiser must be one of newton, gradient"),
        ({"method": "map", "optimiser": "newton", "learning_rate": 0.1}, "no learning_rate"),
        ({"method": "map", "start": [0, 0]}, r"start must have shape \(3,\)"),
        ({"method": "map", "start": [0, np.nan, 0]}, r"start\[1\] is NaN"),
        ({"method": "map", "steps": 0}, "steps"),
        ({"method": "vi-full", "learning_rate": -0.1}, "learning_rate"),
        ({"method": "vi-diag", "samples": 2.5}, "samples"),
        ({"method": "hmc", "step_size": 0}, "step_size"),
        ({"method": "hmc", "warmup": -1}, "warmup"),
        ({"method": "hmc", "chains": True}, "chains"),
        ({"method": "hmc", "chains": 2, "start": np.zeros((4, 3))}, "start must have shape"),
        ({"method": "metropolis", "draws": 10**12}, "draws must be at most"),
        ({"method": "exact", "resolution": "best"}, "resolution"),
    ],
)
def test_fit_names_the_cause(change, cause):
    with pytest.raises(bl.InputError, match=cause):
        bl.fit(**{"X": X, "y": Y, "method": "laplace"} | change)


@pytest.mark.parametrize(
    ("method", "arguments", "cause"),
    [
        ("laplace", {"X": [[1, 2, 3]]}, "3 columns, but the model was fitted on 2"),
        ("laplace", {"X": [[1, np.nan]]}, "NaN"),
        ("laplace", {"X": X, "rule": "guess"}, "rule must be one of"),
        ("laplace", {"X": X, "rule": "mc", "samples": 0}, "samples"),
        ("exact", {"X": X, "rule": "probit"}, "needs a Gaussian fit"),
    ],
)
def test_predict_names_the_cause(method, arguments, cause):
    fit = bl.fit(X, Y, method, intercept=False)
    with pytest.raises(bl.InputError, match=cause):
        fit.predict(**arguments)


def test_an_input_error_is_a_value_error():
    assert issubclass(bl.InputError, ValueError)


def test_other_spellings_of_the_same_data_give_the_same_fit():
    fit = bl.fit(np.array(X), np.array(Y, float), "laplace")
    for inputs, labels in [(X, [False, True, True]), (np.float32(X), [[0], [1], [1]])]:
        assert_array_equal(bl.fit(inputs, labels, "laplace", np.float32(1), np.True_).mean, fit.mean)
    assert_array_equal(fit.predict(X[0]), fit.predict(X[:1]))
    assert fit.predict(np.zeros((0, 2))).shape == (0,)


def test_a_fit_does_not_follow_later_changes_to_the_callers_arrays():
    inputs, start = np.array(X), np.ones(3)
    fit = bl.fit(inputs, Y, "map", start=start)
    before = fit.predict(X)
    inputs[:] = start[:] = 0
    assert_array_equal(fit.predict(X), before)
    assert_array_equal(fit.details.weights[0], 1)


GAPS = {
    "masked": np.ma.masked_equal([0, -999, 1], -999),
    "masked inside a list": [0, np.ma.masked, 1],
    "NaT": np.array([0, "NaT", 1], "m8[s]"),
    "NaT among objects": np.array([0, np.datetime64("NaT"), 1], object),
    "NaT in pandas": pd.Series(pd.to_datetime([0, None, 1], utc=True)),
}
CALLS = {
    "X": lambda values: bl.fit(values, Y, "map"),
    "y": lambda values: bl.fit(X, values, "map"),
    "prior_mean": lambda values: bl.fit(X, Y, "map", prior_mean=values),
    "start": lambda values: bl.fit(X, Y, "map", start=values),
    "predict": lambda values: bl.fit([0, 1, 2], Y, "map").predict(values),
    "temperature": lambda values: bl.fit_temperature(Y, values),
    **{score.__name__: partial(score, Y) for score in (bl.log_loss, bl.ece, bl.classification_report)},
}


@pytest.mark.parametrize("gap", GAPS)
@pytest.mark.parametrize("call", CALLS)
def test_what_is_masked_or_nat_is_refused_as_nan_is(call, gap):
    with pytest.raises(bl.InputError, match=r"\[1\] is NaN"):
        CALLS[call](GAPS[gap])


@pytest.mark.parametrize(
    "value", [np.ma.masked, np.ma.array(2.0, mask=True), np.timedelta64("NaT")], ids=repr
)
@pytest.mark.parametrize("name", ["prior_sd", "prior_mean", "seed", "steps", "learning_rate"])
def test_so_is_a_single_number(name, value):
    with pytest.raises(bl.InputError, match=name):
        bl.fit(X, Y, "map", **{name: value})


def test_a_mask_spoils_only_what_it_covers():
    assert_array_equal(bl.fit(np.ma.array(X), Y, "map").mean, bl.fit(X, Y, "map").mean)
    draws = np.ma.array(np.random.default_rng(0).normal(size=(4, 50, 2)))
    draws[0, 0, 0] = np.ma.masked
    assert np.isnan(bl.diagnose(draws).rhat).tolist() == [True, False]
