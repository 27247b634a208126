"""This module is the job of one scheduled run: fetch, digest and notes, scoring, and delivery.

Each step records its end, and the job starts from the top after a kill, so it goes on where it was. No step's
failure keeps a message from being sent.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.flows import delivering, scoring
from citedesk.flows.digest.flow import DigestFlow
from citedesk.flows.fetch import fetch
from citedesk.flows.history import History
from citedesk.flows.jobs.running import RunningJob
from citedesk.flows.schedules import caps, telling
from citedesk.flows.schedules.ending import end_early
from citedesk.flows.schedules.period import period_start
from citedesk.flows.schedules.subject import tickers_of, watchlist_of
from citedesk.flows.schedules.timing import timing_of
from citedesk.flows.schedules.winding_up import wind_up
from citedesk.i18n import Phrase
from citedesk.journal.schedules import StoredSchedule
from citedesk.records.digest import Digest
from citedesk.records.runs import Failure
from citedesk.records.schedules import ScheduledRun
from citedesk.runtime.blocking import wait_for
from citedesk.settings.models import Caps
from citedesk.stops import JobStopped, person_stop

RETRY_WAITS = (timedelta(minutes=5), timedelta(minutes=30), timedelta(hours=2), timedelta(hours=12))
"""A failed delivery is tried again after each of these, and then given up."""
_RUNS_REMEMBERED = 50
_NO_NOTES = Phrase("No notes were written")


def run_schedule(job: RunningJob) -> None:
    """Take a scheduled run from wherever it is to its end."""
    try:
        if job.scope.stop_asked():
            wind_up(job)
        _go_on(job)
    except JobStopped:
        end_early(job.runtime.journal, job.arguments["run"], person_stop().failure)
        raise


def _go_on(job: RunningJob) -> None:
    book = job.runtime.journal.schedules
    schedule = book.schedule_of(job.arguments["run"])
    if schedule is None:
        raise CitedeskError("unknown_schedule", "Its schedule has been removed.")
    run = book.run(job.arguments["run"])
    steps = _Steps(job, schedule, run)
    if run.status == "unfinished":
        steps.research()
    if run.retry_at or not run.finished_at:
        steps.deliver()


class _Steps:
    def __init__(self, job: RunningJob, schedule: StoredSchedule, run: ScheduledRun) -> None:
        self._job, self._runtime, self._book = job, job.runtime, job.runtime.journal.schedules
        self._schedule, self._plan, self._run = schedule, schedule.plan, run
        latest = self._book.latest_runs(schedule.id, _RUNS_REMEMBERED)
        self._earlier = [other for other in latest if other.id != run.id]
        self._may_call_models = False

    def research(self) -> None:
        """Do all that comes before the delivery."""
        if self._run.cutoff is None:
            self._fetch()
        self._hold_to_caps()
        if self._run.digest is None:
            with self._job.part("digest"), self._noting_failure(Phrase("The digest could not be made")):
                self._digest()
        if self._plan.score and self._run.digest and not self._run.scored:
            with self._job.part("scoring"), self._noting_failure(Phrase("Past calls could not be scored")):
                self._score()
        self._save(status="done" if self._run.digest else "failed")

    def deliver(self) -> None:
        """Send the digest, or the message that there is none. After a failure the job waits, and tries again."""
        self._book.close_budget(self._run.id)
        finished_at = self._run.finished_at or datetime.now(UTC)
        if not self._plan.to:
            self._save(finished_at=finished_at, retry_at=None)
        else:
            with self._job.part("delivery"):
                failures, worth_retrying = self._send()
            tries, state, retry_at = self._run.delivery_tries + 1, "failed" if failures else "sent", None
            if worth_retrying and tries <= len(RETRY_WAITS):
                state, retry_at = "retrying", datetime.now(UTC) + RETRY_WAITS[tries - 1]
            self._save(
                delivery=state,
                delivery_tries=tries,
                delivery_problems=failures,
                retry_at=retry_at,
                finished_at=finished_at,
            )
        if self._run.retry_at:
            self._job.wait_until(self._run.retry_at)
        if failures := self._run.delivery_problems if self._run.digest else self._run.problems[-1:]:
            raise failures[0].as_error()

    def _fetch(self) -> None:
        """The cutoff is taken after the fetch, so that the digest sees all that was fetched."""
        started = datetime.now(UTC)
        missed_prices = self._plan.fetch
        if self._plan.fetch:
            with self._job.part("fetch"), self._noting_failure(Phrase("The fetch failed"), "fetch_failed"):
                tickers = tickers_of(self._runtime, self._plan)
                result = fetch(self._runtime, tickers, None, {}, self._report_fetch)
                self._note("problems", *telling.fetch_failures(result))
                failed = {item.ticker for item in result.missing if item.failed and item.kind == "prices"}
                missed_prices = len(failed.intersection(tickers)) > len(tickers) / 2
        cutoff = datetime.now(UTC).replace(microsecond=0)
        (next_at,) = timing_of(self._plan).upcoming(started, 1)
        with self._runtime.journal.together():
            self._book.put_off(
                self._schedule.id, next_at
            )  # a late start stands for the times that it has missed
            self._save(cutoff=cutoff, missed_prices=missed_prices)

    def _report_fetch(self, _doing: str, share: float) -> None:
        self._job.scope.before_work()
        self._job.report_share("fetch", share)

    def _hold_to_caps(self) -> None:
        """Decide whether models may be called, and cap the job's budget. Each try does this afresh."""
        is_paid = False
        with self._noting_failure(_NO_NOTES):
            is_paid = wait_for(caps.check_models(self._runtime, self._plan))
            self._may_call_models = True
        if is_paid:
            allowance = caps.allowance_for(self._runtime, self._schedule, self._run.id)
            limit = Caps(max_cost=allowance.max_cost)
            self._runtime.journal.spending.lower_caps(self._book.budget_of(self._run.id), limit)
            self._runtime = self._runtime.for_job(self._job.scope, limit)
            if allowance.set_by_month and not self._book.cost_of(self._run.id):
                self._tell_of_month(allowance.max_cost or 0.0)

    def _tell_of_month(self, left: float) -> None:
        """A month is spent once what is left would not pay for a note like the last, or has cut one short."""
        start = caps.month_start(self._plan)
        this_month = [run for run in self._earlier if run.cutoff and run.cutoff >= start]
        if left <= self._book.last_note_cost(self._schedule.id) or caps.cut_a_note_short(this_month):
            self._may_call_models = False
            self._note(
                "remarks", telling.month_spent(self._plan, caps.month_cost(self._runtime, self._schedule))
            )
        else:
            self._note("remarks", telling.month_nearly_spent(self._plan, left))

    def _digest(self) -> None:
        digest = self._digest_with_or_without_notes()
        self._job.scope.before_work()
        for note in digest.notes:
            if note.outcome == "capped":
                message = Phrase("A cap stopped the note on {ticker}.", ticker=note.ticker)
                self._note("remarks", telling.failure_of("capped", message))
            elif note.outcome == "error" and note.error:
                lead = Phrase("The note on {ticker} failed", ticker=note.ticker)
                self._note("problems", Failure.of(telling.led_by(lead, note.error.as_error())))
        self._save(digest=digest.run_id, report_path=digest.report_path)

    def _begun_digest(self) -> Digest | None:
        """Finish the latest digest that an earlier try began, unless that would call a model that is now refused."""
        begun = list(iter(lambda: self._runtime.earlier_run(DigestFlow.kind), None))
        if not begun:
            return None
        if not self._may_call_models and self._runtime.journal.summary(begun[-1]).outcome is None:
            return None
        digest: Digest = wait_for(History(self._runtime).resume(begun[-1], {}, None))
        return digest

    def _digest_with_or_without_notes(self) -> Digest:
        """If the notes, or what an earlier try left behind, keep it from being made, it is made afresh with none."""
        self._note("remarks", *telling.earlier_mishaps(self._earlier, self._plan))
        notes = self._plan.analyze if self._may_call_models else 0
        try:
            return self._begun_digest() or self._make_digest(notes)
        except Exception as error:
            lead = _NO_NOTES if notes else Phrase("The first try at the digest failed")
            failure = self._failure_from(error, lead)
        digest = self._make_digest(0, failure)
        self._note("problems", failure)
        return digest

    def _make_digest(self, notes: int, *problems: Failure) -> Digest:
        plan, run = self._plan, self._run
        self._save()
        work = DigestFlow(self._runtime, plan.settings).execute(
            plan.tickers or None,
            run.cutoff,
            watchlist=watchlist_of(plan),
            holdings=plan.holdings,
            analyze=notes,
            since=period_start(run, self._earlier),
            problems=[*run.problems, *problems, *run.remarks],
        )
        return wait_for(work)

    def _score(self) -> None:
        reflect = self._plan.reflect and self._may_call_models
        work = scoring.score(
            self._runtime, self._run.cutoff, self._plan.settings, reflect=reflect, again=False
        )
        stopped = [note for note in wait_for(work).notes if note.startswith(scoring.REFLECTION_STOPPED)]
        self._note("remarks", *(Failure(code="reflection_stopped", message=note) for note in stopped))
        self._save(scored=True)

    def _send(self) -> tuple[list[Failure], bool]:
        """Return what went wrong, and whether to try again."""
        try:
            if self._run.digest:
                delivery = delivering.deliver(self._runtime, self._run.digest, self._plan.to)
                return ([], False) if delivery.ok else (delivery.failures, True)
            subject, text = telling.failure_notice(self._run)
            delivery = delivering.send_notice(self._runtime, subject, text, self._plan.to, key=self._run.id)
        except Exception as error:
            return [self._failure_from(error, "Nothing could be sent")], True
        # A notice has no receipts in the journal, so it is not sent again once anyone may have it.
        return delivery.failures, all(receipt.status == "failed" for receipt in delivery.receipts)

    @contextmanager
    def _noting_failure(self, lead: str, code: str | None = None) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # whatever it is, the reader has to hear of it
            self._note("problems", self._failure_from(error, lead, code))

    def _failure_from(self, error: Exception, lead: str, code: str | None = None) -> Failure:
        redact = self._runtime.redactor()
        if not isinstance(error, CitedeskError):
            return Failure(code=code or "internal", message=redact(f"{lead}: {error!r}"))
        if error.code == "journal":  # nothing can be recorded, so the job goes on when the journal is back
            raise error
        return Failure.of(telling.led_by(lead, error, code), redact)

    def _note(self, field: str, *failures: Failure) -> None:
        """Add problems or remarks, which are kept at the next save. One that an earlier try noted is not repeated."""
        noted = {(one.code, one.message): one for one in (*getattr(self._run, field), *failures)}
        self._run = self._run.model_copy(update={field: list(noted.values())})

    def _save(self, **changes: Any) -> None:
        self._run = self._run.model_copy(update=changes)
        with self._runtime.journal.together():
            self._job.save(**dict.fromkeys(changes, True))  # this tells the job that it has got further
            self._book.save_run(self._run)
