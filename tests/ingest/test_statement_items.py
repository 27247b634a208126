"""Users' tables give every item of the statements, and never pass a segment off as the whole company."""

import pytest

from tests.ingest.helpers import taken


def values(workspace):
    return {(row.segment, row.item): row.value for row in workspace.financials("ACME").rows}


def test_usual_headings_with_costs_shown_as_negative(empty, read):
    text = """Ticker,Period End,Revenue,Cost of Sales,R&D,Income Before Taxes,Income Taxes,Net Income,DPS,\
Operating Cash Flow,Capital Expenditures,Cash & Equivalents,Total Debt
ACME,2024-12-31,100,(60),(10),25,(5),20,0.5,30,-8,12,40
"""
    read("acme.csv", text, scale="millions")
    found = {item: value for (_, item), value in values(empty).items()}
    assert found.pop("dividends_per_share") == 0.5
    assert {item: value / 1e6 for item, value in found.items()} == {
        "revenue": 100,
        "cost_of_revenue": 60,
        "gross_profit": 40,
        "research_development": 10,
        "pretax_income": 25,
        "income_tax": 5,
        "net_income": 20,
        "operating_cash_flow": 30,
        "capex": 8,
        "free_cash_flow": 22,
        "cash": 12,
        "debt": 40,
    }


def test_a_tax_benefit_keeps_its_sign(empty, read):
    read("acme.csv", "ticker,period_end,pretax_income,income_tax,net_income\nACME,2024-12-31,25,-5,30\n")
    assert values(empty)[None, "income_tax"] == -5


def test_shares_outstanding_stand_in_for_a_missing_diluted_count(empty, read):
    read(
        "acme.csv", "ticker,period_end,revenue,shares_outstanding\nACME,2024-12-31,100,7\n", scale="millions"
    )
    assert values(empty)[None, "shares_diluted"] == 7e6
    assert values(empty)[None, "shares_outstanding"] == 7e6


@pytest.mark.parametrize(
    "text",
    [
        "ticker,segment,period_end,revenue\nACME,Anvils,2024-12-31,60\n",
        "ticker,Business Unit,period_end,metric,value\nACME,Anvils,2024-12-31,Net sales,60\n",
        "Ticker,Segment,Item,2024-12-31\nACME,Anvils,Revenue,60\n",
    ],
)
def test_a_segment_is_never_the_whole_company(empty, read, text):
    assert read("acme.csv", text).kinds == ["segments"]
    assert values(empty) == {("Anvils", "revenue"): 60}


def test_totals_and_subtotals_among_the_parts(empty, read):
    parts = {"Goods": 83, "Anvils": 61, "Rockets": 22, "Repairs": 17, "Total": 100}
    rows = "".join(f"ACME,{name},2024-12-31,{value}\n" for name, value in parts.items())
    read("acme.csv", "ticker,product,period_end,revenue\n" + rows)
    found = empty.financials("ACME").rows
    assert [row.value for row in found if row.segment is None] == [100]
    assert [row.segment for row in found if row.subtotal] == ["Goods"]
    assert {row.axis for row in found} == {None, "product"}


def test_a_companys_one_country_only_describes_it(empty, read):
    report = read("acme.csv", "ticker,country,period_end,revenue\nACME,Spain,2024-12-31,60\n")
    assert values(empty) == {(None, "revenue"): 60}
    assert taken(report)["rows"] == "the whole company's"


def test_rows_under_a_merged_name_are_not_the_whole_companys(empty, read):
    rows = "ACME,Anvils,2023-12-31,50\nACME,,2024-12-31,60\nACME,Toys,2023-12-31,30\nACME,,2024-12-31,40\n"
    report = read("acme.csv", "ticker,segment,period_end,revenue\n" + rows)
    assert (None, "revenue") not in values(empty)
    assert any("an empty 'segment'" in flaw.cause for flaw in report.flaws)


def test_tickers_that_read_like_items_still_head_prices(read):
    assert read("closes.csv", "date,CASH,FCF\n2024-06-03,55.1,13.4\n").tickers == ["CASH", "FCF"]


def test_yfinances_names(empty, read):
    text = """,2024-12-31,2023-12-31
Tax Effect Of Unusual Items,0,0
Total Revenue,1000,900
Cost Of Revenue,600,500
Tax Provision,40,30
Net Interest Income,3,2
Capital Expenditure,-80,-70
Repurchase Of Capital Stock,-50,0
Ordinary Shares Number,70,71
"""
    read("frame.csv", text, ticker="ACME")
    assert {row.item: row.value for row in empty.financials("ACME").rows if row.period_end.year == 2024} == {
        "revenue": 1000,
        "cost_of_revenue": 600,
        "gross_profit": 400,
        "income_tax": 40,
        "capex": 80,
        "buybacks": 50,
        "shares_outstanding": 70,
    }


def test_alpha_vantages_years_and_quarters(empty, read):
    def report(cash_flow, capex):
        amounts = {"operatingCashflow": cash_flow, "capitalExpenditures": capex, "dividendPayout": "None"}
        return [{"fiscalDateEnding": "2024-12-31", "reportedCurrency": "EUR"} | amounts]

    read(
        "reply.json",
        {"symbol": "ACME", "annualReports": report("90", "20"), "quarterlyReports": report("30", "5")},
    )
    rows = empty.financials("ACME").rows
    assert {row.span: row.value for row in rows if row.item == "free_cash_flow"} == {
        "year": 70,
        "quarter": 25,
    }
    assert {row.unit for row in rows} == {"EUR"}


@pytest.mark.parametrize(
    "text",
    [
        "ticker,period_end,Net income (£m),Diluted EPS (p),Diluted shares (m)\nTSC.L,2024-12-31,150,15.0,1000\n",
        "ticker,period_end,item,value\nTSC.L,2024-12-31,Net income (£m),150\nTSC.L,2024-12-31,Diluted EPS (pence),15\n",
    ],
)
def test_earnings_in_pence_become_pounds(empty, tmp_path, text):
    (tmp_path / "accounts.csv").write_text(text, encoding="utf-8")
    empty.import_data(tmp_path / "accounts.csv")
    found = {row.item: row.value for row in empty.financials("TSC.L").rows}
    assert found["eps_diluted"] == pytest.approx(0.15)
    assert found["net_income"] == 150e6
