"""This module gives a fact its dimensions, and holds the rules for adding, multiplying and dividing with them."""

import re
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal, NamedTuple

from citedesk.catalog import CATALOG, FactSpec
from citedesk.checker.formulas.syntax import FormulaError
from citedesk.records.evidence import Fact
from citedesk.text.formatting import AT_LEAST, is_currency, whole_currency


class Dimensions(NamedTuple):
    """These are the powers of each base unit. A price is money to the power 1 and shares to the power -1."""

    money: int = 0
    shares: int = 0
    days: int = 0
    things: int = 0


PURE = Dimensions()
TOTAL = Dimensions(money=1)
PER_SHARE = Dimensions(money=1, shares=-1)
DAYS = Dimensions(days=1)
COUNTED = {
    "shares": Dimensions(shares=1),
    "days": DAYS,
    "count": Dimensions(things=1),
    AT_LEAST: Dimensions(things=1),
}

Style = Literal["%", "pp", "x", ""]
_STYLES: dict[str, Style] = {"%": "%", "pp": "pp", "x": "x", "": ""}
_STYLE_NAMES = {"%": "a percentage", "pp": "percentage points", "x": "a multiple", "": "a plain number"}
_PER_SHARE_WORDS = re.compile(r"\beps\b|\b(?:per|a) (?:\w+ )?share\b|/share|\bprice\b|\bclose\b", re.I)


class Role(IntEnum):
    """A role says what an amount is. One of a higher role over one of a lower is a multiple, as P/E is."""

    FLOW = 0
    BALANCE = 1
    PRICE = 2


@dataclass(frozen=True)
class Quantity:
    """A quantity is a value with its unit. Money is in whole currency units, and 5% is 0.05."""

    value: float
    dimensions: Dimensions = PURE
    style: Style = ""
    """A quantity with no dimensions is shown in this unit."""
    currency: str = ""
    """The currency is as the fact gave it, so pence stay `GBp`."""
    role: Role = Role.FLOW
    is_difference: bool = False
    is_growth: bool = False
    hundreds: int = 0
    """A writer who reads 5% as 5, or 80 pence as 80, takes the value for 100 to this power times as much."""

    def describe(self) -> str:
        """Name the kind of quantity, for a message."""
        if self.dimensions == PURE:
            return _STYLE_NAMES[self.style]
        names = {
            TOTAL: "a total amount of money",
            PER_SHARE: "an amount per share",
            COUNTED["count"]: "a count",
        }
        names |= {COUNTED["shares"]: "a number of shares", DAYS: "a number of days"}
        return names.get(self.dimensions, "a quantity with no meaningful unit")


def _spec_of(fact: Fact) -> FactSpec | None:
    """Return the catalogue's entry for a fact, or for the fact that a cell such as `debt_q20250329` is a case of."""
    key = fact.id.rpartition(".")[2]
    while key and key not in CATALOG:
        key = key.rpartition("_")[0]
    return CATALOG.get(key)


def quantity_of(fact: Fact) -> Quantity:
    """Return a fact as a quantity."""
    spec = _spec_of(fact)
    if fact.unit in COUNTED:
        return Quantity(fact.value, COUNTED[fact.unit])
    if is_currency(fact.unit) or (spec and spec.per_share and not fact.unit):
        return _money(fact, spec)
    if fact.unit in ("%", "pp"):
        is_growth = spec.change if spec and spec.unit == "%" else "growth" in fact.id
        return Quantity(fact.value / 100, style=_STYLES[fact.unit], is_growth=is_growth, hundreds=1)
    return Quantity(fact.value, style=_STYLES[fact.unit])


def _money(fact: Fact, spec: FactSpec | None) -> Quantity:
    subjects = spec.subjects.split() if spec else []
    is_price = "price" in subjects and "level" in subjects
    if spec:
        per_share = spec.per_share or is_price
    else:
        per_share = bool(_PER_SHARE_WORDS.search(f"{fact.id.replace('_', ' ')}, {fact.label}"))
    if is_price or "capitalisation" in subjects:
        role = Role.PRICE
    else:
        role = Role.FLOW if "/" in fact.period or per_share else Role.BALANCE
    currency = fact.unit.removesuffix("/share")
    worth = whole_currency(currency)[1]
    return Quantity(
        fact.value * worth,
        PER_SHARE if per_share or currency != fact.unit else TOTAL,
        currency=currency,
        role=role,
        is_difference="atr" in subjects,
        hundreds=int(worth != 1),
    )


def _shared_currency(first: Quantity, second: Quantity) -> str:
    one, other = whole_currency(first.currency)[0], whole_currency(second.currency)[0]
    if one and other and one != other:
        raise FormulaError(
            f"It mixes {one} with {other}, and there is no exchange rate. Compare ratios, or use one currency."
        )
    return first.currency or second.currency


def require_alike(first: Quantity, second: Quantity) -> None:
    """Refuse two quantities that cannot be added, subtracted or compared."""
    styles = {first.style, second.style}
    if first.dimensions != second.dimensions or (len(styles) > 1 and styles != {"%", "pp"}):
        fix = "Use facts of one kind."
        if {first.dimensions, second.dimensions} == {TOTAL, PER_SHARE}:
            fix = "Divide the total by shares_diluted first."
        elif first.dimensions == second.dimensions:
            fix = "Use facts of one kind, or put percent(...) or times(...) around a ratio."
        elif "%" in styles:
            fix = "To grow an amount, write amount * (1 + rate)."
        raise FormulaError(f"It adds or compares {first.describe()} and {second.describe()}. {fix}")
    _shared_currency(first, second)


def add(first: Quantity, second: Quantity) -> Quantity:
    """Return the sum. Points added to a percentage give a percentage."""
    require_alike(first, second)
    return replace(
        first,
        value=first.value + second.value,
        style=first.style if first.style == second.style else "%",
        currency=_shared_currency(first, second),
        is_difference=first.is_difference and second.is_difference,
    )


def subtract(first: Quantity, second: Quantity) -> Quantity:
    """Return the difference. That of two percentages is in points."""
    total = add(first, replace(second, value=-second.value))
    style = "pp" if second.style == "%" else first.style
    return replace(total, style=style, is_difference=not second.is_difference or first.is_difference)


def multiply(first: Quantity, second: Quantity) -> Quantity:
    """Return the product. A percentage of an amount is an amount, and a multiple of earnings is a price."""
    dimensions = Dimensions(
        *(one + other for one, other in zip(first.dimensions, second.dimensions, strict=True))
    )
    styles = (first.style, second.style)
    # A rate that has been added to 1 only scales the other factor.
    scaled = [factor for factor in (first, second) if not _is_factor(factor)]
    style: Style = ""
    if dimensions == PURE:
        kept = [factor.style for factor in scaled] or ["x"]
        style = next((_STYLES[name] for name in ("pp", "%", "x") if name in kept), "")
    is_valuation = "x" in styles and len(scaled) == 2
    return Quantity(
        first.value * second.value,
        dimensions,
        style,
        _shared_currency(first, second),
        Role.PRICE if is_valuation else max(first.role, second.role),
        is_growth=not scaled,
        hundreds=first.hundreds + second.hundreds,
    )


def _is_factor(quantity: Quantity) -> bool:
    return quantity.style == "x" and quantity.is_growth


def divide(top: Quantity, bottom: Quantity) -> Quantity:
    """Return the quotient. `bottom` is not zero."""
    dimensions = Dimensions(
        *(one - other for one, other in zip(top.dimensions, bottom.dimensions, strict=True))
    )
    currency, hundreds = _shared_currency(top, bottom), top.hundreds - bottom.hundreds
    value = top.value / bottom.value
    if dimensions != PURE:
        return Quantity(
            value, dimensions, "", currency if dimensions.money else "", top.role, hundreds=hundreds
        )
    if top.style == "x" and not top.is_growth and bottom.style == "%" and bottom.is_growth:
        return Quantity(value / 100, style="x")  # by custom, the PEG ratio divides by 5 for growth of 5%
    return Quantity(value, style=_style_of_ratio(top, bottom), hundreds=hundreds)


def _style_of_ratio(top: Quantity, bottom: Quantity) -> Style:
    if top.dimensions != PURE:
        reward_to_risk = top.role == Role.PRICE and bottom.is_difference
        return "x" if top.role > bottom.role or reward_to_risk else "%"
    if top.is_difference and not bottom.is_difference and not _is_factor(bottom):
        return "%"
    if bottom.style in ("%", "pp") or top.style == bottom.style == "x":
        return "x"
    return top.style
