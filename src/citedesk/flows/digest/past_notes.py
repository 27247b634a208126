"""This module finds what the desk has published on many stocks, in a few queries."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile
from typing import NamedTuple

from citedesk.flows.digest.period import Period
from citedesk.flows.earlier_note import NOT_MODELS, cutoffs_of, symbols_of, was_about
from citedesk.journal import Journal
from citedesk.journal.recall import NoteRow
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.records.evidence import Action, action_of

_DAY = timedelta(days=1)
_OLDER_DAYS = 8
"""Of the notes before the period, only those of a stock's last few dates are looked at."""
_MODEL_LEADS_FOR = timedelta(days=90)
"""A note that was made without a model replaces a model's call only if it is this much later."""


class PastNote(NamedTuple):
    """This is a published decision with its cutoff."""

    row: NoteRow
    cutoff: datetime

    @property
    def action(self) -> Action:
        """Return its call."""
        return action_of(self.row.rating)

    @property
    def by_model(self) -> bool:
        """Say whether a model wrote it."""
        return self.row.model not in NOT_MODELS


@dataclass(frozen=True)
class NoteHistory:
    """These are one stock's notes before a cutoff, each list with the latest first. One list is not empty."""

    by_model: list[PastNote]
    by_rule: list[PastNote]

    @property
    def calls(self) -> list[PastNote]:
        """Return the notes that give the desk's call, the latest first.

        A free `rules` run is not a change of a model's mind, so it counts only before the model's first note,
        or once the model's last is old.
        """
        if not self.by_model:
            return self.by_rule
        if self.by_rule and self.by_rule[0].cutoff - self.by_model[0].cutoff > _MODEL_LEADS_FOR:
            return self.by_rule
        return [*self.by_model, *(note for note in self.by_rule if note.cutoff < self.by_model[-1].cutoff)]

    @property
    def with_conditions(self) -> list[PastNote]:
        """Return the notes whose conditions stand: a model's last, and the rule's last if that is later.

        A quick report sets none, so it ends those of the research note before it only by changing the call.
        """
        standing = []
        for notes in (self.by_model, self.by_rule):
            standing += [note for note in with_the_latest_call(notes) if note.row.is_full][:1]
        if self.by_model:
            return [note for note in standing if note.by_model or note.cutoff > self.by_model[0].cutoff]
        return standing


def with_the_latest_call(notes: list[PastNote]) -> list[PastNote]:
    """Return the latest notes, for as far back as they make the same call."""
    return list(takewhile(lambda note: note.action == notes[0].action, notes))


def note_histories(
    journal: Journal, view: AsOf, companies: Mapping[str, Company], period: Period
) -> dict[str, NoteHistory]:
    """Return the notes that the period may use, for each stock that has any."""
    rows_of: dict[str, list[NoteRow]] = defaultdict(list)
    first, last = period.since.date() - _DAY, period.cutoff.date() + _DAY
    symbols = {ticker: symbols_of(company, ticker) for ticker, company in companies.items()}
    wanted = {symbol for some in symbols.values() for symbol in some}
    for row in journal.recall.notes(wanted, first, last, period.notes_published_by, NOT_MODELS, _OLDER_DAYS):
        rows_of[row.ticker].append(row)
    rows = {
        ticker: [row for symbol in some for row in rows_of.get(symbol, [])]
        for ticker, some in symbols.items()
    }
    cutoffs = cutoffs_of(
        journal, [row.run_id for some in rows.values() for row in _needing_the_hour(some, period)]
    )
    histories = {}
    for ticker, company in companies.items():
        close_on = view.calendar(company.exchange).close_on
        notes = [PastNote(row, cutoffs.get(row.run_id) or close_on(row.as_of)) for row in rows[ticker]]
        notes = [
            note
            for note in notes
            if note.cutoff < period.cutoff and was_about(view, note.row.ticker, note.cutoff, company)
        ]
        if notes:
            histories[ticker] = NoteHistory(
                by_model=_latest_first(note for note in notes if note.by_model),
                by_rule=_latest_first(note for note in notes if not note.by_model),
            )
    return histories


def _needing_the_hour(rows: list[NoteRow], period: Period) -> list[NoteRow]:
    """Return the notes that their date alone does not place: those near an end of the period, or sharing a date."""
    days = [row.as_of for row in rows]
    ends = (period.since.date(), period.cutoff.date())
    return [
        row for row in rows if days.count(row.as_of) > 1 or any(abs(row.as_of - end) <= _DAY for end in ends)
    ]


def _latest_first(notes: Iterable[PastNote]) -> list[PastNote]:
    """Put notes in order. Of several with one cutoff, the last to be published stands for them all."""
    in_order = sorted(notes, key=lambda note: (note.cutoff, note.row.published_at, note.row.run_id))
    return list({note.cutoff: note for note in in_order}.values())[::-1]
