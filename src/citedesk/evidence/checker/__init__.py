"""Holds every figure and citation in a text to its sources. Deterministic, with no model."""

from citedesk.evidence.checker.check import Checker
from citedesk.evidence.checker.sources import Item

__all__ = ["Checker", "Item"]
