"""The MCMC page: chains that wander over the posterior, and how to tell whether to trust them."""

from collections.abc import Callable

import numpy as np

from bayeslab import predictive
from bayeslab.app.controls import Choice, Control, Ladder, Slider, Switch
from bayeslab.app.figures import palette
from bayeslab.app.figures.densities import histogram_curve, marginal_figure
from bayeslab.app.figures.spec import (
    axis,
    figure,
    guide,
    line,
    table,
)
from bayeslab.app.lab import Lab
from bayeslab.app.page import TRENDS, Answer, Page, Question, Shown, View, show, trend
from bayeslab.app.settings import SAMPLERS
from bayeslab.app.takeaway.script import fit_call, say, script, star_lines, star_numbers
from bayeslab.inference import diagnostics, hmc, mcmc, metropolis, nuts

from . import notation
from .chains import chain_fit, chain_numbers, chains, moves, verdict
from .pictures import Pictures, plus_minus

_LAGS = 40


def diagnosis(lab: Lab) -> Shown:
    draw, fit, panels = Pictures(lab), chain_fit(lab), []
    run, names = fit.details, lab.weight_names
    for i, span in zip(lab.pair, draw.weights.box(), strict=True):
        curves = [
            histogram_curve(chain[:, i], span, palette.SERIES[c], None) for c, chain in enumerate(run.draws)
        ]
        panels.append(
            marginal_figure(names[i], lab.true_density(i), lab.label("exact"), curves, span, draw.hold)
        )
    rho = diagnostics.autocorrelation(run.draws, _LAGS + 1)[..., lab.pair[0]]
    traces = [guide([0, _LAGS], [0, 0])]
    traces += [
        line(np.arange(_LAGS + 1), each, palette.SERIES[c], f"chain {c + 1}", width=2)
        for c, each in enumerate(rho)
    ]
    alt = (
        "How much each draw resembles the one that many moves before it. A chain that never moves has no "
        "curve."
    )
    y = axis("autocorrelation", (-0.6, 1.05))
    panels.append(figure(f"Autocorrelation of {names[lab.pair[0]]}", traces, axis("lag", (0, _LAGS)), y, alt))
    report = run.diagnostics
    rows = [
        [
            names[i],
            show(fit.mean[i]),
            show(np.sqrt(fit.cov[i, i])),
            show(report.rhat[i], 3),
            show(report.ess_bulk[i], 0),
            show(report.ess_tail[i], 0),
        ]
        for i in range(lab.size)
    ]
    enough = 100 * lab.settings.chains
    head = [
        "Weight",
        "Mean",
        "Sd",
        "R-hat (want ≤ 1.01)",
        f"Bulk ESS (want ≥ {enough})",
        f"Tail ESS (want ≥ {enough})",
    ]
    caption = (
        f"{verdict(run)} Each chain's histogram should follow the grey density, and the autocorrelation "
        "should die quickly."
    )
    return Shown(
        [*panels, table("", head, rows)], caption, "abc/ddd", (0.8, 0), chain_numbers(fit), fit.warnings
    )


def predictions(lab: Lab) -> Shown:
    draw, fit = Pictures(lab), chain_fit(lab)
    draws = fit.posterior
    panels = [
        draw.surface("mcmc", draws),
        draw.variance_map("mcmc", draws),
        draw.spread_at_star(draw.beside_truth(mcmc=draws)),
    ]
    caption = (
        "Every draw is a classifier, and the prediction is their average. At x★ it is "
        f"**{plus_minus(*draw.at_star(draws))}**{draw.truth_at_star()}"
    )
    return Shown(panels, caption, numbers=star_numbers("MCMC", *draw.at_star(draws)), warnings=fit.warnings)


def _walk(lab: Lab, step_size: float) -> mcmc.Chains:
    return lab.fit("metropolis", step_size=step_size, thin=1).details


def _tiny_steps(lab: Lab) -> Answer:
    usual, tiny = _walk(lab, 0.5), _walk(lab, 0.01)
    why = (
        f"It goes from {usual.acceptance:.0%} to {tiny.acceptance:.0%}, while the effective sample size "
        f"goes from {show(usual.diagnostics.ess_bulk.min(), 0)} to "
        f"{show(tiny.diagnostics.ess_bulk.min(), 0)}. Judge a chain by the second figure: a proposal that "
        "hardly moves is nearly always accepted."
    )
    return Answer(trend(usual.acceptance, tiny.acceptance), why)


def _better_draws(lab: Lab) -> Answer:
    walk, roll = (lab.fit(name, thin=1).details.diagnostics.ess_bulk.min() for name in ("metropolis", "hmc"))
    why = (
        f"Metropolis gives {show(walk, 0)} and HMC {show(roll, 0)}. HMC pays for its long moves with "
        "several gradients each."
    )
    return Answer(int(roll > walk), why)


def _script(lab: Lab) -> str:
    body = [
        f"fit = {fit_call(lab.settings.sampler, lab.sampler_options())}",
        "report = bl.diagnose(fit.draws)",
    ]
    body += [say("mean", "fit.mean"), say("R-hat", "report.rhat"), say("bulk ESS", "report.ess_bulk")]
    return script(lab, "MCMC", [*body, *star_lines("MCMC")])


def _view(
    slug: str, title: str, draw: Callable[[Lab], Shown], formula: tuple[str, ...], *code: Callable
) -> View:
    controls, more = (
        ("sampler", "tuning", "step_size", "leapfrog"),
        ("chains", "draws", "warmup", "bad_start"),
    )
    return View(slug, title, draw, controls, more, formula, code=code)


_ACCEPT = (
    r"P(\text{accept } \w') = \min\!\left(1, \frac{p(\yy \mid \w', \X)\, p(\w')}{p(\yy \mid \w, \X)\, "
    r"p(\w)}\right)"
)
_WALK = r"\text{Metropolis: } \w' = \w + \varepsilon\, \mathcal{N}(\boldsymbol{0}, \boldsymbol{I})"
_ROLL = r"\text{HMC: } \dot{\w} = \boldsymbol{r},\ \ \dot{\boldsymbol{r}} = -\nabla \mathcal{U}(\w)"
_RHAT = r"\widehat{R} = \sqrt{\frac{\text{variance of all chains together}}{\text{variance within a chain}}}"
_ESS = r"\text{ESS} = \frac{S}{1 + 2 \sum_{t \ge 1} \rho_t}"
_AVERAGE = (
    r"P(\y_\star = 1 \mid \x_\star, \yy, \X) \approx \frac{1}{S} \sum_{s=1}^S \sigma(\w^{(s)\top} \x_\star)"
)
_STEPS = metropolis.metropolis_move, hmc.hmc_move, nuts.nuts_move
CONTROLS: dict[str, Control] = {
    "sampler": Choice("Sampler", SAMPLERS, default="hmc"),
    "tuning": Choice("Tuning", {"auto": "Automatic", "hand": "By hand"}, default="auto"),
    "step_size": Ladder(
        "Step size ε, by hand", 0.001, 20.0, default=0.5, implies={"tuning": "hand"}, cost=-1
    ),
    "leapfrog": Ladder(
        "Leapfrog steps, by hand",
        1,
        100,
        default=5,
        implies={"tuning": "hand"},
        off=lambda s: "Only HMC takes a set number of leapfrog steps." * (s.sampler != "hmc"),
        cost=1,
    ),
    "chains": Slider("Chains", 1, 8, 1, default=4, cost=1),
    "draws": Ladder("Draws per chain", 10, 5000, default=1000, cost=1),
    "warmup": Ladder("Warm-up", 0, 2000, default=300, cost=1),
    "bad_start": Switch("Start at (−4, −4)", default=False),
}
PAGE = Page(
    "mcmc",
    "MCMC",
    (
        _view("chains", "Chains", chains, (r"\w^{(s)} \sim p(\w \mid \yy, \X)", _ACCEPT), *_STEPS),
        _view("moves", "Move by move", moves, (_WALK, _ROLL), *_STEPS[:2], hmc.leapfrog_step),
        _view(
            "diagnostics",
            "Has it converged?",
            diagnosis,
            (_RHAT, _ESS),
            diagnostics.diagnose,
            diagnostics.autocorrelation,
        ),
        _view(
            "predictive",
            "Predictions",
            predictions,
            (_AVERAGE, notation.VARIANCE),
            predictive.particle_sums,
            predictive.moments,
        ),
    ),
    (
        Question(
            "Cut Metropolis's step size from 0.5 to 0.01. What happens to the share of proposals accepted?",
            TRENDS,
            _tiny_steps,
        ),
        Question(
            "Both tuned, and 4,000 moves each: which gives more effective draws?",
            ("Metropolis", "HMC"),
            _better_draws,
        ),
    ),
    _script,
    controls=CONTROLS,
)
