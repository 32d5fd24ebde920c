"""Marginal densities of one or two weights, on a grid that follows the posterior's shape."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import logsumexp

from bayeslab.arrays import Floats
from bayeslab.model import Problem
from bayeslab.posterior import Gaussian

SHARES = (0.5, 0.9, 0.99)  # The mass inside each contour.
_REACH = 6.0  # In posterior sds.
# Nodes along each weight that is kept and each that is summed out, by (weights, weights kept).
_SIDES = {(1, 1): (63, 0), (2, 2): (45, 0), (3, 2): (33, 13), (2, 1): (63, 16), (3, 1): (41, 13)}


class Density(NamedTuple):
    nodes: Floats  # (side, 1) for one weight, (side, side, 2) for two.
    log_density: Floats
    mass: Floats

    def levels(self, shares: tuple[float, ...]) -> Floats:
        """The log densities whose contours hold these shares of the mass."""
        # Each cell's mass is spread evenly over the range that the log density takes across it.
        slopes = [np.gradient(self.log_density, axis=axis) for axis in range(self.mass.ndim)]
        heavy = self.mass > 1e-9
        rise = np.clip(np.linalg.norm(slopes, axis=0)[heavy], 1e-6, 1)
        ends = np.concatenate([self.log_density[heavy] + rise / 2, self.log_density[heavy] - rise / 2])
        order = np.argsort(-ends)
        rate = np.cumsum(np.concatenate([self.mass[heavy] / rise, -self.mass[heavy] / rise])[order])
        above = np.append(0, np.cumsum(rate[:-1] * -np.diff(ends[order])))
        return np.interp(shares, above, ends[order])


def _ticks(side: int, reach: float) -> tuple[Floats, Floats]:
    """Nodes that lie closer together near zero, and the log length of their cells."""
    t = 1.5 * np.linspace(-1, 1, side)
    return reach * np.sinh(t) / np.sinh(1.5), np.log(reach * np.cosh(t) / np.sinh(1.5) * (t[1] - t[0]))


def marginal(problem: Problem, mean: Floats, cov: Floats, kept: tuple[int, ...]) -> Density:
    """p(w_kept | y, X) ∝ ∫ p(y, w | X) dw_others.

    With the kept weights first, the covariance's triangular factor lets the others vary while they stay put.
    """
    order = [*kept, *(i for i in range(problem.size) if i not in kept)]
    count, (fine, coarse) = len(kept), _SIDES[problem.size, len(kept)]
    axes = [_ticks(fine, _REACH) if i < count else _ticks(coarse, 4.0) for i in range(problem.size)]
    z = np.stack(np.meshgrid(*(ticks for ticks, _ in axes), indexing="ij"), axis=-1)
    log_cells = np.meshgrid(*(log_length for _, log_length in axes), indexing="ij")
    L = np.linalg.cholesky(cov[np.ix_(order, order)])
    W = mean[order] + z @ L.T
    log_joint = problem.log_joint_at(W.reshape(-1, problem.size)[:, np.argsort(order)]).reshape(z.shape[:-1])

    shape = (*[fine] * count, -1)  # The others, all along one last axis.
    log_density = logsumexp((log_joint + sum(log_cells[count:])).reshape(shape), axis=-1)
    log_cell = np.reshape(sum(log_cells[:count]), shape)[..., 0] + np.log(np.diag(L)[:count]).sum()
    mass = np.exp(log_density + log_cell - np.max(log_density + log_cell))
    log_density = log_density - np.max(log_density + log_cell) - np.log(mass.sum())
    return Density(W.reshape(*shape, problem.size)[..., 0, :count].copy(), log_density, mass / mass.sum())


def density_of_draws(W: Floats) -> Density:
    """A smoothed histogram of draws of one or two weights."""
    count, size = W.shape
    mean, cov = W.mean(axis=0), np.atleast_2d(np.cov(W.T, ddof=0))
    # A stuck chain has no spread in some direction. Give it a sliver of one, so that it shows as a spike.
    sliver = np.where(np.ptp(W, axis=0) > 0, 1e-9 * np.diag(cov), 1e-6 * np.where(mean == 0, 1, mean**2))
    frame = Gaussian(mean, np.linalg.cholesky(cov + np.diag(sliver)))
    edges = np.linspace(-_REACH, _REACH, 81)
    width, bandwidth = edges[1] - edges[0], min(1.2 * count ** (-1 / (size + 4)), 0.9)
    # Smoothing adds variance. Pulling the draws in first keeps the result as wide as they are.
    z = np.linalg.solve(frame.L, (W - frame.mean).T).T * np.sqrt(1 - bandwidth**2)
    mass = gaussian_filter(np.histogramdd(z, [edges] * size)[0] / count, bandwidth / width)
    centres = np.stack(np.meshgrid(*[edges[1:] - width / 2] * size, indexing="ij"), axis=-1)
    log_density = np.log(mass + 1e-12) - size * np.log(width) - np.log(np.diag(frame.L)).sum()
    return Density(frame.mean + centres @ frame.L.T, log_density, mass / mass.sum())


def ellipse(q: Gaussian, pair: tuple[int, int], share: float, count: int = 49) -> Floats:
    """The contour of q's marginal with this share of its mass: a circle of radius √(−2 log(1 − share)).

    A q whose mean and L have a leading axis, such as the steps of a fit, gives a contour for each.
    """
    rotation, scales, _ = np.linalg.svd(q.L[..., list(pair), :], full_matrices=False)
    angles = np.linspace(0, 2 * np.pi, count)
    circle = np.sqrt(-2 * np.log1p(-share)) * np.column_stack([np.cos(angles), np.sin(angles)])
    return q.mean[..., None, list(pair)] + circle * scales[..., None, :] @ rotation.mT


def completion(q: Gaussian, pair: tuple[int, int]) -> Floats:
    """The D × 3 matrix that takes (1, wᵢ, wⱼ) to every weight's mean under q, given that pair."""
    slope = np.linalg.solve(q.cov[np.ix_(pair, pair)], q.cov[list(pair)]).T
    return np.column_stack([q.mean - slope @ q.mean[list(pair)], slope])
