"""Averages of the sigmoid over a Gaussian latent f ~ N(m, s²).

The lecture replaces σ(f) by one probit Φ(λf), because a probit's average has a closed form. The logistic
distribution is in fact a mixture of Gaussians of every width, so σ(f) is an integral over such probits. Eight
quadrature nodes in λ (Monahan and Stefanski, 1992) give σ(f) = Σₖ aₖ Φ(λₖf) to within 3e-9 for every f. The
averages are then just as accurate however wide the Gaussian is, which nodes placed along f cannot manage.
"""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.scipy.special import log_ndtr, logsumexp

_SHARES, _SLOPES = np.transpose(
    [  # aₖ, λₖ
        (0.003246343272134, 1.365340806296348),
        (0.051517477033972, 1.059523971016916),
        (0.195077912673858, 0.830791313765644),
        (0.315569823632818, 0.650732166639391),
        (0.274149576158423, 0.508135425366489),
        (0.131076880695470, 0.396313345166341),
        (0.027912418727972, 0.308904252267995),
        (0.001449567805354, 0.238212616409306),
    ]
)


def _cdf(u: Array) -> Array:
    """Φ(u). JAX's own `ndtr` works out both erf and erfc, and takes four times as long."""
    return lax.erfc(-u / np.sqrt(2)) / 2


def _pdf(u: Array) -> Array:
    return jnp.exp(-(u**2) / 2) / np.sqrt(2 * np.pi)


def averaged_probits(m: Array, s: Array) -> tuple[Array, Array]:
    """E[Φ(λf)] = Φ(u), with u = m / v and v = √(s² + 1/λ²). Returns u and v, with a row for each λ."""
    v = jnp.sqrt(s**2 + _SLOPES[:, None] ** -2)
    return m / v, v


def mean_sigmoid(m: Array, s: Array) -> Array:
    """E[σ(f)] = Σₖ aₖ E[Φ(λₖf)] for f ~ N(m, s²), since σ is a mixture of eight probits."""
    u, _ = averaged_probits(m, s)
    return _SHARES @ _cdf(u)


def mean_slope(m: Array, s: Array) -> Array:
    """E[σ(f) σ(−f)], the average slope of the sigmoid: the derivative of E[σ(f)] in m."""
    u, v = averaged_probits(m, s)
    return _SHARES @ (_pdf(u) / v)


def mean_softplus(m: Array, s: Array) -> Array:
    """E[log(1 + exp f)], which is −E[log σ(−f)]: the integral of E[σ(f)] in m."""
    u, v = averaged_probits(m, s)
    return _SHARES @ (m * _cdf(u) + v * _pdf(u))


def out_of_the_tail(m: Array, s: Array) -> tuple[Array, Array]:
    """m′ and c with E[σ(f)] = exp(c) E[σ(g)] for g ~ N(m′, s²), so that a tiny mean keeps its digits.

    Far below zero, σ(f) = exp(f) σ(−f) gives m′ = −m − s² and c = m + s²/2. Elsewhere nothing changes.
    """
    far = m < -(s**2) / 2
    return jnp.where(far, -m - s**2, m), jnp.where(far, m + s**2 / 2, 0)


def log_mean_sigmoid(m: Array, s: Array) -> Array:
    """log E[σ(f)], which stays accurate where the mean itself underflows."""
    m, log_factor = out_of_the_tail(m, s)
    u, _ = averaged_probits(m, s)
    return log_factor + logsumexp(log_ndtr(u) + np.log(_SHARES)[:, None], axis=0)
