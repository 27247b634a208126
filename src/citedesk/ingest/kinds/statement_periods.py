"""This module works out the period that each row of statements covers, and when it became known."""

import re
from collections.abc import Sequence

import polars as pl

from citedesk.ingest.layouts import heading_key
from citedesk.ingest.moments import read_moments
from citedesk.ingest.questions import unclear
from citedesk.ingest.raw import ORIGIN
from citedesk.ingest.table_parser import TableParser
from citedesk.market.statement_items import INSTANTS

ASSUMED_DELAY_DAYS = 90
_TRAILING_YEAR = re.compile(r"(?<![a-z])[tl]tm(?![a-z])|trailing")
_FRIDAY = 5


def set_period_start(parser: TableParser) -> None:
    """Fill in a missing start from the period's name, the vendor's layout or the spacing of the periods."""
    parser.days("period_start", into="period_start")
    parser.texts("period", "fiscal_quarter")
    parser.set(
        fiscal_quarter=pl.col("fiscal_quarter").str.extract(r"(?:^|[Qq])([0-4])(?:[.,]0+)?$").cast(pl.Int8)
    )
    start, end, named = pl.col("period_start"), pl.col("period_end"), pl.col("period").str.to_lowercase()
    parser.refuse(start > end, "a period that ends before it starts")
    _refuse_release_dates(parser)
    stated = (
        pl.when(named.str.contains(r"9m|nine|nueve|39 weeks")).then(9)
        .when(named.str.contains(r"h[12]|half|semi|6m|six|seis|26 weeks")).then(6)
        .when(named.str.contains(r"[qt][1-4]|[1-4][qt]|10-q|quarter|trimes|3m|three|tres|13 weeks")).then(3)
        .when(named.str.contains(r"fy|annual|anual|year|12m|twelve|doce|[tl]tm|10-k|20-f|5[23] weeks")).then(12)
        .when(pl.col("fiscal_quarter") == 0).then(12)
        .when(pl.col("fiscal_quarter") > 0).then(3)
        .otherwise(parser.conventions.months)
    )  # fmt: skip
    label = f"{parser.name} {parser.raw.sheet} {parser.raw.title}".lower()
    if parser.raw.layout and _TRAILING_YEAR.search(label):  # its rows are still named for their last quarters
        parser.assume("period", "twelve months", "the file's name", "--map period_start=HEADING")
        stated = pl.lit(12)
    gap = end.diff().dt.total_days().replace(0, None)
    # A vendor's table has periods of one length. Another can go from years to quarters as it nears the present.
    closest = gap.min() if parser.raw.layout else gap.cum_min().forward_fill().backward_fill()
    parser.set(spacing=closest.over("symbol", order_by="period_end"), months=stated)
    spacing, unstated = pl.col("spacing"), start.is_null() & pl.col("months").is_null()
    parser.flag(unstated, "no period start", "taken from the spacing of the periods")
    alone = 12 if re.search(r"annual|anual|yearly", label) else 3
    if parser.frame.select((unstated & spacing.is_null()).any()).item():
        length = "a year" if alone == 12 else "a quarter"
        parser.assume("period", length, "a lone period shows no length", "--map period=HEADING")
    spaced = pl.when(spacing.is_null()).then(alone).when(spacing > 300).then(12).when(spacing > 150).then(6)
    months = pl.coalesce("months", spaced.otherwise(3))
    parser.set(
        period_start=start.fill_null((end + pl.duration(days=1)).dt.offset_by(pl.format("-{}mo", months)))
    )


def _refuse_release_dates(parser: TableParser) -> None:
    """Stop if fiscal quarters come with a bare `date` that is their release's, and not their last day.

    A period ends with its month, or at the end of a week.
    """
    if "fiscal_quarter" in parser.places and "period_end" not in parser.places:
        ends = parser.frame["period_end"].unique()
        midweek = ends.filter((ends != ends.dt.month_end()) & (ends.dt.weekday() < _FRIDAY))
        if len(midweek) > len(ends) / 2:
            cause = f"dates such as {midweek.min()!s} look like days of release, and not the ends of periods"
            fix = "Download it with asReported=false. If they are the ends, pass --map period_end=date."
            headings = parser.raw.headings
            raise unclear("ambiguous_dates", cause, fix, "column", field="period_end", choices=headings)


def set_filing_time(parser: TableParser) -> None:
    """Set when each row became known: at its filing or restatement, or else a fixed time after its period."""
    published = parser.has("published_at") and "publi" in parser.heading("published_at").lower()
    read_moments(parser, "published_at" if published and not parser.has("filed") else "filed")
    filed = pl.coalesce("day", pl.col("known_at").dt.date())
    if not parser.has(ORIGIN):  # a filing's cover can count the shares on the day of filing
        parser.clear(
            ["known_at", "day"], filed <= pl.col("period_end"), "a filing date within its own period"
        )
    parser.flag(
        filed.is_null(), "no filing date", f"assumed known {ASSUMED_DELAY_DAYS} days after the period"
    )
    late = pl.col("period_end") + pl.duration(days=ASSUMED_DELAY_DAYS)
    parser.set(assumed=filed.is_null(), day=pl.when(filed.is_null()).then(late).otherwise("day"))
    if parser.has("restated") and "filed" not in parser.options.columns:
        parser.days("restated", into="restated")
        parser.set(revised=(pl.col("restated") > filed).fill_null(False))
        if parser.frame["revised"].any():
            why, flag = "a row holds only its latest figures", f'--map "filed={parser.heading("filed")}"'
            parser.assume("known from", parser.heading("restated"), why, flag)
        parser.set(
            day=pl.when("revised").then("restated").otherwise("day"),
            known_at=pl.when(~pl.col("revised")).then("known_at"),
            assumed=pl.col("assumed") & ~pl.col("revised"),
        )


def start_of_each_item(parser: TableParser, items: Sequence[str]) -> pl.Expr:
    """Return the start of an item's own period, for rows that name their item in `metric`.

    A balance has none but its end, and some vendors accumulate cash flows over the fiscal year.
    """
    quarter, end = pl.col("fiscal_quarter"), pl.col("period_end")
    running = [name for name in items if heading_key(parser.heading(name)) in parser.conventions.year_to_date]
    for name in running:
        heading = repr(parser.heading(name))
        unplaced = pl.col(name).is_not_null() & quarter.is_null()
        parser.clear([name], unplaced, f"a year-to-date {heading} without its fiscal quarter")
        parser.remark(f"{heading} runs from the start of the year", "kept as the year to date")
    start = pl.when(pl.col("metric").is_in(INSTANTS)).then(end)
    if not running:
        return start.otherwise("period_start")
    year_start = (end + pl.duration(days=1)).dt.offset_by(pl.format("-{}mo", 3 * quarter))
    return (
        start.when(pl.col("metric").is_in(running) & (quarter > 0)).then(year_start).otherwise("period_start")
    )
