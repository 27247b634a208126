import pytest

from tests.evidence.accounts import accounts, evidence_of

FILED_YEAR = "ticker,period_start,period_end,filed,pretax_income\nACME,2024-01-01,2024-12-31,2025-02-20,{}\n"
REGIONS = """ticker,period_start,period_end,filed,region,revenue
ACME,2024-10-01,2024-12-31,2025-01-30,country:US,600000000
ACME,2024-10-01,2024-12-31,2025-01-30,country:DE,250000000
ACME,2024-10-01,2024-12-31,2025-01-30,us-gaap:NonUsMember,{}
"""


@pytest.mark.parametrize(("pretax", "has_operating_margin"), [(800_000_000, False), (750_000_000, True)])
def test_a_vendors_operating_income_that_is_the_filed_pretax_income_is_not_used(
    empty, pretax, has_operating_margin
):
    evidence = evidence_of(empty, accounts().drop("pretax_income"), filing=FILED_YEAR.format(pretax))
    assert ("operating_margin" in evidence.facts) == has_operating_margin
    assert "net_margin" in evidence.facts


@pytest.mark.parametrize(("abroad", "is_the_rest"), [(150_000_000, True), (400_000_000, False)])
def test_what_is_left_after_named_countries_is_the_rest_of_the_world(empty, abroad, is_the_rest):
    evidence = evidence_of(empty, regions=REGIONS.format(abroad))
    (regions,) = (exhibit for exhibit in evidence.exhibits if exhibit.id == "by_region")
    assert ("Rest of the world" in [row.label for row in regions.rows]) == is_the_rest
