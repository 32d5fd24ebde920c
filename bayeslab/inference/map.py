"""The posterior's mode, found by minimising U(w) = −log p(y | w, X) − log p(w)."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from bayeslab.arrays import Floats
from bayeslab.compiled import Problem, repeat, sum_over_data
from bayeslab.model import likelihood_curvature, log_likelihood, log_prior

CLOSE_ENOUGH = 1e-4  # Gradient descent has converged when U is this near its minimum.


class Path(NamedTuple):
    """Every point that an optimiser visited, the start included."""

    weights: Floats
    loss: Floats
    outcome: str  # "converged", "unfinished", "diverged" or "no optimum"

    @property
    def converged(self) -> bool:
        return self.outcome == "converged"


def loss_and_gradient(w: Array, problem: Problem) -> tuple[Array, Array]:
    """U(w) and ∇U(w), by automatic differentiation."""
    fit, fit_slope = sum_over_data(lambda Phi, y: jax.value_and_grad(log_likelihood)(w, Phi, y), problem)
    prior, prior_slope = jax.value_and_grad(log_prior)(w, problem.prior_sd)
    return -fit - prior, -fit_slope - prior_slope


@jax.jit
def hessian(w: Array, problem: Problem) -> Array:
    """H = ∇²U(w): the likelihood's curvature plus the prior's, I/σ²."""
    curvature = sum_over_data(lambda Phi, y: likelihood_curvature(w, Phi), problem)
    return curvature + jnp.eye(len(w)) / problem.prior_sd**2


def gradient_step(w: Array, arguments: tuple[Problem, Array]) -> tuple[Array, tuple[Array, Array]]:
    """w ← w − η ∇U(w). The sign is minus because U is the negative log posterior."""
    problem, learning_rate = arguments
    loss, gradient = loss_and_gradient(w, problem)
    return w - learning_rate * gradient, (w, loss)


@jax.jit
def newton_step(w: Array, problem: Problem) -> tuple[Array, Array, Array]:
    """w ← w − t H⁻¹∇U(w), with t halved from 1 until U falls. Also U(w), and the fall that H predicts."""
    loss, gradient = loss_and_gradient(w, problem)
    direction = jax.scipy.linalg.cho_solve(jax.scipy.linalg.cho_factor(hessian(w, problem)), gradient)
    fall = gradient @ direction / 2

    def overshoots(t: Array) -> Array:
        allowed = loss - t * fall / 5 + 1e-12 * (1 + jnp.abs(loss))
        return (t > 1e-30) & ~(loss_and_gradient(w - t * direction, problem)[0] <= allowed)

    return w - lax.while_loop(overshoots, lambda t: t / 2, jnp.ones(())) * direction, loss, fall


def newton(problem: Problem, start: Floats | None = None, steps: int = 200) -> Path:
    """Newton's method, until the next step would change nothing."""
    w, weights, losses = np.zeros(problem.size) if start is None else start, [], []
    Phi = problem.rows()[0]
    for _ in range(steps + 1):
        following, loss, fall = (np.asarray(value) for value in newton_step(w, problem))
        weights.append(w)
        losses.append(loss)
        # On separable data U is nearly flat long before the mode, so the latents must hold still too.
        settled = fall < 1e-10 and np.abs(Phi @ (following - w)).max() < 1e-4
        if (settled and fall < 1e-18) or not np.isfinite(following).all():
            break
        w = following
    outcome = "converged" if settled else "unfinished"
    return Path(np.array(weights), np.array(losses), outcome if has_optimum(problem) else "no optimum")


_descend = repeat(gradient_step)


def gradient_descent(problem: Problem, start: Floats, learning_rate: float | None, steps: int) -> Path:
    """A fixed number of gradient steps. A path that flies off is cut before its numbers overflow."""
    if learning_rate is None:  # U curves most at w = 0, so this rate is safe everywhere.
        learning_rate = 1 / np.linalg.eigvalsh(hessian(np.zeros(problem.size), problem))[-1]
    _, (weights, loss) = _descend(start, (problem, np.float64(learning_rate)), steps + 1)
    sane = np.logical_and.accumulate((np.abs(weights).max(axis=1) < 1e12) & np.isfinite(loss))
    sane[0] = True
    weights, loss = weights[sane], loss[sane]
    rises = np.diff(loss[max(len(loss) // 2 - 1, 0) :]) > 1e-9 * (1 + np.abs(loss[-1]))
    if not has_optimum(problem):
        outcome = "no optimum"
    elif sane.all() and newton_step(weights[-1], problem)[2].item() < CLOSE_ENOUGH:
        outcome = "converged"
    elif not sane.all() or rises.any() or learning_rate > largest_stable_rate(problem):
        outcome = "diverged"
    else:
        outcome = "unfinished"
    return Path(weights, loss, outcome)


def largest_stable_rate(problem: Problem) -> float:
    """Gradient descent can settle at the mode only if η < 2/λ, for the Hessian's largest eigenvalue λ."""
    return float(2 / np.linalg.eigvalsh(hessian(newton(problem).weights[-1], problem))[-1])


def has_optimum(problem: Problem) -> bool:
    """With a prior, always. Without one, only if no direction in w makes every label at least as likely."""
    if np.isfinite(np.asarray(problem.prior_sd)):
        return True
    from scipy.optimize import linprog  # Slow to import, and seldom needed.

    Phi, y = problem.rows()
    Phi = Phi / np.maximum(np.abs(Phi).max(axis=0), 1e-300)
    margins = np.vstack([Phi[y > 0], -Phi[y < 1]])
    best = linprog(-margins.sum(axis=0), A_ub=-margins, b_ub=np.zeros(len(margins)), bounds=(-1, 1))
    return not (best.success and -best.fun > 1e-7)


def path_warnings(path: Path) -> list[str]:
    steps = len(path.loss) - 1
    return {
        "converged": [],
        "unfinished": [
            f"The optimiser had not reached the mode after {steps:,} steps. Give it more steps, or a larger "
            "learning rate if it has one."
        ],
        "diverged": [
            "Gradient descent diverged: its steps overshoot the mode, so it can never settle there. Lower "
            "the learning rate."
        ],
        "no optimum": [
            "There is no optimum: the classes are separable and there is no prior, so the likelihood keeps "
            "rising as the weights grow. A prior holds them back."
        ],
    }[path.outcome]
