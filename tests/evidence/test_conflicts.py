"""A figure that an independent one contradicts is withheld, and a sound one is not."""

import numpy as np
import pytest

from citedesk.market.prices import price_grid
from citedesk.settings.signals import SignalOptions
from citedesk.signals.inputs import gather_inputs
from citedesk.signals.timeline import Timeline
from tests.evidence.filers import fact, gaps, import_closes, import_facts, import_filer
from tests.support.markets import load, prices

VALUATION = {"market_cap", "pe_ratio", "ps_ratio", "pb_ratio", "book_to_price"}


def test_adjusted_prices_taken_as_traded_fall_short_of_the_public_float(empty):
    import_filer(empty, split=10)
    import_closes(empty, 10, 10)
    evidence = empty.evidence("ACME", "2023-09-15")
    assert not VALUATION & evidence.facts.keys()
    assert gaps(evidence)["valuation_below_float"].details == {"times": "9.5", "day": "2022-06-30"}
    assert "--basis splits" in gaps(evidence)["valuation_below_float"].message
    assert evidence.facts["revenue"].value == 5e8
    # Once the count has caught up with the prices, the float bears the value out.
    assert empty.evidence("ACME", "2024-09-13").facts["pe_ratio"].value == 25


def test_a_float_counts_only_from_its_filing(empty):
    import_filer(empty, split=10)
    import_closes(empty, 10, 10)
    assert "market_cap" in empty.evidence("ACME", "2023-02-09").facts
    assert "market_cap" not in empty.evidence("ACME", "2023-02-10").facts


@pytest.mark.parametrize("split", [2, 10, 1 / 8])
def test_a_missing_split_withholds_the_value_until_the_next_count(empty, split):
    import_filer(empty, split=split)
    import_closes(empty, 100, 100 / split)
    assert empty.evidence("ACME", "2024-06-07").facts["pe_ratio"].value == 25
    between = empty.evidence("ACME", "2024-07-15")
    assert not VALUATION & between.facts.keys()
    assert gaps(between)["valuation_jump"].details == {"day": "2024-06-10"}
    after = empty.evidence("ACME", "2024-09-13")
    assert after.facts["pe_ratio"].value == 25
    assert gaps(after)["unrecorded_split"].details["split"] == {2: "2:1", 10: "10:1", 1 / 8: "1:8"}[split]


def test_restated_counts_show_that_prices_are_adjusted(empty):
    import_filer(empty, split=4, float_share=0)
    import_closes(empty, 5, 5)  # adjusted for this split, and for a later one of 5:1
    evidence = empty.evidence("ACME", "2024-09-13")
    assert not VALUATION & evidence.facts.keys()
    assert gaps(evidence)["valuation_restated"].details == {"split": "4:1"}


def test_a_split_counted_twice_is_far_above_the_float(empty):
    import_filer(empty, split=12)
    import_closes(empty, 1200, 100 / 12)
    evidence = empty.evidence("ACME", "2023-09-15")
    assert not VALUATION & evidence.facts.keys()
    assert "valuation_above_float" in gaps(evidence)


@pytest.mark.parametrize("split", [1, 1.5, 10, 1 / 8])
@pytest.mark.parametrize("float_share", [0.03, 0.5, 1.15, 950])
def test_sound_prices_raise_no_alarm_whoever_holds_the_shares(empty, split, float_share):
    """The floats are a controlled company's, one with an uncounted class, and one tagged in the wrong scale."""
    import_filer(empty, split=split, float_share=float_share)
    import_closes(empty, 100, 100 / split, split=None if split == 1 else split)
    for day in ("2023-09-15", "2024-07-15", "2024-09-13", "2025-03-14"):
        evidence = empty.evidence("ACME", day)
        assert evidence.facts["pe_ratio"].value == pytest.approx(25)
        assert evidence.facts["book_to_price"].value == pytest.approx(0.2)
        assert gaps(evidence).keys() <= {"missing_items", "missing_inputs", "short_past", "partial_score"}


@pytest.mark.parametrize("after", [60, 42, 135])
def test_a_large_move_that_is_no_splits_multiple_raises_no_alarm(empty, after):
    import_filer(empty)
    import_closes(empty, 100, after)
    assert empty.evidence("ACME", "2024-07-15").facts["pe_ratio"].value == after / 4


@pytest.mark.parametrize("closes", [(10, 10), (100, 10), (1000, 10)])
def test_a_backtest_withholds_book_to_price_on_the_dates_that_the_evidence_does(empty, closes):
    import_filer(empty, split=10)
    import_closes(empty, *closes)
    view = empty._runtime.present()
    calendar = view.calendar("XNYS")
    weeks = calendar.closes[calendar.week_ends]
    weeks = weeks[(weeks > np.datetime64("2023-01-01")) & (weeks < np.datetime64("2025-03-31"))][::7]
    grid = price_grid(view, list(view.listed), calendar, 0)
    signal = gather_inputs(view, grid, Timeline.at(calendar, weeks), SignalOptions()).book_to_price[:, 0]
    assert 0 < np.isnan(signal).sum() < len(weeks)
    for week, value in zip(weeks, signal, strict=True):
        facts = empty.evidence("ACME", str(week)[:10]).facts
        assert ("market_cap" in facts) == (not np.isnan(value)), week


def with_statement(workspace, **items):
    row = {"ticker": "ACME", "period_end": "2024-03-31", "period": "Q1", "filed": "2024-05-01"} | items
    statement = ",".join(row) + "\n" + ",".join(map(str, row.values())) + "\n"
    load(workspace, {"prices": prices("ACME", [100] * 30), "statements": statement})
    return workspace.evidence("ACME", "2024-06-14")


@pytest.mark.parametrize("scale", [1e3, 1e6])
def test_amounts_in_a_larger_unit_are_withheld(empty, scale):
    evidence = with_statement(
        empty, revenue=5e8 / scale, net_income=1e8 / scale, equity=2e9 / scale, shares=1e8
    )
    assert not {*VALUATION, "revenue", "equity"} & evidence.facts.keys()
    assert "--scale" in gaps(evidence)["valuation_too_high"].message
    assert evidence.facts["net_margin"].value == 20


def test_a_share_count_in_thousands_is_withheld(empty):
    evidence = with_statement(empty, revenue=5e8, net_income=1e8, equity=2e9, shares=1e5)
    assert not {*VALUATION, "shares_diluted"} & evidence.facts.keys()
    assert "valuation_too_low" in gaps(evidence)


@pytest.mark.parametrize(
    "items",
    [
        {"revenue": 1e4, "net_income": -8e7, "equity": 6e8},  # a drug developer
        {"revenue": 2e11, "net_income": -5e9, "equity": -3e10},  # a retailer near bankruptcy
        {"revenue": 5e8, "net_income": 1e4, "equity": 1e6},  # buybacks have used up its equity
    ],
)
def test_one_extreme_multiple_is_no_conflict(empty, items):
    evidence = with_statement(empty, shares=1e8, **items)
    assert evidence.facts["market_cap"].value == 1e10
    assert "net_margin" in evidence.facts


def test_income_above_revenue_withholds_the_revenue(empty):
    evidence = with_statement(empty, revenue=6e7, net_income=7e7)
    assert not {"revenue", "net_margin"} & evidence.facts.keys()
    assert "partial" in gaps(evidence)["margin_over_100"].message
    assert evidence.facts["net_income"].value == 7e7


def test_a_gain_below_the_operating_line_costs_only_the_net_margin(empty):
    evidence = with_statement(empty, revenue=6e7, operating_income=1.5e7, net_income=7e7)
    assert "net_margin" not in evidence.facts
    assert "net_margin_over_100" in gaps(evidence)
    assert evidence.facts["operating_margin"].value == 25


FEES = "RevenueFromContractWithCustomerExcludingAssessedTax"


@pytest.mark.parametrize(
    ("tags", "revenue"),
    [
        ({FEES: 40, "RevenuesNetOfInterestExpense": 300}, 300),
        ({"Revenues": 40, "RevenuesNetOfInterestExpense": 300}, 300),
        ({FEES: 40, "InterestIncomeExpenseNet": 220, "NoninterestIncome": 80}, 300),
        ({FEES: 40, "InterestIncomeExpenseNet": 220, "NoninterestExpense": 150}, None),
        ({FEES: 40, "PremiumsEarnedNet": 250, "Revenues": 300}, 300),
        ({FEES: 40, "PremiumsEarnedNet": 250}, None),
        ({FEES: 40, "PremiumsEarnedNet": 250, "Revenues": 230}, 230),  # it lost money on its investments
        ({FEES: 40, "InterestIncomeExpenseNet": 90}, 40),  # no bank, but it holds a lot of cash
        ({FEES: 300, "PremiumsEarnedNet": 5}, 300),
    ],
)
def test_a_banks_or_an_insurers_revenue_is_its_total(empty, tags, revenue):
    rows = {"NetIncomeLoss": 30} | tags
    import_facts(empty, {tag: [fact(n, "2024-03-31", "2024-05-01", "2024-01-01")] for tag, n in rows.items()})
    load(empty, {"prices": prices("ACME", [100] * 30)})
    found = empty.evidence("ACME", "2024-06-14").facts.get("revenue")
    assert (found and found.value) == revenue


def test_nvidias_adjusted_prices_give_no_multiple(data, empty):
    empty.import_data(data / "sec-edgar" / "companyfacts_CIK0001045810.json.gz", ticker="NVDA")
    load(empty, {"prices": prices("NVDA", np.linspace(15, 42, 300), "2023-06-30")})
    evidence = empty.evidence("NVDA", "2023-06-30")
    assert not VALUATION & evidence.facts.keys()
    assert gaps(evidence)["valuation_below_float"].details["day"] == "2022-07-29"
