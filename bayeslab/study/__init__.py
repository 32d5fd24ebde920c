"""Experiments after Bob Carpenter's note on full Bayes against point estimates (2019).

simulation   a scenario, and the data sets that it gives
experiment   one repeat: fit every method to one data set, and score it
averaging    one data set, draw by draw
sweep        the appendix's grid of N, K and ρ
rules        scoring rules as curves
labels       probabilistic labels
note         the figures that the note prints
series       a study as repeats that can be run one by one
"""
