"""One file's table on its way to typed rows, with a tally of what was wrong in it."""

import re
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.numbers import decimal_mark, parse_numbers
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.raw import LINE, RawTable
from citedesk.ingest.times import parse_times
from citedesk.market.calendar import FIRST_DAY, LAST_DAY
from citedesk.market.schema import UTC_TIME
from citedesk.market.symbols import normalize
from citedesk.records.imports import Flaw
from citedesk.text.figures import CURRENCIES

_EMPTY = ["", "-", "--", "—", "na", "n/a", "#n/a", "n.a.", "nan", "nat", "null", "none", "n/d"]
_GENERIC_NAMES = frozenset(
    "data datos price daily news posts stock quote file test table export chart bars ohlc ohlcv close book "
    "sheet my all new old a b the input split divs raw tmp temp feed fund fin tweet story".split()
)
_CURRENCY = re.compile(r"[€£₹]|\b(?:USD|EUR|GBP|JPY|CAD|CHF|AUD|CNY|HKD|INR)\b")
_LINES_SHOWN = 5
REFUSED = "not imported"


class Sheet:
    """Methods convert columns of `frame` in place; rows that cannot be used are dropped and counted."""

    def __init__(self, path: Path, raw: RawTable, options: ImportOptions) -> None:
        self.path, self.raw, self.options = path, raw, options
        self.flaws: list[Flaw] = []
        self._record("a different number of cells from the header", REFUSED, pl.Series(raw.misfits))
        text = pl.col(pl.String).str.replace_all("\x00", "", literal=True).str.strip_chars()
        self.frame = (
            raw.frame.cast({pl.Categorical: pl.String})
            .with_columns(text.replace("", None))
            .filter(pl.any_horizontal(pl.exclude(LINE).is_not_null()))
        )

    def rows(self) -> int:
        """How many of the file's rows are still in use."""
        return self.frame[LINE].n_unique()

    def has(self, name: str) -> bool:
        return name in self.frame.columns

    def first_of(self, *names: str) -> str:
        return next(name for name in names if self.has(name))

    def set(self, **columns: pl.Expr | pl.Series) -> None:
        self.frame = self.frame.with_columns(**columns)

    def flag(self, where: pl.Expr | pl.Series, cause: str, effect: str) -> None:
        self._record(cause, effect, self.frame.select(pl.col(LINE).filter(where)).to_series())

    def refuse(self, where: pl.Expr, cause: str) -> None:
        self.flag(where, cause, REFUSED)
        self.frame = self.frame.remove(where)

    def clear(self, names: Iterable[str], where: pl.Expr, cause: str) -> None:
        """Empty these cells of the rows, and keep the rest."""
        self.flag(where, cause, "value left out")
        self.set(**{name: pl.when(~where.fill_null(False)).then(pl.col(name)) for name in names})

    def remark(self, cause: str, effect: str) -> None:
        """Something true of the whole file."""
        if (flaw := Flaw(cause=cause, effect=effect, count=len(self.frame))) not in self.flaws:
            self.flaws.append(flaw)

    def currency(self, *amounts: str) -> None:
        """Set `currency` from its own column, or from a code or a sign in these columns' headings or cells."""
        self.texts("currency")
        present = [name for name in amounts if name in self.raw.places]
        samples = [
            self.raw.title,
            *map(self.raw.heading, present),
            *(str(self.frame[n].head(20).to_list()) for n in present),
        ]
        found = _CURRENCY.search(" ".join(samples))
        given = pl.col("currency").replace("GBX", "GBp")
        code = pl.when(given == "GBp").then(given).otherwise(given.str.to_uppercase())
        self.set(currency=code.fill_null(pl.lit(found and CURRENCIES[found[0].lower()], pl.String)))
        self.clear(["currency"], ~pl.col("currency").str.contains("^[A-Za-z]{3}$"), "not a currency code")

    def texts(self, *names: str) -> None:
        for name in names:
            text = pl.col(name).cast(pl.String).str.normalize("NFC")
            self.set(**{name: text if self.has(name) else pl.lit(None, pl.String)})

    def numbers(self, *names: str) -> None:
        """Each column's decimal mark comes from its own cells, or else from its neighbours'."""
        columns = {name: self._filled(name) for name in names if self.has(name)}
        for name, column in columns.items():
            mark = self.options.decimal or decimal_mark([column]) or decimal_mark(columns.values())
            values = parse_numbers(column, mark or self._usual_mark(name, column))
            self._unreadable(name, column, values, "a number")
            self.set(**{name: values})
        self.set(**{name: pl.lit(None, pl.Float64) for name in names if name not in columns})

    def days(self, name: str, into: str) -> None:
        """The date as written, whatever time comes with it."""
        self.set(**{into: self._times(name)["local"].dt.date() if self.has(name) else pl.lit(None, pl.Date)})

    def moments(self, name: str) -> None:
        """Set `known_at` where the cell has a time, and `day` where it has only a date."""
        if name == "date" and self.has("time") and self.frame["date"].dtype in (pl.String, pl.Date):
            self.set(date=pl.concat_str("date", "time", separator=" ", ignore_nulls=True))
        times = self._times(name)
        # A program that pads a date writes 00:00:00. With a zone, it takes a whole file of them to tell.
        local = pl.col("local")
        midnight = local == local.dt.truncate("1d")
        padded = midnight & (pl.col("offset").is_null() | (midnight.all() & (local.count() > 2)))
        times = times.with_columns(timed=pl.col("timed") & ~padded)
        clocked = times.filter(pl.col("timed") & pl.col("offset").is_null())
        if len(clocked) and not self.options.tz:
            example = f"{clocked['local'][0]:%Y-%m-%d %H:%M}"
            fix = "Pass --tz with their zone, such as --tz UTC or --tz America/New_York."
            raise CitedeskError("ambiguous_times", f"times such as {example} name no time zone. {fix}")
        zone = self.options.tz or "UTC"
        # In the hour that clocks repeat or skip, take the later reading: it cannot be known too early.
        in_zone = pl.coalesce(
            shifted.dt.replace_time_zone(zone, ambiguous="latest", non_existent="null")
            for shifted in (local, local + pl.duration(hours=1))
        )
        stated = (local - pl.duration(minutes="offset")).dt.replace_time_zone("UTC")
        exact = pl.coalesce(stated.cast(UTC_TIME), in_zone.dt.convert_time_zone("UTC").cast(UTC_TIME))
        result = times.select(
            known_at=pl.when("timed").then(exact), day=pl.when(~pl.col("timed")).then(local.dt.date())
        )
        self.set(known_at=result["known_at"], day=result["day"])

    def symbols(self, name: str = "symbol") -> None:
        """Normalise the column, or make it from --ticker or the file's name. `NA` is a symbol like any other."""
        given = normalize(self.options.ticker or "")
        if not self.has(name):
            self.set(**{name: pl.lit(given or self._symbol_in_name())})
            return
        self.set(**{name: normalized(self.frame[name].cast(pl.String).fill_null(given or ""))})
        self.refuse(pl.col(name).is_null(), "no readable ticker")
        if given and name == "symbol":
            self.refuse(pl.col(name) != given, f"a ticker other than --ticker {given}")

    def keep_last(self, key: list[str], values: list[str]) -> None:
        """One row for each key."""
        if self.frame.select(pl.struct(key).n_unique()).item() < len(self.frame):
            self.frame = self.frame.unique([*key, *values], keep="last", maintain_order=True)
            self.refuse(
                ~pl.struct(key).is_last_distinct(), "a later line gives other values for the same thing"
            )

    def _symbol_in_name(self) -> str:
        stem = re.sub(r"(?:\.(?:csv|tsv|txt|parquet|pq|gz))+$", "", self.path.name, flags=re.I)
        word = re.split(r"[\s_(]|-(?=\w{4,})", stem)[0]
        symbol = normalize(word)
        plain = re.sub(r"\d+$", "", word.lower())
        generic = not plain or plain in _GENERIC_NAMES or plain.removesuffix("s") in _GENERIC_NAMES
        if (
            not symbol
            or (generic and len(word) > 3)
            or not (word.isupper() or (len(plain) <= 5 and not generic))
        ):
            raise CitedeskError(
                "no_ticker", "it has no ticker column, and its name gives none. Pass --ticker."
            )
        self.remark("no ticker column", f"{symbol} taken from the file's name")
        return symbol

    def _filled(self, name: str) -> pl.Series:
        column = self.frame[name]
        if column.dtype == pl.String:
            return column.set(column.str.to_lowercase().is_in(_EMPTY).fill_null(False), None)
        return column.fill_nan(None) if column.dtype.is_float() else column

    def _usual_mark(self, name: str, column: pl.Series) -> str:
        marked = (
            column.filter(column.str.contains(r"\d[.,]\d")) if column.dtype == pl.String else column.clear()
        )
        if len(marked) and self.raw.delimiter != ",":
            cause = f"{marked[0]!r} in {self.raw.heading(name)!r} could have a decimal or a thousands mark"
            raise CitedeskError("ambiguous_numbers", f"{cause}. Pass --decimal . or --decimal ,")
        return "."

    def _times(self, name: str) -> pl.DataFrame:
        column = self._filled(name)
        local = pl.col("local")
        times = parse_times(column, self.options.date_order).with_columns(
            pl.when(local.dt.date().is_between(FIRST_DAY, LAST_DAY, closed="none")).then(local)
        )
        self._unreadable(name, column, times["local"], "a date")
        return times

    def _unreadable(self, name: str, cells: pl.Series, values: pl.Series, expected: str) -> None:
        bad = cells.is_not_null() & values.is_null()
        if bad.any():
            example = str(cells.filter(bad)[0])[:40]
            self.flag(bad, f"{example!r} in {self.raw.heading(name)!r} is not {expected}", "read as empty")

    def _record(self, cause: str, effect: str, lines: pl.Series) -> None:
        if len(lines):
            lines = lines.unique().sort()
            self.flaws.append(
                Flaw(cause=cause, effect=effect, count=len(lines), lines=lines[:_LINES_SHOWN].to_list())
            )


def normalized(symbols: pl.Series) -> pl.Series:
    spellings = {text: normalize(text) for text in symbols.drop_nulls().unique()}
    return symbols.replace_strict(spellings, default=None, return_dtype=pl.String)
