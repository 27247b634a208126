import json
from pathlib import Path

import pytest

from tests.support.markets import DAY, load, prices
from tests.support.model_server import Raw, answer

ENGINES = pytest.mark.parametrize("engine", ["langgraph", "llamaindex"])


@pytest.mark.parametrize("model", ["rules", "simulated", "compat:mock"])
@pytest.mark.parametrize("ticker", ["ACME", "QUIET"])
def test_both_engines_give_the_same_report_to_the_byte(workspace, server, model, ticker):
    load(workspace, {"quiet": prices("QUIET", range(10, 70))})
    one, other = (
        workspace.brief(ticker, DAY, **server.options | {"model": model, "engine": e})
        for e in ("langgraph", "llamaindex")
    )
    assert (one.outcome, one.report, one.usage) == ("published", other.report, other.usage)
    assert Path(one.files["html"]).read_bytes() == Path(other.files["html"]).read_bytes()


def test_whatever_the_model_writes_the_brief_has_its_figures_and_five_stories(workspace, server):
    brief = workspace.brief("ACME", DAY, **server.options)
    assert brief.usage.calls == 1
    assert all(
        f"](#{key})" in brief.report
        for key in ("return_20d", "market_return_20d", "volatility_20d", "news_tone")
    )
    assert [story.headline in brief.report for story in workspace.evidence("ACME", DAY).news[:6]] == [
        True
    ] * 5 + [False]


@ENGINES
def test_a_week_without_news_calls_no_model(empty, server, engine):
    load(empty, {"prices": prices("ACME", range(10, 70))})
    brief = empty.brief("ACME", DAY, engine=engine, **server.options)
    assert (brief.outcome, brief.no_news, brief.drafts, server.calls) == ("published", True, 0, [])
    assert all(part in brief.report for part in ("No news this week.", "No model was used", "#return_20d"))


@ENGINES
def test_the_simulated_model_is_sent_back_once_or_abandoned(workspace, engine):
    brief = workspace.brief("ACME", DAY, model="simulated", engine=engine)
    checks = [
        event.body["problems"] for event in workspace.runs.get(brief.run_id).events if event.kind == "check"
    ]
    assert [[problem["kind"] for problem in problems] for problems in checks] == [["citation", "figure"], []]
    assert (brief.outcome, brief.drafts, "n404" in brief.report) == ("published", 2, False)
    brief = workspace.brief("ACME", DAY, model="simulated", engine=engine, max_drafts=1)
    assert (brief.outcome, brief.report, brief.files) == ("abandoned", None, {})


@ENGINES
def test_a_capped_or_failed_brief_is_resumed_without_repeating_a_call(workspace, server, engine):
    server.behave = lambda call: answer(call, "It made $777 billion.") if len(server.calls) == 1 else None
    assert workspace.brief("ACME", DAY, engine=engine, max_calls=1, **server.options).outcome == "capped"
    assert (workspace.runs.resume("last", max_calls=2).outcome, len(server.calls)) == ("published", 2)
    server.behave = lambda call: Raw(status=500)
    assert workspace.brief("ACME", DAY, engine=engine, retries=0, **server.options).outcome == "error"


@ENGINES
def test_many_briefs_end_with_counts(workspace, cli, engine):
    load(workspace, {"quiet": prices("QUIET", range(10, 70))})
    done = cli("brief", "--all", "--as-of", DAY, "--model", "simulated", "--engine", engine, "--json")
    assert (done.code, len([json.loads(line) for line in done.out.splitlines()])) == (0, 13)
    assert "13 published, 12 redrafted, 0 abandoned, 1 with no news." in done.err
    done = cli("brief", "ACME", "NOPE", "--as-of", DAY, "--engine", engine)
    assert (done.code, "1 refused" in done.out, "No prices for 'NOPE'" in done.err) == (1, True, True)
    assert cli("brief", "NOPE", "--as-of", DAY, "--engine", engine).code == 2


@pytest.mark.parametrize(
    ("arguments", "edge"),
    [
        (["brief"], "check -.-> write"),
        (["brief", "--engine", "llamaindex"], "check --> Assigned"),
        (["analyze", "--rounds", 2], "bear_1 --> bull_2"),
    ],
)
def test_mermaid(cli, arguments, edge):
    assert edge in cli(*arguments, "--mermaid").out


def test_briefs_for_the_whole_course_sample(course):
    briefs = course.brief_many(None, "2024-02-09")
    assert (len(briefs), {brief.outcome for brief in briefs}, sum(brief.no_news for brief in briefs)) == (
        120,
        {"published"},
        66,
    )
