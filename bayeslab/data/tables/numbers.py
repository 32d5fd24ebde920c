"""Numbers as people spell them.

Most spellings have one meaning: 1,5 and 1.234,5 can only use a decimal comma. Those like 1,234 have two, so
every cell gets a reading under each decimal mark, and the column decides between them.
"""

import re
from math import inf, isnan, nan
from typing import Any

import numpy as np

from bayeslab.arrays import Floats
from bayeslab.data.tables.cells import tidy

DASHES = frozenset({"-", "--", "---", "–", "—", "−"})
MISSING = DASHES | {"", ".", "?", "na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "nan", "-nan", "null", "none"}
TWO_WAYS = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"  # Three decimals, or a thousand and some.
UNSAVED = "#FORMULA!"  # Stands for a formula whose value the workbook does not hold.
NEITHER, POINT, COMMA, TEXT = range(4)  # The decimal mark that a cell proves, unless it is no number at all.

# Full-width forms, minus signs and apostrophes. Unicode's NFKC would go too far: it turns 10² into 102.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("−–‐‑’", "----'")
_CURRENCY = re.compile(r"^([+-]?)[$€£¥₹] ?| ?[$€£¥₹]$")
_WHOLE = r"\d+|[1-9]\d{0,2}(?P<group>[%s '])\d{3}(?:(?P=group)\d{3})*"
_WITH_POINT = re.compile(rf"[+-]?(({_WHOLE % ','}|[1-9]\d?(,\d\d)+,\d{{3}})(\.\d*)?|\.\d+)(e[+-]?\d+)?")
_WITH_COMMA = re.compile(rf"[+-]?(({_WHOLE % '.'})(,\d*)?|,\d+)(e[+-]?\d+)?")
_FROM_POINT, _FROM_COMMA = str.maketrans("", "", ", '"), str.maketrans(",", ".", ". '")
_PLAIN = r"^[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?$"
_WORTH_A_TRY = r"^[^A-DF-Za-df-z:/]*$|^\D{0,12}$|\x1b"  # Most names and times can be passed over.


def read_number(cell: str) -> tuple[float, float, int]:
    """The value with a decimal point, the value with a decimal comma, and which the cell proves."""
    text = tidy(cell[:400]).lower()
    if text in MISSING:
        return nan, nan, NEITHER
    text = text.translate(_TO_ASCII)
    if text.lstrip("+-") in ("inf", "infinity", "∞"):
        return inf, inf, NEITHER
    if text[0] + text[-1] == "()" or text[-1] == "-":  # As accountants write a negative.
        text = "-" + text[text[-1] == ")" : -1].strip()
    divisor = 100 if text[-1] == "%" else 1
    text = _CURRENCY.sub(r"\1", text.removesuffix("%").rstrip(), count=1)
    point = float(text.translate(_FROM_POINT)) / divisor if _WITH_POINT.fullmatch(text) else nan
    comma = float(text.translate(_FROM_COMMA)) / divisor if _WITH_COMMA.fullmatch(text) else nan
    if isnan(point):
        return comma, comma, TEXT if isnan(comma) else COMMA
    return (point, point, POINT) if isnan(comma) else (point, comma, NEITHER)


def is_number(cell: str) -> bool:
    return not isnan(read_number(cell)[0])


def is_text(cell: str) -> bool:
    return read_number(cell)[2] == TEXT


def read_numbers(cells: Any) -> Floats:
    """`read_number` down a column, as three rows. Only the distinct cells that are not plain reach Python."""
    import pyarrow.compute as pc

    def matches(texts: Any, pattern: str) -> Any:
        return np.asarray(pc.match_substring_regex(texts, pattern))

    result, is_plain = np.empty((3, len(cells))), matches(cells, _PLAIN)
    plain, others = cells.filter(is_plain), cells.filter(~is_plain).dictionary_encode()
    points, commas = (pc.find_substring(plain, mark).to_numpy() for mark in ".,")
    values = (pc.replace_substring(plain, ",", ".") if (commas >= 0).any() else plain).cast("f8").to_numpy()
    two_ways = np.maximum(points, commas) == pc.binary_length(plain).to_numpy() - 4
    two_ways[two_ways] = matches(plain.filter(two_ways), TWO_WAYS)
    thousands = np.round(np.where(two_ways, values, 0) * 1000)
    result[0, is_plain] = np.where(two_ways & (commas >= 0), thousands, values)
    result[1, is_plain] = np.where(two_ways & (points >= 0), thousands, values)
    result[2, is_plain] = ~two_ways * (POINT * (points >= 0) + COMMA * (commas >= 0))

    known, tried = (
        np.full((len(others.dictionary), 3), (nan, nan, TEXT)),
        matches(others.dictionary, _WORTH_A_TRY),
    )
    known[tried] = np.reshape([*map(read_number, others.dictionary.filter(tried).to_pylist())], (-1, 3))
    result[:, ~is_plain] = known[others.indices.to_numpy()].T
    return result
