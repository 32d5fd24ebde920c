"""The evidence lower bound for a Gaussian q(w) = N(μ, LLᵀ), and the q that makes it largest.

Under q each latent fₙ = wᵀφ(xₙ) is a one-dimensional Gaussian, so for this model the bound needs no sampling.
That gives the true value of every noisy estimate in `variational`, and the optimum that it should reach.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from bayeslab.arrays import Floats
from bayeslab.compiled import Problem, sum_over_data
from bayeslab.expectations import mean_sigmoid, mean_slope, mean_softplus
from bayeslab.inference.laplace import covariance_factor
from bayeslab.predictive import Gaussian

_BLOCK = 32


class History(NamedTuple):
    """q and the two terms of its ELBO at each step of a fit, the start included."""

    mean: Floats
    L: Floats
    expected_log_likelihood: Floats
    kl: Floats

    @property
    def elbo(self) -> Floats:
        return self.expected_log_likelihood - self.kl

    def q(self, step: int = -1) -> Gaussian:
        return Gaussian(self.mean[step], self.L[step])


def kl_to_prior(mean: Array, L: Array, prior_sd: Array) -> Array:
    """KL(q ‖ p) = (‖μ‖² + tr LLᵀ) / 2σ² − D/2 + D log σ − Σᵢ log Lᵢᵢ."""
    spread = (jnp.sum(mean**2) + jnp.sum(L**2)) / (2 * prior_sd**2)
    return spread + len(mean) * (jnp.log(prior_sd) - 0.5) - jnp.sum(jnp.log(jnp.diag(L)))


def expected_log_likelihood(mean: Array, L: Array, Phi: Array, y: Array) -> Array:
    """E_q[log p(y | w, X)] = Σₙ yₙ E[fₙ] − E[log(1 + exp fₙ)]."""
    m, s = Phi @ mean, jnp.linalg.norm(Phi @ L, axis=1)
    return jnp.sum(y * m - mean_softplus(m, s))


@jax.jit
def elbo_terms(mean: Array, L: Array, problem: Problem) -> Array:
    """E_q[log p(y | w, X)] and KL(q ‖ p). The ELBO is the first minus the second."""
    fit = sum_over_data(lambda Phi, y: expected_log_likelihood(mean, L, Phi, y), problem, _BLOCK)
    return jnp.stack([fit, kl_to_prior(mean, L, problem.prior_sd)])


def elbo(q: Gaussian, problem: Problem) -> float:
    fit, kl = np.asarray(elbo_terms(*q, problem))
    return float(fit - kl)


@jax.jit
def _expected_slope_and_curvature(mean: Array, L: Array, problem: Problem) -> tuple[Array, Array]:
    """E_q[−∇U] and E_q[∇²U]. At the best q the first is zero, and the second is q's precision."""

    def term(Phi: Array, y: Array) -> tuple[Array, Array]:
        m, s = Phi @ mean, jnp.linalg.norm(Phi @ L, axis=1)
        return (y - mean_sigmoid(m, s)) @ Phi, (Phi.T * mean_slope(m, s)) @ Phi

    slope, curvature = sum_over_data(term, problem, _BLOCK)
    return slope - mean / problem.prior_sd**2, curvature + jnp.eye(len(mean)) / problem.prior_sd**2


def maximise_elbo(
    problem: Problem, start: Gaussian, diagonal: bool, steps: int = 2000
) -> tuple[History, bool]:
    """Natural-gradient ascent on the exact ELBO. Returns its history, and whether it converged."""
    keep = np.eye(problem.size) if diagonal else 1.0
    root = np.linalg.inv(start.L)
    mean, precision = start.mean, root.T @ root * keep
    L = covariance_factor(precision)
    rows = [(mean, L, *np.asarray(elbo_terms(mean, L, problem)))]
    rate, converged = 1.0, False
    while len(rows) <= steps and not converged:
        slope, curvature = (np.asarray(part) for part in _expected_slope_and_curvature(mean, L, problem))
        factor = covariance_factor(curvature)
        move, change = factor @ (factor.T @ slope), curvature * keep - precision
        # What a full step would gain if the ELBO were quadratic. It is zero only at the optimum.
        gain = slope @ move / 2 + np.sum((L.T @ change @ L) ** 2) / 4
        converged = gain < 1e-6
        while rate > 1e-9:
            trial = mean + rate * move, covariance_factor(precision + rate * change)
            fit, kl = np.asarray(elbo_terms(*trial, problem))
            if converged or fit - kl > rows[-1][2] - rows[-1][3] + rate * gain / 2:
                break
            rate /= 2
        else:  # No step helps. That is fine only if what is left to gain is lost in rounding.
            converged = gain < 1e-3
            break
        (mean, L), precision = trial, precision + rate * change
        rows.append((mean, L, fit, kl))
        rate = min(1.0, 1.25 * rate)
    return History(*(np.array(column) for column in zip(*rows, strict=True))), bool(converged)
