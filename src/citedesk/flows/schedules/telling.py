"""This module puts into words what a scheduled digest's reader has to be told."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from zoneinfo import ZoneInfo

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.records.imports import FetchResult
from citedesk.records.runs import Failure
from citedesk.records.schedules import ScheduledRun, SchedulePlan
from citedesk.text.formatting import one_line

MONTH_NEARLY_SPENT = "month_cap_near"
_MOST_TICKERS, _MOST_CAUSES, _MOST_EARLIER = 5, 5, 3
_KINDS = {
    "prices": Phrase.in_context("fetched", "prices"),
    "news": Phrase.in_context("fetched", "news"),
    "statements": Phrase.in_context("fetched", "statements"),
    "filings": Phrase.in_context("fetched", "filings"),
    "releases": Phrase.in_context("fetched", "releases"),
    "insiders": Phrase.in_context("fetched", "insiders"),
}


def failure_of(code: str, message: str, in_app: str | None = None) -> Failure:
    """Return a failure that keeps its phrase, so that it can be shown in another language."""
    return Failure.of(CitedeskError(code, message, in_app=in_app))


def led_by(lead: str, error: CitedeskError, code: str | None = None) -> CitedeskError:
    """Return an error with a few words before it, which say what it cost the run."""
    in_app = Phrase.joined(". ", [lead, error.in_app]) if isinstance(error.in_app, Phrase) else None
    return CitedeskError(code or error.code, f"{lead}. {error.message}", in_app=in_app)


def fetch_failures(result: FetchResult) -> list[Failure]:
    """Return one failure for each cause, naming the data and the stocks that it cost."""
    by_cause = defaultdict(list)
    for item in result.missing:
        if item.failed:
            by_cause[one_line(item.reason).rstrip(".")].append(item)
    messages = []
    for cause, items in by_cause.items():
        named = dict.fromkeys(_KINDS.get(item.kind, item.kind.replace("_", " ")) for item in items)
        kinds = Phrase.joined(", ", named)
        tickers = list(dict.fromkeys(item.ticker for item in items))
        whose = ", ".join(tickers[:_MOST_TICKERS])
        if len(tickers) > _MOST_TICKERS:
            whose = Phrase(
                "{tickers} and {others:,} more", tickers=whose, others=len(tickers) - _MOST_TICKERS
            )
        messages.append(
            Phrase(
                "The fetch of {kinds} failed for {tickers}: {cause}.", kinds=kinds, tickers=whose, cause=cause
            )
        )
    failures = [failure_of("fetch_failed", message) for message in messages[:_MOST_CAUSES]]
    if more := len(messages) - len(failures):
        told = Phrase("Other fetches failed too ({count:,}).", count=more)
        failures.append(failure_of("fetch_failed", f"{told} `citedesk fetch` shows them all.", told))
    return failures


def month_spent(plan: SchedulePlan, spent: float) -> Failure:
    """Say that the month's cap leaves no money for a model."""
    message = Phrase(
        "No notes were written: ${spent:.2f} of this month's cap of ${cap:.2f} is spent, "
        "and the rest would not pay for one. Notes start again next month.",
        spent=spent,
        cap=plan.max_monthly_cost,
    )
    return failure_of("month_cap_spent", message)


def month_nearly_spent(plan: SchedulePlan, left: float) -> Failure:
    """Say that the month's cap, and not the run's, limits the notes."""
    message = Phrase(
        "Only ${left:.2f} of this month's cap of ${cap:.2f} was left for notes.",
        left=left,
        cap=plan.max_monthly_cost,
    )
    return failure_of(MONTH_NEARLY_SPENT, message)


def earlier_mishaps(earlier: Sequence[ScheduledRun], plan: SchedulePlan) -> Iterator[Failure]:
    """Yield what the reader has missed since the last digest that reached them. `earlier` runs newest first."""
    for run in earlier[:_MOST_EARLIER]:
        day = f"{run.due_at.astimezone(ZoneInfo(plan.zone)):%Y-%m-%d}"
        if run.status == "failed":
            cause = run.problems[-1].message
            message = Phrase("The run of {day} made no digest. {cause}", day=day, cause=cause)
            yield failure_of("earlier_run_failed", message)
        elif run.delivery_problems:
            told = Phrase(
                "The digest of {day} was not delivered everywhere. {cause}",
                day=day,
                cause=run.delivery_problems[0].message,
            )
            yield failure_of(
                "earlier_delivery_failed", f"{told} To send it: {deliver_command(run, plan)}", told
            )
        elif run.status == "done":
            return


def deliver_command(run: ScheduledRun, plan: SchedulePlan) -> str:
    """Return the command that sends a run's digest to those of the schedule's addresses that lack it."""
    to = "".join(f" --to {name}" for name in plan.to if plan.to != ["default"])
    return f"citedesk deliver {run.digest}{to}"


def failure_notice(run: ScheduledRun) -> tuple[str, str]:
    """Return the subject and the text of the message that stands in for a digest that could not be made."""
    causes = "\n".join(f"- {problem.message}" for problem in run.problems)
    text = (
        f"The schedule {run.schedule} could not make its digest.\n\n{causes}\n\n"
        "It runs again at its next time. `citedesk schedule list` shows where it stands.\n"
        f"Once that is mended, run it at once with `citedesk schedule run {shlex.quote(run.schedule)} --now`. "
        "To give it another watchlist or file, use `citedesk schedule add` with --replace."
    )
    return f"citedesk: no digest from {run.schedule}", text
