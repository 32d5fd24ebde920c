"""One column of a sheet, and which decimal mark its numbers use."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bayeslab.arrays import Floats
from bayeslab.data.tables.cells import quote
from bayeslab.data.tables.numbers import Numbers
from bayeslab.errors import InputError

MARKS = {".": "point", ",": "comma"}


def is_numeric(numbers: Numbers) -> bool:
    """At least as many numbers as words: a few words in such a column are mistakes to report."""
    return bool(np.count_nonzero(~np.isnan(numbers.point)) >= max(1, int(numbers.is_text.sum())))


def settle_mark(
    cells: tuple[str, ...], numbers: Numbers, file_marks: frozenset[str], separator: str | None
) -> str | None:
    """The decimal mark for cells like 1,234, or None if only the user can say."""
    written = {mark for i in np.flatnonzero(numbers.two_ways) for mark in MARKS if mark in cells[i]}
    if not written:
        return "."  # Either mark gives the same values.
    proven = numbers.marks or file_marks
    if len(proven) == 1:
        (mark,) = proven
        # A workbook's true numbers say nothing of its text, nor do quoted cells of a CSV's bare ones.
        is_weak = separator is None if mark == "." else separator == "," and not numbers.marks
        return None if is_weak and written != {mark} else mark
    if separator == "," and written == {"."} and not numbers.marks:
        return "."
    usual = "," if separator == ";" else "."
    beside_hundreds = np.any(np.abs(numbers.point[~numbers.two_ways]) >= 100)  # As in 950, 1.200.
    return usual if written == {usual} and not proven and not beside_hundreds else None


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: NDArray[np.str_]
    row_numbers: NDArray[np.int64]
    numbers: Numbers
    mark: str | None

    @property
    def is_doubtful(self) -> bool:
        """Whether some cell reads two ways, and the column's other cells do not settle which."""
        return self.mark is None or (bool(self.numbers.two_ways.any()) and not self.numbers.marks)

    def place(self, i: int) -> str:
        return f"Row {self.row_numbers[i]}, column {quote(self.name)}"

    def values(self, decimal: str | None) -> Floats:
        """The numbers, with NaN for missing values and text."""
        mark = decimal or self.mark
        if mark is None:
            i = int(np.argmax(self.numbers.two_ways))
            low, high = sorted([self.numbers.point[i], self.numbers.comma[i]], key=abs)
            raise InputError(
                f"{self.place(i)}: {quote(self.cells[i])} could mean {low:g} or {high:g}. "
                "Choose the decimal mark, a point or a comma."
            )
        return self.numbers.point if mark == "." else self.numbers.comma

    def refuse(self, bad: NDArray[np.bool_]) -> None:
        """Report the first of the `bad` cells, if there is one."""
        if bad.any():
            i, others = int(np.argmax(bad)), int(bad.sum()) - 1
            kind = "a number" if self.numbers.is_text[i] else "a finite number"
            more = f" The column has {others:,} more such cell{'s' * (others > 1)}." if others else ""
            raise InputError(f"{self.place(i)}: {quote(self.cells[i])} is not {kind}.{more}")

    def notes(self, decimal: str | None) -> list[str]:
        """How the cells that could mean something else were read."""
        notes = []
        two_ways, mark = self.numbers.two_ways, decimal or self.mark
        if two_ways.any():
            i = int(np.argmax(two_ways))
            if mark not in self.numbers.marks or mark not in self.cells[i]:
                value = self.values(decimal)[i]
                notes.append(f"In {quote(self.name)}, {quote(self.cells[i])} is read as {value:g}.")
        if np.strings.endswith(self.cells, "%")[~self.numbers.is_text].any():
            notes.append(f"In {quote(self.name)}, percentages are read as fractions: 50% is 0.5.")
        return notes
