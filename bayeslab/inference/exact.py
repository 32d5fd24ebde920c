"""The true posterior and evidence, for up to three weights, by summing p(y, w | X) over a grid."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bayeslab.arrays import Floats
from bayeslab.compiled import Problem, log_joint_at
from bayeslab.errors import InputError
from bayeslab.predictive import Gaussian, Particles

MOST_WEIGHTS = 3
REACH = 12.0  # The grid's radius, in posterior sds. The posterior is log-concave, so its tails die quickly.
STRETCH = 2.0  # Cells at the edge are cosh(STRETCH) times as long as those at the centre.

# Nodes along each axis, by the number of weights. A "fine" grid also resolves σ(wᵀφ★) far from the data.
SIDES = {"search": (64, 32, 16), "quick": (256, 62, 28), "fine": (2048, 320, 84)}
TOLERANCE = {"quick": 1e-3, "fine": 5e-4}
REFINEMENTS = 3


class Exact(NamedTuple):
    posterior: Particles
    log_evidence: float
    error: float  # How far the log evidence moved at the last refinement, plus the mass at the grid's edge.
    settled: bool


@lru_cache(maxsize=16)
def standard_grid(size: int, side: int) -> tuple[Floats, Floats]:
    """Nodes that fill a ball around zero, closer together at its centre, and their cells' log volumes."""
    ticks = (2 * np.arange(side) + 1.1) / side - 1
    cube = np.stack(np.meshgrid(*[ticks] * size), axis=-1).reshape(-1, size)
    # Tilt the rows of nodes, so that they do not line up with an axis or with a cliff in the likelihood.
    ball = cube[np.linalg.norm(cube, axis=1) < 1] @ np.linalg.qr(np.vander(np.sqrt([2, 7, 19])[:size]))[0]
    r = np.linalg.norm(ball, axis=1)
    across = REACH * np.sinh(STRETCH * r) / np.sinh(STRETCH) / r
    along = REACH * STRETCH * np.cosh(STRETCH * r) / np.sinh(STRETCH)
    return ball * across[:, None], np.log((2 / side) ** size * along * across ** (size - 1))


def integrate(problem: Problem, frame: Gaussian, side: int) -> tuple[Particles, float]:
    """p(y | X) = ∫ p(y, w | X) dw ≈ Σᵢ p(y, wᵢ | X) Δᵢ. A term over the sum is that node's mass."""
    nodes, log_volume = standard_grid(problem.size, side)
    W = frame.mean + nodes @ frame.L.T
    log_terms = log_joint_at(W, problem) + log_volume + np.log(np.diag(frame.L)).sum()
    terms = np.exp(log_terms - log_terms.max())
    return Particles(W, terms / terms.sum()), float(log_terms.max() + np.log(terms.sum()))


def _reframe(frame: Gaussian, mass: Floats, side: int) -> tuple[Gaussian, float]:
    """A frame with the mean and covariance that the grid found, and how far that is from the last one."""
    found = Particles(standard_grid(len(frame.mean), side)[0], mass)
    L = np.linalg.cholesky(found.cov + 0.01 * np.eye(len(frame.mean)))  # Never collapse onto one node.
    moved = max(np.abs(found.mean).max() / 3, np.abs(np.log(np.linalg.svd(L, compute_uv=False))).max())
    return Gaussian(frame.mean + frame.L @ found.mean, frame.L @ L), float(moved)


def exact(problem: Problem, frame: Gaussian, resolution: str = "fine") -> Exact:
    """Move the grid from `frame` onto the posterior's moments, then refine it until the sum holds still."""
    if problem.size > MOST_WEIGHTS:
        raise InputError(
            f"The exact posterior needs at most {MOST_WEIGHTS} weights, and this model has {problem.size}. "
            'Use "nuts".'
        )
    side = SIDES["search"][problem.size - 1]
    for _ in range(30):
        posterior, log_evidence = integrate(problem, frame, side)
        frame, moved = _reframe(frame, posterior.mass, side)
        if moved < 0.25:
            break
    for refinement in range(REFINEMENTS):
        side, previous = round(SIDES[resolution][problem.size - 1] * 1.4**refinement), log_evidence
        posterior, log_evidence = integrate(problem, frame, side)
        at_edge = np.linalg.norm(standard_grid(problem.size, side)[0], axis=1) > 0.8 * REACH
        error = abs(log_evidence - previous) + posterior.mass[at_edge].sum()
        if error < TOLERANCE[resolution]:
            break
    heavy = posterior.mass > TOLERANCE[resolution] / 10 / len(posterior.mass)
    kept = Particles(posterior.W[heavy], posterior.mass[heavy] / posterior.mass[heavy].sum())
    return Exact(kept, log_evidence, float(error), bool(error < 20 * TOLERANCE[resolution]))


def grid_warnings(result: Exact) -> list[str]:
    if result.settled:
        return []
    return [
        f"The posterior has edges too sharp for the grid: the log evidence may be off by {result.error:.2g}. "
        "A narrower prior softens them."
    ]
