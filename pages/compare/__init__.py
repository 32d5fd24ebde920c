"""The Compare page: every method beside the exact answer, what each costs, and which model to choose."""

from bayeslab.app.page import Page

from . import cost, evidence, maps, posteriors

VIEWS = (
    posteriors.VIEW,
    maps.SURFACES,
    maps.VARIANCES,
    maps.ERRORS,
    cost.SCOREBOARD,
    cost.COST,
    evidence.VIEW,
    maps.UNCERTAINTY,
)
PAGE = Page("compare", "Compare", VIEWS, controls=maps.CONTROLS | cost.CONTROLS)
