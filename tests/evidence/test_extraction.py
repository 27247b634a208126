"""Ordinary wording gives the company's own figures, and nothing else passes for one. The sentences are made up."""

import random
import re

import pytest

from citedesk.catalog import STATED
from citedesk.evidence.extraction import CandidateFigure, confirm, propose, read_story

LEVELS = {
    "Acme met expectations, with sales up 5.1% year on year to $95.36 billion.": "revenue 95.36e9",
    "Revenue increased $1.2 billion, or 5%, to $25.2 billion.": "revenue 25.2e9",
    "Revenue rose from $1.1 billion to $1.25 billion.": "revenue 1.25e9",
    "Revenue climbed 7% from a year earlier to a record $4.1bn.": "revenue 4.1e9",
    "Sales ballooned 80% to £310m, up £138m.": "revenue 310e6",
    "Net income was $200 million higher than last year.": "",
    "Revenue growth of $300 million was driven by price.": "",
    "EPS fell by $0.15 to $4.44.": "eps 4.44",
    "Acme posted a $2 billion increase in revenue.": "",
    "The strike cost Acme $2 billion in sales.": "",
    "Revenue: US$5.96b (down 3% from 1Q 2024). Net income: US$1.87b (down 3%).": "revenue 5.96e9; net_income 1.87e9",
    "Acme generated $22.5B in sales and $2.04 in EPS.": "revenue 22.5e9; eps 2.04",
    "Acme earned $1.2 billion, or 78 cents a share, on revenue of $12 billion.": (
        "net_income 1.2e9; eps 0.78; revenue 12e9"
    ),
    "Profit, which included a $40 million tax charge, was $310 million.": "net_income 310e6",
    "Net income attributable to Acme was $90 million.": "net_income 90e6",
    "Income from operations totaled $75 million, and operating cash flow was $99 million.": "operating_income 75e6",
    "Net income was $44 million, or $0.89 per share ($0.88 per share on a diluted basis).": "net_income 44e6; eps 0.88",
    "Acme declared a dividend of $0.25 per share. Its shares lost $5.20 on Monday.": "",
    "Gross profit was $400 million and pre-tax profit was $90 million.": "",
    "Sales, which were hurt by the dollar, dipped 2% to $5.9 billion.": "revenue 5.9e9",
    "Operating profit jumped by a third to $412 million.": "operating_income 412e6",
    "Acme took in $9.5 billion in revenue.": "revenue 9.5e9",
    "Revenue was a company-record $46 billion.": "revenue 46e9",
    "Revenue topped $100 billion.": "",
    "Acme had a $3 billion revenue opportunity and a sales backlog of $9 billion.": "",
    "Revenue of $9.1 billion was $200 million above the consensus.": "revenue 9.1e9",
    "Acme Q2 EPS $1.65 Beats $1.62 Estimate, Sales $95.36B Beat $94.5B Estimate": (
        "eps 1.65 quarter; revenue 95.36e9 quarter"
    ),
}
LOSSES = {
    "Acme's net loss narrowed to $31 million, or 16 cents per share.": "net_income -31e6; eps -0.16",
    "Acme reported a $31 million net loss.": "net_income -31e6",
    "Acme lost $1.10 a share.": "eps -1.1",
    "Acme swung to a profit of $5 million from a loss of $9 million.": "net_income 5e6",
    "Net income (loss) was $(12) million.": "net_income -12e6",
    "GAAP loss per share of ($0.16) and core loss per share (non-GAAP) of ($0.49).": "eps -0.16; eps -0.49 adjusted",
    "Acme expects a loss of $0.10 to $0.20 per share.": "eps -0.2 -0.1 guidance",
    "Acme took a loss of $200 million on the sale of a plant.": "",
    "Acme lost $119 billion in market value.": "",
}
COMPARISONS = {
    "EPS was $2.05, compared with EPS of $1.80 a year ago.": "eps 2.05",
    "Profit was $9 million, or $2 a share, against $8 million, or $1.70 a share, a year earlier.": (
        "net_income 9e6; eps 2"
    ),
    "This compares with revenue of $4 billion and EPS of $1.10.": "",
    "A year ago, Acme earned $1.10 a share on sales of $4 billion.": "",
    "Acme had revenue of $4 billion in the prior-year quarter.": "",
    "Revenue was $5 billion, up from $4 billion, and EPS was $2.": "revenue 5e9; eps 2",
    "In 2019, Acme's revenue was $2 billion.": "",
    "Acme has $49 billion in trailing-12-month sales.": "",
    "EPS was $7.20 vs. $7.29 expected; revenue rose 6.8% to $100.9 billion.": "eps 7.2; revenue 100.9e9",
    "Analysts expect Acme to earn $1.15 a share on revenue of $33 billion.": "",
    "The consensus estimate for revenue is $33 billion.": "",
    "Acme is expected to report EPS of $1.15. Revenue is expected to be $33 billion.": "",
    "Revenue missed Wall Street's estimate of $33 billion.": "",
    "Acme beat forecasts with revenue of $34 billion.": "revenue 34e9",
    "Analysts had expected $5.1 billion, but revenue was $5.3 billion.": "revenue 5.3e9",
    "Acme beat sales and EPS estimates, reporting $11 billion in revenue.": "revenue 11e9",
    "Revenue could reach $50 billion.": "",
    "Morgan Hill sees Acme earning $3 a share, with revenue of $9 billion.": "",
}
OWNERS = {
    "Acme grew. Cloud revenue rose to $9 billion, while total revenue was $30 billion.": "revenue 30e9",
    "Revenue from advertising was $9 billion. Sales in China fell to $2 billion.": "",
    "Acme had sales of $2 billion in China and $3 billion in revenue from licences.": "",
    "The Devices segment reported revenue of $3 billion. Operating income was $1 billion. EPS was $2.": "eps 2",
    "In Europe, sales rose to $3 billion.": "",
    "Acme Web Services posted revenue of $29 billion.": "",
    "Zeta reported revenue of $8 billion. Its EPS was $1.56. Acme's revenue was $3 billion.": "revenue 3e9",
    "Zeta, which competes with Acme, reported revenue of $8 billion.": "",
    "Acme supplier Zeta posts a profit of $1 billion.": "",
    "Zeta's quarterly revenue grew 2% to $30 billion, with EPS of $0.51.": "",
    "Chipmaker Acme (NYSE: ACME) said on Tuesday that revenue fell to $3 billion.": "revenue 3e9",
    "CEO Ana Ruiz said revenue rose to $3 billion.": "revenue 3e9",
    "The retailer reported revenue of $3 billion on strong Gizmo demand.": "revenue 3e9",
}
GUIDANCE = {
    "Acme sees full-year EPS of $3.10-$3.30.": "eps 3.1 3.3 guidance year",
    "Acme expects adjusted EPS of 67-71 cents.": "eps 0.67 0.71 guidance adjusted",
    "We expect EPS to be in the $0.63 to $0.65 range.": "eps 0.63 0.65 guidance",
    "Acme guided to sales of $5.1-5.3 billion.": "revenue 5.1e9 5.3e9 guidance",
    "Acme raised its 2025 revenue guidance to between $5 billion and $6 billion from $4 billion to $5 billion.": (
        "revenue 5e9 6e9 guidance year"
    ),
    "Acme raised its EPS forecast from $5.00 to $5.50.": "eps 5.5 guidance",
    "Revenue is expected to be $45.0 billion, plus or minus 2%.": "revenue 45e9 guidance",
    "Acme expects EPS of $1.57 ± $0.10.": "eps 1.57 guidance",
    "Acme expects adjusted earnings of at least $16 a share.": "eps 16 guidance adjusted",
    "Acme raised its outlook after revenue rose to $5 billion.": "revenue 5e9",
    "Revenue was $5 billion, above its guidance of $4.8 billion.": "revenue 5e9",
    "Acme had previously forecast EPS of $3.00.": "",
    "Acme withdrew its guidance for EPS of $3.00.": "",
    "Acme targets revenue of $50 billion by 2027.": "",
    "Acme expects the following for fiscal 2025: • Net sales of $9 billion • EPS of $2.10": (
        "revenue 9e9 guidance year; eps 2.1 guidance year"
    ),
}
BASES = {
    "GAAP EPS was $0.76 and non-GAAP EPS was $0.81.": "eps 0.76; eps 0.81 adjusted",
    "GAAP and non-GAAP earnings per diluted share were $0.76 and $0.81, respectively.": "eps 0.76; eps 0.81 adjusted",
    "Excluding one-time items, Acme earned $1.20 a share.": "eps 1.2 adjusted",
    "Earnings were $1.20 per share, excluding special items.": "eps 1.2 adjusted",
    "EPS was $1.00, or $1.20 on an adjusted basis.": "eps 1; eps 1.2 adjusted",
    "EPS grew 5% to $0.77; comparable EPS (non-GAAP) grew 1% to $0.73.": "eps 0.77; eps 0.73 adjusted",
    "Adjusted net income was $9 million, or $2 per share.": "net_income 9e6 adjusted; eps 2 adjusted",
    "Sales rose 5% on a comparable basis to $9 billion.": "revenue 9e9",
    "EPS was $4.20 and increased 10%, and on a non-GAAP basis was $3.10.": "eps 4.2; eps 3.1 adjusted",
    "On a non-GAAP(*) basis, the margin was 43%, net income was $9 million and EPS was $0.48.": (
        "net_income 9e6 adjusted; eps 0.48 adjusted"
    ),
    "Acme reports Q1 adj. EPS 73c, consensus 72c": "eps 0.73 adjusted quarter",
    "Acme had adjusted EPS1 of $0.81.": "eps 0.81 adjusted",
    "Comparable sales were $8 billion.": "",
}
PERIODS = {
    "Net sales for the 13-week fiscal quarter ended May 3, 2025 fell 3.2 percent to $293.6 million from net sales of "
    "$303.5 million. Net sales for the 39-week period ended May 3, 2025 were $838.5 million.": (
        "revenue 293.6e6 quarter; revenue 838.5e6 year_to_date"
    ),
    "For the first nine months of fiscal 2025, revenue was $2.9 billion. EPS was $6.20.": (
        "revenue 2.9e9 year_to_date; eps 6.2 year_to_date"
    ),
    "Revenue was $1 billion for the quarter and $4 billion for the full year.": "revenue 1e9 quarter; revenue 4e9 year",
    "Acme reported revenue of $2 billion and EPS of $4 for the first half.": "revenue 2e9 half; eps 4 half",
    "Sales rose to $4 billion, against $3 billion, or 15%, in fiscal 2021. EPS was $2.": "revenue 4e9; eps 2",
    "Fiscal 2025 third-quarter revenue was $1 billion.": "revenue 1e9 quarter",
    "Revenue in 2023 was $3 billion. Revenue in 2024 was $4 billion.": "revenue 4e9 year",
}
SPANISH = {
    "Las ventas de Acme subieron un 5,1% hasta los 95.360 millones de dólares.": "revenue 95.36e9",
    "Acme ganó 1.250 millones de euros hasta septiembre, frente a los 900 millones del año anterior.": (
        "net_income 1.25e9 year_to_date"
    ),
    "Acme pierde 31 millones de euros en el primer semestre.": "net_income -31e6 half",
    "Los ingresos crecieron en 200 millones de euros.": "",
    "Los ingresos cayeron un 3%, a 800 millones de euros.": "revenue 800e6",
    "El beneficio por acción ajustado fue de 1,20 euros.": "eps 1.2 adjusted",
    "Acme prevé unos ingresos anuales de entre 5.100 y 5.300 millones de euros.": "revenue 5.1e9 5.3e9 guidance year",
    "Los analistas esperaban un beneficio de 300 millones de euros.": "",
    "Las ventas en México fueron de 300 millones de euros.": "",
    "Acme facturó 300 millones de pesos.": "",
}
CASES = LEVELS | LOSSES | COMPARISONS | OWNERS | GUIDANCE | BASES | PERIODS | SPANISH


def described(stated):
    ends = [f"{end:g}" for end in (stated.low, stated.high) if end is not None]
    marks = [mark for mark in ("guidance", "adjusted") if getattr(stated, mark)]
    return " ".join([stated.metric, *ends, *marks, stated.span]).strip()


def expected_in(text):
    return {
        re.sub(r"-?[\d.]+(?:e\d)?", lambda n: f"{float(n[0]):g}", one)
        for one in CASES[text].split("; ")
        if one
    }


def kept(candidates, text):
    findings = read_story(text, "ACME", "Acme Inc", 2025)
    confirmed = (confirm(candidate, text, "USD", findings) for candidate in candidates)
    return {described(stated) for stated in confirmed if stated}


@pytest.mark.parametrize("text", CASES)
def test_the_rules_find_the_companys_figures_and_no_others(text):
    assert kept(propose(text, read_story(text, "ACME", "Acme Inc", 2025)), text) == expected_in(text)


@pytest.mark.parametrize("text", CASES)
def test_of_every_answer_that_a_model_could_give_only_the_right_ones_are_kept(text):
    values = re.findall(r"\(?[$£]?\(?\d[\d.,]*\)?(?: ?(?:[bm]illion|millones|cents|bn|[bBmc])\b)?", text)
    values += ["$5.1 billion", "5.100 millones"]  # the lower ends of ranges, spelt out
    answers = [
        CandidateFigure(text, metric, guidance, value)
        for value in values
        for metric in STATED
        for guidance in (False, True)
    ]
    assert kept(answers, text) == expected_in(text)


def test_a_figure_in_unfamiliar_wording_is_kept_only_on_a_models_word():
    text = "Revenue eventually settled at $4 billion."
    assert list(propose(text)) == []
    assert kept([CandidateFigure(text, "revenue", False, "$4 billion")], text) == {"revenue 4e+09"}


@pytest.mark.parametrize("value", ["78 cents", "$0.78", "0.78", "-$0.78"])
def test_a_model_may_respell_a_value_and_straighten_a_quote(value):
    answer = CandidateFigure("Acme's loss was 78 cents a share", "eps", False, value)
    assert kept([answer], "Acme’s loss was 78 cents a share.") == {"eps -0.78"}


def test_a_profit_is_not_confirmed_as_a_loss():
    text = "Acme earned $0.78 a share."
    assert kept([CandidateFigure(text, "eps", False, "-$0.78")], text) == set()


def test_jumbled_wording_is_read_without_an_error_and_quoted_truly():
    words, shuffler = " ".join(CASES).split(), random.Random(1)
    for _ in range(1_500):
        start = shuffler.randrange(len(words))
        text = " ".join([*words[start : start + 8], *shuffler.sample(words, 8)])
        for candidate in propose(text):
            assert candidate.value in candidate.quote
            assert candidate.quote in text
