"""The pictures that many views share."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from bayeslab.app.analysis.predictions import smooth_histogram, thinned
from bayeslab.app.figures import palette
from bayeslab.app.figures.data_space import DataSpace
from bayeslab.app.figures.spec import Figure, Trace, area, axis, figure, line, marks, stepped
from bayeslab.app.figures.weight_space import WeightSpace
from bayeslab.app.lab import Lab
from bayeslab.app.page import show
from bayeslab.app.settings import CONTROLS
from bayeslab.arrays import Floats
from bayeslab.posterior import Gaussian, Posterior

PARTICLES_IN_A_SURFACE = 500
_EDGES = np.linspace(0, 1, 21)


def placing(x_key: str, y_key: str, **rest: Any) -> dict[str, Any]:
    """A click or a drag moves the panel's handle, and sets these two settings."""
    limits = [[CONTROLS[key].low, CONTROLS[key].high] for key in (x_key, y_key)]  # type: ignore[attr-defined]
    return {"place": [x_key, y_key], "limits": limits, **rest}


def handle(point: Floats, colour: str, name: str | None, symbol: str = "diamond", size: int = 15) -> Trace:
    """The marker that `placing` moves."""
    return marks(np.atleast_2d(point), colour, name, symbol=symbol, size=size, meta={"handle": True})


def plus_minus(mean: float, variance: float) -> str:
    return f"{show(mean)} ± {show(np.sqrt(variance))}"


class Pictures:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.data = DataSpace(lab.data.box, lab.data.axes, lab.data.classes, lab.features)
        self._moments: dict[int, tuple[Posterior, Floats]] = {}

    @cached_property
    def weights(self) -> WeightSpace:
        lab = self.lab
        truth = lab.true_density(*lab.pair)
        return WeightSpace(lab.weight_names, lab.pair, truth, lab.label("exact"), lab.laplace.q, self.hold)

    @cached_property
    def uncrowded(self) -> WeightSpace:
        """Weight space with two contours to each distribution, for pictures that hold several."""
        return replace(self.weights, shares=(0.5, 0.95))

    @property
    def hold(self) -> str:
        """Axes hold still while a slider moves, but not when the weights come to mean something else."""
        s = self.lab.settings
        return f"{s.dataset} {s.features} {s.intercept} {s.standardise} {self.lab.pair}"

    def points(self, named: bool = True) -> list[Trace]:
        return self.data.points(self.lab.data.train, named=named)

    @cached_property
    def phi_star(self) -> Floats:
        return self.lab.features(self.lab.query)

    def at_star(self, posterior: Posterior) -> tuple[float, float]:
        """The mean and the variance of P(y★ = 1)."""
        mean, variance = self.lab.moments(posterior, self.phi_star)[:, 0]
        return float(mean), float(variance)

    def moments(self, posterior: Posterior) -> Floats:
        """The mean and the variance of P(y = 1) at every node of data space."""
        if id(posterior) not in self._moments:
            values = self.lab.moments(thinned(posterior, PARTICLES_IN_A_SURFACE), self.data.Phi)
            self._moments[id(posterior)] = posterior, values
        return self._moments[id(posterior)][1]

    def with_star(self, title: str, traces: Iterable[Trace], alt: str, named: bool = True) -> Figure:
        """Data space, with the training points and a query point that can be dragged."""
        star = handle(self.lab.query, palette.INK, "x★: drag it", "star", 18) | {"showlegend": named}
        points = self.points(named)
        if len(self.lab.data.train.y) > 400:  # They would hide the surface.
            points = [trace | {"opacity": 0.4} for trace in points]
        return self.data.figure(title, [*traces, *points, star], alt, touch=placing("query_x", "query_y"))

    def surface(self, name: str, posterior: Posterior, named: bool = True) -> Figure:
        label, (mean, _) = self.lab.label(name), self.at_star(posterior)
        traces = self.data.probability(self.moments(posterior)[0], palette.METHODS[name], None)
        alt = (
            f"The probability of class 1 over the inputs, by {label}. At the query point it is {show(mean)}."
        )
        return self.with_star(f"{label}: probability", traces, alt, named)

    def variance_map(self, name: str, posterior: Posterior) -> Figure:
        label, variance = self.lab.label(name), self.moments(posterior)[1]
        alt = f"The variance of that probability under {label}. It reaches {show(variance.max(), 3)}."
        return self.with_star(f"{label}: variance", self.data.variance(variance), alt, named=False)

    def spread_at_star(
        self, posteriors: Mapping[str, Posterior], labels: Mapping[str, str] | None = None
    ) -> Figure:
        """The distribution of P(y★ = 1) under each posterior. A point estimate is a single spike."""
        masses = {
            name: smooth_histogram(p, self.phi_star[0], _EDGES, self.lab.likelihood)
            for name, p in posteriors.items()
        }
        spikes = {name for name, p in posteriors.items() if isinstance(p, Gaussian) and not p.L.any()}
        top = 1.1 * max([0.1, *(mass.max() for name, mass in masses.items() if name not in spikes)])
        traces, words = [], []
        for name, posterior in posteriors.items():
            mean, variance = self.at_star(posterior)
            colour = palette.METHODS.get(name, palette.PICK)
            words.append(f"{labels[name] if labels else self.lab.label(name)} {plus_minus(mean, variance)}")
            if name in spikes:
                traces.append(line([mean, mean], [0, top], colour, words[-1]))
                continue
            steps = stepped(_EDGES, masses[name])
            traces.append(area(*steps, colour, words[-1], alpha=0.3 / len(posteriors), width=2))
            traces.append(line([mean, mean], [0, top], colour, width=1.2, dash="dot"))
        x, y = axis("P(y★ = 1 | x★, w)", (-0.01, 1.01)), axis("mass", (0, top), tickformat=".0%", nticks=4)
        alt = f"The spread of the probability at the query point, as mean ± sd: {'; '.join(words)}."
        return figure("At x★: mean ± sd", traces, x, y, alt)

    def beside_truth(self, **posteriors: Posterior) -> dict[str, Posterior]:
        """These posteriors, and the true one if it is known."""
        return posteriors if self.lab.truth is None else {**posteriors, "exact": self.lab.truth.posterior}

    def truth_at_star(self) -> str:
        """The end of a sentence about x★."""
        if self.lab.truth is None:
            return "."
        return f"; the true posterior gives **{plus_minus(*self.at_star(self.lab.truth.posterior))}**."
