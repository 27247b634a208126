"""A bank or an insurer that has no earnings to be valued on is valued on its book."""

import pytest

from citedesk.evidence.bases import BOOK, EARNINGS, SALES, basis_of
from citedesk.evidence.exhibits.periods import ROWS
from citedesk.evidence.gaps import gap
from citedesk.evidence.scenarios import scenario_faults
from citedesk.flows.note_figures import figure_faults
from citedesk.present.note.compose import compose
from citedesk.records.points import SCENARIO_NAMES, Scenario
from tests.desk.test_long_drafts import paragraphs, take_turn
from tests.present.conclusion.reading import with_evidence, with_facts, with_manager, words

A_SHARE = "book_value_per_share"
NO_TWELVE_MONTHS = dict.fromkeys(("revenue_ttm", "net_income_ttm", "pe_ratio", "ps_ratio"))


def as_bank(analysis, **facts):
    gaps = [*analysis.evidence.gaps, gap("bank_or_insurer", "fundamental", facts="ev_to_sales")]
    return with_evidence(with_facts(analysis, **facts), gaps=gaps)


def lacking_a_quarter(analysis):
    """Take away the twelve-month totals, and all that the valuation has of them."""
    own_past = dict.fromkeys(
        key for key in analysis.evidence.facts if key.startswith(("pe_ratio", "ps_ratio"))
    )
    analysis = with_facts(analysis, **NO_TWELVE_MONTHS | own_past)
    for exhibit in analysis.evidence.exhibits:
        if exhibit.id == "valuation":
            exhibit.rows[:] = [row for row in exhibit.rows if row.cells[0] and row.cells[0].id == "pb_ratio"]
            for key in exhibit.series.keys() - {"pb_ratio_past"}:
                del exhibit.series[key]
    return analysis


def with_book_a_share(analysis):
    """Add a row of book value a share, as a lender's table has."""
    quarters = next(one for one in analysis.evidence.exhibits if one.id == "quarters")
    equity = next(row for row in quarters.rows if row.label == ROWS["equity"])
    cells = [cell.model_copy(update={"id": cell.id.replace("equity", A_SHARE)}) for cell in equity.cells]
    quarters.rows.append(equity.model_copy(update={"label": ROWS[A_SHARE], "cells": cells}))
    return analysis


@pytest.fixture(scope="module")
def bank(by_rule):
    return with_book_a_share(as_bank(lacking_a_quarter(by_rule)))


@pytest.mark.parametrize(
    ("facts", "of_a_bank", "of_another"),
    [
        ({}, EARNINGS, EARNINGS),
        ({"pe_ratio": None}, BOOK, SALES),
        ({"pe_ratio": None, "equity": -5e6, "pb_ratio": None}, SALES, SALES),
        (NO_TWELVE_MONTHS, BOOK, None),
        (NO_TWELVE_MONTHS | {"pb_ratio": None}, None, None),
    ],
)
def test_only_a_bank_with_no_earnings_is_valued_on_its_book(by_rule, facts, of_a_bank, of_another):
    assert basis_of(as_bank(by_rule, **facts).evidence) is of_a_bank
    assert basis_of(with_facts(by_rule, **facts).evidence) is of_another


def test_code_s_cases_grow_book_value_a_share_as_it_has_grown(bank):
    quarters = next(one for one in bank.evidence.exhibits if one.id == "quarters")
    keys = [cell.id for cell in quarters.cells() if cell.id.startswith(f"{A_SHARE}_q")]
    past = dict(zip(keys, [100, 100, 100, 100, 102, 104, 106, 112], strict=True))
    own = {"pb_ratio": 2, "pb_ratio_low": 1.2, "pb_ratio_median": 1.6, "pb_ratio_high": 2.5}
    analysis = with_facts(bank, **past, **own, equity=112, market_cap=224)
    note = compose(analysis)
    assert [(one.growth, one.margin, one.multiple) for one in note.scenarios] == [
        (0, None, 1.2),
        (5, None, 1.8),
        (12, None, 2.5),
    ]
    assert note.figures["base_upside"].value == pytest.approx(100 * (1.05 * 1.8 / 2 - 1))
    assert not [fault for fault in figure_faults(note, analysis) if "scenario" in fault or "base_" in fault]
    said = words(note, "scenario_summary", "scenarios")
    assert "Price to book" in said
    assert "revenue" not in said.lower()


def test_a_bank_whose_profit_is_all_one_offs_is_valued_on_its_book(by_rule):
    assert "base_equity" in compose(with_book_a_share(as_bank(by_rule, net_income_ttm_usual=-5e6))).figures


def test_the_manager_is_shown_the_book_and_values_it(bank, by_model):
    today = bank.evidence.facts["pb_ratio"].value
    cases = {"bear": 0.7 * today, "base": today, "bull": 1.3 * today}
    thesis = (
        "Our base case assumes book value grows {base_growth} to {base_equity}, at a P/B of {base_multiple}."
    )
    reply = {
        "scenarios": {name: {"growth": 6, "margin": 20, "multiple": one} for name, one in cases.items()},
        "decision": "buy",
        "thesis": paragraphs(thesis),
        "points": paragraphs("Equity was {equity}."),
        "against": paragraphs("It may not last."),
    }
    turn, faults, (request,) = take_turn(bank.evidence, "manager", reply)
    assert faults == []
    for shown in (
        "valued on its book",
        "{pb_ratio_low →",
        "\\nequity | ",
        f"\\n{A_SHARE} | ",
        "\\nnet_income | ",
    ):
        assert shown in repr(request)
    assert "base_margin" not in repr(request)
    assert "margin_reason" not in repr(request)
    note = compose(
        with_manager(as_bank(lacking_a_quarter(by_model)), scenarios=turn.scenarios, thesis=turn.thesis)
    )
    assert note.figures["base_multiple"].kind == "assumption"
    assert note.figures["base_upside"].value == pytest.approx(6)


def test_growth_of_the_book_given_as_fractions_is_sent_back(bank):
    quarters = next(one for one in bank.evidence.exhibits if one.id == "quarters")
    *_, latest = (cell for cell in quarters.cells() if cell.id.startswith(f"{A_SHARE}_q"))
    evidence = with_facts(bank, revenue_growth=0, **{latest.id: 3 * latest.value}).evidence
    scenarios = [Scenario(name=name, growth=0.05, margin=None, multiple=2) for name in SCENARIO_NAMES]
    assert "under half a percent" in scenario_faults(scenarios, None, evidence)[0]


def test_another_company_that_lacks_a_quarter_is_told_to_import_it(by_rule):
    note = compose(lacking_a_quarter(by_rule))
    assert note.scenarios == []
    assert "a recent quarter is missing" in words(note, "call")


def test_jpmorgan_s_three_periods_of_book_growth_give_no_value(real):
    note = real["JPM"].note
    assert basis_of(real["JPM"].evidence) is BOOK
    assert note.scenarios == []
    assert "too few past periods" in words(note, "call")
    assert "operating margin" not in words(note).lower()
