"""The Model page: the likelihood, its rivals, the prior, and Bayes' rule."""

from bayeslab.app.page import Page

from . import bayes_rule, by_hand, classifiers, least_squares

PAGE = Page(
    "model",
    "Model",
    (
        by_hand.SIGMOID,
        least_squares.VIEW,
        by_hand.HARD,
        classifiers.VIEW,
        by_hand.LIKELIHOOD,
        *bayes_rule.VIEWS,
    ),
    controls=by_hand.CONTROLS | least_squares.CONTROLS | classifiers.CONTROLS,
)
