"""Two ways to cut a command off: SIGKILL for a real process, and a cheaper death within this one."""

import gc
import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

from citedesk.journal.database import Sqlite


class Died(BaseException):
    """No `except Exception` can catch this."""


@contextmanager
def dying_at(statement, skipping=0):
    """Die instead of making the journal's next write that has these words in it, after skipping some.

    Nothing can be read or written afterwards, so no clean-up gets a chance. The list that it yields says if it died.
    """
    run, died, skipped = Sqlite.run, [], []

    def run_or_die(database, sql, *parameters):
        if not died and not sql.startswith("SELECT") and statement in f"{sql} {parameters}":
            (died if len(skipped) == skipping else skipped).append(sql)
        if died:
            raise Died
        return run(database, sql, *parameters)

    with mock.patch.object(Sqlite, "run", run_or_die), suppress(Died):
        yield died
    gc.collect()  # a dead process holds no connection open


def start_at_this_time(home, *arguments):
    """Start a command in a process of its own, whose clock is set to this one's."""
    command = [sys.executable, "-m", __name__, datetime.now(UTC).isoformat(), "--home", str(home), *arguments]
    root = Path(__file__).parents[2]
    variables = os.environ | {"XDG_CACHE_HOME": str(home / "cache")}
    return subprocess.Popen(
        command, cwd=root, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )


if __name__ == "__main__":
    import time_machine

    from citedesk.cli import main

    with time_machine.travel(datetime.fromisoformat(sys.argv[1])):
        main(sys.argv[2:])
