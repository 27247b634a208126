"""This section says what happened: the stock's return against the market's, its events, and its last results."""

import shlex
from datetime import date, timedelta

from citedesk.evidence.events import MAY_BE_OLD_NEWS
from citedesk.evidence.moves import EVENTS_FOR, largest_moves
from citedesk.evidence.price_path import move_ids
from citedesk.i18n import Phrase
from citedesk.present.note.history import prices_are_doubted
from citedesk.present.note.price_returns import (
    market_return,
    session_moves,
)
from citedesk.present.note.quoting import first_sentence, without_tickers
from citedesk.present.note.sections.last_results import last_results
from citedesk.present.note.sections.returns import returns
from citedesk.present.note.voices import paragraphs_of
from citedesk.present.note.writing import NoteWriter
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Evidence
from citedesk.records.note import Block, Section, Table
from citedesk.signals.stated_moves import contradicts

_MOST_EVENTS, _LONGEST_HEADLINE = 8, 200
_MINOR_KINDS = ("rating", "analyst_view", "product", "partnership", "strategy")
_NOT_KNOWN = "–"
_MOSTLY_THE_MARKET = 0.5
_STALE_NEWS = timedelta(days=14)


def happened(note: NoteWriter) -> Section:
    """Return the section."""
    blocks = [*returns(note), *_events(note), *last_results(note), *paragraphs_of(note, "news")]
    return Section(id="what_happened", title=note.words(Phrase("What happened")), blocks=blocks)


def day_of(event: CompanyEvent, evidence: Evidence) -> date:
    """Return the session that first traded on an event or, if none has yet, the day of its news."""
    return event.session or min(event.known_at.date(), evidence.as_of)


def headline_of(note: NoteWriter, event: CompanyEvent) -> str:
    """Return what an event was, with its citation. Words that contradict its session's move are passed over."""
    if event.lead == MAY_BE_OLD_NEWS:
        what = note.words(Phrase("Results filed, which may have been announced earlier"))
    elif event.kind == "results" and not event.stories:
        what = note.words(Phrase("Results filed"))
    elif not contradicts(event.headline, event.stock_return):
        what = note.verbatim(without_tickers(event.headline), _LONGEST_HEADLINE)
    elif (opening := first_sentence(event.lead)) and not contradicts(opening, event.stock_return):
        what = note.verbatim(opening)
    else:
        what = note.words(Phrase("A story that reports another move than the session's"))
    return what + note.cite(event.ref)


def _events(note: NoteWriter) -> list[Block]:
    evidence = note.evidence
    rows = [(day_of(event, evidence), event) for event in _main_events(note)]
    unexplained = _unexplained_moves(note, {day for day, _ in rows})
    if not rows and not unexplained:
        return _state_of_the_news(note)
    with_the_market = [day for day in unexplained if rows and _was_the_markets(note, day)]
    unexplained = [day for day in unexplained if day not in with_the_market]
    cells = []
    for day, event in sorted(
        [*rows, *((day, None) for day in unexplained)], key=lambda row: row[0], reverse=True
    ):
        if event:
            cells.append([note.day(day), headline_of(note, event), *_moves(note, event)])
        else:
            what = Phrase("A large move, which was not matched to a story")
            cells.append([note.day(day), what, *_moves_on(note, day)])
    market = evidence.market.name or Phrase("Average stock") if evidence.market else Phrase("The market")
    columns = [Phrase("Date"), Phrase("Event"), evidence.ticker, market]
    filled = [place for place in range(len(columns)) if any(row[place] for row in cells)]
    if not rows:
        filled.remove(1)
    caution = Phrase("Each move is that of the session that traded on the news, and need not be its effect.")
    title = (
        Phrase("The main events of the last 90 days")
        if rows
        else Phrase("The largest moves of the last 90 days")
    )
    table = Table(
        id="events",
        title=note.words(title),
        columns=[note.words(columns[place]) for place in filled],
        rows=[note.row(*(row[place] or _NOT_KNOWN for place in filled)) for row in cells],
        prose_columns=[0, 1] if rows else [0],
        notes=[note.words(caution)] if rows and len(filled) > 2 else [],
    )
    return [table, *_with_the_market(note, with_the_market), *_state_of_the_news(note)]


def _main_events(note: NoteWriter) -> list[CompanyEvent]:
    """Choose those that page one cites, then results and the largest moves, and then the weightiest of the rest."""
    large = _largest_moves(note)

    def priority(event: CompanyEvent) -> tuple[bool, bool, bool, float]:
        is_needed = event.kind == "results" or event.session in large
        return event.ref not in note.sources, not is_needed, event.kind in _MINOR_KINDS, -event.importance

    return sorted(note.evidence.events, key=priority)[:_MOST_EVENTS]


def _largest_moves(note: NoteWriter) -> list[date]:
    if prices_are_doubted(note):
        return []
    return largest_moves({day: change for day, (_, change) in session_moves(note.evidence).items()})


def _unexplained_moves(note: NoteWriter, explained: set[date]) -> list[date]:
    return [day for day in _largest_moves(note) if day not in explained]


def _was_the_markets(note: NoteWriter, day: date) -> bool:
    """Say whether much of a large move was the market's."""
    before, change = session_moves(note.evidence)[day]
    market = market_return(note, before, day)
    return bool(market and note.value(market) / change >= _MOSTLY_THE_MARKET)


def _with_the_market(note: NoteWriter, days: list[date]) -> list[Block]:
    """Give these moves in one sentence, since rows would all say the same."""
    moves = [
        Phrase("{move} on {day}", move=_moves_on(note, day)[0], day=note.day(day)) for day in sorted(days)
    ]
    sentence = Phrase(
        "It also moved sharply with the market as a whole: {moves}.", moves=Phrase.joined("; ", moves)
    )
    return [note.paragraph(sentence)] if moves else []


def _moves(note: NoteWriter, event: CompanyEvent) -> list[str]:
    """Return the cells for the stock's and the market's return in an event's session."""
    if event.session is None:
        return ["", ""]
    own, market = move_ids(event.session)
    return [
        note.cell(own) if note.has(own) else "",
        note.cell(market) if note.has(market) and note.evidence.market else "",
    ]


def _moves_on(note: NoteWriter, day: date) -> list[str]:
    """Return the same cells for a session with no event, from its closes."""
    before, _ = session_moves(note.evidence)[day]
    formula = f"100 * ({note.ledger.close_on(day)} / {note.ledger.close_on(before)} - 1)"
    label = Phrase("Price return on {day}", day=note.day(day))
    own = note.ledger.calculate(f"return_on_d{day:%Y%m%d}", label, formula, "%")
    market = market_return(note, before, day)
    return [note.cell(own), note.cell(market) if market else ""]


def _state_of_the_news(note: NoteWriter) -> list[Block]:
    """Tell a quiet period from one whose news is not in the store."""
    evidence, latest = note.evidence, note.evidence.latest_story_at
    command = (
        f"citedesk fetch {shlex.quote(evidence.ticker)} --kinds news --start {evidence.as_of - EVENTS_FOR}"
    )
    if any(gap.code == "source_failed" and gap.topic == "news" for gap in evidence.gaps):
        return [note.gap(Phrase("Some of the news could not be read."), "citedesk doctor")]
    if latest is None:
        missing = Phrase(
            "No news up to this date has been imported, so this note cannot say what moved the price."
        )
        return [note.gap(missing, command)]
    day = note.day(min(latest.date(), evidence.as_of))
    if evidence.cutoff - latest > EVENTS_FOR:
        old = Phrase("No story from the last 90 days was available. The newest is from {day}.", day=day)
        return [note.gap(old, command)]
    blocks: list[Block] = []
    if not evidence.events:
        blocks.append(
            note.paragraph(Phrase("None of the last 90 days' stories reported an event that mattered."))
        )
    if evidence.cutoff - latest > _STALE_NEWS:
        stale = Phrase("The newest story is from {day}, so later events may be missing.", day=day)
        blocks.append(note.gap(stale, command))
    return blocks
