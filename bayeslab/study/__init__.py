"""Experiments after Bob Carpenter's "For Probabilistic Prediction, Full Bayes is Better than Point Estimators".

simulation   the settings, and the data sets that they give
experiment   one repeat: fit every method to one data set, and score it
averaging    one data set, draw by draw
sweep        the appendix's grid of N, K and ρ
rules        scoring rules as curves
labels       probabilistic labels
note         the figures that the note prints
jobs         long work for a server, run in a child process
"""
