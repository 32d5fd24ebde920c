"""Rows of text cells: tidying them, and naming them in messages."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

# Spaces, control characters and invisible marks, which mean nothing at either end of a cell.
PADDING = "".join(map(chr, range(27))) + " \x7f\xa0\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
LONGEST_NAME = 100
_CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\ufeff]")


class Row(NamedTuple):
    number: int  # From 1, counting empty rows, as a spreadsheet shows it.
    cells: list[str]


class Grid(NamedTuple):
    """The rows of a file that are not empty, and how they were got."""

    rows: list[Row]
    separator: str | None  # " " for any run of white space; None for a workbook.
    encoding: str | None
    notes: list[str]


def tidy(cell: str) -> str:
    """The cell on one line, with composed accents and no control characters or 'single quotes'."""
    text = " ".join(unicodedata.normalize("NFC", _CONTROLS.sub("", cell)).split())
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] == "'" else text


def reach(cells: Sequence[str]) -> int:
    """How many cells are left once the empty ones at the end are gone."""
    count = len(cells)
    while count and not cells[count - 1]:
        count -= 1
    return count


def shorten(text: str, most: int = LONGEST_NAME) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def quote(text: str) -> str:
    return f"“{shorten(tidy(text), 60)}”"


def listing(items: Sequence[object], most: int = 10) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def name_rows(numbers: Sequence[int]) -> str:
    return f"row{'s' if len(numbers) > 1 else ''} {listing(numbers)}"
