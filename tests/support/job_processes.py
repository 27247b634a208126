"""Small kinds of job, and real processes that work on them.

The processes are forked from one that has done the importing, which would otherwise take most of their time.
"""

import json
import os
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from citedesk.flows.jobs import queue
from citedesk.flows.jobs.registry import JOB_KINDS
from citedesk.journal.database import Database
from citedesk.runtime.context import Runtime

KINDS = {name: f"tests.support.job_processes:{name}" for name in ("sign", "die", "limp", "fail", "nap")}


def sign(job):
    """Write down who ran it. With `meet`, go on only once another process is at work too."""
    log = Path(job.arguments["log"])
    with log.open("a") as file:
        file.write(f"{job.id} {os.getpid()}\n")
    while job.arguments.get("meet") and len(set(log.read_text().split()[1::2])) < 2:
        os.sched_yield()


def die(job):
    os.kill(os.getpid(), signal.SIGKILL)


def limp(job):
    """Get one step further, and die, until there have been so many steps."""
    if len(job.saved) < job.arguments["steps"]:
        job.save(**{f"step {len(job.saved)}": True})
        die(job)


def fail(job):
    raise ValueError(os.environ["SOME_API_KEY"])


def nap(job):
    if not job.saved:
        job.save(slept=True)
        job.wait_until(datetime.now(UTC) + timedelta(hours=1))


def in_processes(rounds, database=None, die_at=None):
    """Drain the queue from each round's homes at once, in a process each, and return the exit codes.

    With `die_at`, a process is killed as it is about to run a statement that has that text.
    """
    order = json.dumps([rounds, database, die_at], default=str)
    command = [sys.executable, "-m", "tests.support.job_processes", order]
    done = subprocess.run(
        command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, check=True, timeout=300
    )
    return json.loads(done.stdout)


def _drain_in_a_child(home, database):
    if child := os.fork():
        return child
    code = 1
    try:
        signal.alarm(120)
        queue.drain(Runtime(home, {"database": database}))
        code = 0
    finally:
        os._exit(code)


def _die_at(text):
    for kind in Database.__subclasses__():

        def run(self, sql, *parameters, real=kind.run):
            return die(None) if text in sql else real(self, sql, *parameters)

        kind.run = run


def _main(rounds, database, die_at):
    JOB_KINDS.update(KINDS)
    if database:
        import citedesk.journal.postgres  # noqa: F401
    if die_at:
        _die_at(die_at)
    codes = []
    for homes in rounds:
        children = [_drain_in_a_child(home, database) for home in homes]
        codes += [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children]
    print(json.dumps(codes))


if __name__ == "__main__":
    _main(*json.loads(sys.argv[1]))
