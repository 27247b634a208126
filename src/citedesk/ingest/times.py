"""This module parses columns of dates and times, however they are written."""

import polars as pl

from citedesk.i18n import Phrase
from citedesk.ingest.questions import unclear
from citedesk.text.periods import MONTHS

_ZONES = {
    "z": 0,
    "utc": 0,
    "gmt": 0,
    "est": -300,
    "edt": -240,
    "ut": 0,
    "mst": -420,
    "mdt": -360,
    "cdt": -300,
    "jst": 540,
    "pst": -480,
    "pdt": -420,
    "cet": 60,
    "cest": 120,
}
_STAMP = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun|lun|mi[eé]|jue|vie|s[aá]b|dom)\w*\.?,?\s+|mar(?:tes,?|\.?,)\s+)?"
    r"(?:(?P<a>\d{1,4}|[a-z]{3,10})(?:st|nd|rd|th)?[-/.,\s]+(?P<b>\d{1,2}|[a-z]{3,10})(?:st|nd|rd|th)?[-/.,\s]+"
    r"(?P<c>\d{4}|\d{1,2})|(?P<packed>(?:19|20)\d{6}))"
    r"(?:(?:t|,?\s+)(?P<hour>\d{1,2}):?(?P<minute>\d\d)(?::?(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r"\s*(?P<half>[ap])?(?:\.?m\.?)?)?"
    r"\s*(?P<zone>[a-z]{1,4})?\s*(?:(?P<sign>[-+−])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?)?$"
)
_TIME_FIRST = r"^\s*(\d\d?:\d\d(?::\d\d)?\s*(?:[ap]\.?m\.?)?(?:\s+(?:e[sd]?t|utc|gmt))?),?\s+(\S.*\d{4})\s*$"
_NAIVE = pl.Datetime("us")
_EXCEL_EPOCH = 25_569  # 1970-01-01 as a spreadsheet's day number


def parse_times(column: pl.Series, date_order: str | None) -> pl.DataFrame:
    """Return three columns for the cells: `local`, `timed` and `offset`.

    `local` is the time as written, `timed` is false for a bare date, and `offset` is in minutes from UTC.
    """
    if column.dtype == pl.Date:
        return column.cast(_NAIVE).to_frame("local").with_columns(timed=False, offset=pl.lit(None, pl.Int64))
    if isinstance(column.dtype, pl.Datetime):
        local, offset = column.dt.replace_time_zone(None).cast(_NAIVE), pl.lit(None, pl.Int64)
        if column.dtype.time_zone:
            offset = pl.lit((column.dt.base_utc_offset() + column.dt.dst_offset()).dt.total_minutes())
        return local.to_frame("local").with_columns(timed=True, offset=offset)
    cells = column.cast(pl.String).to_frame("cell")
    if cells["cell"].str.contains("^[0-9]{4}-[0-9]{2}-[0-9]{2}$").all():
        return parse_times(cells["cell"].str.to_date("%Y-%m-%d", strict=False), date_order)
    distinct = _parse(cells.unique(maintain_order=True), date_order)
    return cells.join(distinct, on="cell", how="left", maintain_order="left").drop("cell")


def _parse(cells: pl.DataFrame, date_order: str | None) -> pl.DataFrame:
    text = pl.col("cell").str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\sde\s", " ")
    text = text.str.replace(
        r"^\w{3} (\w{3} \d\d) ([\d:]{8} \S+) (\d{4})$", "${1} ${3} ${2}"
    )  # as Twitter writes
    text = text.str.replace(_TIME_FIRST, "${2} ${1}")
    parts = cells.with_columns(part=text.str.extract_groups(_STAMP)).unnest("part")

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64, strict=False)

    def month_named(name: str) -> pl.Expr:
        return pl.col(name).replace_strict(MONTHS, default=None, return_dtype=pl.Int64)

    a, b, c = number("a"), number("b"), number("c")
    year_first = pl.col("a").str.contains(r"^\d{4}$")
    open_order = parts.filter(~year_first & a.is_not_null() & b.is_not_null()).select("cell", a, b)
    month_first = month_named("a").is_not_null()
    if _order(open_order, date_order) == "mdy":
        month_first |= ~year_first & b.is_not_null()
    year = pl.when(year_first).then(a).when(c >= 100).then(c).when(c < 69).then(c + 2000).otherwise(c + 1900)
    month = (
        pl.when(month_first)
        .then(pl.coalesce(month_named("a"), a))
        .otherwise(pl.coalesce(month_named("b"), b))
    )
    day = pl.when(year_first).then(c).when(month_first).then(b).otherwise(a)
    packed = pl.coalesce("packed", (year * 10_000 + month * 100 + day).cast(pl.String))
    date = packed.str.to_date("%Y%m%d", strict=False).cast(_NAIVE)

    half_starts = pl.when(pl.col("half") == "p").then(12).when(pl.col("half") == "a").then(0)
    hour = pl.coalesce(number("hour") % 12 + half_starts, number("hour"), 0)
    minute, second = number("minute").fill_null(0), number("second").fill_null(0)
    micro = pl.col("fraction").str.pad_end(6, "0").str.head(6).cast(pl.Int64).fill_null(0)
    clock = pl.duration(hours=hour, minutes=minute, seconds=second, microseconds=micro, time_unit="us")
    zone = pl.col("zone").replace_strict(_ZONES, default=None, return_dtype=pl.Int64)
    eastern = (date + clock).dt.replace_time_zone("America/New_York", ambiguous="latest", non_existent="null")
    zone = (
        pl.when(pl.col("zone") == "et").then(eastern.dt.dst_offset().dt.total_minutes() - 300).otherwise(zone)
    )
    minutes = number("zone_hour") * 60 + number("zone_minute").fill_null(0)
    shift = pl.when(pl.col("sign") == "+").then(minutes).otherwise(-minutes)
    valid = (hour <= 24) & (minute < 60) & (second <= 60) & (pl.col("zone").is_null() | zone.is_not_null())

    # A bare number is a spreadsheet's day count, or Unix time in seconds or a finer unit.
    count = pl.col("cell").cast(pl.Float64, strict=False)
    serial, unix = count.is_between(18_264, 60_000), count.is_between(3e8, 3e18)
    unit = pl.lit(1000.0).pow(((count.log10() - 8) / 3).floor())
    micros = (
        pl.when(serial)
        .then(((count - _EXCEL_EPOCH) * 86_400).round() * 1e6)
        .when(unix)
        .then(count / unit * 1e6)
    )
    return parts.select(
        "cell",
        local=pl.coalesce(pl.when(valid).then(date + clock), micros.round().cast(pl.Int64).cast(_NAIVE)),
        timed=pl.col("hour").is_not_null() | (unix | (serial & (count % 1 != 0))).fill_null(False),
        offset=pl.coalesce(shift, zone, pl.when(unix).then(0)),
    )


def _order(dates: pl.DataFrame, given: str | None) -> str | None:
    """Return whether the day or the month comes first, judging by all the dates, or raise if that is unclear."""
    if given or dates.filter(pl.col("a") != pl.col("b")).is_empty():
        return given
    day_first, month_first = dates.filter(pl.col("a") > 12), dates.filter(pl.col("b") > 12)
    if day_first.is_empty() != month_first.is_empty():
        return "mdy" if day_first.is_empty() else "dmy"
    if day_first.is_empty():
        cause = Phrase(
            "{date} could be day first or month first",
            date=repr(dates.filter(pl.col("a") != pl.col("b"))["cell"][0]),
        )
    else:
        cause = Phrase(
            "{one} is day first but {other} is month first",
            one=repr(day_first["cell"][0]),
            other=repr(month_first["cell"][0]),
        )
    raise unclear("ambiguous_dates", cause, "Pass --date-order dmy or --date-order mdy.", "date_order")
