"""Input checks that the metrics share."""

import numpy as np
from numpy.typing import ArrayLike

from bayeslab.arrays import Floats, as_finite, as_floats, as_probabilities
from bayeslab.errors import InputError


def as_vector(values: ArrayLike, name: str) -> Floats:
    """A non-empty vector of finite numbers. A single column counts as a vector."""
    array = np.atleast_1d(as_finite(values, name))
    if array.size == 0 or array.shape[1:] not in ((), (1,)):
        raise InputError(f"{name} must be a non-empty vector, but its shape is {array.shape}.")
    return array.ravel()


def as_number(value: ArrayLike, name: str, most: float = np.inf) -> float:
    """One finite number from 0 to `most`."""
    number = as_floats(value, name)
    if number.ndim or not 0 <= number <= most or number == np.inf:
        allowed = "that is finite and not negative" if most == np.inf else f"between 0 and {most:g}"
        raise InputError(f"{name} must be one number {allowed}, but it is {value!r}.")
    return float(number)


def labels_and_forecasts(y: ArrayLike, p: ArrayLike) -> tuple[Floats, Floats]:
    """Two equally long vectors of values between 0 and 1."""
    return _paired(as_probabilities(y, "y"), as_probabilities(p, "p"), "p")


def labels_and_logits(y: ArrayLike, logits: ArrayLike) -> tuple[Floats, Floats]:
    """Labels between 0 and 1, and as many finite log odds."""
    return _paired(as_probabilities(y, "y"), as_vector(logits, "logits"), "logits")


def _paired(y: Floats, other: Floats, name: str) -> tuple[Floats, Floats]:
    if len(y) != len(other):
        raise InputError(f"y and {name} must have the same length, but they have {len(y)} and {len(other)}.")
    return y, other
