"""This module shows a company's revenue by segment, product and region, and says what drives and what drags."""

from dataclasses import dataclass

from citedesk.evidence.exhibits.segments import TITLES
from citedesk.i18n import Phrase
from citedesk.present.note.exhibit_figures import exhibit_named, period_in_words, words_of
from citedesk.present.note.sections.amount_scale import NOT_KNOWN, NOT_MEANINGFUL, AmountScale, key_to_blanks
from citedesk.present.note.writing import NoteWriter
from citedesk.records.exhibits import Exhibit, ExhibitRow
from citedesk.records.note import BarChart, Bars, Block, Row, Table

_MOST_ROWS, _MOST_BARS, _LONGEST_NAME = 10, 7, 44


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
        self.separate = [part for part in self.parts if not part.is_subtotal and note.value(part.revenue) > 0]
        """These parts are neither sums of others nor deductions, such as rebates."""
        self.amounts = {note.value(part.revenue) for part in self.separate}
        self.period = period_in_words(note.ledger.figures[self.parts[0].revenue].period, note.lang)


def breakdown_blocks(note: NoteWriter) -> list[Block]:
    """Return what the parts show, a chart of the main breakdown, and a table for each that adds something."""
    shown: list[_Breakdown] = []
    for axis in TITLES:
        if exhibit := exhibit_named(note.evidence, f"by_{axis}"):
            breakdown = _Breakdown(note, axis, exhibit)
            if len(breakdown.separate) > 1 and not any(_repeats(breakdown, other) for other in shown):
                shown.append(breakdown)
    if not shown:
        return []
    main = shown[0]
    findings = [_largest(note, main), *_drivers(note, main), _profits(note, main)]
    if len(shown) > 1 and shown[1].axis == "product" and len(shown[1].separate) > 2:
        findings += _product_drivers(note, shown[1])
    blocks: list[Block] = [note.paragraph(*findings)] if any(findings) else []
    return [*blocks, _chart(note, main), *(_table(note, breakdown) for breakdown in shown)]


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
    return note.verbatim(part.name, _LONGEST_NAME)


def _year_before(note: NoteWriter, part: _Part) -> str | None:
    return note.ledger.figures[part.growth].operands[1] if part.growth else None


def _largest(note: NoteWriter, breakdown: _Breakdown) -> str:
    part = breakdown.separate[0]
    if part.share is None:
        return ""
    values = {"period": breakdown.period, "name": _name(note, part), "share": note.show(part.share)}
    return Phrase("In {period}, the largest part was {name}, with {share} of revenue.", **values)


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
    best, worst = _movers(note, breakdown)
    sentences: list[str] = []
    if best and best == breakdown.separate[0] and best.share:
        sentences.append(
            Phrase("It also added the most, growing {change} on the year.", **_moved(note, best))
        )
    elif best:
        sentences.append(Phrase("{name} added the most, growing {change} on the year.", **_moved(note, best)))
    if worst:
        sentences.append(Phrase("The largest drag was {name}, down {change}.", **_moved(note, worst)))
    return sentences


def _product_drivers(note: NoteWriter, products: _Breakdown) -> list[str]:
    best, worst = _movers(note, products)
    sentences: list[str] = []
    if best:
        sentences.append(Phrase("Among products, {name} added the most, up {change}.", **_moved(note, best)))
    if worst:
        sentences.append(
            Phrase("The product that lost the most was {name}, down {change}.", **_moved(note, worst))
        )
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


def _chart(note: NoteWriter, breakdown: _Breakdown) -> BarChart:
    parts = breakdown.separate[:_MOST_BARS]
    bars = [Bars(label=note.words(Phrase("Latest")), figures=[part.revenue for part in parts])]
    if any(part.growth for part in parts):
        before = [_year_before(note, part) for part in parts]
        bars.insert(0, Bars(label=note.words(Phrase("A year before")), figures=before))
    return BarChart(
        id=f"revenue_by_{breakdown.axis}",
        title=note.words(_title(breakdown)),
        categories=[part.name for part in parts],
        bars=bars,
    )


def _title(breakdown: _Breakdown) -> Phrase:
    return Phrase("{title}, {period}", title=TITLES[breakdown.axis], period=breakdown.period)


def _table(note: NoteWriter, breakdown: _Breakdown) -> Table:
    exhibit = breakdown.exhibit
    scale = AmountScale.of(note, note.ledger.figures[breakdown.parts[0].revenue])
    places = [place for place, column in enumerate(exhibit.columns) if column != "Profit growth"]
    rows = [_row(note, row, places, scale) for row in exhibit.rows[:_MOST_ROWS]]
    notes: list[str] = []
    if len(exhibit.rows) > _MOST_ROWS:
        notes.append(Phrase("Only the largest parts are shown."))
    if any(row.subtotal for row in exhibit.rows[:_MOST_ROWS]):
        notes.append(Phrase("A subtotal includes other parts, so the rows do not add up."))
    return Table(
        id=exhibit.id,
        title=note.words(scale.titled(_title(breakdown))),
        columns=["", *(note.words(words_of(exhibit, exhibit.columns[place])) for place in places)],
        rows=rows,
        notes=[*map(note.words, notes), *key_to_blanks(note, rows)],
    )


def _row(note: NoteWriter, row: ExhibitRow, places: list[int], scale: AmountScale) -> Row:
    name = note.verbatim(row.label, _LONGEST_NAME)
    cells = []
    for place in places:
        if cell := row.cells[place]:
            cells.append(scale.cell(note, cell.id))
        else:
            cells.append(NOT_MEANINGFUL if place in row.withheld else NOT_KNOWN)
    return note.row(
        Phrase("{name} (subtotal)", name=name) if row.subtotal else name, *cells, strong=row.subtotal
    )
