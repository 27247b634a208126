"""This module reads insiders' trades, as filed by the cutoff."""

from datetime import date, timedelta

import polars as pl

from citedesk.evidence.section import Section
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import INSIDERS

SPAN = timedelta(days=90)
_ON_THE_MARKET = {"insider_purchases": "P", "insider_sales": "S"}
"""Grants, exercises, gifts and tax withheld say little of an insider's view."""


def trades_filed(view: AsOf, company: Company, span: timedelta) -> pl.DataFrame:
    """Return the trades filed in the span, oldest first. One that was both imported and fetched counts once."""
    same_trade = [name for name in INSIDERS.key if name != "known_at"]
    rows = view.rows(INSIDERS, [company.id]).unique(same_trade, keep="first", maintain_order=True)
    return rows.filter(pl.col("known_at") > view.cutoff - span)


def add_insider_facts(section: Section, view: AsOf, company: Company, today: date) -> None:
    """Add what insiders bought and sold on the open market in the last 90 days."""
    trades = trades_filed(view, company, SPAN)
    if trades.is_empty():
        return
    source, assumed = ", ".join(sorted(trades["source"].unique())[:3]), trades["assumed"].any()
    for key, code in _ON_THE_MARKET.items():
        worth = trades.filter(code=code).select((pl.col("shares") * pl.col("price")).sum()).item()
        section.add(key, worth, source, trades["known_at"][-1], today, today - SPAN, assumed=assumed)
