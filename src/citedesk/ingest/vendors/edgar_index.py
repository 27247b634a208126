"""This module reads EDGAR's index of a company's filings, and chooses those whose text is fetched."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple
from urllib.parse import quote
from zoneinfo import ZoneInfo

import polars as pl

from citedesk.market.schema import FILINGS

_NEW_YORK = ZoneInfo("America/New_York")
_OPENS = time(6)
ANNUAL_FORMS = ("10-K", "10-K405", "10-KT", "20-F", "40-F")
_INDEXED_FORMS = ("10-", "20-F", "40-F", "8-K", "6-K")
_ANNUAL_REPORTS = 2


class Filing(NamedTuple):
    """A filing is one entry in a company's list of submissions."""

    accession: str
    form: str
    known_at: datetime
    items: str
    document: str
    period_end: date | None = None

    @property
    def is_release(self) -> bool:
        """Return whether this is an earnings release, which is item 2.02 of Form 8-K."""
        return self.form == "8-K" and "2.02" in self.items

    @property
    def day(self) -> date:
        """Return the day in New York on which it became known."""
        return self.known_at.astimezone(_NEW_YORK).date()

    @property
    def whole_submission(self) -> str:
        """Return the name of the file that holds the report and all its exhibits."""
        return f"{self.accession}.txt"

    def path(self, cik: int, name: str) -> str:
        """Return the path of one of the filing's documents on the SEC's site."""
        return f"/Archives/edgar/data/{cik}/{quote(self.accession.replace('-', ''), safe='')}/{quote(name, safe='')}"


def filings(columns: Mapping[str, list[str]]) -> list[Filing]:
    """Return the filings in a page of submissions.

    An acceptance time ends in Z, but is often New York's. Read as New York's, it is never too early.
    """
    names = ("accessionNumber", "form", "acceptanceDateTime", "filingDate", "items", "primaryDocument")
    periods = columns.get("reportDate") or [""] * len(columns["form"])
    found = []
    for accession, form, accepted, day, items, document, period in zip(
        *(columns[name] for name in names), periods, strict=True
    ):
        opening = datetime.combine(date.fromisoformat(day), _OPENS if accepted else time.max)
        local = max(datetime.fromisoformat(accepted[:19] or day), opening)
        known_at = local.replace(tzinfo=_NEW_YORK).astimezone(UTC)
        period_end = date.fromisoformat(period) if period else None
        found.append(Filing(accession, form, known_at, items or "", document, period_end))
    return found


def index_rows(found: Iterable[Filing], symbol: str) -> pl.DataFrame:
    """Return a company's reports as rows of the store's index."""
    rows = [
        filing._asdict() | {"symbol": symbol, "file": filing.document, "source": "EDGAR's submissions"}
        for filing in found
        if filing.form.startswith(_INDEXED_FORMS)
    ]
    return FILINGS.conform(pl.DataFrame(rows, infer_schema_length=None)) if rows else FILINGS.empty()


def reports_to_read(found: Sequence[Filing], until: date, start: date | None) -> list[Filing]:
    """Return the last two annual reports before a day, and the quarterly reports and releases since the first.

    With a `start`, return all of these from that day on. They come oldest first.
    """
    wanted = sorted(
        (f for f in found if f.day < until and (f.form in (*ANNUAL_FORMS, "10-Q") or f.is_release)),
        key=lambda filing: filing.known_at,
    )
    # One that was filed on the last day may have come after the close, so it is not counted among the two.
    annual = [f.day for f in wanted if f.form in ANNUAL_FORMS and f.day < until - timedelta(days=1)]
    if start is None and len(annual) >= _ANNUAL_REPORTS:
        start = annual[-_ANNUAL_REPORTS]
    return [filing for filing in wanted if start is None or filing.day >= start]
