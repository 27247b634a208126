"""This module reads a formula into a tree. It knows nothing of facts or units, and nothing in it runs a formula."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

LONGEST_FORMULA = 400
MOST_PARTS = 40
DEEPEST = 8
FUNCTIONS = ("abs", "min", "max", "mean", "median", "sum", "cagr", "percent", "times")

FORMULA = re.compile(
    rf"\{{(?P<doubled>\{{)? ?=(?P<formula>(?:[^{{}}]|\{{\w{{1,60}}\}}){{0,{LONGEST_FORMULA}}})\}}(?(doubled)\}})"
)
"""This finds `{= ...}` in a text. It allows doubled braces, and placeholders inside, since models write both."""

SPELLINGS = str.maketrans({"−": "-", "–": "-", "×": "*", "÷": "/", "{": "", "}": ""})
_OTHER_NAMES = {"avg": "mean", "average": "mean"}
_STRANGE = re.compile(r"""[^A-Za-z0-9_ .,()+*/"'^=&-]""")
_HOW = "Write fact ids with + - * / and brackets, as in {= target / close - 1}."


class FormulaError(ValueError):
    """A formula cannot be worked out. The message tells its writer the cause and the fix."""


class Unreadable(FormulaError):
    """The text does not have the shape of a formula."""

    def __init__(self) -> None:
        super().__init__(f"This cannot be read as a formula. {_HOW}")


@dataclass(frozen=True)
class Constant:
    """This is a number that the writer typed."""

    value: float


@dataclass(frozen=True)
class Name:
    """This is a fact's id. Another stock's fact has that stock's symbol before it, as in `MSFT.pe_ratio`."""

    id: str


@dataclass(frozen=True)
class Sum:
    """This adds some terms and subtracts others. A leading minus is a sum with nothing added."""

    added: tuple["Node", ...]
    subtracted: tuple["Node", ...]


@dataclass(frozen=True)
class Product:
    """This multiplies the factors above the line, and divides by those below it."""

    above: tuple["Node", ...]
    below: tuple["Node", ...]


@dataclass(frozen=True)
class Call:
    """This applies one of the `FUNCTIONS`."""

    function: str
    arguments: tuple["Node", ...]


Node = Constant | Name | Sum | Product | Call


def parse(formula: str) -> Node:
    """Return a formula's tree, or raise a `FormulaError`."""
    if len(formula) > LONGEST_FORMULA:
        raise FormulaError(f"A formula can have {LONGEST_FORMULA} characters. Split this one into several.")
    text = " ".join(formula.translate(SPELLINGS).split()).lstrip("= ")
    if strange := _STRANGE.search(text):
        raise FormulaError(f"A formula cannot contain {strange[0]!r}: code adds the unit. {_HOW}")
    return tree_of(expression_of(text))


def expression_of(text: str) -> ast.expr:
    """Return Python's reading of a text. The caller has limited its length, and refused any strange character."""
    try:
        return ast.parse(text, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):  # the last two are how Python refuses deep nesting
        raise Unreadable from None


def tree_of(expression: ast.expr) -> Node:
    """Return the tree of a whole formula, or of one side of a comparison."""
    tree = _node(expression, 1)
    if sum(1 for _ in walk(tree)) > MOST_PARTS:
        raise FormulaError(f"A formula can have {MOST_PARTS} parts. Split this one into several.")
    return tree


def _node(expression: ast.expr, depth: int) -> Node:
    if depth > DEEPEST:
        raise FormulaError(f"A formula can be nested {DEEPEST} deep. Split this one into several.")
    match expression:
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool) and value < 1e300:
            return Constant(float(value))
        case ast.Name(id=name):
            return Name(name.lower())
        case ast.Attribute(value=stock, attr=name):
            return Name(f"{_symbol(stock).upper()}.{name.lower()}")
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return _node(operand, depth + 1)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return Sum((), (_node(operand, depth + 1),))
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            return Sum(*_chain(expression, ast.Add, ast.Sub, depth))
        case ast.BinOp(op=ast.Mult() | ast.Div()):
            return Product(*_chain(expression, ast.Mult, ast.Div, depth))
        case ast.BinOp(op=ast.Pow() | ast.BitXor()):
            raise FormulaError(
                "A formula has no powers. For a compound growth rate, write cagr(newer, older)."
            )
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            function = _OTHER_NAMES.get(name.lower(), name.lower())
            if function not in FUNCTIONS:
                raise FormulaError(f"There is no function {name}. There are: {', '.join(FUNCTIONS)}.")
            return Call(function, tuple(_node(argument, depth + 1) for argument in arguments))
    raise Unreadable


def _symbol(stock: ast.expr) -> str:
    """Return the symbol before a fact's id. One that is not a plain word is in quotes, as in `"BRK-B".close`."""
    match stock:
        case ast.Name(id=symbol) | ast.Constant(value=str() as symbol):
            return symbol
        case ast.Attribute(value=ast.Name(id=symbol), attr=exchange):
            return f"{symbol}.{exchange}"
    raise FormulaError('Write another stock\'s fact as MSFT.pe_ratio, or as "BRK-B".pe_ratio.')


def _chain(
    expression: ast.expr, forward: type[ast.operator], inverse: type[ast.operator], depth: int
) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """Return the operands of a run such as `a + b - c`: those of the operator, and those of its inverse."""
    plain: list[Node] = []
    inverted: list[Node] = []
    while isinstance(expression, ast.BinOp) and isinstance(expression.op, forward | inverse):
        side = plain if isinstance(expression.op, forward) else inverted
        side.insert(0, _node(expression.right, depth + 1))
        expression = expression.left
    return (_node(expression, depth + 1), *plain), tuple(inverted)


def children(node: Node) -> tuple[Node, ...]:
    """Return the parts that a node is directly made of."""
    match node:
        case Sum(first, second) | Product(first, second):
            return first + second
        case Call(_, arguments):
            return arguments
    return ()


def walk(node: Node) -> Iterator[Node]:
    """Yield a node and every part of it."""
    yield node
    for child in children(node):
        yield from walk(child)


def ids_in(node: Node) -> list[str]:
    """Return the ids that a node uses, each once, in the order in which `write` gives them."""
    return list(dict.fromkeys(part.id for part in walk(node) if isinstance(part, Name)))


def _as_typed(key: str) -> str:
    symbol, _, name = key.rpartition(".")
    return key if not symbol or re.fullmatch(r"[A-Z]+(\.[A-Z]+)?", symbol) else f'"{symbol}".{name}'


def write(node: Node, show: Callable[[str], str] = _as_typed) -> str:
    """Write a tree as a formula. `show` gives the text for each id."""

    def inner(part: Node, bracketed: tuple[type, ...]) -> str:
        return f"({write(part, show)})" if isinstance(part, bracketed) else write(part, show)

    match node:
        case Constant(value):
            return f"{value:g}"
        case Name(key):
            return show(key)
        case Sum((), (negated,)):
            return "-" + inner(negated, (Sum, Product))
        case Sum(added, subtracted):
            plus = " + ".join(inner(term, (Sum,)) for term in added)
            return " - ".join([plus, *(inner(term, (Sum,)) for term in subtracted)])
        case Product(above, below):
            times = " * ".join(inner(factor, (Sum, Product)) for factor in above)
            return " / ".join([times, *(inner(factor, (Sum, Product)) for factor in below)])
    assert isinstance(node, Call)
    return f"{node.function}({', '.join(write(argument, show) for argument in node.arguments)})"
