"""Arithmetic that a text writes out is read and redone."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citedesk.checker.worked_steps import blank_latex, read_steps
from citedesk.text.reader import read


def steps(text):
    figures = [
        replace(m.figure, start=passage.start + m.figure.start, end=passage.start + m.figure.end)
        for passage in read(blank_latex(text))
        for m in passage.mentions
    ]
    return read_steps(text, figures)


def values(figures):
    return [pytest.approx(figure.value) for figure in figures]


@pytest.mark.parametrize(
    ("text", "operands", "constants", "results"),
    [
        ("Margin = $30 million / $120 million x 100 = 25%.", [30e6, 120e6], [100], [25]),
        ("**Margin** = **$30** ÷ **$70** ≈ 0.4286 or 42.86%, about 43%", [30, 70], [], [0.4286, 42.86, 43]),
        ("The mean is [(7.1% + 8.2% + 9.6%) / 3] = 8.3%", [7.1, 8.2, 9.6], [3], [8.3]),
        ("CAGR = (180/120)^(1/4) - 1 = 10.7%", [180, 120], [1, 4, 1], [10.7]),
        ("$400 * (1 + 10%) = $440", [400, 10], [1], [440]),
        ("$7 million (cash) + $2 million (10% of sales) = $9 million - a record", [7e6, 2e6], [], [9e6]),
        ("Loans ($40) + bonds ($25) = $65", [40, 25], [], [65]),
        ("$900 + ($350) = $550", [900, 350], [], [550]),
        ("-(6 + 7) = -13", [6, 7], [], [13]),
        ("The decrease is 310 - 450 = 140", [310, 450], [], [140]),
        ("4,200 - 1,700 = $2.5 billion", [4200, 1700], [], [2.5e9]),
        ("41% - 38% = 3 percentage points", [41, 38], [], [3]),
        ("15% of $80 = $12", [15, 80], [], [12]),
        ("Debt was $7,250 million; dividing by 1,000 gives $7.25 billion.", [7.25e9], [1000], [7.25e9]),
        ("Dividing $30 by $120 gives 25%.", [30, 120], [], [25]),
        ("Subtracting $30 from $120 gives $90.", [30, 120], [], [90]),
        ("$120 minus $30, divided by $120, is 75%.", [120, 30, 120], [], [75]),
        ("El margen es 30 dividido entre 120, que es igual a 0,25.", [30, 120], [], [0.25]),
        ("Total = 61 + 17\n      = 78", [61, 17], [], [78]),
        ("Days = 365 * (average stock) / cost of sales", [], [365], []),
        ("Divide the profit by sales, then multiply by 100 to get a percentage.", [], [100], []),
        (
            r"\[ \text{Margin} = \frac{\$1{,}500 \text{ million}}{\$6{,}000 \text{ million}} \times 100 = 25\% \]",
            [1.5e9, 6e9],
            [100],
            [25],
        ),
        (
            r"$$\left(\frac{90 + 31}{100}\right)^{\frac{1}{2}} - 1 \approx 0.10$$",
            [90, 31, 100],
            [1, 2, 1],
            [0.1],
        ),
    ],
)
def test_a_step_is_read_and_holds(text, operands, constants, results):
    (step,) = steps(text)
    assert (values(step.operands), values(step.constants), values(step.results)) == (
        operands,
        constants,
        results,
    )
    assert step.holds


def test_a_calculation_goes_on_under_its_name():
    first, second = steps(
        "Mean debt = (410 + 530) / 2\nMean debt = 940 / 2\nMean debt = 470\n\nMean debt = 300"
    )
    assert (values(first.constants), values(first.results), first.holds) == ([2], [940], True)
    assert (values(second.constants), values(second.results), second.holds) == ([2], [470], True)
    assert second.operands[0] is first.results[0]


def test_a_wrong_result_on_the_next_line_does_not_hold():
    (step,) = steps("Debt = 410 + 530\nDebt = 980")
    assert (step.value, step.holds) == (940, False)


@pytest.mark.parametrize(
    ("text", "near_miss"),
    [
        ("30 / 70 = 42.85%", True),
        ("30 / 70 = 44%", False),
        ("30 / 120 = 0.25%", False),
        ("30 / 120 x 100 = 0.25%", False),
        ("310 - 450 = 140", False),
        ("$7 million + $2 million = $9 billion", False),
        ("$60 million / $10 million = $6 million", False),
        ("$1.2 billion / $3.4 billion = 36.5%", False),
        ("7 / 0 = 3", False),
        ("9 ^ 9 ^ 9 = 3", False),
    ],
)
def test_a_wrong_result_does_not_hold(text, near_miss):
    (step,) = steps(text)
    assert (step.holds, step.near_miss) == (False, near_miss)


@pytest.mark.parametrize(
    "text",
    [
        "$7 million x 100 = $700 million",
        "$7 million x 1,000 = $7 billion",
        "$60 million / 12 stores = $5 million",
        "(10 + 20) / 3 = 10",
        "$7 + 1 = $8",
        "4 x 12 = 48",
    ],
)
def test_a_number_that_the_form_does_not_explain_is_an_operand(text):
    (step,) = steps(text)
    assert not step.constants


def test_only_what_a_part_comes_to_is_a_result():
    assert not any(step.results for step in steps("61 + 17 = 100 - 22"))
    assert not any(step.results for step in steps("Margin = (profit / sales) * 100 = 25%"))
    assert values(steps("30 / 120 = 0.25 or 52%")[0].results) == [0.25]


@pytest.mark.parametrize(
    "text",
    [
        "Growth = 10-15%",
        "2021 - $5 million\n2022 - $7 million",
        "A rise of 10 - 15% gives 3 points.",
        "It is rated 3 / 4.",
        "Sales multiplied by 100 in a decade.",
        "Debt = $40 million",
    ],
)
def test_ranges_and_lists_are_no_steps(text):
    assert steps(text) == []


def test_blanking_latex_keeps_placeholders():
    assert blank_latex(r"\text{at } {close}").split()[-1] == "{close}"


PIECES = [
    *"()[]{}=+-*/^\n,",
    " ",
    " x ",
    "7",
    "0",
    "2.5%",
    "$3 million",
    "100",
    " sales ",
    r"\frac{",
    "}{",
    r"\$",
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*PIECES, " dividing by ", " gives ", " subtract ", " from "]), max_size=40))
def test_any_text_can_be_read(pieces):
    text = "".join(pieces)
    assert len(blank_latex(text)) == len(text)
    assert not any(step.holds and step.near_miss for step in steps(text))


def test_an_expression_past_the_limits_has_no_result():
    assert not any(step.results for step in steps(" + ".join(["7"] * 500) + " = 3,500"))
    assert not any(step.results for step in steps("(" * 2000 + "7 + 7" + ")" * 2000 + " * 3 = 28"))
