"""The note's experiment, on many data sets and with three more methods."""

import numpy as np

from bayeslab.app.figures.spec import Figure, table
from bayeslab.app.figures.studies import STYLES, covariance_picture, forest
from bayeslab.app.lab import Lab
from bayeslab.app.page import Shown, View, count, show
from bayeslab.study import experiment, note, summary
from bayeslab.study.experiment import METHODS, StudyResult
from bayeslab.study.simulation import covariance, simulate

from .common import (
    NOTHING,
    Study,
    briefly,
    least,
    listed,
    with_error,
    world,
)
from .controls import RIVALS, SCORES

IMPROPER = " Absolute loss is improper: it rewards overconfidence."


def score_of(lab: Lab) -> tuple[str, str]:
    """The chosen score's name in the library, and in a sentence."""
    slug = lab.settings.score
    return slug.replace("-", "_"), "RMSE" if slug == "rmse" else SCORES[slug].lower()


def _sampler(result: StudyResult) -> str:
    reports = result.diagnostics
    diverged = sum(r.divergences for r in reports)
    rhat, ess = np.max([r.rhat for r in reports]), np.min([(r.ess_bulk, r.ess_tail) for r in reports])
    return (
        f"NUTS converged on {sum(r.converged for r in reports)} of {len(reports)}: "
        f"worst R-hat {show(rhat, 4)}, least ESS {show(ess, 0)}, {count(diverged, 'divergence')}."
    )


def _clear_winner(result: StudyResult, score: str) -> str | None:
    """The fit that beats each of the others by more than chance would, if there is one."""
    if len(result.outcomes) < 2:
        return None
    values = {name: column for name, column in result.scores(score).items() if name != "truth"}
    first = least({name: column.mean() for name, column in values.items()})
    gaps = [column - values[first] for name, column in values.items() if name != first]
    return first if all(gap.mean() > summary.margin(gap) for gap in gaps) else None


def _table(lab: Lab, result: StudyResult) -> Figure:
    (score, words), printed = score_of(lab), note.printed(result.settings)
    means, gaps = [result.means(name) for name in summary.SCORES], result.differences(score)
    rows = [
        [
            STYLES[name].label,
            *(with_error(column[name]) for column in means),
            with_error(gaps[name], 4) if name in gaps else "",
            show(printed[score][name]) if name in printed.get(score, {}) else NOTHING,
        ]
        for name in METHODS
    ]
    winners = [_clear_winner(result, name) for name in summary.SCORES]
    best = [[METHODS.index(name), column] for column, name in enumerate(winners, 1) if name]
    head = ["Mean ± standard error", *SCORES.values(), f"Gap in {words}", f"Carpenter's {words}"]
    return table("", head, rows, colours=[STYLES[name].colour for name in METHODS], best=best)


def _verdict(lab: Lab, result: StudyResult) -> str:
    (score, words), done = score_of(lab), len(result.outcomes)
    values, gaps = result.scores(score), result.differences(score)
    gap = f"MAP's {words} minus that of full Bayes is **{with_error(gaps['map'], 4)}**."
    if done == 1:
        return f"On one data set, {gap} An error bar needs two."
    sides: dict[str, list[str]] = {"beats": [], "loses to": [], "cannot be told from": []}
    for name, label in RIVALS.items():
        clear = abs(gaps[name].mean) > summary.margin(values[name] - values["bayes"])
        side = "cannot be told from" if not clear else "beats" if gaps[name].mean > 0 else "loses to"
        sides[side].append("the posterior mean" if name == "posterior-mean" else label)
    found = "; it ".join(f"**{side}** {listed(names)}" for side, names in sides.items() if names)
    verdict = f"Over {done} data sets, {gap} Full Bayes {found}."
    ratio = result.settings.prior_sd / result.settings.true_sd
    if score == "absolute_loss":
        return verdict + IMPROPER
    if sides["loses to"] and ratio != 1:
        return f"{verdict} Only a right prior promises it the lead, and σ is {ratio:.3g} × the true sd."
    return verdict


def _invitation(lab: Lab) -> str:
    score, words = score_of(lab)
    run = f"Press **Run** to fit six methods to {count(lab.settings.repeats, 'new data set')}."
    if not (his := note.printed(world(lab)).get(score)):
        return f"Carpenter's note has no {words} for these settings. {run}"
    return (
        f"On one data set, Carpenter's {words} was **{show(his['bayes'])}** for full Bayes, "
        f"**{show(his['map'])}** for MAP and **{show(his['posterior-mean'])}** for the posterior mean. Was "
        f"that luck? {run}"
    )


def draw(lab: Lab, result: StudyResult | None = None) -> Shown:
    settings, (score, words) = world(lab), score_of(lab)
    result = result or StudyResult(settings, ())
    values, done = result.scores(score), count(len(result.outcomes), "data set")
    gaps = {name: column - values["bayes"] for name, column in values.items()}
    alt = f"The covariance of {settings.k} predictors. Neighbours have correlation {settings.rho:g}."
    panels = [
        covariance_picture(covariance(settings.k, settings.rho), alt),
        forest(
            f"Test {words}",
            values,
            f"{words} (lower is better)",
            f"Each method's {words} on {done}.",
            note.printed(settings).get(score),
        ),
        forest(
            "Gap to full Bayes, on the same data",
            gaps,
            "above 0, full Bayes wins",
            f"Each method's {words} minus that of full Bayes, on {done}.",
            _printed_gaps(lab),
            from_zero=True,
        ),
    ]
    caption, numbers = _invitation(lab), {}
    if result.outcomes:
        caption = f"{_verdict(lab, result)} {_sampler(result)}"
        numbers = {f"{name} {score}": mean for name, (mean, _, _) in result.means(score).items()}
        for name, (mean, se, _) in result.differences(score).items():
            numbers |= {f"{name} - bayes": mean, f"{name} - bayes, standard error": se}
    warnings = briefly(result.warnings)
    if lab.settings.projector:  # In large type, the table would push the verdict off the screen.
        return Shown(panels, caption, "aaabbbbcccc", (1,), numbers, warnings)
    return Shown([*panels, _table(lab, result)], caption, "abbcc/ddddd", (0.8, 0), numbers, warnings)


def _printed_gaps(lab: Lab) -> dict[str, float]:
    his = note.printed(world(lab)).get(score_of(lab)[0], {})
    return {name: value - his["bayes"] for name, value in his.items() if name != "bayes"}


VIEW = View(
    "experiment",
    "Experiment",
    draw,
    controls=("study_prior_sd", "true_sd", "repeats", "score"),
    side=("study_n", "k", "rho", "n_test", "study_seed"),
    formula=(
        r"\x_n \sim \mathcal{N}(\boldsymbol{0}, \boldsymbol{\Sigma}), \quad \Sigma_{ij} = \rho^{|i-j|}",
        r"\w \sim \mathcal{N}(\boldsymbol{0}, \text{true sd}^2 \boldsymbol{I})",
        r"\y_n \sim \text{Bernoulli}(\sigma(\w^\top \x_n))",
    ),
    erratum=(
        "What the note calls “VB” is the exact posterior mean, plugged in. It runs no Laplace or VI; here "
        "both average their predictions over q. Its true sd of 0.5 is in its source, and not in its text."
    ),
    code=(simulate, experiment.run_repeat, summary.paired_differences),
    study=Study(lambda lab: experiment.Study(world(lab), lab.settings.repeats), draw),
)
