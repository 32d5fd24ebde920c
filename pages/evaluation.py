"""The Evaluation page: scoring decisions, and choosing where to put the threshold."""

import numpy as np
from scipy.special import expit

from bayeslab.app.controls import Control, Ladder, Slider
from bayeslab.app.figures import palette
from bayeslab.app.figures.confusion import confusion_matrix
from bayeslab.app.figures.spec import Figure, axis, dots, figure, guide, line, marks, path, table
from bayeslab.app.lab import Lab
from bayeslab.app.page import TRENDS, Answer, Page, Question, Shown, View, count, show, trend
from bayeslab.app.takeaway.script import say, script, tuned_call
from bayeslab.data.generators import Points
from bayeslab.evaluation import classification, scores
from bayeslab.evaluation.classification import (
    ClassificationReport,
    classification_report,
    cost_curve,
    cost_threshold,
)

from . import log_likelihood
from .compare import all_warnings
from .pictures import Pictures

_HEAD = [
    "Method",
    "TP",
    "FP",
    "FN",
    "TN",
    "Accuracy",
    "Error rate",
    "Precision",
    "Recall",
    "F1",
    "Log-lik. per point",
    "Brier",
]
_MOST_DRAWN = 600


def _forecasts(lab: Lab, name: str) -> np.ndarray:
    return expit(lab.test_logits(name))


def _report(lab: Lab, name: str, threshold: float) -> ClassificationReport:
    return classification_report(lab.data.test.y, _forecasts(lab, name), threshold)


def _always_zero(lab: Lab) -> ClassificationReport:
    return classification_report(lab.data.test.y, np.zeros(len(lab.data.test.y)))


def _row(label: str, report: ClassificationReport, log_loss: float, brier: float) -> list[str]:
    counts = [show(value, 0) for value in (report.tp, report.fp, report.fn, report.tn)]
    ratios = report.accuracy, report.error_rate, report.precision, report.recall, report.f1, -log_loss, brier
    return [label, *counts, *(show(value, 3) for value in ratios)]


def _table(lab: Lab, names: list[str]) -> tuple[Figure, dict[str, float]]:
    y, rows = lab.data.test.y, []
    numbers: dict[str, float] = {}
    for name in names:
        report = _report(lab, name, lab.settings.threshold)
        loss, brier = (
            scores.log_loss_from_logits(y, lab.test_logits(name)),
            scores.brier(y, _forecasts(lab, name)),
        )
        rows.append(_row(lab.label(name), report, loss, brier))
        figures = {
            "accuracy": report.accuracy,
            "precision": report.precision,
            "recall": report.recall,
            "F1": report.f1,
        }
        numbers |= {
            f"{name} {what}": value for what, value in (figures | {"Brier": brier, "log loss": loss}).items()
        }
    rows.append(_row("Always 0", _always_zero(lab), scores.log_loss(y, 0 * y), scores.brier(y, 0 * y)))
    return table(
        "", _HEAD, rows, colours=[*(palette.METHODS[name] for name in names), palette.FAINT]
    ), numbers


def _decisions(lab: Lab, threshold: float, also: float | None = None) -> Figure:
    """The test points, with the mistakes ringed, and the line where the decision changes."""
    draw, name, (X, y) = Pictures(lab), lab.settings.method, lab.data.test
    p, wrong = draw.moments(lab.tuned(name).posterior)[0], (_forecasts(lab, name) > threshold) != (y > 0.5)
    drawn = (np.arange(len(y)) < _MOST_DRAWN) | ((y > 0.5) & (np.sum(y > 0.5) <= 50))
    traces = [
        *draw.data.points(Points(X[drawn], y[drawn])),
        marks(X[wrong & drawn], palette.INK, "wrong", symbol="circle-open", size=9, opacity=0.55),
        path(draw.data.contours(p, [threshold]), palette.METHODS[name], f"P = {threshold:.2g}", width=3),
    ]
    if also is not None:
        traces.append(
            path(draw.data.contours(p, [also]), palette.GREY, f"P = {also:g}", width=1.5, dash="dash")
        )
    title = "Test points" if drawn.all() else f"{drawn.sum():,} of the {len(y):,} test points"
    return draw.data.figure(
        title, traces, f"{lab.label(name)} gets {count(wrong.sum(), 'test point')} wrong."
    )


def all_scores(lab: Lab) -> Shown:
    s, (figures, numbers) = lab.settings, _table(lab, lab.methods)
    report = _report(lab, s.method, s.threshold)
    matrix = confusion_matrix(f"{lab.label(s.method)}: confusion matrix", report, lab.data.classes)
    caption = (
        f"Move the threshold to trade {count(report.fp, 'false alarm')} against {show(report.fn, 0)} "
        "missed. The last two columns score the probabilities themselves, so they do not move."
    )
    panels = [_decisions(lab, s.threshold), matrix, figures]
    return Shown(panels, caption, "ab/cc", (0.7, 0), numbers, all_warnings(lab) + lab.held_out_warnings)


def curves(lab: Lab) -> Shown:
    y, threshold, roc, recall, numbers = lab.data.test.y, lab.settings.threshold, [], [], {}
    for name in lab.methods:
        p, colour, at = _forecasts(lab, name), palette.METHODS[name], _report(lab, name, threshold)
        false, true, _, area = classification.roc_curve(y, p)
        precision, found, _, average = classification.precision_recall_curve(y, p)
        alarms = at.fp / (at.fp + at.tn) if at.fp + at.tn else np.nan
        roc += [
            line(false, true, colour, f"{lab.label(name)} {show(area, 3)}", 1.8),
            dots([alarms], [at.recall], colour, size=11),
        ]
        recall += [
            line(found, precision, colour, f"{lab.label(name)} {show(average, 3)}", 1.8),
            dots([at.recall], [at.precision], colour, size=11),
        ]
        numbers[f"{name} AUC"] = area
    roc += [guide([0, 1], [0, 1]), dots([0], [0], palette.GREY, "always 0", "square", 11)]
    recall.append(guide([0, 1], [y.mean()] * 2, "guessing"))
    unit, areas = (-0.03, 1.03), list(numbers.values())
    panels = [
        figure(
            "ROC, with its area",
            roc,
            axis("false positive rate", unit),
            axis("recall", unit),
            "Recall against false alarms at every threshold.",
        ),
        figure(
            "Precision and recall, with average precision",
            recall,
            axis("recall", unit),
            axis("precision", unit),
            "Precision against recall at every threshold.",
        ),
    ]
    caption = (
        f"Each curve runs through every threshold, and the dots mark {threshold:g}. The curves depend only "
        f"on how a method ranks the points: the ROC areas differ by **{show(np.ptp(areas), 4)}** at most."
    )
    one_class = ["The test points are all of one class, so these curves are undefined."] * bool(
        np.isnan(areas[0])
    )
    return Shown(
        panels, caption, numbers=numbers, warnings=one_class + all_warnings(lab) + lab.held_out_warnings
    )


def fraud(lab: Lab) -> Shown:
    own = lab.settings.dataset == "fraud"
    lab = lab if own else Lab(lab.settings.with_dataset("fraud"), lab.cache).but(features="linear")
    s, baseline = lab.settings, _always_zero(lab)
    report, (figures, numbers) = _report(lab, s.method, s.threshold), _table(lab, [s.method])
    classes = "honest", "fraud"
    matrices = (
        confusion_matrix("Always 0", baseline, classes),
        confusion_matrix(lab.label(s.method), report, classes),
    )
    caption = (
        f"{'' if own else 'This view uses the 1% fraud data. '}Always saying “honest” is "
        f"**{baseline.accuracy:.1%}** accurate, and catches nothing. {lab.label(s.method)} is "
        f"{report.accuracy:.1%} accurate, and catches **{show(report.tp, 0)} of "
        f"{show(report.tp + report.fn, 0)}** frauds."
    )
    caption += " Lower the threshold to catch more." * (report.fn > 0)
    numbers |= {
        "baseline accuracy": baseline.accuracy,
        "baseline recall": baseline.recall,
        "baseline precision": baseline.precision,
    }
    return Shown(
        [_decisions(lab, s.threshold), *matrices, figures],
        caption,
        "abc/ddd",
        (0.85, 0),
        numbers,
        lab.tuned(s.method).warnings,
    )


def costs(lab: Lab) -> Shown:
    s, y, grid = lab.settings, lab.data.test.y, np.linspace(0, 1, 201)
    p, implied, colour = _forecasts(lab, s.method), cost_threshold(1, s.miss_cost), palette.METHODS[s.method]
    curve, (usual, chosen) = (cost_curve(y, p, at, 1, s.miss_cost) for at in (grid, [0.5, implied]))
    traces = [
        line(grid, curve, colour),
        dots([0.5], [usual], palette.GREY, f"threshold 0.5 costs {show(usual, 3)}", size=13),
        dots([implied], [chosen], colour, f"threshold {implied:.2g} costs {show(chosen, 3)}", "diamond", 15),
    ]
    y_axis = axis("cost per test point", (0, min(curve.max(), 3 * max(usual, chosen)) * 1.1 or 1))
    cost = figure(
        "The cost of each threshold",
        traces,
        axis("threshold", (0, 1)),
        y_axis,
        f"The cost is {show(chosen, 3)} at the implied threshold.",
    )
    caption = (
        f"If a miss costs {s.miss_cost:g} times as much as a false alarm, say 1 whenever P(y=1) is above "
        f"**{implied:.2g}**. That is the best rule if the probabilities are calibrated. On the test points, "
        f"the cheapest threshold is {grid[curve.argmin()]:.2g}."
    )
    formula = (
        rf"t = \frac{{c_\text{{FP}}}}{{c_\text{{FP}} + c_\text{{FN}}}} = \frac{{1}}{{1 + {s.miss_cost:g}}} "
        rf"= {implied:.3f}"
    )
    numbers = {"threshold": implied, "cost at 0.5": float(usual), "cost at the threshold": float(chosen)}
    warnings = lab.tuned(s.method).warnings + lab.held_out_warnings
    return Shown(
        [_decisions(lab, implied, 0.5), cost], caption, numbers=numbers, warnings=warnings, formula=(formula,)
    )


def _lower_threshold(lab: Lab) -> Answer:
    s = lab.settings
    now, then = (_report(lab, s.method, threshold) for threshold in (0.5, 0.1))
    why = (
        f"Recall goes from {show(now.recall, 3)} to {show(then.recall, 3)}, and precision from "
        f"{show(now.precision, 3)} to {show(then.precision, 3)}. More points are called 1, rightly or not."
    )
    return Answer(trend(now.tp, then.tp, 0), why)


def _better_probabilities(lab: Lab) -> Answer:
    point, bayes = (
        -scores.log_loss_from_logits(lab.data.test.y, lab.test_logits(name)) for name in ("map", "mcmc")
    )
    why = (
        f"MAP scores {show(point, 4)} a point, and MCMC {show(bayes, 4)}. Averaging hedges, which pays when "
        "the boundary is off. Try other seeds."
    )
    return Answer(int(bayes > point), why)


def _script(lab: Lab) -> str:
    body = []
    for name in lab.methods:
        body += [
            f"p = {tuned_call(lab, name)}.predict(X_test)",
            f"report = bl.classification_report(y_test, p, {lab.settings.threshold})",
        ]
        body += [
            say(f"{name} {what}", f"report.{what.lower()}")
            for what in ("accuracy", "precision", "recall", "F1")
        ]
        body.append(say(f"{name} Brier", "bl.brier(y_test, p)"))
    return script(lab, "evaluation", body, ("test",))


_RATIOS = (
    r"\text{Precision} = \frac{\text{TP}}{\text{TP} + \text{FP}}",
    r"\text{Recall} = \frac{\text{TP}}{\text{TP} + \text{FN}}",
    r"\text{F1} = \frac{2\,\text{TP}}{2\,\text{TP} + \text{FP} + \text{FN}}",
)
_DECIDE = r"\widehat{\y} = \mathbb{I}\big(P(\y = 1 \mid \x) > t\big)"
_BRIER = r"\text{Brier} = \frac{1}{N} \sum_i (\y_i - p_i)^2"
CONTROLS: dict[str, Control] = {
    "threshold": Slider("Threshold", 0.0, 1.0, 0.01, default=0.5),
    "miss_cost": Ladder("Cost of a missed 1, in false alarms", 0.01, 100.0, default=5.0),
}
PAGE = Page(
    "evaluation",
    "Evaluation",
    (
        View(
            "scores",
            "Scores",
            all_scores,
            ("method", "threshold"),
            (),
            (*_RATIOS, _BRIER),
            "",
            (classification_report,),
        ),
        View(
            "curves",
            "ROC",
            curves,
            ("threshold",),
            formula=(_DECIDE, *_RATIOS[:2]),
            code=(classification.roc_curve, classification.precision_recall_curve),
        ),
        View(
            "fraud",
            "Fraud",
            fraud,
            ("method", "threshold"),
            formula=_RATIOS,
            erratum=(
                "The slide gives “always 0” precision 0 and recall 1. Its precision is 0/0 and its recall "
                "is 0; the 1 is its specificity."
            ),
            code=(classification_report,),
        ),
        View(
            "costs",
            "Costs",
            costs,
            ("method", "miss_cost"),
            formula=(_DECIDE,),
            code=(cost_threshold, cost_curve),
        ),
        *log_likelihood.VIEWS,
    ),
    (
        Question("Lower the threshold from 0.5 to 0.1. What happens to recall?", TRENDS, _lower_threshold),
        Question("Which has the higher test log-likelihood?", ("MAP", "MCMC"), _better_probabilities),
    ),
    _script,
    controls=CONTROLS,
)
