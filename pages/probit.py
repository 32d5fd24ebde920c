"""The Laplace page's views of the predictive integral: the probit trick, and Monte Carlo."""

import numpy as np
from scipy.special import expit, ndtr

from bayeslab import predictive
from bayeslab.app.analysis.predictions import monte_carlo_errors
from bayeslab.app.figures import palette
from bayeslab.app.figures.spec import area, around, axis, figure, joined, line, path
from bayeslab.app.lab import Lab
from bayeslab.app.page import Shown, View, show, small
from bayeslab.posterior import Gaussian

from .pictures import Pictures

COLOUR = palette.METHODS["laplace"]
LAMBDA = np.sqrt(np.pi / 8)
_SAMPLES, _RUNS = 3000, 100


def two_curves(lab: Lab) -> Shown:
    t = np.linspace(-8, 8, 321)
    scaled, plain = ndtr(LAMBDA * t), ndtr(t)
    worst, unscaled = (float(np.abs(curve - expit(t)).max()) for curve in (scaled, plain))
    traces = [
        line(t, expit(t), palette.INK, "σ(t)", width=3),
        line(t, scaled, COLOUR, "Φ(λt)", width=3, dash="dash"),
        line(t, plain, palette.GREY, "Φ(t)", width=1.5, dash="dot"),
    ]
    x = axis("t", (-8, 8))
    curves = figure(
        "Two S-shaped curves", traces, x, axis("probability", (-0.03, 1.03)), "The curves nearly coincide."
    )
    traces = [
        area(t, scaled - expit(t), COLOUR, "Φ(λt) − σ(t)"),
        line(t, plain - expit(t), palette.GREY, "Φ(t) − σ(t)", width=1.5, dash="dot"),
    ]
    gaps = figure(
        "Their difference", traces, x, axis("difference", (-0.13, 0.13)), f"It is at most {show(worst, 3)}."
    )
    caption = (
        "λ is chosen so that both curves have the same slope at 0. They then differ by at most "
        f"**{show(worst, 3)}**; without λ, by {show(unscaled, 3)}. The swap pays because Φ, unlike σ, has a "
        "closed-form average over a Gaussian."
    )
    return Shown([curves, gaps], caption, numbers={"largest difference": worst, "without lambda": unscaled})


def latent(lab: Lab) -> Shown:
    draw, q = Pictures(lab), lab.laplace.q
    (m,), (s,) = q.latent(draw.phi_star)
    probit, (mean, _) = float(predictive.probit(q, draw.phi_star)[0]), draw.at_star(q)
    span = around([m - 3.5 * s, m + 3.5 * s, -8, 8], margin=0)
    z, f = np.linspace(-4.5, 4.5, 121), np.linspace(*span, 401)
    bell = np.exp(-(z**2) / 2)
    traces = [
        area(m + s * z, bell, palette.LATENT, f"q(f★): {show(m)} ± {show(s)}", alpha=0.1),
        area(
            m + s * z,
            bell * expit(m + s * z),
            palette.CLASSES[1],
            f"q(f★) σ(f★): {mean:.0%} of the area",
            0.45,
            width=0,
        ),
        line(f, expit(f), palette.INK, "σ(f★)"),
    ]
    alt = f"A Gaussian over the latent, with mean {show(m)} and sd {show(s)}, under the sigmoid."
    y = axis("σ, and q as a share of its peak", (0, 1.05))
    bell_curve = figure("The latent at x★", traces, axis("f★ = wᵀx★", span), y, alt, hold=draw.hold)
    caption = (
        "However many weights there are, a prediction needs only this one Gaussian. The blue share of its "
        f"area is P(y★ = 1) = **{show(mean, 3)}**. The probit formula gives **{show(probit, 3)}**, and σ at "
        f"its mean **{show(expit(m), 3)}**."
    )
    formula = (
        r"\sigma\Big(\boldsymbol{\mu}^\top \x_\star \big/ \sqrt{1 + \tfrac{\pi}{8} \x_\star^\top "
        r"\boldsymbol{\Sigma} \x_\star}\Big)"
        rf" = \sigma\Big({m:.2f} \big/ \sqrt{{1 + \tfrac{{\pi}}{{8}} \cdot {s**2:.2f}}}\Big) = {probit:.3f}"
    )
    numbers = {"probit at x*": probit, "Laplace P at x*": mean, "latent sd": float(s)}
    return Shown([draw.surface("laplace", q), bell_curve], caption, numbers=numbers, formula=(formula,))


def monte_carlo(lab: Lab) -> Shown:
    draw, q = Pictures(lab), lab.laplace.q
    S = np.unique(np.geomspace(1, _SAMPLES, 90).round().astype(int))
    errors = monte_carlo_errors(q, draw.phi_star[0], lab.likelihood, _SAMPLES, _RUNS, lab.settings.seed)[
        :, S - 1
    ]
    typical = np.sqrt(np.mean(errors**2, axis=0))
    probit = abs(float(predictive.probit(q, draw.phi_star)[0]) - draw.at_star(q)[0])
    floor, colour = 1e-5, palette.METHODS["mcmc"]
    runs = joined(np.column_stack([S, np.maximum(np.abs(run), floor)]) for run in errors[:3])
    traces = [
        path(runs, colour, "three runs", width=1, opacity=0.35),
        line(S, np.maximum(typical, floor), colour, f"Monte Carlo: rms of {_RUNS} runs", width=3),
        line(S[[0, -1]], [max(probit, floor)] * 2, COLOUR, "probit", width=3, dash="dash"),
    ]
    x, y = axis("samples S", (1, _SAMPLES), log=True), axis("error in P(y★ = 1)", (floor * 0.8, 1), log=True)
    alt = (
        f"The Monte Carlo error falls from {small(typical[0])} to {small(typical[-1])}. The probit's is "
        f"{small(probit)}."
    )
    beats = S[typical <= probit + 1e-12]
    caption = (
        "Ten times the accuracy costs a hundred times the samples. The probit formula is off by "
        f"**{small(probit)}** here, at no cost. "
        + (
            f"Monte Carlo matches that at about **S = {beats[0]:,}**."
            if len(beats)
            else f"Even {_SAMPLES:,} samples do not match that."
        )
    )
    numbers = {"samples": S, "Monte Carlo error": typical, "probit error": probit}
    return Shown(
        [draw.surface("laplace", q), figure("Error against quadrature", traces, x, y, alt)],
        caption,
        numbers=numbers,
    )


_LATENT = (
    r"q(\f_\star) = \mathcal{N}(\f_\star \mid \boldsymbol{\mu}^\top \x_\star,\ \x_\star^\top "
    r"\boldsymbol{\Sigma} \x_\star)"
)
_AVERAGE = (
    r"P(\y_\star = 1) \approx \frac{1}{S} \sum_{s=1}^S \sigma(\w^{(s)\top} \x_\star)",
    r"\w^{(s)} \sim q(\w)",
)
VIEWS = (
    View(
        "probit",
        "Probit",
        two_curves,
        formula=(r"\sigma(t) \approx \Phi(\lambda t)", r"\lambda = \sqrt{\pi / 8}"),
        code=(predictive.probit_predictive,),
    ),
    View(
        "latent",
        "Latent f★",
        latent,
        formula=(_LATENT,),
        erratum=(
            "The slide's integral has Φ(f★) where Φ(λf★) is meant. Its final formula is right, as an "
            "approximation."
        ),
        code=(Gaussian.latent, predictive.probit_predictive),
    ),
    View(
        "monte-carlo", "Monte Carlo", monte_carlo, formula=_AVERAGE, code=(predictive.monte_carlo_predictive,)
    ),
)
