"""`Workspace.schedules` adds, lists and runs recurring digests."""

import builtins
import os
from collections.abc import Sequence
from typing import Unpack

from citedesk.records.schedules import NewSchedule, Schedule, ScheduledRun
from citedesk.runtime.context import Runtime
from citedesk.workspace.keywords import DigestKeywords


class Schedules:
    """A schedule fetches, makes a digest with its notes, scores past calls and delivers, on a calendar."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def __repr__(self) -> str:
        return f"Schedules({str(self._runtime.path)!r})"

    def add(
        self,
        name: str,
        when: str,
        tickers: Sequence[str] | None = None,
        *,
        watchlist: str | os.PathLike[str] | None = None,
        holdings: str | os.PathLike[str] | None = None,
        exchange: str | None = None,
        fetch: bool = True,
        analyze: int = 0,
        score: bool = True,
        reflect: bool = False,
        to: str | Sequence[str] | None = None,
        send: bool = True,
        max_monthly_cost: float | None = None,
        replace: bool = False,
        **settings: Unpack[DigestKeywords],
    ) -> NewSchedule:
        """Check a schedule and keep it. Nothing runs until `run` is called, or the app is served.

        Args:
            name: What to call it.
            when: Words such as "Fridays after the close", or a cron expression, in the exchange's time.
            tickers: The stocks. With no tickers, watchlist or holdings, it covers the universe.
            watchlist: A watchlist's name, `*` for all the watchlists, or a file. It is read again at each run.
            holdings: A file of holdings. It is read again at each run.
            exchange: Whose sessions and clock to follow. The default is that of most of the stocks.
            fetch: First bring the stocks' data up to date from live sources.
            analyze: Have the desk write notes for this many of the most pressing stocks.
            score: Score the past calls whose horizon has passed.
            reflect: Have the model write a line on each of those outcomes.
            to: The names of destinations. The default destination is used if it is set.
            send: With False, the digests are only kept in the workspace.
            max_monthly_cost: The most that it may spend in a calendar month, in US dollars.
            replace: Give a schedule of this name the new plan. Its runs and its spend stay.
            **settings: These are kept, and go over the workspace's at each run. `max_cost` caps each run.

        Example:
            added = workspace.schedules.add("weekly", "Fridays after the close", ["AAPL"], fetch=False)
            print(added.upcoming, added.crontab)
        """
        from citedesk.flows.schedules.planning import add_schedule

        kept = dict(settings)
        wanted = {
            "when": when,
            "exchange": exchange or "",
            "tickers": [tickers] if isinstance(tickers, str) else tickers or [],
            "watchlist": watchlist,
            "holdings": holdings,
            "fetch": fetch,
            "analyze": analyze,
            "score": score,
            "reflect": reflect,
            "to": [to] if isinstance(to, str) else to or [],
            "max_cost": kept.pop("max_cost", None),
            "max_monthly_cost": max_monthly_cost,
            "settings": kept,
        }
        return add_schedule(self._runtime, name, wanted, send=send, replace=replace)

    def list(self) -> builtins.list[Schedule]:
        """List the schedules, each with its next time, its month's spend and its latest runs.

        Example:
            for schedule in workspace.schedules.list():
                print(schedule.name, schedule.next_at, [run.ok for run in schedule.runs])
        """
        from citedesk.flows.schedules import managing

        return managing.list_all(self._runtime)

    def show(self, name: str, runs: int = 10) -> Schedule:
        """Return one schedule.

        Args:
            name: The schedule.
            runs: How many of its latest runs to give.

        Example:
            workspace.schedules.add("monthly", "last session of the month", fetch=False)
            print(workspace.schedules.show("monthly").plan)
        """
        from citedesk.flows.schedules import managing

        return managing.described(self._runtime, name, runs)

    def remove(self, name: str) -> Schedule:
        """Remove a schedule and stop its jobs. Its digests and notes stay.

        Args:
            name: The schedule.

        Example:
            workspace.schedules.add("trial", "Mondays at 07:30", fetch=False)
            workspace.schedules.remove("trial")
        """
        from citedesk.flows.schedules import managing

        return managing.remove(self._runtime, name)

    def pause(self, name: str) -> Schedule:
        """Start no more of a schedule's runs. One that has begun is finished.

        Args:
            name: The schedule.

        Example:
            workspace.schedules.add("daily", "every day after the close", fetch=False)
            workspace.schedules.pause("daily")
        """
        from citedesk.flows.schedules import managing

        return managing.pause(self._runtime, name)

    def resume(self, name: str) -> Schedule:
        """Let a paused schedule go on from its next time.

        Args:
            name: The schedule.

        Example:
            for schedule in workspace.schedules.list():
                workspace.schedules.resume(schedule.name)
        """
        from citedesk.flows.schedules import managing

        return managing.resume(self._runtime, name)

    def run(self, name: str | None = None, *, now: bool = False) -> builtins.list[ScheduledRun]:
        """Do what is due, finish what was interrupted, and return the runs that were worked on.

        Args:
            name: Only this schedule.
            now: Run that schedule at once, whatever its calendar says.

        Example:
            for run in workspace.schedules.run():
                print(run.schedule, run.ok, run.digest)
        """
        from citedesk.flows.schedules import ticking

        if now:
            return [ticking.run_now(self._runtime, name)]
        return ticking.run_due(self._runtime, name)

    def queue(self, name: str | None = None, *, now: bool = False) -> builtins.list[ScheduledRun]:
        """Do as `run` does, but leave the jobs to a worker. Return the runs that have work left.

        Args:
            name: Only this schedule.
            now: Queue that schedule at once, whatever its calendar says.

        Example:
            print([run.job_id for run in workspace.schedules.queue()])
        """
        from citedesk.flows.schedules import ticking

        if now:
            return [ticking.queue_now(self._runtime, name)]
        return ticking.queue_due(self._runtime, name)
