"""This module tells the rows of a statements table that are about part of a company from those about all of it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import accumulate, combinations

import polars as pl

from citedesk.ingest.table_parser import TableParser
from citedesk.market.statement_items import AXES

_WHOLE = r"(?i)^(?:(?:grand )?totale?s?|consolidated|consolidado|total (?:company|consolidated|group)|all)$"
_PERIOD = ("symbol", "period_start", "period_end", "known_at", "day")
_ROUNDING = {1: 1e-9, 2: 2e-4}
_MOST_ROUNDING = 1e-3
"""More rounding is allowed for where more periods make a chance match unlikely."""
_MOST_MEMBERS = 100
"""Subtotals are not looked for among more members than this."""

Series = Mapping[Hashable, float]


def set_part(parser: TableParser) -> None:
    """Set `axis`, `member` and `part` from the columns that name a segment, a product or a region."""
    named = [axis for axis in AXES if parser.has(axis)]
    parser.texts(*named, "axis", "member")
    named = [axis for axis in named if _divides_the_company(parser, axis)]
    if not named:
        parser.set(**dict.fromkeys(("axis", "member", "part"), pl.lit(None, pl.String)))
        return
    _refuse_merged_cells(parser, named)
    parser.set(**{axis: pl.when(~pl.col(axis).str.contains(_WHOLE)).then(axis) for axis in named})
    # A row that names a segment and a region is that region within that segment, so it keeps both names.
    part = pl.concat_str(named, separator=", ", ignore_nulls=True).replace("", None)
    finest = pl.coalesce(pl.when(pl.col(axis).is_not_null()).then(pl.lit(axis)) for axis in reversed(named))
    stated = pl.col("axis").str.to_lowercase()
    parser.set(
        part=part,
        axis=pl.when(part.is_not_null() & stated.is_in(AXES)).then(stated).otherwise(finest),
        member=pl.when(part.is_not_null()).then(pl.coalesce("member", part)),
    )
    parser.flag(pl.col("part").is_null(), "a total, or no segment", "taken for the whole company")


def _divides_the_company(parser: TableParser, axis: str) -> bool:
    """Say whether a column names parts. One region or product for each company may only describe it."""
    if axis == "segment" or parser.frame.select((pl.col(axis).n_unique().over("symbol") > 1).any()).item():
        return True
    heading = parser.heading(axis)
    why = f"each company has only one {heading!r}"
    parser.assume("rows", "the whole company's", why, f'--map "segment={heading}"')
    return False


def _refuse_merged_cells(parser: TableParser, named: list[str]) -> None:
    """Drop the rows with no name if they repeat a period, as when a name stands only on the first of its rows."""
    blank = pl.all_horizontal(pl.col(named).is_null())
    same = [*_PERIOD, "metric"] if parser.has("metric") else _PERIOD
    repeats = (blank.sum().over(same) > 1).any().over("symbol")
    parser.refuse(blank & repeats, f"an empty {parser.heading(named[0])!r} in several rows of one period")


def with_subtotals(rows: pl.DataFrame) -> pl.DataFrame:
    """Add `subtotal`, which is true of each member that is the sum of others. The rows are in the file's order."""
    breakdowns: dict[tuple[str, str, str], dict[str, dict[Hashable, float]]] = defaultdict(dict)
    key = ["symbol", "metric", "axis"]
    for symbol, metric, axis, member, value, *period in rows.select(
        *key, "member", "value", *_PERIOD[1:]
    ).rows():
        breakdowns[symbol, metric, axis].setdefault(member, {})[tuple(period)] = value
    found = {(*name, member) for name, members in breakdowns.items() for member in _subtotals(members)}
    flags = [row in found for row in rows.select(*key, "member").rows()]
    return rows.with_columns(subtotal=pl.Series(flags, dtype=pl.Boolean))


def _subtotals(members: Mapping[str, Series]) -> Iterator[str]:
    """Yield the members that equal the sum of a run of neighbouring others in all of their periods."""
    if len(members) > _MOST_MEMBERS:
        return
    leaves = dict(members)
    for name in sorted(members, key=lambda member: max(map(abs, members[member].values()))):
        others = [series for other, series in leaves.items() if other != name]
        if _is_sum_of_a_run(members[name], others):
            del leaves[name]
            yield name
    yield from _coarser_breakdown(leaves)


def _coarser_breakdown(members: Mapping[str, Series]) -> list[str]:
    """Return the fewer members, if the first few add up to the rest, as products and services do to their kinds."""
    names = list(members)
    for cut in range(2, len(names) - 1):
        first, rest = (
            _total(members[name] for name in names[:cut]),
            _total(members[name] for name in names[cut:]),
        )
        if _agree(first, rest):
            return min(names[:cut], names[cut:], key=len)
    return []


def _total(members: Iterable[Series]) -> dict[Hashable, float]:
    total: dict[Hashable, float] = defaultdict(float)
    for series in members:
        for period, value in series.items():
            total[period] += value
    return total


def _agree(total: Series, parts: Series) -> bool:
    slack = _ROUNDING.get(len(total), _MOST_ROUNDING)
    return all(abs(value - parts.get(period, 0)) <= slack * abs(value) for period, value in total.items())


def _is_sum_of_a_run(total: Series, others: list[Series]) -> bool:
    """Say whether two or more neighbours add up to the total. Its largest period finds the runs worth checking."""
    period = max(total, key=lambda key: abs(total[key]))
    others = [series for series in others if any(map(series.get, total))]
    sums = list(accumulate((series.get(period, 0) for series in others), initial=0))
    slack = _MOST_ROUNDING * abs(total[period])
    for first, stop in combinations(range(len(sums)), 2):
        near = stop - first > 1 and abs(sums[stop] - sums[first] - total[period]) <= slack
        if near and _agree(total, _total(others[first:stop])):
            return True
    return False
