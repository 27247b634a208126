"""A schedule of Fridays lives through 2025, with a cron that ticks every hour and all that can go wrong.

Its source, its priced model, its SMTP server and its webhook are real servers on loopback.
"""

import json
import signal
import sqlite3
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from unittest import mock
from zoneinfo import ZoneInfo

import numpy as np
import time_machine

from citedesk import Workspace
from tests.support.deaths import dying_at, start_at_this_time
from tests.support.markets import sessions
from tests.support.model_server import ModelServer
from tests.support.smtp_server import SmtpServer
from tests.support.vendor_server import Status, VendorServer, chart
from tests.support.webhook_server import WebhookServer

NEW_YORK = ZoneInfo("America/New_York")
TICKERS = ["ACME", "BOLT", "CRUX"]
RUN_CAP, MONTH_CAP = 0.045, 0.065
FRIDAYS = [date(2025, 1, 3) + timedelta(weeks=week) for week in range(52)]
SETTINGS = """
model = "compat:mock"
base_url = "{url}/v1"
depth = "quick"
rounds = 1
risk_rounds = 0
horizon = 5
max_tokens = 500
prices."compat:mock" = {{ input = 1.0, output = 10.0 }}
fetch.sources = ["yahoo"]
fetch.kinds = ["prices"]
fetch.urls.yahoo = "{vendor}"
fetch.rates.yahoo = 1000
"""

UNUSUAL_TIMES = {
    date(2025, 4, 18): datetime(2025, 4, 17, 16, 30, tzinfo=NEW_YORK),  # Good Friday
    date(2025, 7, 4): datetime(2025, 7, 3, 13, 30, tzinfo=NEW_YORK),  # a holiday, whose eve closes early
    date(2025, 11, 28): datetime(2025, 11, 28, 13, 30, tzinfo=NEW_YORK),  # an early close
}
ASLEEP = (datetime(2025, 8, 6, tzinfo=NEW_YORK), datetime(2025, 8, 25, 9, tzinfo=NEW_YORK))
SLEPT_THROUGH = [date(2025, 8, 8), date(2025, 8, 15), date(2025, 8, 22)]
SOURCE_DOWN = [date(2025, 3, 14), date(2025, 9, 19), date(2025, 9, 26)]
WEBHOOK_DOWN = date(2025, 6, 20)
"""It refuses every try at that week's digest."""
MAIL_BUSY = date(2025, 10, 17)
"""It refuses the first two tries."""
SIGKILLS = {
    date(2025, 2, 7): "fetch",
    date(2025, 4, 4): "model",
    date(2025, 5, 9): "email",
    date(2025, 11, 7): "webhook",
}
"""The process is killed while that server holds its request."""
DEATHS = {
    date(2025, 1, 10): ("INSERT INTO occurrences", 0),
    date(2025, 1, 17): ("UPDATE occurrences", 0),
    date(2025, 2, 14): ("INSERT INTO runs", 0),
    date(2025, 3, 7): ("INSERT INTO runs", 1),
    date(2025, 4, 11): ("UPDATE calls", 1),
    date(2025, 5, 2): ("UPDATE runs SET outcome", 0),
    date(2025, 6, 6): ("UPDATE runs SET outcome", 1),
    date(2025, 7, 4): ("INSERT INTO calls", 2),
    date(2025, 7, 11): ("UPDATE runs SET outcome", 2),
    date(2025, 9, 5): ("UPDATE occurrences", 2),
    date(2025, 10, 3): ("UPDATE occurrences", 3),
    date(2025, 10, 31): ('"delivery":"sent"', 0),
    date(2025, 12, 5): ("'done', None", 0),
}
"""The process dies just before that write to the journal, after so many others like it."""


def due_time(friday):
    """This is worked out by hand, and not by the code under test."""
    return UNUSUAL_TIMES.get(friday, datetime.combine(friday, time(16, 30), NEW_YORK))


def expected_times(fridays):
    """Of the Fridays that are slept through, only the last has a run."""
    return [due_time(friday) for friday in fridays if friday not in SLEPT_THROUGH[:-1]]


@dataclass
class Findings:
    runs: list = field(default_factory=list)
    """These are the scheduled runs, oldest first."""
    digests: list = field(default_factory=list)
    emails: Counter = field(default_factory=Counter)
    """This counts the copies of each Message-ID."""
    posts: Counter = field(default_factory=Counter)
    """This counts the copies of each digest that the webhook took, by run and message id."""
    days_behind: list = field(default_factory=list)
    """The digests of these days do not show the latest close."""
    kills: int = 0
    failed_ticks: int = 0
    calls_served: int = 0
    calls_journalled: int = 0
    calls_in_flight: int = 0
    requests_repeated: int = 0
    """The model's server saw so many requests a second time."""
    finished_calls_repeated: int = 0
    cost_by_run: Counter = field(default_factory=Counter)
    cost_by_month: Counter = field(default_factory=Counter)

    def days_with(self, code):
        """Return the days of the digests that list such a problem."""
        return [digest.as_of for digest in self.digests if code in [one.code for one in digest.problems]]

    def gaps(self):
        """Count the digests that do not start where the one before ended or, if its fetch failed, where it started."""
        failed = self.days_with("fetch_failed")
        return sum(
            later.since != (earlier.since if earlier.as_of in failed else earlier.cutoff)
            for earlier, later in pairwise(self.digests)
        )


def live_through(home, fridays=FRIDAYS, sigkills=SIGKILLS):
    """Run the schedule in the weeks of these Fridays. It is paused in any weeks between them."""
    with ExitStack() as stack:
        year = _Year(home, stack, fridays[0], sigkills)
        for friday in fridays:
            year.week(friday, after_a_gap=friday - timedelta(7) not in fridays)
        return year.findings()


class _Year:
    def __init__(self, home, stack, first, sigkills):
        self.home, self.sigkills, self.found, self.friday, self.victim = (
            home,
            sigkills,
            Findings(),
            first,
            None,
        )
        self.model, self.smtp, self.hook = map(
            stack.enter_context, (ModelServer(), SmtpServer(), WebhookServer())
        )
        vendor = VendorServer()
        stack.callback(vendor.server_close)
        stack.callback(vendor.shutdown)
        vendor.handle_error = lambda *_: None  # a client that is killed breaks the pipe
        self.closes = {}
        self.days = sessions("2024-06-01", "2026-01-09")
        for seed, symbol in enumerate([*TICKERS, "^GSPC"]):
            vendor.routes[f"/chart/{symbol}"] = self._chart_of(symbol, seed)
        self.model.behave = lambda call: (
            self._kill_if_at("model") if len(self.model.calls) > self.calls_before + 1 else None
        )
        self.smtp.on_request = lambda _: self._kill_if_at("email")
        self.hook.on_request = lambda _: self._kill_if_at("webhook")
        home.mkdir(parents=True, exist_ok=True)
        (home / "citedesk.toml").write_text(SETTINGS.format(url=self.model.url, vendor=vendor.url))
        (home / ".env").write_text(f"CITEDESK_SEND_TO='{self.smtp.address} {self.hook.address}'")
        stack.enter_context(mock.patch("citedesk.ingest.vendors.client.FIRST_WAIT", 0.001))
        self.clock = stack.enter_context(time_machine.travel(self._sunday_before(first)))
        self.schedules = Workspace(home).schedules
        self.schedules.add(
            "weekly",
            "Fridays after the close",
            TICKERS,
            analyze=2,
            reflect=True,
            max_cost=RUN_CAP,
            max_monthly_cost=MONTH_CAP,
        )

    def week(self, friday, *, after_a_gap):
        self.friday, start = friday, self._sunday_before(friday)
        if after_a_gap:
            self.schedules.pause("weekly")
            self.clock.move_to(start)
            self.schedules.resume("weekly")
        self.hook.script[:] = [500] * 50 if friday == WEBHOOK_DOWN else []
        self.smtp.script[:] = ["451 Try later"] * 2 if friday == MAIL_BUSY else []
        for hour in range(7 * 24):
            moment = start + timedelta(hours=hour, minutes=35)
            if not ASLEEP[0] < moment < ASLEEP[1]:
                self.clock.move_to(moment)
                self._tick(is_due=timedelta(0) < moment - due_time(friday) < timedelta(hours=1))

    def _tick(self, *, is_due):
        self.calls_before = len(self.model.calls)
        if is_due and self.friday in self.sigkills:
            self.victim = start_at_this_time(self.home, "schedule", "run")
            output, _ = self.victim.communicate(timeout=300)
            assert self.victim.returncode == -signal.SIGKILL, output
            self.victim = None
            self.found.kills += 1
        elif is_due and self.friday in DEATHS:
            with dying_at(*DEATHS[self.friday]) as died:
                self.schedules.run()
            assert died, f"nothing died on {self.friday}"
            self.found.kills += 1
            self.schedules = Workspace(self.home).schedules
        else:
            self.found.failed_ticks += not all(run.ok for run in self.schedules.run())

    def _kill_if_at(self, place):
        if (victim := self.victim) and self.sigkills[self.friday] == place:
            victim.kill()
            victim.wait()

    def _chart_of(self, symbol, seed):
        """Each week one stock or another jumps, so that there is always a note to write."""
        returns = np.random.default_rng(seed).normal(0, 0.005, len(self.days))
        for place, day in enumerate(self.days):
            week = day.isocalendar().week
            if day.year == 2025 and day.weekday() == 1 and week % len(TICKERS) == seed:
                returns[place] += 0.09 * (-1) ** week
        closes = (100 * np.exp(np.cumsum(returns))).round(2).tolist()

        self.closes[symbol] = closes

        def reply(query):
            self._kill_if_at("fetch")
            if self.friday in SOURCE_DOWN:
                return Status(503)
            count = self._sessions_by(datetime.now(UTC))
            first = datetime.fromtimestamp(int(query.get("period1", 0)), UTC).date()
            wanted = closes[min(sum(day < first for day in self.days), count - 2) : count]
            return chart(symbol, wanted, last=self.days[count - 1])

        return reply

    def _sessions_by(self, moment):
        """Count the sessions that are over. No run falls between the open and the close."""
        local = moment.astimezone(NEW_YORK)
        return sum(day < local.date() or (day == local.date() and local.hour >= 13) for day in self.days)

    def _is_behind(self, digest):
        latest = self._sessions_by(digest.cutoff) - 1
        shown = {stock.ticker: stock.close for stock in [*digest.stocks, *digest.quiet]}
        return shown != {ticker: self.closes[ticker][latest] for ticker in TICKERS}

    @staticmethod
    def _sunday_before(friday):
        return datetime.combine(friday - timedelta(5), time(12), UTC)

    def findings(self):
        found, workspace = self.found, Workspace(self.home)
        found.runs = workspace.schedules.show("weekly", runs=100).runs[::-1]
        found.digests = [workspace.runs.result(run.digest) for run in found.runs if run.digest]
        found.days_behind = [digest.as_of for digest in found.digests if self._is_behind(digest)]
        found.emails = Counter(message["Message-ID"] for message in self.smtp.received)
        found.posts = Counter((post.json["run_id"], post.json["id"]) for post in self.hook.received)
        served = Counter(json.dumps(call.body["messages"]) for call in self.model.calls)
        found.calls_served, found.requests_repeated = served.total(), served.total() - len(served)
        with closing(sqlite3.connect(self.home / "journal.sqlite")) as journal:
            calls = journal.execute(
                "SELECT key, status, c.started_at, cost_usd, budget_id FROM calls c JOIN runs r ON r.id = run_id "
                "ORDER BY c.rowid"
            ).fetchall()
        answered = set()
        for key, status, started_at, cost, budget in calls:
            found.calls_journalled += 1
            found.calls_in_flight += status == "sent"
            found.finished_calls_repeated += key in answered
            if status == "answered":
                answered.add(key)
            found.cost_by_run[budget] += cost
            found.cost_by_month[datetime.fromisoformat(started_at).astimezone(NEW_YORK).month] += cost
        return found
