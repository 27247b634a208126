"""This module lists the decisions on a company, with the returns that followed each."""

from datetime import datetime

import polars as pl

from citedesk.flows.company.market import WORTH, WORTH_COLUMNS, StockMarket
from citedesk.flows.earlier_note import cutoffs_of, symbols_of, was_about
from citedesk.journal import Journal
from citedesk.market.asof import AsOf
from citedesk.market.doubts import HISTORY_RESTARTS
from citedesk.market.identity import Company
from citedesk.market.schema import OUTCOMES, PRICES
from citedesk.records.company import CallReturn, PastCall
from citedesk.records.evidence import action_of
from citedesk.records.journal import RunSummary

MOST_CALLS = 60
_MOST_RUNS_READ = 500


def past_calls(
    journal: Journal, view: AsOf, company: Company, market: StockMarket
) -> tuple[list[PastCall], bool]:
    """Return the latest decisions whose cutoff is not after the view's, and whether there are earlier ones."""
    runs = _decisions(journal, view, company)
    latest = runs[:MOST_CALLS]
    close_on = view.calendar(company.exchange).close_on
    cutoffs = {run.run_id: close_on(run.as_of) for run in latest if run.as_of}
    cutoffs |= cutoffs_of(
        journal, list(cutoffs)
    )  # one that was made in the evening knew more than the close did
    cutoffs = {run_id: cutoff for run_id, cutoff in cutoffs.items() if cutoff <= view.cutoff}
    since, scored = _returns_since(view, company, market, set(cutoffs.values())), _scores(view, company)
    calls = [
        PastCall(
            run_id=run.run_id,
            as_of=run.as_of,
            made_at=run.started_at,
            model=run.model,
            outcome=run.outcome,
            rating=run.rating,
            action=None if run.rating is None else action_of(run.rating),
            rule_action=run.rule_action,
            since=None if run.rating is None else since.get(cutoffs[run.run_id]),
            at_horizon=scored.get(run.run_id),
        )
        for run in latest
        if run.as_of
        and run.run_id in cutoffs
        and was_about(view, run.ticker or "", cutoffs[run.run_id], company)
    ]
    return calls, len(runs) > MOST_CALLS


def _decisions(journal: Journal, view: AsOf, company: Company) -> list[RunSummary]:
    """Return the decisions under each of the company's symbols, by their dates with the latest first."""
    runs = [
        run
        for symbol in symbols_of(company, view.symbol(company))
        # With the kind in the query too, the database may read every decision and not only this stock's.
        for run in journal.runs(_MOST_RUNS_READ, ticker=symbol, until=view.day_of(company))
        if run.kind == "analyze"
    ]
    return sorted(runs, key=lambda run: (str(run.as_of), run.started_at), reverse=True)


def _returns_since(
    view: AsOf, company: Company, market: StockMarket, cutoffs: set[datetime]
) -> dict[datetime, CallReturn]:
    """Return what followed each cutoff, from the first close at or after it. No return spans a break in the prices."""
    bars = view.rows(PRICES, [company.id], columns=["day", "doubt", *WORTH_COLUMNS]).with_columns(worth=WORTH)
    restarts = bars["doubt"].cast(pl.String).is_in(HISTORY_RESTARTS).arg_true()
    first_usable = restarts[-1] if len(restarts) else 0
    places = {cutoff: bars["known_at"].search_sorted(cutoff, "left") for cutoff in cutoffs}
    firsts = {
        cutoff: bars.row(place, named=True)
        for cutoff, place in places.items()
        if first_usable <= place < len(bars) - 1
    }
    if not firsts:
        return {}
    last = bars.row(-1, named=True)
    general = market.returns({first["known_at"] for first in firsts.values()}, last["known_at"])
    returns = {}
    for cutoff, first in firsts.items():
        change, name = general.get(first["known_at"], (None, None))
        own = round(100 * (last["worth"] / first["worth"] - 1), 6)
        returns[cutoff] = CallReturn(
            start=first["day"], end=last["day"], stock=own, market=change, market_name=name
        )
    return returns


def _scores(view: AsOf, company: Company) -> dict[str, CallReturn]:
    """Return the track record's scores that were known by the cutoff, by run."""
    day_of = view.calendar(company.exchange).local_day
    return {
        row["run_id"]: CallReturn(
            start=row["start"] or row["decided"],
            end=day_of(row["known_at"]),
            stock=row["return_pct"],
            market=row["benchmark_pct"],
            market_name=row["benchmark"],
        )
        for row in view.rows(OUTCOMES, [company.id]).iter_rows(named=True)
    }
