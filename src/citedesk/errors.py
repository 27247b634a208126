"""This module holds the errors that callers can act on."""

import json
import sys
from pathlib import Path
from typing import Any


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
    """Return the command that adds an extra to this environment, and keeps this very copy of citedesk."""
    from importlib.metadata import distribution

    installed = distribution("citedesk")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    receipt = Path(sys.prefix, "uv-receipt.toml")
    if receipt.exists():  # `uv tool install` removes any extra that it is not given again
        extras = ",".join(sorted({extra, *_extras_of_tool(receipt)}))
        return f"uv tool install {_requirement(extras, origin, installed.version)}"
    wanted = _requirement(extra, origin, installed.version)
    if (installed.read_text("INSTALLER") or "").strip() == "uv":
        return f'uv pip install --python "{sys.executable}" {wanted}'
    return f'"{sys.executable}" -m pip install {wanted}'


def _extras_of_tool(receipt: Path) -> list[str]:
    import tomllib

    requirements = tomllib.loads(receipt.read_text(encoding="utf-8")).get("tool", {}).get("requirements", [])
    return [extra for one in requirements if one["name"] == "citedesk" for extra in one.get("extras", [])]


def _requirement(extras: str, origin: dict[str, Any], version: str) -> str:
    """Name the source that `origin` records. If it is gone, name the version, which the installed copy satisfies."""
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    url = origin.get("url", "")
    path = url2pathname(urlsplit(url).path)
    if not url or (url.startswith("file:") and not Path(path).exists()):
        return f'"citedesk[{extras}]=={version}"'
    if origin.get("dir_info", {}).get("editable"):
        return f'-e "{path}[{extras}]"'
    if "vcs_info" in origin:
        url = f"git+{url}@{origin['vcs_info']['commit_id']}"
    return f'"citedesk[{extras}] @ {url}"'
