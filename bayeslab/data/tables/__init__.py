"""Reading a table from the file that a student has, as it is.

bytes → rows (`text`, `workbook`) → header and body (`layout`) → `Sheet` (`sheet`) → `Table` (`table`).
"""

from bayeslab.data.tables.sheet import Sheet, read_sheet
from bayeslab.data.tables.table import Multiclass, Table, read_table, select

__all__ = ["Multiclass", "Sheet", "Table", "read_sheet", "read_table", "select"]
