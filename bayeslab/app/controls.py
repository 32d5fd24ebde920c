"""The kinds of setting. Each knows its range, and how its value is written in a link.

`read` raises ValueError for text that is not a value in range; `expects` then says what would be.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

Point = tuple[float, float, int]  # x₁, x₂ and the class.
MOST_POINTS = 2000
FARTHEST = 1000.0


def _number(text: str, low: float, high: float) -> float:
    value = float(text)
    if not low <= value <= high:  # Also refuses NaN.
        raise ValueError(text)
    return value + 0.0  # −0 is 0.


@dataclass(frozen=True)
class Control:
    label: str
    _: KW_ONLY
    default: Any = None
    help: str | None = None
    presets: Mapping[str, Any] | None = None  # Defaults by data set. Given even {}, a new data set resets it.
    implies: Mapping[str, Any] = field(default_factory=dict)  # Other settings that moving this one changes.
    off: Callable[[Any], str] = lambda settings: ""  # Why it has no effect under these settings, if so.
    cost: int = 0  # 1 if raising or changing it makes more work, −1 if lowering it does.

    @property
    def expects(self) -> str:
        raise NotImplementedError

    def read(self, text: str) -> Any:
        raise NotImplementedError

    def write(self, value: Any) -> str:
        return f"{value:.10g}".replace("+", "")


@dataclass(frozen=True)
class Number(Control):
    """A number in a range, kept to six figures. It has no widget: it is set by touching a picture."""

    low: float
    high: float

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int)

    @property
    def expects(self) -> str:
        return f"a number from {self.low:,g} to {self.high:,g}"

    def read(self, text: str) -> float:
        value = _number(text, self.low, self.high)
        return round(value) if self.whole else self.rounded(value) + 0.0

    def rounded(self, value: float) -> float:
        return float(f"{value:.6g}")


@dataclass(frozen=True)
class Counter(Number):
    """A whole number that is typed or stepped."""


@dataclass(frozen=True)
class Slider(Number):
    """A number on evenly spaced steps."""

    step: float

    def rounded(self, value: float) -> float:
        return round(round(value / self.step) * self.step, 10)


@dataclass(frozen=True)
class Ladder(Number):
    """A slider for a range that spans powers of ten. A link may also give a value between its rungs."""

    @property
    def rungs(self) -> list[float]:
        powers = range(math.floor(math.log10(self.low or 1)), math.ceil(math.log10(self.high)) + 1)
        marks = (float(f"{mark}e{power}") for power in powers for mark in (1, 1.5, 2, 3, 4, 5, 7))
        inside = {round(mark) if self.whole else mark for mark in marks if self.low < mark < self.high}
        return sorted({self.low, *inside, self.high})

    def rounded(self, value: float) -> float:
        return float(f"{value:.3g}")


@dataclass(frozen=True)
class Choice(Control):
    """One of several options: slugs for the link, mapped to labels for the screen."""

    options: Mapping[str, str]

    @property
    def expects(self) -> str:
        return f"one of {', '.join(self.options)}"

    def read(self, text: str) -> str:
        if text not in self.options:
            raise ValueError(text)
        return text

    def write(self, value: str) -> str:
        return value


@dataclass(frozen=True)
class Switch(Control):
    @property
    def expects(self) -> str:
        return "true or false"

    def read(self, text: str) -> bool:
        return bool(("false", "true", "0", "1", "no", "yes", "off", "on").index(text.lower()) % 2)

    def write(self, value: bool) -> str:
        return "true" if value else "false"


@dataclass(frozen=True)
class Slug(Control):
    """The name of a view or a tour stop. The page checks that there is one by that name."""

    @property
    def expects(self) -> str:
        return "a short name of letters, digits and hyphens"

    def read(self, text: str) -> str:
        if not (len(text) <= 60 and text.isascii() and (not text or text.replace("-", "").isalnum())):
            raise ValueError(text)
        return text

    def write(self, value: str) -> str:
        return value


@dataclass(frozen=True)
class PointList(Control):
    """Points placed by hand, to two decimals: `1.5_-2_1~0.25_3_0`."""

    classes: int = 2

    @property
    def expects(self) -> str:
        return f"up to {MOST_POINTS:,} points written as x1_x2_class, joined by ~"

    def read(self, text: str) -> tuple[Point, ...]:
        items = text.split("~", MOST_POINTS) if text else []
        if len(items) > MOST_POINTS:
            raise ValueError("too many points")
        return tuple(self._point(*fields) for fields in map(self._fields, items))

    @staticmethod
    def _fields(item: str) -> tuple[str, str, str]:
        x1, x2, label = item.split("_")
        return x1, x2, label

    def _point(self, x1: str, x2: str, label: str) -> Point:
        first, second = (round(_number(text, -FARTHEST, FARTHEST), 2) + 0.0 for text in (x1, x2))
        return first, second, [*map(str, range(self.classes))].index(label)

    def write(self, value: tuple[Point, ...]) -> str:
        return "~".join(f"{x1:g}_{x2:g}_{label}" for x1, x2, label in value)


def place(label: str) -> Number:
    """One coordinate of a marker that is dragged. None puts it in its usual place."""
    return Number(label, -1e15, 1e15, presets={})
