"""A weekly brief is the same on either engine."""

import re
from pathlib import Path

import pytest

from citedesk.desk.assignment import most_relevant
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
    assert one.outcome == "published"
    assert one.report == other.report
    assert one.usage == other.usage
    assert Path(one.files["html"]).read_bytes() == Path(other.files["html"]).read_bytes()


def test_whatever_the_model_writes_the_brief_has_its_figures_and_five_stories(workspace, server):
    brief = workspace.brief("ACME", DAY, **server.options)
    assert brief.usage.calls == 1
    for key in ("return_20d", "market_return_20d", "volatility_20d", "news_tone"):
        assert f"](#{key})" in brief.report
    stories = most_relevant(workspace.evidence("ACME", DAY))
    for story in stories[:5]:
        assert story.headline in brief.report
    assert len(re.findall(r'<a id="n\d', brief.report)) == 5


@ENGINES
def test_a_week_without_news_calls_no_model(empty, server, engine):
    load(empty, {"prices": prices("ACME", range(10, 70))})
    brief = empty.brief("ACME", DAY, engine=engine, **server.options)
    assert brief.outcome == "published"
    assert brief.no_news
    assert brief.drafts == 0
    assert server.calls == []
    for part in ("No news has been imported", "No model was used", "#return_20d"):
        assert part in brief.report


@ENGINES
def test_the_simulated_model_is_sent_back_once_or_abandoned(workspace, engine):
    brief = workspace.brief("ACME", DAY, model="simulated", engine=engine)
    checks = [
        event.body["problems"] for event in workspace.runs.get(brief.run_id).events if event.kind == "check"
    ]
    assert [[problem["kind"] for problem in problems] for problems in checks] == [["citation", "figure"], []]
    assert brief.outcome == "published"
    assert brief.drafts == 2
    assert "n404" not in brief.report
    brief = workspace.brief("ACME", DAY, model="simulated", engine=engine, max_drafts=1)
    assert brief.outcome == "abandoned"
    assert brief.report is None
    assert brief.files == {}


@ENGINES
def test_a_capped_or_failed_brief_is_resumed_without_repeating_a_call(workspace, server, engine):
    server.behave = lambda call: answer(call, "It made $777 billion.") if len(server.calls) == 1 else None
    assert workspace.brief("ACME", DAY, engine=engine, max_calls=1, **server.options).outcome == "capped"
    assert workspace.runs.resume("last", max_calls=2).outcome == "published"
    assert len(server.calls) == 2
    server.behave = lambda call: Raw(status=500)
    assert workspace.brief("ACME", DAY, engine=engine, retries=0, **server.options).outcome == "error"


def test_briefs_for_the_whole_course_sample(course):
    briefs = course.brief_many(None, "2024-02-09")
    assert len(briefs) == 120
    assert {brief.outcome for brief in briefs} == {"published"}
    assert sum(brief.no_news for brief in briefs) == 66
