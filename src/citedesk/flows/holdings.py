"""`holdings` shows how a book of positions is read."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from citedesk.market.cutoff import When
from citedesk.records.portfolio import Holdings
from citedesk.runtime.context import Runtime
from citedesk.runtime.settings import override

HoldingsSource = str | os.PathLike[str] | Mapping[str, float] | None
"""Holdings come as a file, or as shares by ticker with `CASH` for the cash."""


def show_holdings(
    runtime: Runtime,
    source: HoldingsSource,
    as_of: When,
    columns: Mapping[str, str] | None,
    overrides: Mapping[str, Any],
) -> Holdings:
    """Read holdings as a proposal on that date would."""
    return load_holdings(source, override(runtime.settings, overrides).decimal)


def load_holdings(source: HoldingsSource, decimal: str | None) -> Holdings:
    """Read holdings. With none, the book is all cash."""
    from citedesk.ingest.holdings import holdings_of, read_holdings
    from citedesk.ingest.raw import RawTable

    if source is None:
        return Holdings(by_weight=True)
    if isinstance(source, Mapping):
        rows = ({"ticker": ticker, "shares": shares} for ticker, shares in source.items())
        return holdings_of([RawTable.of_records(rows, decimal=".")], "your holdings")
    return read_holdings(Path(source).expanduser(), decimal)
