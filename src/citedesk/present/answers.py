"""This module shows a chat answer with its sources, for the terminal and for the app."""

from collections.abc import Iterator

from citedesk.records.answers import AnswerSource, CheckedAnswer
from citedesk.records.lines import Chat
from citedesk.text.formatting import one_line

_NO_FIGURES = ("citation", "statement", "date")
_MOST_SOURCES, _MOST_UNCHECKED, _LONGEST_LABEL, _LONGEST_SENTENCE = 10, 3, 60, 100


def linked_pieces(answer: CheckedAnswer) -> Iterator[tuple[str, int | None]]:
    """Split an answer at its figures and citations. Each comes with the place of its source, counted from 1."""
    places = {source.id: place for place, source in enumerate(answer.sources, 1)}
    position = 0
    for claim in answer.claims:
        if claim.source in places and claim.start >= position and claim.kind != "statement":
            yield answer.text[position : claim.start], None
            yield answer.text[claim.start : claim.end], places[claim.source]
            position = claim.end
    yield answer.text[position:], None


def lines_under(chat: Chat) -> Iterator[str]:
    """Yield the lines that follow an answer in a terminal: its sources, and what was and was not checked."""
    if not chat.figures_checked:
        return
    if chat.sources:
        yield "The figures match these sources:"
    for source in chat.sources[:_MOST_SOURCES]:
        figures = dict.fromkeys(
            c.text for c in chat.claims if c.source == source.id and c.kind not in _NO_FIGURES
        )
        yield f"  {one_line(', '.join(figures) or source.value or 'cited', _LONGEST_LABEL)}: {_described(source)}"
    yield from _the_rest(len(chat.sources) - _MOST_SOURCES)
    if chat.unchecked:
        yield "Nothing checked these sentences:"
    yield from (f"  {one_line(text, _LONGEST_SENTENCE)}" for text in chat.unchecked[:_MOST_UNCHECKED])
    yield from _the_rest(len(chat.unchecked) - _MOST_UNCHECKED)
    yield (
        f"A second opinion from {chat.verifier} found no fault."
        if chat.verifier
        else "No verifier read the wording."
    )


def _the_rest(count: int) -> list[str]:
    return [f"  and {count} more, which --json lists"] if count > 0 else []


def _described(source: AnswerSource) -> str:
    if source.personal:
        return "your message"
    call = f"{source.tool} (call {source.call})" if source.tool else None
    label = one_line(source.label, _LONGEST_LABEL)
    return one_line(" · ".join(filter(None, (label, source.company, source.period, source.passage_id, call))))
