"""One step of each Markov chain: random-walk Metropolis, HMC and NUTS, on BlackJAX's kernels.

A chain moves in coordinates z, with w = centre + L z. When L matches the posterior's shape, the target is
nearly a unit ball and one step size suits every direction. A chain tuned by hand has L = I.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from blackjax.adaptation.step_size import DualAveragingAdaptationState, dual_averaging_adaptation
from blackjax.mcmc import hmc, integrators, metrics, nuts, random_walk
from jax import Array, lax

from bayeslab.arrays import Floats
from bayeslab.compiled import Problem, fast_key, fast_log_likelihood, padded, repeat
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
    origin: Any = None  # Where it began. In a thinned chain that is not the draw before it.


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
    """Give z a random momentum, roll it over the surface U, and accept by how well energy was kept."""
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


class Schedule(NamedTuple):
    """Several chains, run one after another in a single loop so that their number is not a shape."""

    starts: Any  # A row for each chain, then padding.
    length: Any  # Draws in each chain.
    step_size: Any  # The one that each chain begins with.


def _chains(move: Callable[..., tuple[Any, Move]], init: Callable[..., Any]) -> Callable[..., Any]:
    """Repeat a move, tuning the step size by dual averaging as it goes.

    The result, `run(target, starts, step_size, length)`, returns the moves, and the log of the step size that
    the tuning had settled on after each. Both have shape (chains, length, …).
    """

    def draw(carried: Any, arguments: tuple[Target, Schedule]) -> tuple[Any, tuple[Move, Array]]:
        (*last, done), (target, schedule) = carried, arguments
        chain, index = jnp.divmod(done, schedule.length)

        def begin() -> list[Any]:
            log_step = jnp.log(schedule.step_size)
            tuning = DualAveragingAdaptationState(log_step, log_step, 1, 0.0, log_step + 1)
            return [init(schedule.starts[chain], target.log_density), tuning]

        state, tuning = lax.cond(index == 0, begin, lambda: last)
        key = jax.random.fold_in(fast_key(target.key), chain)

        def advance(i: Array, last: tuple[Any, Move]) -> tuple[Any, Move]:
            move_key = jax.random.fold_in(key, index * target.thin + i)
            new, record = move(move_key, last[0], target, jnp.exp(tuning.log_step_size))
            return new, record._replace(
                divergent=record.divergent | last[1].divergent, origin=last[0].position
            )

        z = state.position
        blank = Move(z, z, z, 0.0, False, False, 0, 0.0, z)
        state, record = lax.fori_loop(0, target.thin, advance, (state, blank))
        tuned = dual_averaging_adaptation(target.acceptance)[1](tuning, record.acceptance)
        tuning = jax.tree.map(lambda new, old: jnp.where(target.acceptance > 0, new, old), tuned, tuning)
        return (state, tuning, done + 1), (record, tuning.log_step_size_avg)

    draws = repeat(draw, size=2048)

    def run(target: Target, starts: Floats, step_size: float, length: int) -> tuple[Move, Floats]:
        chains, z, zero = len(starts), starts[0], np.float64(0)
        schedule = Schedule(padded(starts, 64 * -(-chains // 64)), np.int64(length), np.float64(step_size))
        # Only the types of this first state matter: the first draw replaces it.
        state = random_walk.RWState(z, zero) if init is random_walk.init else hmc.HMCState(z, zero, z)
        first = state, DualAveragingAdaptationState(zero, zero, np.int64(0), zero, zero), np.int64(0)
        _, records = draws(first, (target, schedule), chains * length)
        return jax.tree.map(lambda column: column.reshape(chains, length, *column.shape[1:]), records)

    return run


@jax.jit
def start_state(z: Array, target: Target) -> hmc.HMCState:
    return hmc.init(z, target.log_density)


CHAINS = {
    "metropolis": _chains(metropolis_move, random_walk.init),
    "hmc": _chains(hmc_move, hmc.init),
    "nuts": _chains(nuts_move, hmc.init),
}


def leapfrog_step(state: Any, arguments: tuple[Target, Array]) -> tuple[Any, Array]:
    """Half a step in momentum, a whole step in position, and half a step in momentum again."""
    target, step_size = arguments
    kinetic_energy = metrics.default_metric(jnp.ones(len(target.L))).kinetic_energy
    state = integrators.velocity_verlet(target.log_density, kinetic_energy)(state, step_size)
    return state, state.position


leapfrog = repeat(leapfrog_step, size=MOST_LEAPFROG_STEPS)
