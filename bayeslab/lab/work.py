"""How much one interaction may ask of the server.

Work is counted in rows visited: gradients × points × weights. The limit takes a few seconds on one core.
"""

from bayeslab.compiled import BLOCK
from bayeslab.errors import InputError

LIMIT = 1.5e9
HEAVY = 1e8  # Work above this waits in the slow lane, so that it cannot hold up other people's sliders.
_TYPICAL_LEAPFROG_STEPS = 4
_DEEPEST_NUTS_TREE = 1023


def cost(gradients: float, points: int, weights: int) -> float:
    return gradients * max(points, BLOCK) * max(weights, 3)


def gradients_per_move(sampler: str, step_size: float | None, leapfrog: int, widest_sd: float) -> float:
    if sampler == "metropolis":
        return 1
    if step_size is None:
        return _TYPICAL_LEAPFROG_STEPS
    return leapfrog if sampler == "hmc" else min(_DEEPEST_NUTS_TREE, 1 + 4 * widest_sd / step_size)


def check(work: float, cure: str) -> None:
    if work > LIMIT:
        raise InputError(f"These settings need {work / LIMIT:.1f} times the work that one run may take. {cure}")
