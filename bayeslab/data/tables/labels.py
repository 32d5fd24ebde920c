"""From a column of class names or probabilities to y."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayeslab.arrays import Floats
from bayeslab.data.tables.cells import listing, quote, shorten, tidy
from bayeslab.data.tables.column import Column, is_numeric
from bayeslab.data.tables.numbers import DASHES, MISSING, read_number
from bayeslab.errors import InputError

Key = float | str  # What the spellings of one class share: a number's value, or a name in lower case.

_POSITIVE = {1.0, "+", "true", "yes", "positive", "pos", "pass", "passed", "success"}
_POSITIVE |= {"wahr", "ja", "vrai", "oui", "verdadero", "sí", "si", "sim", "да"}
_NEGATIVE = {0.0, -1.0, "-", "false", "no", "negative", "neg", "fail", "failed", "failure", "none"}
_NEGATIVE |= {"falsch", "nein", "nee", "faux", "non", "falso", "não", "нет"}
_NEGATION = re.compile(r"(?:not|non|no|un)[ _-]?")


class Labels(NamedTuple):
    y: Floats  # NaN where the label is missing.
    wanted: NDArray[np.bool_]  # False for the rows of classes that were not chosen.
    classes: tuple[str, str]
    notes: list[str]


def _key(cell: str, decimal: str | None) -> Key:
    reading = read_number(cell)
    if reading is None or math.isnan(reading.point):
        return tidy(cell).casefold()
    return (reading.comma if decimal == "," else reading.point) + 0.0  # Adding zero turns −0 into 0.


def find_classes(cells: Iterable[str], decimal: str | None) -> tuple[dict[Key, str], dict[str, Key]]:
    """Each class's name, in sort order; and the class of each spelling that is not a missing value."""
    keys = {cell: _key(cell, decimal) for cell in dict.fromkeys(cells)}
    present = set(keys.values()) - MISSING
    missing = set(MISSING)
    if "+" in present:
        missing -= DASHES
    # "None" is a class beside "mild" and "severe", but a gap among numbers, or beside "yes" and "no".
    if any(isinstance(key, str) for key in present) and not (present & _POSITIVE and present & _NEGATIVE):
        missing.remove("none")
    keys = {cell: key for cell, key in keys.items() if key not in missing}
    names: dict[Key, str] = {}
    for cell, key in keys.items():
        names.setdefault(key, tidy(cell) if isinstance(key, str) else repr(key).removesuffix(".0"))
    order = sorted(names, key=lambda key: (isinstance(key, str), key))
    return {key: names[key] for key in order}, keys


def natural_positive(earlier: Key, later: Key) -> Key:
    """Of two classes in sort order, the one that means yes, or else the later."""
    if isinstance(earlier, str) and isinstance(later, str):
        negates = later.endswith(earlier) and _NEGATION.fullmatch(later.removesuffix(earlier))
        if negates or (earlier, later) == ("j", "n") or (earlier in _POSITIVE and later not in _POSITIVE):
            return earlier
    return earlier if later in _NEGATIVE and isinstance(later, str) and earlier not in _NEGATIVE else later


def are_probabilities(values: Floats) -> bool:
    known = values[~np.isnan(values)]
    return bool(np.all((known >= 0) & (known <= 1)) and np.any((known > 0) & (known < 1)))


def read_labels(column: Column, positive: object, negative: object, decimal: str | None) -> Labels:
    title, everything = quote(column.name), np.ones(len(column.cells), dtype=bool)
    unchosen = positive is None and negative is None
    if is_numeric(column.numbers):
        values = column.values(decimal)
        column.refuse(np.isinf(values))
        if unchosen and are_probabilities(values):
            column.refuse(column.numbers.is_text)
            note = f"{title} holds probabilities, which are used as soft labels."
            return Labels(values, everything, ("0", "1"), [note])

    cells, decimal = column.cells.tolist(), decimal or column.mark
    names, keys = find_classes(cells, decimal)
    if not names:
        raise InputError(f"The label column {title} is empty. Choose another.")
    if unchosen and len(names) > 2 and is_numeric(column.numbers):
        column.refuse(column.numbers.is_text)
    one, zero = (_find_class(choice, names, title) for choice in (positive, negative))
    if one is not None and one == zero:
        raise InputError(f"{quote(names[one])} cannot be both the positive and the negative class.")
    one, zero = _complete_choice(one, zero, names, title)

    codes = {cell: 1.0 if key == one else 0.0 if zero in (key, None) else -1.0 for cell, key in keys.items()}
    y = np.array([codes.get(cell, math.nan) for cell in cells])
    name_1 = shorten(names[one] if one is not None else f"not {next(iter(names.values()))}")
    name_0 = shorten(names[zero] if zero is not None else f"not {name_1}")
    notes = [f"In {title}, class 1 is {quote(name_1)} and class 0 is {quote(name_0)}."]
    if others := int(np.sum(y < 0)):
        notes.append(f"Rows of other classes are left out: {others:,} of {len(y):,}.")
    return Labels(y, ~(y < 0), (name_0, name_1), notes)


def _find_class(choice: object, names: dict[Key, str], title: str) -> Key | None:
    if choice is None:
        return None
    key = _key(str(choice), ".")
    if key not in names:
        raise InputError(f"{title} has no class {quote(str(choice))}. It has {_list(names)}.")
    return key


def _complete_choice(
    one: Key | None, zero: Key | None, names: dict[Key, str], title: str
) -> tuple[Key | None, Key | None]:
    """Classes 1 and 0, where None stands for all that the other is not."""
    if len(names) == 2:
        if one is None:
            one = natural_positive(*names) if zero is None else next(key for key in names if key != zero)
        return one, next(key for key in names if key != one)
    if len(names) > 2 and one is None:
        raise InputError(
            f"The label column {title} has {len(names):,} values: {_list(names)}. Choose the positive class "
            "(and the negative one, or it stands against the rest), or choose another label column."
        )
    if one is not None or zero is not None:
        return one, zero
    (only,) = names
    if only not in _POSITIVE | _NEGATIVE:
        raise InputError(
            f"The label column {title} holds only {_list(names)}. "
            "Choose it as the positive or the negative class, or choose another label column."
        )
    return (only, None) if only in _POSITIVE else (None, only)


def _list(names: dict[Key, str]) -> str:
    return listing([quote(name) for name in names.values()], most=6)
