"""What each stop of the tour claims, as a condition on its numbers.

`n` holds the stop's numbers, and `at(**changes)` gives them again after the move that the stop asks for.
"""

import numpy as np
from pytest import approx  # noqa: PT013

import bayeslab as bl


def near(a, b, tolerance):
    return abs(a - b) < tolerance


def sd_at_star(n, name):
    return np.sqrt(n[f"{name} variance at x*"])


def turn(v, w):
    """The angle between two weight vectors, in degrees."""
    return np.degrees(np.arccos(v @ w / np.linalg.norm(v) / np.linalg.norm(w)))


def without_the_outlier():
    X, y = bl.make_data("outliers", 20, seed=1)
    kept = np.arange(20) != X[:, 0].argmax()
    assert y[~kept] == 0
    return tuple(zip(*X[kept].T, y[kept].astype(int), strict=True))


ON_THE_POSTERIOR = {"q_x": 3.3, "q_y": 2.4, "q_width": 1.0, "q_height": 1.0}
LESSONS = {
    "classification": lambda n, at: at(separation=0.4)["best accuracy"] < n["best accuracy"] < 0.95,
    "classifiers": lambda n, at: (
        [sum(key.endswith(score) for key in n) for score in ("accuracy", "log loss")] == [5, 2]
    ),
    "linear-regression": lambda n, at: (
        n["output at the far point"] > 1 and n["least-squares turn"] > 10 > 1 > n["our turn"]
    ),
    "any-prior": lambda n, at: (
        n["MAP weights"][1] == 0
        and n["true mean"].min() > 0.3
        and at(prior="normal")["MAP weights"].min() > 0.1
    ),
    "wrong-prior": lambda n, at: (
        n["MAP weights"].max() < 0 and at(prior="student-t")["MAP weights"].min() > 1
    ),
    "average": lambda n, at: (
        n["draws"][0] == 1 and n["draws"][-1] == 500 and near(n["average"][-1], n["limit"], 0.03)
    ),
    "vi-by-hand": lambda n, at: (
        n["ELBO"] < (on := at(**ON_THE_POSTERIOR))["ELBO"] < n["log evidence"]
        and (narrow := at(**ON_THE_POSTERIOR | {"q_width": 0.2, "q_height": 0.2}))["fit"] > on["fit"]
        and narrow["KL"] > on["KL"]
    ),
    "race": lambda n, at: all(
        found["hmc error"] < found["metropolis error"]
        for found in (n, *(at(race_step=step) for step in (0.5, 2.0, 10.0)))
    ),
    "cost": lambda n, at: (
        (many := at(cost_weights=10))["exact log work"]
        > 6 + max(many[f"{name} log work"] for name in ("map", "laplace", "vi-full", "mcmc"))
    ),
    "two-modes": lambda n, at: (
        n["modes"] == 2
        and np.linalg.norm(n["laplace mean"] - n["vi-diag mean"]) > 4
        and at(n=100)["modes"] == 1
    ),
    "evidence": lambda n, at: (
        n["best"][0] == "cubic"
        and at("data", view="splits", features="cubic")["test accuracy"]
        > at("data", view="splits")["test accuracy"] + 0.05
    ),
    "softmax": lambda n, at: (
        n["map P at x*"].max() > 0.9 > n["vi-full P at x*"].max()
        and at(class_n=2000)["map P at x*"] == approx(at(class_n=2000)["vi-full P at x*"], abs=0.01)
    ),
    "penguins": lambda n, at: (
        n["vi-full accuracy"] > 0.95 and max(n["map off NUTS"], n["vi-full off NUTS"]) < 0.01
    ),
    "hard-or-soft": lambda n, at: 0.5 < at(query_x=1.1, query_y=-4.0)["P at x*"] < n["P at x*"] < 0.9,
    "sigmoid": lambda n, at: (
        n["P at x*"] == approx(1 / (1 + np.exp(-1))) and at(w1=2.0, w2=0.5)["P at x*"] > 0.85
    ),
    "likelihood": lambda n, at: at(w1=3.0, w2=2.5)["log likelihood"] > n["log likelihood"] + 10,
    "prior": lambda n, at: (
        n["share of the prior that is sure"] > 0.8
        and at(prior_sd=0.2)["share of the prior that is sure"] < 0.01
    ),
    "bayes-rule": lambda n, at: (
        np.linalg.norm(n["MAP weights"]) < 0.8 * np.linalg.norm(at(prior_sd=10.0)["MAP weights"])
    ),
    "arriving": lambda n, at: n["typical sd"][0] == 3 and n["typical sd"][-1] < 1.5,
    "descent": lambda n, at: n["outcome"] == "converged" and n["steps to arrive"] > 20,
    "rate-too-large": lambda n, at: n["outcome"] == "diverged" and at(rate=0.7)["outcome"] == "converged",
    "rate-too-small": lambda n, at: n["outcome"] == "unfinished" and n["excess loss"] > 5,
    "newton": lambda n, at: n["outcome"] == "converged" and n["steps to arrive"] <= 5,
    "boundary": lambda n, at: n["MAP variance at x*"] == 0 and n["MAP P at x*"] < 0.1,
    "separable": lambda n, at: (
        n["left out"] == 0
        and np.diff(n["length without a prior"]).min() > 0.1
        and np.diff(n["length with the prior"])[-1] == 0
    ),
    "overconfidence": lambda n, at: n["MAP confidence"] > 0.9999 and n["Bayes confidence"] < 0.95,
    "laplace": lambda n, at: n["shift"] > 0.4 and at(n=2000)["shift"] < 0.1,
    "skew": lambda n, at: (
        n["mass beyond the mode"] > 0.7 and at(separation=0.5)["mass beyond the mode"] < 0.55
    ),
    "laplace-predictions": lambda n, at: (
        n["Laplace P at x*"] > 3 * n["MAP P at x*"]
        and near(at(n=2000)["Laplace P at x*"], at(n=2000)["MAP P at x*"], 0.005)
    ),
    "monte-carlo": lambda n, at: near(
        np.polyfit(np.log(n["samples"]), np.log(n["Monte Carlo error"]), 1)[0], -0.5, 0.05
    ),
    "probit": lambda n, at: n["largest difference"] < 0.02 < 0.1 < n["without lambda"],
    "latent": lambda n, at: (
        at(query_x=3.5, query_y=-6.0)["latent sd"] > n["latent sd"]
        and n["Laplace P at x*"] < at(query_x=3.5, query_y=-6.0)["Laplace P at x*"] < 0.5
    ),
    "curved": lambda n, at: n["decisions that differ"] == 0 == at(intercept=True)["decisions that differ"],
    "vi-diagonal": lambda n, at: n["log evidence"] - 0.3 < n["vi-diag ELBO"] < n["log evidence"],
    "vi-full": lambda n, at: at(family="diag")["vi-diag ELBO"] + 0.05 < n["vi-full ELBO"] < n["log evidence"],
    "elbo-gap": lambda n, at: (
        near(n["vi-full gap"], n["vi-full KL"], 1e-3)
        and at(n=2000)["vi-full gap"] < n["vi-full gap"] / 2
        and at(n=2000)["vi-diag gap"] > n["vi-diag gap"]
    ),
    "elbo-noise": lambda n, at: 6 < n["sd"][0] / n["sd"][-1] < 16,
    "mean-field": lambda n, at: (
        n["correlation"] < -0.8 and n["width ratio"] < 0.5 and at(correlation=0.0)["width ratio"] > 0.85
    ),
    "vi-predictions": lambda n, at: (
        sd_at_star(n, "vi-diag") < 0.75 * sd_at_star(at(family="full"), "vi-full")
    ),
    "metropolis": lambda n, at: n["converged"] and 10 < n["accepted"] < 50,
    "step-too-large": lambda n, at: n["acceptance"] < 0.05 and not n["converged"],
    "step-too-small": lambda n, at: (
        n["acceptance"] > 0.95 and n["R-hat"].max() > 2 and at(step_size=1.5)["converged"]
    ),
    "bad-start": lambda n, at: not n["converged"] and n["mean"].sum() < at(warmup=1000)["mean"].sum() - 1,
    "hmc": lambda n, at: n["converged"] and n["accepted"] > 55 and n["longest route"] == 11,
    "divergence": lambda n, at: n["divergences"] > 1000 and at(step_size=0.3)["divergences"] == 0,
    "converged": lambda n, at: (
        n["converged"]
        and not at(draws=50)["converged"]
        and at(sampler="metropolis")["bulk ESS"].max() < n["bulk ESS"].min() / 2
    ),
    "mcmc-predictions": lambda n, at: near(
        n["MCMC P at x*"], at("compare", view="surfaces")["exact P at x*"], 0.02
    ),
    "all-methods": lambda n, at: (
        n["laplace typical sd"] < 0.95 * n["exact typical sd"]
        and at(n=2000)["laplace typical sd"] == approx(at(n=2000)["exact typical sd"], rel=0.005)
    ),
    "errors": lambda n, at: n["map worst error"] > 0.2 > 0.02 > n["mcmc worst error"],
    "scoreboard": lambda n, at: (
        n["map mean error"] > n["laplace mean error"] > n["vi-full mean error"] > n["mcmc mean error"]
    ),
    "outlier": lambda n, at: (
        turn(n["MAP weights"], clean := at(points=without_the_outlier())["MAP weights"]) > 30
        and turn(at(likelihood="robust")["MAP weights"], clean) < 10
    ),
    "features": lambda n, at: (
        len(n["mean"]) == 17
        and at("data", view="splits")["test accuracy"]
        > at("data", view="splits", features="linear")["test accuracy"] + 0.05
    ),
    "variance": lambda n, at: (
        at(approximation="map")["map variance at x*"] == 0
        and n["exact variance at x*"] > 5 * at(query_x=1.0, query_y=1.0)["exact variance at x*"]
    ),
    "two-doubts": lambda n, at: (
        at(n=2000)["doubt"] < n["doubt"] / 20 and at(n=2000)["noise"] > n["noise"] / 2
    ),
    "accuracy": lambda n, at: (
        near(n["map accuracy"], (every := at(all_methods=True))["exact accuracy"], 0.003)
        and n["map log loss"] > every["exact log loss"] + 0.01
        and at(threshold=0.2)["map recall"] > n["map recall"]
        and at(threshold=0.2)["map precision"] < n["map precision"]
    ),
    "fraud": lambda n, at: (
        n["baseline accuracy"] == 0.99
        and near(n["map accuracy"], 0.99, 0.005)
        and at(threshold=0.05)["map accuracy"] < 0.99
        and at(threshold=0.05)["map recall"] > n["map recall"] + 0.5
    ),
    "roc": lambda n, at: n["map AUC"] > 0.95 and at(view="scores")["map precision"] < 0.5,
    "costs": lambda n, at: (
        n["threshold"] == approx(1 / 6) and n["cost at the threshold"] < 0.8 * n["cost at 0.5"]
    ),
    "log-of-mean": lambda n, at: (
        n["log of the mean"] > n["mean of the logs"] + 0.03
        and near(at(n=2000)["log of the mean"], at(n=2000)["mean of the logs"], 0.002)
    ),
    "log-sum-exp": lambda n, at: (
        n["naive"][-1] == -np.inf
        and np.isfinite(n["stable"]).all()
        and n["naive"][30] == approx(n["stable"][30])
    ),
    "reliability": lambda n, at: (
        n["ECE"] > n["chance"] and n["overconfidence"] > 0.03 and at(method="laplace")["ECE"] < n["ECE"]
    ),
    "over-and-under": lambda n, at: (
        len(set(n["accuracy"])) == 1
        and n["overconfidence"][0] < -0.05
        and abs(n["overconfidence"][1]) < 0.03
        and n["overconfidence"][2] > 0.05
    ),
    "choosing-t": lambda n, at: n["ECE"] > 1.2 and near(n["ECE"], n["Log loss"], 0.2),
    "temperature": lambda n, at: (
        n["T"] > 1.5
        and n["ECE after"] < n["ECE before"] / 2
        and n["accuracy"][0] == n["accuracy"][1]
        and at(prior_sd=0.3)["T"] < 1
    ),
    "next-word": lambda n, at: (
        at(temperature=0.1)["probabilities"][0] > 0.99
        and at(temperature=10.0)["choices"] > 5.9 > n["choices"]
    ),
}
