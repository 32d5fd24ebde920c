"""The Compare page: every method on the same axes and colour scales, beside the exact answer."""

from collections.abc import Callable

import numpy as np

from bayeslab.app.analysis.predictions import split_uncertainty, thinned
from bayeslab.app.figures import palette
from bayeslab.app.figures.spec import (
    Figure,
    around,
    axis,
    categories,
    dots,
    figure,
    line,
    marks,
    small_multiples,
    table,
)
from bayeslab.app.lab import Lab
from bayeslab.app.page import Answer, Page, Question, Shown, View, show, small
from bayeslab.app.takeaway.script import say, script, star_lines, star_numbers, tuned_call
from bayeslab.evaluation import scores
from bayeslab.inference import exact
from bayeslab.posterior import Gaussian

from . import notation
from .pictures import Pictures

APPROXIMATIONS = ("map", "laplace", "vi-diag", "vi-full", "mcmc")
_ROWS = (0.72, 0.72)


def all_warnings(lab: Lab) -> list[str]:
    return [f"{lab.label(name)}: {warning}" for name in lab.methods for warning in lab.tuned(name).warnings]


def _two_rows(lab: Lab, last: str = "") -> str:
    """A cell for each method, and perhaps a tall one beside them."""
    letter = "abcdefg"[len(lab.methods)] if last else ""
    return f"abc{letter}/de{'f' if lab.has_truth else '.'}{letter}"


def posteriors(lab: Lab) -> Shown:
    space, panels, widths = Pictures(lab).weights, [], {}
    for name in lab.methods:
        fit, colour, label = lab.tuned(name), palette.METHODS[name], lab.label(name)
        if name == "map":
            own = space.mode(fit.mean, None)
        elif isinstance(fit.posterior, Gaussian):
            own = space.gaussian(fit.posterior, colour, None)
        elif name == "mcmc":
            own = marks(space.of(fit.posterior.W[::10]), colour, size=3)
        else:
            own = marks(space.of(fit.mean), colour, symbol="cross", size=10)
        widths[name] = float(np.sqrt(np.trace(fit.cov) / lab.size))
        alt = f"The posterior by {label}. The weights' typical sd is {show(widths[name])}."
        panels.append(
            space.figure(f"{label}: sd {show(widths[name])}", [*space.posterior(named=False), own], alt)
        )
    caption = (
        "MAP keeps a point. Laplace and VI keep a Gaussian, at the mode or over the bulk. MCMC keeps draws, "
        "of any shape."
    )
    caption += " Grey is the true posterior: 50, 90 and 99% of its mass." if lab.has_truth else ""
    numbers = {f"{name} typical sd": width for name, width in widths.items()}
    return Shown(panels, caption, _two_rows(lab), _ROWS, numbers, all_warnings(lab))


def _with_spread(lab: Lab, draw: Pictures, panels: list[Figure], caption: str, numbers: dict) -> Shown:
    panels = small_multiples(panels, map(lab.label, lab.methods))
    spread = draw.spread_at_star({name: lab.tuned(name).posterior for name in lab.methods})
    for name in lab.methods:
        numbers |= star_numbers(name, *draw.at_star(lab.tuned(name).posterior))
    return Shown([*panels, spread], caption, _two_rows(lab, "spread"), _ROWS, numbers, all_warnings(lab))


def surfaces(lab: Lab) -> Shown:
    draw = Pictures(lab)
    panels = [draw.surface(name, lab.tuned(name).posterior, named=False) for name in lab.methods]
    at_star = [draw.at_star(lab.tuned(name).posterior)[0] for name in lab.methods]
    caption = (
        f"Drag x★ in any panel. There the methods' probabilities run from **{show(min(at_star))}** to "
        f"**{show(max(at_star))}**. Try it among the points, and then far from them."
    )
    return _with_spread(lab, draw, panels, caption, {})


def variances(lab: Lab) -> Shown:
    draw = Pictures(lab)
    panels = [draw.variance_map(name, lab.tuned(name).posterior) for name in lab.methods]
    caption = (
        "Colour shows where the weights that a method finds plausible disagree about P(y=1). MAP has one "
        "set of weights, so its map is blank."
    )
    return _with_spread(lab, draw, panels, caption, {})


def _errors(lab: Lab) -> dict[str, np.ndarray]:
    """Each method's probability minus the true posterior's, over data space."""

    def compute() -> list[np.ndarray]:
        Phi = Pictures(lab).data.Phi
        p = [
            lab.moments(thinned(lab.tuned(name).posterior, 4000), Phi)[0]
            for name in ("exact", *APPROXIMATIONS)
        ]
        return [each - p[0] for each in p[1:]]

    return dict(zip(APPROXIMATIONS, lab.remember("errors", compute), strict=True))


def error_maps(lab: Lab) -> Shown:
    lab.require_truth()
    draw, errors, panels = Pictures(lab), _errors(lab), []
    worst = {name: float(np.abs(error).max()) for name, error in errors.items()}
    reach = next(limit for limit in (0.02, 0.05, 0.1, 0.2, 0.5, 1) if limit >= 0.3 * max(worst.values()))
    for name, error in errors.items():
        shading = draw.data.shading(error, palette.ERROR, (-reach, reach), "error")
        alt = f"The error of {lab.label(name)} in P(y=1), which reaches {show(worst[name], 3)}."
        panels.append(
            draw.with_star(f"{lab.label(name)}: up to {show(worst[name], 3)}", [shading], alt, named=False)
        )
    panels = small_multiples(panels, [panel["layout"]["title"]["text"] for panel in panels])
    panels.append(draw.spread_at_star({name: lab.tuned(name).posterior for name in lab.methods}))
    best, last = min(worst, key=worst.__getitem__), max(worst, key=worst.__getitem__)
    caption = (
        "Each method's P(y=1) minus the true posterior's: blue is too high and orange too low. "
        f"**{lab.label(last)}** strays furthest, and **{lab.label(best)}** least."
    )
    numbers = {f"{name} worst error": value for name, value in worst.items()}
    return Shown(panels, caption, "abc/def", _ROWS, numbers, all_warnings(lab))


def _log_loss(lab: Lab, name: str) -> float:
    return scores.log_loss_from_logits(lab.data.test.y, lab.test_logits(name))


def scoreboard(lab: Lab) -> Shown:
    names, labels = lab.methods, [lab.label(name) for name in lab.methods]
    colours, losses = [palette.METHODS[name] for name in names], [_log_loss(lab, name) for name in names]
    cost = [1000 * lab.seconds(name) for name in names]
    errors = (
        {name: float(np.abs(error).mean()) for name, error in _errors(lab).items()} if lab.has_truth else {}
    )
    rows = [
        [label, small(errors[name]) if name in errors else "–", show(loss, 4), f"{small(ms)} ms"]
        for name, label, loss, ms in zip(names, labels, losses, cost, strict=True)
    ]
    best = [[int(np.argmin(losses)), 2], [int(np.argmin(cost)), 3]]
    best += [[int(np.argmin(list(errors.values()))), 1]] if errors else []
    head = [
        "Method",
        "Mean error in P(y=1), against the truth",
        "Test log loss",
        "Time for one fit, measured now",
    ]
    height = [max(errors[name], 1e-5) for name in errors] or losses
    traces = [
        dots([ms], [value], colour, label, size=16)
        for ms, value, colour, label in zip(cost, height, colours, labels, strict=False)
    ]
    y = (
        axis("mean error in P(y=1)", (min(height) / 3, max(height) * 3), log=True)
        if errors
        else axis("test log loss", around(losses, margin=0.2))
    )
    trade = figure(
        "Error against cost",
        traces,
        axis("milliseconds", (min(cost) / 3, max(cost) * 3), log=True),
        y,
        "Each method's error and cost, as in the table.",
    )
    traces = [
        line([-0.6, len(names)], [losses[-1]] * 2, colours[-1], width=1, dash="dash"),
        dots(range(len(names)), losses, colours, size=16),
    ]
    y = axis("test log loss", around(losses, margin=0.2))
    loss = figure(
        "Predicting new points",
        traces,
        categories("method", labels),
        y,
        "Each method's test log loss, as in the table.",
    )
    luck = "" if names[best[0][0]] in ("exact", "mcmc") else ", which a rough method can win by luck"
    caption = (
        f"**{labels[best[0][0]]}** has the lowest log loss on this test set{luck}. Times are for these few "
        "weights: Laplace's grows as D³, and a grid's exponentially."
    )
    numbers = {f"{name} log loss": value for name, value in zip(names, losses, strict=True)}
    numbers |= {f"{name} mean error": value for name, value in errors.items()}
    panels = [trade, loss, table("", head, rows, colours=colours, best=best)]
    return Shown(panels, caption, "ab/cc", (0.72, 0), numbers, all_warnings(lab) + lab.held_out_warnings)


def uncertainty(lab: Lab) -> Shown:
    draw, name = Pictures(lab), "exact" if lab.has_truth else "mcmc"
    posterior = lab.tuned(name).posterior
    doubt, noise = split_uncertainty(*draw.moments(posterior))
    at_star = [float(part[0]) for part in split_uncertainty(*lab.moments(posterior, draw.phi_star))]
    parts = {
        "All the uncertainty": (doubt + noise, sum(at_star)),
        "= what more data would remove": (doubt, at_star[0]),
        "+ what they would not": (noise, at_star[1]),
    }
    panels = [
        draw.with_star(
            title,
            [draw.data.shading(values, palette.SPREAD, (0, 0.25), "variance")],
            f"At the query point it is {show(star, 3)}.",
            named=False,
        )
        for title, (values, star) in parts.items()
    ]
    caption = (
        f"At x★ the label's variance is **{show(sum(at_star), 3)}**: **{show(at_star[0], 3)}** from doubt "
        f"about the weights, and **{show(at_star[1], 3)}** from classes that overlap. Raise N: the second "
        "map fades, and the third does not."
    )
    numbers = {"doubt": float(doubt.mean()), "noise": float(noise.mean())}
    spread = draw.spread_at_star({name: posterior})
    return Shown([*panels, spread], caption, "abc/ddd", (0.9, 0.42), numbers, lab.tuned(name).warnings)


def _ranked(score: Callable[[Lab, str], float], what: str, lesson: str) -> Callable[[Lab], Answer]:
    def answer(lab: Lab) -> Answer:
        values = [score(lab, name) for name in APPROXIMATIONS[:4]]
        listed = ", ".join(
            f"{lab.label(name)} {show(value, 4)}" for name, value in zip(APPROXIMATIONS, values, strict=False)
        )
        return Answer(int(np.argmin(values)), f"{what}: {listed}. {lesson}")

    return answer


def _script(lab: Lab) -> str:
    body = []
    for name in lab.methods:
        body += [f"fit = {tuned_call(lab, name)}", *star_lines(name), "f = fit.predict_logits(X_test)"]
        body.append(say(f"{name} log loss", "np.mean(np.logaddexp(0, f) - y_test * f)"))
    return script(lab, "the methods compared", body, ("test",))


def _view(slug: str, title: str, draw: Callable[[Lab], Shown], formula: str, *code: Callable) -> View:
    return View(slug, title, draw, formula=(formula,), code=code)


_ERROR = r"\text{error}(\x) = \int \sigma(\w^\top \x)\, \big(q(\w) - p(\w \mid \yy, \X)\big)\, d\w"
_LOSS = r"\text{log loss} = -\frac{1}{N} \sum_i \log p(\y_i \mid \x_i, \yy, \X)"
_SPLIT = (
    r"\operatorname{Var}[\y_\star] = \operatorname{Var}_{\w}[\sigma(\f_\star)] + "
    r"\mathbb{E}_{\w}\big[\sigma(\f_\star)(1 - \sigma(\f_\star))\big]"
)
_OPTIONS = "MAP", "Laplace", "VI diagonal", "VI full"
PAGE = Page(
    "compare",
    "Compare",
    (
        _view("posteriors", "Posteriors", posteriors, notation.POSTERIOR, exact.integrate),
        _view("surfaces", "Surfaces", surfaces, notation.PREDICTIVE, *notation.AVERAGING),
        _view("variances", "Variances", variances, notation.VARIANCE, *notation.AVERAGING),
        _view("errors", "Errors", error_maps, _ERROR, *notation.AVERAGING),
        _view("scoreboard", "Scoreboard", scoreboard, _LOSS, scores.log_loss_from_logits_each),
        _view("uncertainty", "Two kinds of doubt", uncertainty, _SPLIT, split_uncertainty),
    ),
    (
        Question(
            "Whose predictions are nearest to the true posterior's?",
            _OPTIONS,
            _ranked(
                lambda lab, name: float(np.abs(_errors(lab)[name]).mean()),
                "Mean errors",
                "Predictions depend on where the mass is, not on where the peak is.",
            ),
        ),
        Question(
            "Who has the lowest log loss on the test points?",
            _OPTIONS,
            _ranked(
                _log_loss,
                "Log losses",
                "Being faithful to the posterior pays on average, not on every data set. Try other seeds.",
            ),
        ),
    ),
    _script,
)
