"""The settings of the full-Bayes page. Like the rest, their names and defaults are promises."""

from dataclasses import dataclass

from bayeslab.app.controls import Choice, Control, Counter, Ladder, Number, Slider
from bayeslab.study.experiment import METHODS
from bayeslab.study.summary import LABELS

SCORES = {
    "log-loss": "Log loss",
    "rmse": "RMSE",
    "spherical-loss": "Spherical loss",
    "absolute-loss": "Absolute loss",
}
RIVALS = {name: LABELS[name] for name in METHODS if name not in ("bayes", "truth")}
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


def _rungs(label: str, *values: float, default: float, help: str | None = None, cost: int = 1) -> Rungs:
    return Rungs(label, values[0], values[-1], values, default=default, help=help, cost=cost)


CONTROLS: dict[str, Control] = {
    # The simulated world. The defaults are those of Carpenter's note.
    "study_n": _rungs("Training points N", *_NS, default=200),
    "k": _rungs("Predictors K", *_KS, default=50),
    "rho": Slider("Correlation ρ", 0.0, 0.99, 0.01, default=0.9),
    "true_sd": _rungs("True sd", *_SDS, help="The true weights are drawn with this sd.", default=0.5),
    "study_prior_sd": _rungs("Prior sd σ", *_SDS, default=2.0),
    "n_test": Ladder("Test points", 10, 2000, default=500),
    "study_seed": Counter("Seed", 0, 2**32 - 1, default=0),
    # One small data set, draw by draw
    "small_n": _rungs("Training points N", *_NS, default=16),
    "small_k": _rungs("Predictors K", *_KS[:-2], default=8),
    "star_x": Number("x★, across", -4.0, 4.0, default=None),
    "star_y": Number("x★, up", -4.0, 4.0, default=None),
    # The experiment and the sweep
    "repeats": Ladder("Repeats", 1, 200, help="Each repeat simulates a new data set.", default=20),
    "score": Choice("Score", SCORES, default="log-loss"),
    "sweep_repeats": Slider("Repeats in each cell", 1, 10, 1, default=3),
    "rival": Choice("Full Bayes against", RIVALS, default="map"),
    # Scoring rules
    "true_p": Slider("True probability φ", 0.01, 0.99, 0.01, default=0.7),
    "forecast": Slider("Your forecast p", 0.01, 0.99, 0.01, default=0.9),
    "miss": Slider("Error |y − p|", 0.01, 0.99, 0.01, default=0.95),
    # Probabilistic labels
    "soft_noise": Slider("Noise sd on the log odds", 0.0, 4.0, 0.05, default=0.25),
    "soft_true_sd": _rungs("True sd", *_SDS, default=0.25),
}
