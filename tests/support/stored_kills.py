"""Open a stored workspace in real processes, and SIGKILL them at a chosen step or time.

A step is an SQL statement, or the start of a file's write, its middle, a rename or a removal. The processes are forked
from one that has done the importing, which would otherwise take most of their time.
"""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import polars as pl

import citedesk.market.migration  # noqa: F401
from citedesk.journal import Journal
from citedesk.market.store import Store

KILLED = -signal.SIGKILL


@contextmanager
def opener():
    """Yield a function that opens a workspace in new processes, and returns their exit codes.

    It takes the folder and the `parts` to open, of "store" and "journal". It can also take the journal's `database`,
    the number of `processes` that start at once, and either the `step` or the `seconds` at which the first is killed.
    """
    command, pipe = [sys.executable, "-m", __name__], subprocess.PIPE
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[2], stdin=pipe, stdout=pipe, text=True
    ) as parent:

        def open_workspace(home, *parts, database=None, processes=1, step=None, seconds=None):
            order = [str(home), parts, database, processes, step, seconds]
            print(json.dumps(order), file=parent.stdin, flush=True)
            return json.loads(parent.stdout.readline())

        yield open_workspace


def _die():
    os.kill(os.getpid(), signal.SIGKILL)


def _die_at(last_step, database):
    steps = count(1)

    def step(*_):
        if next(steps) == last_step:
            _die()

    def on_event(event, arguments):
        if event in ("os.rename", "os.remove") or (event == "open" and arguments[2] & os.O_CREAT):
            step()

    def write_parquet(frame, path, write=pl.DataFrame.write_parquet, **options):
        step()
        write(frame, path, **options)
        if next(steps) == last_step:
            os.truncate(path, path.stat().st_size // 2)
            _die()

    def connect(*arguments, connect=sqlite3.connect, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(step)
        return connection

    pl.DataFrame.write_parquet, sqlite3.connect = write_parquet, connect
    if database:
        import psycopg

        def exchange(*arguments, wait=psycopg.Connection.wait, **options):
            step()
            return wait(*arguments, **options)

        psycopg.Connection.wait = exchange
    sys.addaudithook(on_event)


def _open_in_a_child(home, parts, database, step):
    if child := os.fork():
        return child
    code = 1
    try:
        signal.alarm(120)
        if step:
            _die_at(step, database)
        if "journal" in parts:
            Journal(Path(home), database)
        if "store" in parts:
            Store(Path(home, "store")).snapshot()
        code = 0
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(code)


def _carry_out(home, parts, database, processes, step, seconds):
    if database:
        import citedesk.journal.postgres  # noqa: F401
    children = [_open_in_a_child(home, parts, database, step)]
    children += [_open_in_a_child(home, parts, database, None) for _ in range(processes - 1)]
    if seconds is not None:
        time.sleep(seconds)
        os.kill(children[0], signal.SIGKILL)
    return [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children]


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(_carry_out(*json.loads(line))), flush=True)
