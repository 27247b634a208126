"""This module lists the facts that a screen can name, and answers a name that is not among them."""

import math
from collections.abc import Mapping
from datetime import UTC, date, datetime
from difflib import get_close_matches

from citedesk.catalog import CATALOG, make_fact, topic_of
from citedesk.checker.formulas.syntax import FormulaError
from citedesk.records.evidence import Fact
from citedesk.records.screen import ScreenFact

TEXT = "text"
TEXT_FACTS = {
    "ticker": "Symbol",
    "name": "Company's name",
    "sector": "Sector",
    "industry": "Industry",
    "exchange": "Exchange's code, such as XNYS",
    "currency": "Currency of the price",
    "rule": "The rule's answer: buy, hold or sell",
}
_OF_A_DECISION = ("plan", "portfolio")
_USUAL_NAMES = {
    "pe_ratio": "p e pe per p_e",
    "pb_ratio": "pb p_b price_to_book",
    "ps_ratio": "ps p_s price_to_sales",
    "close": "price last",
    "market_cap": "mcap cap size market_value",
    "return_on_equity": "roe",
    "return_on_capital": "roic roce",
    "free_cash_flow_ttm": "fcf",
    "free_cash_flow_yield": "fcf_yield",
    "dividend_yield": "yield",
    "enterprise_value": "ev",
    "revenue_ttm": "sales",
    "revenue_growth": "sales_growth growth",
    "momentum_12_1": "return_12m return_1y",
    "return_20d": "return_1m",
    "ticker": "symbol",
    "pe_ratio / eps_growth": "peg peg_ratio",
    "debt / equity": "debt_to_equity debt_equity leverage",
}
"""Other screeners use these names, which no likeness of spelling would lead to."""
_MOST_NEAR = 4


class Vocabulary:
    """This holds the catalogue's facts, the text facts and the store's economic series."""

    def __init__(self, economy: Mapping[str, Fact]) -> None:
        self.economy = economy
        facts = [
            ScreenFact(id=key, name=name, unit=TEXT, topic="company") for key, name in TEXT_FACTS.items()
        ]
        facts += [
            ScreenFact(id=key, name=str(spec.name), unit=spec.unit, topic=topic_of(key))
            for key, spec in CATALOG.items()
            if topic_of(key) not in _OF_A_DECISION
        ]
        facts += [
            ScreenFact(id=key, name=f.label, unit=f.unit, topic="economy") for key, f in economy.items()
        ]
        self.facts = {fact.id: fact for fact in facts}

    def describe(self, key: str) -> ScreenFact:
        """Return what an id stands for, even after another stock's symbol, or raise a `FormulaError`."""
        name = key.rpartition(".")[2]
        if name in self.facts:
            return self.facts[name]
        if name in CATALOG:
            raise FormulaError(
                f"{name} belongs to a decision, so no stock has it in a screen. Use another fact."
            )
        name = name.rstrip("_")
        nearest = f" The nearest are {', '.join(near)}." if (near := self._nearest(name)) else ""
        raise FormulaError(
            f"No fact has the id {name[:60]}.{nearest} `citedesk screen --facts` lists them all."
        )

    def stand_in(self, key: str) -> Fact:
        """Return a fact that has the right unit and no value, with which a formula's units can be checked."""
        described = self.describe(key)
        if described.unit == TEXT:
            raise FormulaError(
                f'{key} is a text, so compare it with one in quotes, as in {key} == "Some text". In a shell, '
                "put single quotes around the whole condition."
            )
        if described.id in self.economy:
            return self.economy[described.id].model_copy(update={"value": math.nan})
        never = datetime.min.replace(tzinfo=UTC)
        return make_fact(described.id, math.nan, end=date.min, source="", known_at=never, currency="USD")

    def _nearest(self, name: str) -> list[str]:
        usual = [key for key, names in _USUAL_NAMES.items() if name in names.split()]
        words = set(name.split("_"))
        containing = sorted((key for key in self.facts if words <= set(key.split("_"))), key=len)
        alike = get_close_matches(name, self.facts, n=_MOST_NEAR, cutoff=0.7)
        return list(dict.fromkeys([*usual, *containing[:2], *alike, *containing]))[:_MOST_NEAR]
