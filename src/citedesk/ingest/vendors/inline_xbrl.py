"""This module reads a filing's statements and segments from the inline XBRL in its HTML."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from citedesk.i18n import Phrase
from citedesk.ingest.questions import unclear
from citedesk.ingest.raw import ORIGIN, RawTable
from citedesk.ingest.vendors.inline_facts import (
    Context,
    Dimensions,
    Element,
    Fact,
    read_contexts,
    read_facts,
    text_in,
)
from citedesk.ingest.vendors.inline_segments import part_values
from citedesk.ingest.vendors.xbrl import FORMS
from citedesk.ingest.vendors.xbrl_tags import (
    HEADLINE_TAGS,
    TAGS,
    has_passed,
    unit_of,
    values_of,
)
from citedesk.ingest.vendors.xbrl_values import Period, Tagged, Values
from citedesk.market.statement_items import PER_SHARE
from citedesk.market.symbols import normalize

_FORMAT = "inline XBRL"
_PERIODIC = ("10-K", "10-Q", "20-F", "40-F")
_STANDARD = ("us-gaap", "ifrs-full", "dei")
_OWN_CAPEX = re.compile(
    r"(?:(?:Purchases?|Acquisitions?|Additions?|Payments?|Expenditures)(?:Of|For|To|ToAcquire)Property"
    r"(?:Plant)?(?:And)?Equipment|(?:PaymentsFor)?CapitalExpenditures?)"
    r"(?!.*(?:Incurred|Accru|Paid|Payable|Financ|Lease|Noncash|NonCash|Discontinued|Commit|Included))"
)
"""A company that adds software or intangibles to its capex makes up a tag of its own, named like this."""
_ROUNDING = 0.02
_WHOLE_COMPANY: Dimensions = frozenset()
_CLASS_AXES = ("StatementClassOfStockAxis", "ClassesOfShareCapitalAxis")
_SECURITY = re.compile(
    r"(?P<common>common|ordinary|capital stock|beneficial interest|american deposit[ao]ry)"
    r"|notes?\b|bonds?\b|debentures?|prefer|warrants?|rights?\b|units?,? each|depositary|%",
    re.I,
)
"""The first of these words in a security's title says whether it is common stock."""


@dataclass(frozen=True)
class InlineFiling:
    """This is what a filing's inline XBRL says of the company, and its tagged numbers."""

    cik: int | None
    name: str | None
    form: str | None
    period_end: date | None
    titles: Mapping[str, str]
    """This gives the title of each listed class of common stock, by its ticker."""
    facts: Sequence[Fact] = field(repr=False)
    unreadable: int
    """This many tagged numbers could not be read."""

    @property
    def tickers(self) -> list[str]:
        """Return the tickers of the common stock, without those of notes, warrants and preferred shares."""
        return list(self.titles)

    def tables(self, ticker: str, filed: date | datetime) -> list[RawTable]:
        """Return the statements, the segments and the company, as known from `filed`. Empty ones are left out."""
        day = filed.date() if isinstance(filed, datetime) else filed
        figures = _Figures([fact for fact in self.facts if has_passed(fact.tag, fact.context.period[1], day)])
        shared = {"currency": figures.currency, "filed": filed, ORIGIN: self.form}

        def row(item: str, period: Period, value: float, **part: str) -> dict[str, Any]:
            return {"metric": item, "period_start": period[0], "period_end": period[1], "value": value} | part

        statements, segments = [], []
        if self.form is None or self.form.startswith(FORMS):
            self._check_filed(day)
            share_class = _class_letter(ticker, self.titles.get(normalize(ticker) or "", ""))
            statements = [shared | row(*found) for found in figures.statements(share_class)]
            segments = [
                shared | row(p.item, p.period, p.value, axis=p.axis, member=p.member, segment=p.label)
                for p in part_values(figures.amounts, figures.groups)
            ]
        # A foreign filer's ticker is often a receipt for several shares, or for part of one.
        company = {"name": self.name, "cik": self.cik, "receipt": self.form == "20-F" or None}
        companies = [company] if self.name or self.cik else []
        tables = [
            RawTable.of_records(rows, _FORMAT, kind=kind, ticker=ticker, decimal=".")
            for kind, rows in (("statements", statements), ("segments", segments), ("companies", companies))
            if rows
        ]
        if tables and (self.form or "").startswith(_PERIODIC) and not self._has_statements:
            cause = "its statements are not in this file, and may be in an exhibit"
            tables[0].remarks.append((cause, "none imported (`citedesk fetch` gets them from EDGAR)"))
        if tables and self.unreadable:
            tables[0].remarks.append((f"{self.unreadable:,} tagged numbers cannot be read", "those left out"))
        return tables

    @property
    def _has_statements(self) -> bool:
        return any(fact.tag in HEADLINE_TAGS for fact in self.facts)

    def _check_filed(self, day: date) -> None:
        if self._has_statements and self.period_end and day <= self.period_end:
            cause = Phrase(
                "it reports on the period to {end}, so it cannot have been filed on {day}",
                end=self.period_end,
                day=day,
            )
            raise unclear("bad_option", cause, "Give the day of its filing with --filed.", "filed")


def read_inline(root: Element) -> InlineFiling | None:
    """Return what a page's inline XBRL says, or None if it has none."""
    contexts = read_contexts(root)
    if not contexts:
        return None
    cover: dict[str, list[tuple[Context, str]]] = defaultdict(list)
    for element in root.iter("ix:nonnumeric"):
        prefix, _, tag = element.get("name", "").partition(":")
        if prefix == "dei" and (context := contexts.get(element.get("contextref", ""))):
            cover[tag].append((context, text_in(element)[:200]))

    def first(tag: str) -> str | None:
        """Return the filer's own value, since a joint filing also names its subsidiaries."""
        found = sorted(cover[tag], key=lambda fact: len(fact[0].dimensions))
        return found[0][1] or None if found else None

    cik, form = first("EntityCentralIndexKey") or "", first("DocumentType")
    facts, unreadable = read_facts(root, contexts)
    return InlineFiling(
        cik=int(cik) if re.fullmatch("[0-9]{1,10}", cik) else None,
        name=first("EntityRegistrantName"),
        form=form and form.upper(),
        period_end=cover["DocumentType"][0][0].period[1] if cover["DocumentType"] else None,
        titles=_common_stock(cover["TradingSymbol"], dict(cover["Security12bTitle"])),
        facts=facts,
        unreadable=unreadable,
    )


def _common_stock(symbols: Sequence[tuple[Context, str]], titles: Mapping[Context, str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for context, written in symbols:
        title, ticker = titles.get(context, ""), normalize(written.strip("\"'“”"))
        kind = _SECURITY.search(title)
        if ticker and ticker not in ("NONE", "N-A") and (kind is None or kind["common"]):
            found.setdefault(ticker, title)
    return found


def _class_letter(ticker: str, title: str) -> str:
    """Return the letter of a ticker's class of shares, from its title or its own ending, or else A."""
    named = re.search(r"\b(?i:class|series) ([A-Z])\b", title) or re.search(r"[-.]([A-Z])$", ticker)
    return named[1] if named else "A"


class _Figures:
    """This holds a filing's facts by their dimensions, with the most precise of any that are repeated."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        units = Counter(fact.unit for fact in facts if fact.tag in HEADLINE_TAGS)
        units = units or Counter(fact.unit for fact in facts if re.fullmatch("[A-Z]{3}", fact.unit))
        self.currency = units.most_common(1)[0][0] if units else "USD"
        self.amounts = [fact for fact in facts if fact.prefix in _STANDARD and fact.unit == self.currency]
        self._values: dict[tuple[Dimensions, str, str], dict[Period, float]] = defaultdict(dict)
        for fact in sorted(facts, key=lambda fact: fact.decimals):
            tag = fact.tag if fact.prefix in _STANDARD else f"{fact.prefix}:{fact.tag}"
            self._values[fact.context.dimensions, fact.unit, tag][fact.context.period] = fact.value
        self._own_capex = [f"{fact.prefix}:{fact.tag}" for fact in facts if _OWN_CAPEX.match(fact.tag)]
        self.groups = {
            dimensions: self._tagged(dimensions, self.currency) for dimensions, _, _ in self._values
        }
        whole = self._tagged(_WHOLE_COMPANY, self.currency)
        self._ends = {end for tag in HEADLINE_TAGS for _, end in whole(tag)}

    def _tagged(self, dimensions: Dimensions, unit: str) -> Tagged:
        return lambda tag: self._values.get((dimensions, unit, tag), {})

    def _item(self, item: str, dimensions: Dimensions = _WHOLE_COMPANY) -> Values:
        return values_of(item, self._tagged(dimensions, unit_of(item, self.currency)), self._ends)

    def statements(self, share_class: str) -> Iterator[tuple[str, Period, float]]:
        """Yield the whole company's items. What is tagged only by class of shares is taken for this class."""
        fallbacks = self._of_class(share_class) | {"capex": self._capex_under_own_tag()}
        for item in TAGS:
            for period, value in (self._item(item) or fallbacks.get(item, {})).items():
                yield item, period, value

    def _capex_under_own_tag(self) -> Values:
        """Return the first such tag that has the same periods as the cash flow statement."""
        periods, whole = self._item("operating_cash_flow").keys(), self._tagged(_WHOLE_COMPANY, self.currency)
        return next((whole(tag) for tag in self._own_capex if periods and whole(tag).keys() >= periods), {})

    def _by_class(self, item: str) -> dict[str, Values]:
        classes = {
            member: one for one in self.groups if len(one) == 1 for axis, member in one if axis in _CLASS_AXES
        }
        common = (member for member in sorted(classes) if "Prefer" not in member)
        return {member: values for member in common if (values := self._item(item, classes[member]))}

    def _of_class(self, letter: str) -> dict[str, Values]:
        """Return the figures per share of one class, and the counts in shares that are equal to that class's."""

        def own(classes: Mapping[str, Values]) -> Values:
            named = [member for member in classes if re.search(f"(?:Class|Series){letter}(?![a-z])", member)]
            named = named or [member for member in classes if member == "us-gaap:CommonStockMember"]
            if named:
                return classes[min(named, key=len)]
            return next(iter(classes.values())) if _all_alike(classes) else {}

        found = {item: own(self._by_class(item)) for item in PER_SHARE}
        # One class's diluted count may take in the classes that convert into it. If so, net income ÷ EPS shows it.
        counts, income = self._by_class("shares_diluted"), self._item("net_income")
        earnings = self._item("eps_diluted") or found["eps_diluted"]
        diluted = {}
        for period, eps in earnings.items():
            choices = [values[period] for values in counts.values() if period in values]
            if choices and period in income:
                misses = {count: abs(count * eps - income[period]) for count in (*choices, sum(choices))}
                diluted[period] = min(misses, key=misses.__getitem__)
        outstanding: dict[Period, float] = defaultdict(float)
        per_class = self._by_class("eps_diluted")
        if not per_class or _all_alike(per_class):  # shares that earn differently cannot be added up
            for values in self._by_class("shares_outstanding").values():
                for period, count in values.items():
                    outstanding[period] += count
        return found | {"shares_diluted": diluted, "shares_outstanding": outstanding}


def _all_alike(classes: Mapping[str, Values]) -> bool:
    """Say whether there are classes, and they all have the same figures but for rounding."""
    if not classes:
        return False
    first, *others = classes.values()
    return all(
        math.isclose(value, first.get(period, value), rel_tol=_ROUNDING)
        for other in others
        for period, value in other.items()
    )
