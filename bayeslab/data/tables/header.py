"""Where the data starts, and which of the rows above it names the columns."""

from collections import defaultdict
from statistics import median_low
from typing import NamedTuple

from bayeslab.data.tables.cells import Row, reach
from bayeslab.data.tables.numbers import DASHES, is_number, is_text
from bayeslab.data.tables.units import UNIT

_TOP = 100  # The header is looked for in this many rows.


class Top(NamedTuple):
    header: Row | None
    units: Row | None
    start: int  # The position of the first row of data.


class _Profile:
    """What a row of data looks like, judged from rows well below any title."""

    def __init__(self, rows: list[Row]) -> None:
        with_numbers = [row.cells for row in rows[: 2 * _TOP] if any(map(is_number, row.cells))]
        sample = with_numbers[len(with_numbers) // 2 :]
        votes: dict[int, int] = defaultdict(int)
        self.values: dict[int, set[str]] = defaultdict(set)
        for cells in sample:
            for j, cell in enumerate(cells):
                if is_number(cell):
                    votes[j] += 2
                elif is_text(cell):
                    votes[j] -= 1
                self.values[j].add(cell.casefold())
        self.numeric = {j for j, vote in votes.items() if vote > 0}
        self.width = max(map(reach, sample), default=0)
        self.filled = median_low([sum(map(bool, cells)) for cells in sample] or [0])

    def count(self, row: Row) -> tuple[int, int]:
        """How many numbers, and how many words, the row has in the number columns."""
        cells = [cell for j, cell in enumerate(row.cells) if j in self.numeric]
        return sum(map(is_number, cells)), sum(map(is_text, cells))

    def is_data(self, row: Row) -> bool:
        numbers, words = self.count(row)
        return numbers > words and (numbers > 1 or sum(map(bool, row.cells)) >= self.filled)

    def is_familiar(self, row: Row) -> bool:
        return any(cell and cell.casefold() in self.values[j] for j, cell in enumerate(row.cells))

    def could_be_header(self, row: Row, first: bool) -> bool:
        numbers, words = self.count(row)
        if not words or words < numbers or sum(map(bool, row.cells)) < 2:
            return False
        # Data with a word typed for a number still shares values with other rows. So may `age,income,spam`.
        return not self.is_familiar(row) or (not numbers and (first or words > 1))


def find_top(rows: list[Row]) -> Top:
    profile = _Profile(rows)
    start = next((i for i, row in enumerate(rows[:_TOP]) if profile.is_data(row)), None)
    if start is None:
        start = 1  # No numbers near the top: only the first row can be a header.
        if not profile.numeric:
            return Top(rows[0], None, start)
    candidates: list[int] = []
    for i, row in enumerate(rows[:start]):
        is_units = i - 1 in candidates and _is_units(row, rows[i - 1])
        if not is_units and profile.could_be_header(row, first=not candidates):
            candidates.append(i)
    best = max(
        candidates, key=lambda i: (min(len(set(rows[i].cells) - {""}), profile.width), i), default=None
    )
    is_full = best is not None and reach(rows[best].cells) >= profile.width
    if not is_full and _is_header_of_numbers(rows[start:]):
        return Top(rows[start], None, start + 1)
    if best is None:
        return Top(None, None, next((i for i in range(start) if not is_remark(rows[i])), start))
    if best + 1 < start and _is_units(rows[best + 1], rows[best]):
        return Top(rows[best], rows[best + 1], best + 2)
    return Top(rows[best], None, best + 1)


def is_remark(row: Row) -> bool:
    """Whether the row is a lone piece of text, such as a title or a footnote."""
    filled = [cell for cell in row.cells if cell]
    return len(filled) == 1 and is_text(filled[0])


def _is_units(row: Row, header: Row) -> bool:
    words = [cell for cell in row.cells if is_text(cell)]
    known = sum(bool(UNIT.fullmatch(word)) for word in words)
    fits = reach(row.cells) <= reach(header.cells) and not any(map(is_number, row.cells))
    only_dashes = set(row.cells) <= DASHES | {""}
    return fits and (only_dashes or 2 * known >= len(words) > 0)


def _is_header_of_numbers(rows: list[Row]) -> bool:
    """Whether the first row is `0,1,2`, as pandas names columns, or is like `2020,2021,outcome`."""
    if len(rows) < 3:
        return False
    cells = rows[0].cells[: reach(rows[0].cells)]

    def below(j: int) -> set[str]:
        return {row.cells[j].casefold() for row in rows[1:] if j < len(row.cells)} - {""}

    names = cells[1:] if cells[0] == "" else cells
    if len(cells) > 2 and names == [str(j) for j in range(len(names))]:
        return cells[0] == "" or cells[-1] not in below(len(cells) - 1)
    numbers = [cell for cell in cells if is_number(cell)]
    if not all(cell.isdecimal() for cell in numbers) or numbers != sorted(set(numbers), key=int):
        return False
    for j, cell in enumerate(cells):
        if is_text(cell) and len(values := below(j)) == 2 and cell.casefold() not in values:
            return len(rows) > 6 or all(map(is_number, values))
    return False
