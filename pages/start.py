"""The start page: one live picture of what the app does."""

import numpy as np

from bayeslab.app.figures import palette
from bayeslab.app.figures.spec import path
from bayeslab.app.figures.weight_space import WeightSpace
from bayeslab.app.lab import Lab
from bayeslab.app.page import TRENDS, Answer, Page, Question, Shown, View, count, show, trend
from bayeslab.app.takeaway.script import say, script, tuned_call
from bayeslab.inference import exact
from bayeslab.inference.laplace import laplace as laplace_fit
from bayeslab.model import Model

from . import notation
from .pictures import Pictures, editing


def no_points(lab: Lab) -> Shown:
    draw = Pictures(lab)
    alt = "No points yet, so every input has probability one half."
    inputs = draw.data.figure("Data space", draw.points(), alt, touch=editing(lab.data, lab.settings))
    space = WeightSpace(lab.weight_names, lab.pair, None, "", lab.prior, draw.hold)
    rings = [space.gaussian(lab.prior, palette.GREY, "Prior: 50, 90, 99%")]
    weights = space.figure("Weight space", rings, "The prior: circles around zero.")
    caption = (
        "With no points, the posterior is the prior. **Click in data space** to add a point of the chosen "
        "class."
    )
    return Shown([inputs, weights], caption, numbers={"points": 0})


def live(lab: Lab) -> Shown:
    if not len(lab.data.train.y):
        return no_points(lab)
    draw, name = Pictures(lab), "exact" if lab.has_truth else "laplace"
    fit, laplace, diagonal = lab.tuned(name), lab.tuned("laplace"), lab.tuned("vi-diag")
    shading = draw.data.shading(draw.moments(fit.posterior)[0], palette.PROBABILITY, (0, 1), "P(y=1)")
    boundary = path(draw.data.boundary(laplace.mean), palette.METHODS["map"], "MAP boundary")
    points = count(len(lab.data.train.y), "point")
    alt = f"{points} in two classes, over the probability of class 1."
    inputs = draw.data.figure(
        "Data space", [shading, boundary, *draw.points()], alt, touch=editing(lab.data, lab.settings)
    )
    space = draw.uncrowded
    traces = [
        *space.posterior(),
        space.gaussian(laplace.gaussian, palette.METHODS["laplace"], "Laplace"),
        space.gaussian(diagonal.gaussian, palette.METHODS["vi-diag"], "VI diagonal", dash="dot"),
        space.mode(laplace.mean),
    ]
    weights = space.figure(
        "Weight space", traces, "The posterior over the weights, and three approximations to it."
    )
    act = (
        "A table's rows cannot be edited here."
        if lab.data.from_table
        else "**Click to add a point, or drag one.**"
    )
    truth = "grey is the true posterior, and the colours are" if lab.has_truth else "the colours are"
    caption = f"{act} In weight space, {truth} what three methods make of these {points}."
    numbers = {"points": len(lab.data.train.y), "MAP weights": laplace.mean}
    return Shown([inputs, weights], caption, numbers=numbers, warnings=fit.warnings)


def _narrower_prior(lab: Lab) -> Answer:
    tight = lab.but(prior_sd=lab.settings.prior_sd / 4)
    now, then = (float(np.linalg.norm(each.tuned("map").mean)) for each in (lab, tight))
    why = (
        f"It goes from {show(now)} to {show(then)}. The prior pulls towards zero, and a narrow one pulls "
        "harder."
    )
    return Answer(trend(now, then), why)


def _half_the_points(lab: Lab) -> Answer:
    half = lab.first(max(1, len(lab.data.train.y) // 2))
    now, then = (float(np.sqrt(np.trace(laplace_fit(each).q.cov) / lab.size)) for each in (lab.problem, half))
    why = (
        f"The weights' typical sd goes from {show(now)} to {show(then)}. Each point counts against some "
        "weights."
    )
    return Answer(trend(now, then), why)


def _script(lab: Lab) -> str:
    return script(lab, "the start page", [say("MAP weights", f"{tuned_call(lab, 'map')}.mean")])


LIVE = View("live", "Live", live, formula=(notation.POSTERIOR,), code=(Model.log_joint, exact.integrate))
_ABOUT = (
    "A lecture on Bayesian classification that you can touch. With two or three weights the true posterior "
    "can be computed, so every approximation is drawn over the truth, and scored against it."
)
PAGE = Page(
    "",
    "Start",
    (LIVE,),
    (
        Question(
            "Divide the prior sd by four. What happens to the length of the MAP weights?",
            TRENDS,
            _narrower_prior,
        ),
        Question(
            "Keep only half of the points. What happens to the posterior's width?", TRENDS, _half_the_points
        ),
    ),
    _script,
    about=_ABOUT,
)
