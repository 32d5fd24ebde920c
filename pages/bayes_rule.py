"""The Model page's views of Bayes' rule: the prior, its product with the likelihood, and points arriving."""

import numpy as np

from bayeslab.app.analysis.densities import SHARES, ellipse, marginal
from bayeslab.app.analysis.predictions import probability_histogram
from bayeslab.app.figures import palette
from bayeslab.app.figures.data_space import contour_lines, heatmap
from bayeslab.app.figures.spec import changing, frame_steps, growing, joined, marks, patch, path
from bayeslab.app.figures.weight_space import WeightSpace, outlines
from bayeslab.app.lab import Lab
from bayeslab.app.page import TRENDS, Answer, Question, Shown, View, count, show, trend
from bayeslab.arrays import Floats
from bayeslab.fitting import run
from bayeslab.inference import exact
from bayeslab.model import Model
from bayeslab.posterior import Posterior
from bayeslab.priors import Normal, Prior

from . import notation
from .pictures import Pictures

_FRAMES = 24


def _sure_share(lab: Lab) -> float:
    """The prior mass for which P(y★ = 1) is below 0.05 or above 0.95."""
    return float(
        1
        - probability_histogram(
            lab.prior, lab.features(lab.query)[0], np.array([0.05, 0.95]), lab.likelihood
        )[0]
    )


def prior(lab: Lab) -> Shown:
    draw, W = Pictures(lab), lab.model.prior.sample(len(palette.SERIES), lab.settings.seed)
    space = WeightSpace(lab.weight_names, lab.pair, None, "", lab.prior, draw.hold)
    traces = [space.gaussian(lab.prior, palette.GREY, "Prior: 50, 90, 99%")]
    traces += [marks(space.of(w), colour, size=13) for w, colour in zip(W, palette.SERIES, strict=True)]
    weights = space.figure(
        "Draws from the prior", traces, "Circles around zero, and eight weights drawn from them."
    )
    lines = [
        path(draw.data.boundary(w), colour, width=2) for w, colour in zip(W, palette.SERIES, strict=True)
    ]
    inputs = draw.with_star("Their boundaries", lines, "Eight boundaries that take no notice of the data.")
    sure = _sure_share(lab)
    caption = (
        "Each draw is a classifier, in the same colour on both sides. σ does not move the boundaries: it "
        f"sets how steep they are. With σ = {lab.settings.prior_sd:g}, **{sure:.0%}** of the prior is over "
        "95% sure of the class of x★ before seeing any data."
    )
    spread = draw.spread_at_star({"prior": lab.prior}, {"prior": "Prior"})
    return Shown([weights, inputs, spread], caption, numbers={"share of the prior that is sure": sure})


def product(lab: Lab) -> Shown:
    space, mode = Pictures(lab).weights, lab.laplace.q.mean
    box = space.box(ellipse(lab.prior, lab.pair, SHARES[0]))
    x, y = (np.linspace(*span, 64) for span in box)
    W = np.tile(mode, (len(x) * len(y), 1))
    W[:, list(lab.pair)] = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    log_prior, log_likelihood = lab.model.prior.log_prob_at(W), lab.problem.log_likelihood_at(W)
    panels = []
    parts = {"Prior": log_prior, "× Likelihood": log_likelihood, "∝ Posterior": log_prior + log_likelihood}
    for title, logs in parts.items():
        height = np.exp(logs - logs.max()).reshape(len(y), len(x))
        traces = [
            heatmap(x, y, height, palette.HEIGHT, (0, 1), "share of the peak"),
            path(contour_lines(x, y, height, [0.01, 0.1, 0.5]), palette.GREY, width=1),
            *([space.mode(mode)] if "Posterior" in title else []),
        ]
        panels.append(space.figure(title, traces, f"The {title.split()[-1].lower()} over two weights.", box))
    caption = (
        "Multiply the first two pictures, point by point, to get the third. The posterior is high only where "
        "**both** are. Narrow the prior, or raise N, and see which of them wins."
    )
    if lab.size > 2:
        caption += " These are slices, with the other weights held at the mode."
    return Shown(panels, caption, numbers={"MAP weights": mode})


def _after(lab: Lab, space: WeightSpace, seen: int) -> tuple[Posterior, Floats]:
    """The posterior after the first points, and its contours. With over three weights it is Laplace's."""
    if seen == 0:
        return lab.prior, space.rings(lab.prior)
    part = lab.first(seen)
    if lab.size > exact.MOST_WEIGHTS:
        q = run(part, "laplace").gaussian
        return q, space.rings(q)
    fit = run(part, "exact", resolution="quick")
    density = marginal(part, fit.posterior, lab.pair)
    return fit.posterior, joined(outlines(density))


def arrive(lab: Lab) -> Shown:
    draw, train = Pictures(lab), lab.data.train
    space, seen = draw.weights, frame_steps(len(train.y), _FRAMES)
    posteriors, contours = zip(*(_after(lab, space, k) for k in seen), strict=True)
    samples = [posterior.sample(12, lab.settings.seed) for posterior in posteriors]
    name = "Exact: 50, 90, 99%" if lab.size <= exact.MOST_WEIGHTS else "Laplace: 50, 90, 99%"
    traces = [
        changing(contours, palette.GREY, name, draw=patch, width=1.5),
        changing([space.of(W) for W in samples], palette.PICK, "12 draws", draw=marks, size=8),
    ]
    box = space.box(ellipse(lab.prior, lab.pair, SHARES[1]))
    weights = space.figure(
        "The posterior so far", traces, "The posterior, which changes as each point arrives.", box
    )
    traces = [
        changing([draw.data.boundaries(W) for W in samples], palette.PICK, "their boundaries", width=1.2)
    ]
    for label, points in enumerate(draw.points()):
        traces.append(growing(points, [np.sum((train.y[:k] > 0.5) == label) for k in seen]))
    inputs = draw.data.figure(
        "The points so far", traces, "The points, and boundaries drawn from the posterior."
    )
    widths = [float(np.sqrt(np.trace(posterior.cov) / lab.size)) for posterior in posteriors]
    caption = (
        "**Press play.** Each point counts against the weights that would put it on the wrong side, and one "
        f"posterior is the next one's prior. The weights' typical sd goes from **{show(widths[0])}** to "
        f"**{show(widths[-1])}**."
    )
    frames = [count(k, "point") for k in seen]
    return Shown([weights, inputs], caption, numbers={"typical sd": widths}, frames=frames)


def _wider(lab: Lab) -> Answer:
    now, then = _sure_share(lab), _sure_share(lab.but(prior_sd=3 * lab.settings.prior_sd))
    why = (
        f"It goes from {now:.0%} to {then:.0%}. A wide prior on the weights is not vague about "
        "probabilities: large weights push the sigmoid to 0 or 1."
    )
    return Answer(trend(now, then), why)


QUESTION = Question(
    "Triple the prior sd. What happens to the share of the prior that is 95% sure about x★?", TRENDS, _wider
)
_PRIOR = r"p(\w) = \mathcal{N}(\w \mid \boldsymbol{0}, \sigma^2 \boldsymbol{I})"
_UPDATE = r"p(\w \mid \y_{1:n}) \propto p(\y_n \mid \w, \x_n)\, p(\w \mid \y_{1:n-1})"
VIEWS = (
    View(
        "prior",
        "Prior",
        prior,
        formula=(_PRIOR,),
        code=(
            Prior.log_prob,
            Normal.standard,
        ),
    ),
    View(
        "bayes",
        "Bayes' rule",
        product,
        formula=(notation.POSTERIOR,),
        code=(Model.log_joint, exact.integrate),
    ),
    View(
        "arrive",
        "Points arriving",
        arrive,
        formula=(_UPDATE,),
        code=(exact.integrate,),
    ),
)
