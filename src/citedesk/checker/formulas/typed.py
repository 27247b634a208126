"""This module rewrites a condition as people type it (`2B`, `10%`, `AND`, `=`) in the one spelling that is parsed."""

import keyword
import re

from citedesk.checker.formulas.syntax import SPELLINGS, FormulaError

LONGEST_CONDITION = 1_000
_QUOTES = str.maketrans("“”‘’", "\"\"''")
_SIGNS = {"=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "=<": "<=", "=>": ">="}
_SIGNS |= {"&": "and", "&&": "and", "|": "or", "||": "or", "!": "not"}
_WORDS = ("and", "or", "not", "in")
_POWERS_OF_TEN = {"x": 0, "k": 3, "thousand": 3, "t": 12, "tn": 12, "trillion": 12}
_POWERS_OF_TEN |= dict.fromkeys(("m", "mn", "mm", "million"), 6) | dict.fromkeys(("b", "bn", "billion"), 9)
_TOKEN = re.compile(
    rf"""(?P<text>"[^"]*"|'[^']*')
    |(?P<grouped>\d{{1,3}}(?:,\d{{3}})+(?!\d))
    |(?P<number>(?:\d[\d_]*\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*(?P<unit>%|pp\b|(?:{"|".join(_POWERS_OF_TEN)})\b)?
    |(?P<word>[a-z_]\w*)
    |(?P<sign>[<>=!]=|<>|=[<>]|&&|\|\||\*\*|[-+*/^(),.<>=!&|≠≤≥\[\]])
    |(?P<strange>\S)""",
    re.I | re.X | re.ASCII,
)


def respelt(typed: str) -> str:
    """Return the text with plain numbers and Python's operators. What is in quotes keeps its letters."""
    if len(typed) > LONGEST_CONDITION:
        raise FormulaError(f"A screen's formula can have {LONGEST_CONDITION:,} characters. Shorten this one.")
    text = " ".join(typed.split())
    if '"' not in text:
        text = text.translate(_QUOTES)
    return " ".join(map(_respelt_token, _TOKEN.finditer(_with_plain_signs(text))))


def split_list(typed: str) -> list[str]:
    """Split a list of formulas at the commas that are outside all brackets."""
    parts, depth = [""], 0
    for letter in typed:
        depth += (letter == "(") - (letter == ")")
        if letter == "," and depth <= 0:
            parts.append("")
        else:
            parts[-1] += letter
    return [part.strip() for part in parts if part.strip()]


def _with_plain_signs(text: str) -> str:
    pieces = re.split(r"""("[^"]*"|'[^']*')""", text)
    pieces[::2] = [outside_quotes.translate(SPELLINGS) for outside_quotes in pieces[::2]]
    return "".join(pieces)


def _respelt_token(token: re.Match[str]) -> str:
    if token["text"]:
        return ascii(token["text"][1:-1])
    if token["grouped"]:
        raise FormulaError(
            f"The commas in {token[0][:30]} could mean several things. Write a number like 2500, 2.5 or 2B."
        )
    if token["number"]:
        return _number(float(token["number"].replace("_", "")), (token["unit"] or "x").lower())
    if word := token["word"]:
        if word.lower() in _WORDS:
            return word.lower()
        return f"{word}_" if keyword.iskeyword(word) else word  # `yield` is then only an unknown fact
    if token["sign"]:
        return _SIGNS.get(token["sign"], token["sign"])
    if token[0] in "$€£¥₹":
        raise FormulaError(f"Leave out the {token[0]}, as in market_cap > 2B. --currency names the currency.")
    if token[0] in "\"'":
        raise FormulaError('A quotation mark is not closed. Write a text as in sector == "Technology".')
    raise FormulaError(f"A formula cannot contain {token[0]!r}.")


def _number(value: float, unit: str) -> str:
    if value > 1e100:
        raise FormulaError("One of the numbers is too large. Check its digits.")
    if unit in ("%", "pp"):
        return f"percent({value / 100!r})"
    return f"{value * 10 ** _POWERS_OF_TEN[unit]:.15g}"
