"""A digest's subject, its run, its notes and its tool."""

import asyncio
from pathlib import Path

import pytest

from citedesk import CitedeskError, Failure
from citedesk.flows.mcp import clock_at
from citedesk.tools.loading import BUILT_IN
from tests.support.answers import check_against
from tests.support.markets import CUTOFF, DAY, TICKERS, load, prices
from tests.support.past_notes import publish_note

pytestmark = pytest.mark.usefixtures("without_survey")
HEAVY = {"holdings": {"BOLT": 100, "CRUX": 100, "DYNA": 100}, "as_of": DAY}
"""Each of these is over its limit, so all need attention."""
SHORT_DESK = {"rounds": 0, "risk_rounds": 0}


def by_ticker(digest):
    return {stock.ticker: stock for stock in (*digest.stocks, *digest.quiet)}


@pytest.mark.usefixtures("with_survey")
def test_the_subject_is_all_that_is_given_or_else_the_universe(workspace):
    workspace.watchlists.add("core", ["ACME", "BOLT"])
    digest = workspace.digest(["crux"], DAY, watchlist="core", holdings={"BOLT": 1, "DYNA": 1})
    assert (digest.subject, digest.watchlist, sorted(by_ticker(digest))) == ("watchlist", "core", TICKERS[:4])
    load(
        workspace,
        {"prices": prices("GONE", [5] * 30, "2024-01-31"), "late": prices("LATE", [5] * 30, "2024-05-31")},
    )
    everything = by_ticker(workspace.digest(as_of=DAY))
    assert set(everything) == {*TICKERS, "LATE"}
    assert "stale_data" in [reason.code for reason in everything["LATE"].reasons]


def test_problems_are_shown_and_no_known_ticker_is_an_error(workspace):
    failed = Failure(code="fetch_failed", message="The source gave no answer.")
    digest = workspace.digest(["ACME", "NOPE"], DAY, problems=[failed], model="openai:gpt-5")  # it has no key
    assert [problem.code for problem in digest.problems] == ["fetch_failed", "unknown_ticker"]
    assert "gave no answer" in digest.report
    assert "NOPE" in digest.report
    for tickers, options, message in [
        (["NOPE", "NADA"], {}, "No prices for NOPE, NADA"),
        (["ACMEE"], {}, "Did you mean ACME"),
        ([], {}, "no stock to cover"),
        (["ACME"], {"analyze": -1}, "0 or more"),
    ]:
        with pytest.raises(CitedeskError, match=message):
            workspace.digest(tickers, DAY, **options)
    assert len(workspace.runs.list()) == 1


def test_a_digest_is_a_sealed_run_that_exports(workspace):
    digest, runs = workspace.digest(["ACME"], DAY), workspace.runs
    assert runs.result("last") == runs.resume("last") == digest
    assert runs.exported("last", "md") == Path(digest.report_path).read_bytes() == digest.report.encode()
    assert runs.exported("last", "html") == Path(digest.html_path).read_bytes()
    assert runs.verify(runs.export("last")).problems == runs.verify("last").problems == []
    Path(digest.html_path).write_text("Another page")
    assert "was changed" in runs.verify("last").problems[0]
    workspace._runtime.journal._db.run("UPDATE documents SET body = replace(body, 'ACME', 'BOLT')")
    with pytest.raises(CitedeskError, match="was altered"):
        runs.exported("last", "md")


def test_positions_and_sectors_over_their_limits(empty):
    tables = {name: prices(name, [100] * 30) for name in ("ACME", "BOLT", "CRUX", "DYNA")}
    load(empty, tables | {"companies": "ticker,sector\nACME,Steel\nBOLT,Steel\nCRUX,Food\nDYNA,Toys\n"})
    book = {"ACME": 10, "BOLT": 9, "CRUX": 11, "DYNA": -14, "CASH": 8_400}
    digest = empty.digest(as_of=DAY, holdings=book, max_sector=0.18)
    assert [(stock.ticker, stock.reasons[0].figures) for stock in digest.stocks] == [
        ("DYNA", pytest.approx({"weight": 14, "limit": 10})),  # the heaviest is first
        ("CRUX", pytest.approx({"weight": 11, "limit": 10})),
        ("ACME", pytest.approx({"sector_weight": 19, "limit": 18})),
    ]
    assert [(stock.ticker, stock.weight) for stock in digest.quiet] == [("BOLT", 9)]
    unknown = empty.digest(as_of=DAY, holdings=book | {"NOPE": 5})
    assert [problem.code for problem in unknown.problems] == ["unknown_ticker", "bad_holdings"]


def test_notes_are_for_pressing_stocks_only(empty):
    load(empty, {name: prices(name, [100] * 300) for name in ("ACME", "BOLT")})
    digest = empty.digest(as_of=DAY, holdings={"ACME": 100, "BOLT": 1}, analyze=5, depth="quick")
    assert [note.ticker for note in digest.notes] == [stock.ticker for stock in digest.stocks] == ["ACME"]


def test_notes_share_one_cap_which_falls_on_the_least_pressing(workspace, server):
    options = HEAVY | SHORT_DESK | server.options | {"analyze": 2}
    each = workspace.quote_digest(**options).expected.calls // 2
    assert (server.calls, workspace.runs.list()) == ([], [])
    digest = workspace.digest(**options, max_calls=each + 1)
    assert [note.ticker for note in digest.notes] == [stock.ticker for stock in digest.stocks[:2]]
    assert [note.outcome for note in digest.notes] == ["published", "capped"]
    assert f"cap of {each + 1} calls" in digest.notes[1].error.message
    assert (
        digest.usage.calls
        == workspace.runs.summary(digest.run_id).usage.calls
        == len(server.calls)
        == each + 1
    )
    assert workspace.runs.resume(digest.run_id) == digest

    raised = workspace.runs.resume(digest.run_id, max_calls=99)
    assert [(note.run_id, "published") for note in digest.notes] == [
        (n.run_id, n.outcome) for n in raised.notes
    ]
    assert len(server.calls) == 2 * each
    assert workspace.runs.verify(digest.run_id).problems == []


def test_a_note_that_awaits_review_gives_nothing_away(workspace):
    (published,) = workspace.digest(**HEAVY, analyze=1).notes
    assert all((published.action, published.headline, published.report_path))
    digest = workspace.digest(**HEAVY, analyze=1, review=True, depth="quick")
    assert digest.notes[0].model_dump(exclude_none=True).keys() == {"ticker", "outcome", "run_id"}
    assert (digest.outcome, digest.notes[0].outcome) == ("published", "awaiting_review")


@pytest.mark.parametrize("notes_done", [None, 1])
def test_an_interrupted_digest_resumes_with_no_call_repeated_and_no_note_begun_twice(
    workspace, server, notes_done
):
    started, finished = [], []

    def on_start(run_id):
        started.append(run_id)
        if notes_done is None:
            raise InterruptedError

    def on_progress(step):
        if step.step == "manager" and step.state == "writing":
            if len(finished) == notes_done:
                raise InterruptedError
            finished.append(step.ticker)

    options = HEAVY | SHORT_DESK | server.options | {"analyze": 2, "max_calls": 99, "problems": ["No fetch."]}
    with pytest.raises(InterruptedError):
        workspace.digest(**options, on_start=on_start, on_progress=on_progress)
    assert workspace.digest(holdings=HEAVY["holdings"], as_of="2024-06-21").previous_digest is None
    digest = workspace.runs.resume(started[0])
    assert [note.outcome for note in digest.notes] == ["published", "published"]
    assert (digest.cutoff, digest.problems[0].message) == (CUTOFF, "No fetch.")
    notes = workspace.runs.list(kind="analyze")
    calls = [call for note in notes for call in workspace.runs.calls(note.run_id)]
    answered = [call.key for call in calls if call.status == "answered"]
    assert (len(notes), len(answered), len(set(answered))) == (2, 12, 12)
    assert digest.usage.calls == len(calls)  # one that was in flight counts too


def call_tool(workspace, **arguments):
    tool, clock = BUILT_IN["digest"], clock_at(workspace._runtime, workspace.settings, CUTOFF)
    return asyncio.run(tool.run(tool.validate(arguments), clock))


@pytest.mark.usefixtures("with_survey")
def test_the_tool_keeps_to_its_clock_records_nothing_and_reads_no_file(workspace, tmp_path):
    before = call_tool(workspace)
    assert workspace.runs.list() == []
    digest = workspace.digest(as_of=DAY)
    assert [item["ticker"] for item in before["items"]] == [stock.ticker for stock in digest.stocks[:6]] != []
    publish_note(workspace, "2024-06-21", "sell", "close > 1")
    workspace.digest(as_of="2024-06-21")
    assert call_tool(workspace) == before
    (tmp_path / "list.txt").write_text("ACME\n")
    for arguments in ({"as_of": "2024-06-21"}, {"watchlist": str(tmp_path / "list.txt")}):
        with pytest.raises(CitedeskError):
            call_tool(workspace, **arguments)


@pytest.mark.usefixtures("with_survey")
def test_an_agent_can_cite_the_tools_figures(empty):
    load(empty, {"acme": prices("ACME", [100] * 59 + [81.37]), "bolt": prices("BOLT", [50] * 60)})
    publish_note(empty, "2024-06-03", "hold", "close < 92.5")
    check = check_against(empty, ("digest", {}))
    assert not check.faults_in("ACME closed at $81.37, below the note's level of $92.50. ACME fell 18.6%.")
    for wrong in ("ACME closed at $71.37.", "BOLT closed at $81.37.", "ACME fell 28.6%."):
        assert check.faults_in(wrong)


@pytest.mark.usefixtures("with_survey")
def test_a_fall_whose_prices_came_after_the_last_digest_is_told_once(empty):
    closes = [100 + day % 2 for day in range(68)] + [88 + day % 2 for day in range(12)]
    whole = prices("ACME", closes)
    days = [str(day) for day in whole["date"]]
    load(empty, {"prices": whole.head(66)})
    assert [reason.code for reason in empty.digest(["ACME"], days[69]).stocks[0].reasons] == ["stale_data"]

    load(empty, {"prices": whole})
    (fall,) = [reason for reason in empty.digest(["ACME"], days[74]).stocks[0].reasons if reason.urgency]
    assert (fall.code, str(fall.day), round(fall.figures["return"])) == ("large_move", days[68], -13)
    assert not empty.digest(["ACME"], days[79]).stocks
