"""This module puts schedules and their runs into words for the terminal."""

import shlex
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

if TYPE_CHECKING:
    from citedesk import NewSchedule, Schedule, ScheduledRun, SchedulePlan

_MOST_TICKERS = 8
_OVERDUE_AFTER = timedelta(minutes=15)
_DELIVERY = {"none": "", "sent": ", sent", "retrying": ", not delivered yet", "failed": ", not delivered"}


def welcome(added: "NewSchedule") -> str:
    """Say what was added, when it will run, and how to set it going."""
    schedule = added.schedule
    lines = [
        *_plan_lines(schedule),
        "",
        "Its next times:",
        *(f"  {_local(moment, schedule.plan.zone)}" for moment in added.upcoming),
        "",
        "It runs while `citedesk serve` does, or from cron. One line in `crontab -e` serves all schedules:",
        f"  {added.crontab}",
        f"cron has none of your shell's variables, so keys and addresses go in {added.env_file}",
        "",
        f"To try it at once: citedesk schedule run {shlex.quote(schedule.name)} --now",
    ]
    return "\n".join(lines)


def overview(schedule: "Schedule", *, runs: int) -> str:
    """Describe a schedule and its latest runs. An older one is shown too while its message is still being tried."""
    lines, plan = _plan_lines(schedule), schedule.plan
    if plan.max_monthly_cost is not None:
        lines.append(f"  Spent this month: ${schedule.month_cost_usd:.2f}")
    if schedule.next_at is None:
        lines.append("  Paused")
    else:
        lines.append(f"  Next: {_local(schedule.next_at, plan.zone)}")
        if schedule.next_at < datetime.now(UTC) - _OVERDUE_AFTER:
            lines[-1] += (
                ", which is overdue. Is `citedesk serve` running, or `citedesk schedule run` in cron?"
            )
    for place, run in enumerate(schedule.runs):
        if place < runs or run.retry_at:
            lines += [f"  {line}" for line in run_report(run, plan.zone).splitlines()]
    return "\n".join(lines)


def run_report(run: "ScheduledRun", zone: str) -> str:
    """Say what came of a run, with a line for each thing that went wrong or was left out."""
    outcomes = {
        "done": f"digest {run.digest}{_DELIVERY[run.delivery]}",
        "failed": "no digest" + (", and a message says so" if run.delivery == "sent" else ""),
        "stopped": "stopped",
        "unfinished": f"not finished (job {run.job_id})",
    }
    heading = f"Run of {_local(run.due_at, zone)}: {outcomes[run.status]}"
    if run.cost_usd:
        heading += f", ${run.cost_usd:.2f}"
    details = [failure.message for failure in (*run.problems, *run.delivery_problems, *run.remarks)]
    if run.retry_at:
        details.append(f"Sending is tried again at {_local(run.retry_at, zone)}.")
    elif run.delivery == "failed" and run.digest:
        details.append(f"Sending was given up. To try by hand: citedesk deliver {run.digest}")
    if run.report_path and run.delivery != "sent":
        details.append(f"The digest is in {run.report_path}")
    if run.missed:
        details.append(f"It also stands for the earlier times that were missed ({run.missed:,}).")
    return "\n".join([heading, *(f"  - {' '.join(detail.split())}" for detail in details)])


def _plan_lines(schedule: "Schedule") -> list[str]:
    plan = schedule.plan
    steps = {
        "fetch": plan.fetch,
        "digest": True,
        f"notes for the {plan.analyze} most pressing": plan.analyze > 0,
        "score past calls": plan.score,
        "reflect on them": plan.reflect,
        f"send to {' and '.join(plan.to)}": bool(plan.to),
    }
    lines = [
        f"{schedule.name}: {plan.when} ({plan.exchange}, {plan.zone})",
        f"  Stocks: {_subject(plan)}",
        f"  Steps: {', '.join(step for step, taken in steps.items() if taken)}",
    ]
    caps = {"a run": plan.max_cost, "a month": plan.max_monthly_cost}
    if limits := [f"${cap:.2f} {period}" for period, cap in caps.items() if cap is not None]:
        lines.append(f"  Caps: {', '.join(limits)}")
    if plan.settings:
        lines.append(f"  Settings: {', '.join(f'{name} = {value}' for name, value in plan.settings.items())}")
    return lines


def _subject(plan: "SchedulePlan") -> str:
    parts = plan.tickers[:_MOST_TICKERS]
    if len(plan.tickers) > _MOST_TICKERS:
        parts.append(f"{len(plan.tickers) - _MOST_TICKERS:,} more")
    if plan.watchlist:
        parts.append(f"the watchlist {plan.watchlist}")
    if plan.holdings:
        parts.append(f"the holdings in {plan.holdings}")
    return ", ".join(parts) or "the universe"


def _local(moment: datetime, zone: str) -> str:
    return f"{moment.astimezone(ZoneInfo(zone)):%a %Y-%m-%d %H:%M %Z}"
