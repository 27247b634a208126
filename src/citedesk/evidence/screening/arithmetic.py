"""This module works out a screen's formulas. Unlike a writer's, they may have any number in them.

A typed number is in the unit of what it stands beside: 10 is 10% beside a percentage, but not beside a plain ratio.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from citedesk.checker.formulas import quantities
from citedesk.checker.formulas.evaluation import SUMMARIES
from citedesk.checker.formulas.quantities import COUNTED, PER_SHARE, PURE, Quantity, Role, quantity_of
from citedesk.checker.formulas.syntax import Call, Constant, FormulaError, Name, Node, Product, Sum, write
from citedesk.evidence.gaps import WITHHELD_BECAUSE
from citedesk.evidence.screening.stock_facts import Lack
from citedesk.records.evidence import Fact
from citedesk.text.formatting import HUNDREDTHS, whole_currency

Value = Quantity | float
"""A float is a typed number, which has no unit yet."""
_PERCENTAGES = ("%", "pp")


class NoValue(Exception):
    """A formula has no value for this stock, though it is sound."""

    def __init__(self, *lacks: Lack) -> None:
        self.lacks = lacks


class Arithmetic:
    """This works out formulas over one stock's facts."""

    def __init__(
        self,
        fact: Callable[[str], Fact],
        quoted_in: str,
        currency: str,
        rate: Callable[[str, str], float | None],
    ) -> None:
        """The stock is `quoted_in` one currency, and typed amounts are in `currency`. `rate` converts between two."""
        self._fact, self._quoted_in, self._currency, self._rate = fact, quoted_in, currency, rate

    def value(self, node: Node) -> Value:
        """Return a node's value. Unlike units raise `FormulaError`, and a division that has no meaning `NoValue`."""
        match node:
            case Constant(number):
                return number
            case Name(key):
                return self._quantity(self._fact(key))
            case Sum():
                return self._sum(node)
            case Product():
                return self._product(node)
        return self._call(node)

    def as_typed(self, value: Value, node: Node) -> float:
        """Return the number that a person would type for a node's value. Money is in the screen's currency."""
        if not isinstance(value, Quantity):
            return value
        return value.value * self._scale(value, node) if value.value else 0.0

    def comparable(self, left: Node, right: Node) -> tuple[float, float]:
        """Return the two sides of a comparison on one scale."""
        one, other = self.value(left), self.value(right)
        if isinstance(one, Quantity) and isinstance(other, Quantity):
            if _are_on_one_scale(one, other):
                return one.value, other.value
        elif 0 in (one, other):  # zero is zero in any currency
            return _bare(one), _bare(other)
        return self.as_typed(one, left), self.as_typed(other, right)

    def _quantity(self, fact: Fact) -> Quantity:
        quantity = quantity_of(fact)
        if quantity.dimensions.money and not fact.unit:  # the MACD, which is in the price's unit
            quantity = quantity_of(fact.model_copy(update={"unit": self._quoted_in}))
        return replace(quantity, hundreds=0) if quantity.dimensions.money else quantity

    def _scale(self, quantity: Quantity, node: Node) -> float:
        """Return the typed number that stands for a quantity of 1."""
        if quantity.dimensions == PURE:
            return float(100**quantity.hundreds)
        if not quantity.dimensions.money:
            return 1.0
        is_quoted = quantity.role == Role.PRICE or quantity.currency in HUNDREDTHS
        source, whole = whole_currency(quantity.currency)[0], whole_currency(self._currency)[0]
        # Where prices are in pence, totals and earnings are still in pounds.
        rate = self._rate(source, self._currency if is_quoted and quantity.dimensions == PER_SHARE else whole)
        if rate is None:
            raise NoValue(Lack(write(node), f"It is in {source}, and no recent rate to {whole} is known."))
        return float(rate**quantity.dimensions.money)

    def _alike(self, values: list[Value], node: Node) -> list[Quantity]:
        """Return values that are to be added or ranked, all in one unit. At least one is a quantity."""
        given = [value for value in values if isinstance(value, Quantity)]
        _require_one_currency(given, node)
        model = max(given, key=lambda quantity: quantity.hundreds)
        alike = []
        for value in values:
            if not isinstance(value, Quantity) or not _are_on_one_scale(value, model):
                typed = self.as_typed(value, node)
                value = replace(model, value=typed / self._scale(model, node) if typed else 0.0)
            alike.append(replace(value, hundreds=model.hundreds))
        return alike

    def _sum(self, node: Sum, *, is_factor: bool = False) -> Value:
        values = [self.value(term) for term in (*node.added, *node.subtracted)]
        given, count = [value for value in values if isinstance(value, Quantity)], len(node.added)
        if not given:
            return sum(map(_bare, values[:count])) - sum(map(_bare, values[count:]))
        if is_factor and 1 in values and all(quantity.style in _PERCENTAGES for quantity in given):
            whole = sum(map(_bare, values[:count])) - sum(map(_bare, values[count:]))
            return Quantity(whole, style="x", is_growth=True)  # as in revenue * (1 + revenue_growth)
        terms = self._alike(values, node)
        if not count:
            return replace(terms[0], value=-terms[0].value)
        total = reduce(quantities.subtract, terms[count:], reduce(quantities.add, terms[:count]))
        if len(given) == 1:  # `a / b - 1` is a percentage, and not a difference of two
            return replace(given[0], value=total.value)
        return total

    def _product(self, node: Product) -> Value:
        above, below = ([self._factor(factor) for factor in side] for side in (node.above, node.below))
        given = [value for value in (*above, *below) if isinstance(value, Quantity)]
        _require_one_currency(given, node)
        tops = [value for value in above if isinstance(value, Quantity)]
        result = reduce(quantities.multiply, tops) if tops else Quantity(1.0)
        for factor, bottom in zip(node.below, below, strict=True):
            if isinstance(bottom, Quantity):
                both_differences = result.is_difference and bottom.is_difference
                if bottom.value == 0 or (bottom.value < 0 and not both_differences):
                    raise NoValue(
                        Lack(write(node), f"It divides by {write(factor)}, which is not above zero.")
                    )
                is_yield = not tops and bottom.style == "x"
                result = quantities.divide(result, bottom)
                result = replace(result, style="%") if is_yield else result
            elif bottom == 0:
                raise FormulaError(f"{write(node)} divides by zero.")
        for number in (value for value in above if not isinstance(value, Quantity)):
            if number == 100 and result.style == "%" and result.hundreds == 0:
                result = replace(result, hundreds=1)
            else:
                result = replace(result, value=result.value * number)
        for number in (value for value in below if not isinstance(value, Quantity)):
            if number == 100 and result.hundreds > 0:
                result = replace(result, hundreds=result.hundreds - 1)
            else:
                result = replace(result, value=result.value / number)
        if math.isinf(result.value):
            raise NoValue(Lack(write(node), "The result is too large to be a figure."))
        return result if given else result.value

    def _factor(self, node: Node) -> Value:
        return self._sum(node, is_factor=True) if isinstance(node, Sum) else self.value(node)

    def _call(self, node: Call) -> Value:
        function, values = node.function, [self.value(argument) for argument in node.arguments]
        if function == "cagr":
            raise FormulaError("A screen has only the latest facts, so it has no cagr. Use revenue_growth.")
        if function in SUMMARIES:
            if len(values) < 2:
                raise FormulaError(f"{function}(...) needs two or more things, with commas between them.")
            if not any(isinstance(value, Quantity) for value in values):
                return SUMMARIES[function](list(map(_bare, values)))
            alike = self._alike(values, node)
            return replace(reduce(quantities.add, alike), value=SUMMARIES[function](list(map(_bare, alike))))
        if len(values) != 1:
            raise FormulaError(f"{function}(...) takes one thing, as in {function}(debt / equity).")
        (value,) = values
        if function == "abs":
            return replace(value, value=abs(value.value)) if isinstance(value, Quantity) else abs(value)
        ratio = value if isinstance(value, Quantity) else Quantity(value)
        if ratio.dimensions != PURE:
            raise FormulaError(f"{function}(...) needs a ratio, and was given {ratio.describe()}.")
        if function == "times":
            return replace(ratio, style="x", hundreds=0, is_growth=False)
        return replace(ratio, style="pp" if ratio.style == "pp" else "%", hundreds=1)


def shown(quantity: Quantity) -> tuple[float, str]:
    """Return the value and the unit that a column shows. Money stays in the stock's own currency."""
    if quantity.dimensions == PURE:
        is_percentage = quantity.style in _PERCENTAGES and quantity.hundreds == 1
        unit = quantity.style if is_percentage or quantity.style == "x" else ""
        return quantity.value * 100**quantity.hundreds, unit
    whole, worth = whole_currency(quantity.currency)
    if quantity.dimensions == PER_SHARE:
        return quantity.value / worth, quantity.currency
    counted = next((unit for unit, dimensions in COUNTED.items() if dimensions == quantity.dimensions), "")
    return quantity.value, whole if quantity.dimensions.money == 1 else counted


def _bare(value: Value) -> float:
    return value.value if isinstance(value, Quantity) else value


def _are_on_one_scale(one: Quantity, other: Quantity) -> bool:
    """Say whether two quantities compare by their values, and not as they are typed. Unlike units are refused.

    By custom a P/E of 15 is set against growth of 15%, so unlike kinds of pure number compare as they are typed.
    """
    if one.dimensions != other.dimensions:
        quantities.require_alike(one, other)
    if one.dimensions == PURE:
        both_percentages = one.style in _PERCENTAGES and other.style in _PERCENTAGES
        return both_percentages or (one.style, one.hundreds) == (other.style, other.hundreds)
    return not one.dimensions.money or whole_currency(one.currency)[0] == whole_currency(other.currency)[0]


def _require_one_currency(given: list[Quantity], node: Node) -> None:
    if len({whole_currency(quantity.currency)[0] for quantity in given if quantity.currency}) > 1:
        raise NoValue(Lack(write(node), str(WITHHELD_BECAUSE["unlike_currencies"])))
