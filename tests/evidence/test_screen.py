"""A screen has the evidence's values, decides in three values, and never mixes units or currencies."""

import asyncio
import csv
import json
import random

import polars as pl
import pytest

from citedesk import CitedeskError, Workspace
from citedesk.catalog import CATALOG
from citedesk.evidence.screening import stock_facts
from citedesk.evidence.screening.query import Query, ScreenRequest
from citedesk.flows.mcp import clock_at
from citedesk.tools.loading import BUILT_IN
from citedesk.tools.registry import LONGEST_RESULT
from tests.support.answers import check_against
from tests.support.markets import DAY, load, prices

HEADINGS = "ticker,period_start,period_end,filed,revenue,net_income,shares_diluted,equity,debt\n"
QUARTERS = [
    "2023-01-01,2023-03-31",
    "2023-04-01,2023-06-30",
    "2023-07-01,2023-09-30",
    "2023-10-01,2023-12-31",
]


def statements(ticker, latest_revenue, income, equity):
    periods = [(period, 100) for period in QUARTERS] + [("2024-01-01,2024-03-31", latest_revenue)]
    rows = (
        f"{period},2024-05-01,{revenue}e6,{income}e6,10e6,{equity}e6,100e6" for period, revenue in periods
    )
    return "".join(f"{ticker},{row}\n" for row in rows)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """The P/E and growth are 10 and 20% for CHEP, 50 and 5% for DEAR, none and 30% for LOSS, and none for BARE."""
    workspace = Workspace(tmp_path_factory.mktemp("small"))
    closes = {"CHEP": [32] * 59 + [40], "DEAR": [200] * 60, "LOSS": [33] * 59 + [30], "BARE": [7] * 60}
    tables = {ticker: prices(ticker, series) for ticker, series in closes.items()}
    tables["gone"] = prices("GONE", [5] * 30, "2024-04-30")
    tables["companies"] = (
        "ticker,name,sector\nCHEP,Cheap Co,Technology\nDEAR,Dear Café,Energy\nLOSS,=cmd|' /C calc'!A0,Technology\n"
    )
    figures = [("CHEP", 120, 10, 400), ("DEAR", 105, 10, 50), ("LOSS", 130, -10, -20)]
    tables["statements"] = HEADINGS + "".join(statements(*company) for company in figures)
    load(workspace, tables)
    return workspace


def tickers(screen):
    return " ".join(stock.ticker for stock in screen.stocks)


def assert_same_as_evidence(workspace, day, names):
    every_fact = [fact.id for fact in workspace.screen_facts(day) if fact.unit != "text"]
    workspace.watchlists.save("some", names)
    seen = set()
    for stock in workspace.screen(None, day, columns=every_fact, watchlist="some").stocks:
        facts = workspace.evidence(stock.ticker, day).facts
        fields = {"value", "unit", "period", "source", "known_at"}
        assert {key: cell.model_dump(include=fields) for key, cell in stock.values.items()} == {
            key: fact.model_dump(include=fields) for key, fact in facts.items()
        }
        assert stock.missing.keys() == set(every_fact) - facts.keys()
        seen |= facts.keys()
    return seen


def test_every_fact_is_the_one_that_the_evidence_has(workspace):
    insiders = (
        "ticker,insider,filed,date,transaction_code,shares,price\nACME,Ann,2024-06-03,2024-06-01,P,100,50\n"
    )
    story = "ticker,published_at,headline\nACME,2024-06-10T12:00Z,Acme Industries reports revenue of $1.2 billion\n"
    load(workspace, {"insiders": insiders, "story": story, "macro": "DATE,UNRATE\n2023-10-01,3.8\n"})
    workspace.extract(["ACME"])
    seen = assert_same_as_evidence(workspace, DAY, ["ACME", "BOLT"])
    one_of_each_group = (
        "close rsi_14 sue score_news pe_ratio return_on_equity pe_ratio_median news_tone post_lean"
    )
    assert {*one_of_each_group.split(), "insider_purchases", "revenue_announced", "macro_unrate"} <= seen
    of_a_decision = {"entry", "stop", "target", "position_weight", "position_gain", "horizon"}
    assert CATALOG.keys() - {fact.id for fact in workspace.screen_facts(DAY)} == of_a_decision


def test_a_close_that_is_old_split_or_adjusted_is_the_evidences_too(empty):
    bars = pl.concat([prices("LATE", [9.1] * 30, "2024-06-07"), prices("HALF", [80.3] * 28 + [40.1, 40.7])])
    load(empty, {"bars": bars, "splits": "ticker,ex_date,split\nHALF,2024-06-13,2\n"})
    load(empty, {"other": prices("ADJ", [5.5] * 30).rename({"close": "adj_close"})})
    assert "close" in assert_same_as_evidence(empty, DAY, ["LATE", "HALF", "ADJ"])
    assert empty.screen(None, DAY).screened == 3


def test_a_fact_does_not_depend_on_which_others_were_asked_for(workspace):
    workspace.watchlists.save("one", ["ACME"])
    facts = workspace.evidence("ACME", DAY).facts
    for key in ("macd", "market_cap", "return_on_equity", "ps_ratio_percentile", "book_to_price"):
        assert (
            workspace.screen(None, DAY, sort=key, watchlist="one").stocks[0].values[key].value
            == facts[key].value
        )


@pytest.mark.parametrize(
    ("condition", "matches", "undecided"),
    [
        ("pe_ratio < 20 and revenue_growth > 10", "CHEP", 2),
        ("not pe_ratio < 20", "DEAR", 2),
        ("pe_ratio < 20 and close > 10", "CHEP", 1),  # BARE's price settles it
        ("pe_ratio < 20 or revenue_growth > 25", "CHEP LOSS", 1),
        ("missing(pe_ratio) or pe_ratio > 20", "BARE DEAR LOSS", 0),
        ("10 <= pe_ratio < 50", "CHEP", 2),
        ("PE_Ratio = 10x AND revenue_growth ≥ 20%", "CHEP", 2),
        ("market_cap > 0.35B && market_cap < 2 billion", "CHEP", 1),
        ("market_cap / net_income_ttm < 20", "CHEP", 2),  # a loss is no low multiple
        ("debt / equity < 0.5", "CHEP", 2),
        ("debt / equity > 150%", "DEAR", 2),
        ("close / sma_50 > 1.1", "CHEP", 0),
        ("close > sma_50 * (1 + 10%)", "CHEP", 0),
        ("(close / sma_50 - 1) * 100 < -5", "LOSS", 0),
        ("close - 10 > 25", "CHEP DEAR", 0),
        ("max(close, 35) == 35", "BARE LOSS", 0),
        ("revenue_growth + net_margin > 25", "CHEP", 1),
        ("revenue * (1 + revenue_growth) == 144M", "CHEP", 1),
        ("revenue * (1 + revenue_growth / 100) == 144M", "CHEP", 1),
        ("pe_ratio < revenue_growth", "CHEP", 2),
        ("pe_ratio / revenue_growth == 0.5", "CHEP", 2),
        ("1 / pe_ratio > net_margin", "CHEP", 2),
        ("pe_ratio < DEAR.pe_ratio", "CHEP", 2),
        ("sector == 'technology'", "CHEP LOSS", 1),
        ("sector != “Technology”", "DEAR", 1),
        ('sector not in ("Energy", "Oil & Gas")', "CHEP LOSS", 1),
        ('"cafe" in name', "DEAR", 1),
    ],
)
def test_a_condition_is_true_false_or_undecided(small, condition, matches, undecided):
    screen = small.screen(condition, DAY)
    assert (tickers(screen), screen.undecided) == (matches, undecided)
    assert screen.matched + screen.rejected + screen.undecided == screen.screened == 4


def test_it_says_who_was_left_out_and_why(small):
    screen = small.screen("pe_ratio < 20 and revenue_growth > 10", DAY)
    assert [(group.fact, group.tickers) for group in screen.left_out] == [
        ("pe_ratio", ["BARE", "LOSS"]),
        ("revenue_growth", ["BARE"]),
    ]
    assert screen.left_out[0].reasons["It made a loss over the twelve months."] == 1
    assert screen.unpriced == ["GONE"]


def test_a_stock_with_nothing_to_sort_by_comes_last_either_way(small):
    assert tickers(small.screen(None, DAY, sort="pe_ratio")) == "DEAR CHEP BARE LOSS"
    assert tickers(small.screen(None, DAY, sort="pe_ratio", descending=False)) == "CHEP DEAR BARE LOSS"
    first = small.screen(
        None, DAY, sort="percent(close / sma_50 - 1)", limit=1, columns="sector, min(close, sma_50)"
    )
    assert (tickers(first), first.matched) == ("CHEP", 4)
    assert [cell.text for cell in first.stocks[0].values.values()][2:] == ["24.38%", "Technology", "$32.16"]
    assert tickers(small.screen(None, DAY, sort="sector")) == "DEAR CHEP LOSS BARE"


@pytest.mark.parametrize(
    ("condition", "note"),
    [
        ("revenue_growth > 0.1", "For 10%, write 10."),
        ("close / sma_50 - 1 > 10", "write 10%"),
        ("market_cap > 2000", "2000M or 2000B"),
        ('sector == "Tecnology"', "The nearest are: Technology"),
        ("revenue_growth > 0.5% and market_cap > 0", None),
    ],
)
def test_a_likely_slip_gets_a_note(small, condition, note):
    notes = small.screen(condition, DAY).notes
    assert note in notes[0] if note else not notes


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("pe_ration < 20", "The nearest are pe_ratio"),
        ("yield > 3", "The nearest are dividend_yield"),
        ("target > close", "belongs to a decision"),
        ("pe_ratio", "not compared"),
        ("pe_ratio < 20%", "not a percentage"),
        ("close > market_cap", "an amount per share and a total"),
        ("sector == Technology", "in quotes"),
        ('close == "5"', "is a number"),
        ("market_cap > 1,000", "commas"),
        ("close > $5", "--currency"),
        ("close / 0 > 1", "zero"),
        ("1 < 2", "names no fact"),
        ("__import__('os').getcwd() > 1", "cannot be read"),
        ("close > 1e999", "too large"),
        ("close > 1 and " * 10_000, "1,000 characters"),
        ("(" * 400 + "close > 1" + ")" * 400, "cannot be read"),
        ("not " * 200 + "close > 1", "nested"),
        ("-" * 900 + "close > 1", "nested|cannot be read"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_condition_is_refused_before_any_data_is_needed(empty, condition, message):
    with pytest.raises(CitedeskError, match=message) as caught:
        empty.screen(condition)
    assert caught.value.code == "bad_formula"


def test_any_jumble_of_a_conditions_words_is_read_or_refused(small):
    view = small._runtime.present()
    words = "close pe_ratio sector net_margin 0 1 100 5% 2B 'a' < == + - * / ( ) , . and not in is min( abs( missing( é"

    choose, outcomes = random.Random(0), set()
    for _ in range(150):
        text = " ".join(choose.choices(words.split(), k=choose.randint(1, 5)))
        try:
            Query(ScreenRequest(f"close > {text}"), view)
            outcomes.add("read")
        except CitedeskError as error:
            outcomes.add(error.code)
    assert outcomes == {"read", "bad_formula"}


def test_amounts_in_other_currencies_are_converted_openly_or_left_out(empty):
    closes = {"ACME": 100, "BOLT": 120, "SONY": 3_000, "SAP": 105, "BP.L": 450}
    closes |= {"EURUSD=X": 1.1, "GBPUSD=X": 1.25}
    bars = pl.concat(prices(ticker, [close] * 3) for ticker, close in closes.items())
    load(empty, {"companies": "ticker,exchange,currency\nSONY,NYSE,JPY\nSAP,NYSE,EUR\n", "prices": bars})
    screen = empty.screen("close > 110", DAY, sort="close")
    assert (tickers(screen), screen.currency, screen.left_out[0].tickers) == (
        "BOLT SAP",
        "USD",
        ["SONY"],
    )
    assert (screen.stocks[1].values["close"].value, screen.stocks[1].values["close"].unit) == (105, "EUR")
    assert "EURUSD=X 1.1" in screen.notes[0]
    assert "citedesk fetch JPYUSD=X" in screen.notes[1]
    assert tickers(empty.screen(None, DAY, sort="close")) == "BOLT SAP ACME BP.L SONY"
    assert tickers(empty.screen("close > 100", DAY, currency="eur")) == "BOLT SAP"
    assert empty.screen("close > 0", DAY).matched == 5
    empty.watchlists.save("London", ["BP.L"])
    assert empty.screen("close == 450", DAY, watchlist="London").matched == 1
    assert empty.screen("close == 4.5", DAY, watchlist="London", currency="GBP").matched == 1


def test_only_what_is_asked_for_is_worked_out(small, monkeypatch):
    read, main = [], stock_facts.fundamental.main_fundamentals
    monkeypatch.setattr(
        stock_facts.fundamental, "main_fundamentals", lambda *given: read.append(given[1].id) or main(*given)
    )
    small.screen("close > 100 and pe_ratio > 0", DAY)
    small.screen(None, DAY, sort="close", descending=False, columns=["pe_ratio"], limit=1)
    assert read == ["DEAR", "BARE"]


def test_the_command_shows_saves_and_exports(small, cli, tmp_path):
    screen = ("--home", small.home, "screen", "--as-of", DAY)
    done = cli(
        *screen, "return_5d != 0 or pe_ratio < 1", "--sort=-close", "--save", "Moved", "--csv", "out.csv"
    )
    assert "2 of 4 stocks match" in done.out
    assert "No pe_ratio for 1 stock: BARE" in done.out
    assert small.watchlist("moved") == small.watchlist("out.csv") == ["LOSS", "CHEP"]
    loss = next(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert (loss["name"][:5], loss["'-close"], loss["close unit"], loss["pe_ratio"]) == (
        "'=cmd",
        "-30",
        "USD",
        "",
    )
    found = cli(
        *screen, "--watchlist", "moved", "--sort", "close", "--ascending", "--limit", 1, "--json"
    ).json
    assert (found["watchlist"], found["matched"], found["stocks"][0]["ticker"]) == ("Moved", 2, "LOSS")
    assert "Price to 12-month earnings" in cli(*screen, "--facts").out
    assert cli(*screen, "--limit", 0).code == cli(*screen, "--save", "../x").code == 2


def call(workspace, cutoff=None, **arguments):
    tool, runtime = BUILT_IN["screen"], workspace._runtime
    return asyncio.run(tool.run(tool.validate(arguments), clock_at(runtime, runtime.settings, cutoff)))


def test_the_tool_keeps_to_its_clock_and_takes_no_path(small, tmp_path):
    cutoff = small.screen(None, "2024-06-13").cutoff
    small.watchlists.save("Pair", ["CHEP", "LOSS"])
    assert call(small, cutoff, sort="close", watchlist="pair")["stocks"][0]["values"]["close"]["value"] == 33
    with pytest.raises(CitedeskError, match="after the cutoff"):
        call(small, cutoff, as_of=DAY)
    (tmp_path / "mine").write_text("CHEP")
    for path in ("mine", "./mine", "../watchlists/Pair"):
        with pytest.raises(CitedeskError, match=r"no watchlist named|cannot name"):
            call(small, cutoff, watchlist=path)


def test_the_tool_drops_rows_that_do_not_fit_and_says_so(workspace):
    technical = [key for key in CATALOG if key != "score_technical"][:22]
    found = call(workspace, condition=" or ".join(f"{key} != 0" for key in technical), limit=25, as_of=DAY)
    assert len(json.dumps(found)) <= LONGEST_RESULT
    assert 0 < len(found["stocks"]) < found["matched"] == 12
    assert "Not every row fits" in found["notes"][-1]


def test_the_agent_can_cite_its_facts_but_not_its_own_numbers(small):
    arguments = {"condition": "pe_ratio < 77", "columns": ["close * 1.37"], "as_of": DAY}
    check = check_against(small, ("screen", arguments))
    assert not check.faults_in("CHEP has a P/E of 10.0x, and DEAR has a P/E of {DEAR.pe_ratio}.")
    for wrong in ("DEAR has a P/E of 10.0x.", "CHEP has a P/E of 77x.", "CHEP is worth $54.80."):
        assert check.faults_in(wrong)
