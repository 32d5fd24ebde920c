"""The cells of a file, before anything is known of their meaning."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bayeslab.data.tables import limits

# Spaces, control characters and invisible marks, which mean nothing at either end of a cell.
_PADDING = "".join(map(chr, range(27))) + " \x7f\xa0\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
Rows = NDArray[np.intp]  # Positions in the file, from 0. Messages count from 1, as a spreadsheet does.


@dataclass(eq=False)
class Grid:
    cells: Any  # Row after row.
    bounds: Rows  # Where each row starts in `cells`, and where the last one ends.
    notes: list[str]
    separator: str | None = None  # " " for any run of white space; None for a workbook.
    quotes_row_names: bool = False
    hidden: set[int] = field(default_factory=set)  # A workbook's hidden columns.

    def __post_init__(self) -> None:
        self.cells = pa.concat_arrays([pc.utf8_trim(self.cells, _PADDING), pa.array([""])])
        self.lengths = np.diff(self.bounds)
        ends = np.flatnonzero(np.r_[True, pc.binary_length(self.cells).to_numpy() > 0])
        last = ends[np.searchsorted(ends, self.bounds[1:], side="right") - 1]
        self.reach = np.maximum(last - self.bounds[:-1], 0)  # A row's length, less empty cells at its end.
        self.filled = np.flatnonzero(self.reach)
        limits.check(rows=len(self.filled) - limits.MARGIN, columns=self.reach.max(initial=0))

    def row(self, i: int) -> list[str]:
        return list(self.cells.slice(self.bounds[i], self.reach[i]).to_pylist())

    def column(self, j: int, rows: Rows) -> Any:
        return self.cells.take(np.where(j < self.reach[rows], self.bounds[rows] + j, len(self.cells) - 1))

    def equals(self, j: int, rows: Rows, text: str) -> NDArray[np.bool_]:
        return np.asarray(pc.equal(self.column(j, rows), text))
