"""This module finds the note that a new one is compared with."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.journal.journal import Journal
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.records.earlier_note import KEY_FIGURES, EarlierNote
from citedesk.records.evidence import Evidence
from citedesk.runtime.context import Runtime
from citedesk.settings.models import RULES, SIMULATED

_KIND = "analyze"
NOT_MODELS = (RULES, SIMULATED)
_MOST_READ = 10
"""No more than this many runs are opened of the same day, nor of the days before it."""
_READ_AT_ONCE = 100
_CUTOFF, _CUTOFF_IS_WITHIN = re.compile(r'"cutoff": ?"([^"]+)"'), 4_000
_DAMAGE = (AttributeError, KeyError, TypeError, ValueError)
_KEPT_FACTS = ("close", "revenue", "net_income", "revenue_ttm", *KEY_FIGURES)


def earlier_note(runtime: Runtime, evidence: Evidence, model: str | None = None) -> EarlierNote | None:
    """Return the latest published decision on the stock that has an earlier cutoff.

    A model's note is compared with a model's, and the rule's with the rule's, if there is one. A journal that
    cannot be read costs the note this comparison, and does not stop the run. `model` is the new note's writer,
    which is the workspace's unless it is given.
    """
    by_rule = (model or runtime.settings.model) in NOT_MODELS
    try:
        view = runtime.present().at(evidence.cutoff)
        for wants_the_rule in (by_rule, not by_rule):
            if found := list(_candidates(runtime.journal, view, evidence, by_rule=wants_the_rule)):
                return max(found, key=lambda note: note.cutoff)
    except (CitedeskError, ValueError):
        return None
    return None


def symbols_of(company: Company, ticker: str) -> list[str]:
    """Return each symbol that a company's notes can be filed under, starting with the one that it has now."""
    return list(dict.fromkeys([ticker, *(tenure.symbol for tenure in company.tenures)]))


def was_about(view: AsOf, symbol: str, cutoff: datetime, company: Company) -> bool:
    """Say whether a note with this symbol and cutoff was on the company, since a symbol can pass to another."""
    return view.at(cutoff).owner(symbol).id == company.id


def notes_by_run(journal: Journal, run_ids: Sequence[str]) -> dict[str, EarlierNote]:
    """Read many runs as earlier notes, a batch at a time. One that is damaged is left out."""
    notes = {}
    for start in range(0, len(run_ids), _READ_AT_ONCE):
        some = run_ids[start : start + _READ_AT_ONCE]
        evidence = dict(journal.recall.bodies(some, "evidence"))
        for run_id, result in journal.recall.bodies(some, "result"):
            with suppress(*_DAMAGE):
                notes[run_id] = _note(run_id, json.loads(evidence[run_id]), json.loads(result))
    return notes


def cutoffs_of(journal: Journal, run_ids: Sequence[str]) -> dict[str, datetime]:
    """Read each run's cutoff from the start of its evidence, which is too long to parse for thousands of runs."""
    cutoffs = {}
    for run_id, start in journal.recall.bodies(run_ids, "evidence", _CUTOFF_IS_WITHIN):
        if found := _CUTOFF.search(start):
            cutoffs[run_id] = datetime.fromisoformat(found[1])
    return cutoffs


def _candidates(journal: Journal, view: AsOf, evidence: Evidence, *, by_rule: bool) -> Iterator[EarlierNote]:
    """Yield the notes of the same day, and of the latest day before it, under each symbol that the stock has had."""
    company = view.company(evidence.ticker)
    for symbol in symbols_of(company, evidence.ticker):
        runs = journal.published_ids(_KIND, symbol, evidence.as_of, _MOST_READ, NOT_MODELS, among=by_rule)
        yesterday = evidence.as_of - timedelta(days=1)
        runs += journal.published_ids(_KIND, symbol, yesterday, _MOST_READ, NOT_MODELS, among=by_rule)
        found_on = None
        for run_id, day in dict.fromkeys(runs):
            if found_on and day < found_on:
                break
            note = _read(journal, run_id, evidence.cutoff)
            if note and was_about(view, symbol, note.cutoff, company):
                found_on = day
                yield note


def _read(journal: Journal, run_id: str, cutoff: datetime) -> EarlierNote | None:
    """Return a run as an earlier note, or None if it is not earlier, has no decision, or is damaged."""
    try:
        evidence = journal.document(run_id, "evidence") or {}
        if datetime.fromisoformat(evidence["cutoff"]) >= cutoff:
            return None
        return _note(run_id, evidence, journal.document(run_id, "result") or {})
    except _DAMAGE:
        return None


def _note(run_id: str, evidence: dict[str, Any], result: dict[str, Any]) -> EarlierNote:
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
