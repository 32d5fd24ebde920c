"""Running several chains: dispersed starts, a warm-up that tunes them, and a verdict on the result."""

from typing import NamedTuple

import jax
import numpy as np
from blackjax.mcmc.integrators import IntegratorState

from bayeslab.arrays import Floats
from bayeslab.compiled import Problem, random_key
from bayeslab.inference.diagnostics import Diagnostics, diagnose
from bayeslab.inference.samplers import CHAINS, Move, Target, leapfrog, start_state
from bayeslab.predictive import Gaussian

SAMPLERS = tuple(CHAINS)
CAREFUL_ACCEPTANCE = (0.8, 0.95, 0.99, 0.995)  # For HMC and NUTS, by attempt.


class Plan(NamedTuple):
    """How to run. What is None is chosen automatically."""

    sampler: str
    chains: int = 4
    draws: int = 1000
    warmup: int = 300
    step_size: float | None = None
    leapfrog_steps: int | None = None
    thin: int | None = None
    start: Floats | None = None
    seed: int = 0


class Stage(NamedTuple):
    """A stretch of the run in one frame. `starts` and `moves` are in that frame, chain by chain."""

    target: Target
    starts: Floats
    moves: Move

    def weights(self, z: Floats) -> Floats:
        return self.target.centre + z @ self.target.L.T


class Chains(NamedTuple):
    plan: Plan
    stages: tuple[Stage, ...]  # The warm-up's, then the one that is kept.
    draws: Floats  # (chains, draws, weights)
    diagnostics: Diagnostics

    @property
    def acceptance(self) -> float:
        return float(self.stages[-1].moves.acceptance.mean())

    @property
    def divergences(self) -> int:
        return int(self.stages[-1].moves.divergent.sum())

    @property
    def step_size(self) -> float:
        return float(self.stages[-1].moves.step_size[0, 0])

    def trace(self) -> Floats:
        """Every position of every chain: its start, its warm-up and its draws."""
        first = self.stages[0].weights(self.stages[0].starts)[:, None]
        return np.concatenate(
            [first, *(stage.weights(stage.moves.position) for stage in self.stages)], axis=1
        )


def _run_stage(sampler: str, target: Target, W: Floats, step_size: float, count: int, seeds: tuple) -> tuple:
    """Run a chain from each row of W. Returns the stage, the chains' ends, and their tuned step size."""
    starts = np.linalg.solve(target.L, (W - target.centre).T).T
    moves, log_steps = CHAINS[sampler](target._replace(key=random_key(*seeds)), starts, step_size, count)
    stage = Stage(target, starts, moves)
    if count == 0:
        return stage, W, step_size
    return stage, stage.weights(moves.position[:, -1]), float(np.exp(np.median(log_steps[:, -1])))


def _reshape(stage: Stage) -> Target:
    """Fit the frame to the warm-up's own draws, trusting them as far as their number allows."""
    z = stage.moves.position[:, stage.moves.position.shape[1] // 3 :].reshape(-1, len(stage.target.L))
    count, size = z.shape
    if count < 40:
        return stage.target
    cov, trust = np.atleast_2d(np.cov(z.T)), count / (count + 5 * size**1.5)
    ball = max(np.trace(cov) / size, 1e-3) * np.eye(size)
    return stage.target._replace(L=stage.target.L @ np.linalg.cholesky(trust * cov + (1 - trust) * ball))


def _attempt(problem: Problem, frame: Gaussian, plan: Plan, attempt: int) -> Chains:
    size, walk, automatic = problem.size, plan.sampler == "metropolis", plan.step_size is None
    W = Gaussian(frame.mean, 2 * frame.L).sample(plan.chains, plan.seed)
    W = W if plan.start is None else np.broadcast_to(plan.start, W.shape)
    thin = plan.thin or (1 if not automatic else (2 * size + 2) * 3**attempt if walk else max(1, 2 * attempt))
    acceptance = 0.0 if not automatic else 0.234 + 0.2 / size if walk else CAREFUL_ACCEPTANCE[attempt]
    centre, L = frame if automatic else (np.zeros(size), np.eye(size))
    target = Target(
        problem, centre, L, None, np.int64(plan.leapfrog_steps or 0), np.int64(thin), np.float64(acceptance)
    )
    step_size = plan.step_size or (2.4 * size**-0.5 if walk else size**-0.25)

    stages: list[Stage] = []
    for count in (plan.warmup // 2, plan.warmup - plan.warmup // 2) if automatic else (plan.warmup,):
        target = _reshape(stages[-1]) if stages else target
        stage, W, tuned = _run_stage(plan.sampler, target, W, step_size, count, (plan.seed, len(stages)))
        step_size = tuned if automatic else step_size
        stages.append(stage)
    fixed = target._replace(acceptance=np.float64(0))
    kept, _, _ = _run_stage(plan.sampler, fixed, W, step_size, plan.draws, (plan.seed, len(stages)))
    draws = kept.weights(kept.moves.position)
    return Chains(plan, (*stages, kept), draws, diagnose(draws))


def sample(problem: Problem, frame: Gaussian, plan: Plan, attempts: int = len(CAREFUL_ACCEPTANCE)) -> Chains:
    """Run the plan, starting around `frame`. A self-tuned run that goes wrong is repeated with more care."""
    for attempt in range(attempts):
        chains = _attempt(problem, frame, plan, attempt)
        could_mix_better = not chains.diagnostics.converged and plan.draws >= 500 and plan.thin is None
        if plan.step_size is not None or not (chains.divergences or could_mix_better):
            break
    return chains


def proposals(chains: Chains, chain: int, count: int) -> list[tuple[Floats, bool]]:
    """The first moves of a chain, warm-up included: each proposal's path, and whether it was taken.

    An HMC path is the real trajectory, run again from the momentum that the chain drew. A thinned chain shows
    the last move before each draw, so its paths do not join up.
    """
    shown: list[tuple[Floats, bool]] = []
    for stage in chains.stages:
        moves = Move(*(column[chain] for column in stage.moves))
        target = stage.target._replace(key=random_key(0))
        for i, z in enumerate(moves.origin[: count - len(shown)]):
            path = moves.proposal[i][None]
            if chains.plan.sampler == "hmc":
                _, density, gradient = jax.tree.map(np.asarray, start_state(z, target))
                state = IntegratorState(z, moves.momentum[i], density, gradient)
                _, path = leapfrog(state, (target, moves.step_size[i]), int(moves.leapfrog_steps[i]))
            shown.append((stage.weights(np.vstack([z, path])), bool(moves.accepted[i])))
    return shown


def chain_warnings(chains: Chains) -> list[str]:
    """What went wrong, with the likeliest cause and its cure."""
    warnings, report, by_hand = [], chains.diagnostics, chains.plan.step_size is not None
    if chains.divergences:
        cure = (
            "Lower the step size." if by_hand else "Try a narrower prior, or a small step size set by hand."
        )
        warnings.append(
            f"{chains.divergences:,} of the {chains.draws[..., 0].size:,} moves diverged: the leapfrog steps "
            f"are too long for the posterior's curvature, so the draws may be biased. {cure}"
        )
    if report.converged:
        return warnings
    rate = f"{chains.acceptance:.1%} of proposals are accepted"
    if chains.acceptance < 0.1:
        cause = f"The chains are stuck: {rate}. Lower the step size."
    elif by_hand and chains.acceptance > (0.7 if chains.plan.sampler == "metropolis" else 0.97):
        cause = f"The chains crawl: {rate}, because each one hardly moves. Raise the step size."
    else:
        cause = "Raise the draws or the warm-up."
    if np.isnan(report.rhat).any() or np.isnan(report.ess_bulk).any():
        figures = "R-hat and the effective sample size are undefined"
    else:
        fewest = np.fmin(report.ess_bulk, report.ess_tail).min()
        figures = (
            f"R-hat is {report.rhat.max():.3f} (at most 1.01 is wanted) and the effective sample size is "
            f"{fewest:,.0f} (at least {100 * chains.plan.chains} is wanted)"
        )
    return [*warnings, f"Not converged: {figures}. {cause}"]
