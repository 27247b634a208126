"""This module imports the documents among the user's files."""

import re
from collections.abc import Callable, Collection, Mapping
from datetime import date, datetime
from functools import cached_property
from pathlib import Path

import polars as pl

from citedesk.documents.reading import MAX_BYTES
from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.ingest.documents.descriptions import (
    INDEX,
    Description,
    from_options,
    is_index,
    placed,
    read_index,
)
from citedesk.ingest.documents.identifying import (
    IndexEntry,
    accepted_at,
    day_of_call,
    entry_by_name,
    entry_by_period,
)
from citedesk.ingest.documents.recognising import is_document
from citedesk.ingest.documents.staging import Origin, ReadDocument
from citedesk.ingest.formats import read_bytes
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.questions import files_refused, unclear
from citedesk.ingest.staging import Staging
from citedesk.ingest.vendors.context import ImportContext
from citedesk.market.schema import FILINGS, PRICES
from citedesk.market.store import Snapshot
from citedesk.records.imports import Assumption

_PAGE_SUFFIXES = (".html", ".htm")
_IN_AN_INDEX = f"or list it in its folder's {INDEX} (file,ticker,form,filed)"


class DocumentFiles:
    """This picks out an import's documents. They are read after its tables, which may date or name them."""

    def __init__(
        self,
        snapshot: Snapshot,
        options_of: Callable[[Path], ImportOptions],
        staging: Staging,
        context: ImportContext,
    ) -> None:
        self._snapshot, self._staging, self._context = snapshot, staging, context
        self._options_of = options_of
        self._listed: dict[Path, Description] = {}
        self.notes: list[str] = []

    def read_indexes(self, files: Mapping[Path, bool]) -> set[Path]:
        """Read the indexes that describe these files, and return those that are among them.

        `files` says of each whether the user named it. The index beside a named document is read too.
        """
        among = {file for file in files if is_index(file)}
        beside = {file.with_name(INDEX) for file, named in files.items() if named and self.includes(file)}
        present = {file.absolute() for file in files}
        for index in sorted(among | set(filter(is_index, beside))):
            try:
                listed = read_index(index, self._options_of(index))
            except CitedeskError as error:
                raise files_refused([(index, error)]) from error
            self._listed |= listed
            absent = [file.name for file in listed if file not in present]
            if index in among and absent:
                names = ", ".join(absent[:5]) + (" and more" if len(absent) > 5 else "")
                self.notes.append(f"{index} lists files that are not among those imported: {names}.")
        return among

    def includes(self, file: Path) -> bool:
        """Say whether a file is a document. An index may list the folder's tables too."""
        if self.is_listed(file) and file.name.lower().removesuffix(".gz").endswith(".txt"):
            return True
        return is_document(file, self._options_of(file))

    def is_listed(self, file: Path) -> bool:
        """Say whether an index describes the file."""
        return file.absolute() in self._listed

    def stage(self, file: Path, *, named: bool) -> None:
        """Read a document. The flags come before the index for a file that the user `named`, and else after it."""
        options = self._options_of(file)
        given, listed = from_options(options), self._listed.get(file.absolute(), Description())
        if not named and given.symbol and listed.symbol not in (None, given.symbol):
            raise CitedeskError("other_ticker", f"it is {listed.symbol}'s, and --ticker asks for another.")
        said = given.filled_from(listed) if named else listed.filled_from(given)
        content = read_bytes(file, MAX_BYTES)
        document = ReadDocument.of(content, file.name, said.form, options.encoding)
        # EDGAR's viewer keeps the filing itself among its parts.
        if not (named or self.is_listed(file) or document.inline) and _is_part_of_saved_page(file):
            raise CitedeskError("bad_file", "it is a part of a page that a browser saved, and no document.")
        document.stage(self._staging, self._origin(document, content, said, options), str(file))

    def _origin(
        self, document: ReadDocument, content: bytes, said: Description, options: ImportOptions
    ) -> Origin:
        symbols, why = ([said.symbol], "") if said.symbol else self._symbols_in(document, options)
        entry = self._entry(document, symbols)
        if entry and not symbols:
            symbols, why = [entry.symbol], "EDGAR's index of filings"
        filed, since = (said.filed, "") if said.filed else _date_of(document, content, entry)
        if not symbols:
            flags = "--ticker" if filed else "--ticker and --filed"
            cause = Phrase("it is a document, and nothing says whose")
            raise unclear("no_ticker", cause, f"Pass {flags}, {_IN_AN_INDEX}.", "ticker")
        if filed is None:
            fix = f"Pass --filed with the day on which it was filed or published, {_IN_AN_INDEX}."
            cause = Phrase("it is a document, and nothing says when it became known")
            raise unclear("no_date", cause, fix, "filed")
        taken = []
        if why:
            taken.append(Assumption(what="ticker", value=symbols[0], why=why, flag="--ticker"))
        if since:
            taken.append(Assumption(what="known from", value=str(filed), why=since, flag="--filed"))
        if entry:
            return Origin(symbols[0], filed, entry.accession, tuple(taken), entry.known_at)
        return Origin(symbols[0], filed, None, tuple(taken), accepted_at(content))

    def _symbols_in(self, document: ReadDocument, options: ImportOptions) -> tuple[list[str], str]:
        """Return the tickers that the document may have, those with prices first, and what gave them."""
        if inline := document.inline:
            symbols = [*inline.tickers, *self._context.tickers.get(inline.cik or 0, ())]
            if symbols:
                return sorted(symbols, key=lambda symbol: symbol not in self._priced), "the filing's cover"
        first_word = re.match(r"[A-Z\d]+(?:\.[A-Z]{1,2})?(?![^\W_])", document.name)
        symbol = placed(first_word[0], options) if first_word else None
        if symbol and symbol in self._priced and len(symbol) > 1:
            return [symbol], "the file's name"
        return [], ""

    def _entry(self, document: ReadDocument, symbols: list[str]) -> IndexEntry | None:
        found = entry_by_name(self._filings, document.name, symbols)
        if found or not document.inline:
            return found
        return entry_by_period(self._filings, symbols, document.inline.form, document.inline.period_end)

    @cached_property
    def _filings(self) -> pl.DataFrame:
        return pl.concat([FILINGS.conform(self._snapshot.frame(FILINGS)), *self._context.filings])

    @cached_property
    def _priced(self) -> Collection[str]:
        staged = (frame["symbol"].unique() for frame in self._staging.batches.get(PRICES.name, ()))
        return {*self._snapshot.first_known(PRICES), *(symbol for found in staged for symbol in found)}


def _is_part_of_saved_page(file: Path) -> bool:
    """A browser saves the frames of `Results.html` in a folder such as `Results_files`, named in its own language."""
    page = re.fullmatch(r"(.+)[_.-][^\W\d_]+", file.parent.name)
    if page is None or not file.name.lower().endswith(_PAGE_SUFFIXES):
        return False
    return any(file.parent.with_name(page[1] + suffix).is_file() for suffix in _PAGE_SUFFIXES)


def _date_of(
    document: ReadDocument, content: bytes, entry: IndexEntry | None
) -> tuple[date | datetime | None, str]:
    """Return when a document became known, and how that is known. A date in its name may be its period's end."""
    if entry:
        return entry.known_at, "EDGAR's index of filings"
    if accepted := accepted_at(content):
        return accepted, "the submission's header"
    return day_of_call(document.parsed), "the date in the transcript's title"
