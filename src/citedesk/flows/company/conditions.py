"""This module tests the conditions that stand on a company, which are those that a digest watches."""

from collections.abc import Mapping
from datetime import date, timedelta

from citedesk.evidence.conditions import threshold_scale
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.flows.company.figures import OwnFigures
from citedesk.flows.digest.conditions import Standing, standing_in
from citedesk.flows.digest.past_notes import note_histories
from citedesk.flows.digest.period import Period
from citedesk.flows.earlier_note import notes_by_run
from citedesk.journal import Journal
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.records.company import WatchedCondition
from citedesk.records.evidence import Fact


def watched_conditions(
    journal: Journal, gatherer: EvidenceGatherer, company: Company, own: OwnFigures
) -> list[WatchedCondition]:
    """Return each standing condition with its figure at the gatherer's cutoff."""
    conditions = _standing(journal, gatherer.view, company)
    if not conditions:
        return []
    wanted = {standing.condition.fact for standing in conditions}
    facts = own.facts(wanted)
    if (lacking := wanted - facts.keys()) and own.price and not own.price.is_stale:
        facts = gatherer.further_facts(company, lacking) | facts
    return [_tested(standing, facts.get(standing.condition.fact), own.closes) for standing in conditions]


def _standing(journal: Journal, view: AsOf, company: Company) -> list[Standing]:
    # A digest uses only the notes before its cutoff. Here a note of that very close counts too.
    end = view.cutoff + timedelta(microseconds=1)
    period = Period(subject_key="", cutoff=end, since=end, notes_published_by=str(date.max))
    ticker = view.symbol(company)
    history = note_histories(journal, view, {ticker: company}, period).get(ticker)
    standing = history.with_conditions if history else []
    notes = notes_by_run(journal, [past.row.run_id for past in standing])
    return [
        condition
        for past in standing
        if past.row.run_id in notes
        for condition in standing_in(past, notes[past.row.run_id])
    ]


def _tested(standing: Standing, now: Fact | None, closes: Mapping[date, float]) -> WatchedCondition:
    note, condition, then = standing.note, standing.condition, standing.then
    scale = threshold_scale(condition, note, closes)
    first_met = None
    if scale is None or (now and now.unit != then.unit):
        now, scale = None, 1.0
    elif condition.fact == "close":
        later = (day for day in closes if day > then.period_end)
        first_met = next((day for day in later if condition.is_met_by(closes[day] / scale)), None)
    condition = condition.model_copy(update={"threshold": condition.threshold * scale})
    return WatchedCondition(
        run_id=note.run_id,
        set_on=note.as_of,
        condition=condition,
        changes_the_call=note.conditions_change_the_call,
        unit=then.unit,
        value_then=then.value * scale,
        value=now.value if now else None,
        known_at=now.known_at if now else None,
        state="untestable" if now is None else "met" if condition.is_met_by(now.value) else "not_met",
        first_met=first_met,
    )
