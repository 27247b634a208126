"""The durable record of runs, model calls and audit entries."""

from citedesk.journal.journal import Journal

__all__ = ["Journal"]
