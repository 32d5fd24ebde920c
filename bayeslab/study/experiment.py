"""The note's experiment, repeated: fit every method to a fresh data set, and score it on new points."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bayeslab._fast.widths import WideProblem, width
from bayeslab.arrays import Floats
from bayeslab.study import design, work
from bayeslab.study.simulation import Settings, simulate
from bayeslab.study.summary import Estimate, Scores, by_method, means, paired_differences, score

METHODS = ("bayes", "map", "posterior-mean", "laplace", "vi-diag", "vi-full", "truth")


class Outcome(NamedTuple):
    """What one repeat found."""

    settings: Settings
    repeat: int
    scores: dict[str, Scores]  # By method.
    sampler: design.SamplerReport
    warnings: tuple[str, ...]


def run_repeat(settings: Settings, repeat: int) -> Outcome:
    """Simulate data set number `repeat`, and score each method's log odds for its test points."""
    _, train, test = simulate(settings, repeat)
    problem = WideProblem(train.X, train.y, settings.prior_sd)
    bayes = design.run_nuts(problem, settings, repeat)
    sampler = design.sampler_report(bayes.chains)
    fits = {method: problem.fit(method) for method in ("map", "laplace", "vi-diag", "vi-full")}
    logits = {
        "bayes": bayes.predict_logits(test.X),  # Predict with each draw, then average.
        "posterior-mean": bayes.mean[0] + test.X @ bayes.mean[1:],  # Average the draws, then predict.
        "truth": test.logits,
        **{method: fit.predict_logits(test.X) for method, fit in fits.items()},
    }
    warnings = [*dict.fromkeys(text for fit in fits.values() for text in fit.warnings), *sampler.warnings]
    scores = {method: score(test.y, logits[method]) for method in METHODS}
    return Outcome(settings, repeat, scores, sampler, tuple(warnings))


@dataclass(frozen=True)
class Repeat:
    """One repeat, as a unit of work."""

    settings: Settings
    index: int

    @property
    def seconds(self) -> float:
        return design.rough_seconds(self.settings)

    @property
    def kernels(self) -> int:
        return width(self.settings.k)

    def run(self) -> Outcome:
        return run_repeat(self.settings, self.index)


@dataclass(frozen=True, eq=False)
class StudyResult:
    """Test scores. Each is a dict from method to one value per repeat; "truth" uses the true weights."""

    settings: Settings
    outcomes: tuple[Outcome, ...] = field(repr=False)

    def scores(self, name: str) -> dict[str, Floats]:
        return by_method([outcome.scores for outcome in self.outcomes], METHODS, name)

    @property
    def log_loss(self) -> dict[str, Floats]:
        return self.scores("log_loss")

    @property
    def rmse(self) -> dict[str, Floats]:
        return self.scores("rmse")

    @property
    def spherical_loss(self) -> dict[str, Floats]:
        return self.scores("spherical_loss")

    @property
    def absolute_loss(self) -> dict[str, Floats]:
        return self.scores("absolute_loss")

    def means(self, score: str = "log_loss") -> dict[str, Estimate]:
        return means(self.scores(score))

    def differences(self, score: str = "log_loss") -> dict[str, Estimate]:
        """Each method's score minus that of full Bayes, paired by data set. Above zero, full Bayes wins."""
        return paired_differences(self.scores(score), "bayes")

    @property
    def diagnostics(self) -> list[design.SamplerReport]:
        return [outcome.sampler for outcome in self.outcomes]

    @property
    def warnings(self) -> list[str]:
        """Empty when every repeat can be trusted."""
        return [f"Repeat {item.repeat + 1}: {text}" for item in self.outcomes for text in item.warnings]


@dataclass(frozen=True)
class Study:
    """The experiment as work to be done."""

    settings: Settings = field(default_factory=Settings)
    repeats: int = 20

    def __post_init__(self) -> None:
        object.__setattr__(self, "repeats", work.as_repeats(self.repeats))

    def units(self) -> list[Repeat]:
        return [Repeat(self.settings, index) for index in range(self.repeats)]

    def collect(self, finished: Sequence[Outcome]) -> StudyResult:
        return StudyResult(self.settings, tuple(finished))

    def advice(self, share: float) -> str:
        return work.fewer_repeats(self.repeats, share, "K, N or the prior sd")


def full_bayes_study(
    n: int = 200,
    k: int = 50,
    rho: float = 0.9,
    n_test: int = 500,
    true_sd: float = 0.5,
    prior_sd: float = 2.0,
    repeats: int = 20,
    seed: int = 0,
    progress: work.Progress | None = None,
) -> StudyResult:
    """Score full Bayes against point estimates and Gaussian fits, on `repeats` simulated data sets.

    Each has n training points with k predictors, correlated as rho^|i−j|, and true weights of sd `true_sd`.
    Raising `repeats` keeps the earlier ones. `progress(done, total)` is called after each.
    """
    return work.run(Study(Settings(n, k, rho, n_test, true_sd, prior_sd, seed), repeats), progress)
