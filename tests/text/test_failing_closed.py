"""Every number is a claim unless it is known not to be."""

import pytest

from citedesk.text.language import sentences
from citedesk.text.reader import read


def figures(text):
    return [mention.figure for passage in read(text) for mention in passage.mentions]


def claims(text):
    return [((figure.sign or 1) * figure.value, figure.unit) for figure in figures(text) if not figure.soft]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It broke level 88.5, then level 140.", [(88.5, ""), (140, "")]),
        ("We keep TP 95 on EV/Sales 4.5 and CapEx 60.", [(95, ""), (4.5, ""), (60, "")]),
        ("The sales figure 412.5 million is high.", [(412.5e6, "")]),
        ("We note 35 new stores and form 12 ventures.", [(35, ""), (12, "")]),
        ("See Note 4 and 16 other filings.", [(16, "")]),
        ("Notes 450 million are due.", [(450e6, "")]),
        ("Only 5 of 8 analysts agree.", [(5, ""), (8, "")]),
        ("And 3 of the 4 analysts covering it agree.", [(3, ""), (4, "")]),
        ("Output rose sixfold, and costs threefold.", [(6, "x"), (3, "x")]),
        ("It spent three and a half million dollars.", [(3.5e6, "$")]),
        ("Prices rose two and a half percent, or half a percentage point more.", [(2.5, "%"), (0.5, "pp")]),
        ("Sales fell 12pc.", [(12, "%")]),
        ("Sales fell by a fifth, and two-thirds of that was price.", [(20, "%"), (200 / 3, "%")]),
        ("Cloud is half of sales, and nearly half the profit.", [(50, "%"), (50, "%")]),
        ("It shut a dozen mills and two dozen shops.", [(12, ""), (24, "")]),
        ("Profit quadrupled, to twice the plan.", [(300, "%"), (2, "x")]),
        ("The coupon is 4½%, up ¼ percentage point.", [(4.5, "%"), (0.25, "pp")]),
        ("It added 40GW and 300units, at sub-200 prices.", [(40, ""), (300, ""), (200, "")]),
        ("It cost $1,23,4.", [(1234, "$")]),
        ("ارتفع ١٢٫٥٪", [(12.5, "%")]),
        ("营收为350亿美元的水平，增长-８％，利润三百二十万元", [(350e8, "USD"), (-8, "%"), (320e4, "CNY")]),
        ("增长百分之十五", [(15, "%")]),
        ("売上高は3兆5000億円でした", [(3.5e12, "JPY")]),
        ("Der Umsatz stieg um zwölf Prozent auf 1.250 Mio. Euro.", [(12, "%"), (1.25e9, "EUR")]),
        ("Le bénéfice est de 2,4 milliards d'euros, soit vingt-cinq pour cent.", [(2.4e9, "EUR"), (25, "%")]),
        ("A receita foi de 3,1 bilhões de reais, alta de 7 por cento.", [(3.1e9, "BRL"), (7, "%")]),
        ("Il fatturato è di 820 milioni di euro, il 4 per cento in più.", [(820e6, "EUR"), (4, "%")]),
        ("Le groupe compte 12 500 salariés.", [(12500, "")]),
        ("It has 45 000 staff and sales of 1 250 million.", [(45000, ""), (1.25e9, "")]),
        ("The stores are 120 135 150", [(120, ""), (135, ""), (150, "")]),
        ("The count of stores was\n25. The rest closed.", [(25, "")]),
    ],
)
def test_a_number_is_a_claim(text, expected):
    assert claims(text) == [(pytest.approx(value), unit) for value, unit in expected]


@pytest.mark.parametrize(
    "text",
    [
        "Sections 13 and 15(d), Section 12(g), Items 2, 7A and 8, Item 5.02 and Notes 3, 6 and 11 apply.",
        "Under Rule 14a-8, ASC 842-20-50, ASU 2023-07 and Exhibit 10.12, see pages 31-33 and p. 40.",
        "Step 6: vote on Proposal 5, with Tier 2 capital, Level 1 and 2 inputs and Scope 3 emissions.",
        "## 2.1 Results\n\n7. Costs rose for: (1) wages; and (2) rent.",
        r"Both close_20_ema and close\_200\_sma rose in version 3.2 and v1.4.",
        "Write to 410 Harbor View Road, Suite 900, Dayton, Ohio 45402, or call (937) 555-0142.",
        "Rounded to 2 decimal places, or five decimal places, it is one of the best.",
        "The A100, 5G, 3nm, GPT-4, Windows 10, Model 3, iPad 9, Boeing 787 and 737 MAX sold well.",
        "It has three divisions, and a third party ran one in the first half of the decade.",
        "Here 3 of the 4 analysts lean bullish, with 4 of 4 analysts seated.",
        "The reasons are twofold: it doubled down.",
    ],
)
def test_what_is_known_to_be_no_claim(text):
    assert claims(text) == []


def test_a_number_after_an_unknown_name_is_a_claim_that_keeps_the_word():
    (figure,) = figures("They sell the Zephyr 40 abroad.")
    assert (figure.soft, figure.follows) == (False, "zephyr")


def test_a_placeholder_is_no_identifier():
    assert [figure.slot for figure in figures("It is {close_50_sma} or {{ ret_20d }}.")] == [
        "close_50_sma",
        "ret_20d",
    ]


@pytest.mark.parametrize(
    "expected",
    [
        ["It holds U.S. Treasury bills in the U.S.", " The rest is cash."],
        ["Sales rose in\nEurope and fell in the\nAmericas.", " Costs fell."],
        ["Sales\nrose in every one of the regions that the company serves, most of all western\nEurope."],
        ["Results\n", "Sales rose\n", "•Costs fell ", "• Debt fell"],
        ["营收增长。", "利润下降。"],
    ],
)
def test_splitting_sentences(expected):
    text = "".join(expected)
    assert [text[start:end] for start, end in sentences(text)] == expected
