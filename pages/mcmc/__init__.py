"""The MCMC page: chains that wander over the posterior, and how to tell whether to trust them."""

from bayeslab.app.page import Page

from . import chains, common, moves, race

VIEWS = chains.CHAINS, moves.VIEW, race.VIEW, chains.DIAGNOSTICS, chains.PREDICTIONS
PAGE = Page("mcmc", "MCMC", VIEWS, controls=common.CONTROLS | race.CONTROLS)
