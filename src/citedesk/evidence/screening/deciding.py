"""This module says whether one stock meets a condition: yes, no, or not known for want of some facts."""

import operator
import unicodedata
from collections.abc import Callable, Mapping

from citedesk.checker.formulas.conditions import (
    AllOf,
    AnyOf,
    Comparison,
    Condition,
    Missing,
    Not,
    TextTest,
)
from citedesk.checker.formulas.quantities import Quantity
from citedesk.checker.formulas.syntax import Name, Node, ids_in
from citedesk.evidence.screening.arithmetic import Arithmetic, NoValue, shown
from citedesk.evidence.screening.stock_facts import Lack, StockFacts
from citedesk.evidence.screening.vocabulary import TEXT_FACTS
from citedesk.records.evidence import Fact
from citedesk.records.screen import ScreenCell
from citedesk.text.formatting import AT_LEAST, format_value, one_line

Lacks = tuple[Lack, ...]
_COMPARE: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_ANY_NUMBER_MORE = 1e9


class Judge:
    """This tests conditions and works out columns for one stock."""

    def __init__(
        self,
        stock: StockFacts,
        others: Mapping[str, StockFacts],
        currency: str,
        rate: Callable[[str, str], float | None],
    ) -> None:
        """`others` are the stocks that the formulas name, as in `MSFT.pe_ratio`."""
        self.stock, self._others, self._currency, self._rate = stock, others, currency, rate

    def decide(self, condition: Condition) -> bool | Lacks:
        """Return whether the stock meets the condition, or else what is lacking to say.

        One false part settles an `and`, and one true part an `or`, whatever the others lack.
        """
        match condition:
            case Not(part):
                verdict = self.decide(part)
                return not verdict if isinstance(verdict, bool) else verdict
            case AllOf(parts) | AnyOf(parts):
                settling = isinstance(condition, AnyOf)
                lacks: Lacks = ()
                for part in parts:
                    verdict = self.decide(part)
                    if verdict is settling:
                        return settling
                    if not isinstance(verdict, bool):
                        lacks += verdict
                return lacks or not settling
            case Missing(key):
                return isinstance(self._read(key), Lack)
            case TextTest(key, texts, partly):
                found = self._read(key)
                return (found,) if isinstance(found, Lack) else text_matches(str(found), texts, partly=partly)
        try:
            return self._compare(condition)
        except NoValue as error:
            return error.lacks

    def sort_key(self, node: Node) -> float | str | Lack:
        """Return what the stock is sorted by. Money is in the screen's currency."""
        if isinstance(node, Name) and node.id in TEXT_FACTS:
            text = self.stock.text(node.id)
            return text if isinstance(text, Lack) else folded(text)
        try:
            arithmetic = self._arithmetic(self._facts(node))
            return arithmetic.as_typed(arithmetic.value(node), node)
        except NoValue as error:
            return error.lacks[0]

    def cell(self, node: Node) -> ScreenCell | Lack:
        """Return the stock's value in a column."""
        if isinstance(node, Name) and "." not in node.id:
            found = self._read(node.id)
            if isinstance(found, Fact):
                described = found.model_dump(include={"value", "unit", "period", "source", "known_at"})
                return ScreenCell(**described, text=format_value(found.value, found.unit))
            return found if isinstance(found, Lack) else ScreenCell(value=found, text=one_line(found, 80))
        try:
            quantity = self._arithmetic(self._facts(node)).value(node)
        except NoValue as error:
            return error.lacks[0]
        assert isinstance(quantity, Quantity)  # a column names a fact
        value, unit = shown(quantity)
        return ScreenCell(value=_without_dust(value), unit=unit, text=format_value(value, unit))

    def _compare(self, comparison: Comparison) -> bool:
        facts = self._facts(comparison.left, comparison.right)
        verdict = self._holds(comparison, facts)
        for key, fact in facts.items():
            if fact.unit == AT_LEAST:
                more = fact.model_copy(update={"value": fact.value + _ANY_NUMBER_MORE})
                if self._holds(comparison, facts | {key: more}) != verdict:
                    raise NoValue(
                        Lack(key, "Its feed gave only the latest items, so the count is only a floor.")
                    )
        return verdict

    def _holds(self, comparison: Comparison, facts: Mapping[str, Fact]) -> bool:
        left, right = self._arithmetic(facts).comparable(comparison.left, comparison.right)
        return _COMPARE[comparison.operator](_without_dust(left), _without_dust(right))

    def _arithmetic(self, facts: Mapping[str, Fact]) -> Arithmetic:
        return Arithmetic(facts.__getitem__, self.stock.company.currency, self._currency, self._rate)

    def _facts(self, *nodes: Node) -> dict[str, Fact]:
        found = {key: self._read(key) for node in nodes for key in ids_in(node)}
        if lacks := [lack for lack in found.values() if isinstance(lack, Lack)]:
            raise NoValue(*lacks)
        return {key: fact for key, fact in found.items() if isinstance(fact, Fact)}

    def _read(self, key: str) -> Fact | str | Lack:
        symbol, _, name = key.rpartition(".")
        stock = self._others[symbol] if symbol else self.stock
        found = stock.text(name) if name in TEXT_FACTS else stock.fact(name)
        return found._replace(fact=key) if isinstance(found, Lack) else found


def folded(text: str) -> str:
    """Return a text as it is compared: without capitals, accents or extra spaces."""
    letters = unicodedata.normalize("NFKD", " ".join(text.split())).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def text_matches(found: str, texts: tuple[str, ...], *, partly: bool) -> bool:
    """Say whether a stock's text is one of these or, with `partly`, contains one."""
    own = folded(found)
    return any(folded(text) in own if partly else folded(text) == own for text in texts)


def _without_dust(value: float) -> float:
    """Round to the digits that a fact has, so that a change of scale cannot tip a comparison."""
    return float(f"{value:.13g}") + 0.0
