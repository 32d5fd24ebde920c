"""Experiments after Bob Carpenter's note on full Bayes against point estimates (2019).

simulation   the settings, and the data sets that they give
experiment   one repeat: fit every method to one data set, and score it
averaging    one data set, draw by draw
sweep        the appendix's grid of N, K and ρ
rules        scoring rules as curves
labels       probabilistic labels
note         the figures that the note prints
jobs         long work for a server, run in a child process
"""
