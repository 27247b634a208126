"""This module finds the company and the date of a document that the user did not describe."""

import re
from collections.abc import Iterator, Sequence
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
_BEFORE_OWN_DATE = re.compile(
    r"(?i)(?:\bended|date of report(?: \([^()]*\))?|event reported\)?|immediate release)\W*$"
)
_AFTER_DATELINE = re.compile(r"(?i)\W{0,6}(?:PR ?Newswire|Globe Newswire|Business Wire|Access ?wire)")
_COVER_PASSAGES = 4
NEW_YORK = ZoneInfo("America/New_York")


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
        return datetime.strptime(found[1].decode(), "%Y%m%d%H%M%S").replace(tzinfo=NEW_YORK)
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
    days = {
        day
        for text in opening[:3]
        for day, before, _ in _dates_in(text[:_TITLE_LENGTH])
        if not _PERIOD_END.search(before)
    }
    return days.pop() if len(days) == 1 else None


def earliest_possible_day(document: ParsedDocument) -> date | None:
    """Return the latest day that a document's opening tells of as past: its dateline, or the end of its period."""
    days = [
        day
        for passage in document.passages[:_COVER_PASSAGES]
        for day, before, after in _dates_in(passage.text)
        if _BEFORE_OWN_DATE.search(before) or _AFTER_DATELINE.match(after)
    ]
    return max(filter(None, [*days, day_of_call(document)]), default=None)


def _dates_in(text: str) -> Iterator[tuple[date, str, str]]:
    """Yield each whole date, with the text before it and after it."""
    for span in find_periods(text):
        parts = dict(span.period)
        try:
            day = date(int(parts["year"]), int(parts["month"]), int(parts["day"]))
        except (KeyError, ValueError):
            continue
        yield day, text[: span.start], text[span.end :]


def _only(entries: pl.DataFrame) -> IndexEntry | None:
    if entries["accession"].n_unique() != 1:
        return None
    return IndexEntry(*entries.select(IndexEntry._fields).row(0))
