"""Units belong in a column's name, wherever the file has put them."""

import re

from bayeslab.data.tables.cells import quote, shorten
from bayeslab.data.tables.numbers import MISSING, is_number

UNIT = re.compile(
    r"[(\[].*[)\]]|units?|[%$€£°]|°\w|[kcmµμn]?(?:m|g|s|l|v|w|hz|pa|mol)[23²³]?(?:/\w+)?"
    r"|h|min|sec|days?|years?|in|ft|lbs?|usd|eur|gbp|pcs",
    re.IGNORECASE,
)
_MEASURE = re.compile(r"([^A-Za-z]{0,40}[0-9])\s?([^\W\d]\S{0,9}|°\w?)")
_SAMPLE = 20


def with_unit(name: str, unit: str) -> str:
    """`mass (kg)`, unless the name has the unit already."""
    return name if name.endswith((f"({unit})", f"[{unit}]")) else f"{name} ({unit})"


def lift_unit(name: str, cells: tuple[str, ...]) -> tuple[str, tuple[str, ...], list[str]]:
    """`5 kg`, `7 kg` as numbers under `name (kg)`, with a note. Mixed units are never converted."""
    sample = [cell for cell in cells[: 10 * _SAMPLE] if cell.casefold() not in MISSING][:_SAMPLE]
    matches = (match for cell in sample if (match := _MEASURE.fullmatch(cell)))
    units = [match[2] for match in matches if UNIT.fullmatch(match[2]) and is_number(match[1])]
    if 2 * len(units) <= len(sample):
        return name, cells, []
    unit = units[0]
    for cell in cells:
        if cell.casefold() not in MISSING and not (cell.endswith(unit) and is_number(cell[: -len(unit)])):
            note = f"{quote(name)} cannot be a feature: {quote(cell)} is not a number of {quote(unit)}."
            return name, cells, [note]
    bare = tuple("" if cell.casefold() in MISSING else cell.removesuffix(unit).rstrip() for cell in cells)
    return shorten(with_unit(name, unit)), bare, [f"The cells of {quote(name)} are in {quote(unit)}."]
