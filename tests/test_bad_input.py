"""Whatever is wrong with a call, the library raises `InputError` and names the cause."""

import numpy as np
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
