"""This module checks what the audit entries of release 0.1.0 did not seal, as far as they allow.

Those entries hold no columns. But each was written just after the row, and the result that it seals repeats
the run's reason, summary and usage. A run's budget, and a call's id and exact times, cannot be checked.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from citedesk.journal.audit import TOKEN_COUNTS
from citedesk.journal.database import digest
from citedesk.records.journal import DecisionSummary, Event, RunRecord

_NOT_DOCUMENTS = {"settings", "calls", "markdown", "html"}
_RESEARCH = ("analyze", "brief")
_LONGEST_WRITE = timedelta(seconds=30)
"""A row and its entry were written in one transaction, which took no longer than this."""
_LONGEST_DIGEST = timedelta(milliseconds=10)
"""At a finish, the transaction also digested each call, which took no longer than this."""
_CLOCK_SKEW = timedelta(hours=1)
"""A backtest's calls can be timed by other machines, whose clocks may be this far out."""


def is_old(seal: Event) -> bool:
    """Return whether the seal is in the form that release 0.1.0 wrote."""
    return "columns" not in seal.body


def documents_of(seal: Event) -> set[str]:
    """Return the names of the documents that were stored with the seal."""
    return set(seal.body.get("digests", ())) - _NOT_DOCUMENTS


def contradictions(record: RunRecord, seals: list[Event]) -> Iterator[str]:
    """Yield a sentence for each unsealed value that the entries or the sealed documents contradict."""
    if not is_old(seals[0]):
        return
    agrees = {
        "started_at": _just_before(record.started_at, seals[0], _LONGEST_WRITE),
        "line": _has_its_line(record, seals[0]),
    }
    if not any("rating" in seal.body.get("columns", ()) for seal in seals):
        agrees |= {name: getattr(record, name) == value for name, value in _summary(record).items()}
    last = record.events[-1]
    if last.kind != "finished":
        agrees |= {"finished_at": record.finished_at is None, "reason": record.reason is None}
    elif is_old(last):
        agrees |= _ending(record, last)
    for name, agreed in agrees.items():
        if not agreed:
            yield f"The run's {name} is not what its audit entries and its result give."


def _ending(record: RunRecord, finish: Event) -> dict[str, bool]:
    """Return, for each value that a finish settles, whether it agrees with the entry and the result."""
    result = record.documents["result"]
    longest = _LONGEST_WRITE + _LONGEST_DIGEST * record.usage.calls
    agrees = {"finished_at": _just_before(record.finished_at, finish, longest)}
    if record.kind in (*_RESEARCH, "chat", "backtest", "proposal"):
        reason = result.get("reason")  # PostgreSQL cannot store a NUL in the column
        agrees["reason"] = record.reason in (reason, reason and reason.replace("\x00", "\ufffd"))
    # A run that was cut short may have had a call settle between its result and its finish.
    if record.kind in (*_RESEARCH, "chat") and record.outcome not in ("capped", "error"):
        agrees["usage"] = all(getattr(record.usage, name) == result["usage"][name] for name in TOKEN_COUNTS)
    span = datetime.fromisoformat(finish.at) - datetime.fromisoformat(record.events[0].at)
    times = [moment for call in record.calls for moment in (call.started_at, call.finished_at) if moment]
    agrees["timing of calls"] = all(
        _just_before(t - _CLOCK_SKEW, finish, span + 2 * _CLOCK_SKEW) for t in times
    )
    return agrees


def _just_before(moment: datetime | None, entry: Event, longest: timedelta) -> bool:
    if moment is None or moment.utcoffset() != timedelta(0):
        return False
    return timedelta(0) <= datetime.fromisoformat(entry.at) - moment <= longest


def _has_its_line(record: RunRecord, start: Event) -> bool:
    if record.kind != "chat":
        return record.line is None
    transcript = record.documents["transcript"]
    at_start = transcript | {"messages": [], "said": [], "results": []}
    if digest(at_start) != start.body["digests"]["transcript"]:
        return record.line is not None  # it was continued with another line, so the first one is unknown
    return bool(record.line == transcript["line"]["line_id"])


def _summary(record: RunRecord) -> dict[str, Any]:
    """Return the summary that the run's result gives."""
    result = record.documents.get("result")
    if record.kind not in _RESEARCH or result is None:
        return DecisionSummary().model_dump()
    rule = record.documents["evidence"]["rule"]
    return {
        "rating": (result.get("decision") or {}).get("rating"),
        "agreement": (result.get("stability") or {}).get("agreement"),
        "rule_action": rule["action"],
        "rule_verdict": rule["verdict"],
    }
