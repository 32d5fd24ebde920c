"""Everything that a visitor can set, as one frozen value. A field's name is its key in a link.

A link leaves out what is at its default. So names, slugs, defaults and presets are all promises: change one,
and old links open a different picture.
"""

from dataclasses import dataclass, fields, replace
from typing import Any

from bayeslab.data.tables import Table
from bayeslab.lab.controls import (
    Choice,
    Control,
    Counter,
    Ladder,
    Number,
    Point,
    PointList,
    Slider,
    Slug,
    Switch,
    setting,
)
from bayeslab.lab.study_settings import StudySettings

DATASETS = {
    "overlap": "Overlapping blobs",
    "separable": "Separable blobs",
    "correlated": "Correlated predictors",
    "fraud": "1% fraud",
    "outliers": "Blobs with outliers",
    "moons": "Moons",
    "circles": "Circles",
    "xor": "XOR",
    "penguins": "Palmer penguins",
    "drawn": "Drawn by hand",
    "upload": "Your table",
}
FEATURES = {"linear": "Linear", "quadratic": "Quadratic", "cubic": "Cubic", "rbf": "RBF bumps"}
METHODS = {
    "map": "MAP",
    "laplace": "Laplace",
    "vi-diag": "VI diagonal",
    "vi-full": "VI full",
    "mcmc": "MCMC",
    "exact": "Exact",
}
SAMPLERS = {"metropolis": "Metropolis", "hmc": "HMC", "nuts": "NUTS"}


def _place(label: str) -> Any:
    """One coordinate of a marker that is dragged. None puts it in its usual place."""
    return setting(None, Number(label, -1e15, 1e15))


@dataclass(frozen=True)
class DataSettings:
    dataset: str = setting("overlap", Choice("Data set", DATASETS))
    n: int = setting(30, Ladder("Training points N", 2, 2000))
    seed: int = setting(1, Counter("Seed", 0, 2**32 - 1))
    separation: float = setting(0.9, Slider("Separation", 0.0, 3.0, 0.05))
    noise: float = setting(0.5, Slider("Noise", 0.1, 2.0, 0.05))
    correlation: float = setting(0.0, Slider("Correlation", -0.99, 0.99, 0.01))
    balance: float = setting(0.5, Slider("Share of class 1", 0.01, 0.99, 0.01))
    label_noise: float = setting(0.0, Slider("Labels flipped", 0.0, 0.5, 0.01))
    points: tuple[Point, ...] | None = setting(None, PointList("Points placed by hand"))
    table: Table | None = None  # An upload. It has no control, since it does not fit in a link.


@dataclass(frozen=True)
class ModelSettings(DataSettings):
    prior_sd: float = setting(3.0, Slider("Prior sd σ", 0.1, 10.0, 0.05))
    intercept: bool = setting(False, Switch("Intercept"))
    features: str = setting("linear", Choice("Features φ(x)", FEATURES))
    standardise: bool = setting(True, Switch("Standardise features"))


@dataclass(frozen=True)
class Settings(StudySettings, ModelSettings):
    view: str = setting("", Slug("View"))
    stop: str = setting("", Slug("Tour stop"))
    projector: bool = setting(False, Switch("Projector mode"))
    across: int = setting(1, Counter("Weight across", 0, 16))
    up: int = setting(2, Counter("Weight up", 0, 16))
    reference: bool = setting(False, Switch("Run a long NUTS reference"))
    query_x: float | None = _place("x★, across")
    query_y: float | None = _place("x★, up")
    pick_x: float | None = _place("Picked weight, across")
    pick_y: float | None = _place("Picked weight, up")

    # Model
    w0: float = setting(0.0, Slider("Intercept w₀", -8.0, 8.0, 0.05))
    w1: float = setting(1.0, Slider("Weight w₁", -8.0, 8.0, 0.05))
    w2: float = setting(0.25, Slider("Weight w₂", -8.0, 8.0, 0.05))

    # MAP
    optimiser: str = setting("gradient", Choice("Optimiser", {"gradient": "Gradient", "newton": "Newton"}))
    rate: float = setting(0.1, Ladder("Learning rate η", 0.0001, 10.0))
    steps: int = setting(150, Ladder("Steps", 1, 2000))
    start_x: float = setting(-2.0, Slider("Start, across", -10.0, 10.0, 0.1))
    start_y: float = setting(5.0, Slider("Start, up", -10.0, 10.0, 0.1))

    # VI
    family: str = setting("both", Choice("Family", {"diag": "Diagonal", "full": "Full", "both": "Both"}))
    vi_rate: float = setting(0.1, Ladder("Learning rate", 0.001, 10.0))
    vi_steps: int = setting(500, Ladder("Steps", 5, 3000))
    samples: int = setting(10, Ladder("Samples per step", 1, 100))

    # MCMC
    sampler: str = setting("hmc", Choice("Sampler", SAMPLERS))
    tuning: str = setting("auto", Choice("Tuning", {"auto": "Automatic", "hand": "By hand"}))
    step_size: float = setting(0.5, Ladder("Step size ε, by hand", 0.001, 20.0))
    leapfrog: int = setting(5, Ladder("Leapfrog steps, by hand", 1, 100))
    chains: int = setting(4, Slider("Chains", 1, 8, 1))
    draws: int = setting(1000, Ladder("Draws per chain", 10, 5000))
    warmup: int = setting(300, Ladder("Warm-up", 0, 2000))
    bad_start: bool = setting(False, Switch("Start at (−4, −4)"))

    # Evaluation and calibration
    method: str = setting("map", Choice("Method", METHODS))
    threshold: float = setting(0.5, Slider("Threshold", 0.0, 1.0, 0.01))
    miss_cost: float = setting(5.0, Ladder("Cost of a missed 1, in false alarms", 0.01, 100.0))
    bins: int = setting(10, Slider("Bins B", 2, 30, 1))
    temperature: float = setting(1.0, Ladder("Temperature T", 0.1, 10.0))
    objective: str = setting("ece", Choice("Choose T by", {"ece": "ECE", "log-loss": "Log loss"}))
    distortion: float = setting(2.5, Slider("Logits stretched or shrunk by", 1.0, 5.0, 0.1))

    def with_dataset(self, dataset: str) -> "Settings":
        """Switch data set, and reset whatever belonged to the old one."""
        fresh = defaults(dataset)
        return replace(self, **{key: getattr(fresh, key) for key in _FOLLOW_THE_DATA})


CONTROLS: dict[str, Control] = {f.name: f.metadata["control"] for f in fields(Settings) if f.metadata}
DATA_KEYS = tuple(f.name for f in fields(DataSettings))
MODEL_KEYS = tuple(f.name for f in fields(ModelSettings))

_TABLE = {"n": 2000, "intercept": True, "optimiser": "newton"}
PRESETS: dict[str, dict[str, Any]] = {
    "separable": {"n": 100, "separation": 2.0, "rate": 0.5},
    "correlated": {"n": 50, "correlation": 0.95, "separation": 0.5, "rate": 0.05, "steps": 400},
    "fraud": {"n": 1000, "balance": 0.01, "intercept": True, "optimiser": "newton", "rate": 0.05},
    "outliers": {"n": 40, "separation": 1.5, "rate": 0.05},
    "moons": {"n": 100, "intercept": True, "rate": 0.02, "steps": 400},
    "circles": {"n": 100, "intercept": True, "rate": 0.01},
    "xor": {"n": 100, "separation": 1.5, "intercept": True, "rate": 0.01},
    "penguins": {**_TABLE, "rate": 0.1},
    "upload": {**_TABLE, "rate": 0.003, "steps": 1000},
}
_FOLLOW_THE_DATA = {
    *(key for preset in PRESETS.values() for key in preset),
    *("dataset", "noise", "label_noise", "points", "query_x", "query_y", "pick_x", "pick_y"),
}


def defaults(dataset: str) -> Settings:
    """The settings of a link that names only this data set."""
    return Settings(dataset=dataset, **PRESETS.get(dataset, {}))
