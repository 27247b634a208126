"""A column that is labelled as twelve months is never taken for a quarter, however near its neighbour ends."""

import pytest

from tests.support.markets import load, prices

ABOVE = "Fiscal Year,TTM,FY 2023\nPeriod Ending,2023-12-31,2023-09-30\nRevenue,420,400\n"
BELOW = "asOfDate,2023-12-31,2023-09-30\nperiodType,TTM,12M\nTotalRevenue,420,400\n"


@pytest.mark.parametrize("text", [ABOVE, BELOW], ids=["above", "below"])
def test_a_trailing_year_beside_a_fiscal_year(empty, text):
    load(empty, {"prices": prices("ACME", [10] * 5)})
    load(empty, {"income": text}, ticker="ACME")
    facts = empty.evidence("ACME", "2024-06-14").facts
    assert facts["revenue_ttm"].value == 420
    assert "revenue" not in facts
