"""Bayesian logistic regression, in the lecture's symbols.

`w` holds the D weights, `Phi` the N × D features of the inputs, and `y` the N labels.
"""

import jax
import jax.numpy as jnp
from jax import Array
from jax.scipy.stats import norm
from jax.typing import ArrayLike


def log_prior(w: Array, prior_sd: ArrayLike) -> Array:
    """log p(w) = log N(w | 0, σ²I). An infinite σ stands for no prior at all."""
    return jnp.where(jnp.isinf(prior_sd), 0.0, norm.logpdf(w, 0.0, prior_sd).sum())


def log_likelihood(w: Array, Phi: Array, y: Array) -> Array:
    """log p(y | w, X) = Σₙ yₙ log σ(fₙ) + (1 − yₙ) log σ(−fₙ), with fₙ = wᵀφ(xₙ)."""
    f = Phi @ w
    return jnp.sum(y * jax.nn.log_sigmoid(f) + (1 - y) * jax.nn.log_sigmoid(-f))


def log_joint(w: Array, Phi: Array, y: Array, prior_sd: ArrayLike) -> Array:
    """log p(y, w | X): the log posterior, but for the constant log p(y | X)."""
    return log_likelihood(w, Phi, y) + log_prior(w, prior_sd)


def likelihood_curvature(w: Array, Phi: Array) -> Array:
    """−∇² log p(y | w, X) = Σₙ σ(fₙ) σ(−fₙ) φ(xₙ) φ(xₙ)ᵀ, whatever the labels are."""
    f = Phi @ w
    return (Phi.T * jax.nn.sigmoid(f) * jax.nn.sigmoid(-f)) @ Phi
