"""What the store holds, and what is wrong with it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar, Times, holes_in
from citedesk.market.prices import MAX_AGE, Floats, price_grid
from citedesk.market.schema import DATED, INSIDERS, MACRO, PRICES, STATEMENTS
from citedesk.records.imports import Coverage, DataFlaw, Span

_SPLITS = np.array([2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100])
_NEAR = 0.08
"""How far from a split's ratio that day's own move may take a jump."""
_FROZEN = 10
_AT_ONCE = 200


def coverage(view: AsOf, tickers: Sequence[str] | None) -> Coverage:
    chosen = list(dict.fromkeys(view.owner(ticker).id for ticker in tickers)) if tickers else None
    day = pl.coalesce("day", pl.col("known_at").dt.date())
    tables, held = {}, defaultdict[str, dict[str, Span]](dict)
    for table in DATED:
        rows = view.rows(table, chosen, columns=["day"])
        spans = rows.group_by("company").agg(rows=pl.len(), first=day.min(), last=day.max())
        for span in spans.iter_rows(named=True):
            held[span["company"]][table.name] = Span(**span)
        if len(spans):
            tables[table.name] = Span(rows=len(rows), first=spans["first"].min(), last=spans["last"].max())
    for ticker in tickers or ():
        if view.owner(ticker).id not in held:
            view.company(ticker)  # raises, with near names
    priced = [key for key in sorted(held) if PRICES.name in held[key]]
    flaws = [*_price_flaws(view, priced), *_assumed_dates(view, chosen)]
    return Coverage(
        tables=tables, tickers=dict(sorted(held.items())), flaws=sorted(flaws, key=lambda f: f.ticker)
    )


def _price_flaws(view: AsOf, companies: Sequence[str]) -> Iterator[DataFlaw]:
    by_exchange = defaultdict(list)
    for key in companies:
        by_exchange[view.listed[key].exchange].append(key)
    for exchange, keys in by_exchange.items():
        calendar = view.calendar(exchange)
        span = view.span(PRICES, [key for key, c in view.listed.items() if c.exchange == exchange])
        assert span is not None
        newest = calendar.session_at(span[1])
        for start in range(0, len(keys), _AT_ONCE):
            some = keys[start : start + _AT_ONCE]
            grid = price_grid(view.at(span[1]), some, calendar, calendar.session_at(span[0]))
            for column, key in enumerate(some):
                bars = view.rows(PRICES, [key], columns=["day", "series"])
                traded = np.flatnonzero(grid.age[:, column] == 0)
                days, values = calendar.days[grid.first + traded], grid.value[traded, column]
                found = dict(_series_flaws(days, values)) | dict(_calendar_flaws(bars, calendar, newest))
                if not grid.as_traded[column]:
                    found["adjusted_prices"] = (
                        "Levels are adjusted, so valuation is withheld. Import its splits."
                    )
                yield from (DataFlaw(ticker=key, code=code, message=text) for code, text in found.items())


def _calendar_flaws(bars: pl.DataFrame, calendar: Calendar, newest: int) -> Iterator[tuple[str, str]]:
    missing, shut = holes_in(bars["day"].to_numpy(), calendar)
    if len(missing):
        yield (
            "missing_sessions",
            f"{len(missing):,} sessions have no bar, from {missing[0]} to {missing[-1]}.",
        )
    if len(shut):
        yield (
            "shut_days",
            f"{len(shut):,} bars fall on days when {calendar.name} was shut. Is that its exchange?",
        )
    if (behind := newest - calendar.session_at(bars["known_at"][-1])) > MAX_AGE:
        yield (
            "stale",
            f"The last bar is from {bars['day'][-1]}, {behind:,} sessions behind the store's newest.",
        )
    if (count := bars["series"].n_unique()) > 1:
        yield "several_series", f"{count} price series disagree and are kept apart."


def _series_flaws(days: Times, values: Floats) -> Iterator[tuple[str, str]]:
    """`values` run on through the splits that are recorded."""
    moves = np.diff(np.log(values))
    big = np.flatnonzero(np.abs(moves) > np.log(2) - _NEAR)
    misses = np.abs(np.abs(moves[big, None]) - np.log(_SPLITS))
    jumps = [
        f"{days[at + 1]} ({f'{ratio}:1' if moves[at] < 0 else f'1:{ratio}'})"
        for at, ratio, miss in zip(big, _SPLITS[misses.argmin(axis=1)], misses.min(axis=1), strict=True)
        if miss < _NEAR
    ]
    if jumps:
        yield (
            "unrecorded_split",
            f"The close jumps as if by a split that is not recorded: {', '.join(jumps[-3:])}.",
        )
    if len(moves) >= _FROZEN and not moves[-_FROZEN:].any():
        yield "frozen", f"The last {_FROZEN} closes or more are the same."


def _assumed_dates(view: AsOf, companies: Sequence[str] | None) -> Iterator[DataFlaw]:
    for table, what in ((STATEMENTS, "statements"), (INSIDERS, "insider filings"), (MACRO, "releases")):
        rows = view.rows(table, companies, columns=["assumed"]).filter("assumed")
        for key, count in rows.group_by("company").agg(pl.col("known_at").n_unique()).iter_rows():
            yield DataFlaw(
                ticker=key, code="assumed_dates", message=f"{count:,} {what} have an assumed date."
            )
