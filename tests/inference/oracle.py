"""Answers found without the engine: the reference files, and dense quadrature in NumPy and SciPy."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logsumexp

FOLDER = Path(__file__).parents[1] / "reference"
ANSWERS = json.loads((FOLDER / "answers.json").read_text())


class Case(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    prior_sd: float
    intercept: bool
    query: np.ndarray

    def design(self, X):
        return np.column_stack([np.ones(len(X)), X]) if self.intercept else X

    def log_joint(self, W):
        f, sd = W @ self.design(self.X).T, self.prior_sd
        prior = -0.5 * (W / sd) ** 2 - np.log(sd * np.sqrt(2 * np.pi))
        return log_expit(f) @ np.ones(len(self.y)) - f @ (1 - self.y) + prior.sum(axis=-1)


def _cases():
    cases = {}
    for name, answer in ANSWERS.items():
        table = np.loadtxt(FOLDER / f"{name}.csv", delimiter=",", skiprows=1)
        query = np.array(answer["query"], float)
        cases[name] = Case(table[:, :2], table[:, 2], answer["prior_sd"], answer["intercept"], query)
    X, y, _, _, query = cases["overlap"]
    X, y, shift, scale = X[::3], y[::3], np.array([170.0, -60.0]), np.array([1e4, 1e-3])
    soft = expit(0.3 + X @ [1.0, -0.5])
    return cases | {
        "uncentred": Case(X + shift, y, 2.0, True, query + shift),
        "scales": Case(X * scale, y, 1.0, True, query * scale),
        "one-class": Case(X[::2], np.ones(17), 3.0, True, query),
        "one-class-uncentred": Case(X[::2] + 5, np.zeros(17), 2.0, False, query),
        "soft-labels": Case(X, soft, 2.0, True, query),
        "one-weight": Case(X[:, :1], y, 5.0, False, query[:, :1]),
    }


CASES = _cases()


def _laplace(case):
    Phi = case.design(case.X)
    w, prior = np.zeros(Phi.shape[1]), np.eye(Phi.shape[1]) / case.prior_sd**2
    for _ in range(200):  # Half steps of Newton's method.
        p = expit(Phi @ w)
        cov = np.linalg.inv(Phi.T @ (Phi * (p * (1 - p))[:, None]) + prior)
        w = w + cov @ (Phi.T @ (case.y - p) - prior @ w) / 2
    return w, cov, case.log_joint(w) + np.linalg.slogdet(2 * np.pi * cov)[1] / 2


def _exact(case, mean, cov):
    """The rectangle rule on a cube of ±9 sd, moved twice onto the moments that it finds."""
    size = len(mean)
    for side in (21, 21, (4001, 401, 71)[size - 1]):
        ticks, L = np.linspace(-9, 9, side), np.linalg.cholesky(cov)
        W = mean + np.stack(np.meshgrid(*[ticks] * size), axis=-1).reshape(-1, size) @ L.T
        logs = np.concatenate([case.log_joint(part) for part in np.array_split(W, 100)])
        mass = np.exp(logs - logsumexp(logs))
        mean = mass @ W
        cov = ((W - mean).T * mass) @ (W - mean)
    p = expit(W @ case.design(case.query).T)
    log_evidence = logsumexp(logs) + size * np.log(ticks[1] - ticks[0]) + np.log(np.diag(L)).sum()
    moments = {"predict": mass @ p, "predict_var": mass @ (p - mass @ p) ** 2}
    return {"mean": mean, "cov": cov, "log_evidence": log_evidence, **moments}


def elbo(case, mean, L):
    """E[log p(y, w)] plus the entropy, with each latent integrated on an even grid."""
    Phi, z, sd = case.design(case.X), np.linspace(-8, 8, 401), case.prior_sd
    f = (Phi @ mean)[:, None] + np.linalg.norm(Phi @ L, axis=1)[:, None] * z
    density = np.exp(-(z**2) / 2)
    fit = (log_expit(f) - (1 - case.y)[:, None] * f).sum(axis=0) @ density / density.sum()
    prior = -(mean @ mean + np.sum(L**2)) / (2 * sd**2) - len(mean) * np.log(sd)
    return fit + prior + len(mean) / 2 + np.linalg.slogdet(L)[1]


def _best_elbo(case, mean, cov, diagonal):
    size, whiten = len(mean), np.linalg.cholesky(cov)
    start = np.diag(np.diag(np.linalg.inv(cov)) ** -0.5) if diagonal else whiten

    def loss(v):
        factor = np.diag(np.exp(v[size : 2 * size]))
        factor[np.tril_indices(size, -1)] = 0 if diagonal else v[2 * size :]
        return -elbo(case, mean + whiten @ v[:size], start @ factor)

    return -minimize(loss, np.zeros(2 * size + (0 if diagonal else size * (size - 1) // 2)), tol=1e-4).fun


def solve(case):
    """The entries of answers.json, for any case with up to three weights."""
    mode, cov, log_evidence = _laplace(case)
    Phi = case.design(case.query)
    probit = expit(Phi @ mode / np.sqrt(1 + np.pi / 8 * np.sum(Phi @ cov * Phi, axis=1)))
    return {
        "map": {"mean": mode, "predict": expit(Phi @ mode)},
        "laplace": {"cov": cov, "log_evidence": log_evidence, "predict_probit": probit},
        "vi-diag": {"elbo": _best_elbo(case, mode, cov, diagonal=True)},
        "vi-full": {"elbo": _best_elbo(case, mode, cov, diagonal=False)},
        "exact": _exact(case, mode, cov),
    }


@cache
def answer(name):
    return ANSWERS[name] if name in ANSWERS else solve(CASES[name])
