"""Probabilistic labels: how much more they tell than 0/1 labels, and the mistake of thresholding them."""

import numpy as np
from scipy.special import expit

from bayeslab.app.figures.spec import Figure, around, axis, dots, figure, guide, line, table
from bayeslab.app.figures.studies import STYLES, forest
from bayeslab.app.lab import Lab
from bayeslab.app.page import Answer, Question, Shown, View, count, show, small
from bayeslab.likelihoods import Logistic
from bayeslab.model import Model
from bayeslab.study import labels, note
from bayeslab.study.labels import METHODS, LabelOutcome, LabelResult, LabelStudy
from bayeslab.study.simulation import Settings, sample_labels, simulate

from .common import (
    NOTHING,
    Study,
    briefly,
    plane,
    points,
    with_error,
    world,
)


def soft_world(lab: Lab) -> Settings:
    return world(lab, true_sd=lab.settings.soft_true_sd)


def _first(lab: Lab, settings: Settings, noise: float) -> LabelOutcome:
    return lab.cache.get(("labels", settings, noise), lambda: labels.run_labels(settings, noise))


def _recovered(first: LabelOutcome) -> Figure:
    truth, names = first.weights["truth"], ("sampled", "linear", "soft")
    span = around(truth)
    traces = [guide(span, span, "perfect")]
    for name in names:
        label, colour, symbol = STYLES[name]
        traces.append(dots(truth, first.weights[name], colour, label, symbol, 7))
    y = axis("recovered weight", around(truth, *(first.weights[name] for name in names)))
    errors = ", ".join(f"{STYLES[name].label} {show(first.error(name))}" for name in names)
    alt = f"Recovered against true weights. The root mean square errors are: {errors}."
    return figure("Weights from the first data set", traces, axis("true weight", span), y, alt, hold="labels")


def _table(lab: Lab, result: LabelResult) -> Figure:
    columns = result.mean_errors(), result.excess(), result.excess(probabilistic=False)
    like_his = soft_world(lab) == world(lab, n=200, k=50, rho=0.9, true_sd=0.25, prior_sd=2.0)
    his = note.COEFFICIENTS if like_his and lab.settings.soft_noise == labels.NOISE else {}
    names = (*METHODS, "truth")
    rows = [
        [
            STYLES[name].label,
            *(with_error(column[name], 4) if name in column else "" for column in columns),
            ", ".join(map(show, result.outcomes[0].weights[name][:3])),
            ", ".join(map(show, his[name])) if name in his else NOTHING,
        ]
        for name in names
    ]
    excess = (f"Excess log loss, {kind} test" for kind in ("probabilistic", "0/1"))
    head = ["Trained on", "Weight error", *excess, "First w₀, w₁, w₂", "Carpenter's, on his data"]
    return table("", head, rows, colours=[STYLES[name].colour for name in names])


def soft(lab: Lab, result: LabelResult | None = None) -> Shown:
    first = _first(lab, soft_world(lab), lab.settings.soft_noise)
    result = result or LabelResult((first,))
    errors, done = result.mean_errors(), count(len(result.outcomes), "data set")
    alt = f"The error of each method's weights on {done}. The table gives the means."
    spread = forest(f"Weight error on {done}", result.errors, "root mean square error", alt, from_zero=True)
    caption = (
        f"On {done}, the weights are off by **{with_error(errors['soft'])}** from soft labels, "
        f"**{with_error(errors['sampled'])}** from 0/1 labels sampled from them, and "
        f"**{with_error(errors['linear'])}** from a linear fit to their log odds. Excess is test log loss "
        "above that of the true weights. Scored against probabilities or against 0/1 labels, it is the same "
        "on average."
    )
    numbers = {f"{name} weight error on the first data set": first.error(name) for name in METHODS}
    numbers |= {f"{name} mean weight error": error.mean for name, error in errors.items()}
    panels = [_recovered(first), spread, _table(lab, result)]
    return Shown(panels, caption, "ab/cc", (0.78, 0), numbers, briefly(result.warnings))


def thresholding(lab: Lab) -> Shown:
    settings, space = world(lab, k=2, rho=0.0), plane()
    found, train = _first(lab, settings, 0.0), simulate(settings).train
    norms, panels = {name: float(np.linalg.norm(w)) for name, w in found.weights.items()}, []
    for name, y in (("sampled", train.y), ("thresholded", (train.logits > 0).astype(float))):
        traces = space.probability(expit(space.Phi @ found.weights[name]), STYLES[name].colour, None)
        alt = f"The {name} labels, over a fitted probability whose weights have length {show(norms[name])}."
        panels.append(space.figure(f"{name.capitalize()} labels", [*traces, *points(space, train.X, y)], alt))
    sds, growth = labels.weight_growth(settings, 0.0)
    y_span = (
        0.5 * min(growth[name].min() for name in growth),
        1.5 * max(growth[name].max() for name in growth),
    )
    traces = [guide([settings.prior_sd] * 2, y_span, "your σ")]
    for name, dash in (("truth", "dot"), ("sampled", "solid"), ("thresholded", "dashdot")):
        traces.append(line(sds, growth[name], STYLES[name].colour, STYLES[name].label, dash=dash))
    widest = {name: small(growth[name][-1]) for name in growth}
    alt = f"At σ = 100, ‖w‖ is {widest['thresholded']} if thresholded, and {widest['sampled']} if sampled."
    x, y_axis = axis("prior sd σ", (sds[0], sds[-1]), log=True), axis("‖w‖", y_span, log=True)
    panels.append(figure("Length of the fitted weights", traces, x, y_axis, alt))
    loss = {name: scores["log_loss"] for name, scores in found.on_probabilities.items()}
    caption = (
        "Setting y = 1 wherever the true probability is above 0.5 gives labels that a line separates, so "
        f"only the prior holds the weights back. Their length is **{show(norms['thresholded'])}**, against "
        f"**{show(norms['sampled'])}** from sampled labels and a true {show(norms['truth'])}. On new points "
        f"the log loss is **{show(loss['thresholded'])}**, against **{show(loss['sampled'])}**."
    )
    numbers = {f"{name} length": norms[name] for name in ("sampled", "thresholded", "truth")}
    numbers |= {f"{name} test loss": loss[name] for name in ("sampled", "thresholded")}
    return Shown(panels, caption, numbers=numbers, warnings=found.warnings)


def _closer(lab: Lab) -> Answer:
    first = _first(lab, soft_world(lab), lab.settings.soft_noise)
    from_soft, from_sampled = first.error("soft"), first.error("sampled")
    why = (
        f"On the first data set the error is {show(from_soft, 3)} from soft labels and "
        f"{show(from_sampled, 3)} from sampled ones. Sampling adds the noise of a coin toss to each label."
    )
    return Answer(int(from_sampled < from_soft), why)


QUESTION = Question(
    "Which recovers the true weights better: noisy probabilities, or 0/1 labels sampled from them?",
    ("The probabilities", "The 0/1 labels"),
    _closer,
)
VIEWS = (
    View(
        "labels",
        "Soft labels",
        soft,
        controls=("soft_noise", "study_n", "repeats"),
        side=("k", "rho", "soft_true_sd", "study_prior_sd", "n_test", "study_seed"),
        formula=(
            r"\phi_n = \sigma(\w^\top \x_n + \epsilon_n)",
            r"\text{log likelihood} = "
            r"\sum_n \phi_n \log \sigma(\f_n) + (1 - \phi_n) \log \sigma(-\f_n)",
        ),
        erratum="The note's φ is first a probability and later log odds. Here it is always a probability.",
        code=(Logistic.log_prob, Model.log_likelihood, labels.fit_linear, labels.run_labels),
        study=Study(
            lambda lab: LabelStudy(soft_world(lab), lab.settings.soft_noise, lab.settings.repeats), soft
        ),
    ),
    View(
        "thresholding",
        "Thresholding",
        thresholding,
        controls=("study_prior_sd", "true_sd", "study_n"),
        side=("n_test", "study_seed"),
        formula=(
            r"\text{right: } \y_n \sim \text{Bernoulli}(\sigma(\w^\top \x_n))",
            r"\text{wrong: } \y_n = 1 \iff \sigma(\w^\top \x_n) > \tfrac12",
        ),
        code=(sample_labels, labels.weight_growth),
    ),
)
