"""This module finds the company and the date of a document that the user did not describe."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import PurePath
from typing import NamedTuple
from zoneinfo import ZoneInfo

import polars as pl

from citedesk.documents.parsed import ParsedDocument
from citedesk.text.periods import find_periods

_ACCESSION = re.compile(r"(\d{10})-?(\d\d)-?(\d{6})")
_ACCEPTED = re.compile(rb"<ACCEPTANCE-DATETIME>(\d{14})")
_PERIOD_END = re.compile(r"(?i)\b(?:end(?:ed|ing|s)?|as of|through|until|terminado el|al)\W*(?:on\W*)?$")
_TITLE_LENGTH = 400
_NEW_YORK = ZoneInfo("America/New_York")


class IndexEntry(NamedTuple):
    """This is a filing in EDGAR's index."""

    symbol: str
    accession: str
    form: str
    known_at: datetime


def entry_by_name(index: pl.DataFrame, name: str, symbols: Sequence[str]) -> IndexEntry | None:
    """Return the one filing that has this file's name, or whose accession number is in it.

    With no `symbols` it may be any company's, but a name such as `form10-k.htm` then proves nothing.
    """
    if symbols:
        index = index.filter(pl.col("symbol").is_in(list(symbols)))
    if number := _ACCESSION.search(name):
        return _only(index.filter(accession="-".join(number.groups())))
    stem = PurePath(name.lower().removesuffix(".gz")).stem
    if not re.search(r"\d{6}", stem):  # filers use such a name again every year
        return None
    return _only(index.filter(pl.col("file").str.to_lowercase().str.replace(r"\.\w+$", "") == stem))


def entry_by_period(
    index: pl.DataFrame, symbols: Sequence[str], form: str | None, period_end: date | None
) -> IndexEntry | None:
    """Return the company's one filing of this form for this period."""
    if form is None or period_end is None:
        return None
    return _only(index.filter(pl.col("symbol").is_in(list(symbols)), form=form, period_end=period_end))


def accepted_at(content: bytes) -> datetime | None:
    """Return when EDGAR accepted a whole submission, which its header says in New York's time."""
    found = _ACCEPTED.search(content[:2048])
    if not found:
        return None
    try:
        return datetime.strptime(found[1].decode(), "%Y%m%d%H%M%S").replace(tzinfo=_NEW_YORK)
    except ValueError:
        return None


def day_of_call(document: ParsedDocument) -> date | None:
    """Return the day on which a call was held, if the title of its transcript gives one date and no other."""
    if document.form != "transcript":
        return None
    opening = [document.title or ""]
    for passage in document.passages:
        if passage.speaker:
            break
        opening.append(passage.text)
    days = set()
    for text in (line[:_TITLE_LENGTH] for line in opening[:3]):
        for span in find_periods(text):
            parts = dict(span.period)
            if parts.keys() >= {"year", "month", "day"} and not _PERIOD_END.search(text[: span.start]):
                days.add((int(parts["year"]), int(parts["month"]), int(parts["day"])))
    try:
        return date(*days.pop()) if len(days) == 1 else None
    except ValueError:
        return None


def _only(entries: pl.DataFrame) -> IndexEntry | None:
    if entries["accession"].n_unique() != 1:
        return None
    return IndexEntry(*entries.select(IndexEntry._fields).row(0))
