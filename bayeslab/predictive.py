"""Predictions: the average of P(y★ = 1 | x★, w) = σ(wᵀφ★) over a posterior.

Every method ends in one of two kinds of posterior. MAP, Laplace and VI give a `Gaussian` (MAP's has no
width). MCMC and the exact grid give `Particles`: values of w, each with a share of the mass.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from scipy.special import expit, log_expit, logsumexp

from bayeslab.arrays import Floats
from bayeslab.compiled import CHUNK, in_chunks, padded
from bayeslab.expectations import log_mean_sigmoid, mean_sigmoid, mean_slope


@jax.jit
def probit_predictive(mean: Array, variance: Array) -> Array:
    """P(y=1) ≈ σ(μ / √(1 + πs²/8)) for a latent f ~ N(μ, s²)."""
    return jax.nn.sigmoid(mean / jnp.sqrt(1 + jnp.pi / 8 * variance))


@jax.jit
def gaussian_moments(m: Array, s: Array) -> Array:
    """The mean p and the variance of σ(f) for f ~ N(m, s²). Since σ² = σ − σ′, that is p(1 − p) − E[σ′]."""
    lesser = mean_sigmoid(-jnp.abs(m), s)
    variance = lesser * (1 - lesser) - mean_slope(m, s)
    return jnp.stack([jnp.where(m > 0, 1 - lesser, lesser), jnp.maximum(variance, 0)])


@jax.jit
def gaussian_log_odds(m: Array, s: Array) -> Array:
    """log p − log(1 − p) for p = E[σ(f)]."""
    lesser = log_mean_sigmoid(-jnp.abs(m), s)
    return jnp.sign(m) * (jnp.log1p(-jnp.exp(lesser)) - lesser)


@jax.jit
def particle_sums(Phi: Array, W: Array, mass: Array, count: Array) -> Array:
    """Σₛ massₛ · (σ(fₛ), σ(−fₛ), σ(fₛ)²) with fₛ = wₛᵀφ, over the first `count` rows of W."""
    columns = list(Phi.T)

    def add(s: Array, sums: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        f = (
            sum(w * column for w, column in zip(W[s], columns, strict=True))
            if len(columns) < 9
            else Phi @ W[s]
        )
        small = jnp.exp(-jnp.abs(f))
        p, q = jnp.where(f > 0, 1, small) / (1 + small), jnp.where(f > 0, small, 1) / (1 + small)
        return sums[0] + mass[s] * p, sums[1] + mass[s] * q, sums[2] + mass[s] * p * p

    return jnp.stack(lax.fori_loop(0, count, add, (jnp.zeros(len(Phi), Phi.dtype),) * 3))


class Gaussian(NamedTuple):
    """N(w | mean, LLᵀ)."""

    mean: Floats
    L: Floats

    @property
    def cov(self) -> Floats:
        return self.L @ self.L.T

    def latent(self, Phi: Floats) -> tuple[Floats, Floats]:
        """f★ = wᵀφ★ is Gaussian too: its mean μᵀφ★ and its sd √(φ★ᵀΣφ★)."""
        return Phi @ self.mean, np.linalg.norm(Phi @ self.L, axis=1)

    def moments(self, Phi: Floats) -> Floats:
        """The mean and the variance of P(y★ = 1 | x★, w), by quadrature."""
        if not self.L.any():
            return np.stack([expit(Phi @ self.mean), np.zeros(len(Phi))])
        return in_chunks(gaussian_moments, self.latent(Phi))

    def probit(self, Phi: Floats) -> Floats:
        m, s = self.latent(Phi)
        return in_chunks(probit_predictive, (m, s**2))

    def log_odds(self, Phi: Floats) -> Floats:
        return in_chunks(gaussian_log_odds, self.latent(Phi)) if self.L.any() else Phi @ self.mean

    def sample(self, count: int, seed: int) -> Floats:
        """w = μ + Lε with ε ~ N(0, I). One seed gives the same ε, so draws glide as a slider moves."""
        return self.mean + np.random.RandomState(seed % 2**32).normal(size=(count, len(self.mean))) @ self.L.T


class Particles(NamedTuple):
    """Σₛ massₛ δ(w − Wₛ), with masses that add up to one."""

    W: Floats
    mass: Floats

    @classmethod
    def equal(cls, W: Floats) -> "Particles":
        return cls(W, np.full(len(W), 1 / len(W)))

    @property
    def mean(self) -> Floats:
        return self.mass @ self.W

    @property
    def cov(self) -> Floats:
        centred = self.W - self.mean
        return (centred.T * self.mass) @ centred

    def _sums(self, Phi: Floats) -> Floats:
        total = np.zeros((3, len(Phi)))
        for i in range(0, len(self.W), 4 * CHUNK):
            W, mass = self.W[i : i + 4 * CHUNK], self.mass[i : i + 4 * CHUNK]
            batch = padded(W, 4 * CHUNK), padded(mass, 4 * CHUNK), np.int64(len(W))
            total += in_chunks(particle_sums, (Phi,), *batch)
        return total

    def moments(self, Phi: Floats) -> Floats:
        """The mean and the variance of P(y★ = 1 | x★, w): weighted averages over the particles."""
        p, _, square = np.minimum(self._sums(Phi), 1)
        return np.stack([p, np.maximum(square - p**2, 0)])

    def log_odds(self, Phi: Floats) -> Floats:
        sums = self._sums(Phi)[:2]
        logs = np.log(np.maximum(sums, 1e-280))
        for side, row in np.argwhere(sums < 1e-280):  # The sum underflowed: do it again in log space.
            logs[side, row] = logsumexp(log_expit((1 - 2 * side) * (self.W @ Phi[row])), b=self.mass)
        return logs[0] - logs[1]

    def sample(self, count: int, seed: int) -> Floats:
        """Particles picked in proportion to their mass."""
        picks = np.searchsorted(
            np.cumsum(self.mass), np.random.RandomState(seed % 2**32).random_sample(count)
        )
        return self.W[np.minimum(picks, len(self.W) - 1)]


Posterior = Gaussian | Particles


def monte_carlo_predictive(posterior: Posterior, Phi: Floats, samples: int, seed: int) -> Floats:
    """P(y★ = 1) ≈ (1/S) Σₛ σ(wₛᵀφ★), with S draws wₛ from the posterior."""
    return Particles.equal(posterior.sample(samples, seed)).moments(Phi)[0]
