"""The VI page: a Gaussian q, moved and stretched until its ELBO is as high as it can be."""

import numpy as np

from bayeslab.app.analysis.approximations import kl_to_posterior
from bayeslab.app.analysis.densities import SHARES, ellipse
from bayeslab.app.controls import Choice, Control, Ladder
from bayeslab.app.figures import palette
from bayeslab.app.figures.densities import marginal_figure, normal_curve
from bayeslab.app.figures.spec import (
    around,
    axis,
    categories,
    dots,
    figure,
    guide,
    line,
    table,
)
from bayeslab.app.lab import FAMILIES, Lab
from bayeslab.app.page import TRENDS, Answer, Page, Question, Shown, View, show, small, trend
from bayeslab.app.takeaway.script import fit_call, say, script, star_lines, star_numbers
from bayeslab.inference import elbo, vi

from . import notation
from .elbo_climb import climb, fit_warnings, over_truth, true_evidence
from .pictures import Pictures, plus_minus

_ESTIMATES = 80


def predictions(lab: Lab) -> Shown:
    draw, fits = Pictures(lab), lab.vi_fits()
    numbers: dict[str, float] = {}
    qs, panels = {name: fit.posterior for name, fit in fits.items()}, []
    for name, q in qs.items():
        panels += [draw.surface(name, q, named=len(qs) == 1), draw.variance_map(name, q)]
        numbers |= star_numbers(name, *draw.at_star(q))
    said = " and ".join(
        f"{lab.label(name)} gives **{plus_minus(*draw.at_star(q))}**" for name, q in qs.items()
    )
    caption = f"Drag x★. There, {said}{draw.truth_at_star()}"
    grid, rows = ("abe/cde", (0.62, 0.62)) if len(qs) == 2 else ("", (1,))
    return Shown(
        [*panels, draw.spread_at_star(draw.beside_truth(**qs))],
        caption,
        grid,
        rows,
        numbers,
        fit_warnings(lab, fits),
    )


def gap(lab: Lab) -> Shown:
    draw, evidence, problem = Pictures(lab), true_evidence(lab), lab.problem
    fits = lab.vi_fits() | {"laplace": lab.tuned("laplace")}
    bounds = {name: elbo.elbo(fit.gaussian, problem) for name, fit in fits.items()}
    traces, rows = [], []
    numbers: dict[str, float] = {}
    for i, (name, bound) in enumerate(bounds.items()):
        colour, row = palette.METHODS[name], [lab.label(name), show(bound, 3)]
        if evidence is not None:
            kl = kl_to_posterior(fits[name].gaussian, problem, evidence)
            numbers |= {f"{name} gap": evidence - bound, f"{name} KL": kl}
            row += [show(evidence - bound, 3), show(kl, 3)]
            traces.append(line([i, i], [bound, evidence], palette.tint(colour, 0.45), width=26))
        traces.append(dots([i], [bound], colour, size=15))
        rows.append(row)
    if evidence is not None:
        traces.append(
            guide([-0.6, len(bounds)], [evidence] * 2, f"log evidence {show(evidence, 3)}", palette.INK)
        )
    y = axis("ELBO", around([*bounds.values(), *([] if evidence is None else [evidence])], margin=0.15))
    gaps = figure(
        "Each bar is a KL",
        traces,
        categories("q", [row[0] for row in rows]),
        y,
        "Each q's ELBO, below the log evidence.",
    )
    head = ["q", "ELBO", "Gap to the evidence", "KL, integrated"][: len(rows[0])]
    caption = (
        "The last column is integrated on a grid, without the ELBO, and it equals the gap. So raising the "
        "ELBO **is** lowering the KL, though we never need the posterior to do it."
        if evidence is not None
        else (
            f"With {lab.size} weights the log evidence is out of reach, as it usually is. The higher ELBO "
            "is still the lower KL."
        )
    )
    figures = table("", head, rows, colours=[palette.METHODS[name] for name in fits])
    return Shown(
        [over_truth(draw, fits), gaps, figures], caption, "ab/ac", (0.7, 0), numbers, fit_warnings(lab, fits)
    )


def _estimates(lab: Lab, samples: int) -> np.ndarray:
    q = lab.tuned(FAMILIES[lab.settings.family][-1]).gaussian
    return vi.elbo_estimates(lab.problem, q, samples, _ESTIMATES, lab.settings.seed + samples)


def noise(lab: Lab) -> Shown:
    s, name = lab.settings, FAMILIES[lab.settings.family][-1]
    colour, fit, best = palette.METHODS[name], lab.fit(name, **lab.vi_options()), lab.tuned(name).elbo or 0.0
    sizes = sorted({1, 10, 100, s.samples})
    estimates = [_estimates(lab, size) for size in sizes]
    jitter, sds = (
        np.linspace(-0.25, 0.25, _ESTIMATES),
        [float(np.std(values, ddof=1)) for values in estimates],
    )
    traces = [
        dots(i + jitter, values, colour if size == s.samples else palette.GREY, size=5, opacity=0.75)
        for i, (size, values) in enumerate(zip(sizes, estimates, strict=True))
    ]
    y = axis("estimate of the ELBO", around([best - 4 * sds[0], best + 2 * sds[0]], margin=0))
    x = categories(
        "samples per step S", [f"{size} (sd {small(sd)})" for size, sd in zip(sizes, sds, strict=True)]
    )
    traces.append(guide([-0.6, len(sizes)], [best] * 2, "its true ELBO", palette.INK))
    strips = figure(
        f"{_ESTIMATES} estimates for the best q",
        traces,
        x,
        y,
        "The estimates scatter less with more samples.",
    )
    seen = fit.details.elbo
    traces = [
        line(np.arange(len(seen)), seen, colour, f"S = {s.samples}", width=1),
        guide([0, len(seen)], [best] * 2, colour=palette.INK),
    ]
    run = figure(
        "What the optimiser sees",
        traces,
        axis("step", (0, len(seen))),
        y,
        "The noisy ELBO at each step of the fit.",
    )
    caption = (
        "Each step sees only an estimate of the ELBO. It is unbiased, and its sd falls as 1/√S: "
        f"**{small(sds[0])}** with one sample and **{small(sds[-1])}** with a hundred. One estimate can "
        "pass the log evidence, though the ELBO cannot."
    )
    return Shown(
        [strips, run], caption, numbers={"samples": sizes, "sd": sds}, warnings=fit_warnings(lab, {name: fit})
    )


def _width_ratio(lab: Lab) -> float:
    """The diagonal q's sd for the weight across, as a share of the truth's (or of the full q's)."""
    i, wide = lab.pair[0], lab.truth or lab.tuned("vi-full")
    return float(np.sqrt(lab.tuned("vi-diag").cov[i, i] / wide.cov[i, i]))


def shrink(lab: Lab) -> Shown:
    draw, fits, (i, j) = Pictures(lab), {name: lab.tuned(name) for name in FAMILIES["both"]}, lab.pair
    curves = [
        normal_curve(fit.mean[i], fit.cov[i, i], palette.METHODS[name], lab.label(name))
        for name, fit in fits.items()
    ]
    span = around(ellipse(fits["vi-full"].gaussian, lab.pair, SHARES[-1])[:, 0], margin=0.12)
    marginal = marginal_figure(
        lab.weight_names[i], lab.true_density(i), lab.label("exact"), curves, span, draw.hold
    )
    cov, ratio = (lab.truth or fits["vi-full"]).cov, _width_ratio(lab)
    correlation = float(cov[i, j] / np.sqrt(cov[i, i] * cov[j, j]))
    caption = (
        f"These are the best q of each family. The two weights have correlation **{show(correlation)}**, "
        "and a diagonal q cannot tilt. The KL punishes q for mass where the posterior has none, so it fits "
        f"inside: its sd for {lab.weight_names[i]} is **{ratio:.0%}** of "
        f"{'the true one' if lab.truth else 'the full q’s'}."
    )
    numbers = {"correlation": correlation, "width ratio": ratio}
    return Shown(
        [over_truth(draw, fits), marginal], caption, numbers=numbers, warnings=fit_warnings(lab, fits)
    )


def _too_narrow(lab: Lab) -> Answer:
    ratio = _width_ratio(lab)
    why = (
        f"Its sd is {ratio:.0%} of the posterior's. It matches the width of a slice, with the other weights "
        "held still."
    )
    return Answer(trend(1, ratio, 0.05), why)


def _more_samples(lab: Lab) -> Answer:
    few, many = (float(np.std(_estimates(lab, size))) for size in (4, 64))
    return Answer(
        trend(few, many),
        f"Its sd goes from {small(few)} to {small(many)}: about a quarter, for 16 times the work.",
    )


def _script(lab: Lab) -> str:
    body = []
    for name in FAMILIES[lab.settings.family]:
        body += [
            f"fit = {fit_call(name, lab.vi_options())}",
            say(f"{name} ELBO", "fit.elbo"),
            *star_lines(name),
        ]
    return script(lab, "variational inference", body)


_CONTROLS = "family", "vi_rate", "vi_steps", "samples"
_ELBO = (
    r"\mathcal{L}(\vnu) = \mathbb{E}_{q}[\log p(\yy \mid \w, \X)] - \mathrm{KL}\big(q(\w; \vnu) \,\|\, "
    r"p(\w)\big)"
)
_DRAW = (
    r"\w = \vmu + \vL \boldsymbol{\epsilon},\ \ \boldsymbol{\epsilon} \sim \mathcal{N}(\boldsymbol{0}, "
    r"\boldsymbol{I})"
)
_GAP = (
    r"\log p(\yy \mid \X) - \mathcal{L}(\vnu) = \mathrm{KL}\big(q(\w; \vnu) \,\|\, p(\w \mid \yy, \X)\big) "
    r"\ge 0"
)
_ESTIMATE = (
    r"\mathbb{E}_{q}[\log p(\yy \mid \w, \X)] \approx \frac{1}{S} \sum_{s=1}^S \log p(\yy \mid \w^{(s)}, \X)"
)
_SHAPES = (
    r"\text{diagonal: } q = \mathcal{N}\big(\vmu, \operatorname{diag}(\vsigma_i^2)\big)",
    r"\text{full: } q = \mathcal{N}(\vmu, \vL \vL^\top)",
)
_ERRATUM = (
    "The slides write σ²I and LᵀL. Here each weight has its own σᵢ, and the covariance is LLᵀ, so that w = "
    "μ + Lε."
)
_STEP = vi.elbo_estimate, elbo.kl_to_prior, vi.ascent_step
CONTROLS: dict[str, Control] = {
    "family": Choice("Family", {"diag": "Diagonal", "full": "Full", "both": "Both"}, default="both"),
    "vi_rate": Ladder("Learning rate", 0.001, 10.0, default=0.1),
    "vi_steps": Ladder("Steps", 5, 3000, default=500, cost=1),
    "samples": Ladder("Samples per step", 1, 100, default=10, cost=1),
}
PAGE = Page(
    "vi",
    "VI",
    (
        View("fit", "Climbing the ELBO", climb, _CONTROLS, (), (_ELBO, _DRAW), _ERRATUM, _STEP),
        View("gap", "The gap", gap, _CONTROLS, (), (_GAP,), "", (elbo.lower_bound, kl_to_posterior)),
        View("noise", "Noise", noise, _CONTROLS, (), (_ESTIMATE, _DRAW), "", _STEP[:1]),
        View("shrink", "Too narrow", shrink, (), (), _SHAPES, _ERRATUM, (vi.cholesky_factor,)),
        View(
            "predictive",
            "Predictions",
            predictions,
            _CONTROLS,
            formula=(notation.PREDICTIVE, notation.VARIANCE),
            code=notation.AVERAGING,
        ),
    ),
    (
        Question(
            "Compared with the posterior, how wide is the best diagonal q along the weight drawn across?",
            ("Narrower", "Within 5%", "Wider"),
            _too_narrow,
        ),
        Question(
            "Go from 4 samples per step to 64. What happens to the noise in the ELBO's estimate?",
            TRENDS,
            _more_samples,
        ),
    ),
    _script,
    controls=CONTROLS,
)
