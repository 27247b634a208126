"""This module turns a formula and its facts into a calculation."""

import difflib
import math
from collections.abc import Mapping

from citedesk.catalog import CATALOG
from citedesk.checker.formulas import inventions
from citedesk.checker.formulas.evaluation import evaluate, growth_operands
from citedesk.checker.formulas.quantities import COUNTED, PER_SHARE, PURE, TOTAL, Quantity, quantity_of
from citedesk.checker.formulas.syntax import (
    Call,
    Constant,
    FormulaError,
    Node,
    Product,
    Sum,
    ids_in,
    parse,
    walk,
    write,
)
from citedesk.records.claims import Calculation
from citedesk.records.evidence import Fact
from citedesk.text.formatting import whole_currency


def calculate(formula: str, facts: Mapping[str, Fact]) -> Calculation:
    """Work out a formula over facts that are given by their ids, or raise a `FormulaError` that says why not."""
    tree = parse(formula)
    inventions.require_plain_constants(tree)
    used = {key: _fact(key, facts) for key in ids_in(tree)}
    result = evaluate(tree, used)
    if result.dimensions != PURE and result.hundreds > 0 and _multiplies_by_100(tree):
        raise FormulaError(
            f"It multiplies {result.describe()} by 100. Leave the 100 out: code sets the scale."
        )
    value, unit = _in_its_unit(result)
    if not math.isfinite(value):
        raise FormulaError("The result is too large to be a figure. Check the facts that it uses.")
    inventions.require_dependence(tree, {key: quantity_of(fact).value for key, fact in used.items()})
    return Calculation(
        formula=write(tree), value=float(f"{value:.13g}") + 0.0, unit=unit, operands=list(used)
    )


def operands_of(formula: str) -> list[str]:
    """Return the ids that a formula names, or raise a `FormulaError` if it cannot be read."""
    return ids_in(parse(formula))


def _fact(key: str, facts: Mapping[str, Fact]) -> Fact:
    if key not in facts:
        raise FormulaError(f"No fact has the id {key}. {_fix_for(key, list(facts))}")
    if not math.isfinite(facts[key].value):
        raise FormulaError(f"{key} has no finite value. Use another fact.")
    return facts[key]


def _fix_for(key: str, known: list[str]) -> str:
    if key.rpartition(".")[2] in CATALOG:
        return "That figure is missing, has no meaning for this stock, or was not given to you. Use another."
    near = difflib.get_close_matches(key, known, n=4) or [name for name in known if key in name][:4]
    return f"The nearest are {', '.join(near)}." if near else "Use the id of a fact that you were given."


def _multiplies_by_100(tree: Node) -> bool:
    return any(isinstance(node, Product) and Constant(100) in node.above for node in walk(tree))


def _in_its_unit(result: Quantity) -> tuple[float, str]:
    """Return the value and the unit as a fact would have them. A price in pence stays in pence."""
    if result.dimensions == PURE:
        return result.value * (100 if result.style in ("%", "pp") else 1), result.style
    currency, worth = whole_currency(result.currency)
    if result.dimensions == PER_SHARE:
        return result.value / worth, result.currency
    if result.dimensions == TOTAL:
        return result.value, currency
    for unit, dimensions in COUNTED.items():
        if result.dimensions == dimensions:
            return result.value, unit
    if result.dimensions.shares and not result.dimensions.money:
        raise FormulaError(
            "It sets an amount per share against a total. Use market_cap with totals, and close with EPS."
        )
    raise FormulaError(
        "The result has no meaningful unit, as when money is multiplied by money. Check each fact's unit."
    )


def is_change(calculation: Calculation) -> bool:
    """Say whether the formula is a difference or a growth rate, whose sign "rose" or "below" must then match."""
    return _is_change(parse(calculation.formula))


def _is_change(node: Node) -> bool:
    match node:
        case Call("percent", (inner,)):
            return _is_change(inner)
        case Product((inner, Constant()) | (Constant(), inner), ()):
            return _is_change(inner)
        case Call("cagr", _):
            return True
        case Sum((first,), (_,)):
            # `1 - close / high_52w` is a distance with no direction, and `close - 2 * atr_14` is a level.
            return not isinstance(first, Constant) and not inventions.has_factor(node)
    return growth_operands(node) is not None
