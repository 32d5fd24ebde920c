"""How large a file may be, and the refusals that say so."""

from collections.abc import Sequence

import numpy as np

from bayeslab.arrays import Floats
from bayeslab.data.tables.cells import quote
from bayeslab.errors import InputError

MB = 1024 * 1024
MAX_BYTES = 10 * MB
MAX_UNPACKED_BYTES = 50 * MB
MAX_ROWS = 100_000
MAX_COLUMNS = 500
# A full table within MAX_BYTES has fewer cells. This stops short rows being padded to gigabytes.
MAX_CELLS = 10_000_000
# Titles, headers and totals come on top of MAX_ROWS, so the readers stop only at MAX_LINES.
MAX_LINES = MAX_ROWS + 200
# Spreadsheets can save empty cells all the way to their last row and column.
SPREADSHEET_ROWS = 1_048_576
SPREADSHEET_COLUMNS = 16_384
# For the app alone: `read_table` takes any finite number.
LARGEST_DRAWN, SMALLEST_SPREAD = 1e15, 1e-15


def too_many_rows() -> InputError:
    return InputError(f"The table has more than {MAX_ROWS:,} rows, which is the limit. Save a sample of it.")


def too_many_columns(row: int | None = None) -> InputError:
    where = "The table" if row is None else f"Row {row}"
    return InputError(
        f"{where} reaches past {MAX_COLUMNS} columns, which is the limit. Keep only the columns you need."
    )


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file is larger than {MAX_BYTES // MB} MB, which is the limit. Save fewer rows or columns."
        )


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(
            f"The table spans more than {MAX_CELLS:,} cells, which is the limit. Delete its empty columns."
        )


def check_drawable(X: Floats, columns: Sequence[str]) -> None:
    for values, name in zip(X.T, columns, strict=True):
        if np.abs(values).max() > LARGEST_DRAWN:
            raise InputError(f"{quote(name)} has numbers beyond ±10¹⁵, too large to draw. Use larger units.")
        if 0 < np.ptp(values) < SMALLEST_SPREAD:
            raise InputError(
                f"{quote(name)} varies by less than 10⁻¹⁵, too little to draw. Use smaller units."
            )
