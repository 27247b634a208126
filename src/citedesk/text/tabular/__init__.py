"""This package reads tables as people paste them into typed cells.

`delimited` and `plain` cut a text into rows, `blocks` tells headings from the body, `columns` and `spans` put
headings over columns, `notes`, `marks` and `units` settle each cell's scale and unit, `times` and `balances` its
period, and `finder` ties them together.
"""

from citedesk.text.tabular.cells import Cell, Table
from citedesk.text.tabular.finder import find_tables

__all__ = ["Cell", "Table", "find_tables"]
