"""This package checks any text against what was known of a stock at a cutoff."""

from citedesk.evidence.audit.grounds import Grounds
from citedesk.evidence.audit.sources import StockSources, audit

__all__ = ["Grounds", "StockSources", "audit"]
