"""The appendix's grid of N, K and ρ: where the advantage of full Bayes lives."""

from collections.abc import Mapping

import numpy as np

from bayeslab.app.figures.spec import Figure, categories, figure
from bayeslab.app.figures.studies import STYLES, labelled_cells
from bayeslab.app.lab import Lab
from bayeslab.app.page import Shown, View, count, show
from bayeslab.study import note
from bayeslab.study.experiment import run_repeat
from bayeslab.study.summary import Estimate
from bayeslab.study.sweep import CELLS, KS, NS, RHOS, Sweep, SweepResult

from .common import NOTHING, Study, briefly, with_error, world
from .experiment import IMPROPER, score_of

Cell = tuple[int, int, float]
_MANY_POINTS = 16  # For each predictor.


def work(lab: Lab) -> Sweep:
    s = lab.settings
    return Sweep(s.sweep_repeats, true_sd=s.true_sd, prior_sd=s.study_prior_sd, seed=s.study_seed)


def _printed(lab: Lab) -> dict[Cell, float]:
    """Carpenter's gaps, if he has any for this method, score and prior."""
    rival, score = lab.settings.rival, score_of(lab)[0]
    his = {(n, k, rho): note.printed(world(lab, n=n, k=k, rho=rho)).get(score, {}) for n, k, rho in CELLS}
    return {cell: row[rival] - row["bayes"] for cell, row in his.items() if rival in row}


def _grid(
    lab: Lab, rho: float, whose: str, gaps: Mapping[Cell, float], words: Mapping[Cell, list[str]]
) -> Figure:
    rival, values, labels = STYLES[lab.settings.rival], np.full((len(NS), len(KS)), np.nan), {}
    for cell in (cell for cell in CELLS if cell[2] == rho):
        place = NS.index(cell[0]), KS.index(cell[1])
        values[place], labels[place] = gaps.get(cell, 0.0), words[cell]
    reach, key = 0.5 if lab.settings.score == "log-loss" else 0.1, f"{rival.label} − full Bayes"
    traces = labelled_cells(values, labels, reach, (rival.colour, STYLES["bayes"].colour), key)
    x, y = categories("predictors K", list(map(str, KS))), categories("training points N", list(map(str, NS)))
    known = "; ".join(f"N {n}, K {k}: {show(gap)}" for (n, k, r), gap in gaps.items() if r == rho)
    alt = f"{key} in {score_of(lab)[1]}. {known or 'No cell has run yet'}."
    return figure(f"ρ = {rho:g}: {whose}", traces, x, y, alt)


def _pattern(gaps: Mapping[Cell, float]) -> tuple[list[str], dict[str, float]]:
    groups = {
        "one point or fewer": [gap for (n, k, _), gap in gaps.items() if n <= k],
        f"{_MANY_POINTS} or more points": [gap for (n, k, _), gap in gaps.items() if n >= _MANY_POINTS * k],
    }
    means = {name: float(np.mean(group)) for name, group in groups.items() if group}
    parts = [f"**{show(mean, 3)}** with {name} per predictor" for name, mean in means.items()]
    return parts, {f"gap with {name} per predictor": mean for name, mean in means.items()}


def _ours(gap: Estimate, flagged: bool) -> list[str]:
    mean, _, se = with_error(gap).partition(" ")
    return [("⚠ " if flagged else "") + mean, *filter(None, [se])]


def draw(lab: Lab, result: SweepResult | None = None) -> Shown:
    s, (score, name), his = lab.settings, score_of(lab), _printed(lab)
    rival = STYLES[s.rival].label.replace("Posterior", "the posterior")
    caption = f"Each cell is the {name} of {rival} minus that of full Bayes: above 0, full Bayes wins."
    if result is None:
        gaps, whose = his, "Carpenter's figures" if his else "not run yet"
        words = {cell: [show(his[cell]) if his else NOTHING] for cell in CELLS}
        caption += (
            " **These are Carpenter's figures**, from one data set a cell."
            if his
            else " Carpenter's note has no figures for these settings."
        )
    else:
        found = {cell: study.differences(score)[s.rival] for cell, study in result.cells.items()}
        gaps, whose = {cell: gap.mean for cell, gap in found.items()}, "mean ± standard error"
        words = {cell: [NOTHING] for cell in CELLS}
        words |= {cell: _ours(gap, bool(result.cells[cell].warnings)) for cell, gap in found.items()}
        for cell, gap in his.items():
            words[cell].append(f"his {show(gap)}")
    parts, numbers = _pattern(gaps)
    if parts:
        caption += f" The gap averages {', and '.join(parts)}."
    if result is None:
        caption += f" Press **Run** to fill each cell from {count(s.sweep_repeats, 'new data set')}."
    else:
        flagged = sum(bool(study.warnings) for study in result.cells.values())
        caption += (
            f" ⚠ marks {count(flagged, 'cell')} where a fit did not converge."
            if flagged
            else " Every fit converged."
        )
        caption += " “His” is Carpenter's figure, from one data set." * bool(his)
    return Shown(
        [_grid(lab, rho, whose, gaps, words) for rho in RHOS],
        caption + IMPROPER * (score == "absolute_loss"),
        numbers=numbers if result else {},
        warnings=briefly(result.warnings) if result else (),
    )


VIEW = View(
    "sweep",
    "Sweep",
    draw,
    controls=("rival", "score", "sweep_repeats"),
    side=("study_prior_sd", "true_sd", "study_seed"),
    formula=(
        r"\text{log loss} = -\frac{1}{N_\star} \sum_{\star} \log P(\y_\star \mid \x_\star, \yy, \X)",
        r"N_\star = 100 \text{ test points}",
        r"K \le 2N",
    ),
    code=(Sweep.units, run_repeat),
    study=Study(work, draw, "data set", SweepResult.csv),
)
