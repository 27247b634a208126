"""This module finds the note that a new one is compared with."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from citedesk.errors import CitedeskError
from citedesk.journal.journal import Journal
from citedesk.market.asof import AsOf
from citedesk.records.earlier_note import KEY_FIGURES, EarlierNote
from citedesk.records.evidence import Evidence
from citedesk.runtime.context import Runtime
from citedesk.settings.models import RULES, SIMULATED

_KIND = "analyze"
_NOT_MODELS = (RULES, SIMULATED)
_MOST_READ = 10
"""No more than this many runs are opened of the same day, nor of the days before it."""
_KEPT_FACTS = ("close", "revenue", "net_income", "revenue_ttm", *KEY_FIGURES)


def earlier_note(runtime: Runtime, evidence: Evidence, model: str | None = None) -> EarlierNote | None:
    """Return the latest published decision on the stock that has an earlier cutoff.

    A model's note is compared with a model's, and the rule's with the rule's, if there is one. A journal that
    cannot be read costs the note this comparison, and does not stop the run. `model` is the new note's writer,
    which is the workspace's unless it is given.
    """
    by_rule = (model or runtime.settings.model) in _NOT_MODELS
    try:
        view = runtime.present().at(evidence.cutoff)
        for wants_the_rule in (by_rule, not by_rule):
            if found := list(_candidates(runtime.journal, view, evidence, by_rule=wants_the_rule)):
                return max(found, key=lambda note: note.cutoff)
    except (CitedeskError, ValueError):
        return None
    return None


def _candidates(journal: Journal, view: AsOf, evidence: Evidence, *, by_rule: bool) -> Iterator[EarlierNote]:
    """Yield the notes of the same day, and of the latest day before it, under each symbol that the stock has had."""
    company = view.company(evidence.ticker)
    for symbol in dict.fromkeys([evidence.ticker, *(tenure.symbol for tenure in company.tenures)]):
        runs = journal.published_ids(_KIND, symbol, evidence.as_of, _MOST_READ, _NOT_MODELS, among=by_rule)
        yesterday = evidence.as_of - timedelta(days=1)
        runs += journal.published_ids(_KIND, symbol, yesterday, _MOST_READ, _NOT_MODELS, among=by_rule)
        found_on = None
        for run_id, day in dict.fromkeys(runs):
            if found_on and day < found_on:
                break
            note = _read(journal, run_id, evidence.cutoff)
            holder = view.at(note.cutoff).find(symbol) if note else None
            if note and holder and holder.id == company.id:  # a symbol can pass to another company
                found_on = day
                yield note


def _read(journal: Journal, run_id: str, cutoff: datetime) -> EarlierNote | None:
    """Return a run as an earlier note, or None if it is not earlier, has no decision, or is damaged."""
    try:
        evidence = journal.document(run_id, "evidence") or {}
        if datetime.fromisoformat(evidence["cutoff"]) >= cutoff:
            return None
        result = journal.document(run_id, "result") or {}
        conditions = (result.get("note") or {}).get("conditions", [])
        kept = {*_KEPT_FACTS, *(condition["fact"] for condition in conditions)}
        return EarlierNote(
            run_id=run_id,
            as_of=evidence["as_of"],
            cutoff=evidence["cutoff"],
            model=result["model"],
            rating=result["decision"]["rating"],
            conditions=[condition | {"reason": None} for condition in conditions],
            conditions_change_the_call=any(turn.get("conditions") for turn in result.get("notes", [])),
            facts={key: fact for key, fact in evidence["facts"].items() if key in kept},
        )
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
