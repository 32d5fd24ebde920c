"""The second stage: features and a label chosen from a sheet."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from bayeslab.arrays import Floats
from bayeslab.data.tables import limits
from bayeslab.data.tables.cells import listing, name_rows, quote, tidy
from bayeslab.data.tables.labels import find_classes, read_labels
from bayeslab.data.tables.sheet import Sheet, read_sheet
from bayeslab.errors import InputError

Choice = str | int  # A column's name, or its position from 0.
ClassName = str | float


@dataclass(frozen=True, eq=False)
class Multiclass:
    """The rows of every class, for a label that has three to six."""

    X: Floats
    y: Floats  # From 0 to K − 1.
    classes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Table:
    """Data ready to fit, in the file's own units. The arrays are read-only."""

    X: Floats  # One row per point, one column per name in `columns`.
    y: Floats  # 0 or 1, or probabilities for soft labels.
    columns: tuple[str, ...]
    label: str
    classes: tuple[str, str]  # The names of class 0 and class 1.
    dropped: tuple[int, ...]  # The file's rows, counted from 1, that had a missing value.
    notes: tuple[str, ...]  # What was understood, in plain sentences that may quote the file.
    multiclass: Multiclass | None = None


def read_table(
    path_or_bytes: str | os.PathLike[str] | bytes,
    columns: Sequence[Choice] | None = None,
    label: Choice | None = None,
    *,
    positive: ClassName | None = None,
    negative: ClassName | None = None,
    decimal: str | None = None,
) -> Table:
    """Read features and labels from CSV, TSV, whitespace-separated text or xlsx.

    `columns` and `label` take names, or positions from 0. By default the label is the last column with two
    values (or else the last column), and the features are the first two number columns that are not an index.

    `positive` names class 1. With more than two classes it stands against the rest, or against `negative`.
    `decimal` ("." or ",") settles numbers like 1,234. A file that cannot be used raises `InputError`.
    """
    data = _read_file(path_or_bytes) if isinstance(path_or_bytes, str | os.PathLike) else path_or_bytes
    return select(read_sheet(data), columns, label, positive=positive, negative=negative, decimal=decimal)


def select(
    sheet: Sheet,
    columns: Sequence[Choice] | None = None,
    label: Choice | None = None,
    *,
    positive: ClassName | None = None,
    negative: ClassName | None = None,
    decimal: str | None = None,
) -> Table:
    """Take a table from a parsed sheet. The arguments are those of `read_table`."""
    if decimal not in (None, ".", ","):
        raise InputError(f'decimal must be "." or ",", but it is {decimal!r}.')
    label = sheet.default_label if label is None else _find_column(sheet, label)
    names = _choose_features(sheet, columns, label)
    features, label_column = [sheet._columns[name] for name in names], sheet._columns[label]

    labels = read_labels(label_column, positive, negative, decimal)
    for column in features:
        column.refuse(labels.wanted & (column.numbers.is_text | np.isinf(column.numbers.point)))
    X = np.column_stack([column.values(decimal) for column in features])
    missing = labels.wanted & (np.isnan(X).any(axis=1) | np.isnan(labels.y))
    kept = labels.wanted & ~missing
    if not kept.any():
        needed = listing([quote(name) for name in (*names, label)])
        raise InputError(f"No row has a value in all of {needed}. Choose other columns.")
    names_of, keys = find_classes(label_column.cells.tolist(), decimal or label_column.mark)
    codes = np.array(
        [list(names_of).index(keys[c]) if c in keys else -1 for c in label_column.cells]
        if 3 <= len(names_of) <= 6 and label not in sheet.soft
        else [],
        float,
    )
    whole = (codes >= 0) & np.isfinite(X).all(axis=1) if len(codes) else None
    every = None if whole is None else Multiclass(X[whole], codes[whole], tuple(names_of.values()))
    X, y = X[kept], labels.y[kept]
    X.flags.writeable = y.flags.writeable = False

    dropped = tuple(label_column.row_numbers[missing].tolist())
    notes = list(sheet.notes)
    if columns is None:
        notes += [f"{quote(name)} looks like an index, so it is not a feature." for name in sheet.indexes]
    notes += [note for column in (*features, label_column) for note in column.notes(decimal)]
    notes += labels.notes
    if dropped:
        share = f"{len(dropped):,} of {int(labels.wanted.sum()):,} rows"
        notes.append(f"Dropped {share} for a missing value: {name_rows(dropped)}.")
    if y[0] in (0, 1) and np.all(y == y[0]):
        notes.append(f"Every row is in class {y[0]:.0f}.")
    return Table(X, y, names, label, labels.classes, dropped, tuple(notes), every)


def _read_file(path: str | os.PathLike[str]) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(limits.MAX_BYTES + 1)  # Enough to know that it is too large.
    except (OSError, ValueError) as error:
        name = os.fsdecode(path)
        if "\n" in name:
            raise InputError(
                "A string is taken as a path. To read text itself, pass text.encode()."
            ) from None
        raise InputError(f"Cannot open “{name}”: {getattr(error, 'strerror', None) or error}.") from None


def _choose_features(sheet: Sheet, columns: Sequence[Choice] | None, label: str) -> tuple[str, ...]:
    if columns is None:
        if not sheet.columns_for(label):
            besides = listing(
                [f"the label {quote(label)}", *(f"the index {quote(n)}" for n in sheet.indexes)]
            )
            raise InputError(f"No column holds numbers besides {besides}. Choose the features and the label.")
        return sheet.columns_for(label)
    choices = columns if isinstance(columns, Iterable) and not isinstance(columns, str) else [columns]
    names = tuple(_find_column(sheet, choice) for choice in choices)
    if not names:
        raise InputError("Choose at least one feature column.")
    if label in names:
        raise InputError(f"{quote(label)} cannot be both a feature and the label. Choose another label.")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{quote(repeated[0])} is chosen as a feature twice.")
    return names


def _find_column(sheet: Sheet, choice: object) -> str:
    count = len(sheet.names)
    if isinstance(choice, Integral) and not isinstance(choice, bool):
        if not -count <= int(choice) < count:
            raise InputError(f"There is no column at position {choice}: positions run from 0 to {count - 1}.")
        return sheet.names[int(choice)]
    if not isinstance(choice, str):
        raise InputError(f"A column is chosen by its name or position, not by {choice!r}.")
    if choice in sheet.names:
        return str(choice)
    wanted = re.compile(re.escape(tidy(choice)) + r"(?: \(.*\))?", re.IGNORECASE)  # Units may be left off.
    matches = [name for name in sheet.names if wanted.fullmatch(name)]
    if len(matches) != 1:
        known = listing([quote(name) for name in sheet.names])
        raise InputError(f"No single column is named {quote(choice)}. The columns are {known}.")
    return matches[0]
