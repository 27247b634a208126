"""The history derives what was not reported from the rows known at its moment."""

from datetime import UTC, date, datetime

import pytest

from citedesk.signals.financial_history import history_of
from tests.support.markets import load

HEADER = "ticker,metric,period_start,period_end,filed,value\n"


@pytest.fixture
def history(empty):
    """Imports lines such as `revenue 2024-01-01 2024-03-31 2024-05-01 10`, and returns the history."""

    def make(lines, split=None, **tables):
        rows = "".join(
            f"ACME,{','.join(line.split()).replace('?', '')}\n" for line in lines.strip().splitlines()
        )
        if split:
            tables["actions"] = f"ticker,ex_date,split\nACME,2024-06-10,{split}\n"
        load(empty, {"statements": HEADER + rows} | tables)
        view = empty._runtime.present()
        return history_of(view, view.owner("ACME"))

    return make


def on(history, day):
    return history.at(datetime.fromisoformat(day).replace(tzinfo=UTC))


def values(history, item, span="quarter"):
    return [line.value for line in history.lines(item, span)]


CASH_FLOWS = """
    operating_cash_flow 2024-01-01 2024-03-31 2024-05-01 10
    operating_cash_flow 2024-01-01 2024-06-30 2024-08-01 30
    operating_cash_flow 2024-01-01 2024-09-30 2024-11-01 60
    operating_cash_flow 2024-01-01 2024-12-31 2025-02-01 100
    capex 2024-01-01 2024-09-30 2024-11-01 -6
    capex 2024-01-01 2024-12-31 2025-02-01 -10
"""


def test_quarters_and_free_cash_flow_are_known_when_their_last_operand_was(history):
    found = history(CASH_FLOWS)
    assert values(found, "operating_cash_flow") == [40, 30, 20, 10]
    assert [line.derived for line in found.lines("operating_cash_flow", "quarter")] == [
        True,
        True,
        True,
        False,
    ]
    (last,) = found.lines("free_cash_flow", "quarter")
    assert (last.period_start, last.value, last.known_at.month) == (date(2024, 10, 1), 36, 2)
    assert last.derived
    assert values(on(found, "2025-01-31"), "operating_cash_flow") == [30, 20, 10]
    assert on(found, "2025-01-31").at(found.moment).moment.month == 1


def test_a_fourth_quarter_is_the_year_less_three_quarters_whose_ends_are_rounded(history):
    found = history("""
        revenue 2024-01-01 2024-03-31 2024-05-01 10
        revenue 2024-04-01 2024-06-30 2024-08-01 20
        revenue 2024-07-01 2024-09-30 2024-11-01 30
        revenue 2023-12-31 2024-12-28 2025-02-01 100
        cost_of_revenue 2024-01-01 2024-12-31 2025-02-01 55
        shares_diluted 2024-01-01 2024-09-30 2024-11-01 7
        shares_diluted 2024-01-01 2024-12-31 2025-02-01 8
    """)
    assert values(found, "revenue") == [40, 30, 20, 10]
    assert values(found, "gross_profit", "year") == [45]
    assert values(found, "shares_diluted") == []


@pytest.mark.parametrize("days", [("2024-07-25", "2024-08-02"), ("2024-08-02", "2024-07-25")])
def test_a_figure_has_its_first_date_and_its_exact_period(history, days):
    lines = "revenue 2024-04-01 2024-06-30 {} 10\nrevenue 2024-03-31 2024-06-29 {} 10"
    (line,) = history(lines.format(*days)).lines("revenue", "quarter")
    assert (line.period_start, line.period_end) == (date(2024, 3, 31), date(2024, 6, 29))
    assert line.known_at.month == 7


def test_a_restatement_counts_from_its_filing_and_moves_a_quarter_only_with_both_sides(history):
    found = history("""
        revenue 2023-01-01 2023-09-30 2023-11-01 60
        revenue 2023-01-01 2023-12-31 2024-02-01 100
        revenue 2023-01-01 2023-09-30 2024-11-01 30
        revenue 2023-01-01 2023-12-31 2025-02-01 50
    """)
    assert values(on(found, "2024-12-01"), "revenue", "year") == [100]
    assert values(on(found, "2024-12-01"), "revenue") == [40]
    assert values(found, "revenue", "year") == [50]
    assert values(found, "revenue") == [20]


def test_a_year_that_was_recast_gives_no_quarter_until_its_nine_months_are_too(history):
    found = history("""
        revenue 2022-01-01 2022-09-30 2022-11-01 75
        revenue 2022-01-01 2022-12-31 2023-02-01 100
        revenue 2023-01-01 2023-09-30 2023-11-01 75
        revenue 2022-01-01 2022-12-31 2024-02-01 80
        revenue 2023-01-01 2023-12-31 2024-02-01 80
        revenue 2023-01-01 2023-09-30 2024-11-01 60
    """)
    assert values(on(found, "2024-03-01"), "revenue") == [25]
    assert values(found, "revenue") == [20, 25]


def test_twelve_months_roll_on_from_the_last_year(history):
    found = history("""
        capex 2023-01-01 2023-12-31 2024-02-01 100
        capex 2023-01-01 2023-06-30 2024-08-01 40
        capex 2024-01-01 2024-06-30 2024-08-01 70
    """)
    year = found.trailing_year("capex")
    assert (year.period_start, year.period_end, year.value) == (date(2023, 7, 1), date(2024, 6, 30), 130)
    assert on(found, "2024-07-01").trailing_year("capex").value == 100
    assert found.trailing_year("revenue") is None


def test_twelve_months_to_a_quarters_end_are_no_fiscal_year(history):
    found = history("""
        revenue 2023-01-01 2023-12-31 2024-02-01 900
        capex 2023-01-01 2023-12-31 2024-02-01 100
        capex 2023-04-01 2024-03-31 2024-05-01 110
    """)
    assert values(found, "capex", "year") == [100]
    assert found.trailing_year("capex").value == 110


ACROSS_A_SPLIT = """
    shares_diluted 2023-01-01 2023-12-31 2024-02-01 100
    eps_diluted 2023-01-01 2023-12-31 2024-02-01 20
    shares_diluted 2022-01-01 2022-12-31 2024-02-01 102
    eps_diluted 2022-01-01 2022-12-31 2024-02-01 10
    shares_diluted 2023-01-01 2023-12-31 2025-02-01 1000
    eps_diluted 2023-01-01 2023-12-31 2025-02-01 2
    shares_diluted 2024-01-01 2024-12-31 2025-02-01 990
    eps_diluted 2024-01-01 2024-12-31 2025-02-01 3
"""


@pytest.mark.parametrize(("split", "in_between"), [(10, [2, 1]), (None, [20, 10])])
def test_figures_follow_a_split_once_from_when_it_is_known(history, split, in_between):
    found = history(ACROSS_A_SPLIT, split)
    assert values(on(found, "2024-06-01"), "eps_diluted", "year") == [20, 10]
    assert values(on(found, "2024-07-01"), "eps_diluted", "year") == in_between
    assert values(found, "eps_diluted", "year") == [3, 2, 1]
    assert values(found, "shares_diluted", "year") == [990, 1000, 1020]


@pytest.mark.parametrize("filed", ["2024-02-01", "?"])
def test_a_vendor_that_restated_its_history_is_not_adjusted_again(history, filed):
    lines = f"shares_diluted 2023-01-01 2023-12-31 {filed} 1000\nshares_diluted 2024-01-01 2024-12-31 ? 990"
    assert values(history(lines, 10), "shares_diluted", "year") == [990, 1000]


def test_an_assumed_date_after_a_split_does_not_hide_it(history):
    lines = "shares_diluted 2024-01-01 2024-03-31 ? 100\nshares_diluted 2024-04-01 2024-06-30 ? 990"
    assert values(history(lines, 10), "shares_diluted") == [990, 1000]


def test_a_spin_off_that_is_recorded_as_a_split_changes_no_count(history):
    found = history("shares_diluted 2023-01-01 2023-12-31 2024-02-01 100", 1.046)
    assert values(found, "shares_diluted", "year") == [100]


@pytest.mark.parametrize(("year_eps", "fourth"), [(4, [1]), (3.2, [])])
def test_a_fourth_quarters_eps_is_given_only_if_its_income_bears_it_out(history, year_eps, fourth):
    lines = f"""
        net_income 2023-07-01 2024-03-31 2024-05-01 3000
        eps_diluted 2023-07-01 2024-03-31 2024-05-01 30
        net_income 2023-07-01 2024-06-30 2024-08-01 4000
        eps_diluted 2023-07-01 2024-06-30 2024-08-01 {year_eps}
        shares_diluted 2023-07-01 2024-06-30 2024-08-01 1000
    """
    assert values(history(lines, 10), "eps_diluted") == fourth


def test_a_quarters_dividend_that_is_tagged_as_the_years_is_left_out(history):
    found = history("""
        dividends_paid 2024-01-01 2024-12-31 2025-02-01 200
        shares_diluted 2024-01-01 2024-12-31 2025-02-01 100
        dividends_per_share 2024-01-01 2024-12-31 2025-02-01 0.5
    """)
    assert values(found, "dividends_per_share", "year") == []


def test_debt_is_its_two_parts_unless_a_total_was_reported(history):
    found = history("""
        short_term_debt ? 2023-12-31 2024-02-01 5
        long_term_debt ? 2023-12-31 2024-02-01 50
        long_term_debt ? 2024-12-31 2025-02-01 60
        debt ? 2024-12-31 2025-02-01 67
    """)
    assert values(found, "debt", "instant") == [67, 55]


def test_parts_have_derived_quarters_and_give_way_to_a_new_breakdown(history):
    segments = """ticker,segment,period_start,period_end,filed,revenue
ACME,Anvils,2023-01-01,2023-09-30,2023-11-01,40
ACME,Anvils,2023-01-01,2023-12-31,2024-02-01,60
ACME,Toys,2023-01-01,2023-12-31,2024-02-01,40
ACME,Anvils,2023-01-01,2023-12-31,2025-02-01,60
ACME,Skates,2023-01-01,2023-12-31,2025-02-01,25
ACME,Rockets,2023-01-01,2023-12-31,2025-02-01,15
"""
    found = history("revenue 2023-01-01 2023-12-31 2024-02-01 100", segments=segments)

    def labels(history):
        return [line.label for line in history.segments("revenue", "segment", "year")]

    assert labels(on(found, "2024-06-01")) == ["Anvils", "Toys"]
    assert labels(found) == ["Anvils", "Skates", "Rockets"]
    (quarter,) = found.segments("revenue", "segment", "quarter")
    assert quarter.value == 20
    assert quarter.derived
