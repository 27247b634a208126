"""This section says what happened: the stock's return against the market's, its events, and its last results."""

import shlex
from datetime import date, timedelta
from typing import NamedTuple

from citedesk.evidence.events import MAY_BE_OLD_NEWS
from citedesk.evidence.moves import EVENTS_FOR
from citedesk.i18n import Phrase
from citedesk.market.doubts import JUMP
from citedesk.present.note.price_returns import (
    close_day_near,
    last_close_day,
    market_return,
    market_source,
    stock_return,
)
from citedesk.present.note.quoting import without_tickers
from citedesk.present.note.sections.last_results import last_results
from citedesk.present.note.voices import paragraphs_of
from citedesk.present.note.writing import NoteWriter
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Evidence
from citedesk.records.note import Block, Paragraph, Section, Table

_MOST_EVENTS, _LONGEST_HEADLINE = 8, 140
_THREE_MONTHS, _NEARLY_A_YEAR, _MUCH_LONGER = timedelta(days=91), timedelta(days=358), timedelta(days=30)
_IN_LINE = 2.0
"""Returns that differ by fewer percentage points than this are called alike."""
_LARGE_MOVE = 3.0
_STALE_NEWS = timedelta(days=14)
_LATELY_AND_LONGER = {
    (1, 1): Phrase("The stock has beaten the market."),
    (1, 0): Phrase("The stock has beaten the market of late, and is level with it over the longer run."),
    (1, -1): Phrase("The stock has beaten the market of late, but still lags it over the longer run."),
    (0, 1): Phrase("The stock has moved with the market of late, and leads it over the longer run."),
    (0, 0): Phrase("The stock has moved with the market."),
    (0, -1): Phrase("The stock has moved with the market of late, and lags it over the longer run."),
    (-1, 1): Phrase("The stock has lagged the market of late, but still leads it over the longer run."),
    (-1, 0): Phrase("The stock has lagged the market of late, and is level with it over the longer run."),
    (-1, -1): Phrase("The stock has lagged the market."),
}
"""The keys give the stock's side of the market over the shortest span and over the longest."""


class _Span(NamedTuple):
    """These are the ids of the stock's and the market's returns over one span."""

    name: str
    stock: str
    market: str | None


def happened(note: NoteWriter) -> Section:
    """Return the section."""
    blocks = [*_returns(note), *_events(note), *last_results(note), *paragraphs_of(note, "news")]
    return Section(id="what_happened", title=note.words(Phrase("What happened")), blocks=blocks)


def day_of(event: CompanyEvent, evidence: Evidence) -> date:
    """Return the session that first traded on an event or, if none has yet, the day of its news."""
    return event.session or min(event.known_at.date(), evidence.as_of)


def headline_of(note: NoteWriter, event: CompanyEvent) -> str:
    """Return what an event was, with its citation."""
    if event.lead == MAY_BE_OLD_NEWS:
        what = note.words(Phrase("Results filed, which may have been announced earlier"))
    elif event.kind == "results" and not event.stories:
        what = note.words(Phrase("Results filed"))
    else:
        what = note.verbatim(without_tickers(event.headline), _LONGEST_HEADLINE)
    return what + note.cite(event.ref)


def _returns(note: NoteWriter) -> list[Block]:
    evidence, spans = note.evidence, _spans(note)
    if not spans:
        return []  # the section on the price says how to get more history
    rows = [note.row(note.verbatim(evidence.ticker), *(note.cell(span.stock) for span in spans), strong=True)]
    notes = [Phrase("Dividends are left out.")]
    if compared := [span for span in spans if span.market]:
        cells = (note.cell(span.market) if span.market else "" for span in spans)
        rows.append(note.row(Phrase("The market"), *cells))
    if compared and evidence.market and evidence.market.name:
        notes.append(Phrase("The market is {symbol}.", symbol=evidence.market.name))
    elif compared:
        notes.append(
            Phrase("The market is the equal-weighted mean of the stocks in the store, not an index.")
        )
    table = Table(
        id="returns",
        title=note.words(Phrase("Price return")),
        columns=["", *(note.words(span.name) for span in spans)],
        rows=rows,
        notes=[" ".join(map(note.words, notes))],
    )
    blocks: list[Block] = [note.paragraph(_against_the_market(note, compared))] if compared else []
    blocks.append(table)
    if any(gap.code in (JUMP, "unrecorded_split") for gap in evidence.gaps):
        warning = Phrase(
            "The closes jump as if by a split that is not recorded. If it was one, every return and fall across it "
            "is wrong."
        )
        blocks.append(Paragraph(text=note.text(warning), style="warning"))
    if any(gap.code in ("no_market", "no_benchmark") for gap in evidence.gaps):
        missing = Phrase("There is no market to compare it with. That takes the prices of an index.")
        blocks.append(note.gap(missing, f"citedesk fetch {shlex.quote(evidence.ticker)} --kinds prices"))
    return blocks


def _spans(note: NoteWriter) -> list[_Span]:
    """Return the spans that the closes cover, the shortest first."""
    evidence, spans = note.evidence, []
    end, first = last_close_day(evidence), min(evidence.closes, default=evidence.as_of)
    if note.has("return_20d"):
        market = "market_return_20d" if note.has("market_return_20d") and evidence.market else None
        spans.append(_Span(Phrase("20 sessions"), "return_20d", market))
    starts: dict[date, str] = {}
    if start := close_day_near(evidence, end - _THREE_MONTHS):
        starts[start] = Phrase("Three months")
    if end - first >= _NEARLY_A_YEAR:
        starts[close_day_near(evidence, end - timedelta(days=365)) or first] = Phrase("One year")
    elif end - first >= _THREE_MONTHS + _MUCH_LONGER or (first < end and not spans):
        starts[first] = Phrase("Since {day}", day=note.day(first))
    return spans + [
        _Span(name, stock_return(note, day), market_return(note, day)) for day, name in starts.items()
    ]


def _against_the_market(note: NoteWriter, spans: list[_Span]) -> str:
    leads = [note.value(span.stock) - note.value(span.market) for span in spans if span.market]
    sides = [0 if abs(lead) < _IN_LINE else 1 if lead > 0 else -1 for lead in leads]
    lately, longer = sides[0], sides[-1]
    if lately == longer and len(set(sides)) > 1:
        return Phrase("The stock's record against the market is mixed.")
    return _LATELY_AND_LONGER[lately, longer]


def _events(note: NoteWriter) -> list[Block]:
    evidence = note.evidence
    weightiest = sorted(evidence.events, key=lambda event: (event.kind != "results", -event.importance))
    events = sorted(weightiest[:_MOST_EVENTS], key=lambda event: event.known_at, reverse=True)
    if not events:
        return _state_of_the_news(note)
    columns = [Phrase("Date"), Phrase("Event"), evidence.ticker, Phrase("The market")]
    rows = [
        [note.day(day_of(event, evidence)), headline_of(note, event), *_moves(note, event)]
        for event in events
    ]
    filled = [place for place in range(len(columns)) if any(row[place] for row in rows)]
    caution = Phrase(
        "The moves are those of the first session to close after the news, and need not be its effect."
    )
    table = Table(
        id="events",
        title=note.words(Phrase("The main events of the last 90 days")),
        columns=[note.words(columns[place]) for place in filled],
        rows=[note.row(*(row[place] for place in filled)) for row in rows],
        prose_columns=[0, 1],
        notes=[note.words(caution)] if len(filled) > 2 else [],
    )
    return [table, *_largest_move(note, events), *_state_of_the_news(note)]


def _moves(note: NoteWriter, event: CompanyEvent) -> list[str]:
    """Return the cells for the stock's and the market's return in an event's session."""
    evidence, close = note.evidence, note.evidence.facts["close"]
    if event.session is None:
        return ["", ""]
    day, market = note.day(event.session), market_source(evidence.market) if evidence.market else None
    moves = {
        "move": (Phrase("Price return on {day}", day=day), event.stock_return, close.source),
        "market_move": (Phrase("The market's price return on {day}", day=day), event.market_return, market),
    }
    cells = []
    for name, (label, value, source) in moves.items():
        key = f"{name}_d{event.session:%Y%m%d}"
        if value is None or source is None:
            cells.append("")
            continue
        note.ledger.fact(
            key, label, value, "%", period=str(event.session), source=source, known_at=close.known_at
        )
        cells.append(note.cell(key))
    return cells


def _largest_move(note: NoteWriter, events: list[CompanyEvent]) -> list[Block]:
    """Say which event the price answered most, unless a model's analyst explains the events."""
    moved = [event for event in events if event.excess_return is not None]
    if note.said_by("news") or len(moved) < 2 or not note.evidence.market:
        return []
    event = max(moved, key=lambda event: (abs(event.excess_return or 0), event.importance))
    assert event.excess_return is not None
    if abs(event.excess_return) < _LARGE_MOVE:
        return [note.paragraph(Phrase("None of these days took the stock far from the market."))]
    values = {"day": note.day(day_of(event, note.evidence)), "source": note.cite(event.ref)}
    if event.excess_return < 0:
        sentence = Phrase(
            "Of these days, the stock fell furthest behind the market on {day}{source}.", **values
        )
    else:
        sentence = Phrase(
            "Of these days, the stock pulled furthest ahead of the market on {day}{source}.", **values
        )
    return [note.paragraph(sentence)]


def _state_of_the_news(note: NoteWriter) -> list[Block]:
    """Tell a quiet period from one whose news is not in the store."""
    evidence, latest = note.evidence, note.evidence.latest_story_at
    command = (
        f"citedesk fetch {shlex.quote(evidence.ticker)} --kinds news --start {evidence.as_of - EVENTS_FOR}"
    )
    if any(gap.code == "source_failed" and gap.topic == "news" for gap in evidence.gaps):
        return [note.gap(Phrase("Some of the news in the store could not be read."), "citedesk doctor")]
    if latest is None:
        missing = Phrase(
            "No news up to this date has been imported, so this note cannot say what moved the price."
        )
        return [note.gap(missing, command)]
    day = note.day(min(latest.date(), evidence.as_of))
    if evidence.cutoff - latest > EVENTS_FOR:
        old = Phrase("The store has no story from the last 90 days. Its newest is from {day}.", day=day)
        return [note.gap(old, command)]
    blocks: list[Block] = []
    if not evidence.events:
        blocks.append(
            note.paragraph(Phrase("None of the last 90 days' stories reported an event that mattered."))
        )
    if evidence.cutoff - latest > _STALE_NEWS:
        stale = Phrase(
            "The newest story in the store is from {day}, so later events may be missing.", day=day
        )
        blocks.append(note.gap(stale, command))
    return blocks
