"""This module chooses the stocks that one stock is ranked against."""

from collections.abc import Sequence

from citedesk.market.asof import AsOf


def candidates(view: AsOf, exchange: str, named: Sequence[str] | None, benchmark: str | None) -> list[str]:
    """Return the company ids of the named list, or else of the exchange's stocks less the benchmark.

    Funds are not ranked among stocks, but where there are only funds they are ranked among themselves.
    On any one date the universe is those of them that are not stale. Names that have no price by the
    cutoff are left out, since they may simply not be listed yet.
    """
    if named is not None:
        found = (view.find(ticker) for ticker in named)
        return sorted({company.id for company in found if company and company.exchange == exchange})
    excluded = view.find(benchmark) if benchmark else None
    quoted = [
        company
        for company in view.listed.values()
        if company.exchange == exchange and company.kind == "stock" and company is not excluded
    ]
    stocks = [company for company in quoted if not company.seems_fund]
    return [company.id for company in stocks or quoted]
