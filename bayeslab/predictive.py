"""Predictions: the average of P(y★ = 1 | x★, w) = σ(wᵀφ★) over a posterior.

Every method ends in one of two kinds of posterior. MAP, Laplace and VI give a `Gaussian` (MAP's has no
width). MCMC and the exact grid give `Particles`: values of w, each with a share of the mass.
"""

from functools import lru_cache
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from scipy.special import expit, log_expit, logsumexp

from bayeslab.arrays import Floats
from bayeslab.compiled import CHUNK, in_chunks, padded
from bayeslab.expectations import log_mean_sigmoid, mean_sigmoid, mean_slope, out_of_the_tail


@jax.jit
def probit_predictive(mean: Array, variance: Array) -> Array:
    """P(y=1) ≈ σ(μ / √(1 + πs²/8)) for a latent f ~ N(μ, s²)."""
    return jax.nn.sigmoid(mean / jnp.sqrt(1 + jnp.pi / 8 * variance))


@jax.jit
def gaussian_moments(m: Array, s: Array) -> Array:
    """The mean p and the variance of σ(f) for f ~ N(m, s²). Since σ² = σ − σ′, that is p(1 − p) − E[σ′]."""
    nearer, log_factor = out_of_the_tail(-jnp.abs(m), s)
    lesser = jnp.exp(log_factor) * mean_sigmoid(nearer, s)
    variance = jnp.clip(lesser * (1 - lesser) - mean_slope(m, s), 0, s**2 / 16)  # No slope of σ is above ¼.
    return jnp.stack([0.5 * (m == 0) + (m < 0) * lesser + (m > 0) * (1 - lesser), variance])


@jax.jit
def gaussian_log_odds(m: Array, s: Array) -> Array:
    """log p − log(1 − p) for p = E[σ(f)]."""
    lesser = log_mean_sigmoid(-jnp.abs(m), s)
    return jnp.sign(m) * (jnp.log1p(-jnp.exp(lesser)) - lesser)


@jax.jit
def particle_sums(Phi: Array, W: Array, mass: Array, count: Array) -> Array:
    """Σₛ massₛ σ(fₛ) and Σₛ massₛ σ(fₛ)² with fₛ = wₛᵀφ, over the first `count` rows of W."""
    columns = Phi.T

    def add_eight(i: Array, sums: Array) -> Array:
        w, share = (lax.dynamic_slice_in_dim(part, 8 * i, 8) for part in (W, mass))
        p = 1 / (1 + jnp.exp(-(w @ columns)))
        return sums + jnp.stack([share @ p, share @ p**2])

    return lax.fori_loop(0, (count + 7) // 8, add_eight, jnp.zeros((2, len(Phi))))


@lru_cache(maxsize=64)
def _little_noise(count: int, size: int, seed: int) -> Floats:
    return np.random.RandomState(seed).normal(size=(count, size))


def _noise(count: int, size: int, seed: int) -> Floats:
    """Standard normal numbers. An animation asks for the same few at every frame, and seeding is slow."""
    return (_little_noise if count * size <= 1000 else _little_noise.__wrapped__)(count, size, seed)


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
        return self.mean + _noise(count, len(self.mean), seed % 2**32) @ self.L.T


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
        if len(Phi) <= CHUNK // 16:  # Too few points to be worth padding.
            p = expit(self.W @ Phi.T)
            return np.stack([self.mass @ p, self.mass @ p**2])
        total = np.zeros((2, len(Phi)))
        for i in range(0, len(self.W), 4 * CHUNK):
            W, mass = self.W[i : i + 4 * CHUNK], self.mass[i : i + 4 * CHUNK]
            batch = padded(W, 4 * CHUNK), padded(mass, 4 * CHUNK), np.int64(len(W))
            total += in_chunks(particle_sums, (Phi,), *batch)
        return total

    def moments(self, Phi: Floats) -> Floats:
        """The mean and the variance of P(y★ = 1 | x★, w): weighted averages over the particles."""
        p, square = np.minimum(self._sums(Phi), 1)
        return np.stack([p, np.maximum(square - p**2, 0)])

    def log_odds(self, Phi: Floats) -> Floats:
        """log p − log(1 − p), from the probability of the less likely class, which keeps its digits."""
        side = np.where(Phi @ self.mean > 0, 1.0, -1.0)
        against = -side[:, None] * Phi
        lesser = self._sums(against)[0]
        log_lesser = np.log(np.maximum(lesser, 1e-280))
        for row in np.flatnonzero(lesser < 1e-280):  # The sum underflowed: do it again in log space.
            log_lesser[row] = logsumexp(log_expit(self.W @ against[row]), b=self.mass)
        return side * (np.log1p(-lesser) - log_lesser)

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
