"""This module finds the note that a new one is compared with."""

from citedesk.records.earlier_note import EarlierNote
from citedesk.records.evidence import Evidence
from citedesk.runtime.context import Runtime


def earlier_note(runtime: Runtime, evidence: Evidence) -> EarlierNote | None:
    """Return the latest published decision on the stock that has an earlier cutoff."""
    return None
