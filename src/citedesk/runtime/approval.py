"""This module records a person's answer to a run that waits for one."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from citedesk.errors import CitedeskError
from citedesk.journal.integrity import tampering
from citedesk.records.journal import RunRecord
from citedesk.records.runs import Review
from citedesk.runtime.context import Runtime
from citedesk.runtime.run import Run
from citedesk.text.formatting import one_line


@contextmanager
def reviewing(
    runtime: Runtime, reference: str, *, approved: bool, by: str | None, reason: str | None
) -> Iterator[tuple[Run, RunRecord, Review]]:
    """Record an answer, and yield the run for its flow to finish. If that fails, nothing has happened.

    Of two people who answer at once, one finishes the run and the other is told so. The transaction sees to
    that, so the run's lock is not taken: an open conversation still holds it when it is handed off.
    """
    journal = runtime.journal
    with runtime.existing_run(reference, lock=False) as run, run.transaction():
        record = journal.record(run.id)
        if record.outcome not in ("awaiting_review", "handoff") or record.reviewed:
            state = "already answered" if record.reviewed else record.outcome or "unfinished"
            raise CitedeskError("not_in_review", f"Run {run.id} is {state}, and is not awaiting review.")
        if approved and (faults := tampering(record)):
            raise CitedeskError(
                "altered", f"Run {run.id} was altered: {faults[0]} Reject it, and run it again."
            )
        who, why = reviewer_name(by), one_line(reason or "", 2_000) or None
        journal.audit.add(run.id, "approved" if approved else "rejected", by=who, reason=why)
        journal.mark_reviewed(run.id)
        yield run, record, Review(approved=approved, by=who, at=datetime.now(UTC), reason=why)


def reviewer_name(by: str | None) -> str:
    """Return the name that goes on record for an answer. With none, it is this account's."""
    return one_line(by or "", 200) or _account_name()


def _account_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        raise CitedeskError(
            "no_reviewer", "This account has no name. Say who is reviewing with --by."
        ) from None
