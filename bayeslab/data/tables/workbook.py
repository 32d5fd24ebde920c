"""The rows of an xlsx workbook, streamed by openpyxl."""

from collections.abc import Iterable
from typing import Any

from bayeslab.data.tables import limits
from bayeslab.data.tables.archive import unpack
from bayeslab.data.tables.cells import PADDING, Grid, Row, quote, reach
from bayeslab.data.tables.numbers import TWO_WAYS, is_number
from bayeslab.errors import InputError


def read_workbook(data: bytes) -> Grid:
    """The first visible sheet that holds a table of numbers."""
    try:
        return _first_table(data)
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, the XML parser and openpyxl each have errors of their own.
        raise InputError("The workbook is damaged and cannot be read. Save it again, or as CSV.") from error


def _first_table(data: bytes) -> Grid:
    archive = unpack(data)

    from openpyxl import load_workbook

    book = load_workbook(archive, read_only=True, data_only=True, keep_links=False)
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    title, rows, spanned = "", list[Row](), 0
    for sheet in sheets:
        sheet.reset_dimensions()  # The stated size may be wrong, and rows would be cut or padded to it.
        found, spanned = _read_rows(sheet.iter_rows(values_only=True), spanned)
        is_table = _holds_table(found)
        if is_table or not rows:
            title, rows = sheet.title, found
        if is_table:
            break
    others = f", the first of {len(sheets)} to hold a table" if len(sheets) > 1 else ""
    return Grid(rows, None, None, [f"The sheet {quote(title)} was read{others}."])


def _read_rows(values: Iterable[tuple[Any, ...]], spanned: int) -> tuple[list[Row], int]:
    """The rows that hold something, and the running count of cells passed, empty ones included."""
    rows = []
    for number, row in enumerate(values, start=1):
        spanned += len(row) + 1
        limits.check_cells(spanned)
        beyond = row[limits.MAX_COLUMNS :]
        if beyond.count(None) < len(beyond):
            raise limits.too_many_columns(number)
        cells = [_spell(value) for value in row[: limits.MAX_COLUMNS]]
        if any(cells):
            rows.append(Row(number, cells[: reach(cells)]))
        if len(rows) > limits.MAX_LINES or number > limits.SPREADSHEET_ROWS:
            raise limits.too_many_rows()
    return rows, spanned


def _spell(value: object) -> str:
    """A cell as text. A true number 1.234 is spelled 1.2340, so it can never be taken for 1234."""
    if isinstance(value, float):
        text = repr(value)
        return text + "0" if TWO_WAYS.match(text) else text
    return "" if value is None else str(value).strip(PADDING)


def _holds_table(rows: list[Row]) -> bool:
    """Whether most of the last rows have a number beside something else, which a sheet of notes does not."""
    last = rows[-20:]
    count = sum(sum(map(bool, row.cells)) > 1 and any(map(is_number, row.cells)) for row in last)
    return count >= 2 and count > len(last) / 3
