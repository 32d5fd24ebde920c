"""What a page is made of. Pages only describe; `bayeslab.ui` puts them on the screen."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bayeslab.figures.spec import Figure
from bayeslab.lab.lab import Lab


@dataclass(frozen=True)
class Shown:
    """One view, drawn for one value of the settings."""

    panels: Sequence[Figure]
    caption: str  # Plain text. What stands between two ** is bold.
    grid: str = ""  # Where the panels a, b, c… go, row by row: "ab/cc". One row if empty.
    rows: Sequence[float] = (1,)  # The height of each row, as a share of the usual. 0 fits a table.
    numbers: Mapping[str, Any] = field(default_factory=dict)  # What the pictures and the caption report.
    warnings: Sequence[str] = ()
    frames: Sequence[str] = ()  # A label for each frame of the animation, if there is one.
    formula: Sequence[str] = ()  # Formulas with the current numbers in them.


@dataclass(frozen=True)
class View:
    """One point, made with a few controls. `controls` and `more` name settings; `more` fold away."""

    slug: str
    title: str
    draw: Callable[[Lab], Shown]
    controls: tuple[str, ...] = ()
    more: tuple[str, ...] = ()
    formula: tuple[str, ...] = ()
    erratum: str = ""  # Where the app disagrees with a slide.
    code: tuple[Callable[..., Any], ...] = ()  # The engine's functions behind the formula.
    effort: Callable[[Lab], float] = lambda lab: 0  # Gradients needed, if there may be very many.


class Answer(NamedTuple):
    right: int  # Which of the options.
    why: str


@dataclass(frozen=True)
class Question:
    ask: str
    options: tuple[str, ...]
    answer: Callable[[Lab], Answer]


@dataclass(frozen=True)
class Page:
    slug: str
    title: str
    views: tuple[View, ...]
    questions: tuple[Question, ...]
    script: Callable[[Lab], str]
    uses_shared_data: bool = True
    about: str = ""  # Stands above the first view.

    def view(self, slug: str) -> View:
        """The view of that name, or else the first."""
        return next((view for view in self.views if view.slug == slug), self.views[0])


def show(value: float, digits: int = 2) -> str:
    """A number for a sentence or a table."""
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    words = f"{value:.2e}" if abs(value) >= 1e7 else f"{round(value, digits) + 0.0:,.{digits}f}"
    return words.replace("-", "−")


def small(value: float) -> str:
    """A number that may be tiny, to two figures."""
    return show(value, 0) if value >= 10 else f"{value:.2g}".replace("e-0", "e-").replace("-", "−")


def count(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if round(number) == 1 else 's'}"


def trend(before: float, after: float, tolerance: float = 0.02) -> int:
    """Which of `TRENDS` a change is. It is the same if it is within this share of the larger value."""
    return (
        1 if abs(after - before) <= tolerance * max(abs(before), abs(after)) else 2 if after > before else 0
    )


TRENDS = ("It falls", "It stays about the same", "It rises")
