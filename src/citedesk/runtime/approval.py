"""This module records a person's answer to a run that waits for one."""

import getpass
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.journal.integrity import tampering
from citedesk.records.journal import RunRecord
from citedesk.records.runs import Review
from citedesk.runtime.context import Runtime
from citedesk.runtime.run import Run
from citedesk.text.formatting import one_line

_BLANK_GLYPHS = "\u115f\u1160\u2800\u3164\uffa0\ufffc\U0001d159"
"""Unicode counts these as letters or symbols, though they print as nothing."""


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
            raise CitedeskError(
                "not_in_review",
                f"Run {run.id} is {state}, and is not awaiting review.",
                in_app=Phrase("This no longer waits for an answer, so yours was not recorded."),
            )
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
    if not by:
        return _account_name()
    name = one_line(by, 200)
    if not any(map(_is_visible, name.removesuffix("…"))):
        raise CitedeskError(
            "no_reviewer", Phrase("The name is blank. Give the name of the person who decides.")
        )
    return name


def _is_visible(character: str) -> bool:
    """Say whether it is a letter, a number, punctuation or a symbol that leaves a mark."""
    return unicodedata.category(character)[0] in "LNPS" and character not in _BLANK_GLYPHS


def _account_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        raise CitedeskError(
            "no_reviewer", "This account has no name. Say who is reviewing with --by."
        ) from None
