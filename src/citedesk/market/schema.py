"""This module defines the store's tables.

A dated table holds what the file said (`symbol`, `day` or `known_at`, the values and `source`) and what
the store works out from it (`company`, and `known_at` where only a day was given). It is sorted by
company, then by `known_at`.
"""

from dataclasses import dataclass, replace
from typing import Literal

import polars as pl

from citedesk.market.doubts import DOUBTS

UTC_TIME = pl.Datetime("us", "UTC")

NAME = pl.Categorical()
"""This is the type for text that repeats down a whole table."""

Columns = dict[str, pl.DataType | type[pl.DataType]]


@dataclass(frozen=True)
class Table:
    """This describes one of the store's tables: its columns, and what makes two rows the same."""

    name: str
    columns: Columns
    key: tuple[str, ...]
    """A row replaces a stored one with the same key."""
    values: tuple[str, ...]
    """A row that also has these in common with a stored one changes nothing."""
    known: Literal["close", "end_of_day"] | None = None
    """This says when a row that has only a `day` becomes known. It is None for an undated table."""
    added: tuple[str, ...] = ()
    """A file that an earlier release wrote lacks these columns, which then read as nulls."""

    def empty(self) -> pl.DataFrame:
        """Return a frame with this table's columns and no rows."""
        return pl.DataFrame(schema=self.columns)

    def conform(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Return the frame with exactly this table's columns, with nulls for those that it lacks."""
        return frame.select(
            (pl.col(name) if name in frame.columns else pl.repeat(None, len(frame))).cast(dtype).alias(name)
            for name, dtype in self.columns.items()
        )


def _dated(
    name: str, known: Literal["close", "end_of_day"], *, key: Columns, values: Columns, extra: Columns
) -> Table:
    common: Columns = {"company": NAME, "known_at": UTC_TIME, "symbol": NAME, "day": pl.Date}
    columns = common | key | values | extra | {"source": NAME}
    return Table(name, columns, ("company", "known_at", *key), tuple(values), known)


def _undated(name: str, *, key: Columns, values: Columns) -> Table:
    return Table(name, key | values, tuple(key), tuple(values))


BASES = ("traded", "splits", "adjusted")
"""A price series is as traded, adjusted for later splits, or adjusted for dividends too."""
BASIS = pl.Enum(BASES)
MOST_CASHTAGS = 3
"""A post that names more companies than this is a list, and is about none of them."""
FEATURE_INPUTS = ("momentum", "last_week", "book_to_price", "sue", "days_since_report")

DOUBT = pl.Enum(list(DOUBTS))
_BAR: Columns = dict.fromkeys(("open", "high", "low", "close", "volume"), pl.Float64)

# This is each stock's one history, which `market.history` joins from all of its downloads.
PRICES = _dated(
    "prices",
    "close",
    key={},
    values=_BAR,
    extra={
        "as_traded": pl.Boolean,  # otherwise the levels are adjusted, and only their returns mean anything
        "split_factor": pl.Float64,  # a close times this runs on through splits and changes of scale
        "dividend_factor": pl.Float64,  # and times this as well, it has its dividends reinvested
        "doubt": DOUBT,
    },
)
IMPORTED_BARS = _dated(
    "prices",
    "close",
    key={},
    values={"basis": BASIS, **_BAR, "adj_close": pl.Float64},
    extra={"adjusted_through": pl.Date},  # the last day whose splits the levels are known to reflect
)
NEWS = _dated(
    "news",
    "end_of_day",
    key={"id": pl.String, "headline": pl.String},
    values={"body": pl.String, "publisher": pl.String, "url": pl.String},
    extra={"copy_of": pl.String},
)
POSTS = _dated(
    "posts",
    "end_of_day",
    key={"id": pl.String, "text": pl.String},
    values={"account_age_days": pl.Float64},
    extra={"tags": pl.Int16, "first_tag": pl.Boolean},
)
# A live source gave all of its stories or posts from `known_at` to `last`. If `capped`, it held back earlier ones.
FEED_SPANS = _dated(
    "feed_spans",
    "end_of_day",
    key={"table": pl.String, "feed": pl.String, "last": UTC_TIME},
    values={"capped": pl.Boolean},
    extra={},
)
STATEMENTS = _dated(
    "statements",
    "end_of_day",
    key={"metric": pl.String, "period_start": pl.Date, "period_end": pl.Date},
    values={"value": pl.Float64, "currency": pl.String, "assumed": pl.Boolean},
    extra={"from_filing": pl.Boolean},  # it was read from a filing's XBRL, and so has that filing's date
)
SEGMENTS = _dated(
    "segments",
    "end_of_day",
    key={
        "metric": pl.String,
        "axis": pl.String,  # segment, product or region
        "member": pl.String,
        "period_start": pl.Date,
        "period_end": pl.Date,
    },
    values={
        "value": pl.Float64,
        "label": pl.String,
        "currency": pl.String,
        "assumed": pl.Boolean,
        "subtotal": pl.Boolean,  # it is the sum of other members on its axis
    },
    extra={"from_filing": pl.Boolean},
)
# Its `source` is the file's name. The passages are kept apart, in the file that `text_id` names.
DOCUMENTS = _dated(
    "documents",
    "end_of_day",
    key={"text_id": pl.String},
    values={
        "form": pl.String,
        "title": pl.String,
        "period_end": pl.Date,
        "passages": pl.Int32,
        "accession": pl.String,
    },
    extra={},
)
# This is EDGAR's index of a company's reports, which dates a filing that is imported without a date.
FILINGS = _dated(
    "filings",
    "end_of_day",
    key={"accession": pl.String},
    values={"form": pl.String, "file": pl.String, "period_end": pl.Date},
    extra={},
)
ACTIONS = _dated(
    "actions",
    "close",
    key={"kind": pl.String},
    values={"value": pl.Float64},
    extra={"beside_prices": pl.Boolean, "paid": pl.Float64},
)
"""A dividend's `value` is as its file gave it, and `paid` is that with any later splits taken out.

Only one that stood `beside_prices` in an adjusted file is taken to have been adjusted for them.
"""
FEATURES = _dated("features", "close", key={}, values=dict.fromkeys(FEATURE_INPUTS, pl.Float64), extra={})
INSIDERS = _dated(
    "insiders",
    "end_of_day",
    key={
        "insider": pl.String,
        "traded": pl.Date,
        "code": pl.String,
        "shares": pl.Float64,
        "price": pl.Float64,
        "owned_after": pl.Float64,
    },
    values={"role": pl.String, "planned": pl.Boolean, "assumed": pl.Boolean},
    extra={},
)
# Its `company` is the series. A revision is another row, known from its own release.
MACRO = _dated(
    "macro",
    "end_of_day",
    key={"period": pl.Date},
    values={"value": pl.Float64, "name": pl.String, "unit": pl.String, "assumed": pl.Boolean},
    extra={},
)
# What a model has read from a story is known from the story's time. Its `source` is the model.
TONES = _dated(
    "tones", "end_of_day", key={"id": pl.String, "model": pl.String}, values={"tone": pl.Float64}, extra={}
)
# A figure from a document has its passage's `id`, and the document's `text_id`.
FIGURES = _dated(
    "figures",
    "end_of_day",
    key={
        "id": pl.String,
        "metric": pl.String,
        "guidance": pl.Boolean,
        "adjusted": pl.Boolean,
        "span": pl.String,
    },
    values={
        "low": pl.Float64,
        "high": pl.Float64,
        "unit": pl.String,
        "period": pl.String,
        "quote": pl.String,
    },
    extra={"text_id": pl.String},
)
_ADDED_TO_OUTCOMES: Columns = {
    "start": pl.Date,  # the day of the first close; an outcome without one is of the method that left out dividends
    "late_sessions": pl.Int32,
    "last_session": pl.Date,  # the last one that had closed by the decision's cutoff
    "made_at": UTC_TIME,
}
# A decision with what followed it, known from the close at the end of its horizon.
_OUTCOMES = _dated(
    "outcomes",
    "close",
    key={"run_id": pl.String},
    values={
        "decided": pl.Date,
        "horizon": pl.Int32,
        "model": pl.String,
        "live": pl.Boolean,
        "return_pct": pl.Float64,
        "benchmark_pct": pl.Float64,
        "benchmark": pl.String,
        "delisted": pl.Boolean,
        "reflection": pl.String,
        **dict.fromkeys(("rating", "rule", "fundamental", "technical", "news", "sentiment"), pl.Int8),
    },
    extra=_ADDED_TO_OUTCOMES,
)
OUTCOMES = replace(_OUTCOMES, added=tuple(_ADDED_TO_OUTCOMES))
COMPANIES = _undated(
    "companies",
    key={"symbol": pl.String},
    values=dict.fromkeys(("ref", "name", "sector", "industry", "exchange", "currency", "kind"), pl.String)
    | {"cik": pl.Int64, "sic": pl.Int32, "receipt": pl.Boolean, "adr_ratio": pl.Float64},
)
SYMBOLS = _undated(
    "symbols", key={"ref": pl.String, "symbol": pl.String}, values={"since": pl.Date, "until": pl.Date}
)
LEXICON = _undated("lexicon", key={"word": pl.String, "polarity": pl.Int8}, values={})
SESSIONS = _undated(
    "sessions",
    key={"exchange": pl.String, "day": pl.Date},
    values={"zone": pl.String, "usual_close": pl.Time, "close": UTC_TIME},
)
IMPORT_LOG = _undated(
    "imports",
    key={"import_id": pl.Int64},
    values={
        "at": UTC_TIME,
        "command": pl.String,
        "sources": pl.List(pl.String),
        **dict.fromkeys(("table", "file", "retracted"), pl.String),
        "symbols": pl.List(pl.String),
        "basis_given": pl.Boolean,
        **dict.fromkeys(("added", "updated", "unchanged"), pl.Int64),
    },
)

_IMPORTED = (
    ACTIONS,
    PRICES,
    NEWS,
    POSTS,
    DOCUMENTS,
    STATEMENTS,
    SEGMENTS,
    FILINGS,
    INSIDERS,
    MACRO,
    FEATURES,
    FEED_SPANS,
)
DATED = (*_IMPORTED, TONES, FIGURES, OUTCOMES)
TABLES = {table.name: table for table in (COMPANIES, SYMBOLS, LEXICON, SESSIONS, IMPORT_LOG, *DATED)}
LOGGED = (COMPANIES, SYMBOLS, LEXICON, *_IMPORTED)
"""These tables come from imports, and can be made again from the log of them."""
AS_IMPORTED = TABLES | {PRICES.name: IMPORTED_BARS}
"""This gives the columns that an import's rows have, by the name of the table that they go into."""
