"""The experiment over the appendix's grid of N, K and ρ: where does the advantage of full Bayes live?"""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayeslab.study import design, note
from bayeslab.study.experiment import METHODS, StudyResult, Trial, run_repeat
from bayeslab.study.series import Series
from bayeslab.study.simulation import Scenario
from bayeslab.study.summary import SCORES

NS = (8, 32, 128, 512)
KS = (2, 8, 32, 128)
RHOS = (0.0, 0.9)
N_TEST = 100
CELLS = tuple((n, k, rho) for k in KS for n in NS for rho in RHOS if k <= 2 * n)

Row = dict[str, int | float | str | None]

COLUMNS = (
    *("n", "k", "rho", "method", "repeats", "flagged", "worst_rhat", "least_ess", "divergences"),
    *(f"{score}{part}" for score in SCORES for part in ("", "_se", "_minus_bayes", "_minus_bayes_se")),
    *("carpenter_log_loss", "carpenter_rmse", "carpenter_absolute_loss"),
)


@dataclass(frozen=True, eq=False)
class SweepResult:
    cells: dict[tuple[int, int, float], StudyResult]  # By (N, K, ρ), for the cells with a finished repeat.

    @property
    def warnings(self) -> list[str]:
        return [
            f"N = {n}, K = {k}, ρ = {rho:g}. {text}"
            for (n, k, rho), study in self.cells.items()
            for text in study.warnings
        ]

    def rows(self) -> list[Row]:
        """A row of COLUMNS for each cell and method. `flagged` counts the repeats that did not converge."""
        return [row for study in self.cells.values() for row in _rows(study)]

    def csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(COLUMNS)
        for row in self.rows():
            writer.writerow(f"{value:.6g}" if isinstance(value, float) else value for value in row.values())
        return text.getvalue()


def _rows(study: StudyResult) -> list[Row]:
    scenario, reports = study.scenario, study.diagnostics
    cell: Row = {
        "n": scenario.n,
        "k": scenario.k,
        "rho": scenario.rho,
        "repeats": len(reports),
        "flagged": sum(bool(outcome.warnings) for outcome in study.outcomes),
        "worst_rhat": float(np.max([report.rhat for report in reports])),
        "least_ess": float(np.min([(report.ess_bulk, report.ess_tail) for report in reports])),
        "divergences": sum(report.divergences for report in reports),
    }
    rows = {method: dict.fromkeys(COLUMNS) | cell | {"method": method} for method in METHODS}
    for score in SCORES:
        for name, estimates in (
            (score, study.means(score)),
            (f"{score}_minus_bayes", study.differences(score)),
        ):
            for method, (mean, se, _) in estimates.items():
                rows[method] |= {name: mean, f"{name}_se": None if np.isnan(se) else se}
        for method, value in note.printed(scenario).get(score, {}).items():
            rows[method][f"carpenter_{score}"] = value
    return list(rows.values())


def _by_cell(done: Sequence[Trial]) -> SweepResult:
    found: dict[Scenario, list[Trial]] = {}
    for trial in done:
        found.setdefault(trial.scenario, []).append(trial)
    cells = {(s.n, s.k, s.rho): StudyResult(s, tuple(trials)) for s, trials in found.items()}
    return SweepResult(dict(sorted(cells.items())))


def sweep(
    repeats: int = 3, true_sd: float = 0.5, prior_sd: float = 2.0, seed: int = 0
) -> Series[SweepResult]:
    """It passes over the whole grid once for each repeat."""
    cells = [Scenario(n, k, rho, N_TEST, true_sd, prior_sd, seed) for n, k, rho in CELLS]
    calls = [(run_repeat, (cell,), design.rough_seconds(cell)) for cell in cells]
    return Series.of(calls, repeats, _by_cell, "the prior sd")
