"""The Laplace approximation: a Gaussian at the mode, with the posterior's curvature there."""

from typing import NamedTuple

import numpy as np

from bayeslab.compiled import Problem
from bayeslab.errors import InputError
from bayeslab.inference.map import Path, hessian, newton
from bayeslab.predictive import Gaussian

COLLINEAR = (
    "The columns of X are too nearly proportional to tell apart in float64. Centre and rescale them, or use "
    "a narrower prior."
)


class Laplace(NamedTuple):
    q: Gaussian
    log_evidence: float
    path: Path


def laplace(problem: Problem) -> Laplace:
    """q(w) = N(w_MAP, H⁻¹), and log p(y | X) ≈ −U(w_MAP) + (D/2) log 2π − ½ log det H."""
    path = newton(problem)
    mode = path.weights[-1]
    L = covariance_factor(np.asarray(hessian(mode, problem)))
    log_evidence = -path.loss[-1] + len(mode) / 2 * np.log(2 * np.pi) + np.log(np.diag(L)).sum()
    return Laplace(Gaussian(mode, L), float(log_evidence), path)


def covariance_factor(precision: np.ndarray) -> np.ndarray:
    """The lower-triangular L with LLᵀ = precision⁻¹. Reversing the order of the weights avoids an inverse."""
    try:
        factor = np.linalg.cholesky(precision[::-1, ::-1])
    except np.linalg.LinAlgError:
        raise InputError(COLLINEAR) from None
    return np.tril(np.linalg.inv(factor.T)[::-1, ::-1])
