"""The MCMC page's chains in weight space: all their draws, and one chain move by move."""

import numpy as np

from bayeslab.app.figures import palette
from bayeslab.app.figures.spec import (
    Figure,
    axis,
    changing,
    figure,
    growing,
    joined,
    line,
    marks,
    patch,
    path,
)
from bayeslab.app.lab import Lab
from bayeslab.app.page import Shown, count, show
from bayeslab.inference import mcmc
from bayeslab.result import Fit

from .pictures import Pictures

COLOUR = palette.METHODS["mcmc"]
_MOVES, _MOST_DRAWN = 60, 1200


def chain_fit(lab: Lab) -> Fit:
    return lab.fit(lab.settings.sampler, **lab.sampler_options())


def verdict(run: mcmc.Chains) -> str:
    report = run.diagnostics
    fewest = np.fmin(report.ess_bulk, report.ess_tail).min()
    tuned = (
        ""
        if run.plan.step_size or not run.plan.warmup
        else f" Self-tuned to steps of {run.step_size:.2g} posterior sd."
    )
    word = "Converged" if report.converged and not run.divergences else "Not to be trusted"
    return (
        f"**{word}.** R-hat is {show(report.rhat.max(), 3)}, and the {run.draws[..., 0].size:,} draws are "
        f"worth **{show(fewest, 0)}** independent ones. {run.acceptance:.0%} of proposals "
        f"are accepted, with {count(run.divergences, 'divergence')}.{tuned}"
    )


def chain_numbers(fit: Fit) -> dict:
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
    draw, fit = Pictures(lab), chain_fit(lab)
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
    caption = f"{verdict(run)} Good chains forget where they began, and their traces cannot be told apart."
    return Shown([weights, *plots], caption, "ab/ac", (0.53, 0.53), chain_numbers(fit), fit.warnings)


def moves(lab: Lab) -> Shown:
    draw, fit, sampler = Pictures(lab), chain_fit(lab), lab.settings.sampler
    space, proposals = draw.weights, [move[:2] for move in mcmc.proposals(fit.details, 0, _MOVES)]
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
    numbers = chain_numbers(fit) | {"accepted": int(taken.sum()), "longest route": max(map(len, routes))}
    return Shown([weights, inputs], caption, numbers=numbers, warnings=fit.warnings, frames=frames)
