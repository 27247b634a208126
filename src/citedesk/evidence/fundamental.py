"""This module computes facts from one company's statements, as filed by the cutoff."""

import math
from collections.abc import Sequence
from datetime import date, timedelta

import polars as pl

from citedesk.evidence.conflicts import withhold_doubtful_margins, withhold_doubtful_value
from citedesk.evidence.section import Section
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import ACTIONS, STATEMENTS
from citedesk.market.statement_items import COVER_ITEMS
from citedesk.records.evidence import Fact
from citedesk.signals.ledger import (
    BALANCES,
    SAME_END,
    Ledger,
    StatementLine,
    conversion,
    lines_of,
)
from citedesk.text.formatting import whole_currency

_QUARTERLY = ("revenue", "operating_income", "net_income", "eps_diluted", "operating_cash_flow")
_OLD_AFTER = timedelta(days=200)


def add_statement_facts(section: Section, view: AsOf, company: Company, close: Fact, as_traded: bool) -> None:
    """Add the latest figures, their ratios, the valuation and the dividend, with a gap for what is missing."""
    statements = view.rows(STATEMENTS, [company.id]).filter(~pl.col("metric").is_in(COVER_ITEMS))
    if statements.is_empty():
        section.add_gap("no_statements")
        return
    ledger = Ledger()
    for line in lines_of(statements):
        ledger.add(line)
    newest = max(statements["period_end"])
    facts = _StatementFacts(section, ledger)
    for metric in (*_QUARTERLY, *BALANCES):
        if found := facts.current(metric, "quarter" if metric in _QUARTERLY else "instant", newest):
            facts.add(metric, found.value, [found])
    annual = facts.is_annual(newest)
    facts.add_ratios("year" if annual else "quarter", newest)
    actions = view.rows(ACTIONS, [company.id])
    facts.add_valuation(close, actions.filter(kind="split"), as_traded, company.shares_each)
    paid = actions.filter(
        pl.col("kind") == "dividend", pl.col("known_at") > view.cutoff - timedelta(days=366)
    )
    for row in paid.tail(1).iter_rows(named=True):
        section.add("dividend", row["paid"] or row["value"], row["source"], row["known_at"], row["day"])

    if annual:
        section.add_gap("annual_only")
    flows = ("revenue_ttm",) if annual else _QUARTERLY
    section.add_gap_for_missing(
        "missing_items", (*flows, *BALANCES, "revenue_growth", "net_income_ttm", "shares_diluted")
    )
    withhold_doubtful_margins(section)
    if as_traded and ledger.shares():
        withhold_doubtful_value(section, view, company)
    if any(fact.assumed for fact in section.facts.values()):
        section.add_gap("assumed_filing")
    if view.cutoff.date() - newest > _OLD_AFTER:
        section.add_gap("old_statements", day=newest)


class _StatementFacts:
    """This adds facts to a section from the lines of a company's statements."""

    def __init__(self, section: Section, ledger: Ledger) -> None:
        self._section, self._ledger = section, ledger
        self._facts = section.facts
        self._default_currency = whole_currency(section.currency)[0]

    def add(
        self, key: str, value: float, lines: Sequence[StatementLine], *, whole_span: bool = False
    ) -> None:
        """Add a fact about the first line's period, which became known when the last of its lines did."""
        first, last = lines[0], max(lines, key=lambda line: line.known_at)
        start = min(line.period_start for line in lines) if whole_span else first.period_start
        self._section.add(
            key,
            value,
            last.source,
            last.known_at,
            first.period_end,
            start if start < first.period_end else None,
            currency=first.currency or self._default_currency,
            assumed=last.assumed,
        )

    def is_annual(self, newest: date) -> bool:
        """Say whether the newest statement gives revenue or net income for a year, and neither for a quarter."""
        spans = {
            span
            for span in ("quarter", "year")
            for metric in ("revenue", "net_income")
            if self.current(metric, span, newest)
        }
        return spans == {"year"}

    def add_ratios(self, span: str, newest: date) -> None:
        """Add twelve-month totals, and the growth and margins of the newest `quarter` or `year`."""
        for metric in ("revenue", "net_income"):
            pair = next(self._ledger.year_on_year(metric, span), None)
            if pair and pair[0] == self.current(metric, span, newest) and pair[1].value > 0:
                self._add_ratio(f"{metric}_growth", 100 * (pair[0].value / pair[1].value - 1), pair, span)
            if year := self._ledger.trailing_year(metric):
                self.add(f"{metric}_ttm", sum(line.value for line in year), year, whole_span=True)
        revenue = self.current("revenue", span, newest)
        for key, metric in (("operating_margin", "operating_income"), ("net_margin", "net_income")):
            income = self.current(metric, span, newest)
            if income and revenue and revenue.value > 0:
                self._add_ratio(key, 100 * income.value / revenue.value, [income, revenue], span)

    def current(self, metric: str, span: str, newest: date) -> StatementLine | None:
        """Return the newest statement's line, or None if it has none: an older one would pass for current."""
        found = self._ledger.latest(metric, span)
        return found if found and found.period_end >= newest - SAME_END else None

    def _add_ratio(self, key: str, value: float, lines: Sequence[StatementLine], span: str) -> None:
        self.add(key, value, lines)
        if span == "year" and (fact := self._facts.get(key)):
            self._facts[key] = fact.model_copy(update={"span": span, "label": f"{fact.label}, annual"})

    def add_valuation(
        self, close: Fact, splits: pl.DataFrame, as_traded: bool, shares_each: float | None
    ) -> None:
        """Add the market value and its multiples, or a gap that says why they are withheld."""
        shares = self._ledger.shares()
        if shares is None or close.period_end - shares.period_end > timedelta(days=500):
            return
        self.add("shares_diluted", shares.value, [shares])
        rate = conversion(shares.currency, close.unit)
        if not as_traded:
            self._section.add_gap("valuation_adjusted")
        elif shares_each is None:
            self._section.add_gap("valuation_receipt")
        elif rate is None:
            self._section.add_gap("valuation_currency", price=close.unit, statements=shares.currency)
        else:
            since = splits.filter(
                pl.col("known_at").is_between(shares.known_at, close.known_at, closed="right")
            )
            worth = close.value * rate * shares.value / shares_each * math.prod(since["value"])
            self._add_priced("market_cap", worth, close, self._facts["shares_diluted"])
            for key, base in (
                ("pe_ratio", "net_income_ttm"),
                ("ps_ratio", "revenue_ttm"),
                ("pb_ratio", "equity"),
            ):
                if base in self._facts and self._facts[base].value > 0:
                    self._add_priced(key, worth / self._facts[base].value, close, self._facts[base])

    def _add_priced(self, key: str, value: float, close: Fact, base: Fact) -> None:
        source, known_at = f"{close.source}, {base.source}", max(close.known_at, base.known_at)
        currency = self._facts["equity"].unit if "equity" in self._facts else self._default_currency
        self._section.add(
            key, value, source, known_at, close.period_end, currency=currency, assumed=base.assumed
        )
