"""The Laplace page: a Gaussian at the mode, what it misses, and what averaging over weights predicts."""

from bayeslab.app.page import Page

from . import average, gaussian, integral, predictions

PAGE = Page(
    "laplace",
    "Laplace",
    (*gaussian.VIEWS, average.VIEW, predictions.SURFACES, *integral.VIEWS, predictions.CONTOURS),
)
