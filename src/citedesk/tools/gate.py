"""Every tool call passes this one gate, whoever makes it."""

import asyncio
import json
import math
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from citedesk.errors import CitedeskError
from citedesk.journal import Journal
from citedesk.journal.database import digest
from citedesk.records.lines import Confirm
from citedesk.text.formatting import without_controls
from citedesk.tools.clock import Clock
from citedesk.tools.registry import LONGEST_ARGUMENTS, Json, Tool

_DEEPEST_RESULT = 40


@dataclass(frozen=True)
class Result:
    """This is how a tool call ended."""

    status: Literal["ok", "error", "denied"]
    text: str
    """This is the data as JSON, or what went wrong."""
    data: Json | None = None


@dataclass(frozen=True)
class Gate:
    """The gate applies the allow-list, validation, confirmation and time-out, and audits each call."""

    tools: Mapping[str, Tool]
    allowed: Collection[str]
    clock: Clock
    journal: Journal
    run_id: str
    caller: Literal["tool", "flow"] = "tool"
    """It is `tool` when an agent makes the calls, and `flow` when an explicit flow does."""
    confirm: Confirm | None = None
    redact: Callable[[str], str] = field(default=lambda text: text)
    keep_results: bool = True
    """A server that answers all day keeps only their digests."""

    def offered(self) -> list[Tool]:
        """Return the tools that the caller may use."""
        return [tool for name, tool in self.tools.items() if not self._refusal(name)]

    async def call(self, name: str, arguments: Json) -> Result:
        """Run a tool if it is allowed. This raises only when it is cancelled, and leaves an audit entry even then."""
        started, result = time.perf_counter(), Result("error", "The call was cancelled.")
        try:
            result = await self._attempt(name, arguments)
        finally:
            self._audit(name, arguments, result, time.perf_counter() - started)
        return result

    def deny(self, name: str, arguments: Json, reason: str) -> Result:
        """Record a call that was stopped before it got here."""
        return self.record(name, arguments, Result("denied", reason))

    def record(self, name: str, arguments: Json, result: Result) -> Result:
        """Record how a call ended, without running its tool."""
        self._audit(name, arguments, result, 0)
        return result

    def would_ask(self, name: str, arguments: Json) -> bool:
        """Say whether a call would get as far as needing a person's yes."""
        if self._refusal(name) or not self.tools[name].confirm:
            return False
        try:
            _validated(self.tools[name], arguments)
        except Exception:  # the call itself will say what is wrong
            return False
        return True

    def _refusal(self, name: str) -> str | None:
        tool = self.tools.get(name)
        if tool and tool.barred:
            return tool.barred
        if tool is None or name not in self.allowed or tool.type not in (self.caller, "mixed"):
            return f"{name[:80]} is not a tool that you may use."
        return None

    async def _attempt(self, name: str, arguments: Json) -> Result:
        if refusal := self._refusal(name):
            return Result(
                "denied",
                f"{refusal} You have: {', '.join(tool.name for tool in self.offered()) or 'none'}.",
            )
        tool = self.tools[name]
        try:
            values = _validated(tool, arguments)
            if tool.confirm:
                if self.confirm is None:
                    return Result("denied", f"{name} needs a person's yes, and nobody is there.")
                if not self.confirm(name, arguments):
                    return Result("denied", "A person said no.")
            async with asyncio.timeout(tool.timeout):
                data = _clean(await tool.run(values, self.clock))
        except CitedeskError as error:
            return Result("error", without_controls(self.redact(error.message))[:2_000])
        except TimeoutError:
            return Result("error", f"{name} took over {tool.timeout:g} seconds. It may still take effect.")
        except Exception as error:  # a user's function can fail in any way
            return Result("error", without_controls(self.redact(f"{name} failed: {error!r}"))[:500])
        text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
        if len(text) > tool.longest_result:
            return Result(
                "error",
                f"The result is over {tool.longest_result:,} characters. Ask for less. "
                f"It begins: {self.redact(text)[:2_000]}",
            )
        safe = self.redact(text)
        return Result("ok", safe, data if safe == text else json.loads(safe))

    def _audit(self, name: str, arguments: Json, result: Result, seconds: float) -> None:
        kept = self.keep_results or result.status != "ok"
        self.journal.audit.add(
            self.run_id,
            "tool",
            without_controls(name[:80]),
            status=result.status,
            arguments=self.redact(json.dumps(arguments, default=str))[:LONGEST_ARGUMENTS],
            result=result.text if kept else digest(result.text),
            ms=round(seconds * 1_000, 2),
        )


def _validated(tool: Tool, arguments: Json) -> Any:
    if len(json.dumps(arguments, default=str, ensure_ascii=False)) > tool.longest_arguments:
        raise CitedeskError(
            "too_large", f"The arguments are over {tool.longest_arguments:,} characters. Send less."
        )
    return tool.validate(arguments)


def _clean(value: Any, depth: int = 0) -> Any:
    """Return the value without control characters. Refuse a NaN, which JSON cannot carry."""
    if isinstance(value, str):
        return without_controls(value)
    if isinstance(value, float) and not math.isfinite(value):
        raise CitedeskError("bad_result", "The tool returned a number that is not finite.")
    if depth > _DEEPEST_RESULT:
        raise CitedeskError("bad_result", f"The tool's result is nested over {_DEEPEST_RESULT} deep.")
    if isinstance(value, dict):
        return {without_controls(str(key)): _clean(item, depth + 1) for key, item in value.items()}
    return [_clean(item, depth + 1) for item in value] if isinstance(value, list) else value
