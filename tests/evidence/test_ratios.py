from datetime import date

import polars as pl
import pytest

from citedesk.catalog import FURTHER_FACTS
from citedesk.checker import Checker, Item
from citedesk.evidence.blinding import Blinder
from tests.evidence.accounts import DAY, accounts, closes, evidence_of, left_out, values
from tests.evidence.filers import gaps
from tests.support.markets import load

GROWING = {"2024-12-31": {"operating_income": 250e6, "eps_diluted": 1.68, "shares_diluted": 95e6}}
BANK = {
    "assets": 80e9,
    "liabilities": 73e9,
    "equity": 7e9,
    "cost_of_revenue": None,
    "research_development": None,
}


def test_the_ratios_follow_from_the_statements(empty):
    evidence = evidence_of(empty, accounts(changes=GROWING))
    expected = {
        "gross_margin": 40,
        "operating_income_growth": 25,
        "operating_margin_year_ago": 20,
        "eps_growth": 5,
        "research_share": 5,
        "tax_rate": 20,
        "share_count_change": -5,
        "ebitda_ttm": 1050e6,
        "free_cash_flow_ttm": 640e6,
        "buybacks_ttm": 120e6,
        "cash": 500e6,
        "net_debt": 1000e6,
        "return_on_equity": 100 * 640 / 3000,
        "return_on_capital": 100 * 850 * 0.8 / 4000,
        "enterprise_value": 10.5e9,
        "ev_to_sales": 10.5 / 4,
        "ev_to_ebit": 10_500 / 850,
        "ev_to_ebitda": 10,
        "ev_to_free_cash_flow": 10_500 / 640,
        "free_cash_flow_yield": 100 * 640 / 9500,
        "dividend_yield": 100 * 100 / 9500,
    }
    assert {key: evidence.facts[key].value for key in expected} == pytest.approx(expected)
    keys = list(evidence.facts)
    further = [key for key in keys if key in FURTHER_FACTS]
    assert keys[-len(further) :] == further


def test_missing_debt_is_not_taken_as_none_unless_it_could_not_matter(empty):
    evidence = evidence_of(empty, accounts(debt=None))
    assert "enterprise_value" not in evidence.facts
    assert left_out(evidence, "missing_inputs") == ["debt"]

    lean = accounts("LEAN", debt=None, short_term_investments=None, liabilities=100e6, assets=3100e6)
    evidence = evidence_of(empty, lean, closes("LEAN"))
    assert evidence.facts["enterprise_value"].value == 9.7e9
    assert gaps(evidence).keys() >= {"debt_taken_as_none", "cash_alone"}


def test_a_loss_and_negative_equity_withhold_what_rests_on_them(empty):
    losing = accounts(
        operating_income=-100e6, pretax_income=-100e6, income_tax=0.0, net_income=-100e6, eps_diluted=-1.0,
        operating_cash_flow=10e6, equity=-1200e6, liabilities=7200e6,
    )  # fmt: skip
    evidence = evidence_of(empty, losing)
    assert left_out(evidence, "loss_making") == ["pe_ratio", "ev_to_ebit", "ev_to_ebitda"]
    assert left_out(evidence, "negative_equity") == ["pb_ratio", "return_on_equity"]
    assert left_out(evidence, "negative_base") == [
        "net_income_growth",
        "operating_income_growth",
        "eps_growth",
    ]
    assert left_out(evidence, "burning_cash") == ["ev_to_free_cash_flow"]
    assert left_out(evidence, "thin_capital") == ["return_on_capital"]
    assert evidence.facts["free_cash_flow_yield"].value == pytest.approx(-2)


@pytest.mark.parametrize(
    ("details", "items", "code"),
    [
        ("sic\nACME,6021", {}, "bank_or_insurer"),
        ("industry\nACME,Insurance - Life", {}, "bank_or_insurer"),
        ("name\nACME,Acme", BANK, "bank_shaped"),
        ("name\nACME,Acme", {"deposits": 2500e6}, "bank_shaped"),
        ("sic\nACME,6324", {"premiums_earned": 800e6, "assets": 3500e6, "liabilities": 500e6}, None),
        ("sector\nACME,Financials", {"cost_of_revenue": None, "research_development": None}, None),
        ("industry\nACME,Insurance Brokers", {}, None),
        ("sic\nACME,4911", BANK, None),
    ],
)
def test_a_bank_or_an_insurer_gets_no_cash_flow_ratios(empty, details, items, code):
    evidence = evidence_of(empty, accounts(**items), companies=f"ticker,{details}\n")
    assert "return_on_equity" in evidence.facts
    spoilt = {"free_cash_flow_ttm", "enterprise_value", "ev_to_ebit", "return_on_capital"}
    if code is None:
        assert spoilt <= evidence.facts.keys()
    else:
        assert "gross_margin" in left_out(evidence, code)
        assert not {"gross_margin", *spoilt} & evidence.facts.keys()
        assert "Free cash flow" not in [row.label for row in evidence.exhibits[0].rows]


@pytest.mark.parametrize("ticker", ["SPY", "BTC-USD"])
def test_a_fund_or_a_coin_has_no_statements(empty, ticker):
    evidence = evidence_of(empty, accounts(ticker), closes(ticker))
    assert "not_a_company" in gaps(evidence)
    assert not {"revenue", "market_cap", *FURTHER_FACTS} & evidence.facts.keys()
    assert evidence.exhibits == []


def test_a_close_in_pence_is_set_against_statements_in_pounds(empty):
    paid = "".join(f"ACME.L,{day},150\n" for day in ("2024-02-15", "2024-08-15", "2025-02-13"))
    evidence = evidence_of(
        empty,
        accounts("ACME.L", currency="GBP"),
        closes("ACME.L", 10_000),
        actions=f"ticker,ex_date,dividend\n{paid}",
    )
    assert evidence.facts["close"].unit == "GBp"
    assert evidence.facts["enterprise_value"].value == pytest.approx(11e9)
    assert evidence.facts["enterprise_value"].unit == "GBP"
    assert evidence.facts["dividend_yield"].value == pytest.approx(3)


def test_part_of_a_years_dividends_gives_no_yield(empty):
    evidence = evidence_of(
        empty, accounts(dividends_paid=None), actions="ticker,ex_date,dividend\nACME,2025-02-13,1\n"
    )
    assert "dividend_yield" not in evidence.facts


@pytest.mark.parametrize(
    ("statements", "tables", "code"),
    [
        (accounts(currency="EUR"), {}, "valuation_currency"),
        (accounts(), {"companies": "ticker,name\nACME,Acme ADR\n"}, "valuation_receipt"),
        (accounts(size=1e-4, shares_diluted=100e6, eps_diluted=None), {}, "valuation_too_high"),
    ],
)
def test_a_doubtful_market_value_takes_the_new_multiples_with_it(empty, statements, tables, code):
    evidence = evidence_of(empty, statements, **tables)
    assert code in gaps(evidence)
    assert (
        not {"enterprise_value", "ev_to_sales", "free_cash_flow_yield", "dividend_yield"}
        & evidence.facts.keys()
    )
    assert ("net_debt" in evidence.facts) == (code != "valuation_too_high")
    assert "valuation" not in [exhibit.id for exhibit in evidence.exhibits]


def test_a_multiples_past_is_as_it_was_known_and_runs_through_a_split(empty):
    split = date(2024, 6, 10)
    after = {
        f"2024-{end}": {"shares_diluted": 400e6, "eps_diluted": 0.4} for end in ("06-30", "09-30", "12-31")
    }
    prices = closes(
        close=lambda day: 100 if day < split else 25 if day < date(2025, 3, 1) else 30, start="2023-01-01"
    )
    before = evidence_of(
        empty, accounts(changes=after), prices, actions=f"ticker,ex_date,split\nACME,{split},4\n"
    )
    assert before.facts["own_past_months"].value == 26
    assert before.facts["pe_ratio_low"].value == pytest.approx(15.625)
    assert before.facts["pe_ratio_high"].value == pytest.approx(15.625)
    assert before.facts["pe_ratio_percentile"].value == 100
    assert before.flags == []  # a split is no dilution

    restated = (
        "ticker,period_start,period_end,filed,net_income\nACME,2023-04-01,2023-06-30,2025-03-10,10000000\n"
    )
    load(empty, {"restated": restated})
    assert empty.evidence("ACME", DAY).facts["pe_ratio_high"].value == pytest.approx(15.625)


def test_a_short_past_is_withheld(empty):
    evidence = evidence_of(empty)
    assert "pe_ratio_median" in left_out(evidence, "short_past")
    assert "pe_ratio_percentile" not in evidence.facts


def test_blinding_rescales_amounts_and_keeps_ratios(empty):
    taxed = {"2024-09-30": {"income_tax": 140e6, "net_income": 60e6, "eps_diluted": 0.6}}
    evidence = evidence_of(empty, accounts(changes=GROWING | taxed, revenue=2000e6), closes(close=50))
    blind = Blinder([]).blind(evidence)
    for key in ("eps_growth", "dividend_yield", "ev_to_ebitda", "pe_ratio_usual"):
        assert blind.facts[key].value == pytest.approx(evidence.facts[key].value)
    for key in ("dividends_paid_ttm", "net_debt", "enterprise_value", "one_off_1_effect"):
        assert blind.facts[key].value == pytest.approx(evidence.facts[key].value / 2)
    assert values(blind)["eps_diluted"] == pytest.approx(3.36)
    assert blind.exhibits == []
    assert blind.flags == []


TRUE = [
    "Gross margin was 40% in the quarter.",
    "Operating income rose 25% year on year.",
    "The operating margin was {operating_margin}, up from {operating_margin_year_ago} a year earlier.",
    "EPS grew 5% year on year.",
    "R&D took 5% of revenue.",
    "The effective tax rate was {tax_rate} over the last twelve months.",
    "The share count fell 5% over the year.",
    "Free cash flow was $640 million over the last twelve months, after capex of $240 million.",
    "The free cash flow yield is 6.7%.",
    "It spent $120 million on buybacks and paid $100 million in dividends.",
    "It holds $500 million in cash against $1.5 billion of debt, leaving net debt of $1 billion.",
    "Return on equity is 18%, and return on invested capital is {return_on_capital}.",
    "ROE stands at {return_on_equity} and ROIC at {return_on_capital}.",
    "An enterprise value of $10.5 billion is 10 times EBITDA.",
    "It trades at an EV/EBITDA of {ev_to_ebitda} and {ev_to_free_cash_flow} free cash flow.",
    "The dividend yield is 1.1%.",
    "A tax rate of 70% in that quarter, against a usual 20.0%, moved net income by {one_off_2_effect}.",
    "The tax charge cost $100 million.",
    "Without the charge, the P/E would be {pe_ratio_usual}.",
    "The P/E of {pe_ratio} compares with a median of {pe_ratio_median} and a high of {pe_ratio_high}.",
    "El margen bruto fue del {gross_margin} y la deuda neta es de {net_debt}.",
]
FALSE = [
    "The operating margin was {gross_margin}.",
    "Gross margin was {net_margin}.",
    "Operating income fell 25% year on year.",
    "The share count rose 5% over the year.",
    "Free cash flow was {operating_cash_flow_ttm}.",
    "Operating cash flow was {free_cash_flow_ttm}.",
    "Quarterly free cash flow was {free_cash_flow_ttm}.",
    "Revenue was {capex_ttm}.",
    "The net margin was {tax_rate}.",
    "The P/E is {ev_to_ebitda}.",
]


def test_the_checker_takes_natural_sentences_about_the_ratios_and_refuses_wrong_ones(empty):
    taxed = {"2024-09-30": {"income_tax": 140e6, "net_income": 60e6, "eps_diluted": 0.6}}
    evidence = evidence_of(empty, accounts(changes=GROWING | taxed), closes(start="2023-06-01"))
    checker = Checker(map(Item.of, evidence.facts.values()))

    def faults(sentence):
        return [claim.reason for claim in checker.check(sentence).claims if claim.verdict != "supported"]

    assert {
        sentence: faults(sentence) for sentence in [*TRUE, evidence.flags[0].message] if faults(sentence)
    } == {}
    assert [sentence for sentence in FALSE if not faults(sentence)] == []


@pytest.mark.parametrize(("trade", "is_insurer"), [("insurer", True), ("toolmaker", False)])
def test_an_insurer_with_no_industry_is_known_by_its_shape_and_its_stories(empty, trade, is_insurer):
    statements = accounts(assets=12e9, liabilities=9.5e9, equity=2.5e9).drop(
        "cost_of_revenue", "research_development"
    )
    stories = [
        (f"2025-02-{day}T12:00:00Z", f"The {trade} Acme has news on day {day}") for day in range(10, 16)
    ]
    news = pl.DataFrame(stories, ["published_at", "headline"], orient="row").with_columns(
        ticker=pl.lit("ACME")
    )
    companies = pl.DataFrame({"ticker": ["ACME"], "name": ["Acme Inc."]})
    evidence = evidence_of(empty, statements, news=news, companies=companies)
    assert ("enterprise_value" not in evidence.facts) is is_insurer
