"""This module writes made-up reports and earnings releases.

Their figures are read from the sample's own tables, as far as those were filed by each document's date.
"""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from zoneinfo import ZoneInfo

import polars as pl

from citedesk.ingest.sample.businesses import BUSINESSES
from citedesk.records.evidence import MADE_UP

if TYPE_CHECKING:
    from jinja2 import Environment

_ANNUAL_REPORTS, _QUARTERS = 2, 4
_FILED_AT = time(18, 30, tzinfo=ZoneInfo("America/New_York"))
"""This is after the close, and after the first story about the results."""
_ORDINALS = ("first", "second", "third", "fourth")
_GUIDED_RANGE = (0.98, 1.04)
"""Guidance is this range of the quarter just reported, so it tells nothing of the real next one."""

_Row = dict[str, Any]


class _Books(NamedTuple):
    """These are one company's rows of the sample's tables, oldest first."""

    statements: pl.DataFrame
    years: pl.DataFrame
    segments: pl.DataFrame


def write_filings(folder: Path, tickers: Sequence[str]) -> list[Path]:
    """Write documents for these companies of the sample in `folder`, and return their paths after the index's.

    Each gets its last two annual reports, and the reports and releases of its last four quarters.
    """
    tables = {
        name: pl.read_parquet(folder / f"{MADE_UP}{name}.parquet")
        for name in ("companies", "symbols", *_Books._fields)
    }
    index = folder / "filings" / "index.csv"
    index.parent.mkdir(exist_ok=True)
    listed = []
    for company in tables["companies"].filter(pl.col("ticker").is_in(list(tickers))).to_dicts():
        symbols = [company["ticker"], *tables["symbols"].filter(new_ticker=company["ticker"])["old_ticker"]]
        books = _Books(*(tables[name].filter(pl.col("ticker").is_in(symbols)) for name in _Books._fields))
        for form, period, text in _documents(company, books):
            name = f"{MADE_UP}{period['ticker']}-{form}-{period['period_end']}.md"
            index.with_name(name).write_text(text, encoding="utf-8")
            listed.append(
                (name, period["ticker"], form, datetime.combine(period["filed"], _FILED_AT).isoformat())
            )
    pl.DataFrame(listed, ["file", "ticker", "form", "filed"], orient="row").write_csv(index)
    return [index, *(index.with_name(name) for name, *_ in listed)]


def _documents(company: _Row, books: _Books) -> Iterator[tuple[str, _Row, str]]:
    """Yield each document's form, the statement that it reports, and its text."""
    quarters = books.statements.drop_nulls("gross_profit")

    def document(form: str, template: str, periods: pl.DataFrame, now: _Row) -> tuple[str, _Row, str]:
        end = now["period_end"]
        before = periods.filter(period_end=end.replace(year=end.year - 1)).row(0, named=True)
        # After a split, a company restates the EPS that it compares with.
        before["eps_diluted"] = round(before["net_income"] / now["shares_diluted"], 2)
        text = (
            _templates()
            .get_template(template)
            .render(
                company=company,
                business=BUSINESSES[company["sector"]],
                now=now,
                before=before,
                balances=quarters.filter(period_end=end).row(0, named=True),
                segments=_segments(books.segments, now, before),
                quarter=_ORDINALS[end.month // 3 - 1],
                next_quarter=f"{_ORDINALS[end.month // 3 % 4]} quarter of {end.year + end.month // 12}",
                guidance=[round(share * now["revenue"], -6) for share in _GUIDED_RANGE],
            )
        )
        return form, now, text

    # The first year has none before it to be compared with.
    for year in books.years[1:].tail(_ANNUAL_REPORTS).to_dicts():
        yield document("10-K", "annual_report.md", books.years, year)
    for quarter in quarters[4:].tail(_QUARTERS).to_dicts():
        yield document("EX-99.1", "release.md", quarters, quarter)
        if quarter["period_end"].month != 12:
            yield document("10-Q", "quarterly_report.md", quarters, quarter)


def _segments(segments: pl.DataFrame, now: _Row, before: _Row) -> list[_Row]:
    """Return each segment's revenue in both periods, the fastest growing first, or none if either is unknown."""

    def revenue(period: _Row) -> pl.DataFrame:
        within = segments.filter(
            pl.col("period_end").is_between(period["period_start"], period["period_end"])
        )
        totals = within.group_by("segment", maintain_order=True).agg(pl.sum("revenue"))
        return totals if totals["revenue"].sum() == period["revenue"] else totals.clear()

    both = revenue(now).join(revenue(before), on="segment", suffix="_before")
    return both.sort(pl.col("revenue") / pl.col("revenue_before"), descending=True).to_dicts()


def _money(amount: float) -> str:
    return f"{'-' if amount < 0 else ''}${abs(amount) / 1e6:,.1f} million"


def _per_share(amount: float) -> str:
    return f"{'-' if amount < 0 else ''}${abs(amount):.2f}"


def _change(now: float, before: float) -> str:
    """Return words such as "increased 4.2%", for an amount that was above zero."""
    return f"{'decreased' if now < before else 'increased'} {abs(now / before - 1):.1%}"


def _long_date(day: date) -> str:
    return f"{day:%B} {day.day}, {day.year}"


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("citedesk.ingest.sample"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {
        "money": _money,
        "millions": lambda amount: f"{amount / 1e6:,.1f}",
        "per_share": _per_share,
        "percent_of": lambda part, whole: f"{part / whole:.1%}",
        "change_from": _change,
        "long_date": _long_date,
    }
    return templates
