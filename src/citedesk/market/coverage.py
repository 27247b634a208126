"""This module reports what the store holds, and what is wrong with it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import polars as pl

from citedesk.i18n import Phrase
from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar, Times, holes_in
from citedesk.market.doubts import JUMP, describe_doubt
from citedesk.market.prices import MAX_AGE, Floats, first_doubts, price_grid
from citedesk.market.schema import DATED, FEED_SPANS, INSIDERS, MACRO, PRICES, SEGMENTS, STATEMENTS, Table
from citedesk.market.splits import likely_splits
from citedesk.market.statement_items import SHARE_COUNTS
from citedesk.records.imports import Coverage, DataFlaw, Span

_FROZEN_SESSIONS = 10
_STOCKS_AT_ONCE = 200
_PERIODS = pl.col("period_end").filter(~pl.col("metric").is_in([*SHARE_COUNTS, "public_float"])).n_unique()
"""A filing's cover gives its share count and its float as of other days, which end no period."""


def coverage(view: AsOf, tickers: Sequence[str] | None, *, with_flaws: bool = True) -> Coverage:
    """Return the rows and dates held for these tickers, or for all, and the flaws in them."""
    chosen = list(dict.fromkeys(view.owner(ticker).id for ticker in tickers)) if tickers else None
    day = pl.coalesce("day", pl.col("known_at").dt.date())
    tables, held = {}, defaultdict[str, dict[str, Span]](dict)
    for table in DATED:
        if table is FEED_SPANS:  # it describes other tables
            continue
        by_period = table in (STATEMENTS, SEGMENTS)
        rows = view.rows(table, chosen, columns=["day", "period_end", "metric"] if by_period else ["day"])
        count = _PERIODS if by_period else pl.len()
        spans = rows.group_by("company").agg(rows=pl.len(), count=count, first=day.min(), last=day.max())
        for span in spans.iter_rows(named=True):
            held[span["company"]][table.name] = Span(**span)
        if len(spans):
            tables[table.name] = Span(
                rows=len(rows),
                count=spans["count"].sum(),
                first=spans["first"].min(),
                last=spans["last"].max(),
            )
    for ticker in tickers or ():
        if view.owner(ticker).id not in held:
            view.company(ticker)  # raises, with near names
    flaws = flaws_of(view, sorted(held)) if with_flaws else []
    return Coverage(tables=tables, tickers=dict(sorted(held.items())), flaws=flaws)


def flaws_of(view: AsOf, companies: Sequence[str]) -> list[DataFlaw]:
    """Return what is doubtful in the data of these companies or series."""
    priced = [key for key in companies if key in view.listed]
    flaws = [*_price_flaws(view, priced), *_assumed_dates(view, companies)]
    return sorted(flaws, key=lambda flaw: flaw.ticker)


def _price_flaws(view: AsOf, companies: Sequence[str]) -> Iterator[DataFlaw]:
    by_exchange = defaultdict(list)
    for key in companies:
        by_exchange[view.listed[key].exchange].append(key)
    for exchange, keys in by_exchange.items():
        calendar = view.calendar(exchange)
        span = view.span(PRICES, [key for key, c in view.listed.items() if c.exchange == exchange])
        assert span is not None
        newest = calendar.session_at(span[1])
        for start in range(0, len(keys), _STOCKS_AT_ONCE):
            some = keys[start : start + _STOCKS_AT_ONCE]
            grid = price_grid(view.at(span[1]), some, calendar, calendar.session_at(span[0]))
            for column, key in enumerate(some):
                bars = view.rows(PRICES, [key], columns=["day", "doubt"])
                traded = np.flatnonzero(grid.age[:, column] == 0)
                days, values = calendar.days[grid.first + traded], grid.value[traded, column]
                found = dict(_series_flaws(days, values)) | dict(_calendar_flaws(bars, calendar, newest))
                if not grid.as_traded[column] and view.listed[key].kind == "stock":
                    found["adjusted_prices"] = Phrase(
                        "Levels are adjusted, so valuation is withheld. Import its splits."
                    )
                yield from (_flaw(key, code, text) for code, text in found.items())


def _calendar_flaws(bars: pl.DataFrame, calendar: Calendar, newest: int) -> Iterator[tuple[str, Phrase]]:
    missing, shut = holes_in(bars["day"].to_numpy(), calendar)
    if len(missing):
        yield (
            "missing_sessions",
            Phrase(
                "{count:,} sessions have no bar, from {first} to {last}.",
                count=len(missing),
                first=missing[0],
                last=missing[-1],
            ),
        )
    if len(shut):
        yield (
            "shut_days",
            Phrase(
                "{count:,} bars fall on days when {exchange} was shut. Is that its exchange?",
                count=len(shut),
                exchange=calendar.name,
            ),
        )
    if (behind := newest - calendar.session_at(bars["known_at"][-1])) > MAX_AGE:
        yield (
            "stale",
            Phrase(
                "The last bar is from {day}, {count:,} sessions behind the store's newest.",
                day=bars["day"][-1],
                count=int(behind),
            ),
        )
    for doubt, day in first_doubts(bars):
        if doubt != JUMP:  # `_series_flaws` says more of those
            yield doubt, describe_doubt(doubt, day)


def _series_flaws(days: Times, values: Floats) -> Iterator[tuple[str, Phrase]]:
    """Find unrecorded splits and frozen prices. `values` already allow for the splits that are recorded."""
    moves = np.diff(np.log(values))
    jumps = [
        f"{days[at + 1]} ({ratio}:1)" if moves[at] < 0 else f"{days[at + 1]} (1:{ratio})"
        for at, ratio in likely_splits(moves)
    ]
    if jumps:
        yield (
            "unrecorded_split",
            Phrase(
                "The close jumps as if by a split that is not recorded: {jumps}.", jumps=", ".join(jumps[-3:])
            ),
        )
    if len(moves) >= _FROZEN_SESSIONS and not moves[-_FROZEN_SESSIONS:].any():
        yield "frozen", Phrase("The last {count} closes or more are the same.", count=_FROZEN_SESSIONS)


def _assumed_dates(view: AsOf, companies: Sequence[str]) -> Iterator[DataFlaw]:
    messages: list[tuple[Table, Callable[[int], Phrase]]] = [
        (STATEMENTS, lambda count: Phrase("{count:,} statements have an assumed date.", count=count)),
        (INSIDERS, lambda count: Phrase("{count:,} insider filings have an assumed date.", count=count)),
        (MACRO, lambda count: Phrase("{count:,} releases have an assumed date.", count=count)),
    ]
    for table, message in messages:
        rows = view.rows(table, companies, columns=["assumed"]).filter("assumed")
        for key, count in rows.group_by("company").agg(pl.col("known_at").n_unique()).iter_rows():
            yield _flaw(key, "assumed_dates", message(count))


def _flaw(ticker: str, code: str, message: Phrase) -> DataFlaw:
    return DataFlaw(ticker=ticker, code=code, message=message, phrases=[message.stored])
