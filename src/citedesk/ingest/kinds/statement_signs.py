"""This module gives costs and payments one sign, since tables show them as positive or as negative."""

import polars as pl

from citedesk.ingest.kinds.statement_units import of_statement
from citedesk.ingest.table_parser import TableParser
from citedesk.market.statement_items import NEVER_NEGATIVE

_ONE_OFFS = ("impairment", "restructuring")


def make_costs_positive(parser: TableParser) -> None:
    """Make costs and payments positive. A tax or a one-off can be a gain, so it is turned only on evidence."""
    for name in filter(parser.has, NEVER_NEGATIVE):
        parser.flag(pl.col(name) < 0, f"a negative {name}", "made positive")
        parser.set(**{name: pl.col(name).abs()})
    for name in filter(parser.has, (*_ONE_OFFS, "income_tax")):
        if parser.frame.select(_shown_as_negative(parser, name)).item():
            parser.remark(f"{name} is shown as a negative amount", "its sign turned")
            parser.set(**{name: -pl.col(name)})


def _shown_as_negative(parser: TableParser, name: str) -> pl.Expr:
    """Return whether a charge is negative in this table: by the income statement's sum, or else by most rows."""
    values = pl.col(name)
    mostly = ((values < 0).sum() > 1) & ((values < 0).sum() > 3 * (values > 0).sum())
    if name != "income_tax":
        return mostly
    if not parser.has("pretax_income"):
        return mostly & (pl.col("net_income").median() > 0)
    charge = of_statement("pretax_income") - of_statement("net_income")
    return (values * charge).sign().sum() < 0
