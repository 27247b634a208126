"""The leak test passes on a sound view, and fails on one that shows the future."""

from datetime import date, timedelta

import polars as pl
import pytest

from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import DOCUMENTS
from citedesk.tools import builtin
from citedesk.tools.clock import Clock
from tests.support.filings import annual_report, load_document
from tests.support.markets import DAY, load, prices


@pytest.mark.parametrize("day", [DAY, "2024-09-13", "2024-06-15"])
def test_the_leak_test_passes_and_fails_on_a_planted_leak(workspace, cli, day):
    done = cli("leaktest", "ACME", "--as-of", day, "--json")
    assert done.code == 0
    assert done.json["ok"]
    assert done.json["prompts"] >= 20
    assert min(done.json["altered"].values()) > 0
    planted = cli("leaktest", "ACME", "--as-of", day, "--plant-leak")
    assert planted.code == 1
    assert "the prompt of" in planted.out
    assert workspace.runs.list() == []


def test_the_leak_test_covers_the_long_prompts_and_the_note_at_full_depth(workspace):
    full = " ".join(workspace.leaktest("ACME", DAY, plant_leak=True, focus="steel").leaks)
    assert "the prompt of manager at full depth" in full
    assert "the research note" in full
    quick = " ".join(workspace.leaktest("ACME", DAY, plant_leak=True, depth="quick").leaks)
    assert "the prompt of manager" in quick
    assert "full depth" not in quick


@pytest.mark.parametrize("table", ["statements", "news", "posts", "actions"])
def test_the_leak_test_finds_a_view_that_lets_one_table_through(workspace, monkeypatch, table):
    honest = AsOf.rows

    def leaky(view, wanted, *arguments, **options):
        seen = AsOf(view._snapshot, view.cutoff.replace(year=2030)) if wanted.name == table else view
        return honest(seen, wanted, *arguments, **options)

    monkeypatch.setattr(AsOf, "rows", leaky)
    assert not workspace.leaktest("ACME", DAY).ok


def test_the_leak_test_covers_documents_and_their_ranking(workspace, monkeypatch):
    load_document(workspace, "2022.htm", annual_report(2022), "2023-02-20")
    load_document(workspace, "2023.htm", annual_report(2023), "2024-02-20")
    result = workspace.leaktest("ACME", DAY)
    assert result.leaks == []
    assert result.altered["documents"] == 1
    honest = AsOf.rows

    def leaky(view, wanted, *arguments, **options):
        seen = AsOf(view._snapshot, view.cutoff.replace(year=2030)) if wanted is DOCUMENTS else view
        return honest(seen, wanted, *arguments, **options)

    monkeypatch.setattr(AsOf, "rows", leaky)
    leaks = " ".join(workspace.leaktest("ACME", DAY).leaks)
    assert "the result of search(" in leaks
    assert "the result of passage(" in leaks
    assert "the evidence" in leaks


@pytest.fixture
def renamed(empty):
    """ACME becomes ZENO after the cutoff, and a coin closes four hours after the stocks."""
    days = pl.date_range(date(2024, 4, 1), date(2024, 6, 13), eager=True)
    tables = {
        "ZENO": prices("ZENO", range(50, 110), "2024-06-21"),
        "others": pl.concat([prices("BOLT", range(9, 69)), prices("KILN.L", range(9, 69))]),
        "coin": pl.DataFrame({"date": days, "ticker": "BTC-USD", "close": range(100, 100 + len(days))}),
        "companies": "ticker,name\nACME,Acme Tools\nZENO,Zeno Robotics\n",
        "symbols": "old_ticker,new_ticker,date\nACME,ZENO,2024-06-17\n",
    }
    load(empty, tables)
    return empty


def test_later_names_and_other_markets_pass_under_either_symbol(renamed):
    result = renamed.leaktest("ZENO", DAY, universe="ZENO,BOLT", benchmark="BTC-USD")
    assert result.leaks == []
    assert result.altered["companies"] == 3
    assert result.altered["symbols"] == 3


@pytest.mark.parametrize(
    ("ticker", "method", "leaky", "shown"),
    [
        ("ACME", "name_on", lambda company, day: company.tenures[-1].name, "Renamed Zeno"),
        ("BOLT", "name_on", lambda company, day: company.tenures[-1].name, "Renamed"),
        ("ACME", "symbol_on", lambda company, day: company.id, "ZENO"),
        ("BOLT", "symbol_on", lambda company, day: company.id, "LATER"),
    ],
)
def test_the_leak_test_finds_a_later_name_or_symbol(renamed, monkeypatch, ticker, method, leaky, shown):
    honest = getattr(Company, method)

    def in_the_past_too(company, day):
        return leaky(company, day) if company.tenures[0].symbol == ticker else honest(company, day)

    monkeypatch.setattr(Company, method, in_the_past_too)
    assert any(shown in leak for leak in renamed.leaktest(ticker, DAY).leaks)


def test_the_leak_test_finds_a_later_symbol_in_a_source(renamed, monkeypatch):
    monkeypatch.setattr(AsOf, "_without_later_names", lambda view, rows: rows)
    assert any("ZENO.csv" in leak for leak in renamed.leaktest("ACME", DAY).leaks)


def test_the_leak_test_finds_another_markets_close_of_the_same_date(renamed, monkeypatch):
    honest = Clock.view

    def by_date(clock, ticker, as_of):
        view = honest(clock, ticker, as_of)
        if ticker != "BTC-USD":
            return view
        return AsOf(view._snapshot, view.calendar("24/7").close_on(view.cutoff.date()))

    monkeypatch.setattr(Clock, "view", by_date)
    assert any("BTC-USD" in leak for leak in renamed.leaktest("ACME", DAY).leaks)


def test_the_leak_test_finds_a_tool_that_looks_ahead(workspace, monkeypatch):
    honest = builtin._originals

    def later_stories(view, company, days):
        return honest(AsOf(view._snapshot, view.cutoff + timedelta(9)), company, days + 9)

    monkeypatch.setattr(builtin, "_originals", later_stories)
    leaks = workspace.leaktest("ACME", DAY).leaks
    assert any("the result of news('ACME')" in leak for leak in leaks)
    assert not any("the prompt of" in leak for leak in leaks)
