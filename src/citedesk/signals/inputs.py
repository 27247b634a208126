"""This module gathers the inputs of the four scores, for any number of dates at once.

Each cell uses only rows known by its own date's cutoff, whatever the view's is.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby, islice

import numpy as np
import polars as pl

from citedesk.market.asof import AsOf
from citedesk.market.calendar import Indices, moment_of, stamp
from citedesk.market.feed_spans import cut_offs, spans_of
from citedesk.market.prices import Floats, Mask, PriceGrid
from citedesk.market.rate_history import RateHistory
from citedesk.market.schema import FEATURE_INPUTS, FEATURES, NEWS, POSTS, STATEMENTS, UTC_TIME, Columns
from citedesk.settings.signals import SignalOptions
from citedesk.signals.ledger import Ledger
from citedesk.signals.posts import POST_FIELDS, counted_posts
from citedesk.signals.statement_lines import StatementLine, conversion, lines_of
from citedesk.signals.surprise import earnings_surprise
from citedesk.signals.timeline import Timeline, values_at
from citedesk.signals.tone import story_tones
from citedesk.signals.value_checks import check_values

_DAY = 86_400e6
_FEATURES_LAST = timedelta(days=10)
_INCOME_PERIODS, _BALANCE_PERIODS = 32, 3
"""The earnings surprise takes twelve quarters. There is room for gaps, and for two vendors' spellings of each end."""
_BOOKS: Columns = {"company": pl.String, "known_at": UTC_TIME, "book": pl.Float64, "counted_at": UTC_TIME,
          "sue": pl.Float64, "reported_at": UTC_TIME, "foreign_currency": pl.String}  # fmt: skip


@dataclass(frozen=True, eq=False)
class SignalInputs:
    """Each input is an array of dates × companies, with NaN where there is no data or the stock is stale."""

    live: Mask
    sound_value: Mask
    """This is where the market value agrees with the filings."""
    momentum: Floats
    last_week: Floats
    book_to_price: Floats
    sue: Floats
    days_since_report: Floats
    tone_sum: Floats
    story_count: Floats
    capped_tone: Floats
    """This is the mean tone of a week that a capped feed cut short. Such a week has no `tone_sum` to rank."""
    lean_mean: Floats


def gather_inputs(
    view: AsOf, grid: PriceGrid, timeline: Timeline, options: SignalOptions, *, converting: bool = False
) -> SignalInputs:
    """Return the inputs at each cutoff. `grid` has to start a year before the first, or momentum is missing.

    With `converting`, statements in another currency than the price's are converted, and not passed over.
    """
    rates = RateHistory(view) if converting else None
    rows = grid.calendar.last_closed(timeline.cutoffs) - grid.first
    live = grid.live[np.maximum(rows, 0)] & (rows >= 0)[:, None]
    week_ago = grid.calendar.last_closed(timeline.starts) - grid.first
    # Texts and checks are the table library's work and the ledgers are Python's, so they overlap well.
    with ThreadPoolExecutor(2) as pool:
        checking = pool.submit(check_values, view, grid, timeline, rates)
        texts = pool.submit(_texts, view, grid, timeline, options)
        found = {
            "momentum": grid.value_at(rows - grid.calendar.month) / grid.value_at(rows - grid.calendar.year)
            - 1,
            "last_week": grid.value_at(rows) / grid.value_at(week_ago) - 1,
            **_fundamentals(view, grid, timeline, rows, rates),
        }
        checks = checking.result()
        found["book_to_price"][checks.withheld] = np.nan
        _use_features(view, grid, timeline, found)
    return SignalInputs(
        live,
        live & checks.sound,
        **{name: np.where(live, values, np.nan) for name, values in (found | texts.result()).items()},
    )


def _texts(view: AsOf, grid: PriceGrid, timeline: Timeline, options: SignalOptions) -> dict[str, Floats]:
    since = moment_of(timeline.starts[0])
    news = view.rows(NEWS, grid.companies, after=since, columns=["id", "headline", "body", "copy_of"])
    news = news.filter(pl.col("copy_of").is_null())
    tone, stories = timeline.weekly_totals(news, story_tones(view, news, options.tone_model), grid.companies)
    posts = counted_posts(view.rows(POSTS, grid.companies, after=since, columns=POST_FIELDS), options)
    lean, count = timeline.weekly_totals(posts, posts["lean"].cast(pl.Float64).to_numpy(), grid.companies)
    capped = _capped_weeks(view, grid, timeline)
    return {
        "tone_sum": np.where(capped, np.nan, tone),
        "story_count": stories,
        "capped_tone": np.where(capped, tone / stories, np.nan),
        "lean_mean": lean / count,
    }


def _capped_weeks(view: AsOf, grid: PriceGrid, timeline: Timeline) -> Mask:
    """Return where a week's stories are only the latest that a feed gave, as dates × companies."""
    capped = np.zeros((len(timeline.cutoffs), len(grid.companies)), dtype=bool)
    spans = spans_of(view, grid.companies, NEWS.name)
    for column, company in enumerate(grid.companies):
        for moment in map(stamp, cut_offs(spans[company])):
            capped[:, column] |= (timeline.starts < moment) & (moment <= timeline.cutoffs)
    return capped


def _fundamentals(
    view: AsOf, grid: PriceGrid, timeline: Timeline, rows: Indices, rates: RateHistory | None
) -> dict[str, Floats]:
    books = pl.DataFrame(list(_book_values(view, grid, moment_of(timeline.cutoffs[0]))), _BOOKS, orient="row")
    latest = timeline.latest(books, grid.companies)
    now = timeline.cutoffs.astype(np.int64)[:, None]
    # A share count is restated for the splits before it was filed, and not for those since.
    book, counted_at = values_at(books["book"], latest), values_at(books["counted_at"].dt.epoch(), latest)
    book /= grid.splits_between(counted_at, now)
    if books["foreign_currency"].count():
        book *= _to_price_currency(view, grid, timeline, books, latest, rates)
    within = np.maximum(rows, 0)
    price = np.where(grid.as_traded_at(within), grid.close[within], np.nan)
    return {
        "book_to_price": book / price,
        "sue": values_at(books["sue"], latest),
        "days_since_report": np.ceil((now - values_at(books["reported_at"].dt.epoch(), latest)) / _DAY),
    }


def _to_price_currency(
    view: AsOf,
    grid: PriceGrid,
    timeline: Timeline,
    books: pl.DataFrame,
    latest: Indices,
    rates: RateHistory | None,
) -> Floats:
    """Return what to multiply each book value by, at its own date's rate. It is NaN where there is no rate."""
    factors, columns = np.ones(latest.shape), {key: column for column, key in enumerate(grid.companies)}
    foreign = books.with_row_index().drop_nulls("foreign_currency")
    for key, currency, rows in foreign.group_by("company", "foreign_currency").agg("index").iter_rows():
        dates = np.isin(latest[:, columns[key]], rows)
        factors[dates, columns[key]] = (
            rates.fresh(currency, view.listed[key].currency, timeline.cutoffs[dates]) if rates else np.nan
        )
    return factors


def _book_values(view: AsOf, grid: PriceGrid, first_cutoff: datetime) -> Iterator[tuple[object, ...]]:
    """Yield book value per share and the earnings surprise after each filing, from the last before the first
    cutoff. A book value is in the price's currency, unless its row names a foreign one.
    """
    needed = pl.col("metric").is_in(["equity", "shares_diluted", "net_income"])
    rows = view.rows(
        STATEMENTS, grid.companies, columns=[name for name in StatementLine._fields if name != "known_at"]
    )
    rows = _recent(rows.filter(needed), first_cutoff)
    every_line = lines_of(rows)  # one pass, since a frame for each of thousands of companies is slow
    for count, key in rows["company"].rle().struct.unnest().iter_rows():
        ledger, company = Ledger(), view.listed[key]
        for known_at, lines in groupby(
            islice(every_line, count), lambda line: max(line.known_at, first_cutoff)
        ):
            for line in lines:
                ledger.add(line)
            equity, shares = ledger.latest("equity", "instant"), ledger.shares()
            book = counted_at = foreign = None
            each = company.shares_each
            if equity and shares and each:
                book, counted_at = equity.value / shares.value * each, shares.known_at
                if rate := conversion(equity.currency, company.currency):
                    book /= rate
                else:
                    foreign = equity.currency
            yield key, known_at, book, counted_at, *(earnings_surprise(ledger) or (None, None)), foreign


def _recent(rows: pl.DataFrame, first_cutoff: datetime) -> pl.DataFrame:
    """Leave out the periods that were too old by the first cutoff to bear on it, since each line takes time."""
    earlier = pl.col("known_at") <= first_cutoff
    age = pl.when(earlier).then("period_end").rank("dense", descending=True).over("company", "metric")
    kept = pl.when(pl.col("metric") == "net_income").then(_INCOME_PERIODS).otherwise(_BALANCE_PERIODS)
    return rows.filter(~earlier | (age <= kept))


def _use_features(view: AsOf, grid: PriceGrid, timeline: Timeline, found: dict[str, Floats]) -> None:
    """Replace the computed inputs by those of an imported features table, on the dates that it covers."""
    features = view.rows(FEATURES, grid.companies, after=moment_of(timeline.cutoffs[0]) - _FEATURES_LAST)
    if features.is_empty():
        return
    latest = timeline.latest(features, grid.companies)
    age = timeline.cutoffs.astype(np.int64)[:, None] - values_at(features["known_at"].dt.epoch(), latest)
    latest[~(age < _FEATURES_LAST.days * _DAY)] = -1
    for name in FEATURE_INPUTS:
        given = values_at(features[name], latest)
        found[name] = np.where(np.isnan(given).all(axis=1, keepdims=True), found[name], given)
