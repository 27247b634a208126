"""This module has the desk write notes on a digest's most pressing stocks, under the digest's one budget."""

import asyncio
from collections.abc import Sequence
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.flows.analyze import AnalyzeFlow
from citedesk.flows.history import History
from citedesk.records.digest import Digest, DigestNote
from citedesk.records.evidence import Evidence
from citedesk.records.runs import Analysis, Failure, OnProgress
from citedesk.runtime.context import Runtime
from citedesk.runtime.evidence import evidence_for_each
from citedesk.runtime.models import ModelPool
from citedesk.runtime.run import Run
from citedesk.settings.models import Caps
from citedesk.settings.workspace import TRANSPORT


class DigestNotes(AnalyzeFlow):
    """Each note is an ordinary decision. It names its digest, so that a resumed digest finds it again."""

    def __init__(self, runtime: Runtime, run: Run) -> None:
        super().__init__(runtime)
        self._run = run
        self.in_strict_order = run.models.settings.caps != Caps()

    async def terms_for(
        self, models: ModelPool, stocks: Sequence[Evidence], *, with_saved_rule: bool = True
    ) -> list[dict[str, Any]]:
        mark = {"for_digest": {"run_id": self._run.id}}
        all_terms = await super().terms_for(models, stocks, with_saved_rule=with_saved_rule)
        return [terms | mark for terms in all_terms]

    async def for_most_pressing(
        self, digest: Digest, count: int, on_progress: OnProgress | None, *, retry: bool = False
    ) -> list[DigestNote]:
        """Finish the notes that were begun, and write the rest. With `retry`, capped and failed ones go on too."""
        tickers = [stock.ticker for stock in digest.stocks[:count]]
        begun = self.runtime.journal.recall.notes_for_digest(self._run.id, digest.as_of)
        notes = {}
        for ticker in tickers:
            if ticker in begun:
                notes[ticker] = await self._finish(ticker, begun[ticker], on_progress, retry=retry)

        models, rest = self._run.models.charged_to(self._run.id), [one for one in tickers if one not in begun]
        gathered = await asyncio.to_thread(
            lambda: list(evidence_for_each(self.runtime.present(), rest, digest.cutoff, models.settings))
        )
        ready = {}
        for ticker, item in zip(rest, gathered, strict=True):
            if isinstance(item, Evidence):
                ready[ticker] = item
            else:
                notes[ticker] = _refused(ticker, item)
        if ready:
            has_rule = digest.saved_rule is not None  # a damaged one must stop no note
            results = await self.decide_each(
                models, list(ready.values()), on_progress, with_saved_rule=has_rule
            )
            notes |= {ticker: _summary(result) for ticker, result in zip(ready, results, strict=True)}
        return [notes[ticker] for ticker in tickers]

    async def _finish(
        self, ticker: str, run_id: str, on_progress: OnProgress | None, *, retry: bool
    ) -> DigestNote:
        history = History(self.runtime)
        try:
            if history.summary(run_id).outcome in (None, "stopped") or retry:
                transport = self._run.models.settings.model_dump(include=set(TRANSPORT))
                return _summary(await history.resume(run_id, transport, on_progress))
            return _summary(history.result(run_id))
        except CitedeskError as error:
            return _refused(ticker, error, run_id)


def _refused(ticker: str, error: CitedeskError, run_id: str | None = None) -> DigestNote:
    failure = Failure(code=error.code, message=error.message)
    return DigestNote(ticker=ticker, outcome="error", run_id=run_id, error=failure)


def _summary(result: Analysis) -> DigestNote:
    """Digests are sent to people, so nothing that a note says is given until it is published."""
    note = DigestNote(ticker=result.ticker, outcome=result.outcome, run_id=result.run_id)
    if result.outcome in ("awaiting_review", "rejected"):
        return note
    if result.outcome != "published":
        failure = result.error or Failure(code=result.outcome, message=result.reason or result.outcome)
        return note.model_copy(update={"error": failure})
    headline = result.note.headline if result.note else []
    published = {
        "action": result.decision.action if result.decision else None,
        "headline": "".join(span.text for span in headline if not span.is_citation).strip() or None,
        "report_path": result.files.get("markdown"),
    }
    return note.model_copy(update=published)
