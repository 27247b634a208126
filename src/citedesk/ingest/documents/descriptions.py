"""This module reads what the user says of documents: in a folder's `index.csv`, or with --ticker and --filed."""

import re
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.formats import opening_of, read_file
from citedesk.ingest.headers import field_of
from citedesk.ingest.moments import read_moments
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.placing import on_market
from citedesk.ingest.raw import LINE, RawTable
from citedesk.ingest.table_parser import TableParser
from citedesk.ingest.vendors.context import ImportContext
from citedesk.market.symbols import normalize
from citedesk.text.decoding import encoding_of
from citedesk.text.formatting import one_line

INDEX = "index.csv"
_FILE_HEADINGS = ("file", "filename", "file name", "file_name", "path", "document")
_FORM_HEADINGS = ("form", "type", "form type", "form_type")
_DATE_FIELDS = ("filed", "published_at", "date")
_SEC_FORM = re.compile(
    r"(?:FORM ?)?(?P<number>10|[24]0|[68])[ _–-]?(?P<letters>[KQ](?:SB|405|T)?|F)(?P<amended>[ /_-]?A)?"
)
_EXHIBIT = re.compile(r"EX(?:HIBIT)?[ _-]?(\d{1,3}(?:\.\d{1,3})?)")


class Description(NamedTuple):
    """This is what is known of a document apart from its text. Any part may be missing."""

    symbol: str | None = None
    form: str | None = None
    filed: date | datetime | None = None
    """A date means that it was known at the end of that day."""

    def filled_from(self, other: "Description") -> "Description":
        """Return this description, with whatever it lacks taken from the other."""
        return Description(self.symbol or other.symbol, self.form or other.form, self.filed or other.filed)


def from_options(options: ImportOptions) -> Description:
    """Return what --ticker, --form and --filed say."""
    filed = None
    if options.filed is not None:
        table = RawTable.of_records([{"filed": options.filed}])
        parser = TableParser("--filed", table, {"filed": 0}, options)
        read_moments(parser, "filed")
        filed = next((row["known_at"] or row["day"] for row in parser.frame.iter_rows(named=True)), None)
        if filed is None:
            fix = "Write 2025-05-09, or a time such as 2025-05-09T16:30-04:00."
            raise CitedeskError("bad_option", f"--filed {str(options.filed)[:40]!r} is not a date. {fix}")
    return Description(placed(options.ticker, options), _form(options.form), filed)


def is_index(path: Path) -> bool:
    """Say whether a file is an index of documents. A table of a stock index's prices may have the same name."""
    if path.name.lower() != INDEX or not path.is_file():
        return False
    opening = opening_of(path)
    header = opening.decode(encoding_of([opening]), errors="ignore").lower()[:200]
    return any(heading in header for heading in _FILE_HEADINGS)


def read_index(path: Path, options: ImportOptions) -> dict[Path, Description]:
    """Return the description of each file that an index lists, by its absolute path. None of them is opened."""
    table = read_file(path, {}, ImportContext(), encoding=options.encoding)[0]
    places = _places(table.headings)
    if "file" not in places:
        raise CitedeskError(
            "bad_file", "it has no column of files. Give it the header file,ticker,form,filed."
        )
    if table.malformed_lines:
        cause = f"line {table.malformed_lines[0]} has a different number of cells from the header"
        raise CitedeskError("bad_file", f"{cause}. Put quotation marks around a name that has a comma.")
    parser = TableParser(path.name, table, places, options)
    parser.texts("file", "symbol", "form")
    parser.set(written=pl.col("filed") if parser.has("filed") else pl.lit(None))
    read_moments(parser, "filed")
    described: dict[Path, Description] = {}
    for row in parser.frame.drop_nulls("file").iter_rows(named=True):
        found = Description(placed(row["symbol"], options), _form(row["form"]), row["known_at"] or row["day"])
        if row["written"] and not found.filed:
            cause = f"{row['written'][:40]!r} on line {row[LINE]} is not a date"
            raise CitedeskError("bad_file", f"{cause}. Write one such as 2025-05-09.")
        if row["symbol"] and not found.symbol:
            cause = f"{row['symbol'][:40]!r} on line {row[LINE]} is not a ticker"
            raise CitedeskError("bad_file", f"{cause}. Write one such as AAPL or BRK.B.")
        file = (path.parent / row["file"].replace("\\", "/")).absolute()
        if described.setdefault(file, found) != found:
            raise CitedeskError("bad_file", f"it describes {file.name} twice. Remove line {row[LINE]}.")
    return described


def placed(ticker: str | None, options: ImportOptions) -> str | None:
    """Return a ticker as it is stored, on the market that the user named."""
    symbol = normalize(ticker or "")
    return symbol and str(on_market(pl.Series([symbol]), options.market).item())


def _places(headings: list[str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, heading in enumerate(headings):
        field = found[0] if (found := field_of(heading)) else None
        if heading.strip().lower() in _FILE_HEADINGS:
            places.setdefault("file", place)
        elif heading.strip().lower() in _FORM_HEADINGS:
            places.setdefault("form", place)
        elif field == "symbol" or field in _DATE_FIELDS:
            places.setdefault(field, place)
    dates = [places.pop(field) for field in _DATE_FIELDS if field in places]
    return places | {"filed": dates[0]} if dates else places


def _form(written: str | None) -> str | None:
    """SEC forms have a digit and are in capitals. Other kinds, such as `transcript`, are in small letters."""
    name = one_line(written or "")[:40]
    if form := _SEC_FORM.fullmatch(name.upper()):
        return f"{form['number']}-{form['letters']}" + ("/A" if form["amended"] else "")
    if exhibit := _EXHIBIT.fullmatch(name.upper()):
        return f"EX-{exhibit[1]}"
    if any(map(str.isdigit, name)):
        return name.upper()
    return name.lower() or None
