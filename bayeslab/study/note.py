"""Figures printed in Bob Carpenter's note of April 2019. They are his, and nothing here computes with them.

Each comes from a single simulated data set, so it has no error bar. What the note calls "VB" is the exact
posterior mean plugged in, and is named "posterior-mean" here.
"""

from bayeslab.study.simulation import Scenario

METHODS = ("bayes", "map", "posterior-mean")

SCENARIO = Scenario(n=200, k=50, rho=0.9, n_test=500, true_sd=0.5, prior_sd=2.0)
SCORES = {
    "log_loss": {"bayes": 0.27, "map": 0.33, "posterior-mean": 0.45},
    "rmse": {"bayes": 0.28, "map": 0.30, "posterior-mean": 0.31},
}

# Totals over the 500 test points: the mean of the single draws' log losses, and the loss of their mean.
MEAN_DRAW_LOG_LOSS = 294.53
BAYES_LOG_LOSS = 133.26

# α, β₁ and β₂ in the experiment on probabilistic labels.
COEFFICIENTS = {"truth": (0.14, 0.12, 0.32), "soft": (0.15, 0.22, 0.28), "sampled": (-0.30, 0.99, 2.46)}

# Appendix A. (N, K, ρ) → log loss, RMSE and absolute loss, each in the order of METHODS.
_APPENDIX = {
    (8, 2, 0.0): ((0.89, 0.92, 1.06), (0.57, 0.57, 0.59), (0.51, 0.50, 0.51)),
    (8, 2, 0.9): ((0.82, 0.90, 1.06), (0.51, 0.51, 0.52), (0.39, 0.39, 0.37)),
    (8, 8, 0.0): ((0.66, 0.88, 0.92), (0.48, 0.54, 0.53), (0.43, 0.44, 0.41)),
    (8, 8, 0.9): ((0.99, 1.37, 1.57), (0.61, 0.66, 0.67), (0.57, 0.58, 0.59)),
    (32, 2, 0.0): ((0.71, 0.71, 0.72), (0.51, 0.51, 0.51), (0.46, 0.46, 0.46)),
    (32, 2, 0.9): ((0.63, 0.63, 0.63), (0.47, 0.47, 0.47), (0.43, 0.43, 0.42)),
    (32, 8, 0.0): ((1.02, 1.09, 1.27), (0.60, 0.61, 0.64), (0.54, 0.54, 0.55)),
    (32, 8, 0.9): ((0.72, 0.73, 0.75), (0.51, 0.51, 0.52), (0.49, 0.49, 0.48)),
    (32, 32, 0.0): ((0.65, 1.01, 1.76), (0.47, 0.52, 0.55), (0.40, 0.36, 0.35)),
    (32, 32, 0.9): ((0.59, 0.76, 0.98), (0.45, 0.49, 0.50), (0.35, 0.34, 0.31)),
    (128, 2, 0.0): ((0.60, 0.60, 0.60), (0.45, 0.45, 0.45), (0.42, 0.42, 0.42)),
    (128, 2, 0.9): ((0.54, 0.54, 0.54), (0.43, 0.43, 0.43), (0.37, 0.37, 0.37)),
    (128, 8, 0.0): ((0.44, 0.44, 0.44), (0.38, 0.38, 0.38), (0.29, 0.29, 0.28)),
    (128, 8, 0.9): ((0.67, 0.68, 0.69), (0.47, 0.47, 0.47), (0.38, 0.38, 0.37)),
    (128, 32, 0.0): ((0.88, 1.10, 1.49), (0.50, 0.51, 0.52), (0.32, 0.32, 0.31)),
    (128, 32, 0.9): ((0.50, 0.54, 0.61), (0.37, 0.38, 0.38), (0.24, 0.23, 0.21)),
    (128, 128, 0.0): ((0.53, 0.76, 2.20), (0.42, 0.44, 0.47), (0.35, 0.26, 0.24)),
    (128, 128, 0.9): ((0.35, 0.44, 0.90), (0.33, 0.33, 0.35), (0.22, 0.17, 0.15)),
    (512, 2, 0.0): ((0.64, 0.64, 0.65), (0.47, 0.47, 0.47), (0.42, 0.42, 0.42)),
    (512, 2, 0.9): ((0.70, 0.70, 0.70), (0.50, 0.50, 0.50), (0.49, 0.49, 0.49)),
    (512, 8, 0.0): ((0.50, 0.50, 0.50), (0.41, 0.41, 0.41), (0.33, 0.33, 0.33)),
    (512, 8, 0.9): ((0.47, 0.47, 0.47), (0.39, 0.39, 0.39), (0.32, 0.32, 0.32)),
    (512, 32, 0.0): ((0.42, 0.42, 0.44), (0.37, 0.37, 0.37), (0.23, 0.23, 0.23)),
    (512, 32, 0.9): ((0.37, 0.37, 0.38), (0.35, 0.35, 0.36), (0.24, 0.24, 0.23)),
    (512, 128, 0.0): ((0.41, 0.61, 1.02), (0.36, 0.39, 0.39), (0.20, 0.19, 0.18)),
    (512, 128, 0.9): ((0.67, 0.90, 1.22), (0.42, 0.45, 0.45), (0.24, 0.25, 0.24)),
}
APPENDIX = {
    cell: {
        score: dict(zip(METHODS, values, strict=True))
        for score, values in zip(("log_loss", "rmse", "absolute_loss"), row, strict=True)
    }
    for cell, row in _APPENDIX.items()
}


def printed(scenario: Scenario) -> dict[str, dict[str, float]]:
    """Score → method → the note's figure for this scenario, if any, whatever the test size and seed."""
    if (scenario.true_sd, scenario.prior_sd) != (SCENARIO.true_sd, SCENARIO.prior_sd):
        return {}
    cell = scenario.n, scenario.k, scenario.rho
    return SCORES if cell == (SCENARIO.n, SCENARIO.k, SCENARIO.rho) else APPENDIX.get(cell, {})
