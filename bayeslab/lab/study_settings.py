"""The settings of the full-Bayes page. Like the rest, their names and defaults are promises."""

from dataclasses import dataclass

from bayeslab.lab.controls import Choice, Counter, Ladder, Number, Slider, setting

SCORES = {
    "log-loss": "Log loss",
    "rmse": "RMSE",
    "spherical-loss": "Spherical loss",
    "absolute-loss": "Absolute loss",
}
RIVALS = {
    "map": "MAP",
    "posterior-mean": "Posterior mean",
    "laplace": "Laplace",
    "vi-diag": "VI diagonal",
    "vi-full": "VI full",
}
_NS = (8, 16, 32, 64, 128, 200, 256, 512)
_KS = (2, 4, 8, 16, 32, 50, 64, 128)
_SDS = (0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0)


@dataclass(frozen=True)
class Rungs(Ladder):
    """A ladder with chosen rungs, so that every setting in the note can be reached by hand."""

    values: tuple[float, ...]

    @property
    def rungs(self) -> list[float]:
        return list(self.values)


def _rungs(label: str, *values: float, help: str | None = None) -> Rungs:
    return Rungs(label, values[0], values[-1], values, help=help)


@dataclass(frozen=True)
class StudySettings:
    # The simulated world. The defaults are those of Carpenter's note.
    study_n: int = setting(200, _rungs("Training points N", *_NS))
    k: int = setting(50, _rungs("Predictors K", *_KS))
    rho: float = setting(0.9, Slider("Correlation ρ", 0.0, 0.99, 0.01))
    true_sd: float = setting(0.5, _rungs("True sd", *_SDS, help="The true weights are drawn with this sd."))
    study_prior_sd: float = setting(2.0, _rungs("Prior sd σ", *_SDS))
    n_test: int = setting(500, Ladder("Test points", 10, 2000))
    study_seed: int = setting(0, Counter("Seed", 0, 2**32 - 1))

    # One small data set, draw by draw
    small_n: int = setting(16, _rungs("Training points N", *_NS))
    small_k: int = setting(8, _rungs("Predictors K", *_KS[:-2]))
    star_x: float | None = setting(None, Number("x★, across", -4.0, 4.0))
    star_y: float | None = setting(None, Number("x★, up", -4.0, 4.0))

    # The experiment and the sweep
    repeats: int = setting(20, Ladder("Repeats", 1, 200, help="Each repeat simulates a new data set."))
    score: str = setting("log-loss", Choice("Score", SCORES))
    sweep_repeats: int = setting(3, Slider("Repeats in each cell", 1, 10, 1))
    rival: str = setting("map", Choice("Full Bayes against", RIVALS))

    # Scoring rules
    true_p: float = setting(0.7, Slider("True probability φ", 0.01, 0.99, 0.01))
    forecast: float = setting(0.9, Slider("Your forecast p", 0.01, 0.99, 0.01))
    miss: float = setting(0.95, Slider("Error |y − p|", 0.01, 0.99, 0.01))

    # Probabilistic labels
    soft_noise: float = setting(0.25, Slider("Noise sd on the log odds", 0.0, 4.0, 0.05))
    soft_true_sd: float = setting(0.25, _rungs("True sd", *_SDS))
