"""This module reads the numbers that inline XBRL tags in a page, each with its period, unit and dimensions."""

import math
import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal, DecimalException
from typing import NamedTuple

from lxml import etree

from citedesk.ingest.vendors.xbrl_values import Period

Element = etree._Element
Dimensions = frozenset[tuple[str, str]]
"""Each pair is an axis without its prefix, and a member with its prefix."""

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
)
_TEENS = "seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = (
    {word: value for value, word in enumerate(f"{_UNITS} {_TEENS}".split())}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
    | {"no": 0, "none": 0, "nil": 0, "and": 0}
)
_GROUP_WORDS = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_ZERO_FORMATS = ("fixedzero", "zerodash", "numdash")
_COMMA_FORMATS = ("numcommadecimal", "numcommadecimalapos", "numdotcomma", "numspacecomma", "numcomma")
_DOT_FORMATS = ("", "numdotdecimal", "numdotdecimalin", "numdotdecimalapos", "numcommadot", "numspacedot")
_UNIT_FORMATS = ("numunitdecimal", "numunitdecimalin", "numunitdecimalapos")
_LONGEST_NUMBER = 200


class Context(NamedTuple):
    """A context says which period, and which part of the company, a fact is about."""

    period: Period
    dimensions: Dimensions


class Fact(NamedTuple):
    """A fact is one tagged number."""

    prefix: str
    tag: str
    context: Context
    unit: str
    """This is written as company facts write it: `USD`, `shares` or `USD/shares`."""
    value: float
    decimals: float
    """This is the precision, which is -6 for a figure in millions."""
    element: Element


def text_in(element: Element) -> str:
    """Return an element's text, with that of the facts nested in it, and with single spaces."""
    return " ".join(etree.tostring(element, method="text", encoding="unicode", with_tail=False).split())


def read_contexts(root: Element) -> dict[str, Context]:
    """Return the page's contexts by id, leaving out any whose dates cannot be read."""
    contexts = {}
    for element in _resources(root, "context"):
        days, dimensions = [], set()
        for part in element.iter(etree.Element):
            name = _local(part)
            if name in ("startdate", "enddate", "instant"):
                days.append(text_in(part)[:10])
            elif name in ("explicitmember", "typedmember"):
                dimensions.add((part.get("dimension", "").rpartition(":")[2], text_in(part)))
        try:
            start, end = date.fromisoformat(days[0]), date.fromisoformat(days[-1])
        except (IndexError, ValueError):
            continue
        contexts[element.get("id", "")] = Context((start, end), frozenset(dimensions))
    return contexts


def read_facts(root: Element, contexts: dict[str, Context]) -> tuple[list[Fact], int]:
    """Return the page's numeric facts in its own order, and how many others could not be read."""
    units = {
        unit.get("id", ""): "/".join(
            text_in(part).rpartition(":")[2] for part in unit.iter(etree.Element) if _local(part) == "measure"
        )
        for unit in _resources(root, "unit")
    }
    facts, unreadable = [], 0
    for element in root.iter("ix:nonfraction"):
        if element.get("xsi:nil") in ("true", "1"):
            continue
        context, unit = contexts.get(element.get("contextref", "")), units.get(element.get("unitref", ""))
        value = _value(element)
        if context is None or unit is None or value is None:
            unreadable += 1
            continue
        prefix, _, tag = element.get("name", "").rpartition(":")
        decimals = element.get("decimals", "")
        precision = int(decimals) if re.fullmatch(r"-?\d{1,2}", decimals) else math.inf
        facts.append(Fact(prefix, tag, context, unit, value, precision, element))
    return facts, unreadable


def _resources(root: Element, name: str) -> Iterator[Element]:
    for resources in root.iter("ix:resources"):
        yield from (element for element in resources.iter(etree.Element) if _local(element) == name)


def _local(element: Element) -> str:
    return str(element.tag).rpartition(":")[2]


def _value(element: Element) -> float | None:
    """Return a fact's number after its format, scale and sign, or None if it cannot be read."""
    format = element.get("format", "").rpartition(":")[2].replace("-", "")
    try:
        digits = _plain_number(text_in(element), format)
        value = float(Decimal(digits).scaleb(int(element.get("scale") or 0)))
    except (DecimalException, ValueError):
        return None
    if not math.isfinite(value):
        return None
    return -value if value and element.get("sign") == "-" else value


def _plain_number(text: str, format: str) -> str:
    """Undo one of inline XBRL's transformations. Raise ValueError if the text does not fit it."""
    if format in _ZERO_FORMATS:
        return "0"
    if len(text) > _LONGEST_NUMBER:
        raise ValueError(text)
    if format == "numwordsen":
        return str(_from_words(text))
    if format in _COMMA_FORMATS:
        return re.sub(r"[ .'’]", "", text).replace(",", ".")
    if format in _DOT_FORMATS:
        return re.sub(r"[ ,'’]", "", text)
    if format in _UNIT_FORMATS:  # such as "5 dollars 20 cents"
        whole, cents = re.findall(r"\d+", re.sub(r"(?<=\d)[ ,.'’](?=\d)", "", text))
        return f"{whole}.{cents:0>2}"
    raise ValueError(format)


def _from_words(text: str) -> int:
    total = group = 0
    for word in re.split(r"[\s,‐-―-]+", text.lower()):
        if word in _NUMBER_WORDS:
            group += _NUMBER_WORDS[word]
        elif word == "hundred":
            group *= 100
        elif word in _GROUP_WORDS:
            total, group = total + group * _GROUP_WORDS[word], 0
        else:
            raise ValueError(text)
    return total + group
