"""A figure is supported only by one with the same owner, subject, time and sign."""

import pytest

from citedesk.checker import Item
from tests.checker.cases import (
    STATEMENT,
    TESSALY,
    against,
    catalogued,
    evidence,
    labelled,
    market,
    outcome,
    story,
    table,
)


@table(
    ("Norland reported revenue of $730 million.", "supported"),
    ("Tessaly's revenue was $415 million.", "supported"),
    ("Norland reported revenue of $415 million.", "contradicted: wrong value: s1 has $730 million"),
    ("Tessaly's revenue was $730 million.", "contradicted: wrong value: s1 has $415 million"),
)
def test_a_figure_belongs_to_its_company(text, expected):
    checker = against("Norland reported revenue of $730 million. Tessaly reported revenue of $415 million.")
    assert outcome(checker, text).startswith(expected)


@table(
    ("Hardware revenue was $3,150 million in 2024.", "supported"),
    ("Software revenue was $3,150 million in 2024.", "contradicted: wrong value"),
    ("Software revenue was $4,620 million in 2024.", "contradicted: wrong value"),
    ("Total revenue was $1,470 million in 2024.", "contradicted: wrong value"),
)
def test_a_figure_belongs_to_its_segment(text, expected):
    checker = against(STATEMENT)
    assert outcome(checker, text).startswith(expected)


@table(
    ("Norland won an order worth $275 million.", "supported"),
    ("Tessaly announced a $640 million buyback.", "supported"),
    ("Norland announced a $640 million buyback.", "unsupported: wrong subject"),
    ("The company announced a $640 million buyback.", "unsupported: wrong subject"),
)
def test_a_story_about_another_company_is_no_source(text, expected):
    checker = evidence(
        story("n1", "Tessaly lifts its payout\n\nTessaly announced a $640 million buyback."),
        story("n2", "Norland wins an order\n\nThe order is worth $275 million."),
    )
    assert outcome(checker, text).startswith(expected)


@table(
    ("Norland's P/E is 21.84.", "supported"),
    ("Tessaly's P/E is 33.17.", "supported"),
    ("Its P/E is 21.8x, against 33.2x for Tessaly.", "supported"),
    ("Its P/E is 33.17.", "unsupported: wrong subject"),
    ("Tessaly's P/E is 21.84.", "unsupported: wrong subject"),
)
def test_a_peers_fact_needs_the_peers_name(text, expected):
    checker = evidence(*catalogued(pe_ratio=21.84), *catalogued(TESSALY, pe_ratio=33.17))
    assert outcome(checker, text).startswith(expected)


@table(
    ("You paid $61.50 a share.", "supported"),
    ("Your cost of $61.50 is below the close of $84.37.", "supported"),
    ("Norland traded at $61.50.", "unsupported: only the person said"),
    ("Your 40 shares are worth $3,374.80.", "supported"),
    ("Your gain is $914.80.", "supported"),
    ("Your 40 shares are worth $3,974.80.", "unsupported"),
    ("The position is worth $3,374.80.", "unsupported"),
)
def test_what_the_person_said_supports_only_what_is_said_of_them(text, expected):
    checker = evidence(*market(), Item("said", "I bought 40 shares at $61.50.", personal=True))
    assert outcome(checker, text).startswith(expected)


@table(
    ("R&D came to $612 million in 2024.", "supported"),
    ("Sales were $4.62 billion in 2024.", "supported"),
    ("Operating income was $612 million in 2024.", "contradicted: wrong value: s1 has 693"),
    ("Goodwill was $4.62 million in 2024.", "unsupported"),
)
def test_a_figure_belongs_to_its_row(text, expected):
    checker = against(STATEMENT)
    assert outcome(checker, text).startswith(expected)


@table(
    ("Domestic shipments were 48,300 units.", "supported"),
    ("International shipments were 48,300 units.", "unsupported: wrong subject"),
    ("Its margin was 35%.", "unsupported: s1 has 35, which is another kind"),
)
def test_a_figure_is_not_given_to_a_contrasting_thing(text, expected):
    checker = against("Domestic shipments reached 48,300 units. The plant employs 35 engineers.")
    assert outcome(checker, text).startswith(expected)


@table(
    ("Wages rose 5%.", "supported"),
    ("Subscribers rose 5%.", "unsupported: s1 has 5%, but nothing shows"),
)
def test_a_round_figure_that_is_met_by_chance_fails(text, expected):
    checker = against("Freight costs rose 4%. Wages rose 5%. Rents rose 6%. Energy bills rose 7%.")
    assert outcome(checker, text).startswith(expected)


def quarters():
    return evidence(
        labelled("q1", "Revenue", 1_284e6, "2023-10-01/2023-12-30", "Q1 FY2024"),
        labelled("q2", "Revenue", 1_092e6, "2023-12-31/2024-03-30", "Q2 FY2024"),
        labelled("old", "Revenue", 975e6, "2023-01-01/2023-04-01", "Q2 FY2023"),
    )


@table(
    ("Revenue was $1,284 million in Q1 FY2024.", "supported"),
    ("Revenue was $1,284 million in the December 2023 quarter.", "supported"),
    ("Revenue was $1,284 million in Q2 FY2024.", "contradicted: wrong value: q2"),
    ("Revenue was $975 million in Q3 FY2022.", "unsupported: wrong period"),
    ("Revenue was $1,092 million in the latest quarter.", "supported"),
    ("Revenue was $1,284 million in the latest quarter.", "contradicted: wrong value: q2"),
    ("Revenue rose 12% year over year.", "supported"),
    ("Revenue rose 12% sequentially.", "contradicted: wrong value"),
)
def test_a_fact_answers_to_its_fiscal_name_and_its_dates(text, expected):
    checker = quarters()
    assert outcome(checker, text).startswith(expected)


@table(
    ("Norland expects revenue of $880 million.", "supported"),
    ("Norland reported revenue of $880 million.", "unsupported: wrong period"),
    ("Norland expects operating income of $143 million.", "unsupported: wrong period"),
)
def test_a_forecast_is_no_result(text, expected):
    checker = against("Norland expects revenue of $880 million. Operating income was $143 million.")
    assert outcome(checker, text).startswith(expected)


@table(
    ("Norland opened the Leeds foundry on March 12, 2024.", "supported"),
    ("Norland opened the Leeds foundry on March 21, 2024.", "contradicted: wrong date"),
    ("The chairman resigned on April 3, 2024.", "unsupported: no source has this date"),
)
def test_an_event_keeps_its_date(text, expected):
    checker = against("Norland opened its Leeds foundry on March 12, 2024.")
    assert outcome(checker, text).startswith(expected)


@table(
    ("Norland had a net loss of $84 million in 2024.", "supported"),
    ("Net income was $84 million in 2024.", "contradicted: wrong direction or sign"),
    ("Software revenue fell to $1,470 million in 2024.", "supported"),
    ("Software revenue rose to $1,470 million in 2024.", "contradicted: wrong direction"),
    ("Total revenue rose by $4,620 million in 2024.", "contradicted"),
)
def test_a_figure_keeps_its_sign_and_direction(text, expected):
    checker = against(STATEMENT)
    assert outcome(checker, text).startswith(expected)


@table(
    ("Orders did not rise 8.4%.", "contradicted: wrong negation"),
    ("Orders not only rose 8.4%, they kept rising.", "supported"),
    ("Exports did not grow 12%.", "supported"),
    ("Exports grew 12%.", "contradicted: wrong negation"),
    ("Utilisation increased to 46% from 59%.", "contradicted: wrong direction"),
)
def test_a_negation_counts(text, expected):
    checker = against("Orders rose 8.4%. Utilisation fell to 46% from 59%. Exports did not grow 12%.")
    assert outcome(checker, text).startswith(expected)


@table(
    ("Revenue was $790 million in 2024.", "contradicted: wrong value"),
    ("Revenue was $790 million in 2022.", "unsupported"),
    ("Revenue was $730 million in 2022.", "unsupported: wrong period"),
    ("Inventory was $790 million in 2024.", "unsupported"),
    ("Tessaly's revenue was $790 million in 2024.", "unsupported"),
)
def test_a_contradiction_needs_the_same_subject_and_period(text, expected):
    checker = against("Norland's revenue was $730 million in 2024.")
    assert outcome(checker, text).startswith(expected)


@table(
    ("The Leeds foundry cast 410 rotors and 265 housings for marine customers.", "supported"),
    ("The Leeds foundry cast 265 rotors and 410 housings for marine customers.", "contradicted: wrong value"),
    ("The Leeds foundry cast 411 rotors and 265 housings for marine customers.", "contradicted: near miss"),
)
def test_a_copied_sentence_keeps_its_own_figures(text, expected):
    checker = against("The Leeds foundry cast 410 rotors and 265 housings for marine customers.")
    assert outcome(checker, text).startswith(expected)


@pytest.mark.parametrize(("reading", "is_near"), [("27.64", True), ("27.93", False)])
def test_a_near_miss_fails_and_is_marked(reading, is_near):
    (claim,) = evidence(*market()).check(f"The RSI is {reading}.").claims
    assert (claim.verdict != "supported", claim.near_miss) == (True, is_near)
