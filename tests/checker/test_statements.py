"""What a text says without a figure is checked where the sources bear on it, and else listed as unchecked."""

import pytest

from tests.checker.cases import (
    STATEMENT,
    against,
    evidence,
    market,
    outcome,
    story,
    table,
)


@table(
    ("Hardware revenue grew in 2024.", "supported"),
    ("Hardware revenue shrank in 2024.", "contradicted"),
    ("Software revenue did not grow in 2024.", "supported"),
    ("Hardware revenue grew by double digits.", "supported"),
    ("Hardware revenue grew by single digits.", "contradicted"),
    ("The company swung to a net loss in 2024.", "supported"),
    ("The company swung to an operating loss in 2024.", "contradicted"),
    ("Hardware revenue exceeded software revenue in 2024.", "supported"),
    ("Software revenue exceeded hardware revenue in 2024.", "contradicted"),
    ("If hardware revenue shrank, the shares would suffer.", "no claim"),
)
def test_trends_and_comparisons_against_a_table(text, expected):
    checker = against(STATEMENT)
    assert outcome(checker, text).startswith(expected)


@table(
    ("The stock trades below its 50-day average.", "supported"),
    ("The stock trades above its 50-day average.", "contradicted"),
    ("The stock trades above its 50-day and 200-day averages.", "contradicted"),
    ("The stock has lagged the market.", "supported"),
    ("The stock has outperformed the market.", "contradicted"),
    ("The stock is oversold.", "supported"),
    ("The stock is overbought.", "contradicted: the RSI is 27.63"),
    ("It trades near its 52-week low.", "supported"),
    ("It trades near its 52-week high.", "contradicted"),
    ("Insiders have been net sellers.", "supported"),
    ("Insiders have been net buyers.", "contradicted"),
)
def test_comparisons_and_readings_against_facts(text, expected):
    checker = evidence(*market())
    assert outcome(checker, text).startswith(expected)


@table(
    ("Harrowgate has a buy rating on Norland.", "supported"),
    ("Harrowgate has a sell rating on Norland.", "contradicted: s1 has overweight"),
    ("Regulators rejected the Leeds merger.", "contradicted: s1 says otherwise"),
    ("Norland did not recall its marine pumps.", "contradicted: s1 says otherwise"),
    ("Regulators rejected the Bristol pipeline.", "no claim"),
)
def test_ratings_and_denials_against_a_story(text, expected):
    checker = against(
        "Harrowgate upgraded Norland to overweight. Regulators approved the Leeds merger. "
        "Norland recalled its marine pumps."
    )
    assert outcome(checker, text).startswith(expected)


@table(
    ("An RSI under 30 counts as oversold.", "supported"),
    ("Readings of the RSI between 30 and 70 are neutral.", "no claim"),
    ("The RSI climbed to 70, an overbought level.", "unsupported"),
    ("The RSI is outside the neutral zone, and Norland has 80 stores.", "unsupported"),
    ("With the RSI outside the neutral zone, a P/E of 50 is steep.", "unsupported"),
)
def test_an_oscillators_marks_are_no_claims_but_other_numbers_are(text, expected):
    checker = evidence(*market())
    assert outcome(checker, text).startswith(expected)


@pytest.mark.parametrize(
    "text",
    [
        "We would set a stop at $76.",
        "Our price target is $112.",
        "A close above $97 would change the picture.",
        "Limit the position to 5% of the portfolio.",
        "A payout ratio above 60% is generally considered high.",
    ],
)
def test_a_writers_own_level_is_unchecked_in_an_audit_and_fails_at_the_desk(text):
    audited = evidence(*market(), allow_proposals=True).check(text)
    assert (audited.ok, audited.unchecked) == (True, [text])
    assert not evidence(*market()).check(text, ["close"]).ok


@pytest.mark.parametrize(
    "text", ["Analysts raised their target to $112.", "We would buy, as it closed at $76."]
)
def test_a_fact_beside_a_proposal_still_needs_a_source(text):
    assert not evidence(*market(), allow_proposals=True).check(text).ok


@pytest.mark.parametrize(
    "text",
    [
        "The finance chief resigned.",
        "The stock closed at $84.37 because a lawsuit was dismissed.",
        "Norland has three foundries.",
        "The RSI has crossed the 70 level.",
        "## Norland is insolvent",
        "NORLAND IS INSOLVENT",
        "Norland admitted fraud in these units:",
        "| Company | Status |\n|---|---|\n| Norland | insolvent |",
        "该公司已经申请破产",
    ],
)
def test_what_nothing_checked_is_listed(text):
    result = evidence(*market()).check(text)
    assert (result.ok, result.unchecked) == (True, [" ".join(text.split())])


@pytest.mark.parametrize(
    "text",
    [
        "The stock closed at $84.37.",
        "The stock trades below its 50-day average.",
        "Norland opened a foundry in Leeds.",
        "## Risks and catalysts",
        "Selected Consolidated Figures",
        "The main risks are as follows:",
        "Is the dividend safe?",
    ],
)
def test_what_is_checked_or_copied_or_asserts_nothing_is_not_listed(text):
    checker = evidence(*market(), story("n1", "Norland opened a foundry in Leeds."))
    assert checker.check(text).unchecked == []


REVIEW = (
    "Operating expenses rose on higher freight costs and a decrease in supplier rebates. "
    "The net loss was $4.1 million in 2024, compared with $9.3 million in 2023. "
    "We are not a party to any material lawsuit. Higher wages could hurt our margins."
)


@table(
    ("It recorded higher freight costs.", "no claim"),
    ("It recorded lower freight costs.", "contradicted"),
    ("The year saw an increase in supplier rebates, which helped.", "contradicted"),
    ("It reported a smaller net loss in 2024.", "no claim"),
    ("It reported a larger net loss in 2024.", "contradicted"),
    ("It reported lower wages.", "no claim"),
    ("The company is a party to a material lawsuit.", "contradicted"),
    ("The company is not a party to a material lawsuit.", "no claim"),
)
def test_a_trend_or_a_denial_is_held_to_the_sources_own_words(text, expected):
    assert outcome(against(REVIEW), text).startswith(expected)


@pytest.mark.parametrize(
    "text",
    [
        "Moody's better view does little for a stock that closed at {close}.",
        "Trump's tariffs have pushed the stock to a close of {close}.",
        "The RSI at {rsi_14} below its usual floor is a warning.",
    ],
)
def test_a_name_or_a_comparison_nearby_does_not_change_what_a_fact_is(text):
    assert outcome(evidence(*market()), text) == "supported"


def test_a_days_return_is_not_of_the_quarter_that_the_sentence_began_with():
    checker = against("On 2024-04-23 the stock's return was +6.1%. The Q1 contract is worth $40 million.")
    text = "It beat Q1 estimates and won a $40 million contract; the stock returned +6.1% on 2024-04-23."
    assert outcome(checker, text) == "supported"
