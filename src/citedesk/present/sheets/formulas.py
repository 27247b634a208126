"""This module turns a figure's formula into a spreadsheet's, so that a changed assumption flows through.

A note holds 5% as 5, and a spreadsheet holds it as 0.05. So a percentage is multiplied by 100 on its way into
a formula and divided on its way out, and factors that then cancel are left out.
"""

import ast
from collections.abc import Mapping
from typing import NamedTuple

from citedesk.records.note import Figure

_FUNCTIONS = {
    "abs": "ABS",
    "count": "COUNT",
    "max": "MAX",
    "mean": "AVERAGE",
    "median": "MEDIAN",
    "min": "MIN",
    "sqrt": "SQRT",
}
_SUM, _PRODUCT, _POWER, _WHOLE = range(4)
"""These say how tightly an expression binds."""
_OPERATORS = {
    ast.Add: ("+", _SUM),
    ast.Sub: ("-", _SUM),
    ast.Mult: ("*", _PRODUCT),
    ast.Div: ("/", _PRODUCT),
}


class Address(NamedTuple):
    """An address is the cell that holds a figure, or the range that holds a series."""

    reference: str
    unit: str


class _Term(NamedTuple):
    """A term's value in the note is that of `text`, times 100 to the power of `hundreds`."""

    text: str
    binding: int = _WHOLE
    hundreds: int = 0


class _NoEquivalent(Exception):
    """A spreadsheet has no plain way to say this."""


def spreadsheet_formula(figure: Figure, addresses: Mapping[str, Address]) -> str | None:
    """Return a calculation as a spreadsheet's formula, or None if it has to stay a number."""
    if not figure.formula or figure.by_model:
        return None
    try:
        term = _translated(ast.parse(figure.formula, mode="eval").body, addresses)
    except _NoEquivalent:
        return None
    return "=" + _rescaled(term, _hundreds_of(figure.unit)).text


def in_a_spreadsheet(value: float, unit: str) -> float:
    """Return a value as a cell holds it, which for a percentage is a fraction."""
    return float(f"{value / 100:.15g}") if unit == "%" else value


def _hundreds_of(unit: str) -> int:
    return 1 if unit == "%" else 0


def _translated(node: ast.expr, addresses: Mapping[str, Address]) -> _Term:
    match node:
        case ast.Constant(value=100):
            return _Term("1", hundreds=1)
        case ast.Constant(value=int() | float() as number):
            return _Term(repr(number))
        case ast.Name(id=name):
            return _Term(addresses[name].reference, hundreds=_hundreds_of(addresses[name].unit))
        case ast.UnaryOp(op=ast.USub(), operand=inner):
            term = _translated(inner, addresses)
            return _Term(f"-{_bracketed(term, _WHOLE)}", _SUM, term.hundreds)
        case ast.BinOp(left=left, op=sign, right=right):
            return _operation(_translated(left, addresses), sign, _translated(right, addresses))
        case ast.Call(func=ast.Name(id=name), args=arguments) if name in _FUNCTIONS:
            return _call(name, [_translated(argument, addresses) for argument in arguments])
    raise _NoEquivalent


def _operation(left: _Term, sign: ast.operator, right: _Term) -> _Term:
    if isinstance(sign, ast.Pow):
        base, exponent = (_bracketed(_rescaled(term, 0), _WHOLE) for term in (left, right))
        return _Term(f"{base}^{exponent}", _POWER)
    symbol, binding = _OPERATORS[type(sign)]
    if binding == _SUM:
        hundreds = max(left.hundreds, right.hundreds)
        left, right = _rescaled(left, hundreds), _rescaled(right, hundreds)
    else:
        hundreds = left.hundreds + (right.hundreds if symbol == "*" else -right.hundreds)
        if right.text == "1":
            return left._replace(hundreds=hundreds)
        if left.text == "1" and symbol == "*":
            return right._replace(hundreds=hundreds)
    return _Term(f"{_bracketed(left, binding)}{symbol}{_bracketed(right, binding + 1)}", binding, hundreds)


def _call(name: str, arguments: list[_Term]) -> _Term:
    if name == "sqrt":
        arguments = [_rescaled(argument, 0) for argument in arguments]
    hundreds, *others = {argument.hundreds for argument in arguments}
    if others:  # a range cannot be rescaled
        raise _NoEquivalent
    text = f"{_FUNCTIONS[name]}({','.join(argument.text for argument in arguments)})"
    return _Term(text, hundreds=0 if name == "count" else hundreds)


def _rescaled(term: _Term, hundreds: int) -> _Term:
    """Return the same value with another power of 100 left outside of its text."""
    if term.hundreds == hundreds:
        return term
    symbol = "*" if term.hundreds > hundreds else "/"
    factor = 100 ** abs(term.hundreds - hundreds)
    return _Term(f"{_bracketed(term, _PRODUCT)}{symbol}{factor}", _PRODUCT, hundreds)


def _bracketed(term: _Term, binding: int) -> str:
    return term.text if term.binding >= binding else f"({term.text})"
