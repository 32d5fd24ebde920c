"""The experiment over the appendix's grid of N, K and ρ: where does the advantage of full Bayes live?"""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayeslab.arrays import Floats
from bayeslab.errors import InputError
from bayeslab.study import note, work
from bayeslab.study.experiment import METHODS, Outcome, Repeat, StudyResult
from bayeslab.study.simulation import Settings
from bayeslab.study.summary import SCORES

NS = (8, 32, 128, 512)
KS = (2, 8, 32, 128)
RHOS = (0.0, 0.9)
CELLS = tuple((n, k, rho) for k in KS for n in NS for rho in RHOS if k <= 2 * n)

Row = dict[str, int | float | str | None]

COLUMNS = (
    *("n", "k", "rho", "method", "repeats", "flagged", "worst_rhat", "least_ess", "divergences"),
    *(f"{score}{part}" for score in SCORES for part in ("", "_se", "_minus_bayes", "_minus_bayes_se")),
    *("carpenter_log_loss", "carpenter_rmse", "carpenter_absolute_loss"),
)


@dataclass(frozen=True, eq=False)
class Grid:
    """Arrays with axes (RHOS, NS, KS). A cell that the appendix omits, or that has not run yet, is NaN."""

    mean: Floats
    se: Floats
    flagged: np.ndarray  # True where a repeat gave a warning.


@dataclass(frozen=True, eq=False)
class SweepResult:
    cells: dict[tuple[int, int, float], StudyResult]  # By (N, K, ρ), for the cells with a finished repeat.

    def advantage(self, method: str = "map", score: str = "log_loss") -> Grid:
        """How much more than full Bayes the method loses, in each cell."""
        if method not in METHODS[1:]:
            raise InputError(f"method must be one of {', '.join(METHODS[1:])}, but it is {method!r}.")
        shape = len(RHOS), len(NS), len(KS)
        grid = Grid(np.full(shape, np.nan), np.full(shape, np.nan), np.zeros(shape, bool))
        for (n, k, rho), study in self.cells.items():
            place = RHOS.index(rho), NS.index(n), KS.index(k)
            grid.mean[place], grid.se[place], _ = study.differences(score)[method]
            grid.flagged[place] = bool(study.warnings)
        return grid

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
    settings, reports = study.settings, study.diagnostics
    cell: Row = {
        "n": settings.n,
        "k": settings.k,
        "rho": settings.rho,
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
        for method, value in note.printed(settings).get(score, {}).items():
            rows[method][f"carpenter_{score}"] = value
    return list(rows.values())


@dataclass(frozen=True)
class Sweep:
    """The sweep as work to be done. It passes over the whole grid once for each repeat."""

    repeats: int = 3
    n_test: int = 100
    true_sd: float = 0.5
    prior_sd: float = 2.0
    seed: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "repeats", work.as_repeats(self.repeats))
        checked = self._settings(*CELLS[0])
        for name in ("n_test", "true_sd", "prior_sd", "seed"):
            object.__setattr__(self, name, getattr(checked, name))

    def _settings(self, n: int, k: int, rho: float) -> Settings:
        return Settings(n, k, rho, self.n_test, self.true_sd, self.prior_sd, self.seed)

    def units(self) -> list[Repeat]:
        cells = [self._settings(*cell) for cell in CELLS]
        return [Repeat(settings, index) for index in range(self.repeats) for settings in cells]

    def collect(self, finished: Sequence[Outcome]) -> SweepResult:
        found: dict[Settings, list[Outcome]] = {}
        for outcome in finished:
            found.setdefault(outcome.settings, []).append(outcome)
        cells = {(s.n, s.k, s.rho): StudyResult(s, tuple(outcomes)) for s, outcomes in found.items()}
        return SweepResult(dict(sorted(cells.items())))

    def advice(self, share: float) -> str:
        return work.fewer_repeats(self.repeats, share, "the prior sd")
