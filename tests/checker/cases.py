"""These helpers build sources, and turn a check into one short outcome that a table of cases can state."""

from datetime import date

import pytest

from citedesk.catalog import make_fact
from citedesk.checker import Checker, Item
from citedesk.records.evidence import Fact
from tests.support.markets import CUTOFF

NORLAND = "NRLD Norland Corp"
TESSALY = "TSLY Tessaly Inc."

STATEMENT = """\
(in millions, except per share data)

| | 2024 | 2023 |
|---|--:|--:|
| Hardware revenue | $ 3,150 | $ 2,520 |
| Software revenue | 1,470 | 1,680 |
| Total revenue | 4,620 | 4,200 |
| Cost of sales | 2,541 | 2,436 |
| Research and development | 612 | 577 |
| Operating income | 693 | 546 |
| Net income (loss) | (84) | 315 |
| Total current assets | 1,944 | 1,733 |
| Total current liabilities | 1,215 | 1,391 |
"""


def against(*texts, **options):
    """Return a checker like the one that `check --source` uses."""
    return Checker([Item(f"s{n}", text) for n, text in enumerate(texts, 1)], by_id=False, **options)


def catalogued(company=NORLAND, **values):
    facts = (
        make_fact(key, value, end=CUTOFF.date(), source="test", known_at=CUTOFF, currency="USD")
        for key, value in values.items()
    )
    prefix = "" if company == NORLAND else f"{company.split()[0]}_"
    return [Item(prefix + fact.id, fact=fact, company=company) for fact in facts]


def labelled(key, label, value, period, name=""):
    fact = Fact(
        id=key,
        label=label,
        value=value,
        unit="USD",
        period=period,
        source="test",
        known_at=CUTOFF,
        topic="fundamental",
    )
    return Item(key, fact=fact, company=NORLAND, period_name=name)


def story(key, text, day=date(2024, 6, 10)):
    return Item(key, text, dated=day)


def evidence(*items, **options):
    """Return a checker like the desk's, for texts about Norland."""
    return Checker(items, about=NORLAND, others=[TESSALY], **options)


def market():
    return catalogued(
        close=84.37,
        sma_50=90.12,
        sma_200=79.55,
        high_52w=121.48,
        low_52w=81.06,
        rsi_14=27.63,
        return_20d=-7.41,
        market_return_20d=2.18,
        revenue=4_620e6,
        revenue_growth=10.37,
        pe_ratio=21.84,
        insider_purchases=0,
        insider_sales=7,
    )


def outcome(checker, text, cites=None):
    """Return the first failure as "verdict: reason", or else "supported", or "no claim"."""
    claims = checker.check(text, cites).claims
    for claim in claims:
        if claim.verdict != "supported":
            return f"{claim.verdict}: {claim.reason}"
    return "supported" if claims else "no claim"


def table(*cases):
    """Run a test on each pair of a text and the start of its expected outcome."""
    return pytest.mark.parametrize(("text", "expected"), cases)
