"""This module lays out a sweep's table, for the terminal, the page and a CSV file."""

import csv
import io

import polars as pl

from citedesk.i18n import Phrase
from citedesk.present.cells import Table, cell
from citedesk.present.sheets.cells import csv_number, csv_text
from citedesk.present.sweep.setting_names import AS_TYPED, Naming
from citedesk.records.sweep import Sweep, SweepRow, describe_value


def points_table(result: Sweep, most: int | None = None, naming: Naming = AS_TYPED) -> Table:
    """Return the points, the best first, and no more than `most` of them."""
    shown = result.rows[:most]
    notes: list[str] = [
        Phrase("Returns are a year's, after costs. Points are ranked by their Sharpe after beta.")
    ]
    if any(row.same_as for row in shown):
        notes.append(Phrase("= marks a point with the same returns as an earlier one."))
    if not all(row.candidate for row in shown):
        notes.append(Phrase("* cannot be the best: it never traded, or assumes kinder costs or fills."))
    if any(row.likely_leak for row in shown):
        notes.append(Phrase("! marks a likely leak."))
    if len(shown) < len(result.rows):
        notes.append(Phrase("The page has all {count:,} points.", count=len(result.rows)))
    columns: list[str] = [
        "#",
        Phrase("Sharpe after beta"),
        *map(naming.name, result.grid),
        Phrase("alpha %"),
        Phrase("beta"),
        Phrase("net %"),
        Phrase("net Sharpe"),
        Phrase("turnover"),
    ]
    title = Phrase("Points, {start} to {end}", start=result.tested_from, end=result.tested_until)
    return Table(title, columns, [_cells(row, naming) for row in shown], Phrase.joined(" ", notes))


def _cells(row: SweepRow, naming: Naming) -> list[str]:
    same = f"={row.same_as}" if row.same_as else ""
    return [
        f"{row.point}{same}{'' if row.candidate else '*'}{'!' if row.likely_leak else ''}",
        cell(row.alpha_sharpe),
        *map(naming.value, row.settings.values()),
        cell(row.performance.alpha_pct),
        cell(row.performance.beta),
        cell(row.performance.net_pct),
        cell(row.performance.sharpe_net),
        cell(row.performance.turnover),
    ]


def points_csv(result: Sweep) -> bytes:
    """Return `Sweep.table` as a CSV file, in which no text can be taken for a formula."""
    table: pl.DataFrame = result.table()
    writer = csv.writer(text := io.StringIO())
    writer.writerow(map(csv_text, table.columns))
    writer.writerows(map(_written, row) for row in table.iter_rows())
    return text.getvalue().encode()


def _written(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return describe_value(value)
    return csv_number(value) if isinstance(value, int | float) else csv_text(str(value))
