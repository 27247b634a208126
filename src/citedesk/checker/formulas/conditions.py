"""This module reads a condition into a tree. The sides of its comparisons are formulas, which `syntax` reads."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from citedesk.checker.formulas.syntax import (
    DEEPEST,
    FormulaError,
    Name,
    Node,
    Unreadable,
    expression_of,
    ids_in,
    tree_of,
    write,
)
from citedesk.checker.formulas.typed import respelt

MOST_TESTS = 40
_OPERATORS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_HOW = (
    "Compare facts with < <= > >= == or !=, and join the comparisons with and, or and not, as in: "
    '10 < pe_ratio < 20 and sector == "Technology". A text goes in quotes, and a number has a decimal point.'
)


@dataclass(frozen=True)
class Comparison:
    """This sets one formula against another."""

    left: Node
    operator: str
    right: Node


@dataclass(frozen=True)
class TextTest:
    """This asks whether a text fact is one of some texts or, with `partly`, whether it contains one."""

    id: str
    texts: tuple[str, ...]
    partly: bool = False


@dataclass(frozen=True)
class Missing:
    """This asks whether a stock lacks a fact."""

    id: str


@dataclass(frozen=True)
class Not:
    """This turns true into false and false into true."""

    part: "Condition"


@dataclass(frozen=True)
class AllOf:
    """This joins conditions with `and`."""

    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class AnyOf:
    """This joins conditions with `or`."""

    parts: tuple["Condition", ...]


Test = Comparison | TextTest | Missing
Condition = Test | Not | AllOf | AnyOf


def parse_condition(text: str) -> Condition:
    """Return a condition's tree, or raise a `FormulaError`."""
    try:
        condition = _condition(expression_of(respelt(text)), 1)
    except Unreadable:
        raise FormulaError(f"This cannot be read as a condition. {_HOW}") from None
    if len(list(tests_in(condition))) > MOST_TESTS:
        raise FormulaError(f"A condition can have {MOST_TESTS} comparisons. Use fewer.")
    return condition


def parse_measure(text: str) -> Node:
    """Return the tree of a formula to sort by or to show, whose numbers are typed as a condition's are."""
    if re.search(r"[ :](?:asc|desc)(?:ending)?\s*$", text, re.I):
        raise FormulaError("Leave out the order, and give it with --ascending or --descending.")
    try:
        tree = tree_of(expression_of(respelt(text)))
    except Unreadable:
        raise FormulaError(
            "This cannot be read as a formula. Write a fact's id, or ids with + - * /, as in close / high_52w."
        ) from None
    if not ids_in(tree):
        raise FormulaError("It names no fact. Write one such as market_cap.")
    return tree


def tests_in(condition: Condition) -> Iterator[Test]:
    """Yield the tests that a condition joins, in the order in which they were written."""
    match condition:
        case Not(part):
            yield from tests_in(part)
        case AllOf(parts) | AnyOf(parts):
            for part in parts:
                yield from tests_in(part)
        case _:
            yield condition


def ids_of(test: Test) -> list[str]:
    """Return the ids of the facts that a test reads."""
    return [*ids_in(test.left), *ids_in(test.right)] if isinstance(test, Comparison) else [test.id]


def _condition(expression: ast.expr, depth: int) -> Condition:
    if depth > DEEPEST:
        raise FormulaError(f"A condition can be nested {DEEPEST} deep. Write it with fewer brackets.")
    match expression:
        case ast.BoolOp(op=operator, values=values):
            parts = tuple(_condition(value, depth + 1) for value in values)
            return AllOf(parts) if isinstance(operator, ast.And) else AnyOf(parts)
        case ast.Tuple(elts=[ast.Compare(), *_, ast.Compare()]):
            raise FormulaError("Join the comparisons with `and` or `or`, in place of commas.")
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return Not(_condition(operand, depth + 1))
        case ast.Compare(left=first, ops=operators, comparators=others):
            links = tuple(map(_link, [first, *others], operators, others))
            return links[0] if len(links) == 1 else AllOf(links)
        case ast.Call(func=ast.Name(id=name), args=[fact], keywords=[]) if name.lower() == "missing":
            return Missing(_id_of(fact))
    formula = write(tree_of(expression))
    raise FormulaError(f"{formula} is not compared with anything. Write something like {formula} > 0.")


def _link(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Condition:
    """Return one comparison of a chain such as `10 < pe_ratio < 20`."""
    if isinstance(operator, ast.In | ast.NotIn):
        if _is_text(left):
            test = TextTest(_id_of(right), (_text_of(left),), partly=True)
        else:
            choices = right.elts if isinstance(right, ast.Tuple | ast.List) else [right]
            test = TextTest(_id_of(left), tuple(map(_text_of, choices)))
        return test if isinstance(operator, ast.In) else Not(test)
    if _is_text(left) or _is_text(right):
        if not isinstance(operator, ast.Eq | ast.NotEq):
            raise FormulaError("A text is compared with ==, != or in. Write a number without quotes.")
        text, fact = (left, right) if _is_text(left) else (right, left)
        test = TextTest(_id_of(fact), (_text_of(text),))
        return test if isinstance(operator, ast.Eq) else Not(test)
    comparison = Comparison(tree_of(left), _OPERATORS[type(operator)], tree_of(right))
    if not ids_of(comparison):
        raise FormulaError(f"One comparison names no fact. {_HOW}")
    return comparison


def _is_text(expression: ast.expr) -> bool:
    return isinstance(expression, ast.Constant) and isinstance(expression.value, str)


def _text_of(expression: ast.expr) -> str:
    match expression:
        case ast.Constant(value=str() as text):
            return text
    raise FormulaError('`in` takes texts in quotes, as in sector in ("Energy", "Utilities").')


def _id_of(expression: ast.expr) -> str:
    fact = tree_of(expression)
    if not isinstance(fact, Name):
        raise Unreadable
    return fact.id
