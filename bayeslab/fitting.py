"""`fit`: check the input, run a method, and wrap what it found."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayeslab.arrays import Floats, as_choice, as_count, as_finite, as_positive, as_probabilities
from bayeslab.compiled import Problem, make_problem
from bayeslab.errors import InputError
from bayeslab.features import Features
from bayeslab.inference import elbo, exact, mcmc, variational
from bayeslab.inference.laplace import COLLINEAR, Laplace, laplace
from bayeslab.inference.map import gradient_descent, newton, path_warnings
from bayeslab.predictive import Gaussian, Particles
from bayeslab.result import Fit, as_inputs

MOST_REPEATS = 100_000_000
_CHAIN_OPTIONS = ("chains", "draws", "warmup", "step_size", "thin", "start")
_VI_OPTIONS = ("learning_rate", "steps", "samples")
OPTIONS: dict[str, tuple[str, ...]] = {
    "map": ("optimiser", "learning_rate", "steps", "start"),
    "laplace": (),
    "vi-diag": _VI_OPTIONS,
    "vi-full": _VI_OPTIONS,
    "metropolis": _CHAIN_OPTIONS,
    "hmc": (*_CHAIN_OPTIONS, "leapfrog_steps"),
    "nuts": _CHAIN_OPTIONS,
    "exact": ("resolution",),
}


_count = partial(as_count, most=MOST_REPEATS)


def _start(value: Any, name: str) -> Floats:
    if np.any(np.abs(start := as_finite(value, name)) > 1e100):
        raise InputError(f"{name} must lie between -1e100 and 1e100.")
    return start


_CHECKS: dict[str, Callable[[Any, str], Any]] = {
    **dict.fromkeys(("steps", "samples", "chains", "draws", "thin", "leapfrog_steps"), _count),
    **dict.fromkeys(("learning_rate", "step_size"), as_positive),
    "warmup": partial(_count, least=0),
    "start": _start,
    "optimiser": partial(as_choice, choices=("newton", "gradient")),
    "resolution": partial(as_choice, choices=("fine", "quick")),
}


@dataclass(eq=False)
class Model:
    """Features, data and a prior, ready for any method. Most methods start from the same Laplace fit."""

    features: Features
    problem: Problem
    _laplace: Laplace | None = None

    @classmethod
    def build(cls, features: Features, X: Floats, y: Floats, prior_sd: float) -> "Model":
        return cls(features, make_problem(features(X), y, prior_sd))

    @property
    def laplace(self) -> Laplace:
        if self._laplace is None:
            self._laplace = laplace(self.problem)
        return self._laplace

    def fit(self, method: str, seed: int = 0, **options: Any) -> Fit:
        """Run a method with options that are already known to be valid."""
        if method == "map":
            return self._map(**options)
        if method == "laplace":
            q, log_evidence, path = self.laplace
            return Fit(method, self.features, q, path_warnings(path), log_evidence, details=path)
        if method == "exact":
            grid = exact.exact(self.problem, self.laplace.q, **options)
            return Fit(method, self.features, grid.posterior, exact.grid_warnings(grid), grid.log_evidence)
        if method in mcmc.SAMPLERS:
            return self._sample(mcmc.Plan(method, seed=seed, **options))
        return self._variational(method, seed, options)

    def _map(
        self,
        optimiser: str | None = None,
        learning_rate: float | None = None,
        steps: int = 200,
        start: Floats | None = None,
    ) -> Fit:
        start = np.zeros(self.problem.size) if start is None else start
        if optimiser == "newton" and learning_rate is not None:
            raise InputError('Newton\'s method has no learning_rate. Use optimiser="gradient".')
        if optimiser == "gradient" or learning_rate is not None:
            path = gradient_descent(self.problem, start, learning_rate, steps)
        else:
            path = newton(self.problem, start, steps)
            if path.outcome == "unfinished" and len(path.loss) <= steps:  # H could not be inverted.
                far = "Newton's method found no curvature this far from the mode. Start nearer to zero."
                raise InputError(far if start.any() else COLLINEAR)
        point = Gaussian(path.weights[-1], np.zeros((len(start), len(start))))
        return Fit("map", self.features, point, path_warnings(path), details=path)

    def _variational(self, method: str, seed: int, options: dict[str, Any]) -> Fit:
        diagonal = method == "vi-diag"
        history, converged = elbo.maximise_elbo(self.problem, self.laplace.q, diagonal)
        reached = best = float(history.elbo[-1])
        warnings = [] if converged else ["VI stopped short of the best ELBO. Try a narrower prior."]
        if options:
            history = variational.stochastic_vi(self.problem, diagonal, seed, **options)
            reached = elbo.elbo(history.q(), self.problem)
            blew_up = len(history.kl) <= options.get("steps", variational.STEPS)
            warnings = variational.shortfall_warnings(reached, best, blew_up)
        return Fit(method, self.features, history.q(), warnings, elbo=reached, details=history)

    def _sample(self, plan: mcmc.Plan) -> Fit:
        chains = mcmc.sample(self.problem, self.laplace.q, plan)
        posterior = Particles.equal(chains.draws.reshape(-1, self.problem.size))
        warnings = mcmc.chain_warnings(chains)
        return Fit(plan.sampler, self.features, posterior, warnings, draws=chains.draws, details=chains)


def fit(
    X: ArrayLike,
    y: ArrayLike,
    method: str,
    prior_sd: float = 1.0,
    intercept: bool = True,
    features: str = "linear",
    seed: int = 0,
    **options: Any,
) -> Fit:
    """Fit logistic regression with the prior w ~ N(0, prior_sd² I).

    `method` is "map", "laplace", "vi-diag", "vi-full", "metropolis", "hmc", "nuts" or "exact". X has a row
    for each point and is never rescaled; y holds 0/1 labels or probabilities. With no options, each method
    tunes itself. Anything that should stop you trusting the result is in its `warnings`.
    """
    as_choice(method, "method", OPTIONS)
    inputs, labels = as_inputs(X), as_probabilities(y, "y")
    if len(inputs) != len(labels):
        raise InputError(f"X has {len(inputs)} rows but y has {len(labels)} labels.")
    prior_sd = as_positive(prior_sd, "prior_sd", infinite=method == "map")
    if not 1e-100 < prior_sd < 1e100 and prior_sd != np.inf:
        raise InputError(f"prior_sd must lie between 1e-100 and 1e100, but it is {prior_sd:g}.")
    if not (isinstance(intercept, int | np.bool_ | np.integer) and intercept in (0, 1)):
        raise InputError(f"intercept must be True or False, but it is {intercept!r}.")
    phi = Features.for_inputs(inputs, features, bool(intercept))

    for name in options:
        if name not in OPTIONS[method]:
            allowed = ", ".join(OPTIONS[method]) or "none"
            raise InputError(f'"{method}" has no option {name!r}. Its options are: {allowed}.')
    checked = {name: _CHECKS[name](value, name) for name, value in options.items() if value is not None}
    shapes = [(phi.size,)] + [(checked.get("chains", 4), phi.size)] * (method in mcmc.SAMPLERS)
    if "start" in checked and checked["start"].shape not in shapes:
        raise InputError(f"start must have shape {shapes[0]}, but its shape is {checked['start'].shape}.")
    return Model.build(phi, inputs, labels, prior_sd).fit(method, as_count(seed, "seed", least=0), **checked)
