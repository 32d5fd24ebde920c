"""Fused forms of the likelihoods that run most. A test holds each to its class's plain `log_prob`."""

import jax
import jax.numpy as jnp
from jax import Array


def _value_and_gradient(w: Array, Phi: Array, y: Array) -> tuple[Array, Array]:
    """log Bern(y | σ(f)) = yf − max(f, 0) − log(1 + exp(−|f|)), and its slope in f is y − σ(f).

    One log of a product stands in for a log per row, and is much cheaper.
    """
    f = w @ Phi.T
    small = jnp.exp(-jnp.abs(f))
    total = jnp.sum(y * f - jnp.maximum(f, 0)) - jnp.log(jnp.prod(1 + small))
    lesser = small / (1 + small)
    return total, Phi.T @ jnp.where(f >= 0, y - 1 + lesser, y - lesser)


@jax.custom_jvp
def _logistic_at_one(w: Array, Phi: Array, y: Array) -> Array:
    return _value_and_gradient(w, Phi, y)[0]


@_logistic_at_one.defjvp
def _(primals: tuple[Array, Array, Array], tangents: tuple[Array, ...]) -> tuple[Array, Array]:
    value, gradient = _value_and_gradient(*primals)
    return value, gradient @ tangents[0]


def _log_product(factors: Array) -> Array:
    """Σ log down one block, whose length is a power of two."""
    while len(factors) > 1:  # Multiplying half by half is what the compiler does best.
        factors = factors[: len(factors) // 2] * factors[len(factors) // 2 :]
    return jnp.log(factors[0])


def logistic_total(w: Array, Phi: Array, y: Array) -> Array:
    """The logistic log likelihood of one block of points, at w or at each of its rows."""
    if w.ndim == 1:
        return _logistic_at_one(w, Phi, y)
    size = jnp.abs(Phi @ w.T)  # max(f, 0) = (f + |f|) / 2
    return (y - 0.5) @ Phi @ w.T - jnp.full(len(y), 0.5) @ size - _log_product(1 + jnp.exp(-size))
