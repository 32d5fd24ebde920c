"""Averages of the sigmoid over a Gaussian latent f ~ N(m, s²), by one-dimensional quadrature.

For a narrow Gaussian the sigmoid is the smooth factor, and Gauss–Hermite nodes in f do well. For a wide one
they would step over the sigmoid's rise, so the roles are swapped: σ(f) = P(t < f) for a logistic t, the
average over f has a closed form, and the nodes run over t. Either way the error is about 1e-6 at most.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.special import log_ndtr, logsumexp, ndtr
from jax.scipy.stats import norm

WIDE = 1.4  # The sd at which the second rule takes over.

_Z, _Z_WEIGHTS = (column[:, None] for column in np.polynomial.hermite_e.hermegauss(20))
_Z_WEIGHTS = _Z_WEIGHTS / _Z_WEIGHTS.sum()
_T = np.arange(-18.0, 19.0)[:, None]
_T_WEIGHTS = np.cosh(_T / 2) ** -2 / np.sum(np.cosh(_T / 2) ** -2)


def _either(s: Array, narrow: Array, wide: Array) -> Array:
    return jnp.where(s < WIDE, jnp.sum(_Z_WEIGHTS * narrow, axis=0), jnp.sum(_T_WEIGHTS * wide, axis=0))


def _nodes(m: Array, s: Array) -> tuple[Array, Array]:
    """The values of f for the narrow rule, and of (m − t) / s for the wide one."""
    return m + s * _Z, (m - _T) / jnp.maximum(s, WIDE)


def mean_sigmoid(m: Array, s: Array) -> Array:
    """E[σ(f)]."""
    f, u = _nodes(m, s)
    return _either(s, jax.nn.sigmoid(f), ndtr(u))


def mean_slope(m: Array, s: Array) -> Array:
    """E[σ(f) σ(−f)], the average slope of the sigmoid."""
    f, u = _nodes(m, s)
    small = jnp.exp(-jnp.abs(f))
    return _either(s, small / (1 + small) ** 2, norm.pdf(u) / jnp.maximum(s, WIDE))


def mean_softplus(m: Array, s: Array) -> Array:
    """E[log(1 + exp f)], which is −E[log σ(−f)]."""
    f, u = _nodes(m, s)
    return _either(s, jax.nn.softplus(f), s * (u * ndtr(u) + norm.pdf(u)))


def log_mean_sigmoid(m: Array, s: Array) -> Array:
    """log E[σ(f)], which stays accurate where the mean itself underflows.

    Far below zero the mass lies outside the nodes. There σ(f) = exp(f) σ(−f) moves it back between them:
    E[σ(f)] = exp(m + s²/2) E[σ(g)], with g ~ N(−m − s², s²).
    """
    far = m < -(s**2) / 2
    f, u = _nodes(jnp.where(far, -m - s**2, m), s)
    narrow = logsumexp(jax.nn.log_sigmoid(f) + np.log(_Z_WEIGHTS), axis=0)
    wide = logsumexp(log_ndtr(u) + np.log(_T_WEIGHTS), axis=0)
    return jnp.where(far, m + s**2 / 2, 0) + jnp.where(s < WIDE, narrow, wide)
