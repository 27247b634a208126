"""This module works out whether a table's prices are as traded or adjusted, and says why."""

import polars as pl

from citedesk.ingest.table_parser import TableParser

_SMALLEST_SPLIT = 0.35
"""This is the logarithm of the smallest jump taken for a split. A smaller one could be a spin-off."""
_MEANINGS = {"splits": "adjusted for later splits", "adjusted": "adjusted for later splits and dividends"}


def price_basis(parser: TableParser) -> str:
    """Return the basis of the parsed bars, and record it as an assumption."""
    if parser.options.basis:
        basis, why = parser.options.basis, "you gave it"
    elif stated := parser.raw.implied.get("basis"):
        basis, why = (
            stated,
            parser.raw.implied.get("basis_source") or f"the convention of {parser.raw.format}",
        )
    else:
        basis, why = _from_signs(parser)
        if basis != "traded":
            parser.remark(why, f"levels taken as {_MEANINGS[basis]} (--basis overrides)")
    parser.assume("price basis", basis, why, "--basis")
    return basis


def _from_signs(parser: TableParser) -> tuple[str, str]:
    """Return the basis that the table's own figures or its vendor point to, and the sign of it."""
    places, layout = parser.places, parser.raw.layout
    if "close" not in places:
        return "adjusted", "only an adjusted close"
    if "adj_close" in places and "stock_splits" not in places:
        if "split" in places:
            return "traded", "a split factor and an adjusted close beside the close"
        if _shows_its_splits(parser):
            return "traded", "the close jumps where the adjusted close does not"
    if parser.has("turnover") and _differs_from_turnover(parser):
        return "adjusted", "the value traded ÷ the volume is far from the prices"
    if layout and layout.conventions.basis:
        return layout.conventions.basis, parser.by_convention if layout.kind else layout.name
    if (parser.frame["volume"] % 1 != 0).any():
        return "adjusted", "the fractional volumes of Stooq"
    return "traded", "nothing says otherwise"


def _differs_from_turnover(parser: TableParser) -> bool:
    """Return whether the average price paid is often outside the day's range, as it is once that is adjusted."""
    parser.numbers("turnover")
    paid = pl.col("turnover") * parser.conventions.turnover_unit / pl.col("volume")
    outside = ~paid.is_between(pl.col("low") * 0.99, pl.col("high") * 1.01)
    share = parser.frame.filter(pl.col("volume") > 0, pl.col("turnover") > 0).select(outside.mean()).item()
    return share is not None and bool(share > 0.05)


def _shows_its_splits(parser: TableParser) -> bool:
    """Return whether the close jumps where the adjusted close does not."""
    moves = (
        pl.col(name).log().diff().over("symbol", order_by="day").abs() for name in ("close", "adj_close")
    )
    return bool(parser.frame.select((next(moves) - next(moves) > _SMALLEST_SPLIT).any()).item())
