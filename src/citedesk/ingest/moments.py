"""This module reads when each row of a table became known: at an exact time, or on a day."""

import polars as pl

from citedesk.i18n import Phrase
from citedesk.ingest.questions import unclear
from citedesk.ingest.table_parser import TableParser
from citedesk.market.schema import UTC_TIME


def read_moments(parser: TableParser, name: str) -> None:
    """Set `known_at` where the cell has a time, and `day` where it has only a date."""
    if not parser.has(name):
        parser.set(known_at=pl.lit(None, UTC_TIME), day=pl.lit(None, pl.Date))
        return
    if (
        name == "published_at"
        and parser.has("date")
        and parser.frame[name].cast(pl.String).str.contains(r"^\d\d?:").all()
    ):
        parser.set(time=pl.col(name))
        name = "date"
    if name == "date" and parser.has("time") and parser.frame["date"].dtype in (pl.String, pl.Date):
        parser.set(date=pl.concat_str("date", "time", separator=" ", ignore_nulls=True))
    times = parser.times(name)
    # A program that pads a date writes 00:00:00. With a zone, it takes a whole file of them to tell.
    local = pl.col("local")
    midnight = local == local.dt.truncate("1d")
    padded = midnight & (pl.col("offset").is_null() | (midnight.all() & (local.count() > 2)))
    times = times.with_columns(timed=pl.col("timed") & ~padded)
    clocked = times.filter(pl.col("timed") & pl.col("offset").is_null())
    zone = (
        parser.options.tz
        or parser.raw.implied.get("tz")
        or parser.conventions.tz
        or ("UTC" if "utc" in parser.heading(name).lower() else None)
    )
    if len(clocked) and not zone:
        example = f"{clocked['local'][0]:%Y-%m-%d %H:%M}"
        fix = "Pass --tz with their zone, such as --tz UTC or --tz America/New_York."
        cause = Phrase("times such as {time} name no time zone", time=example)
        raise unclear("ambiguous_times", cause, fix, "tz")
    result = times.select(
        known_at=pl.when("timed").then(_in_utc(zone or "UTC")),
        day=pl.when(~pl.col("timed")).then(local.dt.date()),
    )
    parser.set(known_at=result["known_at"], day=result["day"])


def _in_utc(zone: str) -> pl.Expr:
    """Return each `local` time in UTC, by its own `offset` if it has one, and otherwise by the zone."""
    local = pl.col("local")
    # In the hour that clocks repeat or skip, take the later reading: it cannot be known too early.
    in_zone = pl.coalesce(
        shifted.dt.replace_time_zone(zone, ambiguous="latest", non_existent="null")
        for shifted in (local, local + pl.duration(hours=1))
    )
    stated = (local - pl.duration(minutes="offset")).dt.replace_time_zone("UTC")
    return pl.coalesce(stated.cast(UTC_TIME), in_zone.dt.convert_time_zone("UTC").cast(UTC_TIME))
