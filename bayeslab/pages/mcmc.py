"""The MCMC page: chains that wander over the posterior, and how to tell whether to trust them."""

from collections.abc import Callable

import numpy as np

from bayeslab import predictive
from bayeslab.figures import palette
from bayeslab.figures.densities import histogram_curve, marginal_figure
from bayeslab.figures.spec import (
    Figure,
    axis,
    changing,
    figure,
    growing,
    guide,
    joined,
    line,
    marks,
    patch,
    path,
    table,
)
from bayeslab.inference import diagnostics, mcmc, samplers
from bayeslab.lab import work
from bayeslab.lab.lab import Lab
from bayeslab.pages import notation
from bayeslab.pages.page import TRENDS, Answer, Page, Question, Shown, View, count, show, trend
from bayeslab.pages.pictures import Pictures, plus_minus
from bayeslab.pages.script import fit_call, say, script, star_lines, star_numbers
from bayeslab.result import Fit

COLOUR = palette.METHODS["mcmc"]
_MOVES, _LAGS, _MOST_DRAWN = 60, 40, 1200


def _fit(lab: Lab) -> Fit:
    return lab.fit(lab.settings.sampler, **lab.sampler_options())


def _verdict(run: mcmc.Chains) -> str:
    report = run.diagnostics
    tuned = "" if run.plan.step_size else f" Self-tuned to steps of {run.step_size:.2g} posterior sd."
    word = "Converged" if report.converged and not run.divergences else "Not to be trusted"
    return (
        f"**{word}.** R-hat is {show(report.rhat.max(), 3)}, and the {run.draws[..., 0].size:,} draws are "
        f"worth **{show(report.ess_bulk.min(), 0)}** independent ones. {run.acceptance:.0%} of proposals "
        f"are accepted, with {count(run.divergences, 'divergence')}.{tuned}"
    )


def _numbers(fit: Fit) -> dict:
    run = fit.details
    report = {
        "R-hat": run.diagnostics.rhat,
        "bulk ESS": run.diagnostics.ess_bulk,
        "converged": run.diagnostics.converged,
    }
    return {"mean": fit.mean, "acceptance": run.acceptance, "divergences": run.divergences, **report}


def _trace_plot(lab: Lab, trace: np.ndarray, weight: int, span: tuple[float, float], hold: str) -> Figure:
    warmup, length = lab.settings.warmup, trace.shape[1]
    at = np.unique(
        np.append(
            np.arange(min(length, 20)), np.linspace(0, length - 1, _MOST_DRAWN // len(trace)).astype(int)
        )
    )
    far = 10 * (span[1] - span[0])
    shade = np.array(
        [[0, span[0] - far], [warmup, span[0] - far], [warmup, span[1] + far], [0, span[1] + far]]
    )
    traces = (
        [patch(shade, palette.GREY, "warm-up" if weight == lab.pair[0] else None, alpha=0.15)]
        if warmup
        else []
    )
    traces += [
        line(at, chain[at, weight], palette.SERIES[c], width=1, opacity=0.8) for c, chain in enumerate(trace)
    ]
    name = lab.weight_names[weight]
    alt = f"The value of {name} at each move, with one line for each chain."
    return figure(
        f"Trace of {name}",
        traces,
        axis("move", (0, length - 1)),
        axis(name, span),
        alt,
        hold=f"{hold} {name} {length}",
    )


def chains(lab: Lab) -> Shown:
    draw, fit = Pictures(lab), _fit(lab)
    space, run = draw.weights, fit.details
    trace, traces = run.trace(), []
    for c, chain in enumerate(run.draws):
        some = chain[:: max(1, run.draws[..., 0].size // 600)]
        traces.append(path(space.of(trace[c, :25]), palette.SERIES[c], width=1, opacity=0.45))
        traces.append(
            marks(
                space.of(some),
                palette.SERIES[c],
                None if c else "draws, coloured by chain",
                size=4,
                opacity=0.7,
            )
        )
    traces.append(marks(space.of(trace[:, 0]), palette.INK, "starts", symbol="square-open", size=9))
    traces.append(marks(space.of(fit.mean), palette.METHODS["map"], "their mean", symbol="diamond", size=12))
    if lab.truth is not None:
        traces.append(marks(space.of(lab.truth.mean), palette.INK, "true mean", symbol="cross", size=10))
    box = space.box(space.of(trace[:, 0]))
    weights = space.figure(
        "Weight space", [*space.posterior(), *traces], "The chains' draws over the true posterior.", box
    )
    plots = [
        _trace_plot(lab, trace, weight, span, draw.hold) for weight, span in zip(lab.pair, box, strict=True)
    ]
    caption = f"{_verdict(run)} Good chains forget where they began, and their traces cannot be told apart."
    return Shown([weights, *plots], caption, "ab/ac", (0.53, 0.53), _numbers(fit), fit.warnings)


def moves(lab: Lab) -> Shown:
    draw, fit, sampler = Pictures(lab), _fit(lab), lab.settings.sampler
    space, proposals = draw.weights, mcmc.proposals(fit.details, 0, _MOVES)
    taken, none = np.array([accepted for _, accepted in proposals]), np.empty((0, 2))
    visited = np.array(
        [proposals[0][0][0], *(route[-1] if accepted else route[0] for route, accepted in proposals)]
    )
    routes, ends = [space.of(route) for route, _ in proposals], np.arange(2, len(proposals) + 2)
    refused = np.array([route[-1] for route in routes])[~taken]
    traces = [
        *space.posterior(),
        growing(path(space.of(visited), COLOUR, width=1, opacity=0.35), ends),
        growing(marks(space.of(visited), COLOUR, "the chain", size=7), ends),
        growing(
            marks(refused, palette.METHODS["map"], "rejected", symbol="x-thin-open", size=8),
            np.cumsum(~taken),
        ),
    ]
    if sampler == "hmc":
        lost = [none if accepted else route for route, accepted in zip(routes, taken, strict=True)]
        ghosts = path(joined(lost), palette.METHODS["map"], width=1, opacity=0.25)
        traces.append(growing(ghosts, np.cumsum([len(route) + 1 for route in lost])))
    for outcome, colour, name in (
        (True, palette.PICK, "this move, if accepted"),
        (False, palette.METHODS["map"], None),
    ):
        shown = [
            route if accepted == outcome else none for route, accepted in zip(routes, taken, strict=True)
        ]
        traces += [changing(shown, colour, name, width=3), changing(shown, colour, draw=marks, size=6)]
        traces.append(changing([route[-1:] for route in shown], colour, draw=marks, size=13))
    alt = f"The first {len(taken)} moves of chain 1, of which {taken.sum()} were accepted."
    jumps = np.array(sorted((route[1] for route in routes), key=lambda end: np.abs(end - routes[0][0]).max()))
    box = space.box(routes[0][:1], jumps[: len(jumps) // 2] if taken.mean() < 0.1 else none)
    weights = space.figure("The first moves of chain 1", traces, alt, box)
    lines = draw.data.moving_boundaries(visited)
    proposed = [none if accepted else draw.data.boundary(route[-1]) for route, accepted in proposals]
    traces = [
        growing(
            path(joined(lines), COLOUR, width=1, opacity=0.25),
            np.cumsum([len(piece) + 1 for piece in lines])[1:],
        ),
        changing(proposed, palette.METHODS["map"], "rejected", width=2, dash="dash"),
        changing(lines[1:], COLOUR, "current", width=3.5),
        *draw.points(),
    ]
    inputs = draw.data.figure(
        "Their boundaries", traces, "The boundary of each position that the chain visits."
    )
    how = {
        "metropolis": (
            "Each proposal is a blind jump. One that goes uphill is always taken, and one that goes "
            "downhill sometimes."
        ),
        "hmc": "Each proposal rolls along the posterior's slope, with a dot for every leapfrog step. It is "
        "likely to be taken if it has kept its energy.",
        "nuts": (
            "NUTS picks a point from a trajectory that it grows until it turns back. Only the jump is "
            "drawn: choose HMC to see trajectories."
        ),
    }[sampler]
    caption = (
        f"**Press play, or step.** {how} Of these {len(taken)} real moves, warm-up included, "
        f"**{taken.sum()}** were accepted."
    )
    frames = [f"move {i + 1}: {'accepted' if accepted else 'rejected'}" for i, accepted in enumerate(taken)]
    numbers = _numbers(fit) | {"accepted": int(taken.sum()), "longest route": max(map(len, routes))}
    return Shown([weights, inputs], caption, numbers=numbers, warnings=fit.warnings, frames=frames)


def diagnosis(lab: Lab) -> Shown:
    draw, fit, panels = Pictures(lab), _fit(lab), []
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
        f"{_verdict(run)} Each chain's histogram should follow the grey density, and the autocorrelation "
        "should die quickly."
    )
    return Shown([*panels, table("", head, rows)], caption, "abc/ddd", (0.8, 0), _numbers(fit), fit.warnings)


def predictions(lab: Lab) -> Shown:
    draw, fit = Pictures(lab), _fit(lab)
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


def _effort(lab: Lab) -> float:
    return work.sampler_gradients(lab.settings, lab.settings.prior_sd)


def _view(
    slug: str, title: str, draw: Callable[[Lab], Shown], formula: tuple[str, ...], *code: Callable
) -> View:
    controls, more = (
        ("sampler", "tuning", "step_size", "leapfrog"),
        ("chains", "draws", "warmup", "bad_start"),
    )
    return View(slug, title, draw, controls, more, formula, code=code, effort=_effort)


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
_STEPS = samplers.metropolis_move, samplers.hmc_move, samplers.nuts_move
PAGE = Page(
    "mcmc",
    "MCMC",
    (
        _view("chains", "Chains", chains, (r"\w^{(s)} \sim p(\w \mid \yy, \X)", _ACCEPT), *_STEPS),
        _view("moves", "Move by move", moves, (_WALK, _ROLL), *_STEPS[:2], samplers.leapfrog_step),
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
            predictive.Particles.moments,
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
)
