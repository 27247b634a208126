"""`citedesk financials` and its tool show the history as it was known on a date."""

import asyncio
import json
from datetime import date

import pytest

from citedesk import Workspace
from citedesk.evidence.gather import GathererCache
from citedesk.present.financials import financial_text
from citedesk.settings.signals import SignalOptions
from citedesk.tools.clock import Clock
from citedesk.tools.loading import BUILT_IN
from citedesk.tools.registry import LONGEST_RESULT
from tests.support.answers import check_against
from tests.support.markets import load

STATEMENTS = """ticker,segment,period_start,period_end,filed,revenue,net_income
ACME,,2023-10-01,2023-12-31,2024-02-01,800e6,80e6
ACME,,2024-01-01,2024-09-30,2024-11-01,3000e6,300e6
ACME,,2024-01-01,2024-12-31,2025-02-01,4000e6,420e6
ACME,Anvils,2023-01-01,2023-12-31,2025-02-01,2000e6,
ACME,Anvils,2024-01-01,2024-12-31,2025-02-01,2500e6,
"""


def test_a_company_with_no_prices_is_shown_with_derived_cells_marked(empty, cli):
    load(empty, {"statements": STATEMENTS})
    lines = [line.split() for line in cli("financials", "acme").out.splitlines()]
    assert ["Revenue", "800", "1,000*"] in lines
    assert ["on", "a", "year", "before", "+25.0%"] in lines
    assert ["Anvils", "2,500", "+25.0%"] in lines
    rows = cli("financials", "ACME", "--as-of", "2024-12-02", "--json").json["rows"]
    assert {row["period_end"] for row in rows} == {"2023-12-31", "2024-09-30"}
    assert {row["segment"] for row in rows} == {None}
    assert {row["unit"] for row in rows} == {"USD"}


def test_a_narrow_terminal_gets_the_columns_in_blocks(workspace):
    found = workspace.financials("ACME")
    narrow, wide = (financial_text(found, width).split("\n\n")[1:-1] for width in (60, 200))
    assert max(len(line) for block in narrow for line in block.splitlines()) <= 60
    assert len(narrow) > len(wide)
    assert set(" ".join(narrow).replace("-", "").split()) == set(" ".join(wide).replace("-", "").split())


def test_an_unknown_company_and_an_early_date_are_errors(workspace, cli):
    assert cli("financials", "ZZZZ", "--json").json["error"]["code"] == "unknown_ticker"
    assert "on or before 1999-01-04" in cli("financials", "ACME", "--as-of", "1999-01-04").err


def call(workspace, **arguments):
    clock = Clock(workspace._runtime.present, GathererCache(), SignalOptions(), None)
    tool = BUILT_IN["financials"]
    return asyncio.run(tool.run(tool.validate({"ticker": "ACME"} | arguments), clock))


def test_an_agent_can_quote_the_tool(empty):
    load(empty, {"statements": STATEMENTS})
    page = call(empty)
    assert page["items"][0]["derived"] == ["revenue", "net_income"]
    check = check_against(empty, ("financials", {"ticker": "ACME"}, page))
    assert check.faults_in("Net income was $120 million.") == []
    assert check.faults_in("Net income was $130 million.") != []


def test_the_tools_result_is_bounded(empty):
    rows = "".join(
        f"ACME,{part} {'long name ' * 30},{year}-01-01,{year}-09-30,{year}-11-01,{part + 1}.123456789e9\n"
        f"ACME,{part} {'long name ' * 30},{year}-01-01,{year}-12-31,{year + 1}-02-01,{part + 2}.23456789e9\n"
        for part in range(40)
        for year in range(2016, 2024)
    )
    load(empty, {"segments": "ticker,segment,period_start,period_end,filed,revenue\n" + rows})
    page = call(empty, by="segment")
    assert len(json.dumps(page)) < LONGEST_RESULT
    assert (page["total"], page["next_offset"]) == (8, 5)


@pytest.mark.parametrize(
    "name", ["BA-10-Q-2025-07-29", "NVDA-10-K-2023-02-24", "JNJ-10-K-2025-02-13", "V-10-K-2024-11-13"]
)
def test_a_real_filings_figures_segments_and_products(empty, data, name):
    expected = json.loads((data / "filings/expected.json").read_text())["filings"][f"{name}.html.gz"]
    empty.import_data(data / f"filings/{name}.html.gz", ticker=expected["ticker"], filed=expected["filed"])
    rows = empty.financials(expected["ticker"]).rows
    found = {(row.item, row.member, str(row.period_start), str(row.period_end)): row.value for row in rows}
    for key in ("revenue", "operating_income", "net_income", "operating_cash_flow", "capex", "diluted_eps"):
        if (figure := expected[key]) and figure["value"] is not None:
            item = key.replace("diluted_eps", "eps_diluted")
            assert found[item, None, figure["start"], figure["end"]] == figure["value"]
    for member, value in (
        (expected["revenue_by_segment"] or {}) | (expected["revenue_by_product"] or {})
    ).items():
        assert found["revenue", member, expected["period_start"], expected["period_end"]] == value


def test_nvidias_eps_follows_its_split_once_beside_its_company_facts(data, tmp_path):
    workspace = Workspace(tmp_path / "nvidia")
    workspace.import_data(data / "filings/NVDA-10-K-2023-02-24.html.gz", ticker="NVDA", filed="2023-02-24")
    workspace.import_data(data / "sec-edgar/companyfacts_CIK0001045810.json.gz", ticker="NVDA")
    load(workspace, {"actions": "ticker,ex_date,split\nNVDA,2024-06-10,10\n"})

    def eps(as_of):
        rows = workspace.financials("NVDA", as_of).rows
        years = (row for row in rows if (row.item, row.span) == ("eps_diluted", "year"))
        return [row.value for row in years if row.period_end == date(2023, 1, 29)]

    assert eps("2024-06-07") == [1.74]
    assert eps("2024-06-11") == [0.174]
    assert eps("2025-03-03") == [0.17]
