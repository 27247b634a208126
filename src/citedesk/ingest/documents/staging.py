"""This module reads one document, and adds it to an import with the statements that it tags."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

import polars as pl

from citedesk.documents.html import parse_html
from citedesk.documents.parsed import ParsedDocument
from citedesk.documents.reading import read_document
from citedesk.i18n import Phrase
from citedesk.ingest.documents.identifying import NEW_YORK, earliest_possible_day
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.questions import unclear
from citedesk.ingest.staging import Staging, source_name
from citedesk.ingest.vendors.inline_xbrl import InlineFiling, read_inline
from citedesk.market.document_texts import PASSAGE_COLUMNS, pack_text
from citedesk.market.schema import DOCUMENTS
from citedesk.records.imports import Assumption, FileReport, Flaw

_PREVIEWED, _PREVIEW_LENGTH = 3, 80


class Origin(NamedTuple):
    """This says whose a document is, and since when it has been known."""

    symbol: str
    filed: date | datetime
    accession: str | None = None
    assumptions: tuple[Assumption, ...] = ()
    accepted: datetime | None = None
    """This is when EDGAR accepted the filing, if its index or the submission's header says."""

    @property
    def day(self) -> date:
        """Return the day on which it was filed."""
        return self.filed.date() if isinstance(self.filed, datetime) else self.filed


@dataclass(frozen=True)
class ReadDocument:
    """This is a document's text, and what its inline XBRL says if it has any."""

    name: str
    parsed: ParsedDocument
    inline: InlineFiling | None

    @classmethod
    def of(cls, content: bytes, name: str, form: str | None, encoding: str | None = None) -> "ReadDocument":
        """Read a file's bytes."""
        parsed = read_document(content, name, form=form, encoding=encoding)
        inline = read_inline(parse_html(parsed.tagged_html)) if parsed.tagged_html else None
        return cls(name, parsed, inline)

    def stage(self, staging: Staging, origin: Origin, path: str | None = None) -> None:
        """Add the document's row, its passages and its tagged figures."""
        if origin.day > datetime.now(UTC).date() + timedelta(days=1):
            cause = Phrase("its date, {day}, is still to come", day=origin.day)
            raise unclear("bad_option", cause, "Give its date with --filed.", "filed")
        # The figures go first, since they can show that the date is wrong.
        figures = Staging()
        for table in self.inline.tables(origin.symbol, origin.filed) if self.inline else ():
            figures.add(table, self.name, ImportOptions(ticker=origin.symbol))
        for name, frames in figures.batches.items():
            staging.batches[name] += frames
        text_id, packed = pack_text(pl.DataFrame(self.parsed.passages, PASSAGE_COLUMNS, orient="row"))
        staging.texts[text_id] = packed
        staging.batches[DOCUMENTS.name].append(self._row(text_id, origin))
        staging.reports.append(self._report(origin, figures, path or self.name))

    def _row(self, text_id: str, origin: Origin) -> pl.DataFrame:
        row = {
            "symbol": origin.symbol,
            "text_id": text_id,
            "form": self.parsed.form,
            "title": self.parsed.title,
            "period_end": self.inline.period_end if self.inline else None,
            "passages": len(self.parsed.passages),
            "accession": origin.accession,
            "source": source_name(self.name),
        }
        if isinstance(origin.filed, datetime):
            return DOCUMENTS.conform(pl.DataFrame([row | {"known_at": origin.filed.astimezone(UTC)}]))
        return DOCUMENTS.conform(pl.DataFrame([row | {"day": origin.filed}]))

    def _report(self, origin: Origin, figures: Staging, path: str) -> FileReport:
        parsed, count = self.parsed, len(self.parsed.passages)
        flaws = [Flaw(cause=remark.removesuffix("."), effect="", count=count) for remark in parsed.remarks]
        if self.inline and self.inline.tickers and origin.symbol not in self.inline.tickers:
            cause = f"the filing gives its ticker as {' and '.join(self.inline.tickers)}"
            flaws.append(
                Flaw(cause=cause, effect=f"it is stored under {origin.symbol} all the same", count=count)
            )
        accepted = origin.accepted and origin.accepted.astimezone(NEW_YORK).date()
        if (own := accepted or earliest_possible_day(parsed)) and own > origin.day:
            effect = f"it is known from {origin.day} all the same, so import it again if that date is wrong"
            flaws.append(Flaw(cause=f"it seems to be from {own} or later", effect=effect, count=count))
        described = [parsed.format, parsed.form, f"{parsed.pages:,} pages" if parsed.pages else None]
        return FileReport(
            path=path,
            format=", ".join(filter(None, described)),
            kinds=[DOCUMENTS.name, *figures.batches],
            rows=count,
            preview=[
                {name: str(value)[:_PREVIEW_LENGTH] for name, value in passage._asdict().items() if value}
                for passage in parsed.passages[:_PREVIEWED]
            ],
            flaws=[*flaws, *(flaw for report in figures.reports for flaw in report.flaws)],
            assumptions=list(origin.assumptions),
            tickers=[origin.symbol],
            first=origin.day,
            last=origin.day,
        )
