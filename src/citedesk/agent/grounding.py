"""This module holds an answer to its own conversation's tool results."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from citedesk.checker import Checker, Item
from citedesk.checker.citations import reference
from citedesk.documents.stored import PASSAGE_ID
from citedesk.records.claims import CheckResult
from citedesk.records.documents import Passage
from citedesk.records.evidence import Fact
from citedesk.text.formatting import one_line
from citedesk.text.language import sentences
from citedesk.tools.registry import Json

_CHECKING_TOOL = "check_claims"
"""Its result repeats the model's own figures, so it is no source for them."""
_SEARCH_TOOL = "search"
"""Its result repeats the model's own query, which is no source either."""
_TOOL_CALL = re.compile(
    r"</?(?:tool_call|function|invoke)|\[TOOL_CALLS\]|\A\W{0,12}(?:json)?\W*\{.*\"(?:arguments|parameters)\"\s*:",
    re.S,
)


def checker_for(results: Sequence[tuple[str, Json]], said: Sequence[str]) -> Checker:
    """Return a checker whose sources are the tool results and the person's own messages."""
    items = [Item("your message", text) for text in said]
    for name, data in results:
        if not name.endswith(_CHECKING_TOOL):
            sources: list[Item] = []
            given = {
                key: value for key, value in data.items() if key != "query" or not name.endswith(_SEARCH_TOOL)
            }
            items += [Item(name, "\n\n".join(_as_text(given, "", sources))), *sources]
    return _AnswerChecker(items)


class _AnswerChecker(Checker):
    """An answer need not cite anything, but a passage that it does cite must have come up in the conversation."""

    def __init__(self, items: list[Item]) -> None:
        super().__init__(items, by_id=False)
        self._passage_ids = {
            found[0] for item in items for found in PASSAGE_ID.finditer(f"{item.id} {item.text}")
        }

    def check(self, text: str, cites: Collection[str] | None = None) -> CheckResult:
        unknown = (found for found in PASSAGE_ID.finditer(text) if found[0] not in self._passage_ids)
        invented = [reference(text, *found.span(), None) for found in unknown]
        return CheckResult(claims=[*super().check(text, cites).claims, *invented])


def faults_in(answer: str, checker: Checker | None) -> list[str]:
    """Return a sentence for each reason that the answer cannot be shown."""
    if not answer.strip():
        return ["The answer is empty."]
    if _TOOL_CALL.search(answer):
        return ["That is a tool call written as text. Call the tool properly, or answer in words."]
    claims = checker.check(answer).claims if checker else []
    return [f"{claim.text!r}: {claim.reason}." for claim in claims if claim.verdict != "supported"]


class SentenceValve:
    """The valve lets a streamed answer out a sentence at a time, and shuts at the first that fails the check."""

    def __init__(self, show: Callable[[str], None], checker: Callable[[], Checker | None]) -> None:
        self._show, self._checker = show, checker
        self._text = self.shown = ""

    def restart(self) -> None:
        """Begin a new answer, on a new line if any of the last one was shown."""
        if self.shown:
            self._show("\n")
        self._text = self.shown = ""

    def feed(self, piece: str) -> None:
        """Take the next piece, and show the sentences that are now complete if they pass."""
        self._text += piece
        whole = self._text[: max((start for start, _ in sentences(self._text)), default=0)]
        if len(whole) > len(self.shown) and not faults_in(whole, self._checker()):
            self.finish(whole)

    def finish(self, answer: str) -> None:
        """Show whatever has not yet been shown of an answer that has passed."""
        if not answer.startswith(self.shown):
            self.restart()
        self._show(answer[len(self.shown) :])
        self.shown = answer


def _as_source(value: Json) -> Item | None:
    """Return a fact or a passage as a source of its own, so that one table's scale is never applied to another."""
    with suppress(ValidationError):
        fact = Fact.model_validate(value)
        return Item(fact.id, fact=fact)
    with suppress(ValidationError):
        passage = Passage.model_validate(value)
        origin = f"{passage.document}, page {passage.page}." if passage.page else passage.document
        return Item(passage.id, f"{Item.of(passage).text}\n\n{origin}")
    return None


def _as_text(value: Any, name: str, sources: list[Item]) -> Iterator[str]:
    """Yield strings as prose, and numbers as table rows labelled by their key. Facts and passages go to `sources`."""
    if isinstance(value, list):
        for item in value:
            yield from _as_text(item, name, sources)
    elif isinstance(value, dict):
        if own_source := _as_source(value):
            sources.append(own_source)
            return
        day = f" on {value['day']}" if "day" in value else ""
        for key, item in value.items():
            yield from _as_text(item, key + day, sources)
    elif isinstance(value, str):
        yield value
    elif isinstance(value, int | float) and not isinstance(value, bool):
        label = one_line(name.replace("_", " ").replace("|", " ").replace("pct", "%"))
        number = f"{value:.10f}" if isinstance(value, float) else str(value)
        yield f"| | value |\n| {label} | {number} |"
