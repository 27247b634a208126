"""A figure for a year, or for the year to date, never passes for a quarter's."""

import pytest

from citedesk.checker import Checker, Item
from citedesk.evidence.extraction import CandidateFigure, confirm, propose
from tests.evidence.filers import gaps
from tests.support.markets import DAY, load, prices

YEARS = """ticker,period_end,filed,revenue,operating_income,net_income
ACME,2022-12-31,2023-02-20,800000000,120000000,80000000
ACME,2023-12-31,2024-02-20,1000000000,180000000,120000000
"""


@pytest.fixture
def annual(empty):
    load(empty, {"prices": prices("ACME", range(100, 130)), "statements": YEARS})
    return empty


def test_annual_statements_give_annual_growth_and_margins(annual):
    evidence = annual.evidence("ACME", DAY)
    expected = {"revenue_growth": 25, "net_income_growth": 50, "operating_margin": 18, "net_margin": 12}
    for key, value in expected.items():
        assert evidence.facts[key].value == value
        assert evidence.facts[key].period == "2023-01-01/2023-12-31"
        assert evidence.facts[key].label.endswith("annual")
    assert "revenue" not in evidence.facts
    assert "annual_only" in gaps(evidence)


def test_the_report_speaks_of_the_year(annual):
    result = annual.analyze("ACME", DAY, depth="quick")
    assert result.outcome == "published"
    assert not [gap for gap in result.gaps if gap.code.startswith("role_")]
    assert "Annual revenue was" in result.report
    assert "in the quarter" not in result.report


def test_the_checker_does_not_take_an_annual_margin_for_a_quarters(annual):
    margin = annual.evidence("ACME", DAY).facts["net_margin"]
    checker = Checker([Item(margin.id, fact=margin)], by_id=False)
    assert checker.check("The annual net margin was 12%.").ok
    assert not checker.check("The quarterly net margin was 12%.").ok


def test_a_later_quarter_takes_over_from_the_years(annual):
    quarter = (
        "ticker,period_end,period,filed,revenue,net_income\nACME,2024-03-31,Q1,2024-05-01,300000000,15000000"
    )
    load(annual, {"quarter": quarter})
    facts = annual.evidence("ACME", DAY).facts
    assert facts["net_margin"].value == 5
    assert facts["net_margin"].span is None
    assert "revenue_growth" not in facts


@pytest.mark.parametrize(
    "rest",
    [
        "Year-to-date revenue was $2.9 billion and year-to-date EPS was $6.20.",
        "For the first nine months, revenue was $2.9 billion. Diluted EPS was $6.20.",
        "Revenue was $2.9 billion for the six months ended June 30, 2024.",
        "In the first half of 2024, revenue was $2.9 billion and EPS was $6.20.",
        "Revenue was $2.9 billion in the first three quarters.",
        "En el primer semestre, los ingresos fueron de $2.9 billion.",
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_the_quarters_figures_are_told_from_the_year_to_dates(rest, order):
    story = " ".join(["Second-quarter revenue was $980 million and EPS was $2.05.", rest][::order])
    spans = {found.value: confirm(found, story, "USD").span for found in propose(story)}
    assert [value for value, span in spans.items() if span == "quarter"] == ["$980 million", "$2.05"]
    assert {span for span in spans.values() if span != "quarter"} in ({"half"}, {"year_to_date"})
    assert confirm(CandidateFigure(rest, "revenue", False, "$2.9 billion"), story, "USD").span != "quarter"


def test_guidance_for_half_a_year_is_still_extracted():
    story = "For the second half, Acme expects revenue of $2.9 billion."
    assert [(found.metric, found.guidance) for found in propose(story)] == [("revenue", True)]
