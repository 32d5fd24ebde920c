"""The Model page: the sigmoid and the likelihood, with weights that are set by hand."""

import numpy as np

from bayeslab.app.controls import Control, Slider
from bayeslab.app.figures import palette
from bayeslab.app.figures.data_space import SYMBOLS, heatmap
from bayeslab.app.figures.spec import axis, bars, dots, figure, guide, line, path
from bayeslab.app.lab import Lab
from bayeslab.app.page import TRENDS, Answer, Page, Question, Shown, View, show, trend
from bayeslab.app.takeaway.script import say, script
from bayeslab.arrays import Floats
from bayeslab.likelihoods import Logistic
from bayeslab.model import Model

from . import bayes_rule
from .notation import signed
from .pictures import Pictures, handle, placing

_BY_HAND = ("w0", "w1", "w2")


def by_hand(lab: Lab) -> Floats:
    """The weights on the sliders. Any further weights are zero."""
    s = lab.settings
    first = [s.w0, s.w1, s.w2] if s.intercept else [s.w1, s.w2]
    return np.append(first, np.zeros(lab.size - len(first)))


def _log_likelihoods(lab: Lab, W: Floats) -> Floats:
    return lab.problem.pointwise(np.atleast_2d(W))


def _sum_at_star(lab: Lab, draw: Pictures) -> tuple[float, str]:
    """f★ = wᵀφ★, and that sum written out."""
    w, phi = by_hand(lab), draw.phi_star[0]
    shown = range(2 + lab.settings.intercept)
    terms = (rf"\weight{{{signed(w[i])}}} \cdot \input{{{signed(phi[i])}}}" for i in shown)
    return float(w @ phi), " + ".join(terms)


def sigmoid(lab: Lab) -> Shown:
    draw, w, (X, y) = Pictures(lab), by_hand(lab), lab.data.train
    f_star, written = _sum_at_star(lab, draw)
    p, f, t = float(lab.likelihood.probability(f_star)), lab.features(X) @ w, np.linspace(-10, 10, 161)
    traces = [guide([-10, 0, 0], [0.5, 0.5, 0]), line(t, lab.likelihood.probability(t), palette.PICK, "σ(f)")]
    for label, chosen in enumerate((y <= 0.5, y > 0.5)):
        at = np.clip(f[chosen], -10, 10)
        traces.append(
            dots(at, np.full(len(at), label), palette.CLASSES[label], symbol=SYMBOLS[label], opacity=0.7)
        )
    traces.append(dots([np.clip(f_star, -10, 10)], [p], palette.INK, f"x★: P = {show(p)}", "star", 18))
    alt = (
        f"The sigmoid, an S-shaped curve from 0 to 1. At the query point f is {show(f_star)} and P is "
        f"{show(p)}."
    )
    curve = figure("The sigmoid", traces, axis("f = wᵀx", (-10.4, 10.4)), axis("P(y=1)", (-0.06, 1.06)), alt)
    surface = draw.data.probability(lab.likelihood.probability(draw.data.Phi @ w), palette.PICK)
    inputs = draw.with_star(
        "Data space", surface, "The probability of class 1 under the weights on the sliders."
    )
    caption = (
        "The score f can be any number, and the sigmoid squashes it into a probability. The **direction** "
        "of w turns the boundary, and its **length** makes the slope steep."
    )
    formula = rf"P(\y_\star = 1 \mid \x_\star) = \sigma\big({written}\big) = \sigma({f_star:.2f}) = {p:.3f}"
    return Shown([inputs, curve], caption, numbers={"P at x*": p}, formula=(formula,))


def likelihood(lab: Lab) -> Shown:
    draw, w, train = Pictures(lab), by_hand(lab), lab.data.train
    logs = _log_likelihoods(lab, w)[0]
    each, total, order = np.exp(logs), float(logs.sum()), np.argsort(logs)
    sizes = (6 + 16 * (1 - each)) * (1 if len(logs) <= 200 else 0.5)
    traces = [
        *draw.data.probability(lab.likelihood.probability(draw.data.Phi @ w), palette.PICK, None),
        *draw.data.points(train, sizes),
    ]
    inputs = draw.data.figure(
        "Large points are unlikely", traces, "The points, larger where their label is unlikely."
    )

    ones, rank = train.y[order] > 0.5, np.arange(1, len(logs) + 1)
    traces = [bars(rank[ones == k], each[order][ones == k], palette.CLASSES[k], width=0.85) for k in (0, 1)]
    x, y = axis("points, least likely first", (0, len(logs) + 1)), axis("p(yₙ | w, xₙ)", (0, 1.02))
    ranked = figure(
        "Each point's likelihood", traces, x, y, f"The least likely point has {show(each.min(), 3)}."
    )

    ticks, first = np.linspace(-8, 8, 41), int(lab.settings.intercept)
    W = np.tile(w, (len(ticks) ** 2, 1))
    W[:, first : first + 2] = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    grid = lab.problem.log_likelihood_at(W)
    best = float(max(grid.max(), total))
    traces = [
        heatmap(ticks, ticks, grid, palette.HEIGHT, (best - max(20, len(logs) / 2), best), "log likelihood"),
        handle(w[first : first + 2], palette.INK, "your w: drag it"),
    ]
    x, y = (axis(name, (-8, 8), showgrid=False, zeroline=True) for name in ("w₁", "w₂"))
    alt = "The log likelihood for every pair of weights."
    weights = figure("Weight space", traces, x, y, alt, square=True, touch=placing("w1", "w2"))
    caption = (
        f"The likelihood is the product of the bars, so one point near zero ruins it. Your weights score "
        f"**{show(total)}**. The best on this map is about **{show(best)}**: can you reach it?"
    )
    terms = " + ".join(rf"\log {each[i]:.3g}" if each[i] > 1e-4 else signed(logs[i]) for i in order[:3])
    terms += r" + \dots" if len(logs) > 3 else ""
    formula = rf"\log p(\yy \mid \w, \X) = {terms} = {total:.2f}"
    return Shown([inputs, ranked, weights], caption, numbers={"log likelihood": total}, formula=(formula,))


def hard(lab: Lab) -> Shown:
    draw, w = Pictures(lab), by_hand(lab)
    f, p = draw.data.Phi @ w, float(lab.likelihood.probability(draw.phi_star[0] @ w))
    regions = draw.data.regions(f), path(draw.data.boundary(w), palette.PICK)
    decided = draw.with_star(f"Hard: y★ = {int(p > 0.5)}", regions, "Two regions, one for each class.")
    surface = draw.data.probability(lab.likelihood.probability(f), palette.PICK, None)
    graded = draw.with_star(
        f"Probabilistic: P(y★ = 1) = {show(p)}", surface, "A smooth probability.", named=False
    )
    caption = (
        f"Both give x★ class {int(p > 0.5)}. Only the second adds that, by these weights, the answer is "
        f"wrong **{min(p, 1 - p):.0%}** of the time. Drag x★ along and across the boundary."
    )
    return Shown([decided, graded], caption, numbers={"P at x*": p})


def _doubled(lab: Lab) -> Answer:
    now, then = _log_likelihoods(lab, np.outer([1, 2], by_hand(lab))).sum(axis=1)
    why = (
        f"It goes from {show(now)} to {show(then)}. The boundary stays, but every forecast is bolder: "
        "points on the right side gain a little, and points on the wrong side lose a lot."
    )
    return Answer(trend(now, then), why)


def _script(lab: Lab) -> str:
    body = [
        "phi = bl.fit(X, y, 'map', **model).features  # The feature map.",
        f"w = np.array({by_hand(lab).tolist()})",
        "f = phi(X) @ w",
        say("P at x*", "1 / (1 + np.exp(-phi(x_star)[0] @ w))"),
        say("log likelihood", "np.sum(y * f - np.logaddexp(0, f))"),
    ]
    return script(lab, "the model", body)


_SIGMOID = r"\sigma(\f) = \frac{1}{1 + \exp(-\f)}"
_BERNOULLI = (
    r"p(\y_n \mid \w, \x_n) = \sigma(\w^\top \x_n)^{\y_n} \big(1 - \sigma(\w^\top \x_n)\big)^{1 - \y_n}"
)
_HARD = (
    r"\widehat{\y}_\star = \mathbb{I}(\w^\top \x_\star > 0)",
    r"P(\y_\star = 1) = \sigma(\w^\top \x_\star)",
)
CONTROLS: dict[str, Control] = {
    "w0": Slider(
        "Intercept w₀",
        -8.0,
        8.0,
        0.05,
        default=0.0,
        off=lambda s: "The model has no intercept." * (not s.intercept),
    ),
    "w1": Slider("Weight w₁", -8.0, 8.0, 0.05, default=1.0),
    "w2": Slider("Weight w₂", -8.0, 8.0, 0.05, default=0.25),
}
PAGE = Page(
    "model",
    "Model",
    (
        View(
            "sigmoid",
            "Sigmoid",
            sigmoid,
            _BY_HAND,
            formula=(_SIGMOID,),
            code=(
                Logistic.log_prob,
                Model.log_likelihood,
            ),
        ),
        View(
            "hard",
            "Hard or soft",
            hard,
            _BY_HAND,
            formula=_HARD,
            code=(
                Logistic.log_prob,
                Model.log_likelihood,
            ),
        ),
        View(
            "likelihood",
            "Likelihood",
            likelihood,
            _BY_HAND,
            formula=(_BERNOULLI,),
            code=(
                Logistic.log_prob,
                Model.log_likelihood,
            ),
        ),
        *bayes_rule.VIEWS,
    ),
    (
        Question("Double every weight on the sliders. What happens to the log likelihood?", TRENDS, _doubled),
        bayes_rule.QUESTION,
    ),
    _script,
    controls=CONTROLS,
)
