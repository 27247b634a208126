"""This module checks that a run's record is what its audit entries say it was.

The entries that start, resume and finish a run are its seals. Each one holds:

- `columns`, the values that it wrote to the run's row;
- `documents`, the names of the documents that it stored;
- `digests`, of those documents, of the settings, of report files and, at a finish, of the calls.

Going through the seals in order gives the record that the journal should hold. The seals of release 0.1.0
have only `digests`, and `old_seals` works out what it can of the rest.
"""

import math
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import dropwhile
from typing import Any

from citedesk.journal import old_seals
from citedesk.journal.audit import TOKEN_COUNTS, call_digests, first_broken
from citedesk.journal.database import digest
from citedesk.records.journal import Call, DecisionSummary, Event, RunRecord, RunWithoutCalls

_SEAL_KINDS = ("started", "resumed", "finished")
DELIVERY_STARTED, DELIVERY_ENDED = "delivery_started", "delivery_ended"
TRIAL_SET_ASIDE, TRIAL_RESTORED = "trial_set_aside", "trial_restored"
_AFTER_THE_SEAL = (DELIVERY_STARTED, DELIVERY_ENDED, TRIAL_SET_ASIDE, TRIAL_RESTORED)


def as_sealed(record: RunRecord) -> RunRecord:
    """Return the run as it was sealed.

    Delivering it, or setting its trials aside, extends the chain of entries and vouches for nothing in it.
    """
    events = [event for event in record.events if event.kind not in _AFTER_THE_SEAL]
    return record.model_copy(update={"events": events})


def sealed_digests(record: RunRecord) -> dict[str, str]:
    """Return the latest digest of each thing that the entries vouch for."""
    events = as_sealed(record).events
    return {name: value for event in events for name, value in event.body.get("digests", {}).items()}


def tampering(record: RunRecord, calls: Iterable[Call] | None = None) -> list[str]:
    """Return a sentence for each way in which the record differs from its audit entries.

    For a record that was loaded without its calls, they are checked only if they are passed as `calls`.
    """
    if not record.events:
        return ["The audit entries are missing."]
    if broken := first_broken(record.run_id, record.events):
        return [f"Audit entry {broken.number} ({broken.kind}) was changed, or one before it removed."]
    record = as_sealed(record)
    seals = [event for event in record.events if event.kind in _SEAL_KINDS]
    if not seals:
        return ["The audit entries do not say how the run started."]
    for seal in dropwhile(old_seals.is_old, seals):
        if old_seals.is_old(seal):
            return [f"Audit entry {seal.number} ({seal.kind}) has lost its seal."]

    problems = [*_changed_state(record), *_changed_documents(record, seals)]
    if calls is None and not isinstance(record, RunWithoutCalls):
        calls = record.calls
        problems += _changed_usage(record)
    if calls is not None and record.events[-1].kind == "finished":
        problems += _changed_calls(record.events[-1], calls)
    problems += _changed_columns(record, seals)
    if not problems:  # the older checks rely on the documents, which are now known to be sound
        problems += old_seals.contradictions(record, seals)
    return problems + [event.body["message"] for event in record.events if event.kind == "altered"]


def _column_values(run: RunRecord) -> dict[str, Any]:
    """Return the fields that come from the run's row, spelt as a seal spells them."""
    plain = {"line", "budget_id", "reason", *DecisionSummary.model_fields}
    times = {"started_at": _spelt(run.started_at), "finished_at": _spelt(run.finished_at)}
    return run.model_dump(mode="json", include=plain) | times


def _spelt(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="microseconds") if moment else None


def _changed_state(record: RunRecord) -> Iterator[str]:
    """Check what every release has sealed: the run's heading, its outcome, and whether it was reviewed."""
    first, last = record.events[0], record.events[-1]
    heading = record.model_dump(mode="json", include={"ticker", "as_of", "model", "version"})
    for name, value in (heading | {"run": record.kind}).items():
        if first.body.get(name) != value:
            yield f"The run's {name} is not the one that it started with."
    if record.outcome != (last.body["outcome"] if last.kind == "finished" else None):
        yield "The audit entries do not end in the run's outcome."
    if record.reviewed != any(event.kind in ("approved", "rejected") for event in record.events):
        yield "The run and its audit entries disagree on whether it was reviewed."


def _changed_columns(record: RunRecord, seals: list[Event]) -> Iterator[str]:
    present = _column_values(record)
    sealed = {name: value for seal in seals for name, value in seal.body.get("columns", {}).items()}
    for name, value in sealed.items():
        if name in present and present[name] != value:
            yield f"The run's {name} is not the one in its audit entries."


def _changed_documents(record: RunRecord, seals: list[Event]) -> Iterator[str]:
    digests = sealed_digests(record)
    stored: set[str] = set()
    for seal in seals:
        stored.update(old_seals.documents_of(seal) if old_seals.is_old(seal) else seal.body["documents"])
    for name in sorted(stored | record.documents.keys()):
        if name not in stored:
            yield f"The {name} in the record is in no audit entry."
        elif name not in record.documents:
            yield f"The {name} is missing from the record."
        elif digest(record.documents[name]) != digests.get(name):
            yield f"The {name} in the record differs from the digest in its audit entry."
    if digest(record.settings) != digests.get("settings"):
        yield "The settings in the record differ from the digest in their audit entry."


def _changed_calls(finish: Event, calls: Iterable[Call]) -> Iterator[str]:
    name = "calls" if old_seals.is_old(finish) else "call_rows"
    if call_digests(calls)[name] != finish.body["digests"].get(name):
        yield "The calls in the record differ from the digest in their audit entry."


def _changed_usage(record: RunRecord) -> Iterator[str]:
    """Check the run's usage against its calls. The journal adds it up, but an exported file stores it."""
    served = [call.usage for call in record.calls if call.status != "throttled"]
    sums = {name: sum(getattr(usage, name) for usage in served) for name in ("calls", *TOKEN_COUNTS)}
    costs = [usage.cost_usd for usage in served if usage.cost_usd is not None]
    if record.usage.cost_usd is None:
        same_cost = len(costs) < len(served)
    else:
        same_cost = len(costs) == len(served) and math.isclose(
            sum(costs), record.usage.cost_usd, abs_tol=1e-7
        )
    if not same_cost or sums != record.usage.model_dump(include=set(sums)):
        yield "The calls in the record do not add up to the run's usage."
