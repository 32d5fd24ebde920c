"""Splitting text into rows and cells, by the separator that fits it best."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from bayeslab.data.tables import limits
from bayeslab.data.tables.cells import PADDING, Grid, Row, reach
from bayeslab.data.tables.encoding import decode
from bayeslab.data.tables.numbers import is_number
from bayeslab.errors import InputError

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "vertical bars", " ": "white space"}
_LINE = re.compile(r"[^\n]+\n?|\n")
_WRITTEN_LINE = re.compile(r"\w[^\n]*")
_DECLARED_SEPARATOR = re.compile(r'"?sep=([^\w\n"])"?[,;\t]*(?=\n)', re.IGNORECASE)
# A Markdown code fence, or the rule under a header.
_DECORATION = re.compile(r"^(?:```\w*|[|+: ]{0,3}[-=]{3}[-=|+: ]*)$", re.MULTILINE)
# What is left inside a cell when the line was split at the wrong character.
_LEFTOVER = re.compile(r'["\t]|\d[,;|]|[,;|]\d|^[-+\d.]+ +[-+\d.]+$')
_SAMPLE_CHARACTERS = 65_536
_SAMPLE_ROWS = 120


def read_text(data: bytes) -> Grid:
    text, encoding, notes = decode(data)
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    _check_length(text)
    text = _DECORATION.sub("", text)
    if declared := _DECLARED_SEPARATOR.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _find_separator(text)
    rows = []
    for row in _split(text, separator):
        if len(row.cells) > limits.MAX_COLUMNS:
            if reach(row.cells) > limits.MAX_COLUMNS:
                raise limits.too_many_columns(row.number)
            del row.cells[limits.MAX_COLUMNS :]
        rows.append(row)
        if len(rows) > limits.MAX_LINES:
            raise limits.too_many_rows()
    if '"' in text:
        _check_quotes(rows, separator)
    notes.insert(0, f"Cells are separated by {SEPARATORS.get(separator, separator)}.")
    return Grid(rows, separator, encoding, notes)


def _check_length(text: str) -> None:
    """Refuse a long file before splitting it. With quotes, lines may outnumber rows, so that must wait."""
    lines = text.count("\n")
    if lines > limits.SPREADSHEET_ROWS:
        raise limits.too_many_rows()
    may_be_long = lines > limits.MAX_LINES and '"' not in text
    if may_be_long and any(islice(_WRITTEN_LINE.finditer(text), limits.MAX_LINES, None)):
        raise limits.too_many_rows()


def _split(text: str, separator: str) -> Iterator[Row]:
    number = 0

    def lines() -> Iterator[str]:
        for match in _LINE.finditer(text):
            line = match[0]
            if separator == " ":
                line = line.replace("\t", " ").strip() + "\n"
            if line.count(separator) > limits.SPREADSHEET_COLUMNS:
                raise limits.too_many_columns(number + 1)
            yield line

    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
            number += 1
            cells = [cell.strip(PADDING) for cell in cells]
            if any(cells):
                yield Row(number, cells)
    except csv.Error:
        raise InputError(
            f"Row {number + 1} has a cell too long to read. Look there for a quote that is never closed."
        ) from None


def _find_separator(text: str) -> str:
    sample = text.lstrip("\n")[:_SAMPLE_CHARACTERS]
    fits = {separator: _fit(sample, separator) for separator in SEPARATORS}
    best = max(fits, key=lambda separator: sum(fits[separator]))
    lined_up_with_tabs = best == "\t" and "\t\t" in sample and fits["\t"][0] < fits[" "][0] == 1
    return " " if lined_up_with_tabs else best


def _fit(sample: str, separator: str) -> tuple[float, float]:
    """The share of rows that the separator splits to one width, and a score for the cells that it gives."""
    try:
        rows = [row.cells for row in islice(_split(sample, separator), _SAMPLE_ROWS)]
    except InputError:
        return 1, 1  # Only the true separator occurs so often: the real split will refuse the file.
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0, -2
    width = max(widths, key=lambda width: (widths[width], width))
    regular = [row[:40] for row in rows if len(row) == width]
    cells = [cell for row in regular for cell in row if cell]
    others = [cell for cell in cells if not is_number(cell)]
    leftovers = sum(bool(_LEFTOVER.search(cell[:100])) for cell in others)
    score = 1 - (len(others) + leftovers) / max(len(cells), 1)
    if len(others) < len(cells) and not any(map(is_number, regular[0])):
        score += 0.5  # It splits a header to the same width as the numbers.
    if separator == " ":
        score -= 0.3  # Spaces occur in every kind of file.
    return widths[width] / len(rows), score


def _check_quotes(rows: list[Row], separator: str) -> None:
    """A stray quote swallows the rows after it into one cell, and they would be lost without a word."""
    width = max((reach(row.cells) for row in rows[:_SAMPLE_ROWS]), default=0)
    for row in rows:
        for cell in row.cells:
            if "\n" in cell and cell.count(separator) >= width - 1:
                pieces = cell.partition("\n")[2][:1000].replace("\n", separator).split(separator)
                if any(map(is_number, pieces)):
                    raise InputError(f'Row {row.number} opens a quote (") that is not closed in that row.')
