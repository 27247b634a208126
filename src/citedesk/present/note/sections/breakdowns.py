"""This module shows a company's revenue by segment, product and region, and says what drives and what drags."""

from dataclasses import dataclass

from citedesk.evidence.exhibits.segments import REST_OF_THE_WORLD, TITLES
from citedesk.i18n import Phrase
from citedesk.present.note.exhibit_figures import exhibit_named, period_in_words, words_of
from citedesk.present.note.sections.amount_scale import NOT_KNOWN, NOT_MEANINGFUL, AmountScale, key_to_blanks
from citedesk.present.note.sections.nesting import nested
from citedesk.present.note.writing import NoteWriter
from citedesk.records.exhibits import Exhibit, ExhibitRow
from citedesk.records.note import Block, Row, Table

_MOST_ROWS, _MOST_TABLES, _LONGEST_NAME = 10, 2, 44
_FLAT_GROWTH = 0.5
_OWN_WORDS = (REST_OF_THE_WORLD, Phrase("Outside the US"), Phrase("Products"), Phrase("Services"))
"""These names of parts are not the company's, and so are translated."""


@dataclass(frozen=True)
class _Part:
    """A part is one segment, product or region, with the ids of its figures."""

    name: str
    revenue: str
    growth: str | None
    share: str | None
    profit: str | None
    margin: str | None
    is_subtotal: bool


class _Breakdown:
    """A breakdown is one of the exhibits of revenue, read as parts, the largest first."""

    def __init__(self, note: NoteWriter, axis: str, exhibit: Exhibit) -> None:
        self.axis, self.exhibit = axis, exhibit
        self.parts = [_part_of(row) for row in exhibit.rows]
        share = self.parts[0].share
        whole = note.value(note.ledger.figures[share].operands[1]) if share else None
        self.rows = nested(exhibit.rows, whole)
        """These are the rows to show, each with whether it is a part of the subtotal above it."""
        self.shows_subtotals_only = all(row.subtotal for row, _ in self.rows)
        self.separate = [
            part
            for part in self.parts
            if part.is_subtotal == self.shows_subtotals_only and note.value(part.revenue) > 0
        ]
        """These parts do not overlap, and are not deductions such as rebates."""
        self.amounts = {note.value(part.revenue) for part in self.separate}
        self.period = period_in_words(note.ledger.figures[self.parts[0].revenue].period, note.lang)


def breakdown_blocks(note: NoteWriter) -> list[Block]:
    """Return a table for each breakdown that adds something, under what it shows. There are two at most."""
    shown: list[_Breakdown] = []
    for axis in TITLES:
        if exhibit := exhibit_named(note.evidence, f"by_{axis}"):
            breakdown = _Breakdown(note, axis, exhibit)
            if len(breakdown.separate) > 1 and not any(_repeats(breakdown, other) for other in shown):
                shown.append(breakdown)
    blocks: list[Block] = []
    for breakdown in shown[:_MOST_TABLES]:
        findings = [_largest(note, breakdown), *_drivers(note, breakdown), _profits(note, breakdown)]
        if any(findings) and (breakdown is shown[0] or len(breakdown.separate) > 2):
            blocks += [note.paragraph(*findings), _table(note, breakdown)]
        elif breakdown is shown[0]:
            blocks.append(_table(note, breakdown))
    return blocks


def _part_of(row: ExhibitRow) -> _Part:
    ids = [cell.id for cell in row.cells if cell]

    def ending(suffix: str) -> str | None:
        return next((key for key in ids if key.endswith(suffix)), None)

    return _Part(
        name=row.label,
        revenue=ids[0],
        growth=ending("_revenue_growth"),
        share=ending("_revenue_share"),
        profit=ending("_profit"),
        margin=ending("_profit_margin"),
        is_subtotal=row.subtotal,
    )


def _repeats(breakdown: _Breakdown, earlier: _Breakdown) -> bool:
    """Say whether a breakdown has little to add. Regions have none if they are the segments, or only divide them."""
    if breakdown.axis != "region":
        return breakdown.amounts <= earlier.amounts
    divides = any(f"({other.name})" in part.name for part in breakdown.parts for other in earlier.parts)
    return divides or bool(breakdown.amounts & earlier.amounts)


def _name(note: NoteWriter, part: _Part) -> str:
    own = next((words for words in _OWN_WORDS if words == part.name), None)
    return own or note.verbatim(part.name, _LONGEST_NAME)


def _year_before(note: NoteWriter, part: _Part) -> str | None:
    return note.ledger.figures[part.growth].operands[1] if part.growth else None


def _largest(note: NoteWriter, breakdown: _Breakdown) -> str:
    part = breakdown.separate[0]
    if part.share is None:
        return ""
    values = {"name": _name(note, part), "share": note.show(part.share)}
    if part.growth is None:
        return Phrase("{name} brought {share} of revenue.", **values)
    if abs(note.value(part.growth)) < _FLAT_GROWTH:
        return Phrase("{name} brought {share} of revenue, and was flat on the year.", **values)
    values["change"] = note.show(part.growth, unsigned=True)
    if note.value(part.growth) > 0:
        return Phrase("{name} brought {share} of revenue, and grew {change}.", **values)
    return Phrase("{name} brought {share} of revenue, and shrank {change}.", **values)


def _movers(note: NoteWriter, breakdown: _Breakdown) -> tuple[_Part | None, _Part | None]:
    """Return the parts that added and lost the most revenue. That goes by amounts, so a small part cannot lead."""
    changes, unmeasured = {}, 0.0
    for part in breakdown.separate:
        if before := _year_before(note, part):
            changes[part] = note.value(part.revenue) - note.value(before)
        else:  # it may be new, and so have added all that it has
            unmeasured = max(unmeasured, note.value(part.revenue))
    if len(changes) < 2:
        return None, None
    best, worst = max(changes, key=changes.__getitem__), min(changes, key=changes.__getitem__)
    return best if changes[best] > unmeasured else None, worst if changes[worst] < 0 else None


def _moved(note: NoteWriter, part: _Part) -> dict[str, str]:
    assert part.growth is not None
    return {"name": _name(note, part), "change": note.show(part.growth, unsigned=True)}


def _drivers(note: NoteWriter, breakdown: _Breakdown) -> list[str]:
    """Name the parts that added and lost the most, unless that is the largest, whose growth has been given."""
    best, worst = _movers(note, breakdown)
    said = breakdown.separate[0] if breakdown.separate[0].share else None
    sentences: list[str] = []
    if best and best != said:
        sentences.append(Phrase("{name} added the most, growing {change} on the year.", **_moved(note, best)))
    if worst and worst != said:
        sentences.append(Phrase("The largest drag was {name}, down {change}.", **_moved(note, worst)))
    return sentences


def _profits(note: NoteWriter, breakdown: _Breakdown) -> str:
    """Name the part that loses the most, and the one that earns the most if that is not simply the largest."""
    earning = {part: note.value(part.profit) for part in breakdown.separate if part.profit and part.margin}
    if len(earning) < 2:
        return ""
    best, worst = max(earning, key=earning.__getitem__), min(earning, key=earning.__getitem__)
    sentences = []
    if earning[best] > 0 and best != breakdown.separate[0]:
        margin = note.show(best.margin or "")
        sentences.append(
            Phrase(
                "The most profit came from {name}, at a margin of {margin}.",
                name=_name(note, best),
                margin=margin,
            )
        )
    if earning[worst] < 0:
        loss = note.show(worst.profit or "", unsigned=True)
        sentences.append(Phrase("{name} lost {loss}.", name=_name(note, worst), loss=loss))
    return Phrase.joined(" ", sentences)


def _title(breakdown: _Breakdown) -> Phrase:
    return Phrase("{title}, {period}", title=TITLES[breakdown.axis], period=breakdown.period)


def _table(note: NoteWriter, breakdown: _Breakdown) -> Table:
    exhibit = breakdown.exhibit
    scale = AmountScale.of(note, note.ledger.figures[breakdown.parts[0].revenue])
    places = [place for place, column in enumerate(exhibit.columns) if column != "Profit growth"]
    rows = [_row(note, row, places, scale, is_part) for row, is_part in breakdown.rows[:_MOST_ROWS]]
    notes: list[str] = []
    if len(breakdown.rows) > _MOST_ROWS or breakdown.shows_subtotals_only:
        notes.append(Phrase("Only the largest parts are shown."))
    return Table(
        id=exhibit.id,
        title=note.words(scale.titled(_title(breakdown))),
        columns=["", *(note.words(words_of(exhibit, exhibit.columns[place])) for place in places)],
        rows=rows,
        notes=[*map(note.words, notes), *key_to_blanks(note, rows)],
    )


def _row(note: NoteWriter, row: ExhibitRow, places: list[int], scale: AmountScale, is_part: bool) -> Row:
    name = _name(note, _part_of(row))
    cells = []
    for place in places:
        if cell := row.cells[place]:
            cells.append(scale.cell(note, cell.id))
        else:
            cells.append(NOT_MEANINGFUL if place in row.withheld else NOT_KNOWN)
    return note.row(Phrase("of which {name}", name=name) if is_part else name, *cells)
