"""This module reads what a screen asks for, and checks its names and units before any stock is looked at."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from citedesk.catalog import MONEY
from citedesk.checker.formulas.conditions import (
    Comparison,
    Condition,
    Test,
    TextTest,
    ids_of,
    parse_condition,
    parse_measure,
    tests_in,
)
from citedesk.checker.formulas.quantities import PURE, TOTAL, Quantity
from citedesk.checker.formulas.syntax import FormulaError, Name, Node, ids_in, write
from citedesk.checker.formulas.typed import split_list
from citedesk.errors import CitedeskError
from citedesk.evidence.economy import macro_facts
from citedesk.evidence.screening.arithmetic import Arithmetic, NoValue, Value, shown
from citedesk.evidence.screening.vocabulary import TEXT, TEXT_FACTS, Vocabulary
from citedesk.market.asof import AsOf
from citedesk.records.screen import ScreenFact
from citedesk.text.formatting import HUNDREDTHS, is_currency, one_line

FORMULA_TOPIC = "formula"
_USUAL_COLUMNS = ("close", "market_cap", "pe_ratio", "revenue_growth", "return_20d")
_MOST_COLUMNS = 300
_SMALLEST_LIKELY_TOTAL = 100_000
_LARGEST_LIKELY_RATIO = 5


@dataclass(frozen=True)
class ScreenRequest:
    """This is what a user asks of a screen, apart from its stocks and its date."""

    condition: str | None = None
    sort: str | None = None
    descending: bool | None = None
    """By default, figures run from the largest, and texts from A."""
    columns: str | Sequence[str] = ()
    limit: int | None = None
    currency: str | None = None


@dataclass(frozen=True)
class Column:
    """A column is a fact or a formula, with its heading."""

    described: ScreenFact
    tree: Node


class Query:
    """A query is a condition, an order and columns that make sense. Any fault raises `CitedeskError`."""

    def __init__(self, request: ScreenRequest, view: AsOf) -> None:
        """The view says which economic series can be named."""
        condition, sort, columns = request.condition, request.sort, request.columns
        if request.limit is not None and request.limit < 1:
            raise CitedeskError("bad_option", "The limit must be 1 or more. Leave it out to get every match.")
        self.limit = request.limit
        self.currency = _checked_currency(request.currency) if request.currency else None
        self._vocabulary = vocabulary = Vocabulary(macro_facts(view.forgiving()))
        self._units = Arithmetic(vocabulary.stand_in, "USD", "USD", lambda source, target: 1.0)
        self.advice: list[str] = []
        """These are remarks on numbers that may not mean what their writer thinks."""
        self.text = (condition or "").strip() or None
        self.condition: Condition | None = None
        self.tests: list[Test] = []
        if self.text:
            with refusing("the condition"):
                self.condition = parse_condition(self.text)
                self.tests = list(tests_in(self.condition))
                for test in self.tests:
                    self._check(test)
        self.sort = self._column(sort, "the sort") if sort and sort.strip() else None
        by_figure = self.sort is not None and self.sort.described.unit != TEXT
        self.descending = by_figure if request.descending is None else request.descending
        self.columns = self._columns(split_list(columns) if isinstance(columns, str) else columns)

    def _columns(self, asked: Sequence[str]) -> list[Column]:
        """Return the facts of the condition and the order, and then the columns that were asked for."""
        if len(asked) > _MOST_COLUMNS:
            raise CitedeskError("bad_formula", f"A screen can have {_MOST_COLUMNS} columns. Ask for fewer.")
        used = [key for test in self.tests for key in ids_of(test)]
        used += ids_in(self.sort.tree) if self.sort else []
        columns = [self._column(key, "the condition") for key in used if "." not in key]
        columns += [self.sort] if self.sort else []
        columns += [self._column(text, f"the column {one_line(text, 40)}") for text in asked]
        distinct = {column.described.id: column for column in columns}
        own = [column for key, column in distinct.items() if key not in ("ticker", "name")]
        if asked or any(column.described.unit != TEXT for column in own):
            return own
        return own + [self._column(key, "the columns") for key in _USUAL_COLUMNS]

    def _column(self, text: str, place: str) -> Column:
        with refusing(place):
            tree = parse_measure(text)
            if isinstance(tree, Name) and "." not in tree.id:
                return Column(self._vocabulary.describe(tree.id), tree)
            quantity, formula = self._stand_in(tree), " ".join(text.split())
        unit = shown(quantity)[1] if isinstance(quantity, Quantity) else ""
        unit = MONEY if is_currency(unit) else unit
        return Column(ScreenFact(id=formula, name=formula, unit=unit, topic=FORMULA_TOPIC), tree)

    def _stand_in(self, tree: Node) -> Value:
        try:
            return self._units.value(tree)
        except NoValue as error:  # facts that stand in have no value, so the typed numbers are at fault
            raise FormulaError(error.lacks[0].reason) from None

    def _check(self, test: Test) -> None:
        if not isinstance(test, Comparison):
            unit = self._vocabulary.describe(test.id).unit
            if isinstance(test, TextTest) and unit != TEXT:
                raise FormulaError(f"{test.id} is a number. The texts are {', '.join(TEXT_FACTS)}.")
            return
        left, right = self._stand_in(test.left), self._stand_in(test.right)
        if not ids_in(test.right):
            self._check_typed(test.left, left, right)
        elif not ids_in(test.left):
            self._check_typed(test.right, right, left)
        with suppress(NoValue):
            self._units.comparable(test.left, test.right)

    def _check_typed(self, node: Node, measured: Value, typed: Value) -> None:
        """Refuse a percentage beside something that is not one, and remark on a number at an unlikely scale."""
        assert isinstance(measured, Quantity)  # the node names a fact
        name, is_percentage = write(node), measured.style in ("%", "pp")
        if isinstance(typed, Quantity):
            if not is_percentage:
                raise FormulaError(f"{name} is {measured.describe()}, not a percentage. Leave out the %.")
        elif measured.dimensions == TOTAL and 0 < abs(typed) < _SMALLEST_LIKELY_TOTAL:
            self.advice.append(
                f"{name} is in whole units of money, not in millions or billions. "
                f"For those, write {typed:g}M or {typed:g}B."
            )
        elif measured.dimensions == PURE and is_percentage:
            if measured.hundreds == 1 and 0 < abs(typed) < 1:
                self.advice.append(
                    f"{name} is in percent, so {typed:g} means {typed:g}%. For {100 * typed:g}%, write {100 * typed:g}."
                )
            elif (
                measured.hundreds == 0
                and abs(typed) >= _LARGEST_LIKELY_RATIO
                and not _may_be_a_multiple(node)
            ):
                self.advice.append(
                    f"{name} is a plain ratio, so {typed:g} means {100 * typed:g}%. For a percentage, write {typed:g}%."
                )


def _may_be_a_multiple(node: Node) -> bool:
    """A fact that stands in has no period, so a balance over a flow cannot be told from a share."""
    return any(key in ("debt", "net_debt", "cash", "assets", "liabilities") for key in ids_in(node)[:1])


@contextmanager
def refusing(place: str) -> Iterator[None]:
    """Turn a formula's fault into the error that callers see, which says where it is."""
    try:
        yield
    except FormulaError as error:
        raise CitedeskError("bad_formula", f"In {place}: {error}") from None


def _checked_currency(currency: str) -> str:
    if not (len(currency) == 3 and currency.isascii() and currency.isalpha()):
        raise CitedeskError(
            "bad_option", f"{currency[:20]!r} is not a currency. Give a code such as USD or EUR."
        )
    return currency if currency in HUNDREDTHS else currency.upper()
