"""`Workspace.runs` looks at past runs, finishes them, and puts them to the test."""

import builtins
import os
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Unpack

from citedesk.flows import overviews
from citedesk.flows.history import History
from citedesk.flows.registry import FLOWS
from citedesk.flows.week import Week
from citedesk.market.cutoff import When
from citedesk.records.history import Result, Resumed, Reviewed, WeekByDay, WeekOfDecisions
from citedesk.records.journal import Call, Entry, RunRecord, RunSummary, Total
from citedesk.records.overviews import Ruling, RunOverview
from citedesk.records.portfolio import TrackRecord
from citedesk.records.proofs import Replay, Verification
from citedesk.records.runs import OnProgress
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.context import Runtime
from citedesk.workspace.keywords import ResumeKeywords, ScoreKeywords, warns_of_unused_settings


class Runs:
    """These are a workspace's runs. A run is named by its id, an unambiguous start of it, or `last`."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._history = runtime, History(runtime)

    def __repr__(self) -> str:
        return f"Runs({str(self._runtime.path)!r})"

    # Looking

    @property
    def kinds(self) -> Sequence[str]:
        """Return every kind of run that there can be."""
        return tuple(FLOWS)

    def list(
        self,
        *,
        limit: int = 20,
        ticker: str | None = None,
        outcome: str | None = None,
        kind: str | None = None,
        before: datetime | None = None,
        until: date | None = None,
    ) -> builtins.list[RunSummary]:
        """List runs, newest first.

        Args:
            limit: The most to return.
            ticker: Only this stock's.
            outcome: Only those that ended this way, such as `capped`.
            kind: Only those of this kind, such as `analyze`.
            before: Only those started earlier. For the next page, pass the last one's `started_at`.
            until: Only those whose as-of date is this day or earlier. A run with none counts from its start.

        Example:
            for run in workspace.runs.list(ticker="AAPL"):
                print(run.run_id, run.outcome, run.usage.cost_usd)
        """
        return self._history.listed(limit, ticker, outcome, kind, before, until)

    def any_after(self, day: date) -> bool:
        """Say whether `list` leaves any run out when `until` is this day.

        Args:
            day: The last as-of date.

        Example:
            print(workspace.runs.any_after(workspace.last_price_day))
        """
        return self._runtime.journal.has_runs_after(day)

    def overviews(self, runs: Sequence[RunSummary]) -> dict[str, RunOverview]:
        """Return, by id, what tells each run from the others: a headline, a proposal's totals or a verdict.

        Args:
            runs: Runs from `list` or `waiting`.

        Example:
            for overview in workspace.runs.overviews(workspace.runs.list()).values():
                print(overview.company, overview.headline)
        """
        return overviews.overviews(self._runtime, runs)

    def summary(self, run: str) -> RunSummary:
        """Return what `list` shows of one run.

        Args:
            run: The run.

        Example:
            print(workspace.runs.summary("last").run_id)
        """
        return self._history.summary(run)

    def get(self, run: str, *, calls: bool = True) -> RunRecord:
        """Return all that the journal holds of a run: its settings, evidence, prompts, replies and checks.

        Args:
            run: The run.
            calls: Whether to include the prompts and replies, of which a backtest can have very many.

        Example:
            print([event.kind for event in workspace.runs.get("last").events])
        """
        return self._runtime.journal.record(run, calls=calls)

    def result(self, run: str | RunRecord) -> Result:
        """Return a finished run's result, as the record that its method gave.

        Args:
            run: The run, or what `get` gave for it, which saves reading it again.

        Example:
            print(workspace.runs.result("last").outcome)
        """
        result: Result = self._history.result(run)
        return result

    def calls(self, run: str, *, skip: int = 0, limit: int = 50) -> builtins.list[Call]:
        """Return a page of a run's model calls, oldest first.

        Args:
            run: The run.
            skip: How many calls come before the page.
            limit: The most to return.

        Example:
            print([call.step for call in workspace.runs.calls("last")])
        """
        return self._history.calls(run, skip, limit)

    def audit(self, *, limit: int = 100, before: datetime | None = None) -> builtins.list[Entry]:
        """Return the audit entries of every run, newest first.

        Args:
            limit: The most to return.
            before: Only earlier entries.

        Example:
            print(workspace.runs.audit(limit=5))
        """
        return self._runtime.journal.audit.latest(limit, before)

    def totals(self) -> Sequence[Total]:
        """Return calls, tokens and cost by day, line and model.

        Example:
            print(sum(total.usage.calls for total in workspace.runs.totals()))
        """
        return self._runtime.journal.spending.totals()

    def week(self, day: date | None = None, *, until: date | None = None) -> WeekOfDecisions:
        """Rank each stock's newest decision in one week.

        Args:
            day: Any day of the week. The default is `until`, or else the latest week that has a decision.
            until: Decisions as of a later date are left out.

        Example:
            print([(run.ticker, run.rating) for run in workspace.runs.week().runs])
        """
        return Week(self._runtime, day, until).newest()

    def week_by_day(
        self, day: date | None = None, *, until: date | None = None, skip: int = 0, limit: int = 50
    ) -> WeekByDay:
        """Rank one week's decisions date by date, so that Monday's are not mixed with Friday's.

        Args:
            day: Any day of the week. The default is `until`, or else the latest week that has a decision.
            until: Decisions as of a later date are left out.
            skip: How many of each date's decisions come before the page.
            limit: The most to return for each date.

        Example:
            print([(one.day, one.total) for one in workspace.runs.week_by_day().days])
        """
        return Week(self._runtime, day, until).by_day(skip, limit)

    # Finishing

    def waiting(self, *, limit: int = 50, before: datetime | None = None) -> builtins.list[RunSummary]:
        """List the reports, proposals and handoffs that wait for a person.

        Args:
            limit: The most reports and proposals to return, and the most handoffs.
            before: Only those started earlier.

        Example:
            print(workspace.runs.waiting())
        """
        return self._history.waiting(limit, before)

    def decided(self, *, limit: int = 50, before: datetime | None = None) -> builtins.list[Ruling]:
        """List who decided what, newest first: reports, proposals, handoffs and the app's tool calls.

        Args:
            limit: The most to return.
            before: Only earlier ones. For the next page, pass the last one's `at`.

        Example:
            print([(ruling.by, ruling.verdict) for ruling in workspace.runs.decided()])
        """
        return overviews.rulings(self._runtime, limit, before)

    def count_waiting(self, *, limit: int = 100) -> int:
        """Count the runs that wait for a person.

        Args:
            limit: Counting stops here.

        Example:
            print(workspace.runs.count_waiting())
        """
        return self._runtime.journal.count_waiting(limit)

    def approve(self, run: str, *, by: str | None = None, reason: str | None = None) -> Reviewed:
        """Publish a report, approve a proposal or take a handoff.

        Args:
            run: The run that waits.
            by: Who decides. The default is the name of this account.
            reason: Why.

        Example:
            held = workspace.analyze("AAPL", "2025-05-09", review=True)
            print(workspace.runs.approve(held.run_id, by="Ana").files)
        """
        result: Reviewed = self._history.answer(run, approved=True, by=by, reason=reason)
        return result

    def reject(self, run: str, *, by: str | None = None, reason: str | None = None) -> Reviewed:
        """End a run that waits for a person, and publish nothing.

        Args:
            run: The run that waits.
            by: Who decides. The default is the name of this account.
            reason: Why.

        Example:
            held = workspace.analyze("AAPL", "2025-05-09", review=True)
            workspace.runs.reject(held.run_id, by="Ana", reason="It misses the lawsuit.")
        """
        result: Reviewed = self._history.answer(run, approved=False, by=by, reason=reason)
        return result

    def resumable(self, run: str) -> bool:
        """Say whether a run stopped short, and is of a kind that `resume` can finish.

        Args:
            run: The run.

        Example:
            print(workspace.runs.resumable("last"))
        """
        return self._history.resumable(run)

    def resume(
        self,
        run: str,
        *,
        on_progress: OnProgress | None = None,
        detach: bool = False,
        **settings: Unpack[ResumeKeywords],
    ) -> Resumed:
        """Finish a killed, capped or failed run under its recorded settings, repeating no finished call.

        Caps count what was already spent. The lower of the run's own and the workspace's holds, unless you
        give a new one here.

        Args:
            run: The run.
            on_progress: Is called whenever a role starts, is sent back or finishes.
            detach: If a backtest has a batch out, raise `BatchWaiting` in place of waiting for it.
            **settings: New caps, or another address. A setting that would change what is written, such as the
                model, starts a new run instead.

        Example:
            capped = workspace.analyze("AAPL", "2025-05-09", model=MODEL, max_calls=5)
            print(workspace.runs.resume(capped.run_id, max_calls=30).outcome)
        """
        return wait_for(self.resume_async(run, on_progress=on_progress, detach=detach, **settings))

    async def resume_async(
        self,
        run: str,
        *,
        on_progress: OnProgress | None = None,
        detach: bool = False,
        **settings: Unpack[ResumeKeywords],
    ) -> Resumed:
        """Do what `resume` does, without blocking the event loop."""
        result: Resumed = await self._history.resume(run, {**settings, "detach": detach or None}, on_progress)
        return result

    # Exporting and testing

    def export(self, run: str, path: str | os.PathLike[str] | None = None) -> Path:
        """Write a run as one JSON file, which `verify` and `replay` take. An approved proposal gives its trades.

        For a decision or a brief, a path that ends in `.pdf`, `.html` or `.md` gives the report, and one that
        ends in `.xlsx` or `.csv` gives its tables. Each shows the review status.

        Args:
            run: The run.
            path: The default is the run's id, with `.json`, or `.csv` for a proposal. A proposal is written as
                JSON only if the path says so.

        Example:
            print(workspace.runs.export("last", "run.json"))
        """
        return self._history.export(run, path)

    def exported(self, run: str, format: str = "json") -> bytes:
        """Return what `export` would write.

        Args:
            run: The run.
            format: `json`; for a proposal also `csv`; for a decision or a brief also `pdf`, `html`, `md`, `xlsx`
                or `csv`.

        Example:
            print(len(workspace.runs.exported("last")))
        """
        return self._history.exported(run, format)

    def verify(self, run: str | os.PathLike[str]) -> Verification:
        """Check every figure of a run again, and that nothing in it has been changed. It works offline.

        Args:
            run: A run, or a file from `export`.

        Example:
            print(workspace.runs.verify("last").problems)
        """
        return self._history.verify(run)

    def replay(self, run: str | os.PathLike[str]) -> Replay:
        """Go through a decision or a brief again from its recorded replies, with no model and no key.

        Args:
            run: A run, or a file from `export`.

        Example:
            print(workspace.runs.replay("last").identical)
        """
        return wait_for(self._history.replay(run))

    # The track record

    @warns_of_unused_settings
    def score(
        self,
        as_of: When = None,
        *,
        reflect: bool = False,
        again: bool = False,
        **settings: Unpack[ScoreKeywords],
    ) -> TrackRecord:
        """Score the decisions whose horizon has passed, and keep their outcomes for the fund manager's memory.

        Args:
            as_of: Only prices known by then are used.
            reflect: Whether a model writes a short checked reflection on each outcome.
            again: Whether to redo the old scores, after correcting prices.
            **settings: The benchmark, and the model's settings.

        Example:
            print(workspace.runs.score().hindsight)
        """
        return wait_for(self.score_async(as_of, reflect=reflect, again=again, **settings))

    @warns_of_unused_settings
    async def score_async(
        self,
        as_of: When = None,
        *,
        reflect: bool = False,
        again: bool = False,
        **settings: Unpack[ScoreKeywords],
    ) -> TrackRecord:
        """Do what `score` does, without blocking the event loop."""
        from citedesk.flows.scoring import score

        return await score(self._runtime, as_of, settings, reflect=reflect, again=again)

    def track_record(self, as_of: When = None) -> TrackRecord:
        """Return the track record as it was last scored, and change nothing.

        Args:
            as_of: Only decisions whose horizon had ended by then are counted.

        Example:
            print(workspace.runs.track_record().live)
        """
        from citedesk.flows.scoring import last_scored

        return last_scored(self._runtime, as_of)
