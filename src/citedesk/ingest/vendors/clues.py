"""What some of an import's files tell about the others."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

import polars as pl


@dataclass
class Clues:
    ticker: str | None = None
    """The one that the user gave."""
    tickers: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By the SEC's number for their filer."""
    filed_at: dict[str, datetime] = field(default_factory=dict)
    """By accession number."""
    series: list[dict[str, str]] = field(default_factory=list)
    """FRED's descriptions."""

    @classmethod
    def of(cls, companies: pl.DataFrame, ticker: str | None) -> Self:
        clues = cls(ticker)
        for cik, symbol in companies.drop_nulls("cik").select("cik", "symbol").iter_rows():
            clues.tickers[cik].append(symbol)
        return clues
