"""The MAP page: finding the posterior's mode, and what one point estimate gets wrong."""

import numpy as np

from bayeslab.app.controls import Choice, Control, Ladder, Slider
from bayeslab.app.figures import palette
from bayeslab.app.figures.spec import (
    around,
    axis,
    changing,
    dots,
    figure,
    frame_steps,
    growing,
    guide,
    line,
    marks,
    path,
)
from bayeslab.app.lab import Lab
from bayeslab.app.page import Answer, Page, Question, Shown, View, count, show, small
from bayeslab.app.takeaway.script import fit_call, say, script, star_lines, star_numbers, tuned_call
from bayeslab.data.generators import Points
from bayeslab.errors import InputError
from bayeslab.fitting import make_model
from bayeslab.inference import map as optimisers
from bayeslab.inference import newton
from bayeslab.likelihoods import Logistic
from bayeslab.model import Model
from bayeslab.priors import Normal, Prior

from .pictures import Pictures, handle, placing

COLOUR = palette.METHODS["map"]
_RUNAWAY_STEPS = 16


def descent(lab: Lab) -> Shown:
    draw, fit = Pictures(lab), lab.fit("map", **lab.optimiser_options())
    space, (W, loss, outcome), best = draw.weights, fit.details, lab.laplace.path
    steps, trail = frame_steps(len(W) - 1), space.of(W)
    ends = [step + 1 for step in steps]
    traces = [
        *space.posterior(),
        growing(path(trail, COLOUR, "path", width=1.8), ends),
        growing(marks(trail[:60], COLOUR, size=5), ends),
        marks(space.of(best.weights[-1]), palette.INK, "mode", symbol="x", size=11),
        changing([trail[[step]] for step in steps], COLOUR, draw=marks, size=12),
        handle(trail[0], palette.PICK, "start: drag it"),
    ]
    alt = f"The optimiser's path over the posterior, {count(len(W) - 1, 'step')} long. Outcome: {outcome}."
    near = trail[np.abs(trail - trail[0]).max(axis=1) < 2 * np.ptp(space.box(trail[:1]), axis=1).max()]
    weights = space.figure("Weight space", traces, alt, space.box(near), touch=placing("start_x", "start_y"))

    traces = [
        guide([0, max(len(W) - 1, 1)], [best.loss[-1]] * 2, "minimum"),
        line(np.arange(len(loss)), loss, COLOUR, width=2),
        changing([np.array([[step, loss[step]]]) for step in steps], COLOUR, draw=marks, size=12),
    ]
    alt = f"The loss goes from {show(loss[0])} to {show(loss[-1])}. Its minimum is {show(best.loss[-1])}."
    curve = figure(
        "Loss",
        traces,
        axis("step", around([0, len(W) - 1], margin=0.03)),
        axis("U(w)", around(loss, best.loss[-1])),
        alt,
    )

    lines = changing(draw.data.moving_boundaries(W[steps]), COLOUR, "boundary")
    traces = [
        draw.data.moving(lab.likelihood.probability(W[steps] @ draw.data.coarse.Phi.T)),
        lines,
        *draw.points(),
    ]
    inputs = draw.data.figure(
        "Data space", traces, "The decision boundary and probability surface at each step."
    )

    excess, limit = float(loss[-1] - best.loss[-1]), optimisers.largest_stable_rate(lab.problem)
    arrived = int(np.argmax(loss - best.loss[-1] < 0.01))
    caption = "**Press play** to watch the boundary follow the weights. " + (
        f"The loss is within 0.01 of its minimum after **{count(arrived, 'step')}**."
        if excess < 0.01
        else f"After {count(len(W) - 1, 'step')} the loss is still **{small(excess)}** above its minimum."
    )
    if lab.settings.optimiser == "gradient":
        caption += f" On this posterior, gradient descent can settle only if η is below **{small(limit)}**."
    numbers = {"weights": W[-1], "outcome": outcome, "excess loss": excess, "steps to arrive": arrived}
    frames = [f"step {step:,}: U = {show(loss[step])}" for step in steps]
    return Shown(
        [weights, inputs, curve], caption, "aaabbbcc", numbers=numbers, warnings=fit.warnings, frames=frames
    )


def surface(lab: Lab) -> Shown:
    draw, fit = Pictures(lab), lab.tuned("map")
    mean, variance = draw.at_star(fit.posterior)
    wrong = int(np.sum((fit.predict(lab.data.train.X) > 0.5) != (lab.data.train.y > 0.5)))
    caption = (
        f"The bold line is the decision boundary, with {count(wrong, 'training point')} on its wrong side. "
        f"One set of weights gives one probability and no doubt about it: **{show(mean)} ± 0** at "
        f"x★{draw.truth_at_star()}"
    )
    panels = [draw.surface("map", fit.posterior), draw.spread_at_star(draw.beside_truth(map=fit.posterior))]
    return Shown(panels, caption, numbers=star_numbers("MAP", mean, variance), warnings=fit.warnings)


def runaway(lab: Lab) -> Shown:
    draw, (X, soft) = Pictures(lab), lab.data.train
    y, Phi = (soft > 0.5) * 1.0, lab.features(X)
    kept = (Phi @ lab.tuned("map").mean) * (2 * y - 1) > 0
    if not kept.any():
        raise InputError(
            "No boundary of this model puts any point on the right side. Add points, or turn on the "
            "intercept."
        )
    no_prior = make_model(lab.features, prior_sd=np.inf, likelihood=lab.settings.likelihood)
    free, held = (model.given(X[kept], y[kept]) for model in (no_prior, lab.model))
    W = newton.newton(free, steps=_RUNAWAY_STEPS).weights
    if len(W) <= _RUNAWAY_STEPS:  # With fewer points than weights, Newton's method has no Hessian to invert.
        W = optimisers.gradient_descent(free, np.zeros(lab.size), None, _RUNAWAY_STEPS).weights
    V = newton.newton(held).weights.take(range(len(W)), axis=0, mode="clip")
    steps, lengths = np.arange(len(W)), [np.linalg.norm(each, axis=1) for each in (W, V)]
    traces = []
    for length, colour, name in zip(
        lengths, (palette.INK, COLOUR), ("no prior", "with the prior"), strict=True
    ):
        traces += [
            growing(line(steps, length, colour, name), steps + 1),
            growing(dots(steps, length, colour, size=5), steps + 1),
        ]
    alt = (
        f"Without a prior the weights' length reaches {show(lengths[0][-1])}; with it, "
        f"{show(lengths[1][-1])}."
    )
    panels = [
        figure("The weights' length", traces, axis("step", around(steps)), axis("‖w‖", around(*lengths)), alt)
    ]
    removed = (
        [marks(X[~kept], palette.GREY, "left out", symbol="x-thin-open", size=7)] if not kept.all() else []
    )
    for title, weights, colour in (("Maximum likelihood", W, palette.INK), ("MAP", V, COLOUR)):
        lines = changing(draw.data.moving_boundaries(weights), colour)
        points = draw.data.points(Points(X[kept], y[kept]), named=False)
        traces = [
            draw.data.moving(lab.likelihood.probability(weights @ draw.data.coarse.Phi.T)),
            lines,
            *points,
            *removed,
        ]
        panels.append(draw.data.figure(title, traces, f"The probability surface of {title} at each step."))
    made = (
        "These points are separable."
        if kept.all()
        else f"Leaving out {count(np.sum(~kept), 'point')} makes these data separable."
    )
    caption = (
        f"{made} Then longer weights always raise the likelihood, and it has **no maximum**: ‖w‖ is "
        f"**{show(lengths[0][-1], 1)}** and still growing, and the surface becomes a cliff. The prior stops "
        f"it at **{show(lengths[1][-1], 1)}**."
    )
    numbers = {
        "length without a prior": lengths[0],
        "length with the prior": lengths[1],
        "left out": int(np.sum(~kept)),
    }
    return Shown(panels, caption, "aabbbccc", numbers=numbers, frames=[f"step {step}" for step in steps])


def _along_ray(lab: Lab, t: np.ndarray) -> np.ndarray:
    centre = lab.data.train.X.mean(axis=0)
    return centre + t[:, None] * (lab.query[0] - centre)


def far(lab: Lab) -> Shown:
    draw, t, name = Pictures(lab), np.linspace(0, 6, 61), "exact" if lab.has_truth else "laplace"
    ray, point, bayes = _along_ray(lab, t), lab.tuned("map"), lab.tuned(name)
    plug_in, averaged = point.predict(ray), bayes.predict(ray)
    traces = [
        *draw.data.probability(lab.likelihood.probability(draw.data.Phi @ point.mean), COLOUR, None),
        path(ray[[0, -1]], palette.INK, width=1.5, dash="dash"),
    ]
    inputs = draw.with_star(
        "MAP: probability", traces, "A dashed line runs from the data's centre through the query point."
    )
    traces = [
        guide([0, 6], [0.5, 0.5]),
        line(t, plug_in, COLOUR, "MAP"),
        line(t, averaged, palette.METHODS[name], lab.label(name)),
        dots([1, 1], [plug_in[10], averaged[10]], palette.INK, "x★", "star", 14),
    ]
    x = axis("distance from the data's centre (x★ is at 1)", (0, 6))
    alt = (
        f"Six times as far out as the query point, MAP says {show(plug_in[-1], 3)} and Bayes says "
        f"{show(averaged[-1], 3)}."
    )
    curve = figure("Along the dashed line", traces, x, axis("P(y=1)", (-0.03, 1.03)), alt)
    sure = [float(max(p[-1], 1 - p[-1])) for p in (plug_in, averaged)]
    caption = (
        f"Walk away from the data, to six times the distance of x★. There MAP is **{sure[0]:.2%}** sure of "
        f"the class. Averaging over the posterior gives **{sure[1]:.2%}**, since it allows for other "
        "boundaries."
    )
    return Shown(
        [inputs, curve],
        caption,
        numbers={"MAP confidence": sure[0], "Bayes confidence": sure[1]},
        warnings=bayes.warnings,
    )


def _tenfold_rate(lab: Lab) -> Answer:
    rate = 10 * lab.settings.rate
    outcome = lab.fit("map", **lab.but(optimiser="gradient", rate=rate).optimiser_options()).details.outcome
    limit = optimisers.largest_stable_rate(lab.problem)
    why = (
        f"η would be {rate:.3g}. Steps overshoot for good above 2/λ = {small(limit)}, where λ is the "
        "largest curvature at the mode."
    )
    return Answer(("converged", "unfinished", "diverged").index(outcome), why)


def _race(lab: Lab) -> Answer:
    gradient = lab.fit("map", **lab.but(optimiser="gradient").optimiser_options()).details.loss
    newton = lab.fit("map", **lab.but(optimiser="newton").optimiser_options()).details.loss
    left = [max(loss[min(5, len(loss) - 1)] - lab.laplace.path.loss[-1], 0) for loss in (gradient, newton)]
    why = (
        f"Gradient descent is {small(left[0])} above the minimum, and Newton {small(left[1])}. Newton's "
        "method uses the curvature to choose the direction and length of each step, at the price of a D × "
        "D solve."
    )
    return Answer(int(left[1] < left[0]), why)


def _script(lab: Lab) -> str:
    body = [f"fit = {fit_call('map', lab.optimiser_options())}", say("weights", "fit.mean")]
    return script(lab, "MAP", [*body, f"mode = {tuned_call(lab, 'map')}", *star_lines("MAP", "mode")])


_U = r"\mathcal{U}(\w) = -\log p(\yy \mid \w, \X) - \log p(\w)"
_PLUG_IN = r"P(\y_\star = 1 \mid \x_\star) \approx \sigma(\w_{\text{MAP}}^\top \x_\star)"
CONTROLS: dict[str, Control] = {
    "optimiser": Choice(
        "Optimiser",
        {"gradient": "Gradient", "newton": "Newton"},
        default="gradient",
        presets=dict.fromkeys(("fraud", "penguins", "upload"), "newton"),
    ),
    "rate": Ladder(
        "Learning rate η",
        0.0001,
        10.0,
        default=0.1,
        presets={"separable": 0.5, "moons": 0.02, "circles": 0.01, "xor": 0.01, "upload": 0.003}
        | dict.fromkeys(("correlated", "fraud", "outliers"), 0.05),
        off=lambda s: "Newton's method has no learning rate." * (s.optimiser == "newton"),
    ),
    "steps": Ladder(
        "Steps", 1, 2000, default=150, presets={"correlated": 400, "moons": 400, "upload": 1000}, cost=1
    ),
    "start_x": Slider("Start, across", -10.0, 10.0, 0.1, default=-2.0),
    "start_y": Slider("Start, up", -10.0, 10.0, 0.1, default=5.0),
}
PAGE = Page(
    "map",
    "MAP",
    (
        View(
            "path",
            "Finding the mode",
            descent,
            ("optimiser", "rate", "steps"),
            ("start_x", "start_y"),
            (
                _U,
                r"\w \gets \w - \eta\, \nabla \mathcal{U}(\w)",
                r"\text{Newton: } \w \gets \w - \boldsymbol{H}^{-1} \nabla \mathcal{U}(\w)",
            ),
            "The slide adds η∇U. Since U is the negative log posterior, the step subtracts it.",
            (optimisers.gradient_step, newton.loss_and_gradient, newton.newton_step),
        ),
        View("surface", "Predictions", surface, formula=(_PLUG_IN,), code=(newton.newton,)),
        View(
            "runaway",
            "Without a prior",
            runaway,
            formula=(r"\w_{\text{ML}} = \arg\max_{\w} \log p(\yy \mid \w, \X)", _U),
            code=(
                Logistic.log_prob,
                Model.log_likelihood,
                Prior.log_prob,
                Normal.standard,
                newton.has_optimum,
            ),
        ),
        View("far", "Far from the data", far, formula=(_PLUG_IN,), code=(newton.newton,)),
    ),
    (
        Question(
            "Multiply the learning rate by ten. What does gradient descent do in the same number of steps?",
            ("It converges", "It is still on its way", "It diverges"),
            _tenfold_rate,
        ),
        Question(
            "After five steps from this start, which has the lower loss?",
            ("Gradient descent", "Newton"),
            _race,
        ),
    ),
    _script,
    controls=CONTROLS,
)
