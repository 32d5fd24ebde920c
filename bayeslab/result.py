"""What every method returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayeslab import predictive
from bayeslab.arrays import Floats, as_choice, as_count, as_finite
from bayeslab.errors import InputError
from bayeslab.features import Features
from bayeslab.likelihoods import Likelihood, Logistic
from bayeslab.model import Problem
from bayeslab.posterior import Gaussian, Posterior

RULES = ("quadrature", "probit", "mc")


def as_inputs(X: ArrayLike, columns: int | None = None) -> Floats:
    """X as an N × columns matrix. A vector is one column, or one point if `columns` is above one."""
    array = as_finite(X, "X")
    if array.ndim < 2:
        array = array.reshape(-1, 1) if columns in (None, 1) else array.reshape(1, -1)
    if array.ndim != 2 or array.shape[1] == 0:
        raise InputError(
            f"X must have one row per point and at least one column, but its shape is {array.shape}."
        )
    if columns not in (None, array.shape[1]):
        raise InputError(f"X has {array.shape[1]} columns, but the model was fitted on {columns}.")
    return array


@dataclass(frozen=True, eq=False)
class Fit:
    """A posterior over the weights, exact or approximate, and the predictions that follow from it."""

    method: str
    problem: Problem = field(repr=False)
    posterior: Posterior = field(repr=False)
    warnings: list[str]
    log_evidence: float | None = None
    elbo: float | None = None
    draws: Floats | None = field(default=None, repr=False)
    details: Any = field(default=None, repr=False)  # The method's own record: a Path, a History or Chains.
    work: float = field(default=0.0, repr=False)  # In the meter's unit.

    @property
    def features(self) -> Features:
        return self.problem.model.features

    @property
    def likelihood(self) -> Likelihood:
        return self.problem.model.likelihood

    @cached_property
    def mean(self) -> Floats:
        """The mean of the weights, intercept first."""
        return np.array(self.posterior.mean)

    @cached_property
    def cov(self) -> Floats:
        """Their covariance. It is zero for MAP, which keeps a single point."""
        return self.posterior.cov

    @property
    def gaussian(self) -> Gaussian:
        """The posterior of a MAP, Laplace or VI fit."""
        if not isinstance(self.posterior, Gaussian):
            raise InputError(f'"{self.method}" is not a Gaussian fit.')
        return self.posterior

    def _phi(self, X: ArrayLike) -> Floats:
        return self.features(as_inputs(X, len(self.features.shift)))

    def predict(
        self, X: ArrayLike, rule: str = "quadrature", *, samples: int = 10_000, seed: int = 0
    ) -> Floats:
        """P(y = 1 | x) for each row of X, averaged over the weights. `samples` and `seed` are for "mc"."""
        as_choice(rule, "rule", RULES)
        if rule == "probit":
            if not isinstance(self.posterior, Gaussian):
                raise InputError(f'rule="probit" needs a Gaussian fit, and "{self.method}" is not one.')
            if not isinstance(self.likelihood, Logistic):
                raise InputError('rule="probit" approximates the logistic likelihood, and no other.')
            return predictive.probit(self.posterior, self._phi(X))
        if rule == "mc":
            samples, seed = as_count(samples, "samples", most=10_000_000), as_count(seed, "seed", least=0)
            return predictive.monte_carlo_predictive(
                self.posterior, self._phi(X), self.likelihood, samples, seed
            )
        return predictive.moments(self.posterior, self._phi(X), self.likelihood)[0]

    def predict_var(self, X: ArrayLike) -> Floats:
        """The variance of P(y = 1 | x, w) over the weights, for each row of X."""
        return predictive.moments(self.posterior, self._phi(X), self.likelihood)[1]

    def predict_logits(self, X: ArrayLike) -> Floats:
        """The log odds of `predict`. They stay exact where the probability rounds to 0 or 1."""
        return predictive.log_odds(self.posterior, self._phi(X), self.likelihood)
