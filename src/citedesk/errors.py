"""This module holds the errors that callers can act on."""

import json
import sys


class CitedeskError(Exception):
    """The input or the usage is bad. The message names the cause and the fix, and `code` is stable for scripts.

    Pages translate a message that is a `Phrase`. If the message names a flag or a command, `in_app` is the
    phrase that pages show in its place.
    """

    def __init__(self, code: str, message: str, *, in_app: str | None = None) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.in_app = in_app or message

    def __str__(self) -> str:
        return self.message


class BatchWaiting(CitedeskError):
    """A backtest with `detach` has left a batch with the provider. Resume the run to collect it."""

    def __init__(self, run_id: str, calls: int) -> None:
        message = (
            f"Run {run_id} is waiting for {calls:,} calls in batches. To go on: citedesk runs resume {run_id}"
        )
        super().__init__("batch_waiting", message)
        self.args = run_id, calls
        self.run_id, self.calls = run_id, calls


class UnusedSettingWarning(UserWarning):
    """A method was given a setting that has no effect on it."""


def missing_extra(feature: str, extra: str) -> CitedeskError:
    """Return the error for a feature whose optional packages are not installed."""
    return CitedeskError(
        "missing_extra", f"{feature} needs the `{extra}` extra. Run: {install_command(extra)}"
    )


def install_command(extra: str) -> str:
    """Return the command that adds an extra to this environment, from wherever this copy was installed."""
    from importlib.metadata import distribution
    from pathlib import Path
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    installed = distribution("citedesk")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    url = f"git+{origin['url']}" if "vcs_info" in origin else origin.get("url")
    editable = origin.get("dir_info", {}).get("editable")
    named = f"citedesk[{extra}] @ {url}" if url else f"citedesk[{extra}]"
    wanted = f'-e "{url2pathname(urlsplit(url).path)}[{extra}]"' if editable else f'"{named}"'
    if Path(sys.prefix, "uv-receipt.toml").exists():
        return f"uv tool install {wanted}"
    if (installed.read_text("INSTALLER") or "").strip() == "uv":
        return f'uv pip install --python "{sys.executable}" {wanted}'
    return f'"{sys.executable}" -m pip install {wanted}'
