"""Results as Markdown tables, beside the note's figures. Every ± is a standard error."""

from collections.abc import Iterable, Sequence

import numpy as np

from bayeslab.study import labels, note
from bayeslab.study.averaging import Averaging
from bayeslab.study.experiment import METHODS, Study, StudyResult
from bayeslab.study.jobs import Limits
from bayeslab.study.simulation import Settings
from bayeslab.study.summary import SCORES, Estimate
from bayeslab.study.sweep import Sweep, SweepResult
from bayeslab.study.work import Work

NAMES = {
    "bayes": "Full Bayes",
    "map": "MAP",
    "posterior-mean": "Posterior mean",
    "laplace": "Laplace",
    "vi-diag": "Diagonal VI",
    "vi-full": "Full VI",
    "truth": "True weights",
    "soft": "Soft labels",
    "sampled": "Sampled labels",
    "linear": "Linear on log odds",
    "thresholded": "Thresholded labels",
}


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def _show(estimate: Estimate, digits: int = 3) -> str:
    mean = f"{estimate.mean:z.{digits}f}"
    return mean if np.isnan(estimate.se) else f"{mean} ± {estimate.se:.{digits}f}"


def _scales(study: StudyResult) -> str:
    return f"{study.settings.true_sd:g} / {study.settings.prior_sd:g}"


def scores(study: StudyResult) -> str:
    his = note.printed(study.settings)
    rows = [
        [
            NAMES[method],
            *(_show(study.means(score)[method]) for score in SCORES),
            *(f"{his[s][method]:.2f}" if method in his.get(s, {}) else "" for s in ("log_loss", "rmse")),
        ]
        for method in METHODS
    ]
    return _table(["Method", "Log loss", "RMSE", "Spherical", "Absolute", "His log loss", "His RMSE"], rows)


def differences(studies: Sequence[StudyResult]) -> str:
    rows = [[f"{NAMES[m]} − Bayes", *(_show(s.differences()[m], 4) for s in studies)] for m in METHODS[1:]]
    return _table(["True sd / prior sd", *map(_scales, studies)], rows)


def sampler(studies: Sequence[StudyResult]) -> str:
    rows = [
        [
            _scales(study),
            f"{sum(report.converged for report in study.diagnostics)} of {len(study.diagnostics)}",
            f"{np.max([report.rhat for report in study.diagnostics]):.4f}",
            f"{np.min([(report.ess_bulk, report.ess_tail) for report in study.diagnostics]):,.0f}",
            sum(report.divergences for report in study.diagnostics),
        ]
        for study in studies
    ]
    return _table(["True sd / prior sd", "Converged", "Worst R-hat", "Least ESS", "Divergences"], rows)


def single_draws(view: Averaging) -> str:
    """For one data set with the note's settings."""
    his = note.SCORES["log_loss"]
    rows = [
        [
            NAMES[method],
            f"{view.losses[method]:.3f}",
            f"{view.draws_beaten[method]:.1%}",
            f"{his[method]:.2f}",
        ]
        for method in note.METHODS
    ]
    his_draws = note.MEAN_DRAW_LOG_LOSS / note.SETTINGS.n_test
    rows.append(["One draw, on average", f"{view.draw_losses.mean():.3f}", "", f"{his_draws:.2f}"])
    return _table(["Forecast from", "Log loss", "Draws that lose more", "His log loss"], rows)


def label_errors(result: labels.LabelResult) -> str:
    columns = result.mean_errors(), result.excess(), result.excess(probabilistic=False)
    rows = [[NAMES[method], *(_show(column[method], 4) for column in columns)] for method in labels.METHODS]
    return _table(["Trained on", "Weight error", "Excess, probabilistic test", "Excess, 0/1 test"], rows)


def coefficients(result: labels.LabelResult) -> str:
    def show(values: Iterable[float]) -> str:
        return ", ".join(f"{value:z.2f}" for value in values)

    rows = [
        [NAMES[method], show(result.outcomes[0].weights[method][:3]), show(note.COEFFICIENTS.get(method, ()))]
        for method in ("truth", *labels.METHODS)
    ]
    return _table(["α, β₁, β₂", "Our first data set", "His data set"], rows)


def sweep(result: SweepResult) -> str:
    rows = []
    for (n, k, rho), study in result.cells.items():
        his = note.printed(study.settings).get("log_loss", {})
        flagged = sum(bool(outcome.warnings) for outcome in study.outcomes)
        rows.append(
            [
                *(n, k, f"{rho:g}", _show(study.means()["bayes"], 2)),
                *(_show(study.differences()[method]) for method in ("map", "posterior-mean")),
                ", ".join(f"{value:.2f}" for value in his.values()),
                f"**{flagged} of {len(study.outcomes)}**" if flagged else 0,
            ]
        )
    header = ["N", "K", "ρ", "Bayes", "MAP − Bayes", "Mean − Bayes", "His Bayes, MAP, mean", "Unconverged"]
    return _table(header, rows)


def most_repeats() -> str:
    """How many repeats of some studies a server accepts."""
    once: dict[str, Work[object]] = {
        "The experiment, N = 200, K = 50": Study(Settings(), 1),
        "The experiment, N = 512, K = 128": Study(Settings(n=512, k=128), 1),
        "The same with prior sd 10": Study(Settings(n=512, k=128, prior_sd=10), 1),
        "The sweep": Sweep(1),
        "Probabilistic labels, N = 200, K = 50": labels.LabelStudy(repeats=1),
    }
    rows = [
        [name, f"{int(Limits().most_seconds / sum(unit.seconds for unit in work.units())):,}"]
        for name, work in once.items()
    ]
    return _table(["Study", "Most repeats"], rows)
