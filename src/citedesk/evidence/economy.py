"""This module reads economic series, each as it had been released by the cutoff."""

import re
from datetime import timedelta

import polars as pl

from citedesk.market.asof import AsOf
from citedesk.market.schema import MACRO
from citedesk.records.evidence import Fact
from citedesk.text.formatting import one_line
from citedesk.text.tabular.notes import heading_scale

MACRO_PREFIX = "macro_"
MOST_SERIES = 8
_CURRENT_FOR = timedelta(days=2 * 366)


def releases(view: AsOf, series: str) -> pl.DataFrame:
    """Return each period's value as it stood, newest period first.

    A value of unknown vintage gives way to a dated one.
    """
    rows = view.rows(MACRO, [series]).sort("assumed", descending=True, maintain_order=True)
    described = rows.with_columns(pl.col("name", "unit").drop_nulls().last())
    return described.unique("period", keep="last").sort("period", descending=True)


def macro_facts(view: AsOf) -> dict[str, Fact]:
    """Return each series' latest value as a fact."""
    facts: dict[str, Fact] = {}
    for series in sorted(view.first_known(MACRO)):
        latest = releases(view, series).row(0, named=True)
        if view.cutoff.date() - latest["period"] <= _CURRENT_FOR and len(facts) < MOST_SERIES:
            key, described = MACRO_PREFIX + re.sub(r"\W", "_", series.lower()), (latest["unit"] or "").lower()
            scale = heading_scale(f"in {described}") or 1.0
            facts[key] = Fact(
                id=key,
                label=one_line(latest["name"] or series, 60).replace("<", "‹").replace("{", "("),
                value=float(f"{latest['value'] * scale:.13g}"),
                unit=_unit_of(described),
                period=str(latest["period"]),
                source=f"{latest['source']}, {series}",
                known_at=latest["known_at"],
                topic="news",
                assumed=latest["assumed"],
            )
    return facts


def _unit_of(description: str) -> str:
    if "percent" in description or "%" in description:
        return "%"
    return "USD" if "dollars" in description else ""
