"""This module takes the LaTeX out of a text, and leaves every other character where it was."""

import re

from citedesk.text.figures import GAP

FRACTION_BAR = "\ue001"
"""This divides all that is before it in its brackets by all that is after it."""

_SYMBOLS = {"times": "×", "cdot": "·", "div": "÷", "approx": "≈", "simeq": "≈"}
_LATEX = re.compile(
    r"""(?P<fraction>\\[dt]?frac\s?\{)
      | (?P<wrapper>[ ~]?\\(?:text(?:bf|it|rm)?|math(?:bf|rm|it)|mbox|boxed|operatorname)\s?\{[ ]?)
      | \\(?P<symbol>times|cdot|div|approx|simeq)(?![a-z])
      | (?P<hidden>\\(?=[$%&])|(?<=\d)\\!|\{(?=[,.]\})|(?<=\{[,.])\})
      | (?P<thin_space>\\[,;:][ ]?)
      | (?P<layout>\\(?:left|right|[bB]igg?|q?quad|displaystyle)(?![a-z])|\\(?:begin|end)\{[a-z*]{1,12}\}
                  |\\[][()\\ ]|\$\$|\$(?=\\[a-z])|&(?=\s?(?:=|\\approx)))
      | (?P<script>(?<=[\^_])\{)
      | (?P<brace>\{|\}(?:[ ]?\{)?)""",
    re.X,
)
_HAS_LATEX = re.compile(r"\\|\{,\}|\^\{|\$\$")
_UNREAD = str.maketrans({"⟮": " ", "⟯": " ", FRACTION_BAR: " "})


def blank_latex(text: str) -> str:
    """Return the text, at the same length, with LaTeX's commands and braces blanked for the figure reader.

    The braces of a placeholder, such as `{close}`, stay.
    """
    return plain_arithmetic(text).translate(_UNREAD) if _HAS_LATEX.search(text) else text


def plain_arithmetic(text: str) -> str:
    """Return the text, at the same length, with LaTeX's arithmetic in plain signs and `⟮ ⟯` as its brackets."""
    if not _HAS_LATEX.search(text):
        return text
    opened: list[str] = []
    return _LATEX.sub(lambda match: _plain(match, opened), text)


def _plain(match: re.Match[str], opened: list[str]) -> str:
    """Return what stands in for one piece of LaTeX. `opened` holds the kind of each brace that is still open."""
    kind, written = match.lastgroup or "", match[0]
    if kind in ("fraction", "script"):
        opened.append(kind)
        return "⟮".ljust(len(written))
    if kind == "wrapper":
        opened.append(kind)
        return " ".ljust(len(written), GAP)
    if kind == "symbol":
        return f" {_SYMBOLS[match['symbol']]}".ljust(len(written))
    if kind == "hidden":
        return GAP * len(written)
    if kind == "thin_space":
        between_digits = written[-1] != " " and match.string[match.end() : match.end() + 1].isdigit()
        return ("\u2009" if between_digits else GAP if written[-1] != " " else " ").ljust(len(written), GAP)
    if kind == "layout":
        return " " * len(written)
    if written == "{":
        opened.append("placeholder")
        return written
    closed = opened.pop() if opened else "placeholder"
    if closed == "fraction" and written != "}":
        opened.append("denominator")
        return FRACTION_BAR.ljust(len(written))
    if written != "}":
        opened.append("placeholder")
    return {"placeholder": "}", "wrapper": GAP}.get(closed, "⟯") + written[1:]
