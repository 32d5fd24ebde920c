"""BayesLab."""
