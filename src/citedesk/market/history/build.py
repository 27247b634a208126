"""This module makes the store's table of prices from the bars that were imported."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from citedesk.market.doubts import DOUBTS
from citedesk.market.history.inputs import FIELDS, Events, ImportedBars
from citedesk.market.history.links import NO_DOUBT, History, join_downloads
from citedesk.market.identity import Identity
from citedesk.market.schema import DOUBT, PRICES
from citedesk.text.formatting import whole_currency

_BARS_AT_ONCE = 1_000_000
_FROM_THE_BAR = ("company", "known_at", "symbol", "day", "source")


def build_prices(
    bars: pl.DataFrame, actions: pl.DataFrame, identity: Identity
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return these companies' prices, and the table of actions with what their dividends `paid`.

    `bars` are all the companies' imported bars, with `download` numbered in the order of import, and
    `basis_given`. `actions` is sorted by company and time.
    """
    events = _Actions(actions)
    parts = [_build_some(some, events, identity) for some in _by_companies(bars)]
    return pl.concat(parts) if parts else PRICES.empty(), events.with_paid()


class _Actions:
    """This hands out each company's splits and dividends, and collects what the dividends paid."""

    def __init__(self, actions: pl.DataFrame) -> None:
        self._actions = actions
        price_source = (
            pl.when("beside_prices").then(pl.col("source").to_physical().cast(pl.Int64)).otherwise(-1)
        )
        self._columns = {
            "day": actions["day"].to_physical().to_numpy(),
            "value": actions["value"].to_numpy(),
            "source": actions.select(price_source).to_series().to_numpy(),
        }
        self.paid = actions.select(pl.coalesce("paid", "value")).to_series().to_numpy().copy()
        grouped = actions.with_row_index().group_by("company", "kind").agg("index")
        self._rows = {(company, kind): np.array(rows) for company, kind, rows in grouped.iter_rows()}

    def rows(self, company: str, kind: str) -> Any:
        return self._rows.get((company, kind), np.zeros(0, dtype=int))

    def of(self, company: str, kind: str) -> Events:
        return Events(**{name: values[self.rows(company, kind)] for name, values in self._columns.items()})

    def with_paid(self) -> pl.DataFrame:
        return self._actions.with_columns(paid=self.paid)


def _by_companies(bars: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield the bars of a few companies at a time, so that there is never a second copy of them all."""
    sizes = bars["company"].value_counts(name="bars").sort(pl.col("company").cast(pl.String))
    for some in sizes.with_columns(part=pl.col("bars").cum_sum() // _BARS_AT_ONCE).partition_by("part"):
        rows = bars.filter(pl.col("company").is_in(some["company"].to_list()))
        # Under two symbols, one file can give a company two bars for a day. The later row stands.
        rows = rows.sort("company", "download", "day", maintain_order=True)
        repeated = pl.all_horizontal(
            pl.col(name) == pl.col(name).shift(-1) for name in ("company", "download", "day")
        )
        yield rows.remove(repeated)


def _build_some(bars: pl.DataFrame, actions: _Actions, identity: Identity) -> pl.DataFrame:
    through = pl.coalesce("adjusted_through", "day")
    plain = bars.select(
        pl.col("day", "basis", "source").to_physical(),
        through.to_physical(),
        "download",
        "basis_given",
        "adj_close",
        *FIELDS,
    )
    columns = {name: plain[name].to_numpy(writable=True) for name in plain.columns}
    histories, rows, start = list[History](), [], 0
    for length, company in bars["company"].rle().struct.unnest().iter_rows():
        own = {name: values[start : start + length] for name, values in columns.items()}
        history = join_downloads(
            ImportedBars(fields={name: own.pop(name) for name in FIELDS}, **own),
            actions.of(company, "split"),
            actions.of(company, "dividend"),
            in_hundredths=whole_currency(identity.company(company).currency)[1] != 1,
        )
        actions.paid[actions.rows(company, "dividend")] = history.paid
        histories.append(history)
        rows.append(history.rows + start)
        start += length

    def joined(name: str) -> pl.Series:
        arrays = [one.fields[name] if name in FIELDS else getattr(one, name) for one in histories]
        return pl.Series(name, np.concatenate(arrays), nan_to_null=True)

    codes = joined("doubt")
    doubts = pl.Series("doubt", list(DOUBTS), DOUBT).gather(codes.set(codes == NO_DOUBT, None))
    derived = map(joined, (*FIELDS, "as_traded", "split_factor", "dividend_factor"))
    return PRICES.conform(bars.select(_FROM_THE_BAR)[np.concatenate(rows)].with_columns(*derived, doubts))
