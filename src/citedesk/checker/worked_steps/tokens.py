"""This module cuts a text into the figures, operators, brackets and words of its arithmetic."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citedesk.checker.worked_steps.latex import FRACTION_BAR, plain_arithmetic
from citedesk.text.figures import PERCENT, Figure
from citedesk.text.language import lowered
from citedesk.text.numerals import any_of

_SIGNS = {"+": "+", "-": "-", "−": "-", "–": "-", "*": "*", "×": "*", "·": "*", "x": "*", "/": "/", "÷": "/",
          "^": "^", "**": "^"}  # fmt: skip
_OPERATOR_WORDS = {
    phrase: operator
    for operator, phrases in {
        "+": "plus,más",
        "-": "minus,less,menos",
        "*": "times,multiplied by,multiplicado por,multiplicada por,multiplicados por",
        "/": "divided by,dividido por,dividido entre,dividida por,dividida entre,divididos por,divididos entre",
        "^": "to the power of,raised to the power of,elevado a",
    }.items()
    for phrase in phrases.split(",")
}
_VERBS = {
    verb: meaning
    for meaning, verbs in {
        ("/", "by por entre"): "divide dividing dividir dividiendo dividimos",
        ("*", "by por"): "multiply multiplying multiplicar multiplicando multiplicamos",
        ("+", "and to y"): "add adding sumar sumando sumamos",
        ("from", "from de"): "subtract subtracting restar restando restamos",
    }.items()
    for verb in verbs.split()
}
"""Each verb has its operator, and the words that stand for it later on: "dividing A by B"."""
_GIVES = (
    "equals,equal to,gives,give,yields,results in,resulting in,comes to,to get,we get,giving,igual a,da,dan,"
    "resulta en,obtenemos,se obtiene"
).split(",")
_TOKEN = re.compile(
    rf"""(?P<equals>(?<![<>!=])[=≈≃≅](?![=>]))
      | (?P<stop>\n(?!\s{{0,40}}[=≈])|[.!?](?=[\s*]|\Z)|[|。])
      | ,\s(?:(?:all|then)\s)?(?P<last_operator>{any_of(_OPERATOR_WORDS)})\b
      | (?P<pause>[,;:—<>])
      | (?P<open>[(\[{{⟮]) | (?P<close>[)\]}}⟯])
      | (?P<bar>{FRACTION_BAR})
      | (?P<sign>(?<=[\d)])\*\*(?=[\d(]) | (?<=\s)\*(?=\s) | (?<=[\w)\]%])\*(?=[\w(\[$]) | [+×÷^−] | (?<=\s)·(?=\s)
               | [-–/](?![^\W\d]) | (?<=[\s)\]])[-–/] | (?<![^\W\d])x(?![^\W\d]|-))
      | \b(?P<operator>{any_of(_OPERATOR_WORDS)})\b(?!\s(?:than|de|que)\b)
      | \b(?P<gives>{any_of(_GIVES)})\b
      | (?P<word>\w+(?:[-/&'’.]\w+){{0,6}})""",
    re.X,
)


class Token(NamedTuple):
    """A token is one piece of a text."""

    kind: str
    text: str
    """For an operator this is one of `+ - * / ^`, or `from` for a subtraction that is said backwards."""
    start: int
    end: int
    figure: Figure | None = None


def tokens(text: str, figures: Sequence[Figure]) -> Iterator[Token]:
    """Yield the text's tokens in order.

    A `sign` is an operator in symbols, and an `operator` is one in words. A `bar` applies to all that is before
    it, as a fraction's bar does, or "and dividing by".
    """
    verb: tuple[str, str] | None = None
    previous = Token("stop", "", 0, 0)
    for token in _pieces(lowered(plain_arithmetic(text)), figures):
        if token.kind == "word" and token.text in _VERBS:
            verb = _VERBS[token.text]
        elif token.kind == "word" and verb and token.text in verb[1].split():
            kind = "bar" if previous.text in _VERBS or previous.text in ("this", "it", "that") else "operator"
            token, verb = token._replace(kind=kind, text=verb[0]), None
        elif token.text in ("of", "de") and previous.figure and previous.figure.unit == PERCENT:
            token = token._replace(kind="share")
        elif token.kind in ("stop", "equals"):
            verb = None
        if not (token.kind == "stop" and token.text == "\n" and previous.kind == "equals"):
            yield token
            previous = token


def _pieces(text: str, figures: Sequence[Figure]) -> Iterator[Token]:
    position = 0
    for figure in figures:
        if figure.start < position:
            continue
        yield from _between(text, position, figure.start)
        written = text[figure.start : figure.end]
        if written.count("(") > written.count(")"):  # the figure took in the start of "-(5 + 3)"
            if written[0] in "+-−–":
                yield Token("sign", _SIGNS[written[0]], figure.start, figure.start)
            yield Token("open", "(", figure.start, figure.start)
            written = written.partition("(")[2]
        negative = figure.sign < 0 and not written.lstrip("$€£")[:1].isdigit()
        sign = "-" if negative else "+" if written.startswith("+") else ""
        yield Token("figure", sign, figure.start, figure.end, figure)
        position = figure.end
    yield from _between(text, position, len(text))


def _between(text: str, start: int, end: int) -> Iterator[Token]:
    """Yield the tokens between two figures. The search sees one character more, as a sign depends on it."""
    for match in _TOKEN.finditer(text, start, end + 1):
        if match.start() >= end:
            return
        kind, written = match.lastgroup or "", text[match.start() : min(match.end(), end)]
        if kind == "sign":
            written = _SIGNS[match[0]]
        elif kind in ("operator", "last_operator"):
            written = _OPERATOR_WORDS[" ".join(match[kind].split())]
            kind = "bar" if kind == "last_operator" else kind
        elif kind == "bar":
            written = "/"
        yield Token(kind, written, match.start(), min(match.end(), end))
