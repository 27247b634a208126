"""These tests run a real small model in this process."""

import json
import os
import re

import pytest

from citedesk import CitedeskError
from citedesk.desk.form import Draft, read_draft
from tests.support.markets import DAY

MODEL = os.environ.get("CITEDESK_TEST_MODEL")
pytestmark = pytest.mark.skipif(
    not MODEL, reason="set CITEDESK_TEST_MODEL to a small model's Hugging Face id"
)


def test_a_small_model_runs_the_desk_within_the_schema(workspace):
    result = workspace.analyze(
        "ACME",
        DAY,
        model=f"local:{MODEL}",
        analysts="technical",  # the fundamental analyst's long prompt takes minutes on a CPU
        rounds=0,
        risk_rounds=0,
        max_drafts=1,
    )
    calls = workspace.runs.get(result.run_id).calls
    assert result.outcome in ("published", "abandoned")
    assert result.notes, "no draft passed at all"
    assert result.usage.cost_usd == 0
    assert result.usage.output_tokens > 0
    for call in calls:
        cited = {key for point in read_draft(call.reply, Draft).points for key in point.cites}
        assert all(f'"{key}"' in json.dumps(call.request["schema"]) for key in cited)


def test_a_small_model_is_not_asked_for_a_research_note(workspace):
    result = workspace.analyze("ACME", DAY, model=f"local:{MODEL}", max_calls=0)
    assert result.depth == "quick"
    assert 0.01 < result.why_quick.values["size"] < 7


def test_a_folder_that_holds_no_model_is_named(workspace, tmp_path):
    with pytest.raises(CitedeskError, match="Cannot load"):
        workspace.analyze("ACME", DAY, model=f"local:{tmp_path}")


def test_a_small_model_answers_a_question_through_a_tool(workspace):
    line = {
        "lineId": "small",
        "systemPrompt": "Use the tool, then answer the question in one sentence.",
        "tools": ["weekly_tone"],
    }
    result = workspace.chat(
        "How many stories were there on ACME this week?", line, as_of=DAY, model=f"local:{MODEL}"
    )
    assert [(use.tool, use.status) for use in result.tool_calls] == [("weekly_tone", "ok")]
    assert re.search(
        r"(?<![\w.-])20(?:\.0)?(?![\w-]|\.\d)", result.answer
    )  # the count, and no part of a date
