"""Save a workspace with jobs in every state and with schedules, for later releases to go on with.

Run it once for each release:

    python -m tests.support.stored_jobs
"""

import json
import os
from datetime import UTC, date, datetime

import polars as pl
import time_machine

from citedesk import Workspace
from tests.support.deaths import dying_at
from tests.support.markets import DAY, TICKERS, full_market, load
from tests.support.model_server import ModelServer, script
from tests.support.stored_archive import archived
from tests.support.webhook_server import WebhookServer

MONDAY = datetime(2024, 6, 10, 12, tzinfo=UTC)
SAVED_AT = datetime(2024, 6, 14, 21, tzinfo=UTC)
"""The first run of the weekly schedule has just come due. The archive is left at this time."""
MODEL = "anthropic:claude-haiku-4-5"
"""Its address is given in the environment. A `base_url` would be recorded, and a later mock has another port."""
LAST_QUARTER = pl.col("date").is_between(date(2024, 4, 1), date(2024, 6, 28))
LINE = {"lineId": "help", "toolModules": ["tools.py"], "tools": ["refund"]}
TOOLS = '''
from citedesk import tool


@tool(confirm=True)
def refund(to: str) -> str:
    """Pay money back."""
    return f"Paid {to}."
'''
REFUND = script(("refund", {"to": "Ana"}), "All set.")


def make_jobs(workspace, server):
    """Make the jobs, and return their ids by name."""
    jobs, made = workspace.jobs, {}

    def submit(name, kind, ticker, **caps):
        made[name] = jobs.submit(kind, {"tickers": [ticker], "as_of": DAY}, **caps).job_id
        return made[name]

    jobs.run(submit("done", "brief", "ACME"))
    jobs.run(submit("capped", "analyze", "BOLT", max_calls=2))
    jobs.stop(submit("stopped", "brief", "CRUX"))
    made["failed"] = jobs.submit("resume", {"run": "no-such-run"}).job_id
    jobs.run(made["failed"])
    submit("killed", "analyze", "DYNA")
    with dying_at("INSERT INTO calls", skipping=4):
        Workspace(workspace.home, concurrency=1).jobs.run(made["killed"])
    server.behave = REFUND
    made["asking"] = jobs.submit("chat", {"line": "help", "text": "Refund me."}).job_id
    jobs.run(made["asking"])
    submit("queued", "brief", "EPIC")
    return made


def main():
    with archived("jobs") as (empty, expected), ModelServer() as server, WebhookServer() as hook:
        os.environ["CITEDESK_SEND_TO"] = hook.address
        load(
            empty,
            {"prices": full_market()["prices"].filter(LAST_QUARTER, pl.col("ticker").is_in(TICKERS[:5]))},
        )
        (empty.home / "lines").mkdir()
        (empty.home / "lines/help.json").write_text(json.dumps(LINE), encoding="utf-8")
        (empty.home / "lines/tools.py").write_text(TOOLS, encoding="utf-8")
        workspace = Workspace(empty.home)
        workspace.watchlists.add("Core", ["ACME", "BOLT"])
        with time_machine.travel(MONDAY) as clock:
            workspace.schedules.add("weekly", "Fridays after the close", watchlist="Core", fetch=False)
            workspace.schedules.add("paused", "Fridays after the close", ["CRUX"], fetch=False)
            workspace.schedules.pause("paused")
            clock.move_to(SAVED_AT)
            (scheduled,) = workspace.schedules.run()
            os.environ.update(CITEDESK_MODEL=MODEL, ANTHROPIC_BASE_URL=server.url)
            jobs = make_jobs(Workspace(empty.home), server) | {"scheduled": scheduled.job_id}
        expected["digest"] = scheduled.digest
        expected["jobs"] = {
            name: {"job_id": job_id, "state": job.state, "runs": job.runs, "calls": job.spend.calls}
            for name, job_id in jobs.items()
            for job in [workspace.jobs.get(job_id)]
        }


if __name__ == "__main__":
    main()
