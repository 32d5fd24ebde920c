"""Effective NUTS draws a second on new data, against nutpie and NumPyro. Compiling is not timed."""

import time
from collections.abc import Callable, Iterator

import numpy as np

import bayeslab as bl
from benchmarks.common import Bench, Row, judge

POINTS, CHAINS, WARMUP, DRAWS = 100, 4, 300, 1000
Sampler = Callable[[np.ndarray, np.ndarray, int], np.ndarray]  # X, y, seed → (chains, draws, weights)
MODELS = {  # The data set, and what `fit` is told.
    "the default model": ("overlap", {}),
    "a Student-t prior": ("overlap", {"prior": "student-t"}),
    "softmax": ("three-blobs", {"likelihood": "softmax"}),
}


def design(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(X)), X])


def ours(model: dict[str, str]) -> Sampler:
    options = {"chains": CHAINS, "warmup": WARMUP, "draws": DRAWS, **model}
    return lambda X, y, seed: bl.fit(X, y, "nuts", seed=seed, **options).draws


def with_nutpie(ours: dict[str, str]) -> Sampler:
    """Compiled once, with the data swapped in. Like ours, it runs its chains on every core."""
    import nutpie
    import pymc as pm

    with pm.Model() as model:
        Phi, labels = pm.Data("Phi", np.zeros((POINTS, 3))), pm.Data("y", np.zeros(POINTS, np.int32))
        if "likelihood" in ours:
            vectors = pm.Normal("w", 0, 1, shape=9).reshape((3, 3))
            pm.Categorical("seen", logit_p=Phi @ vectors.T, observed=labels)
        else:
            w = pm.StudentT("w", nu=4, sigma=0.5**0.5, shape=3) if ours else pm.Normal("w", 0, 1, shape=3)
            pm.Bernoulli("seen", logit_p=Phi @ w, observed=labels)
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


def compare(bench: Bench, title: str, dataset: str, model: dict[str, str]) -> Iterator[Row]:
    """The least bulk ESS of the weights, by ArviZ, over wall time. Medians over data sets."""
    import arviz

    samplers = {"BayesLab": ours(model), "nutpie": with_nutpie(model)}
    samplers |= {} if model else {"NumPyro": with_numpyro()}
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in samplers}
    for seed in range(1 + (bench.size(8, 2) if model else bench.size(20, 4))):
        X, y = bl.make_data(dataset, POINTS, seed)
        truth = bl.fit(X, y, "vi-full" if "likelihood" in model else "exact", **model)
        for name, sample in samplers.items():
            began = time.perf_counter()
            draws = sample(X, y, seed)
            seconds = time.perf_counter() - began
            if np.any(np.abs(draws.mean((0, 1)) - truth.mean) > 0.2 * np.sqrt(np.diag(truth.cov))):
                raise RuntimeError(f"{name} did not sample the posterior of data set {seed}, with {title}.")
            runs[name].append((min(map(arviz.ess, np.moveaxis(draws, 2, 0))) / seconds, seconds))
    medians = {name: np.median(each[1:], axis=0) for name, each in runs.items()}
    rate, seconds = medians.pop("BayesLab")
    for name, (their_rate, their_seconds) in medians.items():
        yield Row(
            f"NUTS effective draws a second with {title}, against {name}",
            f"{rate / their_rate:.1f}× ({rate:,.0f} against {their_rate:,.0f}; "
            f"{seconds * 1000:.0f} against {their_seconds * 1000:.0f} ms a fit)",
            judge(rate / their_rate, "≥", 3, 6) if name == "nutpie" and not model else "",
        )


def measure(bench: Bench) -> Iterator[Row]:
    bl.runtime.keep_compiled_code()
    for title, (dataset, model) in MODELS.items():
        yield from compare(bench, title, dataset, model)
