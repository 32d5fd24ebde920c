"""Evaluation: metrics, scoring rules, calibration and the full-Bayes study."""
