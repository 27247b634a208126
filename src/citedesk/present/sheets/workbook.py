"""This module writes a report's tables as an Excel workbook, in which calculations are live formulas.

Each figure has one home: the last table's cell that shows it, since workings come after summaries, or else its
row in the list of figures. Every other cell that shows it refers to that one, so a change made there reaches all
that depends on it.
"""

import io
import re
from datetime import UTC, datetime, time
from typing import Any, NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.utility import quote_sheetname, xl_range_abs, xl_rowcol_to_cell

from citedesk.i18n import Phrase, translate
from citedesk.present.sheets.contents import Contents, lone_figure
from citedesk.present.sheets.formulas import Address, in_a_spreadsheet, spreadsheet_formula
from citedesk.present.sheets.number_formats import number_format
from citedesk.records.note import Figure, Row, Table, plain
from citedesk.text.formatting import format_day, one_line

_HEAD_ROW = 3
"""Above a sheet's headings stand its title, the report that it belongs to, and an empty row."""
_LONGEST_SHEET_NAME = 31
_NOT_IN_A_SHEET_NAME = re.compile(r"[\[\]:*?/\\]")
_VALUE_COLUMN = 3
_NARROWEST, _WIDEST = 13, 60

_KINDS = {"fact": Phrase("Fact"), "calculation": Phrase("Calculation"), "assumption": Phrase("Assumption")}
_LOOKS: dict[str, dict[str, Any]] = {
    "fact": {},
    "calculation": {"italic": True, "font_color": "#6B2D91"},
    "assumption": {"font_color": "#9A4A00", "bg_color": "#FFF3C4"},
}
_HEAD = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#14304F", "text_wrap": True, "valign": "bottom"}
_SOFT = {"font_color": "#5D6672"}


class _Place(NamedTuple):
    sheet: str
    row: int
    column: int


def workbook(contents: Contents, status: str) -> bytes:
    """Return the workbook: a cover, a sheet for each table, the list of figures, and the series."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "remove_timezone": True}) as book:
        _Writer(book, contents, status).write()
    return file.getvalue()


class _Writer:
    """This fills one workbook. Text only goes in by `write_string`, so it is never taken for a formula."""

    def __init__(self, book: Any, contents: Contents, status: str) -> None:
        self._book, self._contents, self._status = book, contents, status
        company = " · ".join(filter(None, [contents.ticker, contents.name]))
        self._report = one_line(f"{company} · {format_day(contents.as_of, contents.lang)}")
        self._formats: dict[tuple[Any, ...], Any] = {}
        self._homes: dict[str, _Place] = {}
        self._ranges: dict[str, Address] = {}

    def write(self) -> None:
        contents = self._contents
        created = datetime.combine(contents.as_of, time(), UTC)  # so that the same run gives the same bytes
        self._book.set_properties({"title": self._report, "created": created, "status": self._status})
        cover = self._new_sheet(Phrase("Contents"))
        sheets = [self._new_sheet(table.title) for table in contents.tables]
        figures = self._new_sheet(Phrase("Figures"))
        if contents.series:
            self._write_series(self._new_sheet(Phrase("Series")))
        for sheet, table in zip(sheets, contents.tables, strict=True):
            for number, row in enumerate(table.rows, _HEAD_ROW + 1):
                for column, figure in self._figures_in(row).items():
                    self._homes[figure.id] = _Place(sheet.name, number, column)
        for number, key in enumerate(contents.figures, _HEAD_ROW + 1):
            self._homes.setdefault(key, _Place(figures.name, number, _VALUE_COLUMN))
        for sheet, table in zip(sheets, contents.tables, strict=True):
            self._write_table(sheet, table)
        self._write_figures(figures)
        self._write_cover(cover, sheets)

    def _write_cover(self, cover: Any, sheets: list[Any]) -> None:
        cover.set_column(0, 0, 110)
        row = _HEAD_ROW
        for sheet, table in zip(sheets, self._contents.tables, strict=True):
            link = f"internal:{quote_sheetname(sheet.name)}!A1"
            cover.write_url(row, 0, link, string=table.title)
            row += 1
        for kind, name in _KINDS.items():
            row += 1
            self._text(cover, row, 0, name, **_LOOKS[kind])
        explanations = (
            Phrase("Cells hold unrounded values in whole units. Only their formats shorten them."),
            Phrase(
                "Change an assumption in its last table, or else among the figures. Formulas follow, and words do not."
            ),
            Phrase("The sheet of figures gives each one's period, source and formula."),
            self._contents.small_print,
        )
        for number, explanation in enumerate(explanations, row + 2):
            self._text(cover, number, 0, explanation, text_wrap=True, **_SOFT)

    def _write_table(self, sheet: Any, table: Table) -> None:
        self._write_head(sheet, [*table.columns, Phrase("Unit")], [*table.prose_columns, len(table.columns)])
        for number, row in enumerate(table.rows, _HEAD_ROW + 1):
            figures = self._figures_in(row)
            for column, cell in enumerate(row.cells):
                if column in figures:
                    self._figure(sheet, number, column, figures[column], plain(cell), bold=row.strong)
                elif cell:
                    align = "left" if column in table.prose_columns else "right"
                    self._text(
                        sheet, number, column, plain(cell), bold=row.strong, align=align, text_wrap=True
                    )
            units = dict.fromkeys(figure.unit for figure in figures.values() if figure.unit)
            self._text(sheet, number, len(table.columns), ", ".join(units), indent=1, **_SOFT)
        for number, note in enumerate(table.notes, _HEAD_ROW + len(table.rows) + 2):
            self._text(sheet, number, 0, note, **_SOFT)
        for column in range(len(table.columns)):
            longest = max((len(plain(row.cells[column])) for row in table.rows), default=0)
            sheet.set_column(column, column, min(max(longest + 2, _NARROWEST), _WIDEST))

    def _write_figures(self, sheet: Any) -> None:
        widths = {
            Phrase("Id"): 34,
            Phrase("Kind"): 13,
            Phrase("Figure"): 50,
            Phrase("Value"): 15,
            Phrase("Unit"): 8,
            Phrase("Period"): 23,
            Phrase("Source"): 60,
            Phrase("Known at (UTC)"): 18,
            Phrase("Formula"): 70,
        }
        self._write_head(sheet, list(widths), [n for n in range(len(widths)) if n != _VALUE_COLUMN])
        for column, width in enumerate(widths.values()):
            sheet.set_column(column, column, width)
        for row, figure in enumerate(self._contents.figures.values(), _HEAD_ROW + 1):
            for column, text in enumerate([figure.id, _KINDS[figure.kind], figure.label]):
                self._text(sheet, row, column, text)
            self._figure(sheet, row, _VALUE_COLUMN, figure)
            for column, text in enumerate([figure.unit, figure.period, figure.source], _VALUE_COLUMN + 1):
                self._text(sheet, row, column, text)
            if figure.known_at:
                look = self._format(num_format="yyyy-mm-dd hh:mm", align="left")
                sheet.write_datetime(row, len(widths) - 2, figure.known_at.astimezone(UTC), look)
            self._text(sheet, row, len(widths) - 1, figure.formula or "")

    def _write_series(self, sheet: Any) -> None:
        """Give each series two columns, one of its dates and one of its values."""
        headings = []
        for place, (key, series) in enumerate(self._contents.series.items()):
            headings += [key, f"{series.label} ({series.unit}) · {series.source}"]
            look = self._format(num_format="0.0%" if series.unit == "%" else "#,##0.00######")
            for row, (day, value) in enumerate(series.values.items(), _HEAD_ROW + 1):
                sheet.write_datetime(row, 2 * place, day, self._format(num_format="yyyy-mm-dd", align="left"))
                sheet.write_number(row, 2 * place + 1, in_a_spreadsheet(value, series.unit), look)
            cells = xl_range_abs(_HEAD_ROW + 1, 2 * place + 1, _HEAD_ROW + len(series.values), 2 * place + 1)
            self._ranges[key] = Address(f"{quote_sheetname(sheet.name)}!{cells}", series.unit)
        self._write_head(sheet, headings, list(range(0, len(headings), 2)))
        sheet.set_column(0, len(headings) - 1, 22)

    def _new_sheet(self, title: str) -> Any:
        """Add a sheet that has its title, and under it the report's name and review status."""
        title = translate(title, self._contents.lang)
        taken = {"history", *(name.casefold() for name in self._book.sheetnames)}  # Excel keeps that name
        words = _NOT_IN_A_SHEET_NAME.sub(" ", re.split(r", | \(", title)[0]).replace("'", "’")
        name, count = one_line(words, _LONGEST_SHEET_NAME - 1), 1
        while not name or name.casefold() in taken:
            count += 1
            name = f"{one_line(words, _LONGEST_SHEET_NAME - 5)} {count}".strip()
        sheet = self._book.add_worksheet(name)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        self._text(sheet, 0, 0, title, bold=True, font_size=14)
        self._text(sheet, 1, 0, self._report, **_SOFT)
        self._text(sheet, 2, 0, self._status, bold=True)
        return sheet

    def _write_head(self, sheet: Any, headings: list[str], at_the_left: list[int]) -> None:
        for column, heading in enumerate(headings):
            align = "left" if column in at_the_left else "right"
            self._text(sheet, _HEAD_ROW, column, heading, align=align, **_HEAD)
        sheet.freeze_panes(_HEAD_ROW + 1, 1)

    def _figures_in(self, row: Row) -> dict[int, Figure]:
        spans = enumerate(map(lone_figure, row.cells))
        return {column: self._contents.figures[span.figure] for column, span in spans if span and span.figure}

    def _figure(
        self, sheet: Any, row: int, column: int, figure: Figure, in_the_note: str = "", *, bold: bool = False
    ) -> None:
        """Write a figure. A formula comes with its value, for programs that read and do not calculate."""
        shown_as = number_format(figure, self._contents.lang, in_the_note)
        look = self._format(num_format=shown_as, bold=bold, valign="top", **_LOOKS[figure.kind])
        if self._homes[figure.id] == (sheet.name, row, column):
            formula = spreadsheet_formula(figure, {key: self._address(key, sheet) for key in figure.operands})
        else:
            formula = "=" + self._address(figure.id, sheet).reference
        value = in_a_spreadsheet(figure.value, figure.unit)
        if formula:
            sheet.write_formula(row, column, formula, look, value)
        else:
            sheet.write_number(row, column, value, look)

    def _address(self, key: str, seen_from: Any) -> Address:
        if key in self._ranges:
            return self._ranges[key]
        home = self._homes[key]
        sheet = "" if home.sheet == seen_from.name else f"{quote_sheetname(home.sheet)}!"
        return Address(sheet + xl_rowcol_to_cell(home.row, home.column), self._contents.figures[key].unit)

    def _text(self, sheet: Any, row: int, column: int, text: str, **look: Any) -> None:
        words = one_line(translate(text, self._contents.lang))
        cell_format = self._format(**{"valign": "top"} | look)
        if words:
            sheet.write_string(row, column, words, cell_format)
        else:
            sheet.write_blank(row, column, None, cell_format)

    def _format(self, **look: Any) -> Any:
        key = tuple(sorted(look.items()))
        if key not in self._formats:
            self._formats[key] = self._book.add_format(look)
        return self._formats[key]
