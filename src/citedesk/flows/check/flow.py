"""A check that has a verifier is a run, which records its text and sources and so can be verified and replayed."""

import asyncio
from datetime import date
from typing import Any

from pydantic import TypeAdapter

from citedesk.desk.version import DESK_VERSION, made_by_this_version
from citedesk.evidence.audit import Grounds
from citedesk.flows.base import Flow
from citedesk.flows.check.by_code import check_by_code
from citedesk.market.cutoff import When
from citedesk.models.judge import recorded_verifier
from citedesk.present.check_text import failures_of, summary_of
from citedesk.records.checks import Sources, TextCheck, TextOrFile
from citedesk.records.claims import CheckResult
from citedesk.records.journal import RunRecord
from citedesk.records.proofs import Replay
from citedesk.runtime.blocking import wait_for
from citedesk.settings.models import RULES
from citedesk.stops import RunStopped, ending_of

_STEP = "check"
_GROUNDS = TypeAdapter(Grounds)


class CheckFlow(Flow):
    """Code checks a text, and then any verifier reviews the sentences that code let pass."""

    kind = "check"
    result_type = TextCheck

    def blocking(
        self, text: TextOrFile, source: Sources | None, ticker: str | None, as_of: When
    ) -> TextCheck:
        """Do what `execute` does. Without a verifier, it needs no event loop."""
        if self.settings.verifier:
            return wait_for(self.execute(text, source, ticker, as_of))
        return check_by_code(self.runtime, self.settings, text, source, ticker, as_of)[0]

    async def execute(
        self, text: TextOrFile, source: Sources | None = None, ticker: str | None = None, as_of: When = None
    ) -> TextCheck:
        """Return the verdicts. If the verifier is stopped they are code's alone, and the outcome says why."""
        result, grounds = await asyncio.to_thread(
            check_by_code, self.runtime, self.settings, text, source, ticker, as_of
        )
        if not self.settings.verifier:
            return result
        documents = {
            "checked": {"text": result.text, "grounds": _GROUNDS.dump_python(grounds, mode="json")},
            "versions": {"desk": DESK_VERSION},
        }
        no_writer = self.settings.model_copy(update={"model": RULES, "quick_model": None})
        async with (
            self.runtime.open_models(no_writer) as models,
            self.runtime.run(
                self.kind,
                models,
                model=self.settings.verifier,
                documents=documents,
                ticker=result.ticker,
                as_of=result.as_of,
            ) as run,
        ):
            assert run.verifier is not None
            with run.collecting_stops():
                result = _with(result, await run.verifier.review(result.text, result, grounds.items, _STEP))
            result = result.model_copy(update={"run_id": run.id, "usage": run.usage, **run.ending.fields()})
            points = [{"text": line} for line in failures_of(result)]
            run.journal.audit.add(run.id, "note", _STEP, stance=" ".join(summary_of(result)), points=points)
            run.finish(result.model_dump(mode="json"))
        return result

    def stored_result(self, record: RunRecord) -> dict[str, Any]:
        return super().stored_result(record) | {"text": record.documents["checked"]["text"]}

    async def replay(self, record: RunRecord) -> Replay:
        """Code checks the recorded text again, and the verifier's replies are the journalled ones."""
        original, grounds = self._recorded(record)
        again, verifier, stops = _with(original, grounds.check(original.text)), recorded_verifier(record), []
        try:
            if verifier:
                again = _with(again, await verifier.review(again.text, again, grounds.items, _STEP))
        except RunStopped as stop:
            stops.append(stop.failure)
        outcome = ending_of(stops).outcome
        if outcome != original.outcome:
            again = again.model_copy(update=ending_of(stops).fields())
        return Replay.model_validate(
            {
                "run_id": record.run_id,
                "ticker": original.ticker or "",
                "as_of": original.as_of or date.fromisoformat(record.events[0].at[:10]),
                "outcome": outcome,
                "decision": None,
                "report": "\n".join([*failures_of(again), *summary_of(again)]),
                "identical": again.model_dump() == original.model_dump(),
                "changed_prompts": [_STEP] if stops and original.outcome == "published" else [],
            }
        )

    def recheck(self, record: RunRecord) -> tuple[int, list[str]]:
        if "result" not in record.documents:
            return 0, []
        try:
            result, grounds = self._recorded(record)
        except (ValueError, KeyError, TypeError):  # whatever an edit has made of it
            return 0, ["The result or its sources can no longer be read."]
        if not made_by_this_version(record.documents):  # another version has its own verdicts
            return 0, []
        recorded = {(claim.start, claim.end, claim.verdict) for claim in result.claims}
        claims = grounds.check(result.text).claims
        return len(claims), [
            f"{claim.text!r} is {claim.verdict}, which is not the recorded verdict."
            for claim in claims
            if (claim.start, claim.end, claim.verdict) not in recorded
        ]

    def _recorded(self, record: RunRecord) -> tuple[TextCheck, Grounds]:
        result = self.result(record)
        assert isinstance(result, TextCheck)
        return result, _GROUNDS.validate_python(record.documents["checked"]["grounds"])


def _with(result: TextCheck, found: CheckResult) -> TextCheck:
    return result.model_copy(
        update={"claims": found.claims, "unchecked": found.unchecked, "verifier": found.verifier}
    )
