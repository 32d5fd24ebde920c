"""Numbers as people spell them.

Most spellings have one meaning: 1,5 and 1.234,5 can only use a decimal comma. Those like 1,234 have two, so
every cell gets a reading under each decimal mark, and the column decides between them.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayeslab.arrays import Floats
from bayeslab.data.tables.cells import tidy

DASHES = frozenset({"-", "--", "---", "–", "—", "−"})
MISSING = DASHES | {"", ".", "?", "na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "nan", "-nan", "null", "none"}
# 1.234 or 1,234: three decimals, or a thousand and some.
TWO_WAYS = re.compile(r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$", re.MULTILINE)

# Full-width forms, minus signs and apostrophes. Unicode's NFKC would go too far: it turns 10² into 102.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("−–‐‑’", "----'")
_NOT_PLAIN = re.compile(r"[^0-9eE+\-.,\n]")
_CURRENCY = re.compile(r"^([+-]?)[$€£¥₹] ?| ?[$€£¥₹]$")
_LONGEST = 400


def _spelling(mark: str, groups: str) -> re.Pattern[str]:
    thousands = rf"[1-9]\d{{0,2}}(?P<group>[{groups}])\d{{3}}(?:(?P=group)\d{{3}})*"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else ""
    whole = rf"\d+|{thousands}{lakhs}"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d+)?")


_WITH_POINT, _WITH_COMMA = _spelling(".", ", '"), _spelling(",", ". '")
_FROM_POINT, _FROM_COMMA = str.maketrans("", "", ", '"), str.maketrans(",", ".", ". '")


class Reading(NamedTuple):
    point: float  # The value if the decimal mark is a point; NaN when missing.
    comma: float
    mark: str = ""  # The decimal mark that this spelling proves, if any.


class Numbers(NamedTuple):
    """A column under each decimal mark. Missing values and text are NaN."""

    point: Floats
    comma: Floats
    is_text: NDArray[np.bool_]
    marks: frozenset[str]

    @property
    def two_ways(self) -> NDArray[np.bool_]:
        return (self.point != self.comma) & ~np.isnan(self.point)


def read_number(cell: str) -> Reading | None:
    """The cell's value, or None if it is text."""
    if len(cell) > _LONGEST:
        return None
    text = tidy(cell).lower()
    if text in MISSING:
        return Reading(math.nan, math.nan)
    text = text.translate(_TO_ASCII)
    if text.lstrip("+-") in ("inf", "infinity", "∞"):
        return Reading(-math.inf, -math.inf) if text[0] == "-" else Reading(math.inf, math.inf)
    if text[0] == "(" and text[-1] == ")":
        text = "-" + text[1:-1].strip()
    elif text[-1] == "-":
        text = "-" + text[:-1].strip()
    divisor = 100 if text[-1] == "%" else 1
    text = _CURRENCY.sub(r"\1", text.removesuffix("%").rstrip(), count=1)
    point = float(text.translate(_FROM_POINT)) / divisor if _WITH_POINT.fullmatch(text) else None
    comma = float(text.translate(_FROM_COMMA)) / divisor if _WITH_COMMA.fullmatch(text) else None
    if point is None:
        return None if comma is None else Reading(comma, comma, ",")
    return Reading(point, point, ".") if comma is None else Reading(point, comma)


def is_number(cell: str) -> bool:
    reading = read_number(cell)
    return reading is not None and not math.isnan(reading.point)


def is_text(cell: str) -> bool:
    return read_number(cell) is None


def read_numbers(cells: Sequence[str]) -> Numbers:
    """`read_number` down a column."""
    plain = _read_plain(cells)
    if plain is not None:
        return plain
    known = {cell: read_number(cell) for cell in set(cells)}
    readings = [known[cell] for cell in cells]
    return Numbers(
        point=np.array([reading.point if reading else math.nan for reading in readings]),
        comma=np.array([reading.comma if reading else math.nan for reading in readings]),
        is_text=np.array([reading is None for reading in readings]),
        marks=frozenset(reading.mark for reading in known.values() if reading and reading.mark),
    )


def _read_plain(cells: Sequence[str]) -> Numbers | None:
    """The same result, many times faster, for a column of bare numbers with one kind of mark."""
    joined = "\n".join("" if cell in ("NA", "NaN", "nan") else cell for cell in cells)
    marks = [mark for mark in ".," if mark in joined]
    if len(marks) > 1 or _NOT_PLAIN.search(joined) or joined.count("\n") != len(cells) - 1:
        return None
    try:
        values = np.array([float(cell or "nan") for cell in joined.replace(",", ".").split("\n")])
    except ValueError:
        return None
    no_text = np.zeros(len(cells), dtype=bool)
    doubtful = len(TWO_WAYS.findall(joined)) if marks else 0
    if not doubtful:
        return Numbers(values, values, no_text, frozenset(marks))
    as_thousands = np.where([bool(TWO_WAYS.match(cell)) for cell in cells], np.round(values * 1000), values)
    point, comma = (values, as_thousands) if marks == ["."] else (as_thousands, values)
    return Numbers(point, comma, no_text, frozenset(marks if joined.count(marks[0]) > doubtful else ()))
