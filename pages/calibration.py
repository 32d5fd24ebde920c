"""The Calibration page: does a forecast of 80% come true 80% of the time, and can a temperature mend it?"""

import numpy as np
from scipy.special import entr, expit

from bayeslab.app.controls import Choice, Control, Ladder, Slider
from bayeslab.app.figures import palette
from bayeslab.app.figures.calibration import diagram
from bayeslab.app.figures.spec import Figure, around, axis, bars, categories, dots, figure, guide, line
from bayeslab.app.lab import Lab
from bayeslab.app.page import TRENDS, Answer, Page, Question, Shown, View, show, trend
from bayeslab.app.takeaway.script import say, script, tuned_call
from bayeslab.evaluation import calibration
from bayeslab.evaluation.calibration import (
    TemperatureFit,
    chance_band,
    ece,
    fit_temperature,
    softmax,
    temperature_curves,
)
from bayeslab.evaluation.classification import classification_report
from bayeslab.evaluation.scores import log_loss_from_logits

NEXT_WORD = {"mat": 3.2, "sofa": 2.3, "floor": 1.9, "roof": 0.8, "keyboard": 0.3, "moon": -1.5}  # Made up.
_ROWS = (0.78, 0.3)


def _test(lab: Lab) -> tuple[np.ndarray, np.ndarray]:
    """The test labels, and the chosen method's logits for them."""
    return lab.data.test.y, lab.test_logits(lab.settings.method)


def _diagram(
    lab: Lab, title: str, temperature: float, kind: str = "confidence", named: bool = True
) -> list[Figure]:
    (y, logits), s = _test(lab), lab.settings
    return diagram(title, y, expit(logits / temperature), s.bins, kind, palette.METHODS[s.method], named)


def _ece(lab: Lab, temperature: float) -> float:
    y, logits = _test(lab)
    return ece(y, expit(logits / temperature), lab.settings.bins)


def _overconfidence(lab: Lab, temperature: float) -> float:
    """Mean confidence minus accuracy."""
    y, logits = _test(lab)
    return float(
        expit(np.abs(logits) / temperature).mean() - classification_report(y, expit(logits)).accuracy
    )


def _warnings(lab: Lab) -> list[str]:
    return lab.tuned(lab.settings.method).warnings + lab.held_out_warnings


def reliability(lab: Lab) -> Shown:
    (y, logits), s = _test(lab), lab.settings
    p = expit(logits / s.temperature)
    error, chance, excess = (
        _ece(lab, s.temperature),
        chance_band(p, s.bins).ece_upper,
        _overconfidence(lab, s.temperature),
    )
    verdict = "more than chance would explain" if error > chance else "no more than chance would explain"
    caption = (
        f"By confidence, a point below the diagonal is overconfident. Mean confidence is **{abs(excess):.1%} "
        f"{'above' if excess > 0 else 'below'}** accuracy, and the ECE is **{show(error, 3)}**: {verdict} "
        f"with {len(y):,} test points."
    )
    panels = _diagram(lab, "By confidence", s.temperature) + _diagram(
        lab, "By P(y=1)", s.temperature, "positive", False
    )
    numbers = {
        "ECE": error,
        "ECE of P(y=1)": ece(y, p, s.bins, "positive"),
        "chance": chance,
        "overconfidence": excess,
    }
    return Shown(panels, caption, "ac/bd", _ROWS, numbers, _warnings(lab))


def over_and_under(lab: Lab) -> Shown:
    k, excesses, panels = lab.settings.distortion, [], []
    for title, temperature in ((f"Logits ÷ {k:g}", k), ("As fitted", 1.0), (f"Logits × {k:g}", 1 / k)):
        panels += _diagram(lab, title, temperature, named=False)
        excesses.append(_overconfidence(lab, temperature))
    shrunk, _, stretched = (f"{excess:+.1%}".replace("-", "−") for excess in excesses)
    caption = (
        "All three make the same decisions. Above the diagonal is underconfident, and below it "
        f"overconfident. Confidence minus accuracy is **{shrunk}** with shrunk logits and **{stretched}** "
        "with stretched ones."
    )
    return Shown(panels, caption, "ace/bdf", _ROWS, {"overconfidence": excesses}, _warnings(lab))


def _bound_warning(fitted: TemperatureFit) -> list[str]:
    why = "when the validation points are all classified correctly, or the logits say nothing about them"
    return [
        f"T = {fitted.temperature:g} is at the end of the range searched. That happens {why}."
    ] * fitted.at_bound


def rescaled(lab: Lab) -> Shown:
    (y, logits), fitted = _test(lab), lab.fitted_temperature()
    T = fitted.temperature
    errors, losses = [_ece(lab, t) for t in (1, T)], [log_loss_from_logits(y, logits / t) for t in (1, T)]
    accuracy = [classification_report(y, expit(logits / t)).accuracy for t in (1, T)]
    caption = (
        f"The validation points choose **T = {show(T)}**. On the test points, the ECE goes from "
        f"**{show(errors[0], 3)}** to **{show(errors[1], 3)}**, the log loss from {show(losses[0], 3)} to "
        f"{show(losses[1], 3)}, and the accuracy from {accuracy[0]:.1%} to {accuracy[1]:.1%}."
    )
    panels = _diagram(lab, "Before, T = 1", 1) + _diagram(lab, f"After, T = {show(T)}", T, named=False)
    numbers = {
        "T": T,
        "ECE before": errors[0],
        "ECE after": errors[1],
        "log loss": losses,
        "accuracy": accuracy,
    }
    return Shown(panels, caption, "ac/bd", _ROWS, numbers, _warnings(lab) + _bound_warning(fitted))


def against_temperature(lab: Lab) -> Shown:
    s, T, panels, best = lab.settings, np.geomspace(0.1, 10, 121), [], {}
    colour = palette.METHODS[s.method]
    validation, test = (
        temperature_curves(getattr(lab.data, split).y, lab.test_logits(s.method, split), T, s.bins)
        for split in ("validation", "test")
    )
    for name, chosen_on, scored_on in zip(("ECE", "Log loss"), validation, test, strict=True):
        best[name] = float(T[chosen_on.argmin()])
        span = (
            (0, 1.1 * max(chosen_on.max(), 0.01))
            if name == "ECE"
            else around([chosen_on.min(), scored_on.min(), max(0.7, 1.5 * scored_on.min())])
        )
        traces = [
            guide([1, 1], span),
            line(T, chosen_on, colour, "validation"),
            line(T, scored_on, palette.GREY, "test", width=2, dash="dot"),
            dots([best[name]], [chosen_on.min()], colour, f"lowest at T = {show(best[name])}", size=13),
        ]
        x = axis("temperature T", (0.1, 10), log=True)
        panels.append(
            figure(
                name,
                traces,
                x,
                axis(name, span),
                f"{name} against temperature: lowest at {show(best[name])}.",
            )
        )
    caption = (
        f"The ECE is lowest at **T = {show(best['ECE'])}** and the log loss at **T = "
        f"{show(best['Log loss'])}**. The ECE jumps whenever a point changes bin, so its minimum is "
        "searched for on a grid. The log loss is smooth, and needs no bins."
    )
    return Shown(panels, caption, numbers=best, warnings=_warnings(lab))


def next_word(lab: Lab) -> Shown:
    T, words, logits = lab.settings.temperature, list(NEXT_WORD), np.array(list(NEXT_WORD.values()))
    p, at, x = softmax(logits, T), np.arange(len(words)), categories("The cat sat on the …", words)
    scores = figure(
        "Logits (made up)",
        [bars(at, logits, palette.GREY)],
        x,
        axis("logit", (-2, 3.6), zeroline=True),
        "A made-up logit for each of six words.",
    )
    traces = [
        bars(
            at,
            p,
            palette.METHODS["vi-full"],
            f"T = {T:g}",
            text=[f"{each:.0%}" for each in p],
            textposition="outside",
        ),
        dots(at + 0.33, softmax(logits), palette.INK, "where T = 1 puts it", "triangle-left", 11),
    ]
    chances = figure(
        "Probability of the next word",
        traces,
        x,
        axis("probability", (0, 1.1)),
        f"“mat” has probability {p[0]:.0%}.",
    )
    choices = float(np.exp(entr(p).sum()))
    caption = (
        f"A language model's temperature is the same division. At T = {T:g}, “mat” gets **{p[0]:.0%}**, and "
        f"the model is as unsure as if it chose evenly among **{show(choices, 1)}** words. The order never "
        "changes. These logits are made up."
    )
    return Shown([scores, chances], caption, numbers={"probabilities": p, "choices": choices})


def _warmer_or_colder(lab: Lab) -> Answer:
    T = lab.fitted_temperature().temperature
    why = (
        f"It chooses T = {show(T)}. Above 1 softens an overconfident model, and below 1 sharpens an "
        "underconfident one."
    )
    return Answer(trend(1, T, 0.1), why)


def _accuracy_at_three(lab: Lab) -> Answer:
    y, logits = _test(lab)
    before, after = (classification_report(y, expit(logits / t)).accuracy for t in (1, 3))
    why = (
        f"It is {before:.1%} before and {after:.1%} after. Dividing a logit never changes its sign. At "
        "other thresholds, decisions do change."
    )
    return Answer(trend(before, after, 0), why)


def _script(lab: Lab) -> str:
    s = lab.settings
    body = [
        f"fit = {tuned_call(lab, s.method)}",
        "logits = fit.predict_logits(X_test)",
        "T = bl.fit_temperature(y_validation, fit.predict_logits(X_validation), "
        f"{s.objective.replace('-', '_')!r}, {s.bins}).temperature",
        say("T", "T"),
    ]
    for name, temperature in (("ECE", f"{s.temperature}"), ("ECE before", "1"), ("ECE after", "T")):
        body.append(say(name, f"bl.ece(y_test, 0.5 + np.tanh(logits / {temperature} / 2) / 2, {s.bins})"))
    return script(lab, "calibration", body, ("validation", "test"))


_ECE = (
    r"\text{ECE} = \sum_{b=1}^B \frac{|\mathcal{B}_b|}{N}\, \big|\text{acc}(\mathcal{B}_b) - "
    r"\text{conf}(\mathcal{B}_b)\big|"
)
_SCALED = r"P(\y = 1 \mid \x) = \sigma(\f / T)"
CONTROLS: dict[str, Control] = {
    "bins": Slider("Bins B", 2, 30, 1, default=10),
    "temperature": Ladder("Temperature T", 0.1, 10.0, default=1.0),
    "objective": Choice("Choose T by", {"ece": "ECE", "log-loss": "Log loss"}, default="ece"),
    "distortion": Slider("Logits stretched or shrunk by", 1.0, 5.0, 0.1, default=2.5),
}
PAGE = Page(
    "calibration",
    "Calibration",
    (
        View(
            "reliability",
            "Reliability",
            reliability,
            ("method", "bins", "temperature"),
            formula=(_ECE, r"\widehat{p}_i = \max_k P(\y_i = k \mid \x_i)"),
            erratum="The slides weight a bin by 1/B and write yᵢ for the argmax; 1/N and ŷᵢ are meant. With "
            "two classes confidence is at least 0.5, so the lower bins are empty and are not drawn.",
            code=(calibration.reliability, ece, chance_band),
        ),
        View(
            "confidence",
            "Over and under",
            over_and_under,
            ("method", "bins", "distortion"),
            formula=(_ECE,),
            code=(ece,),
        ),
        View(
            "temperature",
            "Temperature scaling",
            rescaled,
            ("method", "bins", "objective"),
            formula=(_SCALED, _ECE),
            erratum=(
                "The slide says that temperature does not affect performance. That holds for decisions at "
                "threshold 0.5."
            ),
            code=(fit_temperature,),
        ),
        View(
            "curves",
            "Choosing T",
            against_temperature,
            ("method", "bins"),
            formula=(_SCALED,),
            code=(temperature_curves,),
        ),
        View(
            "softmax",
            "Next word",
            next_word,
            ("temperature",),
            formula=(r"P(\y = k) = \frac{\exp(\f_k / T)}{\sum_j \exp(\f_j / T)}",),
            code=(softmax,),
        ),
    ),
    (
        Question(
            "Which temperature will the validation points choose?",
            ("Below 1", "Within 10% of 1", "Above 1"),
            _warmer_or_colder,
        ),
        Question("Set T = 3. What happens to the accuracy?", TRENDS, _accuracy_at_three),
    ),
    _script,
    controls=CONTROLS,
)
