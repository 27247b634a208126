"""`Workspace.runs`: looking at past runs, finishing them, and putting them to the test."""

import asyncio
import json
import os
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from citedesk.errors import CitedeskError
from citedesk.market.cutoff import When
from citedesk.market.symbols import normalize
from citedesk.records.evidence import Evidence
from citedesk.records.journal import RunRecord, RunSummary, Total
from citedesk.records.proofs import Replay, Verification
from citedesk.records.runs import Progress, Research
from citedesk.settings.signals import SignalOptions
from citedesk.workspace.blocking import wait_for
from citedesk.workspace.home import Home
from citedesk.workspace.settings import TRANSPORT, Overrides, Settings

if TYPE_CHECKING:
    from citedesk.records.lab import Backtest
    from citedesk.records.lines import Chat
    from citedesk.records.portfolio import Proposal, TrackRecord


class Runs:
    """A run is named by its id, an unambiguous start of it, or `last`. A result is an `Analysis` or a `Brief`."""

    def __init__(self, home: Home) -> None:
        self._runtime = home

    def list(
        self,
        *,
        limit: int = 20,
        ticker: str | None = None,
        outcome: str | None = None,
        kind: str | None = None,
        before: datetime | None = None,
    ) -> list[RunSummary]:
        """Newest first. For the next page, pass the last one's `started_at` as `before`."""
        symbol = ticker and (normalize(ticker) or ticker)
        return self._runtime.journal.runs(limit, before=before, ticker=symbol, outcome=outcome, kind=kind)

    def get(self, run: str) -> RunRecord:
        """Its settings, evidence, prompts, replies, checks and usage."""
        return self._runtime.journal.record(run)

    def totals(self) -> Sequence[Total]:
        """Calls, tokens and cost by day, line and model."""
        return self._runtime.journal.spending.totals()

    def approve(
        self, run: str, *, by: str | None = None, reason: str | None = None
    ) -> "Research | Proposal | Chat":
        """Publish a report, approve a proposal or take a handoff. `by` defaults to the name of this account."""
        from citedesk.workspace.publishing import decide

        return decide(self._runtime, run, approved=True, by=by, reason=reason)

    def reject(
        self, run: str, *, by: str | None = None, reason: str | None = None
    ) -> "Research | Proposal | Chat":
        from citedesk.workspace.publishing import decide

        return decide(self._runtime, run, approved=False, by=by, reason=reason)

    def export(self, run: str, path: str | os.PathLike[str] | None = None) -> Path:
        """Write a run as one JSON file, by default `RUN_ID.json`, which `verify` and `replay` take.

        A proposal has to be approved, and gives its trades: as JSON if the path says so, and otherwise as CSV.
        """
        record = self.get(run)
        target = Path(path or f"{record.run_id}.{'csv' if record.kind == 'proposal' else 'json'}")
        if record.kind == "proposal":
            from citedesk.workspace.proposals import exported

            target.write_bytes(exported(record, target.suffix.lower().lstrip(".")))
        else:
            target.write_bytes(json.dumps(record.to_json(), indent=1, ensure_ascii=False).encode())
        return target

    def score(
        self, as_of: When = None, *, reflect: bool = False, again: bool = False, **settings: Unpack[Overrides]
    ) -> "TrackRecord":
        """Score the decisions whose horizon has passed, and keep their outcomes for the fund manager's memory.

        With `reflect`, a model writes a short checked reflection on each. `again` redoes the old scores.
        """
        from citedesk.workspace.scoring import score

        return score(
            self._runtime, as_of, self._runtime.settings.overridden(settings), reflect=reflect, again=again
        )

    def verify(self, run: str | os.PathLike[str]) -> Verification:
        """Recheck every figure of a run or an exported file, and that nothing in it has been changed."""
        from citedesk.workspace.verifying import verify

        return verify(self._open(run), None if Path(run).is_file() else self._runtime.path / "reports")

    def replay(self, run: str | os.PathLike[str]) -> Replay:
        """Go through a run or an exported file again from its recorded replies, with no model and no key."""
        from citedesk.workspace.verifying import replay

        return wait_for(replay(self._open(run)))

    def resume(
        self,
        run: str,
        *,
        on_progress: Callable[[Progress], None] | None = None,
        **settings: Unpack[Overrides],
    ) -> "Research | Backtest":
        """Finish a killed, capped or failed run under its recorded settings, repeating no finished call.

        Caps given here replace the old ones, and count what was already spent. A setting that would change
        what is written, such as the model, starts a new run instead.
        """
        if (found := self._runtime.journal.summary(run)).kind == "backtest":
            from citedesk.workspace.backtests import resume_backtest

            record = self._runtime.journal.record(found.run_id, calls=False)
            return resume_backtest(self._runtime, record, settings)  # in this thread, where Ctrl-C reaches it
        return wait_for(self.resume_async(run, on_progress=on_progress, **settings))

    async def resume_async(
        self,
        run: str,
        *,
        on_progress: Callable[[Progress], None] | None = None,
        **settings: Unpack[Overrides],
    ) -> "Research | Backtest":
        from citedesk.journal import new_run_id
        from citedesk.workspace.flows import carry_on
        from citedesk.workspace.job import open_job
        from citedesk.workspace.publishing import KINDS, stored_result

        journal = self._runtime.journal
        if (found := journal.summary(run)).kind == "backtest":
            return await asyncio.to_thread(self.resume, run, **settings)
        with journal.claim(run_id := found.run_id):
            record = journal.record(run_id)
            if record.kind not in KINDS:
                raise CitedeskError(
                    "not_resumable", f"Run {run_id} is a {record.kind}. Give the command again instead."
                )
            before = Settings.model_validate(record.settings)
            after = before.overridden(settings)
            changed = {name for name, value in after if value != getattr(before, name)} - TRANSPORT
            if not changed and record.outcome not in (None, "capped", "error"):
                return stored_result(record)
            if not changed and after.max_cost is not None and record.usage.cost_usd is None:
                raise CitedeskError(
                    "unknown_price", "The cost of its calls so far is unknown. Cap it with --max-calls."
                )
            evidence = Evidence.model_validate(record.documents["evidence"])
            if changed & {*SignalOptions.model_fields, "horizon"} and record.kind == "analyze":
                held = {key: fact for key, fact in evidence.facts.items() if key.startswith("position_")}
                evidence = self._runtime.evidence(evidence.ticker, evidence.cutoff, after)
                evidence = evidence.model_copy(update={"facts": evidence.facts | held})
            async with open_job(self._runtime, after, on_progress) as job:
                if not changed:
                    journal.spending.set_caps(run_id, settings.get("max_calls"), settings.get("max_cost"))
                    journal.reopen(run_id, after.recorded())
                    return await carry_on(job, record.kind, run_id, evidence)
                with journal.claim(fresh := new_run_id()):
                    job.start_desk(fresh, record.kind, evidence)
                    return await carry_on(job, record.kind, fresh, evidence)

    def _open(self, run: str | os.PathLike[str]) -> RunRecord:
        from citedesk.workspace.verifying import read_export

        return read_export(Path(run)) if Path(run).is_file() else self.get(str(run))
