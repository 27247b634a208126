"""This part of "What happened" gives the price's return, against the market's over the same days."""

import shlex
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from citedesk.i18n import Phrase
from citedesk.market.doubts import JUMP
from citedesk.market.symbols import ALWAYS_OPEN, BENCHMARKS
from citedesk.present.note.history import has_gap
from citedesk.present.note.price_returns import (
    before_the_first_shock,
    close_day_near,
    last_close_day,
    market_name,
    market_return,
    past_close,
    stock_return,
)
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block, Paragraph, Table

_THREE_MONTHS, _NEARLY_A_YEAR, _MUCH_LONGER = timedelta(days=91), timedelta(days=358), timedelta(days=30)


class _Span(NamedTuple):
    """These are the ids of the stock's and the market's returns over one span."""

    name: str
    stock: str
    market: str | None
    start: date | None = None


def returns(note: NoteWriter) -> list[Block]:
    """Return a sentence on the size of the move, and tables of returns. With too few closes there is nothing."""
    spans = _spans(note)
    if not spans:
        return []
    blocks = _opening(note, spans)
    blocks += [_table(note, spans)] if len(spans) > 1 else _lone_span(note, spans[0], is_said=bool(blocks))
    blocks += _by_year(note)
    if has_gap(note, JUMP, "unrecorded_split"):
        warning = Phrase(
            "The closes jump as if by a split that is not recorded. If it was one, every return and fall across it "
            "is wrong."
        )
        blocks.append(Paragraph(text=note.text(warning), style="warning"))
    index = BENCHMARKS.get(note.evidence.exchange)
    if has_gap(note, "no_market", "no_benchmark") and index != note.evidence.ticker:
        missing = Phrase("There is no market to compare it with. That takes the prices of an index.")
        blocks.append(
            note.gap(missing, f"citedesk fetch {shlex.quote(index)} --kinds prices" if index else None)
        )
    return blocks


def _spans(note: NoteWriter) -> list[_Span]:
    """Return the spans that the closes cover, the shortest first. Either all have the market's return, or none."""
    evidence, spans = note.evidence, []
    end, first = last_close_day(evidence), min(evidence.closes, default=evidence.as_of)
    if note.has("return_20d"):
        market = "market_return_20d" if note.has("market_return_20d") and evidence.market else None
        spans.append(_Span(Phrase("20 sessions"), "return_20d", market))
    if evidence.market and end in evidence.market.levels:
        first = min(evidence.closes.keys() & evidence.market.levels.keys(), default=first)
    starts: dict[date, str] = {}
    if start := close_day_near(evidence, end - _THREE_MONTHS):
        starts[start] = Phrase("Three months")
    if end - first >= _NEARLY_A_YEAR:
        starts[max(close_day_near(evidence, end - timedelta(days=365)) or first, first)] = Phrase("One year")
    elif end - first >= _THREE_MONTHS + _MUCH_LONGER or (first < end and not spans):
        starts[first] = Phrase("Since {day}", day=note.day(first))
    spans += [
        _Span(name, stock_return(note, day), market_return(note, day), day) for day, name in starts.items()
    ]
    return [span for span in spans if span.market] or spans


def _opening(note: NoteWriter, spans: list[_Span]) -> list[Block]:
    """Give the size of the move: since just before a crash if there was one, and otherwise over about three months."""
    shock = before_the_first_shock(note)
    if shock and note.has(f"return_since_d{shock:%Y%m%d}"):  # page one has given that figure
        shock = None
    start = shock or next((span.start for span in spans if span.start), None)
    if start is None:
        return []
    own, market = stock_return(note, start), market_return(note, start)
    values = {
        "ticker": note.verbatim(note.evidence.ticker),
        "size": note.show(own, unsigned=True),
        "day": note.day(start),
    }
    sentences = []
    if shock:
        sentences.append(
            Phrase(
                "{ticker} is down {size} since {day}, the last close before its first sharp fall.", **values
            )
        )
    elif note.value(own) < 0:
        sentences.append(Phrase("{ticker} is down {size} since {day}.", **values))
    else:
        sentences.append(Phrase("{ticker} is up {size} since {day}.", **values))
    return [note.paragraph(*sentences, _of_the_market(note, market))]


def _lone_span(note: NoteWriter, span: _Span, *, is_said: bool) -> list[Block]:
    """Give in words a span that would be a table's only column, unless the opening has given the move."""
    blocks: list[Block] = []
    if not is_said:
        values = {"ticker": note.verbatim(note.evidence.ticker), "size": note.show(span.stock, unsigned=True)}
        if note.value(span.stock) < 0:
            own = Phrase("{ticker} is down {size} over 20 sessions.", **values)
        else:
            own = Phrase("{ticker} is up {size} over 20 sessions.", **values)
        blocks.append(note.paragraph(own, _of_the_market(note, span.market)))
    if caveats := note.text(*_caveats(note, span.start)):
        blocks.append(Paragraph(text=caveats, style="small"))
    return blocks


def _of_the_market(note: NoteWriter, market: str | None) -> str:
    if market is None:
        return ""
    values = {"market": market_name(note), "size": note.show(market, unsigned=True)}
    if note.value(market) < 0:
        return Phrase("{market} fell {size} in that time.", **values)
    return Phrase("{market} rose {size} in that time.", **values)


def _table(note: NoteWriter, spans: list[_Span]) -> Table:
    evidence = note.evidence
    rows = [note.row(note.verbatim(evidence.ticker), *(note.cell(span.stock) for span in spans), strong=True)]
    if compared := [note.cell(span.market) for span in spans if span.market]:
        rows.append(note.row(market_name(note), *compared))
    notes = _caveats(note, spans[-1].start)
    return Table(
        id="returns",
        title=note.words(Phrase("Price return")),
        columns=["", *(note.words(span.name) for span in spans)],
        rows=rows,
        notes=[" ".join(note.words(one) for one in notes if one)] if any(notes) else [],
    )


def _caveats(note: NoteWriter, start: date | None) -> list[str]:
    """Say what the returns leave out, and why the longest goes no further back than its start."""
    evidence, notes = note.evidence, [_basis(note)]
    if start and last_close_day(evidence) - start < _NEARLY_A_YEAR:
        if start == min(evidence.closes):
            notes.append(Phrase("No closes before {day} were available.", day=note.day(start)))
        elif evidence.market and start == min(evidence.market.levels):
            notes.append(
                Phrase("The comparison cannot be made before {day}, for lack of prices.", day=note.day(start))
            )
    return notes


def _basis(note: NoteWriter) -> str:
    """Say what the returns leave out, as far as the import knew. A coin has no dividends or splits."""
    if note.evidence.exchange == ALWAYS_OPEN:
        return ""
    if note.evidence.price_basis == "traded":
        return Phrase("The closes were imported as traded prices, which leave out dividends.")
    return Phrase("The source adjusted these closes for later splits, and perhaps for dividends.")


def _by_year(note: NoteWriter) -> list[Block]:
    """Return each calendar year's return, for a note that has only prices to go by."""
    evidence = note.evidence
    today = last_close_day(evidence)
    last_of_year = {day.year: day for day in sorted(evidence.past_closes)} | {today.year: today}
    columns, cells = [], []
    for start, end in pairwise(sorted(last_of_year.values())):
        if start.month != 12 or end.year != start.year + 1 or (end != today and end.month != 12):
            continue
        name = Phrase("{year} so far", year=end.year) if end == today else str(end.year)
        formula = f"100 * ({past_close(note, end)} / {past_close(note, start)} - 1)"
        label = Phrase("Price return from {start} to {end}", start=note.day(start), end=note.day(end))
        columns.append(note.words(name))
        cells.append(note.cell(note.ledger.calculate(f"return_in_{end.year}", label, formula, "%")))
    if len(cells) < 2:
        return []
    row = note.row(note.verbatim(evidence.ticker), *cells, strong=True)
    return [
        Table(
            id="yearly_returns",
            title=note.words(Phrase("Price return by year")),
            columns=["", *columns],
            rows=[row],
        )
    ]
