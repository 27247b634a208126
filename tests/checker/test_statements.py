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
