"""The page's numbers as a program that uses only the library's public names."""

from bayeslab.app.lab import Lab

from .experiment import score_of

_TEMPLATE = '''"""BayesLab: full Bayes against point estimates. Add --study to run the experiment too."""

import sys

import numpy as np

import bayeslab as bl

n, k, rho, prior_sd, seed = {s.study_n}, {s.k}, {s.rho}, {s.study_prior_sd}, {s.study_seed}
world = dict(rho=rho, n_test={s.n_test}, true_sd={s.true_sd}, prior_sd=prior_sd, seed=seed)

# Averaging: one small data set.
one = bl.full_bayes_study(n={s.small_n}, k={s.small_k}, repeats=1, **world)
for method, label in (("bayes", "Full Bayes"), ("map", "MAP"), ("posterior-mean", "Posterior mean")):
    print(f"{{label}} loss on one data set:", one.log_loss[method][0])

# Proper scores. Against a probability, a score is the expected loss.
phi, forecast = [{s.true_p}], [{s.forecast}]
rules = dict(log=bl.log_loss, square=bl.brier, spherical=bl.spherical_loss, absolute=bl.absolute_loss)
for name, rule in rules.items():
    print(f"{{name}} loss of the truth:", rule(phi, phi))
    print(f"{{name}} loss of your forecast:", rule(phi, forecast))

# Soft labels. Each part of the first data set has its own stream of random numbers.
weights, inputs, coins, noise = (np.random.RandomState([seed, 0, part]) for part in (0, 1, 2, 5))
w = {s.soft_true_sd} * weights.normal(size=k + 1)
covariance = rho ** np.abs(np.subtract.outer(np.arange(k), np.arange(k)))
X = inputs.normal(size=(n, k)) @ np.linalg.cholesky(covariance).T
f = w[0] + X @ w[1:]
soft = 0.5 + 0.5 * np.tanh((f + {s.soft_noise} * noise.normal(size=n)) / 2)  # The sigmoid.
for name, y in dict(soft=soft, sampled=coins.random_sample(n) < soft, thresholded=f > 0).items():
    fit = bl.fit(X, y.astype(float), "map", prior_sd=prior_sd)
    print(f"{{name}} weight error on the first data set:", np.sqrt(np.mean((fit.mean - w) ** 2)))

# The experiment.
if "--study" in sys.argv:
    study = bl.full_bayes_study(n=n, k=k, repeats={s.repeats}, **world)
    for method, values in study.{score}.items():
        print(f"{{method}} {score}:", values.mean())
    for method, gap in study.differences("{score}").items():
        print(f"{{method}} - bayes:", gap.mean)
        print(f"{{method}} - bayes, standard error:", gap.se)
    for warning in study.warnings:
        print(warning, file=sys.stderr)
'''


def script(lab: Lab) -> str:
    return _TEMPLATE.format(s=lab.settings, score=score_of(lab)[0])
