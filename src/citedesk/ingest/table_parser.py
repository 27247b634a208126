"""This module converts one raw table's columns to typed values, and keeps a tally of what was wrong in them."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.ingest.arranging import rewritten, wanted_rows
from citedesk.ingest.layouts import Conventions
from citedesk.ingest.numbers import decimal_mark, parse_numbers
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.questions import unclear
from citedesk.ingest.raw import LINE, RawTable, written
from citedesk.ingest.times import parse_times
from citedesk.market.calendar import FIRST_DAY, LAST_DAY
from citedesk.records.imports import DUPLICATE, Assumption, Flaw

_EMPTY_WORDS = ("", "#n/a n/a", *"- -- — . na n/a #n/a n.a. nan nat null none n/d".split())
_EMPTY = [
    "NaN",
    "NaT",
    *(spelling for word in _EMPTY_WORDS for spelling in {word, word.upper(), word.title()}),
]
_DATES = ("date", "period_start", "period_end", "filed", "traded", "ex_date", "since", "until")
_SPANISH = re.compile(r"fecha|cierre|precio|[úu]ltimo|ingresos|t[íi]tulos|cantidad", re.I)
_LINES_KEPT = 1_000
REFUSED = "not imported"


class Placement(NamedTuple):
    """A placement says where a table puts one of its symbols."""

    exchange: str | None = None
    """This is None where nothing names a market."""
    why: str = ""
    """This is the reason for the exchange or, where there is none, any reason to doubt that it is New York."""
    stated: bool = False
    """The user or an exchange column gave it, so it corrects whatever the store holds."""


class TableParser:
    """A parser converts the columns of `frame` in place. Rows that cannot be used are dropped and counted."""

    def __init__(self, name: str, raw: RawTable, places: dict[str, int], options: ImportOptions) -> None:
        """Take over the raw table's cells, so that each column's text is freed once it is read."""
        self.name, self.raw, self.places, self.options = name, raw, places, options
        self.flaws: list[Flaw] = []
        self.assumptions: list[Assumption] = []
        self.unreadable_numbers: list[Flaw] = []
        self.currency_source = ""  # why `read_currency` took what it did
        self.placements: dict[str, Placement] = {}
        self.needs_ticker = False  # whether --ticker would have saved rows that were refused
        misfit = "a different number of cells from the header" if raw.delimiter else "not a JSON object"
        self._record(misfit, REFUSED, pl.Series(raw.malformed_lines))
        cells, passed_over = wanted_rows(raw, places)
        for cause, lines in passed_over.items():
            self._record(cause, REFUSED, lines)
        self.frame = cells.select(LINE, **{field: str(place) for field, place in places.items()})
        raw.cells = pl.DataFrame()
        for field in places:
            if self.frame[field].dtype in (pl.String, pl.Categorical, pl.Enum):
                self.set(**{field: _tidy(self.frame[field].cast(pl.String))})
            if raw.layout and field in raw.layout.rewrite and field != "symbol":
                self.set(**{field: rewritten(written(self.frame[field]), raw.layout.rewrite[field])})
        self._keep(pl.any_horizontal(pl.exclude(LINE).is_not_null()))
        dates = [
            self.frame[name] for name in _DATES if name in places and self.frame[name].dtype == pl.String
        ]
        self._written_dates = dates if len(dates) > 1 else []
        for remark in raw.remarks:
            self.remark(*remark)

    def heading(self, name: str) -> str:
        """Return a field's heading as the file wrote it."""
        return self.raw.headings[self.places[name]].strip() if name in self.places else name

    def rows(self) -> int:
        """Return how many of the file's rows are still in use."""
        return self.frame[LINE].n_unique()

    def has(self, name: str) -> bool:
        """Return whether the table has this column."""
        return name in self.frame.columns

    def first_of(self, *names: str) -> str:
        """Return the first of these columns that the table has."""
        return next(name for name in names if self.has(name))

    def set(self, **columns: pl.Expr | pl.Series) -> None:
        """Add or replace columns."""
        self.frame = self.frame.with_columns(**columns)

    def flag(self, where: pl.Expr | pl.Series, cause: str, effect: str) -> None:
        """Record a flaw in the matching rows, and keep them."""
        self._record(cause, effect, self.frame.select(pl.col(LINE).filter(where)).to_series())

    def refuse(self, where: pl.Expr, cause: str) -> None:
        """Drop the matching rows, and record why."""
        self.flag(where, cause, REFUSED)
        self._keep(~where.fill_null(False))

    def clear(self, names: Iterable[str], where: pl.Expr, cause: str) -> None:
        """Empty these cells of the rows, and keep the rest."""
        self.flag(where, cause, "value left out")
        if self.frame.select(where.any()).item():
            self.set(**{name: pl.when(~where.fill_null(False)).then(pl.col(name)) for name in names})

    def remark(self, cause: str, effect: str) -> None:
        """Record something that is true of the whole file."""
        if (flaw := Flaw(cause=cause, effect=effect, count=len(self.frame))) not in self.flaws:
            self.flaws.append(flaw)

    def assume(self, what: str, value: str, why: str, flag: str) -> None:
        """Record what was taken for the file, the reason, and the flag that changes it."""
        if (taken := Assumption(what=what, value=value, why=why, flag=flag)) not in self.assumptions:
            self.assumptions.append(taken)

    @property
    def conventions(self) -> Conventions:
        """Return the conventions of the vendor's layout, which are empty for a plain table."""
        return self.raw.layout.conventions if self.raw.layout else Conventions()

    @property
    def by_convention(self) -> str:
        """Return the reason to give for an assumption that comes from the vendor's layout."""
        return f"the convention of {self.raw.layout.name if self.raw.layout else self.raw.format}"

    def texts(self, *names: str) -> None:
        """Convert these columns to text. A column that is absent is added empty."""
        for name in names:
            if not self.has(name):
                self.set(**{name: pl.lit(None, pl.String)})
                continue
            text = written(self.frame[name])
            decomposed = text.str.contains("[\u0300-\u036f]").any()
            self.set(**{name: text.str.normalize("NFC") if decomposed else text})

    def numbers(self, *names: str) -> None:
        """Convert these columns to floats.

        Each one's decimal mark comes from its own cells, or else its neighbours'.
        """
        present = [name for name in names if self.has(name)]
        own = {
            name: self.options.decimal or self.raw.implied.get("decimal") or decimal_mark([self.frame[name]])
            for name in present
        }
        votes = Counter(filter(None, own.values())).most_common()
        shared = votes[0][0] if votes and (len(votes) == 1 or votes[0][1] > votes[1][1]) else None
        for name in present:
            column = self._filled(name)
            values = parse_numbers(
                column, own[name] or shared or self.conventions.decimal or self._usual_mark(name, column)
            )
            if flaw := self._unreadable(name, column, values, "a number"):
                self.unreadable_numbers.append(flaw)
            self.set(**{name: values})
        self.set(**{name: pl.lit(None, pl.Float64) for name in names if name not in present})

    def flags(self, *names: str) -> None:
        """Convert these columns of yes and no to booleans."""
        self.texts(*names)
        self.set(**{name: pl.col(name).str.contains("(?i)^(?:1|t|y|s[ií])") for name in names})

    def days(self, name: str, into: str, earliest: date = FIRST_DAY) -> None:
        """Set the column `into` to each cell's date as written, whatever time comes with it."""
        self.set(
            **{
                into: self.times(name, earliest)["local"].dt.date()
                if self.has(name)
                else pl.lit(None, pl.Date)
            }
        )

    def distinct(self, key: list[str]) -> int:
        """Count the distinct keys by hash, in a tenth of the memory.

        A collision can only make the count too low.
        """
        return self.frame.select(key).hash_rows().sort().n_unique()

    def drop_repeats(self, columns: list[str]) -> None:
        """Keep only the last of the rows that are alike in these columns, and count the others."""
        if self.distinct(columns) < len(self.frame):
            last = self.frame.select(pl.struct(columns).is_last_distinct()).to_series()
            self.flag(~last, DUPLICATE, "dropped")
            self.frame = self.frame.filter(last)

    def keep_last(self, key: list[str], values: list[str]) -> None:
        """Keep only the last row for each key, and record the others."""
        if self.distinct(key) < len(self.frame):
            self.drop_repeats([*key, *values])
            self.refuse(
                ~pl.struct(key).is_last_distinct(), "a later line gives other values for the same thing"
            )

    def _keep(self, where: pl.Expr) -> None:
        if not self.frame.select(where.all()).item():  # filtering copies every column
            self.frame = self.frame.filter(where)

    def _filled(self, name: str) -> pl.Series:
        column = self.frame[name]
        if column.dtype == pl.String:
            empty = column.is_in(_EMPTY).fill_null(False)
            return column.set(empty, None) if empty.any() else column
        return column.fill_nan(None) if column.dtype.is_float() else column

    def _usual_mark(self, name: str, column: pl.Series) -> str:
        marked = (
            column.filter(column.str.contains(r"\d[.,]\d")) if column.dtype == pl.String else column.clear()
        )
        # Commas between cells suggest a decimal point, but not under Spanish headings.
        english = self.raw.delimiter == "," and not _SPANISH.search(" ".join(self.raw.headings))
        if len(marked) and not (english or self.raw.from_json) and not self._plain_csv(marked):
            cause = Phrase(
                "{number} in {column} could have a decimal or a thousands mark",
                number=repr(marked[0]),
                column=repr(self.heading(name)),
            )
            raise unclear("ambiguous_numbers", cause, "Pass --decimal . or --decimal ,", "decimal")
        return "."

    def _plain_csv(self, numbers: pl.Series) -> bool:
        """Return whether commas separate the cells and no number has one."""
        commas = (
            self.frame[n].str.contains(r"^[^a-zA-Z]*\d,\d").any()
            for n in self.places
            if self.frame[n].dtype == pl.String
        )
        return self.raw.delimiter == "," and not numbers.str.contains(",").any() and not any(commas)

    def times(self, name: str, earliest: date = FIRST_DAY) -> pl.DataFrame:
        """Return the column as `parse_times` does, and record the cells that are not dates."""
        column = self._filled(name)
        local = pl.col("local")
        try:
            times = parse_times(column, self.options.date_order)
        except CitedeskError:  # the file's other dates may settle it
            together = pl.concat([column.cast(pl.String), *self._written_dates])
            times = parse_times(together, self.conventions.date_order).head(len(column))
        times = times.with_columns(
            pl.when(local.dt.date().is_between(earliest, LAST_DAY, closed="none")).then(local)
        )
        self._unreadable(name, column, times["local"], "a date")
        return times

    def _unreadable(self, name: str, cells: pl.Series, values: pl.Series, expected: str) -> Flaw | None:
        """Record and return the flaw of the filled cells that gave no value, if there are any."""
        bad = cells.is_not_null() & values.is_null()
        if not bad.any():
            return None
        example = str(cells.filter(bad)[0])[:40]
        self.flag(bad, f"{example!r} in {self.heading(name)!r} is not {expected}", "read as empty")
        return self.flaws[-1]

    def _record(self, cause: str, effect: str, lines: pl.Series) -> None:
        if len(lines):
            lines = lines.unique().sort()
            self.flaws.append(
                Flaw(cause=cause, effect=effect, count=len(lines), lines=lines[:_LINES_KEPT].to_list())
            )


def _tidy(cells: pl.Series) -> pl.Series:
    if cells.str.contains(r"^\s|\s$|^$|\x00").any():
        return cells.str.replace_all("\x00", "", literal=True).str.strip_chars().replace("", None)
    return cells
