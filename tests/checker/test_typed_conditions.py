"""A condition is read as an analyst types it, or refused with the way to write it."""

import pytest

from citedesk.checker.formulas.conditions import parse_condition, parse_measure
from citedesk.checker.formulas.syntax import FormulaError


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (
            "P/E < 20 AND Market Cap > 10 billion or EV/EBITDA < 8",
            "pe_ratio < 20 and market_cap > 10B or ev_to_ebitda < 8",
        ),
        ("p/b ratio < 1 and not revenue growth > 5 pp", "pb_ratio < 1 and not revenue_growth > 5%"),
        ('"bank" not in industry', 'not "bank" in industry'),
    ],
)
def test_usual_spellings_are_read(typed, meant):
    assert parse_condition(typed) == parse_condition(meant)


def test_a_text_keeps_its_words():
    assert parse_condition('name == "P/E between two words"').texts == ("P/E between two words",)


@pytest.mark.parametrize(
    ("read", "typed", "fix"),
    [
        (parse_condition, "pe_ratio between 10 and 20", "10 <= pe_ratio <= 20"),
        (parse_condition, "pe_ratio < 20, dividend_yield > 2%", "in place of commas"),
        (parse_measure, "market_cap desc", "--descending"),
    ],
)
def test_a_usual_mistake_gets_its_own_fix(read, typed, fix):
    with pytest.raises(FormulaError, match=fix):
        read(typed)
