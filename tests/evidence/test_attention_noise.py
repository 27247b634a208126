"""What a digest leaves out or qualifies, and how it treats a benchmark, another exchange and an 8-K."""

from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest

from citedesk import Workspace
from citedesk.flows.digest.rechecking import recheck_reasons
from tests.evidence.test_attention import NAMES, TUESDAY, bars, lines, market, of_code, stories, surveyed
from tests.support.library import add
from tests.support.markets import DAY, TICKERS, load, prices


def test_a_stock_that_only_follows_its_beta_on_a_wild_day_is_no_mover(empty):
    index = np.resize([1.0, -1.0], 80)
    index[TUESDAY] = -8
    betas = dict.fromkeys(TICKERS, 1.0) | {"ACME": 0.1, "BOLT": 1.9}
    changes = {ticker: beta * index for ticker, beta in betas.items()}
    changes["CRUX"][TUESDAY], changes["DYNA"][TUESDAY] = -0.8, -15.2  # the same days, with a beta of 1
    load(
        empty,
        {"prices": pl.concat(prices(key, 100 * np.cumprod(1 + one / 100)) for key, one in changes.items())},
    )
    assert set(lines(surveyed(empty), "large_move")) == {"CRUX", "DYNA"}


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    moves = {"ACME": -8, "BOLT": 8, "CRUX": -8}
    table = market(**{ticker: bars(ticker, {TUESDAY: change}) for ticker, change in moves.items()})
    news = stories(
        ("ACME", 11, "Acme Industries Tops Q1 Earnings and Revenue Estimates"),
        ("BOLT", 11, "Health Insurers Surge After Medicare Raises Payment Rates"),
        ("CRUX", 11, "Health Insurers Surge After Medicare Lifts Its Rates"),
        ("DYNA", 11, "Dyna Industries Reports Strong Q1 Earnings"),
        ("EPIC", 11, "Epic Industries Reports Strong Q1 Earnings"),
    )
    statements = (
        "ticker,period_start,period_end,filed,revenue\n"
        "DYNA,2024-01-01,2024-03-31,2024-04-20,1000\nEPIC,2023-12-01,2024-02-29,2024-03-20,1000\n"
    )
    workspace = Workspace(tmp_path_factory.mktemp("week"))
    table = pl.concat([table, bars("TSCO.L", {TUESDAY: -9}, sessions=9)])
    load(workspace, {"companies": NAMES, "prices": table, "news": news, "statements": statements})
    return workspace


def test_a_beat_is_no_reason_to_fall_and_an_industrys_story_explains_a_move_its_way(week):
    moves = lines(surveyed(week), "large_move")
    assert ", despite “Acme Industries Tops" in moves["ACME"][0]
    assert "Health Insurers Surge" in moves["BOLT"][0]
    assert moves["CRUX"][0].endswith("No story explains it.")


def test_a_lone_story_before_the_next_quarter_has_ended_is_no_new_results(week):
    assert set(lines(surveyed(week), "results")) == {"ACME", "EPIC"}


def test_a_benchmark_takes_the_place_of_the_median(week):
    stock = surveyed(week, ["EPIC"], benchmark="BOLT")["EPIC"]
    assert of_code(stock, "large_move")[0].figures["market_return"] == pytest.approx(8)


def test_two_exchanges_share_a_digest_whose_lines_are_held_to_their_figures(week):
    digest = week.digest(["ACME", "TSCO.L"], DAY)
    assert digest.cutoff == datetime(2024, 6, 14, 20, tzinfo=UTC)
    london, new_york = sorted(digest.stocks, key=lambda stock: stock.currency)
    assert (london.currency, london.market_return, new_york.currency) == ("GBp", None, "USD")
    verified = week.runs.verify(digest.run_id)
    assert (verified.problems, verified.claims) == ([], 5)

    new_york.reasons[0].figures["return"] = -3
    london.reasons[0] = london.reasons[0].model_copy(update={"text": "Rose 9.0%"})
    assert sorted(fault.split()[-2] for fault in recheck_reasons(digest)[1]) == ["recorded", "wording"]


def test_an_8_k_is_named_by_its_items_and_a_grave_one_is_pressing(empty):
    load(empty, {"prices": bars("ACME")})
    report = (
        "UNITED STATES SECURITIES AND EXCHANGE COMMISSION\n\nWashington, D.C. 20549\n\nFORM 8-K\n\nCURRENT REPORT\n\n"
        "Item 4.01 Changes in Registrant's Certifying Accountant.\n\n"
        "The audit committee dismissed the company's accounting firm, and has engaged another for this year.\n\n"
        "Item 5.02 Departure of Directors or Certain Officers.\n\n"
        "The chief financial officer told the board that she will leave the company at the end of the month."
    )
    add(empty, "current.txt", report, "2024-06-12")
    (reason,) = of_code(surveyed(empty)["ACME"], "filing")
    assert reason.text.endswith("about a change of auditor, directors or officers.")
    assert reason.urgency == 55
