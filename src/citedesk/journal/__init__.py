"""The journal is the durable record of runs, model calls and audit entries."""

from citedesk.journal.journal import Journal, new_run_id

__all__ = ["Journal", "new_run_id"]
