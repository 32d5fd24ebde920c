"""How much one interaction may ask of the server.

Work is counted in rows visited: gradients × points × weights. The limit takes a few seconds on one core.
"""

from bayeslab.app.settings import Settings
from bayeslab.compiled import BLOCK
from bayeslab.errors import InputError

LIMIT = 1.5e9
HEAVY = 1e8  # Work above this waits in the slow lane, so that it cannot hold up other people's sliders.
_TYPICAL_LEAPFROG_STEPS = 4
_DEEPEST_NUTS_TREE = 1023


def cost(gradients: float, points: int, weights: int) -> float:
    return gradients * max(points, BLOCK) * max(weights, 3)


def sampler_gradients(s: Settings, widest_sd: float) -> float:
    """About how many gradients the MCMC page's chains need, on a posterior of this width."""
    each: float
    if s.sampler == "metropolis":
        each = 1
    elif s.tuning == "auto":
        each = _TYPICAL_LEAPFROG_STEPS
    else:
        each = s.leapfrog if s.sampler == "hmc" else min(_DEEPEST_NUTS_TREE, 1 + 4 * widest_sd / s.step_size)
    return each * s.chains * (s.draws + s.warmup)


def check(work: float, cure: str) -> None:
    if work > LIMIT:
        raise InputError(
            f"These settings need {work / LIMIT:.1f} times the work that one run may take. {cure}"
        )
