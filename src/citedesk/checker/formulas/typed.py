"""This module rewrites a condition as people type it (`2B`, `10%`, `AND`, `=`) in the one spelling that is parsed."""

import keyword
import re
from itertools import groupby

from citedesk.checker.formulas.syntax import SPELLINGS, FormulaError

LONGEST_CONDITION = 1_000
_QUOTES = str.maketrans("“”‘’", "\"\"''")
_SIGNS = {"=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "=<": "<=", "=>": ">="}
_SIGNS |= {"&": "and", "&&": "and", "|": "or", "||": "or", "!": "not"}
_WORDS = ("and", "or", "not", "in")
_POWERS_OF_TEN = {"x": 0, "k": 3, "thousand": 3, "t": 12, "tn": 12, "trillion": 12}
_POWERS_OF_TEN |= dict.fromkeys(("m", "mn", "mm", "million"), 6) | dict.fromkeys(("b", "bn", "billion"), 9)
_RATIOS = {"p/e": "pe_ratio", "p/b": "pb_ratio", "p/s": "ps_ratio", "ev/ebitda": "ev_to_ebitda"}
_RATIO = re.compile(rf"\b({'|'.join(_RATIOS)})\b(?: ratio\b)?", re.I)
_SPACED_NAME = re.compile(r"\b[a-z]\w*(?: [a-z]\w*)+", re.I | re.ASCII)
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
    pieces[::2] = [_with_ids(outside_quotes.translate(SPELLINGS)) for outside_quotes in pieces[::2]]
    return "".join(pieces)


def _with_ids(text: str) -> str:
    """Write `P/E` and `market cap` as the ids that they stand for."""
    if re.search(r"\bbetween\b", text, re.I):
        raise FormulaError("Write a range without `between`, as in 10 <= pe_ratio <= 20.")
    text = _RATIO.sub(lambda ratio: _RATIOS[ratio[1].lower()], text)
    return _SPACED_NAME.sub(_joined, text)


def _joined(phrase: re.Match[str]) -> str:
    """Join neighbouring words by `_`, except for operators and a number's unit, as in `2 billion`."""
    groups = groupby(phrase[0].split(), key=lambda word: word.lower() in (*_WORDS, *_POWERS_OF_TEN, "pp"))
    return " ".join((" " if apart else "_").join(words) for apart, words in groups)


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
