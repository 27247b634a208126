"""This module puts into words what a scheduled digest's reader has to be told."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from zoneinfo import ZoneInfo

from citedesk.flows.digest.subject import Problem
from citedesk.i18n import Phrase, restore_phrase
from citedesk.records.imports import FetchResult
from citedesk.records.schedules import ScheduledRun, SchedulePlan
from citedesk.text.formatting import one_line

MONTH_NEARLY_SPENT = "month_cap_near"
_MOST_TICKERS, _MOST_CAUSES, _MOST_EARLIER = 5, 5, 3


def fetch_failures(result: FetchResult) -> list[Problem]:
    """Return one problem for each cause, naming the data and the stocks that it cost."""
    by_cause = defaultdict(list)
    for item in result.missing:
        if item.failed:
            by_cause[one_line(item.reason).rstrip(".")].append(item)
    messages = []
    for cause, items in by_cause.items():
        kinds = Phrase.joined(", ", map(Phrase, dict.fromkeys(item.kind.replace("_", " ") for item in items)))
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
    if len(messages) > _MOST_CAUSES:
        more = len(messages) - _MOST_CAUSES
        messages[_MOST_CAUSES:] = [
            Phrase("Other fetches failed too ({count:,}). `citedesk fetch` shows them all.", count=more)
        ]
    return [Problem("fetch_failed", message) for message in messages]


def month_spent(plan: SchedulePlan, spent: float) -> Problem:
    """Say that the month's cap leaves no money for a model."""
    message = Phrase(
        "No notes were written: ${spent:.2f} of this month's cap of ${cap:.2f} is spent, "
        "and the rest would not pay for one. Notes start again next month.",
        spent=spent,
        cap=plan.max_monthly_cost,
    )
    return Problem("month_cap_spent", message)


def month_nearly_spent(plan: SchedulePlan, left: float) -> Problem:
    """Say that the month's cap, and not the run's, limits the notes."""
    message = Phrase(
        "Only ${left:.2f} of this month's cap of ${cap:.2f} was left for notes.",
        left=left,
        cap=plan.max_monthly_cost,
    )
    return Problem(MONTH_NEARLY_SPENT, message)


def earlier_mishaps(earlier: Sequence[ScheduledRun], plan: SchedulePlan) -> Iterator[Problem]:
    """Yield what the reader has missed since the last digest that reached them. `earlier` runs newest first."""
    for run in earlier[:_MOST_EARLIER]:
        day = f"{run.due_at.astimezone(ZoneInfo(plan.zone)):%Y-%m-%d}"
        if run.status == "failed":
            cause = restore_phrase(run.problems[-1].message, run.wordings)
            message = Phrase("The run of {day} made no digest. {cause}", day=day, cause=cause)
            yield Problem("earlier_run_failed", message)
        elif run.delivery_problems:
            message = Phrase(
                "The digest of {day} was not delivered everywhere. {cause} To send it: {command}",
                day=day,
                cause=run.delivery_problems[0].message,
                command=deliver_command(run, plan),
            )
            yield Problem("earlier_delivery_failed", message)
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
