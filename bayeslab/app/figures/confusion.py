"""A confusion matrix as a picture."""

import numpy as np

from bayeslab.app.figures import palette
from bayeslab.app.figures.spec import Figure, categories, figure, patch
from bayeslab.evaluation.classification import ClassificationReport

_CELL = 0.48 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


def confusion_matrix(title: str, report: ClassificationReport, classes: tuple[str, str]) -> Figure:
    """Right decisions are green and wrong ones red, deeper as they take more of their true class."""
    cells = {
        "TN": (0, 0, report.tn),
        "FP": (1, 0, report.fp),
        "FN": (0, 1, report.fn),
        "TP": (1, 1, report.tp),
    }
    totals, traces = (report.tn + report.fp, report.fn + report.tp), []
    for name, (said, truth, number) in cells.items():
        colour = palette.PICK if said == truth else palette.METHODS["map"]
        traces.append(
            patch(_CELL + np.array([said, truth]), colour, alpha=0.06 + 0.5 * number / (totals[truth] or 1))
        )
        words = {"text": [f"{name} <b>{number:,.0f}</b>"], "textfont": {"size": 19, "color": palette.INK}}
        traces.append(
            {
                "type": "scatter",
                "mode": "text",
                "x": [said],
                "y": [truth],
                "hoverinfo": "skip",
                "showlegend": False,
                **words,
            }
        )
    names = [name if len(name) <= 14 else f"{name[:13]}…" for name in classes]
    alt = ", ".join(f"{name} {number:,.0f}" for name, (_, _, number) in cells.items())
    x, y = categories("predicted", names), categories("true", names) | {"tickangle": -90}
    return figure(title, traces, x, y, f"A confusion matrix: {alt}.")
