"""This module gathers the sources' answers for one ticker and one kind of data, and reports them."""

from dataclasses import dataclass, field

from citedesk.ingest.answers import Answer
from citedesk.ingest.fetched_spans import Span
from citedesk.records.imports import FetchResult, Missing


@dataclass
class Outcome:
    """This holds what the sources gave for one ticker and one kind of data."""

    ticker: str
    kind: str
    answers: list[Answer] = field(default_factory=list)
    source: str | None = None
    failures: list[str] = field(default_factory=list)
    is_optional: bool = True
    """Nothing failed that the command cannot do without."""
    is_answered: bool = False
    """A source gave rows inside the span, and did not fail."""
    unset_keys: list[str] = field(default_factory=list)
    """These environment variables were unset, which kept a source out."""
    spans: dict[str, Span] = field(default_factory=dict)
    """These spans were answered in full."""

    def report(self, result: FetchResult, *, asked_by_name: bool) -> None:
        """Enter in the result which source answered, or why none did."""
        if self.source and (self.is_answered or not self.failures):
            result.sources.setdefault(self.ticker, {})[self.kind] = self.source
        elif self.failures:
            result.missing.append(self._missing("; ".join(self.failures), failed=not self.is_optional))
        elif self.unset_keys:
            missing = self._missing(f"needs {' or '.join(self.unset_keys)}")
            result.missing.append(missing.model_copy(update={"needs": self.unset_keys}))
        elif self.kind != "feeds" and (asked_by_name or self.answers):
            result.missing.append(self._missing(f"no chosen source has for {self.ticker}"))
        notes = [remark for answer in self.answers for remark in answer.remarks]
        for answer in self.answers:
            notes += [flaw.in_words for one in answer.staging.reports if one.rows for flaw in one.flaws]
        if self.is_answered:  # these were asked only to fill what a capped feed had left
            notes += self.failures
        result.notes.extend(f"{self.ticker} {self.kind}: {note}" for note in dict.fromkeys(notes))

    def _missing(self, reason: str, *, failed: bool = False) -> Missing:
        optional = bool(self.failures) and not failed
        return Missing(ticker=self.ticker, kind=self.kind, reason=reason, failed=failed, optional=optional)
