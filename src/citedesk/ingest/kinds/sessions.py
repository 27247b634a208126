"""This module says which trading day each bar belongs to, and refuses bars that are not daily."""

from datetime import time

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.ingest.placing import read_tickers
from citedesk.ingest.questions import unclear
from citedesk.ingest.table_parser import TableParser
from citedesk.market.calendar import build_calendar
from citedesk.market.symbols import ALWAYS_OPEN, DEFAULT_EXCHANGE, listing_of

_BUSINESS_HOURS = (time(8), time(17, 59))
_OPEN_ON_SUNDAYS = (ALWAYS_OPEN, "XTAE", "XSAU")
_LOCAL = pl.col("local")


def key_by_session(parser: TableParser, *date_fields: str) -> None:
    """Set `symbol`, `day` and the time as written (`stamp`), from the first of these columns present."""
    read_tickers(parser)
    times = parser.times(parser.first_of(*date_fields))
    parser.set(day=times["local"].dt.date())
    # Midnight is how programs pad a date, whatever zone they write after it.
    times = times.with_columns(clocked=(_LOCAL.dt.truncate("1d") != _LOCAL).fill_null(False))
    if times["clocked"].any():
        by_exchange: dict[str, list[str]] = {}
        for symbol, placement in parser.placements.items():
            by_exchange.setdefault(placement.exchange or listing_of(symbol).exchange, []).append(symbol)
        for exchange, symbols in by_exchange.items():
            own = times.with_columns(pl.col("clocked") & parser.frame["symbol"].is_in(symbols))
            if not parser.options.tz:
                _check_clock(parser, own, exchange)
            day = own.select(pl.when("clocked").then(_day_at(exchange, parser))).to_series()
            parser.set(day=pl.coalesce(day, "day"))
    parser.set(stamp=times["local"])
    parser.refuse(pl.col("day").is_null(), "no date")


def _day_at(exchange: str, parser: TableParser) -> pl.Expr:
    """Return the session that each time falls in, or null for a time with no zone when --tz gives none."""
    given, zone = parser.options.tz, build_calendar(exchange).zone
    moment = (_LOCAL - pl.duration(minutes="offset")).dt.replace_time_zone("UTC")
    if given:
        naive = _LOCAL.dt.replace_time_zone(given, ambiguous="latest", non_existent="null")
        moment = pl.coalesce(moment, naive.dt.convert_time_zone("UTC"))
    there = moment.dt.convert_time_zone(zone)
    day, hour = there.dt.date(), there.dt.time()
    if parser.conventions.stamped_at_open and exchange != ALWAYS_OPEN:
        return pl.when(hour > _BUSINESS_HOURS[1]).then(day + pl.duration(days=1)).otherwise(day)
    # Out of hours the time is no guide, and the later reading cannot be known too early.
    later = pl.max_horizontal(day, _LOCAL.dt.date())
    if given and exchange == DEFAULT_EXCHANGE:  # a companies table may yet put it where --tz says
        later = pl.max_horizontal(later, moment.dt.convert_time_zone(given).dt.date())
    return pl.when(hour.is_between(*_BUSINESS_HOURS)).then(day).otherwise(later)


def _check_clock(parser: TableParser, times: pl.DataFrame, exchange: str) -> None:
    """State that times with no zone are taken as the exchange's, or ask if they run from Sunday to Thursday."""
    naive = times.filter(pl.col("clocked") & pl.col("offset").is_null())["local"]
    weekdays = set(naive.dt.weekday().unique())
    if 7 in weekdays and not weekdays & {5, 6} and exchange not in _OPEN_ON_SUNDAYS:
        sunday = naive.filter(naive.dt.weekday() == 7)[0]
        written = f"{sunday:%Y-%m-%d %H:%M}"
        cause = Phrase("{time} is a Sunday, so its times are not on the exchange's clock", time=written)
        fix = "Pass --tz with their zone, such as --tz America/New_York."
        raise unclear("ambiguous_times", cause, fix, "tz")
    if weekdays:
        parser.assume("time zone", "the exchange's", "its times name none", "--tz")


def check_daily(parser: TableParser) -> None:
    """Refuse a table whose bars are shorter or longer than a day."""
    bars = parser.frame
    sessions = parser.distinct(["symbol", "day"])
    moments = ["symbol", "stamp", "time"] if parser.has("time") else ["symbol", "stamp"]
    crowded = len(bars) > 20 and sessions < len(bars) / 2.5
    if crowded or (sessions < len(bars) and parser.distinct(moments) > sessions * 1.5):
        cause = "it has several bars for one ticker and day"
        raise CitedeskError("not_daily", f"{cause}. Use daily bars, and a ticker column for several stocks.")
    days = bars["day"].unique().sort()
    if len(days) < 3 or parser.options.kind:
        return
    gaps, later = days.diff().dt.total_days().drop_nulls(), days.tail(-1)
    spacings = {
        "weekly": (gaps.is_between(6, 8), later.dt.weekday().is_in([7, 1, 2])),
        "monthly": (gaps.is_between(27, 34), later.dt.day() <= 4),
    }
    fix = "Use daily bars; or if each close is that very day's, pass --kind prices."
    for name, (spaced, at_start) in spacings.items():
        # A bar that is dated by its first day would have its close known too early.
        if (spaced & at_start).to_numpy().mean() > 0.8:
            cause = f"its bars look {name}, each dated by its first day"
            raise unclear("not_daily", cause, fix, "kind", choices=["prices"])
        if len(gaps) > 3 and spaced.to_numpy().mean() > 0.8:
            raise unclear("not_daily", f"its bars look {name}", fix, "kind", choices=["prices"])
