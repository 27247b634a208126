"""How a digest's order compares, week by week, with the moves that a plain calculation finds in a file of prices."""

import statistics
from datetime import timedelta
from typing import NamedTuple

import polars as pl

from citedesk.evidence.attention import rank, survey
from citedesk.market.asof import AsOf
from citedesk.market.store import Store
from citedesk.settings.signals import SignalOptions


class Week(NamedTuple):
    movers: set
    """These moved 6% or more against the mean of the others on some day."""
    pressing: list
    watched: int


def big_moves(prices):
    """The `ticker` and `date` of each move of 6% or more against the others. A return over a gap is none."""
    session = pl.col("date").rank("dense")
    returns = (
        prices.drop_nulls("close")
        .sort("ticker", "date")
        .with_columns(session=session)
        .with_columns(change=pl.col("close").pct_change().over("ticker"))
        .filter(pl.col("session").diff().over("ticker") == 1)
    )
    others = (pl.col("change").sum().over("date") - pl.col("change")) / (pl.len().over("date") - 1)
    return returns.filter((pl.col("change") - others).abs() >= 0.06).select("ticker", "date")


def weeks_of(workspace, prices, fridays):
    snapshot, moves = Store(workspace.home / "store").snapshot(), big_moves(prices)
    calendar = snapshot.calendar("XNYS")
    for friday in fridays:
        view, start = AsOf(snapshot, calendar.close_on(friday)), friday - timedelta(7)
        pressing, quiet = rank(survey(view, list(view.listed), calendar.close_on(start), SignalOptions()))
        movers = moves.filter(pl.col("date").is_between(start, friday, closed="right"))["ticker"]
        yield Week(set(movers), [stock.ticker for stock in pressing], len(pressing) + len(quiet))


def in_top_three(weeks):
    """The count of movers among the first three, and of all movers."""
    found = sum(len(week.movers.intersection(week.pressing[:3])) for week in weeks)
    return found, sum(len(week.movers) for week in weeks)


def typical_share_flagged(weeks):
    return statistics.median(len(week.pressing) / week.watched for week in weeks)
