"""A figure that no source prints passes only if it follows from the rows that it names, or from the text's own."""

from tests.checker.cases import (
    STATEMENT,
    against,
    evidence,
    market,
    outcome,
    table,
)


@table(
    ("Hardware revenue rose 25% in 2024.", "supported"),
    ("Hardware revenue rose by $630 million.", "supported"),
    ("Software revenue fell 12.5%.", "supported"),
    ("Software revenue rose 12.5%.", "contradicted: wrong direction"),
    ("Software revenue rose 25%.", "contradicted: wrong value"),
    ("Hardware revenue did not rise 25%.", "contradicted: wrong negation"),
)
def test_a_change_is_worked_out_from_the_named_row(text, expected):
    checker = against(STATEMENT)
    assert outcome(checker, text).startswith(expected)


@table(
    ("The operating margin was 15.0% in 2024.", "supported"),
    ("The operating margin was 13.0% in 2024.", "unsupported"),
    ("The operating margin rose 2 percentage points.", "supported"),
    ("Hardware revenue was 68% of total revenue in 2024.", "supported"),
    ("Software revenue was 68% of total revenue in 2024.", "unsupported"),
    ("The current ratio was 1.6 in 2024.", "supported"),
    ("The current ratio was 1.9 in 2024.", "unsupported"),
    ("Operating income totalled $1,239 million over 2023 and 2024.", "supported"),
    ("Operating income averaged $619.5 million over 2023 and 2024.", "supported"),
    ("Working capital was $729 million in 2024.", "supported"),
    ("Working capital was $729 million in 2023.", "unsupported"),
    ("Gross profit was $2,079 million in 2024.", "supported"),
)
def test_ratios_totals_and_definitions(text, expected):
    checker = against(STATEMENT)
    assert outcome(checker, text).startswith(expected)


@table(
    ("The stock is 6.4% below its 50-day average.", "supported"),
    ("The stock is $5.75 below its 50-day average.", "supported"),
    ("The stock is 6.4% above its 50-day average.", "contradicted: wrong direction"),
    ("The stock is 6.4% below its 200-day average.", "unsupported"),
    ("The stock is 30.5% below its 52-week high.", "supported"),
    ("It lagged the market by 9.6 percentage points.", "supported"),
    ("It beat the market by 9.6 percentage points.", "contradicted"),
)
def test_a_gap_between_prices(text, expected):
    checker = evidence(*market())
    assert outcome(checker, text).startswith(expected)


@table(
    ("R&D intensity = 612 / 4,620 = 13.2%.", "supported"),
    ("R&D intensity = 612 / 4,620 = 14.2%.", "contradicted: wrong arithmetic"),
    ("R&D intensity = 655 / 4,620 = 14.2%.", "unsupported"),
    ("The answer is 13.2%.\n\nR&D intensity = 612 / 4,620 = 13.2%.", "supported"),
    ("The answer is 15.7%.\n\nR&D intensity = 612 / 4,620 = 13.2%.", "unsupported"),
    ("612 / 4,620 = 0.1325, and 0.1325 × 100 = 13.25%.", "supported"),
)
def test_a_text_may_work_out_its_own_results(text, expected):
    checker = against(STATEMENT)
    assert outcome(checker, text).startswith(expected)


@table(
    ("The stock is $5.75 below its 50-day average. The gap is $5.75.", "supported"),
    ("The stock is $5.75 below its 50-day average. EPS was $5.75.", "unsupported"),
    ("The stock is $5.75 below its 50-day average. The gap is $5.75 million.", "unsupported"),
    ("The stock is 6.4% below its 50-day average. Gross margin was 6.4%.", "unsupported"),
    ("The stock is 6.4% below its 50-day average. Churn is above 5%.", "unsupported"),
    ("It closed at $84.37, against a 50-day average of $90.12. The difference is $5.75.", "supported"),
    ("It closed at $84.37, against a 50-day average of $90.12. The dividend is $5.75.", "unsupported"),
    ("It closed at $84.37, against a 50-day average of $90.12. Our target is $174.49.", "unsupported"),
    ("It closed at $84.37, against a 50-day average of $90.12. Its retention rate is 93.6%.", "unsupported"),
)
def test_a_draft_cannot_give_its_own_result_to_something_else(text, expected):
    checker = evidence(*market())
    assert outcome(checker, text, ["close", "sma_50"]).startswith(expected)


def test_a_worked_step_in_a_draft_leaves_the_name_of_its_result_unchecked():
    text = "Our target is $84.37 × 4 = $337.48."
    assert evidence(*market()).check(text, ["close"]).unchecked == [text]


@table(
    ("Total costs rose 25% in 2024.", "supported"),
    ("Freight costs rose 50% in 2024.", "supported"),
    ("Freight costs rose 25% in 2024.", "contradicted"),
)
def test_a_total_without_a_label_and_a_restated_column_still_make_rows(text, expected):
    source = (
        "The costs of the distribution network were as follows (in thousands):\n\n"
        "| | 2024 | 2023 (restated) |\n|---|---|---|\n"
        "| Freight costs | 300 | 200 |\n| Storage | 200 | 200 |\n| | 500 | 400 |"
    )
    assert outcome(against(source), text).startswith(expected)
