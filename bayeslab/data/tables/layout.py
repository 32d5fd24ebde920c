"""From a file's rows to named columns of equal length, leaving out what is not data."""

import re
from itertools import zip_longest
from typing import NamedTuple

from bayeslab.data.tables import limits
from bayeslab.data.tables.cells import Grid, Row, name_rows, reach, shorten, tidy
from bayeslab.data.tables.header import Top, find_top, is_remark
from bayeslab.data.tables.numbers import is_number, is_text
from bayeslab.data.tables.units import lift_unit, with_unit
from bayeslab.errors import InputError

_TOTAL = re.compile(r"(?:grand )?totals?|sum|summe|gesamt|somme|totale|totaal|suma|合计|合計|итого")
_STATISTIC = re.compile(r"mean|average|avg|median|std|sd|min|max|count|mittelwert|moyenne")
_LONGEST_FOOT = 20
_MOST_UNIT_NOTES = 8


class Layout(NamedTuple):
    names: list[str]
    columns: list[tuple[str, ...]]
    unnamed: list[bool]  # A blank in the header, which is how pandas and R save their index.
    row_numbers: list[int]
    header_row: int | None
    notes: list[str]


def arrange(grid: Grid) -> Layout:
    rows = _without_comments(grid.rows, grid.separator)
    if not rows:
        raise InputError("The file is empty.")
    top = find_top(rows)
    body = rows[top.start :]
    if top.header:
        body = [row for row in body if row.cells != top.header.cells]
    body = _without_foot(body)
    if not body:
        raise InputError("The file has no rows of data below its first row.")
    if len(body) > limits.MAX_ROWS:
        raise limits.too_many_rows()

    names = _header_names(top)
    notes = [f"Row {top.header.number} names the columns." if top.header else "The file has no header row."]
    if top.units:
        notes.append(f"Row {top.units.number} gives the units.")
    used = {row.number for row in (*body, top.header, top.units) if row}
    if skipped := [row.number for row in grid.rows if row.number not in used]:
        notes.append(f"Skipped as a title, comment, total or repeated header: {name_rows(skipped)}.")
    if grid.separator:
        if names and _has_row_names(names, body, grid.separator):
            names.insert(0, "")
        notes += _check_widths(names, body, grid.separator)

    limits.check_cells(len(body) * max(len(names), *(len(row.cells) for row in body)))
    columns = list(zip_longest(*(row.cells for row in body), fillvalue=""))
    kept = [
        (name, cells or ("",) * len(body))
        for name, cells in zip_longest(names, columns, fillvalue="")
        if name or any(cells)
    ]
    lifted = [lift_unit(str(name) or f"column {j + 1}", tuple(cells)) for j, (name, cells) in enumerate(kept)]
    notes += [note for _, _, found in lifted for note in found][:_MOST_UNIT_NOTES]
    return Layout(
        names=_distinct([name for name, _, _ in lifted]),
        columns=[cells for _, cells, _ in lifted],
        unnamed=[bool(top.header) and not name for name, _ in kept],
        row_numbers=[row.number for row in body],
        header_row=top.header.number if top.header else None,
        notes=notes,
    )


def _without_comments(rows: list[Row], separator: str | None) -> list[Row]:
    """Drop `# comments`, except one just above the numbers that fits them: NumPy writes its header so."""

    def is_comment(row: Row) -> bool:
        first = row.cells[0]
        return first == "#" if separator == " " else first.startswith("# ") and not first.startswith("# of ")

    kept = [row for row in rows if not is_comment(row)]
    above = rows.index(kept[0]) - 1 if kept else -1
    if above >= 0 and any(map(is_number, kept[0].cells)):
        number, (first, *rest) = rows[above]
        names = rest if separator == " " else [first[2:], *rest]
        if reach(names) == reach(kept[0].cells) and not any(map(is_number, names)):
            kept.insert(0, Row(number, names))
    return kept


def _without_foot(body: list[Row]) -> list[Row]:
    """Drop the totals and footnotes below the data."""
    end = len(body)
    while end > max(1, len(body) - _LONGEST_FOOT):
        row = body[end - 1]
        j, word = next((j, cell) for j, cell in enumerate(row.cells) if cell)
        above = [other.cells[j] for other in body[: end - 1] if j < len(other.cells)]
        key = word.casefold().rstrip(": ")
        # "Average" may be a class or a name, but not in a column of numbers or a row with gaps.
        odd_one_out = not all(row.cells) or (bool(above) and is_number(above[0]))
        is_summary = _TOTAL.fullmatch(key) or (_STATISTIC.fullmatch(key) and odd_one_out)
        if word in above or not (is_summary or is_remark(row)):
            break
        end -= 1
    return body[:end]


def _header_names(top: Top) -> list[str]:
    names = [tidy(cell) for cell in top.header.cells] if top.header else []
    for j, unit in enumerate(top.units.cells[: len(names)] if top.units else []):
        if names[j] and is_text(unit):
            names[j] = with_unit(names[j], tidy(unit).strip("()[]"))
    return [shorten(name) for name in names]


def _has_row_names(names: list[str], body: list[Row], separator: str) -> bool:
    """Whether each row starts with a name of its own that has no place in the header, as R writes them."""
    if any(len(row.cells) != len(names) + 1 for row in body) or not any(row.cells[-1] for row in body):
        return False
    first = [row.cells[0] for row in body]
    if len(set(first)) < len(first):
        return False
    counts = len(first) > 2 and first in ([str(i + k) for i in range(len(first))] for k in (0, 1))
    return counts or all(map(is_text, first)) or (separator == " " and all(map(str.isdecimal, first)))


def _check_widths(names: list[str], body: list[Row], separator: str) -> list[str]:
    """Refuse rows whose cells cannot be matched to columns, and note those that only stop early."""
    lengths = sorted(len(row.cells) for row in body)
    width = len(names) or lengths[len(lengths) // 2]
    others = "the header has" if names else "most rows have"
    for number, cells in body:
        if separator == " " and len(cells) != width:
            advice = "Between spaces, write NA for a missing value and put quotes round a name with a space."
        elif len(cells) > width and any(cells[width:]):
            advice = "A cell that holds the separator needs quotes round it, and each column needs a name."
            if separator == ",":
                advice += " With decimal commas, separate the cells by semicolons."
        else:
            continue
        raise InputError(f"Row {number} has {reach(cells)} cells, but {others} {width}. {advice}")
    needed = reach(names) or max(reach(row.cells) for row in body)
    short = [row.number for row in body if len(row.cells) < needed]
    return [f"Too few cells in {name_rows(short)}: the last ones count as missing."] if short else []


def _distinct(names: list[str]) -> list[str]:
    """The names, with a number after each repeat."""
    result: dict[str, None] = {}
    for name in names:
        candidate, count = name, 1
        while candidate in result:
            count += 1
            candidate = f"{name} ({count})"
        result[candidate] = None
    return list(result)
