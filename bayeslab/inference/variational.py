"""Variational inference as in the lecture: stochastic gradients of the ELBO, by reparameterisation."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array, lax

from bayeslab.arrays import Floats
from bayeslab.compiled import Problem, fast_key, fast_log_likelihood, random_key, repeat
from bayeslab.inference.elbo import History, kl_to_prior
from bayeslab.predictive import Gaussian

STEPS = 400
CLOSE_ENOUGH = 0.05  # A fit has converged when its ELBO is this near the best in its family.


class Parameters(NamedTuple):
    """ν, free of constraints: L has exp(log_scale) on its diagonal, and under it `below`, scaled by row."""

    mean: Any
    log_scale: Any
    below: Any


class Run(NamedTuple):
    problem: Problem
    key: Any
    learning_rate: Any
    steps: Any
    samples: Any
    full: Any  # 1 for the full family, 0 for the diagonal one.


def cholesky_factor(nu: Parameters, full: Array) -> Array:
    return jnp.exp(nu.log_scale)[:, None] * (jnp.eye(len(nu.mean)) + full * jnp.tril(nu.below, -1))


def elbo_estimate(nu: Parameters, epsilon: Array, run: Run) -> tuple[Array, Array]:
    """log p(y | w, X) − KL(q ‖ p) at one draw w = μ + Lε. The noise is in ε, so gradients reach μ and L."""
    L = cholesky_factor(nu, run.full)
    fit = fast_log_likelihood(nu.mean + L @ epsilon, run.problem)
    kl = kl_to_prior(nu.mean, L, run.problem.prior_sd)
    return fit - kl, jnp.stack([fit, kl])


_adam = optax.scale_by_adam(b2=0.95)


def ascent_step(state: tuple[Parameters, Any], run: Run) -> tuple[tuple[Parameters, Any], History]:
    """One Adam step up the mean gradient of S draws. The rate fades to zero, so that the noise dies out."""
    nu, adam = state

    def add_draw(s: Array, total: Any) -> Any:
        key = jax.random.fold_in(fast_key(run.key), adam.count * run.samples + s)
        draw = jax.grad(elbo_estimate, has_aux=True)(nu, jax.random.normal(key, nu.mean.shape), run)
        return jax.tree.map(lambda mean, value: mean + value / run.samples, total, draw)

    gradient, (fit, kl) = lax.fori_loop(
        0, run.samples, add_draw, (jax.tree.map(jnp.zeros_like, nu), jnp.zeros(2))
    )
    rate = run.learning_rate * (1 - adam.count / run.steps) ** 2
    direction, adam = _adam.update(gradient, adam)
    record = History(nu.mean, cholesky_factor(nu, run.full), fit, kl)  # type: ignore[arg-type]
    return (jax.tree.map(lambda value, move: value + rate * move, nu, direction), adam), record


_ascend = repeat(ascent_step, size=512)


def _climb(nu: Parameters, run: Run, count: int) -> History:
    zeros = jax.tree.map(np.zeros_like, nu)
    return _ascend((nu, optax.ScaleByAdamState(np.int32(0), zeros, zeros)), run, count)[1]


def _run(problem: Problem, seed: int, rate: float, steps: int, samples: int, diagonal: bool) -> Run:
    settings = np.float64(rate), np.int64(steps), np.int64(samples), np.float64(not diagonal)
    return Run(problem, random_key(seed), *settings)


def stochastic_vi(
    problem: Problem,
    diagonal: bool,
    seed: int,
    learning_rate: float = 0.1,
    steps: int = STEPS,
    samples: int = 8,
) -> History:
    """Climb from q = the prior. The history holds each step's estimate of the expected log likelihood.

    It ends early if the steps blow q up.
    """
    size = problem.size
    start = Parameters(np.zeros(size), np.full(size, np.log(problem.prior_sd.item())), np.zeros((size, size)))
    history = _climb(start, _run(problem, seed, learning_rate, steps, samples, diagonal), steps + 1)
    scales = np.diagonal(history.L, axis1=1, axis2=2)
    sane = (
        np.isfinite(history.elbo) & (np.abs(history.L).max(axis=(1, 2)) < 1e12) & (scales.min(axis=1) > 1e-30)
    )
    sane[0] = True
    return History(*(column[np.logical_and.accumulate(sane)] for column in history))


def elbo_estimates(problem: Problem, q: Gaussian, samples: int, count: int, seed: int) -> Floats:
    """`count` independent estimates of the ELBO of one fixed q, each from `samples` draws."""
    scale = np.diag(q.L)
    nu = Parameters(q.mean, np.log(scale), q.L / scale[:, None])
    return _climb(nu, _run(problem, seed, 0.0, count, samples, diagonal=False), count).elbo


def shortfall_warnings(reached: float, best: float, blew_up: bool = False) -> list[str]:
    if blew_up:
        return ["VI diverged: its steps blew q up, so the run was cut short. Lower the learning rate."]
    if best - reached <= CLOSE_ENOUGH:
        return []
    return [
        f"VI stopped {best - reached:.3g} below the best ELBO of its family. If the curve is still climbing, "
        "raise the steps or the learning rate. If it jumps about, lower the learning rate or raise the "
        "samples."
    ]
