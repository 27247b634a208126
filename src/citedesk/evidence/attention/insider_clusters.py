"""This module finds the stocks that several insiders bought, or sold, at about the same time."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

import polars as pl

from citedesk.evidence.attention.period import Period
from citedesk.evidence.attention.urgency import URGENCY, make_reason
from citedesk.evidence.attention.words import value_phrase
from citedesk.i18n import Phrase
from citedesk.market.schema import INSIDERS
from citedesk.records.digest import Reason, ReasonSource
from citedesk.text.formatting import one_line

_FEWEST_INSIDERS, _WITHIN = 3, timedelta(days=30)
_PURCHASES_GAIN = 10.0
"""Insiders sell for many reasons, and buy for one."""


def insider_reasons(period: Period, companies: Sequence[str]) -> dict[str, list[Reason]]:
    """Return each company's clusters of trades on the open market that the period began or added a person to.

    Trades under a plan are left out, since they were decided long before.
    """
    rows = period.view.rows(INSIDERS, companies, after=period.since - _WITHIN)
    side = ("company", "code")
    trades = (
        rows.filter(pl.col("code").is_in(["P", "S"]), ~pl.col("planned").fill_null(False))
        .unique([name for name in INSIDERS.key if name != "known_at"], keep="first", maintain_order=True)
        .with_columns(traded=pl.coalesce("traded", pl.col("known_at").dt.date()))
        .filter(pl.col("traded") >= pl.col("traded").max().over(side) - _WITHIN)
        .with_columns(person=pl.col("insider").str.to_lowercase())
    )
    people = pl.col("person").drop_nulls().n_unique()
    people_before = pl.col("person").filter(pl.col("known_at") <= period.since).drop_nulls().n_unique()
    clusters = trades.filter(
        people.over(side) >= _FEWEST_INSIDERS, people.over(side) > people_before.over(side)
    )
    found = defaultdict(list)
    for (company, code), cluster in clusters.group_by(side, maintain_order=True):
        found[company].append(_reason(period, company, cluster, bought=code == "P"))
    return found


def _reason(period: Period, company: str, trades: pl.DataFrame, *, bought: bool) -> Reason:
    days = trades["traded"].sort()
    count, shares = trades["person"].drop_nulls().n_unique(), float(trades["shares"].sum())
    figures = {"insiders": count, "shares": shares}
    amount = Phrase("{shares:,.0f} shares", shares=shares)
    if not trades["price"].null_count():
        figures["value"] = float((trades["shares"] * trades["price"]).sum())
        amount = value_phrase(figures["value"], period.view.listed[company].currency)
    when = Phrase("between {start} and {end}", start=period.say(days[0]), end=period.say(days[-1]))
    if days[0] == days[-1]:
        when = Phrase("on {day}", day=period.say(days[0]))
    values = {"count": count, "amount": amount, "when": when}
    if bought:
        line = Phrase("{count} insiders bought {amount} on the open market {when}.", **values)
    else:
        line = Phrase("{count} insiders sold {amount} {when}, under no known plan.", **values)
    latest = trades.drop_nulls("person").unique("person", keep="last", maintain_order=True)
    sources = [
        ReasonSource(
            kind="insiders",
            title=one_line(f"{name}, {role}" if role else name, 80),
            publisher=one_line(source or "", 60) or None,
            known_at=known_at,
        )
        for name, role, source, known_at in latest.select("insider", "role", "source", "known_at").iter_rows()
    ]
    urgency = URGENCY["insider_cluster"] + (_PURCHASES_GAIN if bought else 0)
    return make_reason(
        "insider_cluster", line, day=days[-1], figures=figures, sources=sources, urgency=urgency
    )
