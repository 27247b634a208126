"""The desk's roles reach a decision with a mock model, through the real SDK."""

import threading

import pytest

from citedesk.desk.analysis import analyze
from citedesk.desk.checkpoints import open_checkpoints
from citedesk.desk.drafting import Desk
from citedesk.desk.graph import run_with_checkpoints
from citedesk.desk.rules_writer import RulesWriter
from citedesk.records.evidence import ANALYSTS
from citedesk.runtime.blocking import wait_for
from citedesk.settings.desk import DeskOptions
from tests.support.markets import DAY, TICKERS, load, prices
from tests.support.model_server import Raw


def only(role, reply):
    return lambda call: reply(call) if call.role == role else None


def test_a_decision_takes_twelve_calls_in_six_steps(workspace, server):
    meetings = {size: threading.Barrier(size, timeout=20) for size in (2, 3, 4)}

    def wait_for_the_others(call):
        size = (
            4
            if call.role in ANALYSTS
            else 2
            if call.role in ("bull", "bear")
            else 3
            if "risk" in call.role
            else 0
        )
        if size:
            meetings[size].wait()

    server.behave = wait_for_the_others
    result = workspace.analyze("ACME", DAY, **server.options)
    assert result.outcome == "published"
    assert result.usage.calls == 12
    assert server.sequential_steps() == 6
    assert "compat:mock" in result.report


@pytest.mark.parametrize(("rounds", "calls", "limit"), [(1, 12, 64_000), (3, 22, 120_000)])
def test_prompts_stay_small_without_starving_anyone(workspace, server, rounds, calls, limit):
    evidence = workspace.analyze("ACME", DAY, rounds=rounds, risk_rounds=rounds, **server.options).evidence
    assert len(server.calls) == calls
    assert sum(call.characters for call in server.calls) <= limit
    assert all(f"{{{fact.id}}}" in server.of(fact.topic)[0].text for fact in evidence.facts.values())
    assert len(evidence.news) == 20
    assert sum(story.lead in server.of("news")[0].text for story in evidence.news) >= 10


def test_an_analyst_with_no_data_costs_no_call(empty, server):
    load(empty, {"prices": prices("ACME", range(10, 70))})
    result = empty.analyze("ACME", DAY, **server.options)
    assert [call.role for call in server.calls if call.role in ANALYSTS] == ["technical"]
    assert {"no_statements", "no_news", "no_posts"} <= {gap.code for gap in result.gaps}


def test_chosen_analysts_sit_at_the_desk_and_in_the_rule(workspace, server):
    result = workspace.analyze("ACME", DAY, analysts="news,technical", **server.options)
    assert (
        {call.role for call in server.calls} & set(ANALYSTS)
        == {"news", "technical"}
        == result.rule.scores.keys()
    )


def test_tiers(workspace, server):
    workspace.analyze("ACME", DAY, quick_model="compat:small", **server.options)
    assert {call.role for call in server.calls if call.body["model"] == "mock"} == {
        "facilitator",
        "trader",
        "manager",
    }


@pytest.mark.parametrize(
    ("take_turns", "expected"),
    [
        (False, {"bull_1": None, "bear_1": None, "bull_2": "bear_1", "bear_2": "bull_1"}),
        (True, {"bull_1": None, "bear_1": "bull_1", "bull_2": "bear_1", "bear_2": "bull_2"}),
    ],
)
def test_who_answers_whom(workspace, server, take_turns, expected):
    result = workspace.analyze("ACME", DAY, rounds=2, take_turns=take_turns, **server.options)
    assert {note.id: note.answers for note in result.notes if note.role in ("bull", "bear")} == expected


def test_the_graph_and_the_plain_walk_agree(workspace):
    walked = workspace.analyze("ACME", DAY, rounds=2)

    async def through_the_graph():
        desk = Desk(
            walked.run_id,
            walked.evidence,
            DeskOptions(rounds=2),
            RulesWriter(0.75),
            workspace._runtime.journal,
        )
        async with open_checkpoints(workspace.home / "test.sqlite", None) as saver:
            return await analyze(
                desk, ANALYSTS, lambda *both: run_with_checkpoints(saver, *both), "rules", None
            )

    assert wait_for(through_the_graph()).notes == walked.notes


def test_a_failed_analyst_is_a_named_gap_and_leaves_no_figure(workspace, server):
    server.behave = only("fundamental", lambda call: Raw("oops", status=500))
    result = workspace.analyze("ACME", DAY, retries=1, **server.options)
    assert "**Fundamental analyst.** Dropped" in result.report
    cited = {key for note in result.notes for point in note.points for key in point.cites}
    assert not cited & {key for key, fact in result.evidence.facts.items() if fact.topic == "fundamental"}


def test_an_unreadable_source_is_a_named_gap(workspace):
    next((workspace.home / "store").glob("news-*")).write_bytes(b"not parquet")
    result = workspace.analyze("ACME", DAY, depth="quick")
    assert "**News analyst.** This data could not be read" in result.report
    assert "could not be read" in workspace.analyze("ACME", DAY).report
    assert "news" not in result.rule.scores


@pytest.mark.parametrize("lang", ["en", "es"])
def test_the_rules_writer_passes_its_own_checks_and_follows_the_rule(workspace, lang):
    results = [
        r
        for day in ("2023-01-20", "2023-11-03", DAY)
        for r in workspace.analyze_many(TICKERS, day, lang=lang)
    ]
    assert {note.drafts for result in results for note in result.notes} == {1}
    assert not [gap for result in results for gap in result.gaps if gap.code.startswith("role_")]
    assert all(result.decision.action == result.rule.action for result in results)
    assert {result.decision.action for result in results} == {"buy", "hold", "sell"}
