"""This module lets a section write translatable sentences in which each figure stays tied to the ledger."""

import re
from collections.abc import Iterable
from datetime import date

from citedesk.evidence.price_path import move_ids
from citedesk.i18n import Phrase, translate
from citedesk.present.note.ledger import Ledger
from citedesk.present.note.signs import continues_a_list, gives_the_sign
from citedesk.present.note.sources import citable_sources
from citedesk.records.claims import Calculation, Claim
from citedesk.records.note import (
    Bullets,
    Figure,
    NamedGap,
    NoteSource,
    Paragraph,
    Quotation,
    Row,
    Text,
    TextSpan,
)
from citedesk.records.points import Point
from citedesk.records.runs import Analysis, Note
from citedesk.text.formatting import format_day, format_with_decimals, one_line
from citedesk.text.rounding import format_cell, format_rounded

_SLOT = re.compile("\x01(\\d+)\x02")
"""A slot stands in a sentence for a span, until the sentence has been translated."""
_OPENS_A_CITATION = re.compile(r"\s*\[?$")
_CLOSES_A_CITATION = re.compile(r"\]|[,;]\s*(?=[\w\s,;]+\])")
"""In `[n1, e2]` the checker marks each id, and these are the marks around them."""


class NoteWriter:
    """Every section is given this writer.

    `show`, `cell`, `cite`, `strong`, `verbatim` and `point` return slots, which go into a `Phrase` as its values:
    `note.paragraph(Phrase("Revenue was {amount}.", amount=note.show("revenue")))`.
    """

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.evidence, self.lang = analysis, analysis.evidence, analysis.lang
        self.ledger = Ledger(analysis.evidence, analysis.proposed, analysis.lang)
        self.sources: dict[str, NoteSource] = {}
        """These are the sources that have been cited so far."""
        self._citable = citable_sources(analysis.evidence, analysis.lang)
        self._spans: list[TextSpan] = []
        self._formulas: dict[str, str] = {}

    def has(self, *keys: str) -> bool:
        """Say whether the ledger has all of these figures."""
        return all(key in self.ledger for key in keys)

    def value(self, key: str) -> float:
        """Return a figure's value, for choosing words. Only `show` and `cell` put it into the note."""
        return self.ledger.value(key)

    def said_by(self, role: str) -> Note | None:
        """Return a role's last note. It is None if the role did not speak, or if templates stood in for a model."""
        if not self.analysis.by_model:
            return None
        return next((note for note in reversed(self.analysis.notes) if note.role == role), None)

    def show(self, key: str, *, unsigned: bool = False) -> str:
        """Return a figure for a sentence. `unsigned` is for words that give the direction, as in "fell 3%"."""
        figure = self.ledger.figures[key]
        value = abs(figure.value) if unsigned else figure.value
        return self._slot(TextSpan(text=format_rounded(value, figure.unit, self.lang), figure=key))

    def cell(self, key: str, *, scale: float = 1.0) -> str:
        """Return a figure for a table. With a `scale` such as 1e9, the table has to name the unit."""
        figure = self.ledger.figures[key]
        return self._slot(
            TextSpan(text=format_cell(figure.value, figure.unit, self.lang, scale=scale), figure=key)
        )

    def fixed(self, key: str, decimals: int) -> str:
        """Return a figure with this many decimals whatever its size, for figures that are summed or compared."""
        figure = self.ledger.figures[key]
        text = format_with_decimals(figure.value, figure.unit, decimals, self.lang)
        return self._slot(TextSpan(text=text, figure=key))

    def cite(self, key: str) -> str:
        """Return a reference to a story, an event, a post or a passage, with the space before it."""
        return " " + self._slot(TextSpan(text=f"[{self.source(key).number}]", source=key))

    def source(self, key: str) -> NoteSource:
        """Return a story, an event, a post or a passage, and list it among the note's sources."""
        if key not in self.sources:
            self.sources[key] = self._citable[key].model_copy(update={"number": len(self.sources) + 1})
        return self.sources[key]

    def strong(self, words: str) -> str:
        """Return words of the note's own in bold."""
        return "".join(self._slot(span.model_copy(update={"strong": True})) for span in self.text(words))

    def verbatim(self, words: str, limit: int | None = None) -> str:
        """Return other people's words, such as a name or a headline. They never go into a sentence otherwise."""
        return self._slot(TextSpan(text=one_line(words, limit), verbatim=True))

    def day(self, day: date) -> str:
        """Return a date in words."""
        return format_day(day, self.lang)

    def point(self, point: Point) -> str:
        """Return a model's checked prose, with its figures rounded and tied to the ledger, and its citations."""
        parts, position = [], 0
        since_a_figure, last, falling_unit = "", None, None
        for claim in point.claims:
            if claim.start < position or (
                claim.kind == "statement" or not (claim.source or claim.calculation)
            ):
                continue
            before = point.draft[position : claim.start]
            position = claim.end
            if claim.kind == "citation":
                before = _OPENS_A_CITATION.sub("", before)
                position += len(_rest_of_citation(point.draft[position:]))
            since_a_figure += before
            parts.append(self._prose(before))
            if claim.kind == "citation" and self._credits_a_filing_with_a_move(claim, last, since_a_figure):
                continue
            if claim.kind not in ("citation", "date"):
                unit = self._unit_of(claim)
                is_listed = unit is not None and unit == falling_unit and continues_a_list(since_a_figure)
                falls = gives_the_sign(before) or is_listed
                since_a_figure, last, falling_unit = "", claim, unit if falls else None
                claim = claim.model_copy(update={"unsigned": claim.unsigned or falls})
            parts.append(self._claim(claim))
        parts.append(self._prose(point.draft[position:]))
        in_the_text = {claim.source for claim in point.claims if claim.kind == "citation"}
        trailing = [key for key in point.cites if key in self._citable and key not in in_the_text]
        return "".join([*parts, *map(self.cite, trailing)])

    def words(self, phrase: str) -> str:
        """Return a title or a label in the note's language."""
        return translate(phrase, self.lang)

    def text(self, *sentences: str) -> Text:
        """Translate sentences, join them, and put each slot's span in its place."""
        joined = " ".join(translate(sentence, self.lang) for sentence in sentences if sentence)
        spans = []
        for place, part in enumerate(_SLOT.split(joined)):
            if place % 2:
                spans.append(self._spans[int(part)])
            elif part:
                spans.append(TextSpan(text=part))
        return spans

    def paragraph(self, *sentences: str) -> Paragraph:
        """Return a paragraph of these sentences. Empty ones are left out."""
        return Paragraph(text=self.text(*sentences))

    def bullets(self, items: Iterable[str]) -> Bullets:
        """Return a list with one item for each sentence."""
        return Bullets(items=[self.text(item) for item in items])

    def row(self, *cells: str, strong: bool = False) -> Row:
        """Return a table's row. An empty string leaves its cell empty."""
        return Row(cells=[self.text(cell) for cell in cells], strong=strong)

    def quotation(self, key: str, words: str) -> Quotation:
        """Return a quotation. The words must be the source's own."""
        return Quotation(text=one_line(words), source=self.source(key).id)

    def gap(self, sentence: str, command: str | None = None) -> NamedGap:
        """Return a named gap, which says what is missing and how to get it."""
        return NamedGap(text=translate(sentence, self.lang), command=command)

    def _slot(self, span: TextSpan) -> str:
        self._spans.append(span)
        return f"\x01{len(self._spans) - 1}\x02"

    def _prose(self, words: str) -> str:
        return self._slot(TextSpan(text=words, verbatim=True)) if words else ""

    def _claim(self, claim: Claim) -> str:
        """Return a claim as the reader sees it. A figure that the writer copied keeps its words, and gains a link."""
        if claim.calculation:
            return self.show(self._calculated(claim.calculation), unsigned=claim.unsigned)
        key = claim.source or ""
        if claim.kind == "citation":
            return self.cite(key) if key in self._citable else ""
        if claim.kind == "placeholder":
            return self.show(key, unsigned=claim.unsigned)
        if claim.kind == "date":
            return self._prose(claim.text)
        if move := self._move_copied_by(claim):
            return self.show(move, unsigned=claim.unsigned or claim.text[0] not in "-−")
        if key in self._citable:
            return self._slot(TextSpan(text=claim.text, source=self.source(key).id, verbatim=True))
        if claim.unsigned and self.has(key) and claim.text[0] in "-−":
            return self.show(key, unsigned=True)
        return self._slot(TextSpan(text=claim.text, figure=key, verbatim=True))

    def _unit_of(self, claim: Claim) -> str | None:
        if claim.calculation:
            return claim.calculation.unit
        figure = self.ledger.figures.get(self._move_copied_by(claim) or claim.source or "")
        return figure.unit if figure else None

    def _credits_a_filing_with_a_move(self, citation: Claim, last: Claim | None, between: str) -> bool:
        """Say whether a filing is cited for the figure before it, and that is a move, which no filing reports."""
        if last is None or ". " in between:
            return False
        for event in self.evidence.events:
            if event.ref == citation.source and event.session and not event.stories:
                return (self._move_copied_by(last) or last.source) in move_ids(event.session)
        return False

    def _move_copied_by(self, claim: Claim) -> str | None:
        """Return the id of the return that a figure from an event repeats. The event's story does not have it."""
        for event in self.evidence.events:
            if event.ref == claim.source and event.session:
                for key in move_ids(event.session):
                    if self.has(key) and claim.text.lstrip("+-−") == f"{abs(self.value(key)):.1f}%":
                        return key
        return None

    def _calculated(self, calculation: Calculation) -> str:
        key = self._formulas.setdefault(calculation.formula, f"calculation_{len(self._formulas) + 1}")
        names = (self.ledger.figures[operand].label for operand in calculation.operands)
        self.ledger.figures[key] = Figure(
            id=key,
            kind="calculation",
            label=self.words(Phrase("From: {operands}", operands="; ".join(dict.fromkeys(names)))),
            value=calculation.value,
            unit=calculation.unit,
            formula=calculation.formula,
            operands=calculation.operands,
            by_model=True,
        )
        return key


def _rest_of_citation(after: str) -> str:
    found = _CLOSES_A_CITATION.match(after)
    return found[0] if found else ""
