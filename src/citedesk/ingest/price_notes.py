"""This module tells whoever imports prices what came of them."""

from collections.abc import Iterator

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.ingest.dating import Dater
from citedesk.market.calendar import holes_in
from citedesk.market.doubts import describe_doubt
from citedesk.market.history.inputs import FIELDS
from citedesk.market.identity import Identity
from citedesk.records.imports import TableChange

_CORRECTION = 1.02
_LEAST_SHIFT, _FEWEST_SHIFTED = 0.001, 20
_MOST_NAMED = 5


def compare_prices(
    before: pl.DataFrame, after: pl.DataFrame, imported: pl.DataFrame, was: Identity, now: Identity
) -> tuple[TableChange, list[str]]:
    """Count how the imported days fared, and warn of closes that moved far."""
    key = ["company", "day"]
    days = imported.select(pl.struct(key).hash().n_unique()).item()
    if before.is_empty():
        return TableChange(added=days), []
    wanted = [*key, *FIELDS, "as_traded"]
    old = before.select(wanted).join(imported.select(key), on=key, how="semi")
    pairs = old.join(after.select(wanted), on=key, suffix="_new")
    updated = pairs.filter(
        pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_new")) for name in wanted[2:])
    )
    change = TableChange(added=days - len(pairs), updated=len(updated), unchanged=len(pairs) - len(updated))
    _refuse_other_currencies(before, imported, was, now)
    far = updated.filter(_far(), pl.col("as_traded") == pl.col("as_traded_new")).sort(key)
    return change, [far_values_note("prices", far, "close")] if len(far) else _shifted_notes(pairs)


def _shifted_notes(pairs: pl.DataFrame) -> list[str]:
    """Warn of many closes that are all a little below, or all a little above, the stored ones.

    Corrections go both ways. A shift to one side is what an adjustment for dividends leaves.
    """
    shift = pl.col("close_new") / pl.col("close") - 1
    moved = pairs.filter("as_traded", "as_traded_new", shift.abs() > _LEAST_SHIFT)
    one_sided = (pl.len() >= _FEWEST_SHIFTED) & (shift.sign().n_unique() == 1)
    shifted = moved.filter(one_sided.over("company")).sort("company", "day")
    if shifted.is_empty():
        return []
    first = shifted.row(0, named=True)
    which = "this file" if first["close_new"] < first["close"] else "the earlier file"
    return [
        f"Check this: {len(shifted):,} closes differ a little from the stored ones, to one side, such as "
        f"{first['company']}'s {first['close_new']:,.10g} for {first['close']:,.10g}. So {which} seems adjusted for "
        "dividends, though it was taken as traded. If so, undo its import and repeat it with --basis adjusted."
    ]


def _refuse_other_currencies(
    before: pl.DataFrame, imported: pl.DataFrame, was: Identity, now: Identity
) -> None:
    """A stock has one currency. An import changes it only by giving the stored closes again, as a correction."""
    for company in sorted(set(before["company"].unique()) & set(imported["company"].unique())):
        old_unit, unit = was.company(company).currency, now.company(company).currency
        if old_unit == unit:
            continue
        stored, offered = (rows.filter(company=company).select("day", "close") for rows in (before, imported))
        shared = stored.join(offered, on="day", suffix="_new")
        if shared.is_empty() or len(shared.filter(_far())):
            raise CitedeskError(
                "other_currency",
                f"These prices of {company} are in {unit}, and the stored ones in {old_unit}. Nothing was imported: "
                "convert them, give them another ticker, or take the stored ones back with `citedesk imports undo`.",
            )


def far_values_note(table: str, far: pl.DataFrame, column: str) -> str:
    """Warn of figures far from the stored ones, which more often mean another unit than a correction."""
    first = far.row(0, named=True)
    example = f"{first['company']}'s {first[f'{column}_new']:,.10g} for {first[column]:,.10g}"
    return (
        f"Check this: {len(far):,} values in {table} are far from the stored ones, such as {example}. "
        "The new ones now count."
    )


def doubt_notes(before: pl.DataFrame, after: pl.DataFrame) -> Iterator[str]:
    """Name each kind of doubt that the prices have gained, with the first stocks that have it."""
    columns = ["company", "day", "doubt"]
    gained = (
        after.select(columns).drop_nulls().join(before.select(columns).drop_nulls(), on=columns, how="anti")
    )
    firsts = gained.group_by("doubt", "company").agg(pl.min("day")).sort("doubt", "company")
    for (doubt,), stocks in firsts.group_by("doubt", maintain_order=True):
        for _, company, day in stocks.head(_MOST_NAMED).iter_rows():
            yield Phrase.joined(": ", [company, describe_doubt(str(doubt), day)])
        if len(stocks) > _MOST_NAMED:
            yield f"{len(stocks) - _MOST_NAMED:,} more stocks are like those. `citedesk data` lists them."


def unshown_split_notes(prices: pl.DataFrame, actions: pl.DataFrame) -> Iterator[str]:
    """A split that prices said to be as traded do not show means that they were adjusted for it."""
    splits = actions.filter(pl.col("kind") == "split", ~pl.col("value").is_between(1 / 1.4, 1.4))
    own = prices.select("company", "day", "as_traded", "split_factor").join(splits, on="company", how="semi")
    previous = pl.col("split_factor").shift().over("company")
    steps = own.with_columns(
        flat=(pl.col("split_factor") == previous) & pl.col("as_traded").shift().over("company")
    )
    unshown = (
        splits.select("company", "day")
        .join(steps.filter("flat"), on=["company", "day"])
        .sort("company", "day")
    )
    for company, day in unshown.select("company", "day").head(_MOST_NAMED).iter_rows():
        yield (
            f"Check this: {company}'s closes do not show its split of {day}, so those before it seem adjusted, and "
            "their valuation ratios would be wrong. If so, import them again with --basis splits."
        )


def level_dividend_notes(actions: pl.DataFrame, companies: set[str]) -> Iterator[str]:
    """Dividends that run on level across a large split were probably adjusted for it."""
    paid = pl.when(kind="dividend").then(pl.coalesce("paid", "value"))
    step = paid.backward_fill().over("company") / paid.forward_fill().over("company")
    level = actions.filter(pl.col("company").is_in(list(companies))).filter(
        step.is_between(0.8, 1.25), ~pl.col("value").is_between(1 / 1.9, 1.9), kind="split"
    )
    for company, day in level.select("company", "day").head(_MOST_NAMED).iter_rows():
        yield (
            f"Check this: {company}'s dividends are about the same before and after its split of {day}, so the "
            "earlier ones seem adjusted for it. If so, import the amounts that were paid, or prices with an Adj Close."
        )


def hole_notes(prices: pl.DataFrame, dater: Dater) -> Iterator[str]:
    """Count the sessions that have no bar, and the bars that have no session."""
    holes = {
        str(key): holes_in(bars["day"].to_numpy(), dater.calendar_of(str(key)))
        for (key,), bars in prices.select("company", "day").group_by("company")
    }
    if missing := {key: len(found.missing) for key, found in holes.items() if len(found.missing)}:
        worst = min(missing, key=lambda key: (-missing[key], key))
        yield Phrase(
            "{tickers:,} tickers lack {sessions:,} sessions in all ({worst} lacks {most:,}). "
            "A missing bar takes the last close for up to five sessions.",
            tickers=len(missing),
            sessions=sum(missing.values()),
            worst=worst,
            most=missing[worst],
        )
    if off_days := sum(len(found.shut) for found in holes.values()):
        yield Phrase(
            "{bars:,} bars fall on days when the exchange was shut, and are not used.", bars=off_days
        )


def _far() -> pl.Expr:
    return ~(pl.col("close_new") / pl.col("close")).is_between(1 / _CORRECTION, _CORRECTION)
