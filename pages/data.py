"""The Data page: the points, their three splits, and the process that made them."""

from dataclasses import replace

import numpy as np

from bayeslab.app.figures import palette
from bayeslab.app.figures.spec import path, table
from bayeslab.app.lab import Lab
from bayeslab.app.page import Answer, Page, Question, Shown, View, count
from bayeslab.app.takeaway.script import say, script, tuned_call
from bayeslab.data import generators
from bayeslab.data.generators import SPLITS, true_probability
from bayeslab.errors import InputError
from bayeslab.evaluation.classification import classification_report

from . import start
from .pictures import Pictures

_USES = ("fits the weights", "chooses the temperature", "scores the result")


def _accuracy(lab: Lab, split: str) -> float:
    X, y = getattr(lab.data, split)
    return classification_report(y, lab.tuned("map").predict(X)).accuracy


def _best_accuracy(lab: Lab) -> float:
    if lab.data.recipe is None:
        raise InputError("The true P(y=1|x) is known only for generated data. Choose one of those data sets.")
    return classification_report(lab.data.test.y, true_probability(lab.data.recipe, lab.data.test.X)).accuracy


def splits(lab: Lab) -> Shown:
    draw, data = Pictures(lab), lab.data
    boundary = draw.data.boundary(lab.tuned("map").mean)
    truth = []
    if data.recipe is not None:
        p = true_probability(data.recipe, draw.data.X)
        truth.append(draw.data.shading(p, palette.PROBABILITY, (0, 1), "True P(y=1)"))
    panels, rows, numbers = [], [], {}
    for split, use in zip(SPLITS, _USES, strict=True):
        points, first = getattr(data, split), split == "train"
        total, ones = len(points.y), int(np.sum(points.y > 0.5))
        traces = [*truth, *draw.data.points(points, named=first)]
        traces.append(path(boundary, palette.METHODS["map"], "MAP boundary" if split == "test" else None))
        name = "Training" if first else split.capitalize()
        panels.append(
            draw.data.figure(name, traces, f"{name} set: {count(total, 'point')}, {ones:,} of class 1.")
        )
        accuracy = numbers[f"{split} accuracy"] = _accuracy(lab, split)
        numbers[f"{split} points of class 1"] = ones
        rows.append([f"{name}: {use}", f"{total:,}", f"{total - ones:,}", f"{ones:,}", f"{accuracy:.1%}"])
    classes = [
        name if name.startswith("class ") else f"{name} (class {k})" for k, name in enumerate(data.classes)
    ]
    counts = table("", ["Split", "Points", *classes, "MAP accuracy"], rows)
    caption = (
        "The weights are fitted on the **training** points alone, and judged on points that they have not "
        "seen."
    )
    if data.recipe is not None:
        best = _best_accuracy(lab)
        caption += (
            " The shading is the true P(y=1|x). A classifier that knew it gets "
            f"**{best:.1%}** of these test points right, and on average nothing does better."
        )
        caption += " MAP is ahead here by luck." * (numbers["test accuracy"] > best)
    return Shown([*panels, counts], caption, "abc/ddd", (0.92, 0), numbers, lab.held_out_warnings)


def _test_against_training(lab: Lab) -> Answer:
    train, test = _accuracy(lab, "train"), _accuracy(lab, "test")
    why = (
        f"It is {test:.1%} on the test points and {train:.1%} on the training points. On average a fit does "
        "better on the points that it was fitted to, but a small training set can be unlucky. Try other "
        "seeds."
    )
    return Answer(1 if abs(test - train) <= 0.01 else 2 if test > train else 0, why)


def _perfect(lab: Lab) -> Answer:
    best = _best_accuracy(lab)
    why = (
        f"It gets {best:.1%} right. Where classes overlap, the same x can have either label, and no model "
        "can tell."
    )
    return Answer(int(best < 1), why)


def _script(lab: Lab) -> str:
    body = [f"fit = {tuned_call(lab, 'map')}"]
    for split, end in zip(SPLITS, ("", "_validation", "_test"), strict=True):
        body.append(say(f"{split} points of class 1", f"np.sum(y{end} > 0.5)"))
        body.append(
            say(f"{split} accuracy", f"bl.classification_report(y{end}, fit.predict(X{end})).accuracy")
        )
    return script(lab, "the data", body, ("validation", "test"))


SPLITS_VIEW = View(
    "splits",
    "Splits",
    splits,
    formula=(r"\{(\x_n, \y_n)\}_{n=1}^N", r"\x_n \in \mathbb{R}^2", r"\y_n \in \{0, 1\}"),
    code=(generators.generate, generators.true_probability),
)
PAGE = Page(
    "data",
    "Data",
    (
        SPLITS_VIEW,
        replace(start.LIVE, slug="draw", title="Draw points"),
        replace(SPLITS_VIEW, slug="upload", title="Your data", upload=True),
    ),
    (
        Question(
            "How does MAP's accuracy on the test points compare with its accuracy on the training points?",
            ("Lower", "Within one percentage point", "Higher"),
            _test_against_training,
        ),
        Question(
            "Would a classifier that knew the true P(y=1|x) get every test point right?",
            ("Yes", "No"),
            _perfect,
        ),
    ),
    _script,
)
