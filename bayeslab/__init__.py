"""Bayesian logistic regression by MAP, Laplace, variational inference, MCMC and exact quadrature."""

from bayeslab import runtime

runtime.configure()  # Before anything below makes a JAX array.

from bayeslab.data.generators import make_data
from bayeslab.data.tables import read_table
from bayeslab.errors import InputError
from bayeslab.evaluation.calibration import ece, fit_temperature, reliability
from bayeslab.evaluation.classification import classification_report
from bayeslab.evaluation.scores import absolute_loss, brier, log_loss, rmse, spherical_loss
from bayeslab.fitting import fit
from bayeslab.inference.diagnostics import diagnose
from bayeslab.study.experiment import full_bayes_study

__all__ = [
    "InputError",
    "absolute_loss",
    "brier",
    "classification_report",
    "diagnose",
    "ece",
    "fit",
    "fit_temperature",
    "full_bayes_study",
    "log_loss",
    "make_data",
    "read_table",
    "reliability",
    "rmse",
    "spherical_loss",
]
