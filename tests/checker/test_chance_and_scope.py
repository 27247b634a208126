"""A figure or a trend is held to its own subject and time, and not to another that happens to fit."""

from citedesk.checker import Item
from tests.checker.cases import NORLAND, STATEMENT, against, evidence, labelled, outcome, table

PLANTS = " ".join(f"Plant number {chr(65 + n)} ran at {8 + n / 4}% of capacity." for n in range(16))


@table(
    ("The shares lost 10%.", "unsupported"),
    ("One of the dividend stocks yields 10%.", "supported"),
    ("The stock returned 21%.", "supported"),
)
def test_a_rough_figure_needs_more_than_one_stray_word_of_a_sentence(text, expected):
    checker = against(
        "Dividend stocks for your retirement (one yields 9.65%).", "The stock returned 21%.", PLANTS
    )
    assert outcome(checker, text).startswith(expected)


@table(
    ("Revenue was up 39% from a year ago.", "unsupported"),
    ("Exports are 39% of revenue.", "supported"),
    ("It will reduce its workforce by 12%.", "supported"),
)
def test_a_share_of_a_whole_is_no_source_for_a_change_over_time(text, expected):
    checker = against("About 39% of revenue comes from exports. It will eliminate 12% of its workforce.")
    assert outcome(checker, text).startswith(expected)


@table(
    ("Total revenue was $4,200 million in 2023, when operating income was $546 million.", "supported"),
    ("Total revenue was $4,200 million in 2023, when operating income was $693 million.", "contradicted"),
    ("In 2024, total revenue rose 10% from 2023, when operating income was $546 million.", "supported"),
    ("In 2024, total revenue rose 10% from 2023, when operating income was $693 million.", "contradicted"),
)
def test_when_points_back_to_the_time_before_it(text, expected):
    assert outcome(against(STATEMENT), text).startswith(expected)


@table(("Services make up 25% of revenue.", "supported"), ("Services make up 80% of revenue.", "unsupported"))
def test_a_years_column_is_not_divided_by_a_quarter(text, expected):
    checker = evidence(
        Item(
            "d1",
            "(in millions)\n\n| | 2024 | 2023 |\n|---|---|---|\n| Services | $1,000 | $900 |",
            company=NORLAND,
        ),
        labelled("revenue_q", "Revenue", 1_250e6, "2024-10-01/2024-12-31"),
        labelled("revenue_y", "Revenue", 4_000e6, "2024-01-01/2024-12-31"),
    )
    assert outcome(checker, text).startswith(expected)


@table(
    ("The loss was driven by lower operating income at Waterworks.", "no claim"),
    ("The loss was driven by lower operating income.", "contradicted"),
)
def test_the_companys_row_does_not_contradict_a_trend_in_a_named_part(text, expected):
    assert outcome(against(STATEMENT), text).startswith(expected)


@table(
    ("There are no securities registered under the Act.", "no claim"),
    ("There are no leases signed with related parties.", "contradicted"),
)
def test_none_on_a_form_is_a_denial(text, expected):
    checker = against(
        "Securities registered under that part of the Act: None\n\nWe have leases signed with two related parties."
    )
    assert outcome(checker, text).startswith(expected)


@table(
    ("The 8k filing names a new auditor.", "no claim"),
    ("It had 8k filings.", "unsupported"),
    ("It made a loss for the three months and nine months ended in June.", "no claim"),
    ("The terms are three months and nine months.", "unsupported"),
)
def test_a_form_and_a_second_period_are_not_figures(text, expected):
    assert outcome(against("It has a new auditor."), text).startswith(expected)


@table(
    ("Gross profit was $412 million.", "supported"),
    ("Operating profit was $412 million.", "unsupported"),
    ("Operating proﬁt was $412 million.", "unsupported"),
    ("Revenue was $412 million.", "unsupported"),
)
def test_a_pdfs_ligatures_are_read_as_letters(text, expected):
    checker = against("(in millions)\n\n| | 2024 | 2023 |\n|---|---|---|\n| Proﬁt, gross | $412 | $380 |")
    assert outcome(checker, text).startswith(expected)
