"""These records hold a research note as it is published, apart from any format.

A note is complete in itself. Markdown, HTML, PDF and spreadsheets are made from it and from nothing else.
"""

from collections.abc import Iterator
from datetime import date, datetime
from string import ascii_uppercase
from typing import Annotated, Literal

from pydantic import Field

from citedesk.records.base import Record, is_empty
from citedesk.records.evidence import Action
from citedesk.records.points import Condition, Scenario

Depth = Literal["full", "quick"]
FigureKind = Literal["fact", "calculation", "assumption"]


class Figure(Record):
    """A figure is one number of a note: a fact, a calculation from other figures, or an assumption."""

    id: str
    kind: FigureKind
    label: str
    value: float
    unit: str
    period: str = Field("", exclude_if=is_empty)
    """The period is an ISO date, or an interval `start/end`."""
    source: str = Field("", exclude_if=is_empty)
    """This says where a fact was read, or who made an assumption."""
    known_at: datetime | None = Field(None, exclude_if=is_empty)
    formula: str | None = Field(None, exclude_if=is_empty)
    """A calculation is this expression over the ids of the note's figures and series."""
    operands: list[str] = Field([], exclude_if=is_empty)
    by_model: bool = Field(False, exclude_if=is_empty)
    """A model wrote the formula, so it is worked out with units, in which a ratio can be a percentage."""


class Series(Record):
    """A series is a run of dated values from one source, such as the closes that a chart draws."""

    label: str
    unit: str
    source: str
    values: dict[date, float]


class NoteSource(Record):
    """A source is a text that the note cites or quotes. All of its words are other people's."""

    id: str
    number: int
    """The note cites its sources by these numbers, which count from 1 in the order of first use."""
    kind: Literal["story", "event", "post", "passage"]
    title: str
    """This is a headline, or a name such as `10-Q filed 2 May 2025` with the place in that document."""
    text: str
    origin: str = ""
    """This is a publisher, or a document's file name."""
    url: str | None = None
    known_at: datetime
    day: date | None = Field(None, exclude_if=is_empty)
    """A document became known on this day at its exchange."""
    before: str = Field("", exclude_if=is_empty)
    after: str = Field("", exclude_if=is_empty)
    """A passage stands between these two in its document."""


class TextSpan(Record):
    """A span is a stretch of text. It can show a figure, or cite a source."""

    text: str
    figure: str | None = Field(None, exclude_if=is_empty)
    source: str | None = Field(None, exclude_if=is_empty)
    """With a source, the text is its number in brackets, or else a figure that was copied from it."""
    strong: bool = Field(False, exclude_if=is_empty)
    verbatim: bool = Field(False, exclude_if=is_empty)
    """Code did not write these words: they are a name, a headline, or a model's checked prose."""

    @property
    def is_citation(self) -> bool:
        """Say whether the span is only a reference to a source, such as `[3]`."""
        return self.source is not None and self.text.startswith("[")


Text = list[TextSpan]


class Heading(Record):
    """A heading divides a section."""

    type: Literal["heading"] = "heading"
    text: str


class Paragraph(Record):
    """A paragraph is prose. A `warning` stands out from the rest, and `small` print recedes."""

    type: Literal["paragraph"] = "paragraph"
    text: Text
    style: Literal["plain", "warning", "small"] = "plain"


class Bullets(Record):
    """This is a list of short items."""

    type: Literal["bullets"] = "bullets"
    items: list[Text]


class Quotation(Record):
    """A quotation gives a source's own words."""

    type: Literal["quotation"] = "quotation"
    text: str
    source: str


class NamedGap(Record):
    """A named gap stands in for a part that has no data, and says how to fill it."""

    type: Literal["gap"] = "gap"
    text: str
    command: str | None = None
    """This command would fill it."""


class Row(Record):
    """A row has one cell for each column. An empty cell has no spans."""

    cells: list[Text]
    strong: bool = Field(False, exclude_if=is_empty)


class Table(Record):
    """A table's first column names its rows."""

    type: Literal["table"] = "table"
    id: str
    title: str
    columns: list[str]
    rows: list[Row]
    prose_columns: list[int] = [0]
    """These columns hold words, which wrap and stand to the left. The others hold figures."""
    notes: list[str] = []


class Mark(Record):
    """A mark points out a day on a chart's first series."""

    day: date
    title: str
    source: str | None = None


class Level(Record):
    """A level is a figure that a chart draws as a horizontal line."""

    label: str
    figure: str


class LineChart(Record):
    """A line chart draws some of the note's series, which share a unit, through time."""

    type: Literal["line_chart"] = "line_chart"
    id: str
    title: str
    series: list[str]
    marks: list[Mark] = []
    levels: list[Level] = []

    def lettered_marks(self) -> dict[str, Mark]:
        """Return the marks in the order of time, under letters. Numbers would be taken for citations."""
        return dict(zip(ascii_uppercase, sorted(self.marks, key=lambda mark: mark.day), strict=False))


class Bars(Record):
    """These bars have a figure, or None, for each of their chart's categories."""

    label: str
    figures: list[str | None]


class BarChart(Record):
    """A bar chart draws figures that share a unit, side by side in each category."""

    type: Literal["bar_chart"] = "bar_chart"
    id: str
    title: str
    categories: list[str]
    bars: list[Bars]


Block = Annotated[
    Heading | Paragraph | Bullets | Quotation | NamedGap | Table | LineChart | BarChart,
    Field(discriminator="type"),
]


class Section(Record):
    """A section is one titled part of a note."""

    id: str
    title: str
    blocks: list[Block]
    place: Literal["page_one", "body", "appendix"] = "body"


class ResearchNote(Record):
    """A research note is the whole report on one stock, with all that is needed to trace its figures."""

    ticker: str
    name: str | None
    as_of: date
    lang: str
    action: Action
    on_prices_alone: bool = False
    """The call had nothing but prices to go on."""
    headline: Text
    """This is the note's conclusion in one line."""
    sections: list[Section]
    small_print: str
    scenarios: list[Scenario] = []
    conditions: list[Condition] = []
    figures: dict[str, Figure]
    """These are the figures that the note shows, and the operands of their formulas."""
    series: dict[str, Series] = {}
    sources: dict[str, NoteSource] = {}

    def blocks(self) -> Iterator[Block]:
        """Yield the blocks of every section, in order."""
        for section in self.sections:
            yield from section.blocks

    def annex(self) -> list[Section]:
        """Return the sections that stand after the note proper, from the debate on. With no debate there are none."""
        ids = [section.id for section in self.sections]
        return self.sections[ids.index("debate") :] if "debate" in ids else []

    def texts(self) -> Iterator[Text]:
        """Yield the headline, and every paragraph, item and cell."""
        yield self.headline
        for block in self.blocks():
            if isinstance(block, Paragraph):
                yield block.text
            elif isinstance(block, Bullets):
                yield from block.items
            elif isinstance(block, Table):
                yield from (cell for row in block.rows for cell in row.cells)


def plain(text: Text) -> str:
    """Return the words of some spans."""
    return "".join(span.text for span in text)
