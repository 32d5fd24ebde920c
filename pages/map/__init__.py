"""The MAP page: finding the posterior's mode, and what one point estimate gets wrong."""

from bayeslab.app.page import Page

from . import descent, plug_in

PAGE = Page(
    "map", "MAP", (descent.PATH, plug_in.SURFACE, descent.RUNAWAY, plug_in.FAR), controls=descent.CONTROLS
)
