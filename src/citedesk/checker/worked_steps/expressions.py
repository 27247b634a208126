"""This module holds an expression as a tree, and works out its value."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from citedesk.text.figures import Figure

MOST_TERMS = 40
"""A longer expression is not read, so each of its figures needs a source."""


@dataclass(frozen=True, slots=True)
class Node:
    """A node is a figure, a term in words, or a sum, product or power of other nodes."""

    kind: str
    """This is `figure`, `words`, `+`, `*` or `^`."""
    parts: tuple["Node", ...] = ()
    figure: Figure | None = None
    negative: bool = False
    divides: bool = False
    """The node is a divisor in the product that holds it."""
    bracketed: bool = False
    """The node is a figure alone in brackets, which may be how the writer shows that it is negative."""
    noun: str = ""
    """This is the word after a figure."""
    size: int = 1

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all those under it, in the order written."""
        yield self
        for part in self.parts:
            yield from part.walk()

    def figures(self) -> list[Figure]:
        """Return the expression's figures."""
        return [node.figure for node in self.walk() if node.figure]

    def has_words(self) -> bool:
        """Return whether any term is in words, so that the expression has no value."""
        return any(node.kind == "words" for node in self.walk())

    def has_division(self) -> bool:
        """Return whether anything in the expression is divided."""
        return any(part.divides for node in self.walk() for part in node.parts)


WORDS = Node("words")


def combine(left: Node, operator: str, right: Node) -> Node:
    """Return the node for `left operator right`. Sums of sums and products of products are kept flat."""
    if operator == "from":
        return combine(right, "-", left)
    size = left.size + right.size
    if size > MOST_TERMS:
        return Node("words", size=size)
    if operator == "-":
        operator, right = "+", negated(right)
    elif operator == "/":
        operator, right = "*", replace(right, divides=True)
    flat = left.kind == operator != "^" and not left.negative
    return Node(operator, (*(left.parts if flat else (left,)), right), size=size)


def negated(node: Node) -> Node:
    """Return the node with its sign turned."""
    return replace(node, negative=not node.negative)


def build(terms: Sequence[Node], operators: Sequence[tuple[str, int]]) -> Node:
    """Return the tree for terms with an operator between each two. An operator comes with how tightly it binds."""
    nodes, waiting = [terms[0]], list[tuple[str, int]]()
    for (operator, binding), term in zip([*operators, ("", -1)], [*terms[1:], WORDS], strict=True):
        while waiting and waiting[-1][1] >= binding and not waiting[-1][0] == operator == "^":
            right = nodes.pop()
            nodes.append(combine(nodes.pop(), waiting.pop()[0], right))
        waiting.append((operator, binding))
        nodes.append(term)
    return nodes[0]


def evaluate(node: Node, worth: Callable[[Node], float]) -> float:
    """Return the value, given what each figure is worth. It is NaN for a division by zero and the like."""
    values = [evaluate(part, worth) for part in node.parts]
    try:
        if node.kind == "+":
            value = sum(values)
        elif node.kind == "*":
            value = math.prod(
                1 / v if part.divides else v for part, v in zip(node.parts, values, strict=True)
            )
        elif node.kind == "^":
            value = math.pow(*values)
        else:
            value = worth(node) if node.figure else math.nan
    except (ArithmeticError, ValueError):
        return math.nan
    return -value if node.negative else value


def sub_expressions(node: Node) -> Iterator[Node]:
    """Yield what a writer may work out first: each bracket, and each run of up to six terms of a sum or product."""
    for inner in node.walk():
        count = len(inner.parts)
        if count:
            yield replace(inner, negative=False)
        for first in range(count - 1):
            for last in range(first + 2, min(first + 6, count) + 1):
                if last - first < count:
                    yield Node(inner.kind, inner.parts[first:last])
