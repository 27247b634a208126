"""This module groups a text's tokens into sides: the expressions and values that signs such as "=" link."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum

from citedesk.checker.worked_steps.expressions import WORDS, Node, build, negated
from citedesk.checker.worked_steps.tokens import Token

_DEEPEST = 12
"""Brackets that are nested deeper than this are not read."""
_BINDING = {"+": 1, "-": 1, "from": 1, "*": 2, "/": 2, "^": 3}
_RESTATING = frozenset(
    """or is are was be would which that i.e about approximately approx roughly around nearly rounded rounds to a an
    of as percentage so when o es son sea decir lo que aproximadamente unos un el""".split()
)


class Link(Enum):
    """A link is how a side is tied to the one before it."""

    NONE = "none"
    EQUALS = "="
    GIVES = "gives"
    MAYBE = "or"
    """Words such as "or" and "which is" tie two sides only if their values agree."""


@dataclass(slots=True)
class Side:
    """A side is an expression, a lone figure or a name."""

    node: Node
    link: Link
    start: int
    end: int
    operators: list[Token]
    carries_on: bool = False
    """The side works on the figure before it: "dividing by 1,000"."""


@dataclass(slots=True)
class _Reader:
    """A reader builds the sides inside one pair of brackets, or those outside any."""

    sides: list[Side] = field(default_factory=list)
    link: Link = Link.NONE
    terms: list[Node] = field(default_factory=list)
    operators: list[Token] = field(default_factory=list)
    inner_operators: list[Token] = field(default_factory=list)
    term: Node | None = None
    words: list[Token] = field(default_factory=list)
    """These are the words since the last figure or operator."""
    negative: bool = False
    carries_on: bool = False
    start: int = -1
    end: int = 0

    def take(self, token: Token) -> None:
        """Read the next token."""
        if token.figure:
            self._figure(token, token.figure.slot is None)
        elif token.kind in ("word", "share"):
            if self.term and self.term.figure and not self.words:
                self.term = replace(self.term, noun=token.text)
            self.words.append(token)
            self._cover(token.start, token.end)
        elif token.kind in ("sign", "operator", "bar"):
            self._operator(token)
        elif token.kind == "pause":
            self.finish(Link.MAYBE)
        else:
            self.finish({"equals": Link.EQUALS, "gives": Link.GIVES}.get(token.kind, Link.NONE))

    def _figure(self, token: Token, has_value: bool) -> None:
        node = Node("figure", figure=token.figure, negative=token.text == "-") if has_value else WORDS
        if token.text and self.term and not self.words:  # "5 -3" is a subtraction
            self._operator(token._replace(kind="sign", figure=None))
            node = replace(node, negative=False)
        self.value(node, token.start, token.end)

    def value(self, node: Node, start: int, end: int) -> None:
        """Take a figure or a bracket. One that follows another with no operator between starts a new side."""
        if self.term and [word.kind for word in self.words] == ["share"]:  # "20% of $50"
            self._operator(self.words[0]._replace(text="*"))
        elif self.term:
            restates = self._restates()
            self.finish(Link.MAYBE if restates else Link.NONE)
        elif self.link is Link.MAYBE and not self.terms and not self._restates():
            self.link = Link.NONE
        self.term, self.words = negated(node) if self.negative else node, []
        self.negative = False
        self._cover(start, end)

    def _restates(self) -> bool:
        return all(word.text in _RESTATING for word in self.words)

    def _operator(self, token: Token) -> None:
        if token.kind == "bar" and not self.terms and not self.term:
            self.carries_on = True
        elif not self.term and not self.words:  # a sign with nothing before it, or a bullet
            is_bullet = self.start < 0 and self.link is Link.NONE and token.end > token.start
            self.negative = token.text == "-" and not is_bullet
            return
        self.terms.append(self.term or WORDS)
        self.operators.append(token)
        self.term, self.words, self.negative = None, [], False
        self._cover(token.start, token.end)

    def _cover(self, start: int, end: int) -> None:
        self.start, self.end = start if self.start < 0 else self.start, end

    def finish(self, link: Link) -> None:
        """End the side in hand. `link` ties the next one to it."""
        terms, operators = self.terms, self.operators
        only_leads_on = not terms and link is Link.GIVES and self._restates()  # ", which equals"
        if self.term or (self.words and not only_leads_on):
            terms.append(self.term or WORDS)
        elif operators:
            operators.pop()
        # A dash between words and arithmetic is punctuation: "Europe - 5 + 3 = 8 - a record".
        if sum(term is WORDS for term in terms) == 1 and operators:
            if terms[0] is WORDS and operators[0][:2] == ("sign", "-") and self.link is not Link.EQUALS:
                terms, operators = terms[1:], operators[1:]
            elif terms[-1] is WORDS and operators[-1][:2] == ("sign", "-") and link is not Link.EQUALS:
                terms, operators = terms[:-1], operators[:-1]
        if terms:
            node = build(terms, [(o.text, 0 if o.kind == "bar" else _BINDING[o.text]) for o in operators])
            every = operators + self.inner_operators
            self.sides.append(Side(node, self.link, self.start, self.end, every, self.carries_on))
        self.link, self.terms, self.operators, self.inner_operators = link, [], [], []
        self.term, self.words, self.negative, self.carries_on, self.start = None, [], False, False, -1


def read_sides(tokens: Iterable[Token]) -> Iterator[list[Side]]:
    """Yield the sides of each aside in brackets, and lastly those of the text around them."""
    readers, starts = [_Reader()], list[int]()
    for token in tokens:
        if token.kind == "open" and len(readers) <= _DEEPEST:
            readers.append(_Reader(link=Link.MAYBE))
            starts.append(token.start)
        elif token.kind == "close" and starts:
            inner = readers.pop()
            inner.finish(Link.NONE)
            if not _take_bracket(readers[-1], inner.sides, starts.pop(), token):
                yield inner.sides
        else:
            while token.kind == "stop" and starts:  # a bracket that never closes
                inner = readers.pop()
                inner.finish(Link.NONE)
                starts.pop()
                yield inner.sides
            readers[-1].take(token)
    for reader in reversed(readers):
        reader.finish(Link.NONE)
        yield reader.sides


def _take_bracket(outer: _Reader, sides: list[Side], start: int, close: Token) -> bool:
    """Give the reader what was in a pair of brackets. Return whether it was a term, and not a remark."""
    if len(sides) == 1:
        side = sides[0]
        node = side.node
        if node.figure:
            is_remark = outer.term is not None and node.noun != ""  # "$5 million (10% of sales)"
        else:
            is_remark = node.has_words() and (outer.term is not None or not node.parts or bool(outer.words))
            is_remark = is_remark and not (outer.term is None and node.has_division())
        if not is_remark:
            alone = node.figure is not None and not node.negative and close.text == ")"
            outer.value(replace(node, bracketed=alone), start, close.end)
            outer.inner_operators += side.operators
            return True
    outer.take(Token("word", "", start, close.end))
    return False
