"""This module turns the numbers that a person gives, such as their cost, into facts that a formula can use."""

import re
from collections.abc import Iterator, Mapping
from datetime import date

from citedesk.agent.sources.source import new_fact
from citedesk.checker.formulas import FORMULA
from citedesk.records.evidence import Fact
from citedesk.text.figures import DOLLARS, MONEY
from citedesk.text.mentions import Mention
from citedesk.text.reader import read

_MOST_IN_A_MESSAGE = 20
_SHARES = ("share", "shares", "acciones")
_NAMES_A_PRICE = frozenset("at price cost basis each share entry precio a".split())
_LITERAL = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?![\w.])")
_USUAL_CONSTANTS = (1, 2, 4, 12, 100)


def facts_given(message: str, today: date) -> Iterator[Fact]:
    """Yield each amount and each count of shares in a message. Its id has its value, as `your_250` does."""
    mentions = [mention for passage in read(message) for mention in passage.mentions]
    for mention in mentions[:_MOST_IN_A_MESSAGE]:
        if described := _label_and_unit(mention):
            label, unit = described
            yield new_fact(
                _id_of(mention.figure.value), label, mention.figure.value, unit, today, "your message"
            )


def with_their_ids(draft: str, given: Mapping[str, Fact]) -> str:
    """Return the draft with each of the person's numbers inside a formula replaced by its id."""

    def in_formula(formula: re.Match[str]) -> str:
        def in_place_of(literal: re.Match[str]) -> str:
            value = float(literal[0])
            is_a_constant = value in _USUAL_CONSTANTS and "/" in formula[0]  # as in `100 * (a / b - 1)`
            return _id_of(value) if _id_of(value) in given and not is_a_constant else literal[0]

        return _LITERAL.sub(in_place_of, formula[0])

    return FORMULA.sub(in_formula, draft) if given else draft


def _label_and_unit(mention: Mention) -> tuple[str, str] | None:
    figure = mention.figure
    if figure.slot or not figure.value:
        return None
    if figure.unit in MONEY:
        is_a_price = figure.scale == 1 and not _NAMES_A_PRICE.isdisjoint(
            [*mention.before[:3], *mention.after[:2]]
        )
        return "Your price" if is_a_price else "Your amount", "USD" if figure.unit == DOLLARS else figure.unit
    return ("Your shares", "shares") if not figure.unit and mention.noun in _SHARES else None


def _id_of(value: float) -> str:
    return "your_" + f"{value:.4f}".rstrip("0").rstrip(".").replace(".", "_")
