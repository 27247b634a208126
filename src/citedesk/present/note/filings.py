"""This module names the files and filings behind a note's figures as a reader would, with their pages at the SEC."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from citedesk.i18n import Phrase, translate
from citedesk.present.note.exhibit_figures import source_in_words
from citedesk.records.note import ResearchNote
from citedesk.text.formatting import format_day

SEC_FORM = r"(?:10-[KQ]T?|[68]-K|[24]0-F|EX-\d[\d.]*)(?:/A)?"
_FILING = re.compile(rf"(?P<form>{SEC_FORM})(?: (?P<accession>\d{{10}}-\d\d-\d{{6}}))?")
_FILE = re.compile(r"\S.*\.[A-Za-z]\w{1,7}")
_FILER = re.compile(r"CIK(\d{10})")
_BETWEEN_PARTS = re.compile(r", (?!less its |less last |menos los mismos )")
"""One derivation has a comma within it."""
_BETWEEN_FILES = re.compile(r"(?<=\w) and (?=\S)|, ")
_EDGAR_ZONE = ZoneInfo("America/New_York")
_ADJUSTED = " (adjusted)"


class Filing(NamedTuple):
    """A filing is one report to the SEC."""

    form: str
    day: date | None = None
    url: str | None = None

    def name(self, lang: str) -> str:
        """Return a name such as `10-Q filed 2 May 2025`."""
        if self.day is None:
            return self.form
        return translate(Phrase("{form} filed {day}", form=self.form, day=format_day(self.day, lang)), lang)


class NamedSource(NamedTuple):
    """This is a figure's source, taken apart."""

    filings: list[Filing]
    others: list[str]
    """These are the files that are no filing."""
    remarks: list[str]
    """These say how the figure was derived. A source that is no file, such as a mean of stocks, is here too."""
    files: list[str]
    """The filings were read from these files."""

    def in_words(self, lang: str) -> str:
        """Return the filings, the other files and the remarks."""
        names = [*(filing.name(lang) for filing in self.filings), *self.others, *self.remarks]
        return ", ".join(dict.fromkeys(names))


def filing_day(known_at: datetime) -> date:
    """Return a filing's day in New York. One with no time is known at that day's end, which is the next day in UTC."""
    return known_at.astimezone(_EDGAR_ZONE).date()


class Filings:
    """This knows each filing's day from the figures that were read from it alone."""

    def __init__(self, sources: Iterable[tuple[str, datetime]], lang: str) -> None:
        """`sources` gives each figure's source, and when the figure became known."""
        self._lang = lang
        self._known: dict[str, Filing] = {}
        for source, known_at in sorted(set(sources), key=lambda item: item[::-1]):
            file, _, rest = source.rpartition(", ")
            if ", " not in file and (found := _FILING.fullmatch(rest)):
                filing = _filing_in(file, found)._replace(day=filing_day(known_at))
                self._known.setdefault(found["accession"] or file, filing)

    @classmethod
    def of(cls, note: ResearchNote, lang: str | None = None) -> Self:
        """Return the filings behind a note's figures, named in its language unless another is given."""
        sources = ((one.source, one.known_at) for one in note.figures.values() if one.known_at)
        return cls(sources, lang or note.lang)

    def address_of(self, form: str, day: date) -> str | None:
        """Return the page of the filing of this form and day, if a figure was read from exactly one."""
        found = {one.url for one in self._known.values() if one.url and (one.form, one.day) == (form, day)}
        return found.pop() if len(found) == 1 else None

    def named(self, source: str) -> NamedSource:
        """Take a figure's source apart, in the note's language."""
        named = NamedSource([], [], [], [])
        parts = _parts_of(source)
        for before, part, after in zip(["", *parts], parts, [*parts[1:], ""], strict=False):
            if found := _FILING.fullmatch(part):
                named.filings.append(self._known.get(found["accession"] or before, _filing_in(before, found)))
            elif not _FILE.fullmatch(part):
                named.remarks.append(self._remark(part))
            elif _FILING.fullmatch(after):
                named.files.append(part)
            elif part in self._known:
                named.filings.append(self._known[part])
                named.files.append(part)
            elif _FILER.search(part):
                named.others.append(translate(Phrase("the SEC's company facts"), self._lang))
                named.files.append(part)
            else:
                named.others.append(part)
        return named

    def _remark(self, part: str) -> str:
        words = part
        if counted := re.fullmatch(r"mean of (\d+) stocks", part):
            words = Phrase("the equal-weighted mean of {count} stocks", count=counted[1])
        elif counted := re.fullmatch(r"ranked among (\d+) stocks", part):
            words = Phrase("ranked among {count} stocks", count=counted[1])
        elif part == "ranked against its own past":
            words = Phrase("ranked against its own past")
        elif part.endswith(_ADJUSTED):
            words = Phrase("{file} (adjusted)", file=part.removesuffix(_ADJUSTED))
        elif not part.startswith("derived as"):
            return source_in_words(part, self._lang)
        return translate(words, self._lang)


def _parts_of(source: str) -> list[str]:
    """Split a source at its commas. A part such as `with a.csv and b.csv` gives its files."""
    parts = []
    for part in filter(None, _BETWEEN_PARTS.split(source)):
        files = _BETWEEN_FILES.split(part.removeprefix("with "))
        parts += files if all(map(_FILE.fullmatch, files)) else [part]
    return parts


def _filing_in(file: str, found: re.Match[str]) -> Filing:
    """A filing's page needs the filer's number, which the name of the SEC's file of company facts has."""
    filer, accession = _FILER.search(file), found["accession"]
    if not (filer and accession):
        return Filing(found["form"])
    folder = f"https://www.sec.gov/Archives/edgar/data/{int(filer[1])}/{accession.replace('-', '')}"
    return Filing(found["form"], url=f"{folder}/{accession}-index.htm")
