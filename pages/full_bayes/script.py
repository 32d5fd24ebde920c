"""Each view's numbers as a program that uses only the library's public names."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from bayeslab.app.takeaway.script import arguments, header
from bayeslab.study.simulation import Scenario

SIMULATE = '''
def simulate(repeat, n, k, rho, n_test, true_sd, seed, **_):
    """The true weights, both sets of inputs, a coin for each label, and noise for its log odds."""
    streams = (np.random.RandomState([seed, repeat, part]) for part in range(6))
    weights, inputs, coins, test_inputs, _, noise = streams
    L = np.linalg.cholesky(rho ** np.abs(np.subtract.outer(np.arange(k), np.arange(k))))
    w = true_sd * weights.normal(size=k + 1)
    X, X_test = inputs.normal(size=(n, k)) @ L.T, test_inputs.normal(size=(n_test, k)) @ L.T
    return w, X, X_test, coins.random_sample(n), noise.normal(size=n)


def sigmoid(f):
    return 0.5 + 0.5 * np.tanh(f / 2)

'''


def program(title: str, body: str, scenario: Scenario | None = None, **values: Any) -> Callable[[], str]:
    """`body`, after a line that sets `scenario` and one for each of `values`."""

    def write() -> str:
        given: Mapping[str, str] = {name: repr(value) for name, value in values.items()}
        if scenario:
            given = {"scenario": f"dict({arguments(asdict(scenario))})", **given}
        return "\n".join([*header(title), *(f"{name} = {text}" for name, text in given.items()), body])

    return write
