"""This module words one stock's part of a digest. Every format shows these strings, and escapes them."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from citedesk.i18n import Phrase, translate
from citedesk.present.digest.words import LONGEST_TICKER, signed_percent
from citedesk.present.labels import label
from citedesk.present.pages import web_link
from citedesk.records.digest import DigestNote, DigestStock, Reason, ReasonSource
from citedesk.text.formatting import format_day, format_value, format_with_decimals, one_line
from citedesk.text.paths import without_folders

_MOST_REASONS, _MOST_SOURCES = 6, 3
_LONGEST_NAME, _LONGEST_SOURCE, _LONGEST_LINE, _LONGEST_LINK = 60, 110, 420, 1_000
_HYPHEN_AS_MINUS = re.compile(r"(?<![^\s(])-(?=[$€£¥₹]?\d)")
_ACCESSION_NUMBER = re.compile(r"\d{10}-\d\d-\d{6}")
_QUOTED_START = 40
"""A reason that has this many of a headline's first characters quotes it, though perhaps cut short."""


class Source(NamedTuple):
    """A source has a few words, and a link if it is on the web."""

    text: str
    link: str | None = None
    origin: ReasonSource | None = None
    """The app finds its own page for a source from this."""


class Line(NamedTuple):
    """A line is a reason, with its sources."""

    text: str
    sources: list[Source]


class Figure(NamedTuple):
    """A figure is a labelled value. Its `tone` is `buy` or `sell` if it takes that colour."""

    label: str
    value: str
    tone: str = ""


class NoteLine(NamedTuple):
    """This says what came of a note that the desk was asked to write."""

    ticker: str
    label: str
    text: str
    tone: str
    note: DigestNote


@dataclass(frozen=True)
class Entry:
    """An entry is a stock that needs attention, in the reader's language."""

    stock: DigestStock
    ticker: str
    name: str
    close: str
    move: str
    tone: str
    market: str
    """This is the market's move, with its label."""
    figures: list[Figure]
    """These are the position's weight, and the calls of the rule and the desk."""
    lines: list[Line]
    note: NoteLine | None


def entry_of(stock: DigestStock, note: DigestNote | None, language: str) -> Entry:
    """Word a stock, with the note that this digest had written on it."""
    lines = [_line(reason, language) for reason in stock.reasons[:_MOST_REASONS]]
    if left := len(stock.reasons) - len(lines):
        more = Phrase.plural("And {count:,} lesser reason.", "And {count:,} lesser reasons.", left)
        lines.append(Line(translate(more, language), []))
    close = move = market = tone = ""
    if stock.close is not None:
        close = format_value(stock.close, stock.currency or "", language)
    if stock.period_return is not None:
        move = signed_percent(stock.period_return, language)
        tone = {"+": "buy", "−": "sell"}.get(move[0], "")
    if move and stock.market_return is not None:
        market = translate(
            Phrase("market {move}", move=signed_percent(stock.market_return, language)), language
        )
    name = one_line(stock.name or "", _LONGEST_NAME)
    return Entry(
        stock=stock,
        ticker=one_line(stock.ticker, LONGEST_TICKER),
        name="" if name == stock.ticker else name,
        close=close,
        move=move,
        tone=tone,
        market=market,
        figures=_figures(stock, language),
        lines=lines,
        note=note_line(note, language) if note else None,
    )


def note_line(note: DigestNote, language: str) -> NoteLine:
    """Word a note that was written. Nothing of what it says is shown until it is published."""
    ticker = one_line(note.ticker, LONGEST_TICKER)
    if note.outcome == "published":
        call = label(note.action or "no_answer", language)
        heading = translate(Phrase("New note: {call}", call=call), language)
        text = re.sub(rf"^{re.escape(call)}[:.] ", "", one_line(note.headline or "", _LONGEST_LINE))
        return NoteLine(ticker, heading, text[:1].upper() + text[1:], note.action or "", note)
    if note.outcome == "awaiting_review":
        return NoteLine(ticker, translate(Phrase("A new note awaits review"), language), "", "", note)
    return NoteLine(ticker, translate(Phrase("A new note was rejected in review"), language), "", "", note)


def _figures(stock: DigestStock, language: str) -> list[Figure]:
    figures = []
    if stock.weight is not None:
        weight = format_with_decimals(stock.weight, "%", 1, language)
        figures.append(Figure(translate(Phrase("Weight"), language), weight))
    if stock.rule:
        figures.append(Figure(translate(Phrase("Rule"), language), label(stock.rule, language), stock.rule))
    if view := stock.saved_rule:
        figures.append(Figure(translate(Phrase("Saved rule"), language), label(view, language), view))
    if stock.desk:
        desk = Phrase("Desk")
        if stock.note_as_of:
            desk = Phrase("Desk ({day})", day=format_day(stock.note_as_of, language))
        figures.append(Figure(translate(desk, language), label(stock.desk, language), stock.desk))
    return figures


def _line(reason: Reason, language: str) -> Line:
    text = text_of(reason, language)
    sources: dict[Source, ReasonSource] = {}
    for origin in reason.sources:
        sources.setdefault(_source(origin, text, language), origin)
    named = [source._replace(origin=origin) for source, origin in sources.items() if source.text]
    return Line(text, named[:_MOST_SOURCES])


def text_of(reason: Reason, language: str) -> str:
    """Return a reason on one line, with true minus signs up to where it quotes a headline."""
    worded = Phrase.from_stored(reason.wording)
    text = one_line(translate(worded, language) if worded == reason.text else reason.text, _LONGEST_LINE)
    own_words, *quoted = re.split("([“«])", text, maxsplit=1)
    return "".join([_HYPHEN_AS_MINUS.sub("−", own_words), *quoted])


def _source(source: ReasonSource, reason: str, language: str) -> Source:
    """Name a source. A headline that the reason has just quoted is not given twice."""
    link = web_link(source.url)
    if link and len(link) > _LONGEST_LINK:
        link = None
    title, publisher = one_line(source.title), one_line(source.publisher or "", _LONGEST_NAME)
    if source.kind != "story":
        title = translate(_with_its_kind(source, without_folders(title)), language)
        publisher = without_folders(publisher)
    elif title[:_QUOTED_START] in reason:
        story = Phrase("News")
        if source.known_at:
            story = Phrase("News of {day}", day=format_day(source.known_at.date(), language))
        return Source(publisher or translate(story, language), link)
    title = one_line(title, _LONGEST_SOURCE)
    return Source(f"{title} ({publisher})" if publisher else title, link)


def _with_its_kind(source: ReasonSource, title: str) -> str:
    """Say what a source is, where its title alone would not. A title in the product's own words is translated."""
    if _ACCESSION_NUMBER.fullmatch(title):
        return f"SEC {title}"
    if source.kind == "note":
        return Phrase("Note: {title}", title=title)
    return Phrase(title)
