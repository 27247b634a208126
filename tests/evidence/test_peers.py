import asyncio
import json
import shutil

import polars as pl
import pytest
from mcp import Client

from citedesk import CitedeskError, Workspace
from tests.evidence.accounts import DAY, accounts, closes
from tests.support.markets import load

COMPANIES = """ticker,name,SIC Code,Industry,Sector
ACME,Acme Inc. Class A,3571,,
ACMK,Acme Inc. Class C,3571,,
BOLT,Bolt,3571,,
CRUX-A,,3572,,
CRUX-B,,3572,,
DYNA,Dyna,3576,,
DEAD,Dead,3571,,
LATE,Late,3571,,
EPIC,Epic,,Grocers,Staples
FLUX,Flux,,grocers,Staples
GRID,Grid,,Brewers,Staples
HALO,Halo,,Tobacco,Staples
IONS,Ions,,,
JADE.PA,Jade,,,
"""
SIZES = {"BOLT": 9, "CRUX-A": 3, "CRUX-B": 3, "DYNA": 1.2, "EPIC": 2, "GRID": 4, "HALO": 1.5, "FLUX": 5}


@pytest.fixture(scope="module")
def _store(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("peers"))
    tickers = [line.partition(",")[0] for line in COMPANIES.splitlines()[1:]]
    spans = {"DEAD": {"end": "2025-02-14"}, "LATE": {"start": "2025-04-01"}}
    tables = {
        "companies": COMPANIES,
        "prices": pl.concat(closes(ticker, **spans.get(ticker, {})) for ticker in tickers),
        "statements": pl.concat(
            accounts(ticker, size=float(SIZES.get(ticker, 1))).tail(6) for ticker in tickers
        ),
    }
    load(workspace, tables)
    return workspace.home / "store"


@pytest.fixture
def market(empty, _store):
    shutil.copytree(_store, empty.home / "store")
    return empty


def peers_of(comparison):
    return [company.ticker for company in comparison.companies[1:]]


def test_an_industry_widens_to_its_group_and_holds_only_other_live_companies(market):
    comparison = market.compare("ACME", DAY)
    assert comparison.basis == "sic_group"
    assert peers_of(comparison) == ["BOLT", "DYNA", "CRUX-A"]
    assert comparison.median["market_cap"].value == 30e9


def test_the_companies_tables_industry_comes_before_its_sector(market):
    comparison = market.compare(["EPIC"], DAY)
    assert comparison.description == "Peers by sector: Staples."
    assert peers_of(comparison) == ["FLUX", "HALO", "GRID"]


def test_with_no_industry_the_peers_are_the_universes_nearest_in_size(market):
    comparison = market.compare("IONS", DAY)
    assert comparison.basis == "universe"
    assert peers_of(comparison) == ["ACME", "DYNA", "HALO", "EPIC", "CRUX-A", "GRID", "FLUX", "BOLT"]


def test_the_settings_name_peers_by_stock(market):
    (market.home / "citedesk.toml").write_text('[peers]\nacme = ["EPIC", "ACME", "LATE", "NOPE", "GRID"]\n')
    workspace = Workspace(market.home)
    evidence = workspace.evidence("ACME", DAY)
    assert [row.label for row in evidence.exhibits[-1].rows] == ["ACME", "EPIC", "GRID", "Peers' median"]
    assert evidence.gaps[-1].details == {"tickers": "LATE, NOPE"}
    assert workspace.compare("EPIC", DAY).basis == "sector"
    assert peers_of(workspace.compare("ACME", DAY, peers="IONS, HALO")) == ["IONS", "HALO"]
    with pytest.raises(CitedeskError, match="table of lists"):
        workspace.compare("ACME", DAY, peers={"BP": {"L": ["SHEL.L"]}})


def test_amounts_in_different_currencies_have_no_median(market):
    comparison = market.compare(["ACME", "JADE.PA", "acme"], DAY)
    assert [company.figures["market_cap"].unit for company in comparison.companies] == ["USD", "EUR"]
    assert "market_cap" not in comparison.median
    assert comparison.median["pe_ratio"].value == 15.625


def test_the_command_shows_periods_and_says_why_a_cell_is_empty(market, cli):
    shown = cli("compare", "ACME", "BOLT", "--as-of", DAY)
    assert "quarter to 2024-12-31" in shown.out
    assert "[1]  There is too little price history." in shown.out
    first = cli("compare", "ACME", "--peers", "BOLT", "--as-of", DAY, "--json").json["companies"][0]
    assert first["withheld"] == {"return_12m": "short_prices"}
    stale = cli("compare", "ACME", "DEAD", "--as-of", DAY)
    assert stale.code == 2
    assert "DEAD has no close" in stale.err


def test_the_tool_compares_within_its_cutoff(market):
    async def calls(server):
        async with Client(server) as client:
            return [
                await client.call_tool("compare", {"tickers": ["IONS"], "as_of": day})
                for day in (None, "2025-06-02")
            ]

    with market.mcp_server(DAY) as server:
        allowed, later = asyncio.run(calls(server))
    assert len(json.loads(allowed.content[0].text)["companies"]) == 9
    assert later.is_error
