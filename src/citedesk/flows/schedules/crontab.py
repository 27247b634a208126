"""This module writes the line that has cron run a workspace's schedules, and says what cron would lack."""

import shlex
import sys
from pathlib import Path

from citedesk.runtime.context import Runtime, variables_in

_EVERY = "*/5 * * * *"
"""cron only asks what is due. The times are the schedules' own, so the machine's time zone does not matter."""


def crontab_line(home: Path) -> str:
    """Return the line, which depends on neither the PATH nor the current folder."""
    script = Path(sys.executable).with_name("citedesk")
    program = [str(script)] if script.is_file() else [sys.executable, "-m", "citedesk"]
    return f"{_EVERY} {' '.join(map(_for_cron, [*program, '--home', str(home), 'schedule', 'run']))}"


def variables_cron_would_lack(runtime: Runtime) -> list[str]:
    """Return the names of the keys, addresses and settings that are set here, but not in the workspace's `.env`."""
    kept = variables_in(runtime.path)
    return sorted(
        name
        for name, value in runtime.environment.items()
        if value and name not in kept and _bears_on_runs(name)
    )


def _bears_on_runs(name: str) -> bool:
    if name.startswith("CITEDESK_"):
        return name != "CITEDESK_HOME" and not name.startswith("CITEDESK_TEST_")
    return name.endswith(("_API_KEY", "_BASE_URL", "_ENDPOINT"))


def _for_cron(word: str) -> str:
    """cron ends a command at a bare `%`, even between quotes, so each one is escaped outside them."""
    return "\\%".join(shlex.quote(part) if part else "" for part in word.split("%"))
