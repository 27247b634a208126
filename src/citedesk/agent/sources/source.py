"""This module says what a tool call gave, and what one source within that is."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

from citedesk.records.evidence import Fact, Topic
from citedesk.records.journal import Event
from citedesk.text.formatting import one_line
from citedesk.tools.registry import Json


@dataclass(frozen=True)
class ToolResult:
    """This is a tool call that succeeded. One that failed or was denied is never a source."""

    tool: str
    arguments: Json
    data: Json
    call: int
    """This is its place among all the conversation's tool calls, counted from 1."""


def results_in(events: Sequence[Event]) -> Iterator[ToolResult]:
    """Yield a conversation's earlier results from its audit entries, which have the arguments too."""
    calls = [event for event in events if event.kind == "tool"]
    for number, call in enumerate(calls, 1):
        if call.body["status"] == "ok":
            try:
                arguments = json.loads(call.body["arguments"])
            except ValueError:  # they were cut short, and their numbers still count as the model's own
                arguments = {"": call.body["arguments"]}
            yield ToolResult(call.step, arguments, json.loads(call.body["result"]), number)


@dataclass(frozen=True)
class Source:
    """A source is one fact or one text in a tool's result."""

    name: str
    """The name tells it from the company's other sources, as in `close_d20250509`."""
    ticker: str = ""
    fact: Fact | None = None
    text: str = ""
    short_name: str = ""
    """The tool's result calls it this, as in `close` or `n1`. Other results may use the same word."""
    part_of: str = ""
    """To cite the story or the event with this short name is to cite this fact too."""
    needs_a_date: bool = False
    """It is one of many past bars, which could match almost any price in a sentence that gives no time."""
    owner: str = ""
    """A figure that is no one company's, such as a median, belongs to these names."""
    label: str = ""
    """The label, day, origin and quotation describe a text to a reader. A fact describes itself."""
    day: date | None = None
    origin: str | None = None
    quotation: str | None = None
    is_passage: bool = False


def dated(fact: Fact, ticker: str, *, short: bool = True, part_of: str = "") -> Source:
    """Return a fact as a source that is named for its day. With `short`, its plain id names it too."""
    day = f"{fact.period_end:%Y%m%d}"
    name = fact.id if day in fact.id else f"{fact.id}_d{day}"
    return Source(name, ticker, fact, short_name=fact.id if short else "", part_of=part_of)


def new_fact(
    key: str,
    label: str,
    value: float,
    unit: str,
    period: date | str,
    source: str = "",
    topic: Topic = "technical",
) -> Fact:
    """Return a fact for a figure that a tool gives in some other shape. It counts as known when its period ends."""
    return Fact(
        id=key,
        label=label,
        value=value,
        unit=unit,
        period=str(period),
        source=source,
        known_at=datetime.fromisoformat(str(period)[-10:]).replace(tzinfo=UTC),
        topic=topic,
    )


def labelled_number(name: str, label: str, value: float, ticker: str = "", when: str = "") -> Source:
    """Return a number whose unit is not known. It is a table of one cell, which a figure in any unit can match."""
    label, when = (one_line(words.replace("|", " "), 200) for words in (label, when))
    digits = f"{value:.10f}" if isinstance(value, float) else str(value)
    table = f"| | {when or 'value'} |\n| {label} | {digits} |"
    shown = digits.rstrip("0").rstrip(".") if "." in digits else digits
    quotation = ", ".join(filter(None, [f"{label}: {shown}", when]))
    return Source(name, ticker, text=table, label=label, quotation=quotation)
