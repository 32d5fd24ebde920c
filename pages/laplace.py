"""The Laplace page: a Gaussian at the mode, what it misses, and what it predicts."""

import numpy as np
from scipy.special import logit

from bayeslab import predictive
from bayeslab.app.analysis.approximations import skew_direction, slice_through_mode
from bayeslab.app.analysis.densities import completion
from bayeslab.app.figures import palette
from bayeslab.app.figures.spec import area, axis, figure, line, marks, path
from bayeslab.app.lab import Lab
from bayeslab.app.page import Answer, Page, Question, Shown, View, show
from bayeslab.app.takeaway.script import say, script, star_lines, star_numbers, tuned_call
from bayeslab.inference.laplace import laplace_at
from bayeslab.inference.newton import derivatives

from . import notation, probit
from .pictures import Pictures, handle, placing, plus_minus

COLOUR = palette.METHODS["laplace"]
_LEVELS = np.array([0.1, 0.25, 0.75, 0.9])


def posterior(lab: Lab) -> Shown:
    draw, fit, q, s = Pictures(lab), lab.tuned("laplace"), lab.laplace.q, lab.settings
    space, W, others = draw.weights, q.sample(30, s.seed), completion(q, lab.pair)
    usual = space.of(q.mean + 1.2 * q.L[:, lab.pair[1]])[0]
    picked = usual if s.pick_x is None or s.pick_y is None else np.array([s.pick_x, s.pick_y])
    traces = [
        *space.posterior(),
        space.gaussian(q, COLOUR, "Laplace"),
        marks(space.of(W), COLOUR, "30 draws", size=5),
        space.mode(q.mean),
        handle(picked, palette.PICK, "your pick: drag it"),
    ]
    # With these, the browser can move a straight boundary while the pick is dragged.
    preview = (
        {"corners": (draw.data.corners @ others).tolist(), "box": lab.data.box}
        if s.features == "linear"
        else None
    )
    alt = "Laplace's ellipses over the contours of the true posterior."
    weights = space.figure("Weight space", traces, alt, touch=placing("pick_x", "pick_y", preview=preview))
    traces = [
        path(draw.data.boundaries(W), COLOUR, "30 draws", width=1, opacity=0.45),
        path(draw.data.boundary(q.mean), palette.METHODS["map"], "MAP"),
        path(
            draw.data.boundary(others @ [1, *picked]),
            palette.PICK,
            "your pick",
            width=3.5,
            meta={"preview": True},
        ),
        *draw.points(),
    ]
    inputs = draw.data.figure(
        "Data space", traces, "The decision boundary of each draw, fanning out from the data."
    )
    numbers = {"mean": q.mean, "sd": np.sqrt(np.diag(q.cov)), "log evidence": fit.log_evidence}
    caption = "Each dot in weight space is a boundary in data space. The ellipses are centred on the mode"
    if lab.truth is None:
        caption += "."
    else:
        shift = numbers["shift"] = float(np.linalg.norm(np.linalg.solve(q.L, lab.truth.mean - q.mean)))
        caption += f", and the true posterior's mean lies **{show(shift)} sd** away from it."
        if lab.truth.log_evidence is not None and fit.log_evidence is not None:
            caption += (
                f" Laplace puts the log evidence at **{show(fit.log_evidence)}**; it is "
                f"**{show(lab.truth.log_evidence)}**."
            )
    return Shown([weights, inputs], caption, numbers=numbers, warnings=fit.warnings)


def predictions(lab: Lab) -> Shown:
    draw, point, q = Pictures(lab), lab.tuned("map").posterior, lab.laplace.q
    panels = [
        draw.surface("map", point),
        draw.surface("laplace", q, named=False),
        draw.variance_map("laplace", q),
    ]
    spread = draw.spread_at_star(draw.beside_truth(map=point, laplace=q))
    caption = (
        f"Averaging over many boundaries softens the surface wherever they disagree. At x★, MAP says "
        f"**{show(draw.at_star(point)[0])}** and Laplace "
        f"**{plus_minus(*draw.at_star(q))}**{draw.truth_at_star()}"
    )
    numbers = star_numbers("Laplace", *draw.at_star(q)) | star_numbers("MAP", *draw.at_star(point))
    return Shown([*panels, spread], caption, "abc/ddd", (0.9, 0.42), numbers, lab.tuned("laplace").warnings)


def _beyond_the_mode(lab: Lab) -> float:
    """The share of the slice's mass that lies on the far side of the mode from the origin."""
    t = np.linspace(-20, 20, 800)
    height = np.exp(slice_through_mode(lab.laplace.q, lab.problem, t)[0])
    return float(height[t > 0].sum() / height.sum())


def skew(lab: Lab) -> Shown:
    space, q, t = Pictures(lab).weights, lab.laplace.q, np.linspace(-4, 6, 161)
    truth, parabola = slice_through_mode(q, lab.problem, t)
    cut = path(
        space.of(q.mean + t[[0, -1], None] * skew_direction(q)), palette.PICK, "the slice", dash="dash"
    )
    traces = [*space.posterior(), space.gaussian(q, COLOUR, "Laplace"), cut, space.mode(q.mean)]
    weights = space.figure(
        "Weight space", traces, "A line through the origin and the mode cuts the posterior."
    )
    x, beyond = axis("sds outward from the mode", (-4, 6)), _beyond_the_mode(lab)
    traces = [area(t, np.exp(truth), palette.INK, "true"), line(t, np.exp(parabola), COLOUR, "Laplace")]
    alt = f"Along the slice, {beyond:.0%} of the true mass lies beyond the mode."
    density = figure("Along the slice", traces, x, axis("density, as a share of the peak", (0, 1.05)), alt)
    traces = [line(t, truth, palette.INK, "true"), line(t, parabola, COLOUR, "Laplace's parabola")]
    logs = figure(
        "The same, in logs", traces, x, axis("log density", (-9, 0.4)), "The curves touch at the mode."
    )
    caption = (
        "Laplace matches the height and the curvature at the mode, and assumes symmetry. Along this slice "
        f"**{beyond:.0%}** of the true mass lies beyond the mode, where Laplace puts 50%. More points near "
        "the boundary make the two agree."
    )
    return Shown([weights, density, logs], caption, numbers={"mass beyond the mode": beyond})


def contours(lab: Lab) -> Shown:
    draw, q, panels = Pictures(lab), lab.laplace.q, []
    for name, f in (
        ("map", draw.data.Phi @ q.mean),
        ("laplace", predictive.log_odds(q, draw.data.Phi, lab.likelihood)),
    ):
        colour = palette.METHODS[name]
        traces = [
            *draw.points(named=False),
            path(draw.data.contours(f, [0]), colour, "P = 0.5", width=3.5),
            path(draw.data.contours(f, logit(_LEVELS[1:3])), colour, "0.25 and 0.75", width=1.8),
            path(draw.data.contours(f, logit(_LEVELS[::3])), colour, "0.1 and 0.9", width=1.8, dash="dot"),
        ]
        panels.append(
            draw.data.figure(lab.label(name), traces, f"Contours of the probability under {lab.label(name)}.")
        )
    differ = _decisions_that_differ(lab)
    shape = "the same straight line" if lab.settings.features == "linear" else "the same curve"
    caption = (
        f"Averaging bends the outer contours away from the boundary. The 0.5 contour is **{shape}** in "
        f"both, so the two methods decide differently on **{differ}** of the {len(lab.data.test.y):,} test "
        "points."
    )
    return Shown(panels, caption, numbers={"decisions that differ": differ})


def _decisions_that_differ(lab: Lab) -> int:
    return int(np.sum((lab.test_logits("map") > 0) != (lab.test_logits("laplace") > 0)))


def _nearer_half(lab: Lab) -> Answer:
    point, averaged = (float(lab.tuned(name).predict(lab.query)[0]) for name in ("map", "laplace"))
    why = (
        f"MAP gives {show(point, 3)} and Laplace {show(averaged, 3)}. Averaging σ over a Gaussian can only "
        "pull it towards 0.5."
    )
    return Answer(0 if abs(point - averaged) > 0.005 else 1, why)


def _same_decisions(lab: Lab) -> Answer:
    differ = _decisions_that_differ(lab)
    why = (
        f"They differ on {differ} test points. q is symmetric about the mode, so both say 0.5 exactly where "
        "μᵀx = 0."
    )
    return Answer(int(differ > 0), why)


def _script(lab: Lab) -> str:
    body = [
        f"fit = {tuned_call(lab, 'laplace')}",
        say("mean", "fit.mean"),
        say("sd", "np.sqrt(np.diag(fit.cov))"),
    ]
    body += [say("log evidence", "fit.log_evidence"), *star_lines("Laplace")]
    return script(
        lab,
        "the Laplace approximation",
        [*body, say("probit at x*", "fit.predict(x_star, rule='probit')[0]")],
    )


_Q = (
    r"q(\w) = \mathcal{N}(\w \mid \w_{\text{MAP}}, \boldsymbol{H}^{-1})",
    r"\boldsymbol{H} = -\nabla^2 \log p(\w \mid \yy, \X) \big|_{\w_{\text{MAP}}}",
)
_CODE = laplace_at, derivatives
PAGE = Page(
    "laplace",
    "Laplace",
    (
        View("posterior", "Posterior", posterior, formula=_Q, code=_CODE),
        View("skew", "Skew", skew, formula=_Q, code=_CODE),
        View(
            "predictive",
            "Predictions",
            predictions,
            formula=(notation.PREDICTIVE, notation.VARIANCE),
            code=notation.AVERAGING,
        ),
        *probit.VIEWS,
        View(
            "contours",
            "Curved boundary?",
            contours,
            formula=(
                r"P(\y_\star = 1 \mid \x_\star, \yy, \X) = \tfrac12 \iff \boldsymbol{\mu}^\top \x_\star = 0",
            ),
            erratum=(
                "The slide asks about a curved decision boundary. With linear features and a Gaussian q, "
                "only the other contours bend."
            ),
            code=(predictive.probit_predictive,),
        ),
    ),
    (
        Question(
            "Compared with MAP's, where is Laplace's probability at x★?",
            ("Nearer to 0.5", "Within 0.005 of it", "Further from 0.5"),
            _nearer_half,
        ),
        Question(
            "Will Laplace and MAP give any test point a different class?", ("No", "Yes"), _same_decisions
        ),
    ),
    _script,
)
