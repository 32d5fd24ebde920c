"""The first stage: a file parsed once, before any columns are chosen."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from bayeslab.data.tables import limits
from bayeslab.data.tables.column import MARKS, Column, is_numeric, settle_mark
from bayeslab.data.tables.labels import are_probabilities, find_classes
from bayeslab.data.tables.layout import arrange
from bayeslab.data.tables.numbers import read_numbers
from bayeslab.data.tables.text import read_text
from bayeslab.data.tables.workbook import read_workbook
from bayeslab.errors import InputError

PREVIEW_ROWS = 8
FEW_VALUES = 30
_INDEX_NAME = re.compile(
    r"(?i:#|№|id|idx|index|row|rownames|row[ _]?(?:id|number)|no\.?|nr\.?|unnamed: \d+|.*[ _.]id|id[ _].*)"
    r"|.*[a-z]I[dD]|(?i:date|datum|fecha|timestamp)"  # A spreadsheet can save a date as a count of days.
)


@dataclass(frozen=True, eq=False)
class Sheet:
    """What a file holds and how it was understood. Pass it to `select` as often as the choice changes."""

    names: tuple[str, ...]  # Distinct, and never empty.
    n_rows: int
    numeric: tuple[str, ...]  # The columns that can be features.
    indexes: tuple[str, ...]  # Those of them that only number the rows.
    values: dict[str, tuple[str, ...]]  # The classes, in sort order, of each column that has few.
    soft: tuple[str, ...]  # The columns that give soft labels.
    ambiguous: tuple[str, ...]  # The columns that `select` reads only when it is given `decimal`.
    guesses: dict[str, str | None]  # The mark taken for each column whose own cells leave it in doubt.
    default_label: str
    preview: tuple[tuple[str, ...], ...]
    separator: str | None  # " " for any white space. None for a workbook, as is `encoding`.
    encoding: str | None
    header_row: int | None
    decimal: str | None  # The decimal mark, if the numbers show just one.
    notes: tuple[str, ...]
    _columns: dict[str, Column] = field(repr=False)

    @property
    def default_columns(self) -> tuple[str, ...]:
        return self.columns_for(self.default_label)

    def columns_for(self, label: str) -> tuple[str, ...]:
        """The default features beside `label`: the first two number columns that are not an index."""
        return tuple(name for name in self.numeric if name != label and name not in self.indexes)[:2]

    def cells(self, name: str) -> list[str]:
        """One column as it was written."""
        return list(self._columns[name].cells.tolist())


def read_sheet(data: bytes) -> Sheet:
    """Parse CSV, TSV, whitespace-separated text or xlsx, recognised by content."""
    if not isinstance(data, bytes | bytearray | memoryview):
        raise InputError(f"A sheet is read from bytes, not from {type(data).__name__}.")
    limits.check_bytes(len(data))
    data = bytes(data)
    grid = read_workbook(data) if data.startswith((b"PK\x03\x04", b"PK\x05\x06")) else read_text(data)
    layout = arrange(grid)
    names = layout.names
    if len(names) < 2:
        raise InputError(
            "Only one column was found, and a table needs a feature and a label. "
            "Separate the cells by commas, semicolons, tabs or spaces."
        )
    cells = dict(zip(names, layout.columns, strict=True))
    numbers = {name: read_numbers(cells[name]) for name in names}
    numeric = tuple(name for name in names if is_numeric(numbers[name]))
    if not numeric:
        raise InputError(f"No column holds numbers. {grid.notes[0]}")

    marks = frozenset(mark for name in numeric for mark in numbers[name].marks)
    row_numbers = np.array(layout.row_numbers)
    columns = {
        name: Column(
            name=name,
            cells=np.array(cells[name], dtype=np.dtypes.StringDType()),
            row_numbers=row_numbers,
            numbers=numbers[name],
            mark=settle_mark(cells[name], numbers[name], marks, grid.separator),
        )
        for name in names
    }
    values = {name: few for name in names if (few := _few_values(cells[name], columns[name].mark))}
    label = _default_label(columns, values)
    unnamed = {name for name, blank in zip(names, layout.unnamed, strict=True) if blank}
    decimal = next(iter(marks)) if len(marks) == 1 else None
    notes = [*grid.notes, *layout.notes]
    if "," in marks:
        notes.append(f"The decimal mark is a {' or a '.join(MARKS[mark] for mark in sorted(marks))}.")
    return Sheet(
        names=tuple(names),
        n_rows=len(row_numbers),
        numeric=numeric,
        indexes=_find_indexes([columns[name] for name in numeric if name != label], names[0], unnamed),
        values=values,
        soft=tuple(name for name in numeric if _is_soft(columns[name])),
        ambiguous=tuple(name for name in numeric if columns[name].mark is None),
        guesses={name: columns[name].mark for name in numeric if columns[name].is_doubtful},
        default_label=label,
        preview=tuple(zip(*(column[:PREVIEW_ROWS] for column in layout.columns), strict=True)),
        separator=grid.separator,
        encoding=grid.encoding,
        header_row=layout.header_row,
        decimal=decimal,
        notes=tuple(notes),
        _columns=columns,
    )


def _few_values(cells: Sequence[str], decimal: str | None) -> tuple[str, ...]:
    spellings = dict.fromkeys(cells)
    if len(spellings) > 10 * FEW_VALUES:
        return ()
    names, _ = find_classes(spellings, decimal)
    return tuple(names.values()) if len(names) <= FEW_VALUES else ()


def _is_soft(column: Column) -> bool:
    return column.mark is not None and are_probabilities(column.values(None))


def _default_label(columns: dict[str, Column], values: dict[str, tuple[str, ...]]) -> str:
    """The last column with two values, or else the last column."""
    names = list(columns)
    return next((name for name in reversed(names) if len(values.get(name, ())) == 2), names[-1])


def _find_indexes(features: list[Column], first: str, unnamed: set[str]) -> tuple[str, ...]:
    """Whole numbers under a name like `id`, or a first column that counts the rows."""
    found = []
    for column in features:
        values = column.numbers.point[~np.isnan(column.numbers.point)]
        if np.any(values != np.round(values.clip(-1e18, 1e18))):
            continue
        is_first = column.name == first
        counts = is_first and len(values) > 2 and values[0] in (0, 1) and np.all(np.diff(values) == 1)
        # In a short table, 1, 2, 3 may well be hours of study: keep it unless two other features remain.
        can_be_spared = len(features) > (2 if len(values) < 20 else 1)
        is_named = _INDEX_NAME.fullmatch(column.name) or (is_first and column.name in unnamed)
        if is_named or (counts and can_be_spared):
            found.append(column.name)
    return tuple(found)
