"""This module holds what some of an import's files tell about the others."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

import polars as pl


@dataclass
class ImportContext:
    """The context is filled in as files are read, and supplies what a later file leaves unsaid."""

    ticker: str | None = None
    """This is the ticker that the user gave."""
    tickers: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    """These are each filer's tickers, by its SEC number (CIK)."""
    filed_at: dict[str, datetime] = field(default_factory=dict)
    """This is when each filing became known, by its accession number."""
    filings: list[pl.DataFrame] = field(default_factory=list)
    """These are rows for the store's index of filings."""
    series: list[dict[str, str]] = field(default_factory=list)
    """These are FRED's descriptions of its series."""

    @classmethod
    def of(cls, companies: pl.DataFrame, ticker: str | None) -> Self:
        """Start from the SEC numbers in the store's companies table."""
        context = cls(ticker)
        for cik, symbol in companies.drop_nulls("cik").select("cik", "symbol").iter_rows():
            context.tickers[cik].append(symbol)
        return context
