"""`Workspace.runs`: looking at past runs, and finishing them."""

from collections.abc import Callable
from typing import Unpack

from citedesk.errors import CitedeskError
from citedesk.market.symbols import normalize
from citedesk.records.evidence import Evidence
from citedesk.records.journal import RunRecord, RunSummary
from citedesk.records.runs import Analysis, Progress
from citedesk.signals.options import SignalOptions
from citedesk.workspace.blocking import wait_for
from citedesk.workspace.home import Home
from citedesk.workspace.settings import Overrides, Settings

_TRANSPORT = {"base_url", "timeout", "retries", "concurrency", "max_calls", "max_cost", "prices"}
"""Settings that change how a reply is fetched and paid for, and not what it says."""


class Runs:
    """A run is named by its id, an unambiguous start of it, or `last`."""

    def __init__(self, home: Home) -> None:
        self._home = home

    def list(self, *, limit: int = 20, ticker: str | None = None) -> list[RunSummary]:
        """Newest first."""
        return self._home.journal.runs(limit=limit, ticker=ticker and (normalize(ticker) or ticker))

    def get(self, run: str) -> RunRecord:
        """Its settings, evidence, prompts, replies, checks and usage."""
        return self._home.journal.record(run)

    def resume(
        self,
        run: str,
        *,
        on_progress: Callable[[Progress], None] | None = None,
        **settings: Unpack[Overrides],
    ) -> Analysis:
        """Finish a killed, capped or failed run under its recorded settings, repeating no finished call.

        Caps given here replace the old ones, and count what was already spent. A setting that would change
        what is written, such as the model, starts a new run instead.
        """
        return wait_for(self.resume_async(run, on_progress=on_progress, **settings))

    async def resume_async(
        self,
        run: str,
        *,
        on_progress: Callable[[Progress], None] | None = None,
        **settings: Unpack[Overrides],
    ) -> Analysis:
        from citedesk.workspace.job import open_job

        journal = self._home.journal
        run_id = journal.resolve(run)
        with journal.claim(run_id):
            record = journal.record(run_id)
            if record.kind != "analyze":
                raise CitedeskError(
                    "not_resumable", f"Run {run_id} is a {record.kind}. Run it again instead."
                )
            before = Settings.model_validate(record.settings)
            after = before.overridden(settings)
            changed = {name for name, value in after if value != getattr(before, name)} - _TRANSPORT
            evidence = Evidence.model_validate(record.documents["evidence"])
            if not changed and record.outcome in ("published", "abandoned"):
                return Analysis.model_validate(record.documents["result"] | {"evidence": evidence})
            if changed & SignalOptions.model_fields.keys():
                evidence = self._home.evidence(evidence.ticker, evidence.cutoff, after)
            async with open_job(self._home, after, on_progress) as job:
                if changed:
                    return (await job.start_all([evidence]))[0]
                journal.spending.set_caps(run_id, settings.get("max_calls"), settings.get("max_cost"))
                journal.reopen(run_id, after.model_dump(mode="json"))
                return await job.carry_on(run_id, evidence)
