"""What a digest takes from earlier notes and digests."""

import shutil
from datetime import UTC, datetime

import polars as pl
import pytest
import time_machine

from citedesk import CitedeskError, Workspace
from tests.support.markets import load, prices, sessions
from tests.support.past_notes import publish_note

pytestmark = pytest.mark.usefixtures("without_survey")
FRIDAYS = ["2024-04-26", "2024-05-03", "2024-05-10", "2024-05-17"]
DAYS = sessions("2024-01-02", "2024-06-14")
HEAD = "ticker,period_start,period_end,filed,revenue,operating_income,eps_diluted\n"
MARGIN_OF_20 = f"{HEAD}ACME,2023-10-01,2023-12-31,2024-02-01,100e6,20e6,2\n"
MARGIN_OF_10 = f"{HEAD}ACME,2024-01-01,2024-03-31,2024-05-01,100e6,10e6,1\n"
THIN = "operating_margin < 15"


def closes(ticker, **from_day):
    """Closes of 100, and then of each level from its day on, such as `d0506=80`."""
    levels = [[100, *(level for key, level in from_day.items() if key <= f"d{day:%m%d}")][-1] for day in DAYS]
    return prices(ticker, levels)


@pytest.fixture(scope="module")
def _store(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("memory"))
    bars = pl.concat([closes("ACME"), closes("BOLT", d0429=80, d0506=100, d0513=80)])
    load(workspace, {"prices": bars, "statements": MARGIN_OF_20})
    return workspace.home / "store"


@pytest.fixture
def desk(empty, _store):
    shutil.copytree(_store, empty.home / "store")
    return empty


def told(digest, code="condition_met"):
    return [reason for stock in digest.stocks for reason in stock.reasons if reason.code == code]


def weekly(desk, code="condition_met", days=FRIDAYS):
    return [len(told(desk.digest(None, day), code)) for day in days]


def content(digest):
    return digest.model_dump(exclude={"run_id", "report", "report_path", "html_path"})


def test_a_condition_fires_in_the_first_digest_after_its_filing_and_only_then(desk):
    load(desk, {"statements": MARGIN_OF_10})
    note = publish_note(desk, "2024-04-15", "hold", THIN)
    assert weekly(desk) == [0, 1, 0, 0]
    (reason,) = told(desk.digest(None, FRIDAYS[1]))
    assert reason.text == (
        "Operating margin is 10.0%. That meets a condition of the note of 15 April: "
        "Operating margin below 15.0%. It would move the call to sell."
    )
    assert reason.figures == {"operating_margin": 10, "threshold": 15}
    assert [(source.kind, source.id) for source in reason.sources] == [("note", note), ("statement", None)]


def test_a_price_condition_fires_again_only_after_it_has_stopped_holding(desk):
    publish_note(desk, "2024-04-15", "hold", "close < 90", ticker="BOLT")
    assert weekly(desk, days=[*FRIDAYS, "2024-05-24"]) == [0, 1, 0, 1, 0]


@pytest.mark.parametrize("late", ["note", "filing"])
def test_what_the_last_digest_could_not_know_is_told_by_the_next(desk, late):
    steps = {
        "note": lambda: publish_note(desk, "2024-04-15", "hold", THIN),
        "filing": lambda: load(desk, {"statements": MARGIN_OF_10}),
    }
    add_late = steps.pop(late)
    steps.popitem()[1]()
    assert weekly(desk, days=FRIDAYS[:2]) == [0, 0]
    add_late()
    assert weekly(desk, days=FRIDAYS[2:]) == [1, 0]


def test_since_asks_what_is_newly_met_after_that_moment(desk):
    load(desk, {"statements": MARGIN_OF_10})
    publish_note(desk, "2024-04-15", "hold", THIN)
    assert not told(desk.digest(None, FRIDAYS[3], since="2024-05-06"))
    first = desk.digest(None, FRIDAYS[1])
    assert told(desk.digest(None, FRIDAYS[3], since="2024-04-30"))
    assert desk.digest(None, FRIDAYS[3], since=FRIDAYS[1]).previous_digest == first.run_id
    with pytest.raises(CitedeskError, match="before the cutoff"):
        desk.digest(None, FRIDAYS[1], since=FRIDAYS[1])


def test_only_a_published_earlier_note_whose_condition_was_still_to_come_counts(desk):
    for outcome in ("awaiting_review", "rejected", "capped"):
        publish_note(desk, "2024-04-15", "sell", "close < 90", ticker="BOLT", outcome=outcome)
    publish_note(desk, FRIDAYS[1], "sell", "close < 90", ticker="BOLT")
    publish_note(desk, "2024-04-15", "hold", "operating_margin < 25")
    digest = desk.digest(None, FRIDAYS[1])
    assert not told(digest)
    assert {stock.ticker: stock.desk for stock in (*digest.stocks, *digest.quiet)} == {
        "ACME": "hold",
        "BOLT": None,
    }


def test_a_restatement_meets_a_condition_and_says_so(desk):
    publish_note(desk, "2024-04-15", "hold", THIN)
    load(desk, {"statements": f"{HEAD}ACME,2023-10-01,2023-12-31,2024-05-01,100e6,14.99e6,2\n"})
    assert "below 15.00%" in (text := told(desk.digest(None, FRIDAYS[1]))[0].text)
    assert "is 14.99%, as restated" in text


def test_a_figure_that_is_gone_is_reported_once(desk):
    publish_note(desk, "2024-04-15", "hold", THIN)
    load(desk, {"statements": f"{HEAD}ACME,2024-01-01,2024-03-31,2024-05-01,100e6,,\n"})
    assert weekly(desk, "stale_data") == [0, 1, 0, 0]
    assert "cannot be tested" in told(desk.digest(None, FRIDAYS[1]), "stale_data")[0].text


def test_a_filing_meets_a_condition_even_when_prices_are_stale(desk):
    publish_note(desk, "2024-04-15", "hold", THIN, "close > 110")
    load(desk, {"statements": MARGIN_OF_10.replace("2024-05-01", "2024-07-10")})
    digest = desk.digest(["ACME"], "2024-07-12")
    assert [reason.figures for reason in digest.stocks[0].reasons] == [
        {"operating_margin": 10, "threshold": 15}
    ]


def test_a_split_meets_no_condition_and_restates_a_price(empty):
    tables = {
        "prices": closes("ACME", d0429=50, d0506=40),
        "actions": "ticker,ex_date,split\nACME,2024-04-29,2\n",
        "statements": MARGIN_OF_20 + MARGIN_OF_10.removeprefix(HEAD),
    }
    load(empty, tables, basis="traded")
    publish_note(empty, "2024-04-15", "hold", "close < 90", "eps_diluted < 1.5")
    assert weekly(empty, days=FRIDAYS[:2]) == [0, 0]
    (reason,) = told(empty.digest(None, FRIDAYS[2]))
    assert reason.figures == {"close": 40, "threshold": 45}
    assert "restated for a split" in reason.text


def test_a_note_is_found_under_a_former_symbol(desk):
    publish_note(desk, "2024-04-15", "hold", "close < 90", ticker="BOLT")
    load(desk, {"renames": "old_ticker,new_ticker,date\nBOLT,VOLT,2024-04-22\n"})
    assert told(desk.digest(["VOLT"], FRIDAYS[1]))


def test_neither_a_rules_run_nor_a_quick_report_hides_a_models_note(desk):
    publish_note(desk, "2024-04-15", "hold", "close < 90", ticker="BOLT")
    publish_note(desk, "2024-04-22", "hold", ticker="BOLT")
    publish_note(desk, "2024-04-26", "buy", "close < 95", ticker="BOLT", model="rules")
    digest = desk.digest(["BOLT"], FRIDAYS[1])
    assert [reason.figures["threshold"] for reason in told(digest)] == [90, 95]
    assert (digest.stocks[0].desk, told(digest, "desk_changed")) == ("hold", [])


def test_a_changed_call_is_told_once_even_if_it_is_repeated_or_back_dated(desk):
    held = publish_note(desk, "2024-04-15", "hold")
    sold = publish_note(desk, FRIDAYS[0], "sell")
    publish_note(desk, "2024-04-30", "sell")
    assert weekly(desk, "desk_changed", FRIDAYS[:3]) == [0, 1, 0]
    (reason,) = told(desk.digest(None, FRIDAYS[1]), "desk_changed")
    assert reason.text == "The desk's call moved to sell on 26 April, from hold on 15 April."
    assert [source.id for source in reason.sources] == [sold, held]
    publish_note(desk, "2024-05-07", "buy")
    assert weekly(desk, "desk_changed", [FRIDAYS[3], "2024-05-24"]) == [1, 0]


@pytest.mark.usefixtures("with_survey")
def test_a_past_digest_is_the_same_whatever_is_run_or_imported_later(desk):
    publish_note(desk, "2024-04-15", "hold", "close < 90", ticker="BOLT")
    first = desk.digest(None, FRIDAYS[1])
    assert told(first)
    back_dated = desk.digest(None, "2024-04-30")
    publish_note(desk, "2024-05-01", "sell", ticker="BOLT")
    desk.digest(None, FRIDAYS[2])
    load(desk, {"statements": MARGIN_OF_10.replace("05-01", "05-06"), "prices": prices("NEWCO.L", [5] * 5)})
    assert content(desk.digest(None, FRIDAYS[1])) == content(first)

    fresh = desk.digest(None, FRIDAYS[1], afresh=True)
    assert (fresh.previous_digest, fresh.since) == (back_dated.run_id, back_dated.cutoff)
    assert (told(fresh), len(told(fresh, "desk_changed"))) == ([], 1)
    assert content(desk.digest(None, FRIDAYS[1])) == content(first)


def test_each_subject_follows_its_own_digests(desk, tmp_path):
    desk.watchlists.add("core", ["ACME"])
    for day in ("2024-04-19", "2024-05-03"):
        (tmp_path / f"book-{day}.csv").write_text(f"ticker,shares\nACME,{day[-2:]}\n")
    named = desk.digest(["ACME", "BOLT"], "2024-04-19")
    listed = desk.digest(as_of="2024-04-19", watchlist="core")
    held = desk.digest(as_of="2024-04-19", holdings="book-2024-04-19.csv")
    desk.watchlists.add("core", ["BOLT"])
    assert desk.digest(["bolt", "ACME"], FRIDAYS[1]).previous_digest == named.run_id
    assert desk.digest(as_of=FRIDAYS[1], watchlist="core").previous_digest == listed.run_id
    assert desk.digest(as_of=FRIDAYS[1], holdings="book-2024-05-03.csv").previous_digest == held.run_id
    assert desk.digest(["ACME"], FRIDAYS[1]).previous_digest is None


def test_a_first_period_runs_from_close_to_close_across_a_change_of_clocks(desk):
    assert desk.digest(None, "2024-03-15").since == datetime(2024, 3, 8, 21, tzinfo=UTC)


def test_a_digest_that_is_run_again_the_same_day_keeps_the_weeks_news(desk):
    publish_note(desk, "2024-04-15", "hold", "close < 90", ticker="BOLT")

    def at(moment):
        with time_machine.travel(datetime.fromisoformat(f"2024-{moment}Z"), tick=False):
            return desk.digest()

    same = [at("05-03T13:00"), at("05-03T14:00"), at("05-03T22:00")]
    assert len({digest.since for digest in same}) == 1
    assert [len(told(digest)) for digest in same] == [1, 1, 1]
    assert at("05-10T22:00").previous_digest == same[-1].run_id
    assert at("05-13T12:00").previous_digest == same[-1].run_id  # no session has closed over the weekend


def test_a_quick_report_that_changes_the_call_names_the_earlier_one(workspace):
    call = workspace.analyze("ACME", "2024-06-14", depth="quick").decision.action
    publish_note(workspace, "2024-06-07", call)
    assert "The last note" not in workspace.analyze("ACME", "2024-06-14", depth="quick").report
    publish_note(workspace, "2024-06-10", "hold" if call == "sell" else "sell")
    result = workspace.analyze("ACME", "2024-06-14", depth="quick")
    assert "The last note, of 10 June 2024" in result.report
    assert f"The call is now {call.title()}." in workspace.runs.exported(result.run_id, "html").decode()
    assert workspace.runs.replay(result.run_id).identical


def test_notes_and_digests_are_recalled_from_postgresql(desk, postgres):
    shared = Workspace(desk.home, database=postgres)
    publish_note(shared, "2024-04-15", "buy", ticker="BOLT")
    publish_note(shared, FRIDAYS[0], "hold", "close < 90", ticker="BOLT")
    first = shared.digest(None, FRIDAYS[1], analyze=1, depth="quick")
    assert [reason.code for reason in first.stocks[0].reasons] == ["condition_met", "desk_changed"]
    assert shared._runtime.journal.recall.notes_for_digest(first.run_id, first.as_of) == {
        "BOLT": first.notes[0].run_id
    }
    assert shared.digest(None, FRIDAYS[2]).previous_digest == first.run_id
