"""The VI page: a Gaussian q, moved and stretched until its ELBO is as high as it can be."""

from bayeslab.app.page import Page

from . import best, by_hand, climb, common

VIEWS = climb.FIT, by_hand.VIEW, best.GAP, climb.NOISE, best.SHRINK, best.PREDICTIONS
PAGE = Page("vi", "VI", VIEWS, controls=common.CONTROLS | by_hand.CONTROLS)
