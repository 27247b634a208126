"""Before a change of symbol, nothing shows, finds or suggests the later symbol or its name."""

import asyncio

import pytest
from mcp import Client

from citedesk import CitedeskError
from citedesk.market.schema import NEWS
from tests.support.markets import CUTOFF, DAY, load, prices

LATER_NAME = "ticker,name\nZENO,Zeno Robotics\n"


def rename(workspace, companies):
    tables = {
        "ZENO": prices("ZENO", range(50, 150), "2024-07-31"),
        "zeno robotics news": f"ticker,published_at,headline\nZENO,{DAY}T12:00Z,Profit rises\n",
        "companies": companies,
        "symbols": "old_ticker,new_ticker,date\nACME,ZENO,2024-07-01\n",
    }
    load(workspace, tables)


@pytest.mark.parametrize("companies", [LATER_NAME, LATER_NAME + "ACME,Acme Tools\n"])
def test_no_tool_gives_the_later_name(empty, companies):
    rename(empty, companies)

    async def results():
        with empty.mcp_server(DAY) as server:
            async with Client(server) as client:
                calls = [("search_companies", {"query": query}) for query in ("", "Acme", "Robotics", "ZEN")]
                calls.append(("price_summary", {"ticker": "ACMEE"}))
                for tool in (await client.list_tools()).tools:
                    if tool.input_schema.get("required") == ["ticker"]:
                        calls.append((tool.name, {"ticker": "ZENO"}))
                return [(await client.call_tool(*call)).content[0].text for call in calls]

    texts = asyncio.run(results())
    assert len(texts) > 12
    assert "zeno" not in " ".join(texts).lower()
    assert '"total":0' in texts[2]
    assert '"total":0' in texts[3]
    assert "Did you mean ACME" in texts[4]


@pytest.mark.parametrize("companies", [LATER_NAME, LATER_NAME + "ACME,Acme Tools\n"])
def test_no_evidence_report_or_backtest_gives_the_later_name(empty, companies):
    rename(empty, companies)
    assert "zeno" not in empty.evidence("ZENO", DAY).model_dump_json().lower()
    assert "zeno" not in str(empty.analyze("ZENO", DAY).report).lower()
    assert set(empty.backtest(end=DAY, runs=1).weights()["ticker"]) == {"ACME"}
    with pytest.raises(CitedeskError, match="Check the date"):
        empty.evidence("ZENOO", DAY)
    after = empty.evidence("ACME", "2024-07-01")
    assert after.name == "Zeno Robotics"
    assert after.facts["close"].source == "ZENO.csv"


def test_a_story_filed_under_the_later_symbol_is_read_under_the_earlier_one(empty):
    rename(empty, LATER_NAME)
    assert empty._runtime.present().at(CUTOFF).rows(NEWS)["symbol"].to_list() == ["ACME"]


def test_a_reused_symbol_changes_hands_on_the_exchanges_date(empty):
    tables = {
        "prices": prices("ACME", range(50, 150), "2024-06-28"),
        "symbols": "company_id,ticker,from,to\n1,ACME,2020-01-01,2024-06-13\n2,ACME,2024-06-14,\n",
    }
    load(empty, tables)
    assert empty.evidence("ACME", "2024-06-13T23:00").facts["close"].period == "2024-06-13"
