"""Reading a table from the file that a student has, as it is.

bytes → `Grid` (`text`, `workbook`) → header and body (`layout`) → `Sheet` of columns → `Table`.
Cells are Arrow strings. The libraries are imported on first use, so that they do not slow the app's start.
"""

from bayeslab.data.tables.sheet import Sheet, read_sheet
from bayeslab.data.tables.table import Multiclass, Table, read_table, select

__all__ = ["Multiclass", "Sheet", "Table", "read_sheet", "read_table", "select"]
