"""The VI page's fits, and their animation from the prior up to the best ELBO."""

import numpy as np
from numpy.typing import ArrayLike

from bayeslab.app.figures import palette
from bayeslab.app.figures.spec import (
    Figure,
    around,
    axis,
    changing,
    figure,
    frame_steps,
    growing,
    line,
)
from bayeslab.app.lab import Lab
from bayeslab.app.page import Shown, show
from bayeslab.inference import elbo
from bayeslab.posterior import Gaussian
from bayeslab.result import Fit

from .pictures import Pictures


def fit_warnings(lab: Lab, fits: dict[str, Fit]) -> list[str]:
    return [f"{lab.label(name)}: {warning}" for name, fit in fits.items() for warning in fit.warnings]


def true_evidence(lab: Lab) -> float | None:
    return None if lab.truth is None else lab.truth.log_evidence


def over_truth(draw: Pictures, fits: dict[str, Fit]) -> Figure:
    space = draw.uncrowded
    rings = [
        space.gaussian(fit.gaussian, palette.METHODS[name], draw.lab.label(name))
        for name, fit in fits.items()
    ]
    return space.figure(
        "Weight space", [*space.posterior(), *rings], "Each q's ellipses over the true posterior."
    )


def _squeezed(values: ArrayLike) -> np.ndarray:
    """A log scale for numbers at or below zero. The ELBO starts far below where it ends."""
    return -np.log1p(np.abs(values))


def climb(lab: Lab) -> Shown:
    draw, fits, evidence = Pictures(lab), lab.vi_fits(), true_evidence(lab)
    space, steps = draw.uncrowded, frame_steps(max(len(fit.details.kl) for fit in fits.values()) - 1, 36)
    x, ends = np.array(steps) + 1, range(1, len(steps) + 1)
    rings, boundaries, curves, last, lowest = [], [], [], [], -1.0
    for name, fit in fits.items():
        colour, history = palette.METHODS[name], fit.details
        at = np.minimum(steps, len(history.kl) - 1)
        qs, stack = [history.q(step) for step in at], Gaussian(history.mean[at], history.L[at])
        rings.append(changing(list(space.rings(stack)), colour, lab.label(name), width=2))
        draws = np.array([q.sample(8 if lab.size <= 3 else 3, lab.settings.seed) for q in qs])
        lines = draw.data.moving_boundaries(draws)
        boundaries.append(changing(lines, colour, width=1.2, opacity=0.7))
        likelihood, kl = np.array([elbo.elbo_terms(q, lab.problem) for q in qs]).T
        curves += [
            growing(line(x, _squeezed(likelihood - kl), colour, width=3), ends),
            growing(line(x, _squeezed(likelihood), colour, width=1.5, dash="dot"), ends),
            growing(line(x, _squeezed(-kl), colour, width=1.5, dash="dashdot"), ends),
        ]
        last.append(likelihood[-1] - kl[-1])
        lowest = min(lowest, (likelihood - kl).min())
    weights = space.figure(
        "Weight space", [*space.posterior(), *rings], "q starts as the prior and closes on the posterior."
    )
    inputs = draw.data.figure(
        "Boundaries drawn from q", [*boundaries, *draw.points()], "Boundaries drawn from q at each step."
    )
    styles = {"ELBO": "solid", "E[log likelihood]": "dot", "−KL to the prior": "dashdot"}
    curves += [line([], [], palette.GREY, name, dash=dash) for name, dash in styles.items()]
    if evidence is not None:
        curves.append(
            line(
                x[[0, -1]],
                [_squeezed(evidence)] * 2,
                palette.INK,
                "true log evidence",
                width=1.5,
                dash="dash",
                hoverinfo="skip",
            )
        )
    alt = f"The ELBO climbs to {' and '.join(map(show, last))}."
    ticks = [0, *(-mark * 10**power for power in range(9) for mark in (1, 3))]
    labels: dict = {
        "tickvals": _squeezed(ticks).tolist(),
        "ticktext": [show(t, 0) if t > -1000 else f"−{-t // 1000:,}k" for t in ticks],
    }
    y = axis("nats, on a log scale", around(_squeezed([lowest, 0]), margin=0.04), **labels)
    progress = figure(
        "The ELBO and its two terms",
        curves,
        axis("step", (1, max(x[-1], 2)), log=True),
        y,
        alt,
        hold=draw.hold,
    )
    reached = " and ".join(
        f"**{show(value)}** ({lab.label(name)})" for name, value in zip(fits, last, strict=True)
    )
    caption = (
        "**Press play.** q starts as the prior, and trades distance from it for fit to the data. The ELBO "
        f"ends at {reached}"
    )
    caption += "." if evidence is None else f". It can never pass the log evidence, **{show(evidence)}**."
    numbers = {f"{name} ELBO": fit.elbo for name, fit in fits.items()} | {"log evidence": evidence}
    frames = [f"step {step:,}" for step in steps]
    return Shown(
        [weights, inputs, progress], caption, numbers=numbers, warnings=fit_warnings(lab, fits), frames=frames
    )
