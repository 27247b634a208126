"""A market value uses the count on a filing's cover, unless that may not be of the same shares as the average."""

from datetime import date

import polars as pl
import pytest

from citedesk.evidence.blinding import Blinder
from citedesk.evidence.gaps import COUNT_GAPS
from citedesk.evidence.scenarios import a_share
from tests.evidence.accounts import DAY, accounts, closes, evidence_of
from tests.evidence.filers import gaps

OPENING, LATEST = ("2024-10-20", "2024-10-30"), ("2025-01-20", "2025-01-30")
"""Each of these covers has the day of its count and the day of its filing."""


def with_covers(millions, statements=None):
    rows = [
        {
            "period_end": date.fromisoformat(day),
            "filed": date.fromisoformat(filed),
            "shares_outstanding": count * 1e6,
        }
        for (day, filed), count in millions.items()
    ]
    covers = pl.DataFrame(rows).with_columns(ticker=pl.lit("ACME"))
    return pl.concat([accounts() if statements is None else statements, covers], how="diagonal")


def count_gaps(evidence):
    return {code: gap.details["day"] for code, gap in gaps(evidence).items() if code in COUNT_GAPS}


def test_a_cover_counts_from_its_filing_in_every_figure_of_value(empty):
    before = evidence_of(empty, with_covers({("2025-03-05", "2025-03-10"): 125}), day="2025-03-07")
    assert before.facts["market_cap"].value == 10e9
    evidence = empty.evidence("ACME", DAY)
    facts = evidence.facts
    expected = {"market_cap": 12.5e9, "enterprise_value": 13.5e9, "ps_ratio": 12.5 / 4}
    assert {key: facts[key].value for key in expected} == pytest.approx(expected)
    assert (facts["shares_outstanding"].period, facts["shares_diluted"].value) == ("2025-03-05", 100e6)
    assert count_gaps(evidence) == count_gaps(before) == {}
    assert a_share("equity", evidence) == "equity / shares_outstanding"
    assert "shares_outstanding" not in Blinder([]).blind(evidence).facts
    history = empty.frames(DAY).factors("ACME", names="market_cap", start="2025-03-07")["market_cap"]
    assert history.to_list() == [10e9, 12.5e9]


@pytest.mark.parametrize(
    ("opening", "latest", "is_used"),
    [
        pytest.param(None, 96, True, id="the usual buybacks"),
        pytest.param(101, 85, True, id="a large buyback"),
        pytest.param(98, 250, True, id="a merger"),
        pytest.param(None, 250, False, id="far more, with no earlier cover"),
        pytest.param(None, 85, False, id="perhaps one class"),
        pytest.param(85, 85, False, id="one class"),
        pytest.param(130, 130, False, id="a class that the average leaves out"),
        pytest.param(100, 198, False, id="an unrecorded split"),
        pytest.param(100, 100_000, False, id="a wrong scale"),
    ],
)
def test_a_cover_is_used_only_if_it_counts_the_same_shares(empty, opening, latest, is_used):
    covers = {OPENING: opening, LATEST: latest} if opening else {LATEST: latest}
    evidence = evidence_of(empty, with_covers(covers))
    assert evidence.facts["market_cap"].value == (latest * 1e8 if is_used else 10e9)
    assert count_gaps(evidence) == ({} if is_used else {"doubtful_count": "2025-01-20"})


def test_a_cover_older_than_the_average_is_passed_over(empty):
    assert evidence_of(empty, with_covers({OPENING: 105})).facts["market_cap"].value == 10e9


@pytest.mark.parametrize(
    ("ex_date", "average", "value"), [("2025-02-10", 100e6, 10.4e9), ("2025-01-24", 125e6, 10e9)]
)
def test_a_split_multiplies_a_count_once(empty, ex_date, average, value):
    """The second split falls between the day of the count and its filing, so the restated average serves."""
    statements = accounts(changes={"2024-12-31": {"shares_diluted": average}})
    statements = with_covers({OPENING: 104, LATEST: 104}, statements)
    prices = closes(close=lambda day: 100 if str(day) < ex_date else 80)
    evidence = evidence_of(empty, statements, prices, actions=f"ticker,ex_date,split\nACME,{ex_date},1.25\n")
    assert evidence.facts["market_cap"].value == pytest.approx(value)
    assert empty.frames(DAY).factors("ACME", last=1)["market_cap"].item() == pytest.approx(value)


def test_an_old_count_and_a_years_average_are_named(empty):
    year = accounts().tail(1).with_columns(period_start=date(2024, 1, 1))
    statements = with_covers({("2025-01-20", "2025-03-20"): 104}, year)
    assert count_gaps(evidence_of(empty, statements)) == {"yearly_count": "2024-12-31"}
    assert not count_gaps(empty.evidence("ACME", "2025-03-21"))
    assert count_gaps(empty.evidence("ACME", "2025-06-30")) == {"old_count": "2025-01-20"}
