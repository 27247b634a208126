"""This module puts a digest together from the market, the journal and the holdings. It writes nothing."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from citedesk.evidence.attention import rank, survey
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.flows.digest.calls import changed_call
from citedesk.flows.digest.conditions import ConditionWatch, standing_in
from citedesk.flows.digest.late_prices import last_price_days, with_missed_moves
from citedesk.flows.digest.limits import Book, weigh
from citedesk.flows.digest.past_notes import note_histories
from citedesk.flows.digest.period import Period, period_of
from citedesk.flows.digest.saved_rule import with_saved_rule
from citedesk.flows.digest.stored_sources import with_document_ids
from citedesk.flows.digest.subject import Covered, Subject, cover
from citedesk.flows.earlier_note import notes_by_run
from citedesk.flows.saved_rules.choosing import rule_at
from citedesk.i18n import store_phrases
from citedesk.journal import Journal
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When
from citedesk.market.schema import PRICES
from citedesk.records.digest import Digest, DigestStock
from citedesk.records.evidence import MADE_UP
from citedesk.records.runs import Failure
from citedesk.records.saved_rules import SavedRule
from citedesk.settings.workspace import Settings

_MOST_RAISED, _HEAVY_WEIGHT = 0.15, 15.0
"""A held stock's urgency rises with its weight, by up to the first share at the second weight in percent."""


class Compiled(NamedTuple):
    """This is a digest that has no run, notes or report yet, with what the next digest needs to know of it."""

    digest: Digest
    period: Period
    told: dict[str, Any]
    """This has the `conditions` that this digest or an earlier one told of, and where stale stocks' `prices_end`."""


def compile_digest(
    journal: Journal,
    market: AsOf,
    settings: Settings,
    subject: Subject,
    as_of: When,
    since: When = None,
    *,
    afresh: bool = False,
    saved_rules: Sequence[SavedRule] = (),
) -> Compiled:
    """Find every stock's reasons, and put the stocks in order."""
    covered = cover(market, subject, as_of, settings)
    view, period = covered.view, period_of(journal, subject.key, covered, since, afresh=afresh)
    stocks = {stock.ticker: stock for stock in survey(view, list(covered.companies), period.since, settings)}
    stocks = with_missed_moves(journal, covered, period, settings, stocks)
    about_the_rule = None
    if saved := rule_at(saved_rules, view.cutoff):
        stocks, about_the_rule = with_saved_rule(saved, covered, period.since, stocks)
    remembered, conditions = _with_notes(journal, covered, period, settings, stocks)
    book = weigh(view, covered.holdings, settings) if covered.holdings else Book()
    pressing, quiet = rank(
        _with_position(stock, book, covered.companies[ticker].id)
        for ticker, stock in (stocks | remembered).items()
    )
    in_order = sorted(map(_raised_by_weight, pressing), key=lambda stock: -stock.urgency)
    problems = [*covered.problems, *book.problems]
    digest = Digest(
        run_id="",
        outcome="published",
        subject=subject.kind,
        watchlist=subject.watchlist,
        as_of=covered.calendar.local_day(view.cutoff),
        cutoff=view.cutoff,
        since=period.since,
        previous_digest=period.previous if period.follows_previous else None,
        stocks=with_document_ids(covered, in_order),
        quiet=quiet,
        problems=[Failure(code=code, message=str(wording)) for code, wording in problems],
        problem_wordings=store_phrases(problem.wording for problem in problems),
        saved_rule=about_the_rule,
        made_up=_is_made_up(covered),
    )
    return Compiled(
        digest, period, {"conditions": conditions, "prices_end": last_price_days(stocks.values())}
    )


def _is_made_up(covered: Covered) -> bool:
    """Say whether the prices are those of the sample market, going by the first stock's."""
    first = min(company.id for company in covered.companies.values())
    return str(covered.view.rows(PRICES, [first], columns=["source"])["source"][-1]).startswith(MADE_UP)


def _with_notes(
    journal: Journal, covered: Covered, period: Period, settings: Settings, stocks: Mapping[str, DigestStock]
) -> tuple[dict[str, DigestStock], list[str]]:
    """Return the stocks that have notes, with their calls and reasons, and the conditions that have been told of."""
    view, previous = covered.view, period.previous or ""
    histories = note_histories(journal, view, covered.companies, period)
    notes = notes_by_run(
        journal, [past.row.run_id for one in histories.values() for past in one.with_conditions]
    )
    told_before = set((journal.document(previous, "told") or {}).get("conditions", []))
    seen_before = None
    if period.follows_previous:
        seen_before = (journal.document(previous, "period") or {}).get("notes_published_by")
    from_start = period.since_was_given and not period.follows_previous
    at_start = EvidenceGatherer(view.at(period.since), settings) if from_start else None
    watch = ConditionWatch(EvidenceGatherer(view, settings), told_before, at_start)

    changed = {}
    for ticker, history in histories.items():
        company, reasons = covered.companies[ticker], list(stocks[ticker].reasons)
        readable = [past for past in history.with_conditions if past.row.run_id in notes]
        if standing := [one for past in readable for one in standing_in(past, notes[past.row.run_id])]:
            reasons += watch.reasons(company, standing)
        if reason := changed_call(history, period, seen_before, view.day_of(company)):
            reasons.append(reason)
        last = history.calls[0]
        call = {"desk": last.action, "note_run": last.row.run_id, "note_as_of": last.row.as_of}
        changed[ticker] = stocks[ticker].model_copy(update={"reasons": reasons, **call})
    return changed, sorted(watch.told)


def _with_position(stock: DigestStock, book: Book, company_id: str) -> DigestStock:
    if company_id not in book.weights:
        return stock
    reasons = [*stock.reasons, *book.reasons.get(company_id, [])]
    return stock.model_copy(update={"weight": round(book.weights[company_id], 6), "reasons": reasons})


def _raised_by_weight(stock: DigestStock) -> DigestStock:
    if not stock.weight:
        return stock
    share = _MOST_RAISED * min(abs(stock.weight) / _HEAVY_WEIGHT, 1)
    return stock.model_copy(update={"urgency": round(stock.urgency * (1 + share), 3)})
