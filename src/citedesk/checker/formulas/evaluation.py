"""This module works out a formula's tree as a quantity, and decides what each constant in it means."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import reduce

from citedesk.checker.formulas import quantities
from citedesk.checker.formulas.quantities import DAYS, PURE, Quantity, Role, quantity_of
from citedesk.checker.formulas.syntax import Call, Constant, FormulaError, Name, Node, Product, Sum, write
from citedesk.records.evidence import Fact
from citedesk.text.formatting import whole_currency

SUMMARIES: dict[str, Callable[[Sequence[float]], float]] = {
    "min": min,
    "max": max,
    "mean": statistics.fmean,
    "median": statistics.median,
    "sum": sum,
}
_DAYS_A_YEAR = 365.25
_SHORTEST_COMPOUNDING_DAYS = 350


def evaluate(node: Node, facts: Mapping[str, Fact]) -> Quantity:
    """Return the quantity of a node that uses at least one fact. `facts` has every id in it."""
    match node:
        case Name(key):
            return quantity_of(facts[key])
        case Sum():
            return _sum(node, facts)
        case Product():
            return _product(node, facts)
        case Call():
            return _call(node, facts)
    raise FormulaError(f"{write(node)} is a typed number where a fact is needed. Use a fact's id.")


def _facts_among(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in nodes if not isinstance(node, Constant)]


def _constants_among(nodes: Sequence[Node]) -> list[float]:
    return [node.value for node in nodes if isinstance(node, Constant)]


def growth_operands(node: Node) -> tuple[Node, Node] | None:
    """Return `a` and `b` if the node is `a / b - 1` or `(a - b) / b`, with or without a factor of 100."""
    match node:
        case Sum((Product(above, (base,)),), (Constant(),)) if len(_facts_among(above)) == 1:
            if set(_constants_among(above)) <= {100}:
                return _facts_among(above)[0], base
        case Product(above, (base,)):
            match _facts_among(above):
                case [Sum((new,), (old,))] if base in (old, Call("abs", (old,))):
                    return new, old
    return None


def _sum(node: Sum, facts: Mapping[str, Fact]) -> Quantity:
    _require_like_periods(node, facts)
    added = [evaluate(term, facts) for term in _facts_among(node.added)]
    subtracted = [evaluate(term, facts) for term in _facts_among(node.subtracted)]
    if added:
        total = reduce(quantities.subtract, subtracted, reduce(quantities.add, added))
    else:
        total = reduce(quantities.add, subtracted)
        total = replace(total, value=-total.value)
    for constant in _constants_among(node.added):
        _require_ratio(node, total, constant)
        # `1 + growth` is a factor, and `1 - tax_rate` is the share that is left.
        total = Quantity(1 + total.value, style="x" if added else "%", is_growth=bool(added))
        total = replace(total, hundreds=int(constant == 100))
    for constant in _constants_among(node.subtracted):
        _require_ratio(node, total, constant)
        if constant == 1 and all(isinstance(term, Name | Constant) for term in node.added):
            raise FormulaError(
                f"{write(node)} takes a typed number from a fact. Subtract another fact instead."
            )
        total = Quantity(total.value - 1, style="%", is_growth=True, hundreds=int(constant == 100))
    return total


def _require_ratio(node: Sum, total: Quantity, constant: float) -> None:
    """Refuse a constant in a sum, unless it stands for the whole of a ratio: 1, or 100 beside a percentage."""
    terms = _facts_among(node.added + node.subtracted)
    is_ratio = total.style in ("%", "pp") or not any(isinstance(term, Name) for term in terms)
    is_whole = constant == 1 or (constant == 100 and total.hundreds == 1)
    if total.dimensions != PURE or not is_ratio or not is_whole:
        raise FormulaError(
            f"{write(node)} adds or subtracts a typed number. Only 1 can be, beside a ratio, as in a / b - 1."
        )


def _product(node: Product, facts: Mapping[str, Fact]) -> Quantity:
    _require_like_periods(node, facts)
    above = [evaluate(factor, facts) for factor in _facts_among(node.above)]
    result = reduce(quantities.multiply, above) if above else None
    for factor in _facts_among(node.below):
        bottom = evaluate(factor, facts)
        _require_base(factor, bottom, result)
        if result is None:
            result = quantities.divide(Quantity(1), bottom)
            result = replace(result, style="%") if bottom.style == "x" else result
        else:
            result = quantities.divide(result, bottom)
    assert result is not None  # a product of constants alone has been refused
    for constant in _constants_among(node.above):
        result = _times_constant(result, constant)
    for constant in _constants_among(node.below):
        result = _over_constant(result, constant)
    return replace(result, is_growth=True) if growth_operands(node) else result


def _require_base(node: Node, bottom: Quantity, top: Quantity | None) -> None:
    if bottom.value == 0:
        raise FormulaError(f"It divides by {write(node)}, which is zero. State the two figures instead.")
    # The reward and the risk of a short position are both negative differences.
    if bottom.value < 0 and not (top and top.is_difference and bottom.is_difference):
        raise FormulaError(
            f"It divides by {write(node)}, which is negative, and growth or a ratio from a negative base has no "
            "meaning. State the two figures, or their difference."
        )


def _times_constant(quantity: Quantity, constant: float) -> Quantity:
    """A factor of 100 only asks for a percentage, since code does that scaling. Other constants multiply."""
    if constant == 100:
        style = "%" if quantity.dimensions == PURE and quantity.style != "pp" else quantity.style
        return replace(quantity, style=style, hundreds=quantity.hundreds + 1)
    if constant == 365 and quantity.style == "x":  # as in receivables / revenue_ttm * 365
        return Quantity(quantity.value * constant, DAYS)
    return replace(quantity, value=quantity.value * constant)


def _over_constant(quantity: Quantity, constant: float) -> Quantity:
    """Dividing by 100 only turns a percentage into a fraction, or pence into pounds, so the value stays."""
    if constant == 100:
        if quantity.hundreds < 1:
            raise FormulaError("It divides by 100 something that is not a percentage. Leave the 100 out.")
        currency = whole_currency(quantity.currency)[0] if quantity.hundreds == 1 else quantity.currency
        return replace(quantity, currency=currency, hundreds=quantity.hundreds - 1)
    if constant == 365 and quantity.dimensions == DAYS:
        return Quantity(quantity.value / constant)
    return replace(quantity, value=quantity.value / constant)


def _call(node: Call, facts: Mapping[str, Fact]) -> Quantity:
    if node.function == "cagr":
        return _compound_growth(node, facts)
    arguments = [evaluate(argument, facts) for argument in node.arguments]
    if node.function in SUMMARIES:
        if len(arguments) < 2:
            raise FormulaError(f"{node.function}(...) needs two or more facts, with commas between them.")
        value = SUMMARIES[node.function]([argument.value for argument in arguments])
        return replace(reduce(quantities.add, arguments), value=value)
    if len(arguments) != 1:
        raise FormulaError(f"{node.function}(...) takes one thing, as in {node.function}(debt / equity).")
    (argument,) = arguments
    if node.function == "abs":
        return replace(argument, value=abs(argument.value))
    if argument.dimensions != PURE:
        raise FormulaError(f"{node.function}(...) needs a ratio, and was given {argument.describe()}.")
    if node.function == "times":
        return replace(argument, style="x", is_growth=False)
    return replace(argument, style="pp" if argument.style == "pp" else "%")


def _compound_growth(node: Call, facts: Mapping[str, Fact]) -> Quantity:
    """Return the growth a year. The facts' own dates give the years, so that the writer cannot choose them."""
    match node.arguments:
        case (Name() as one, Name() as other) | (Name() as one, Name() as other, Constant()):
            older, newer = sorted((one, other), key=lambda name: facts[name.id].period_end)
        case _:
            raise FormulaError("Write cagr(newer, older) with two facts' ids. Their dates give the years.")
    days = (facts[newer.id].period_end - facts[older.id].period_end).days
    if days < _SHORTEST_COMPOUNDING_DAYS:
        raise FormulaError("cagr(...) needs facts that are a year or more apart. Write newer / older - 1.")
    years = round(4 * days / _DAYS_A_YEAR) / 4  # a fiscal year of 52 or 53 weeks counts as one year
    if abs(years - days / _DAYS_A_YEAR) > 0.03:
        years = days / _DAYS_A_YEAR
    if _constants_among(node.arguments) not in ([], [years]):
        raise FormulaError(f"The facts are {years:.3g} years apart. Write cagr({newer.id}, {older.id}).")
    _require_like_lengths(facts[newer.id], facts[older.id])
    new, old = evaluate(newer, facts), evaluate(older, facts)
    quantities.require_alike(new, old)
    if min(new.value, old.value) <= 0:
        raise FormulaError("Compound growth needs two figures above zero. State the two figures instead.")
    return Quantity((new.value / old.value) ** (1 / years) - 1, style="%", is_growth=True)


def _require_like_periods(node: Node, facts: Mapping[str, Fact]) -> None:
    match growth_operands(node):
        case (Name(new), Name(old)):
            _require_like_lengths(facts[new], facts[old])


def _require_like_lengths(new: Fact, old: Fact) -> None:
    """Refuse growth between amounts earned over unlike lengths of time, such as a quarter and a year."""
    lengths = []
    for fact in (new, old):
        quantity = quantity_of(fact)
        if not quantity.currency or quantity.role != Role.FLOW or "/" not in fact.period:
            return
        lengths.append((fact.period_end - date.fromisoformat(fact.period.partition("/")[0])).days + 1)
    if max(lengths) > 1.45 * min(lengths):  # a quarter of 17 weeks may follow one of 12
        raise FormulaError(
            f"{new.id} covers {lengths[0]} days and {old.id} covers {lengths[1]}, so the change between them is not "
            "growth. Compare a quarter with a quarter, or a year with a year."
        )
