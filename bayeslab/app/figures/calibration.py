"""Reliability diagrams, and the counts of their bins."""

import numpy as np

from bayeslab.app.figures import palette
from bayeslab.app.figures.spec import Figure, axis, bars, dots, figure, guide, joined, line, patch, path
from bayeslab.arrays import Floats
from bayeslab.evaluation.calibration import chance_band, ece, reliability

_AXES = {"confidence": ("confidence", "accuracy"), "positive": ("forecast P(y=1)", "share of class 1")}


def diagram(
    title: str, y: Floats, p: Floats, bins: int, kind: str, colour: str, named: bool = True
) -> list[Figure]:
    """The diagram and its bin counts. Grey boxes hold 90% of what a calibrated model would show by chance."""
    (edges, counts, predicted, observed), band = reliability(y, p, bins, kind), chance_band(p, bins, kind)
    error, filled = ece(y, p, bins, kind), np.flatnonzero(counts)
    boxes = joined(
        np.column_stack([edges[[b, b + 1, b + 1, b]], np.repeat([band.lower[b], band.upper[b]], 2)])
        for b in filled
    )
    gaps = joined(np.array([[predicted[b]] * 2, [predicted[b], observed[b]]]) for b in filled)
    traces = [
        patch(boxes, palette.GREY, f"chance: ECE up to {band.ece_upper:.3f}", alpha=0.25),
        guide([0, 1], [0, 1], "calibrated" if named else None),
        path(gaps, colour, width=1.5, dash="dot"),
        line(predicted, observed, colour),
        dots(predicted, observed, colour, "bins" if named else None, size=10),
    ]
    across, up = _AXES[kind]
    low = float(edges[edges <= 0.5][-1]) if kind == "confidence" else 0.0
    x, floor = axis(across, (low - 0.01, 1.01)), 0.25 if low and np.nanmin(observed) >= 0.25 else 0.0
    alt = (
        f"A reliability diagram of {up} against {across}. The ECE is {error:.3f}; chance explains "
        f"{band.ece_upper:.3f}."
    )
    top = figure(f"{title}: ECE {error:.3f}", traces, x, axis(up, (floor - 0.03, 1.04)), alt)
    labels: dict = (
        {"text": [f"{n:,}" if n else "" for n in counts], "textposition": "outside"}
        if len(filled) <= 15
        else {}
    )
    columns = bars(edges[:-1] + 0.5 / bins, counts, palette.tint(colour, 0.6), width=0.9 / bins, **labels)
    alt = f"The points in each bin: {', '.join(map(str, counts))}."
    return [top, figure("", [columns], x, axis("points", (0, 1.4 * counts.max()), nticks=3), alt)]
