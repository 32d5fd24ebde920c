"""Looking inside a prediction: the spread of P(y★ = 1 | x★, w), and the error of averaging it by sampling."""

import numpy as np
from scipy.special import expit, log_expit, logit, ndtr

from bayeslab.arrays import Floats
from bayeslab.predictive import Gaussian, Particles, Posterior

_BLUR = 0.2  # In sds of the latent.


def thinned(posterior: Posterior, most: int) -> Posterior:
    """At most this many particles, at even steps through the mass. Enough for a picture, and quicker."""
    if isinstance(posterior, Gaussian) or len(posterior.W) <= most:
        return posterior
    picks = np.searchsorted(np.cumsum(posterior.mass), (np.arange(most) + 0.5) / most)
    rows, counts = np.unique(picks, return_counts=True)
    return Particles(posterior.W[rows], counts / most)


def probability_histogram(posterior: Posterior, phi: Floats, edges: Floats) -> Floats:
    """The posterior mass for which σ(wᵀφ★) falls in each bin."""
    if isinstance(posterior, Particles):
        return np.histogram(expit(posterior.W @ phi), edges, weights=posterior.mass)[0]
    (m,), (s,) = posterior.latent(phi[None])
    if s == 0:
        return np.histogram(expit(m), edges)[0].astype(float)
    return np.diff(ndtr((logit(edges) - m) / s))


def smooth_histogram(posterior: Posterior, phi: Floats, edges: Floats) -> Floats:
    """`probability_histogram` for a picture. A grid's nodes fall in stripes, so each is blurred in f."""
    if isinstance(posterior, Gaussian):
        return probability_histogram(posterior, phi, edges)
    f = posterior.W @ phi
    mean = posterior.mass @ f
    sd = np.sqrt(posterior.mass @ (f - mean) ** 2) + 1e-12
    mass, cuts = np.histogram(np.clip((f - mean) / sd, -8, 8), 400, (-8, 8), weights=posterior.mass)
    centres = (cuts[1:] + cuts[:-1]) / 2 * np.sqrt(1 - _BLUR**2)  # Pulled in, so that the variance is kept.
    return mass @ np.diff(ndtr(((logit(edges) - mean) / sd - centres[:, None]) / _BLUR))


def split_uncertainty(mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """Var[y★] = p(1 − p) = Var[σ(f)] + E[σ(f)(1 − σ(f))].

    The first term is doubt about w, which more data remove. The second is the noise in the label itself.
    """
    return variance, np.maximum(mean * (1 - mean) - variance, 0)


def monte_carlo_errors(q: Gaussian, phi: Floats, samples: int, repeats: int, seed: int) -> Floats:
    """(1/S) Σₛ σ(fₛ) − E[σ(f)] for S = 1 … `samples`. Each row is an independent run."""
    (m,), (s,) = q.latent(phi[None])
    draws = expit(m + s * np.random.default_rng(seed).standard_normal((repeats, samples)))
    return np.cumsum(draws, axis=1) / np.arange(1, samples + 1) - q.moments(phi[None])[0, 0]


def pointwise_log_likelihood(W: Floats, Phi: Floats, y: Floats) -> Floats:
    """log p(yₙ | wₛ, xₙ), with a row for each draw and a column for each point."""
    f = W @ Phi.T
    return log_expit(f) - (1 - y) * f
