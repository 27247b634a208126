"""This package holds every figure and citation in a text to its sources. It is deterministic, and uses no model."""

from citedesk.checker.check import Checker
from citedesk.checker.sources import Item

__all__ = ["Checker", "Item"]
