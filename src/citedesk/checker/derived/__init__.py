"""This package checks a figure whose operands go unstated, as in "revenue rose 15%", from the rows that it names."""

from citedesk.checker.derived.changes import changes_of
from citedesk.checker.derived.results import current_ones
from citedesk.checker.derived.verdicts import derive

__all__ = ["changes_of", "current_ones", "derive"]
