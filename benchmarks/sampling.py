"""Effective NUTS draws a second on new data, against nutpie and NumPyro. Compiling is not timed."""

import time
from collections.abc import Callable, Iterator

import numpy as np

import bayeslab as bl
from benchmarks.common import Bench, Row, judge

POINTS, CHAINS, WARMUP, DRAWS = 100, 4, 300, 1000
Sampler = Callable[[np.ndarray, np.ndarray, int], np.ndarray]  # X, y, seed → (chains, draws, weights)


def design(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(X)), X])


def ours(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    return bl.fit(X, y, "nuts", seed=seed, chains=CHAINS, warmup=WARMUP, draws=DRAWS).draws


def with_nutpie() -> Sampler:
    """Compiled once, with the data swapped in. It runs its chains on every core."""
    import nutpie
    import pymc as pm

    with pm.Model() as model:
        Phi, labels = pm.Data("Phi", np.zeros((POINTS, 3))), pm.Data("y", np.zeros(POINTS, np.int32))
        pm.Bernoulli("seen", logit_p=Phi @ pm.Normal("w", 0, 1, shape=3), observed=labels)
    compiled = nutpie.compile_pymc_model(model)

    def sample(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
        loaded = compiled.with_data(Phi=design(X), y=y.astype(np.int32))
        options = {"seed": seed, "progress_bar": False, "save_warmup": False}
        return nutpie.sample(loaded, draws=DRAWS, tune=WARMUP, chains=CHAINS, **options).posterior["w"].values

    return sample


def with_numpyro() -> Sampler:
    """The whole run is under one `jit`, without which each call would compile again."""
    import jax
    import numpyro
    from numpyro.distributions import Bernoulli, Normal
    from numpyro.infer import MCMC, NUTS

    def model(Phi: jax.Array, y: jax.Array) -> None:
        numpyro.sample("y", Bernoulli(logits=Phi @ numpyro.sample("w", Normal(0, 1).expand([3]))), obs=y)

    @jax.jit
    def run(Phi: jax.Array, y: jax.Array, seed: int) -> jax.Array:
        def chain(key: jax.Array) -> jax.Array:
            mcmc = MCMC(NUTS(model), num_warmup=WARMUP, num_samples=DRAWS, progress_bar=False)
            mcmc.run(key, Phi, y)
            return mcmc.get_samples()["w"]

        return jax.lax.map(chain, jax.random.split(jax.random.key(seed), CHAINS))

    return lambda X, y, seed: np.asarray(run(design(X), y, seed))


def measure(bench: Bench) -> Iterator[Row]:
    """The least bulk ESS of the three weights, by ArviZ, over wall time. Medians over data sets."""
    import arviz

    bl.runtime.keep_compiled_code()
    samplers = {"BayesLab": ours, "nutpie": with_nutpie(), "NumPyro": with_numpyro()}
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in samplers}
    for seed in range(1 + bench.size(20, 4)):
        X, y = bl.make_data("overlap", POINTS, seed)
        exact = bl.fit(X, y, "exact")
        for name, sample in samplers.items():
            began = time.perf_counter()
            draws = sample(X, y, seed)
            seconds = time.perf_counter() - began
            if np.any(np.abs(draws.mean((0, 1)) - exact.mean) > 0.2 * np.sqrt(np.diag(exact.cov))):
                raise RuntimeError(f"{name} did not sample the posterior of data set {seed}.")
            runs[name].append((min(arviz.ess(draws[..., i]) for i in range(3)) / seconds, seconds))
    medians = {name: np.median(each[1:], axis=0) for name, each in runs.items()}
    rate, seconds = medians.pop("BayesLab")
    for name, (their_rate, their_seconds) in medians.items():
        yield Row(
            f"NUTS effective draws a second, against {name}",
            f"{rate / their_rate:.1f}× ({rate:,.0f} against {their_rate:,.0f}; "
            f"{seconds * 1000:.0f} against {their_seconds * 1000:.0f} ms a fit)",
            judge(rate / their_rate, "≥", 2, 5) if name == "nutpie" else "",
        )
