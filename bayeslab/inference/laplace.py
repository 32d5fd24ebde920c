"""The Laplace approximation: a Gaussian at the mode, with the posterior's curvature there."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from bayeslab._fast.loops import remembered
from bayeslab.inference.method import Found, Method
from bayeslab.inference.newton import (
    Path,
    as_bowl,
    covariance_factor,
    descents,
    expand,
    is_bowl,
    on_corner,
    path_warnings,
)
from bayeslab.model import Problem
from bayeslab.posterior import Gaussian

NOTABLE = 0.02  # A mode with less of the mass than this earns no warning.


class Laplace(NamedTuple):
    q: Gaussian
    log_evidence: float
    path: Path
    borrowed: int  # How many weights had no curvature, and were given that of a normal prior.
    share: float = 1.0  # This mode's share of the mass, by Laplace's estimate.


def laplace_at(path: Path, problem: Problem) -> Laplace:
    """q(w) = N(w_MAP, H⁻¹), and log p(y | X) ≈ −U(w_MAP) + (D/2) log 2π − ½ log det H."""
    mode, model = path.weights[-1], problem.model
    H, flat = expand(mode, problem)[2], on_corner(mode, problem)
    if not (model.log_concave and model.prior.smooth):
        flat |= not is_bowl(H + np.diag(flat / model.prior.sd**2))
        H = as_bowl(H + np.diag(flat / model.prior.sd**2))
    L = covariance_factor(H)
    log_evidence = -path.loss[-1] + len(mode) / 2 * np.log(2 * np.pi) + np.log(np.diag(L)).sum()
    return Laplace(Gaussian(mode, L), float(log_evidence), path, int(flat.sum()))


@remembered
def modes(problem: Problem) -> list[Laplace]:
    """The approximation at every mode that was found, highest first."""
    fits = [laplace_at(path, problem) for path in descents(problem)]
    shares = softmax([fit.log_evidence for fit in fits]) if len(fits) > 1 else [1.0]
    return [fit._replace(share=float(share)) for fit, share in zip(fits, shares, strict=True)]


def laplace(problem: Problem) -> Laplace:
    """The approximation at the highest mode. Most other methods start from it."""
    return modes(problem)[0]


def notable_modes(problem: Problem) -> list[Laplace]:
    first, *others = modes(problem)
    return [first, *(mode for mode in others if mode.share >= NOTABLE)]


def one_mode_warnings(found: list[Laplace]) -> list[str]:
    if len(found) == 1:
        return []
    return [
        f"The posterior has {len(found)} modes, and a Gaussian has one. The highest holds only about "
        f"{found[0].share:.0%} of the mass. The exact posterior shows them all."
    ]


def corner_warnings(fit: Laplace, problem: Problem) -> list[str]:
    if not fit.borrowed:
        return []
    corners = int(on_corner(fit.q.mean, problem).sum())
    where = (
        f"The mode is on a corner of the prior, with {corners} of the weights exactly at the prior's mean"
        if corners
        else "The posterior is flat in some direction at its mode"
    )
    return [
        f"{where}. Laplace's method fits a parabola, and finds no curvature there to match. This Gaussian "
        "borrows that of a normal prior with the same sd, so its width and its evidence are rough. VI and "
        "MCMC need no curvature."
    ]


def approximate(problem: Problem, seed: int) -> Found:
    fit, *_ = found = notable_modes(problem)
    warnings = path_warnings(fit.path) + corner_warnings(fit, problem) + one_mode_warnings(found)
    return Found(fit.q, warnings, fit.log_evidence, details=fit.path)


METHOD = Method("laplace", "Laplace", approximate)
