"""These helpers make files to import, and read back what was stored."""

import io

import polars as pl
import xlsxwriter

from citedesk import Workspace

KEY = "sekret0123456789sekret0123456789"
CONTACT = "Ada Lovelace ada@example.org"


def rows(table, company=None):
    return Workspace()._runtime.present().rows(table, company and [company])


def stored(workspace, table, *columns):
    return workspace._runtime.present().rows(table).cast({pl.Date: pl.String}).select(*columns).rows()


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(number, 1, row)
    return file.getvalue()


def files(workspace):
    return {path.name: path.read_bytes() for path in (workspace.home / "store").iterdir()}


def bars(report):
    return [(row["symbol"], row["day"], float(row["close"])) for row in report.preview]


def taken(report):
    return {assumption.what: assumption.value for assumption in report.assumptions}
