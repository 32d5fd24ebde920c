"""One step of each Markov chain: random-walk Metropolis, HMC and NUTS, on BlackJAX's kernels.

A chain moves in coordinates z, with w = centre + L z. When L matches the posterior's shape, the target is
nearly a unit ball and one step size suits every direction. A chain tuned by hand has L = I.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from blackjax.adaptation.step_size import dual_averaging_adaptation
from blackjax.mcmc import hmc, integrators, metrics, nuts, random_walk
from jax import Array, lax

from bayeslab.compiled import Problem, fast_log_likelihood, repeat
from bayeslab.model import log_prior

MOST_LEAPFROG_STEPS = 256


class Target(NamedTuple):
    """What stays fixed while a chain runs."""

    problem: Problem
    centre: Any
    L: Any
    key: Any
    leapfrog_steps: Any  # For HMC. Zero picks a random length near a quarter of an orbit.
    thin: Any  # Moves for each draw that is kept.
    acceptance: Any  # The rate that the step size is tuned towards. Zero keeps the step size as it is.

    def log_density(self, z: Array) -> Array:
        w = self.centre + self.L @ z
        return fast_log_likelihood(w, self.problem) + log_prior(w, self.problem.prior_sd)


class Move(NamedTuple):
    """What one move did. It holds enough to draw the move again, exactly."""

    position: Any
    proposal: Any
    momentum: Any
    acceptance: Any
    accepted: Any
    divergent: Any
    leapfrog_steps: Any
    step_size: Any


def metropolis_move(key: Array, state: Any, target: Target, step_size: Array) -> tuple[Any, Move]:
    """Propose z′ = z + ε·N(0, I), and accept it with probability min(1, p(z′) / p(z))."""
    jump_key, accept_key = jax.random.split(key)
    jump = step_size * jax.random.normal(jump_key, state.position.shape)
    new, info = random_walk.build_additive_step()(accept_key, state, target.log_density, lambda *_: jump)
    proposal = state.position + jump
    return new, Move(
        new.position, proposal, jump, info.acceptance_rate, info.is_accepted, False, 0, step_size
    )


def hmc_move(key: Array, state: Any, target: Target, step_size: Array) -> tuple[Any, Move]:
    """Give z a random momentum, roll it over the surface U, and accept its end by how well energy was kept."""
    length_key, key = jax.random.split(key)
    time = jax.random.uniform(length_key, minval=0.8, maxval=2.0)
    automatic = jnp.clip(jnp.round(time / step_size), 1, MOST_LEAPFROG_STEPS).astype(int)
    steps = jnp.where(target.leapfrog_steps > 0, target.leapfrog_steps, automatic)
    new, info = hmc.build_kernel()(key, state, target.log_density, step_size, jnp.ones(len(target.L)), steps)
    outcome = info.acceptance_rate, info.is_accepted, info.is_divergent
    return new, Move(new.position, info.proposal.position, info.momentum, *outcome, steps, step_size)


def nuts_move(key: Array, state: Any, target: Target, step_size: Array) -> tuple[Any, Move]:
    """HMC that doubles its trajectory until it turns back, then picks a point along it."""
    new, info = nuts.build_kernel()(key, state, target.log_density, step_size, jnp.ones(len(target.L)))
    outcome = info.acceptance_rate, jnp.any(new.position != state.position), info.is_divergent
    return new, Move(
        new.position, new.position, info.momentum, *outcome, info.num_integration_steps, step_size
    )


def _chain(move: Callable[..., tuple[Any, Move]]) -> Callable[[Any, Target, int], Any]:
    """Repeat a move, tuning the step size by dual averaging as it goes."""

    def draw(carried: Any, target: Target) -> tuple[Any, Move]:
        state, tuning, index = carried

        def advance(i: Array, last: tuple[Any, Move]) -> tuple[Any, Move]:
            key = jax.random.fold_in(target.key, index * target.thin + i)
            new, record = move(key, last[0], target, jnp.exp(tuning.log_step_size))
            return new, record._replace(divergent=record.divergent | last[1].divergent)

        z = state.position
        state, record = lax.fori_loop(
            0, target.thin, advance, (state, Move(z, z, z, 0.0, False, False, 0, 0.0))
        )
        tuned = dual_averaging_adaptation(target.acceptance)[1](tuning, record.acceptance)
        tuning = jax.tree.map(lambda new, old: jnp.where(target.acceptance > 0, new, old), tuned, tuning)
        return (state, tuning, index + 1), record

    return repeat(draw)


@jax.jit
def start_state(z: Array, target: Target) -> hmc.HMCState:
    return hmc.init(z, target.log_density)


CHAINS = {"metropolis": _chain(metropolis_move), "hmc": _chain(hmc_move), "nuts": _chain(nuts_move)}


def leapfrog_step(state: Any, arguments: tuple[Target, Array]) -> tuple[Any, Array]:
    """Half a step in momentum, a whole step in position, and half a step in momentum again."""
    target, step_size = arguments
    kinetic_energy = metrics.default_metric(jnp.ones(len(target.L))).kinetic_energy
    state = integrators.velocity_verlet(target.log_density, kinetic_energy)(state, step_size)
    return state, state.position


leapfrog = repeat(leapfrog_step, size=MOST_LEAPFROG_STEPS)
