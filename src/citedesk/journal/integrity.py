"""Whether a run's record is what its audit entries say it was."""

from collections.abc import Iterator

from citedesk.journal.audit import calls_digest, first_broken
from citedesk.journal.database import digest
from citedesk.records.journal import RunRecord


def sealed_digests(record: RunRecord) -> dict[str, str]:
    """The latest digest of each thing that the entries vouch for."""
    return {name: value for event in record.events for name, value in event.body.get("digests", {}).items()}


def tampering(record: RunRecord) -> list[str]:
    if not record.events:
        return ["The audit entries are missing."]
    if broken := first_broken(record.run_id, record.events):
        return [f"Audit entry {broken.number} ({broken.kind}) was changed, or one before it removed."]
    return list(_mismatches(record))


def _mismatches(record: RunRecord) -> Iterator[str]:
    first, last, sealed = record.events[0], record.events[-1], sealed_digests(record)
    heading = record.model_dump(mode="json", include={"ticker", "as_of", "model", "version"}) | {
        "run": record.kind
    }
    for name, value in heading.items():
        if first.body.get(name) != value:
            yield f"The run's {name} is not the one that it started with."
    if record.outcome != (last.body["outcome"] if last.kind == "finished" else None):
        yield "The audit entries do not end in the run's outcome."
    present = {
        name: digest(body) for name, body in (record.documents | {"settings": record.settings}).items()
    }
    if last.kind == "finished":
        present["calls"] = calls_digest(record.calls)
    for name in sorted(present.keys() | sealed.keys() & {"evidence", "result"}):
        if present.get(name) != sealed.get(name):
            yield f"The {name} in the record differs from the digest in its audit entry."
