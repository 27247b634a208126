"""A conversation's tool results are typed facts with their company, and the person's words are their own."""

import asyncio

import pytest

from citedesk import Workspace
from citedesk.agent.sources.built_in import READERS
from citedesk.checker import sources as checker_sources
from citedesk.tools.loading import BUILT_IN
from tests.support.answers import check_against
from tests.support.library import add, annual_report
from tests.support.markets import DAY, load, prices

ACME, BOLT = {"ticker": "ACME"}, {"ticker": "BOLT"}
CLOSES = ("price_summary", ACME), ("price_summary", BOLT)
TABLES = {
    "companies": "ticker,name\nACME,Acme Industries\nBOLT,Bolt Motors\n",
    "news": "ticker,date,headline\nACME,2024-06-12,Acme wins an order worth $415 million\n"
    "BOLT,2024-06-12,Bolt pays a fine of $38 million\n",
    "statements": "ticker,period_start,period_end,filed,revenue,net_income\n"
    "ACME,2022-10-01,2023-09-30,2023-11-01,3300e6,310e6\n"
    "ACME,2023-01-01,2023-03-31,2023-05-01,800e6,70e6\n"
    "ACME,2024-01-01,2024-03-31,2024-05-01,920e6,95e6\n"
    "BOLT,2024-01-01,2024-03-31,2024-05-01,500e6,21e6\n",
}


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("chat"))
    load(workspace, TABLES | {"prices": prices("ACME", [180] * 57 + [171.25, 190.4, 198.53])})
    load(workspace, {"prices": prices("BOLT", [40] * 59 + [43.17])})
    add(workspace, "acme.txt", annual_report(), "2024-02-01")
    return workspace


def passes(check, text):
    return not check.faults_in(text)


def test_every_built_in_tool_has_a_reader():
    assert READERS.keys() == BUILT_IN.keys()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ACME closed at $250.00.", False),
        ("It closed at $250.", False),
        ("Your cost of $250 is the one to beat.", True),
        ("You are down 20.6% on your $250 cost, at $198.53.", True),
        ("You are down 26.6% on your $250 cost, at $198.53.", False),
    ],
)
def test_what_the_person_said_supports_only_statements_about_them(market, text, expected):
    assert passes(check_against(market, CLOSES[0], said=["I bought at $250."]), text) == expected


def test_a_figure_that_was_worked_out_is_not_passed_off_as_a_fact(market):
    check = check_against(market, CLOSES[0], said=["I bought at $250."])
    answer, _ = asyncio.run(check.judge("You are down 20.6% on your $250 cost, at $198.53.", "turn_1"))
    sources = {source.id: source for source in answer.sources}
    shown = {claim.text: sources[claim.source] for claim in answer.claims}
    assert shown["20.6%"].label.startswith("Worked out")
    assert shown["$250"].personal
    assert shown["$198.53"].label == "Close"


def test_a_figure_belongs_to_its_company(market):
    both, one = check_against(market, *CLOSES), check_against(market, CLOSES[0])
    assert passes(both, "ACME closed at $198.53. Bolt closed at $43.17.")
    assert not passes(both, "BOLT closed at $198.53.")
    assert passes(both, "Acme rose. It closed at $198.53. Bolt rose too. It closed at $43.17.")
    assert not passes(both, "Acme rose. Bolt rose too. It closed at $198.53.")
    assert not passes(both, "BOLT closed at {ACME.close}.")
    assert not passes(both, "BOLT gained {= ACME.return_20d - ACME.market_return_20d} more than the market.")
    assert not passes(one, "Bolt Motors closed at $198.53.")


def test_a_plain_id_serves_until_it_fits_two_facts(market):
    one = check_against(market, CLOSES[0], ("price_history", ACME))
    assert one.shown_so_far("It closed at {close}.") == "It closed at $198.53."
    assert (
        one.shown_so_far("On 12 June it closed at {close_d20240612}.") == "On 12 June it closed at $171.25."
    )
    both = check_against(market, *CLOSES)
    assert "ACME.close_d20240614, BOLT.close_d20240614" in both.faults_in("It closed at {close}.")[0]
    assert both.shown_so_far("BOLT closed at {BOLT.close}.") == "BOLT closed at $43.17."
    two_days = check_against(market, CLOSES[0], ("price_summary", ACME | {"as_of": "2024-06-12"}))
    assert "fits several facts" in two_days.faults_in("It closed at {close}.")[0]


@pytest.mark.parametrize(
    "text",
    ["It is {nothing}.", "It is {= close * 1.37}.", "It is {= close / ", "It is {close", "{ close }x{y"],
)
@pytest.mark.parametrize("calls", [(), CLOSES[:1]])
def test_what_cannot_be_filled_in_is_never_shown(market, calls, text):
    assert check_against(market, *calls).shown_so_far(text) is None


def test_bars_are_dated(market):
    check = check_against(market, ("price_history", ACME))
    assert passes(check, "ACME closed at $171.25 on 12 June 2024.")
    assert not passes(check, "ACME closed at $171.25 on 13 June 2024.")
    assert passes(check, "ACME closed at $198.53.")
    assert not passes(check, "ACME closed at $171.25.")


def test_statements_have_their_items_and_their_fiscal_names(market):
    check = check_against(market, ("financials", ACME))
    assert passes(check, "Revenue was $920 million in Q2 FY2024, up 15% from a year earlier.")
    assert not passes(check, "Revenue was $920 million in Q2 FY2023.")
    assert not passes(check, "Net income was $920 million.")


def test_a_comparisons_cells_have_each_peers_company(market):
    check = check_against(market, ("compare", {"tickers": ["ACME", "BOLT"]}))
    assert check.faults_in("Acme's net margin is 10.3%, and Bolt's net margin is 4.2%.") == []
    assert check.faults_in("The median net margin is 7.3%.") == []
    assert not passes(check, "Bolt's net margin is 10.3%.")
    assert not passes(check, "Bolt's net margin is 7.3%.")


def test_a_calculation_gives_its_result_and_its_operands(market):
    check = check_against(market, ("calculate", ACME | {"formula": "close - BOLT.close"}))
    assert passes(check, "The difference in the closes is $155.36. BOLT closed at $43.17.")
    assert not passes(check, "ACME closed at $43.17.")


def test_each_call_has_its_own_first_story(market):
    check = check_against(market, ("news", ACME), ("news", BOLT))
    assert passes(check, "Acme won an order worth $415 million [n1]. Bolt paid a fine of $38 million [n1].")
    assert not passes(check, "Bolt won an order worth $415 million [n1].")
    assert not passes(check, "Bolt paid a fine [n2].")


def test_a_figure_beside_a_cited_passage_must_be_in_it(market):
    check = check_against(market, CLOSES[0], ("search", {"query": "plaintiff damages"}))
    cited = next(item.id for item in check.sources.items if "$90 million" in item.text)
    assert passes(check, f"ACME closed at $198.53. The plaintiff seeks damages of $90 million [{cited}].")
    assert "not cited" in check.faults_in(f"ACME closed at $198.53 [{cited}].")[0]


def test_another_citedesks_tools_are_read_like_ours(market):
    summary = check_against(market, CLOSES[0]).sources.fact("ACME.close_d20240614")
    result = {
        "ticker": "ACME",
        "cutoff": f"{DAY}T20:00Z",
        "facts": {"close": summary.model_dump()},
        "gaps": [],
    }
    assert check_against(market, ("data.indicators", ACME, result)).shown_so_far("{close}") == "$198.53"
    assert passes(
        check_against(market, ("shop.search", {}, {"result": "It ships for $12."})), "It ships for $12."
    )


@pytest.mark.parametrize(
    ("arguments", "result"),
    [
        (ACME, {"targetPrice": 231.5}),
        ({}, {"rows": [{"symbol": "acme", "target_price": "231.50"}]}),
        ({}, {"result": '{"ACME": {"target_price": 231.5}}'}),
    ],
)
def test_an_unknown_result_is_read_by_its_keys_and_its_ticker(market, arguments, result):
    check = check_against(market, ("broker.targets", arguments, result))
    assert passes(check, "Acme's target price is $231.50.")
    assert not passes(check, "Bolt's target price is $231.50.")
    assert not passes(check, "Acme's target price is $213.50.")


@pytest.mark.parametrize(
    ("arguments", "result"),
    [
        ({"price": 777.77}, {"price": 777.77}),
        ({"price": 777.7712}, {"result": "The price is $777.77."}),
        ({"note": "The price is $777.77"}, {"saved": {"price": "777.77"}}),
        ({}, {"error": "The price is $777.77, or the server is down."}),
        ({}, {"status": "error", "price": 777.77}),
    ],
)
def test_an_echo_or_an_error_is_no_source(market, arguments, result):
    check = check_against(market, ("alert", arguments, result), ("fees", arguments, {"fee": 4.95}))
    assert not passes(check, "The price is $777.77.")
    assert passes(check, "The fee is $4.95.")


def test_a_result_is_read_once(market, monkeypatch):
    check, read = check_against(market, ("news", ACME)), []
    original = checker_sources.read
    monkeypatch.setattr(
        checker_sources, "read", lambda text, *more: read.append(text) or original(text, *more)
    )
    for number in range(3):
        check.sources.add_message(f"Question {number}")
        assert passes(check, "Acme won an order worth $415 million [n1].")
    assert sum("wins an order" in text for text in read) == 1
