"""These tests drive a real Ollama, which serves a small model."""

import os
import re

import pytest

from citedesk.desk.form import Draft, read_draft
from tests.support.markets import DAY
from tests.support.real_ollama import serving

PROGRAM, WEIGHTS = os.environ.get("CITEDESK_TEST_OLLAMA"), os.environ.get("CITEDESK_TEST_OLLAMA_WEIGHTS")
pytestmark = pytest.mark.skipif(
    not (PROGRAM and WEIGHTS),
    reason="set CITEDESK_TEST_OLLAMA and CITEDESK_TEST_OLLAMA_WEIGHTS; .ci/run does if micromamba can install Ollama",
)
PLAIN = {"lineId": "plain", "systemPrompt": "Be brief.", "tools": []}


def test_a_real_ollama(workspace, tmp_path):
    """This is one test so that parallel workers do not each start a server."""
    (tmp_path / "ollama").mkdir()
    with serving(PROGRAM, WEIGHTS, tmp_path / "ollama") as address:
        options = {"base_url": address, "temperature": 0, "concurrency": 1, "timeout": 300}
        the_desk_runs(workspace, options | {"model": "ollama:small"})
        a_chat_uses_a_tool(workspace, options | {"model": "ollama:small"})
        the_doctor_finds_what_is_lacking(workspace, options | {"model": "ollama:small"})
        no_overflow_is_answered(workspace, options | {"model": "compat:cramped"})


def the_desk_runs(workspace, options):
    result = workspace.analyze(
        "ACME", DAY, analysts="technical", rounds=0, risk_rounds=0, max_drafts=1, **options
    )
    calls = workspace.runs.get(result.run_id).calls
    assert result.outcome in ("published", "abandoned"), result.reason  # so small a model may fail the checks
    assert (result.depth, round(result.why_quick.values["size"], 2)) == ("quick", 0.36)
    assert calls
    for call in calls:
        assert read_draft(call.reply, Draft).points
        assert call.usage.input_tokens > 300


def a_chat_uses_a_tool(workspace, options):
    line = {
        "lineId": "small",
        "systemPrompt": "Use the tool, then answer the question in one sentence.",
        "tools": ["weekly_tone"],
    }
    question = "How many stories were there on ACME this week?"
    result = workspace.chat(question, line, as_of=DAY, tool_calling="schema", **options)
    assert [(use.tool, use.status) for use in result.tool_calls] == [("weekly_tone", "ok")]
    assert re.search(r"\b20\b", result.answer)


def the_doctor_finds_what_is_lacking(workspace, options):
    (workspace.home / "citedesk.toml").write_text(
        '[fetch]\nsources = ["fred"]'
    )  # it has no key, so none is asked
    findings = type(workspace)().doctor(live=True, **options).findings
    found = {finding.message.partition(":")[0]: finding for finding in findings}
    assert (found["Structured answer"].status, found["Usage"].status) == ("ok", "ok")
    assert "tool_calling" in found["Tool call"].message
    assert "4,096 tokens, as Ollama reports" in found["Context"].message


def no_overflow_is_answered(workspace, options):
    refused = workspace.brief("ACME", DAY, **options)
    assert "was not sent, as the context is 256" in refused.reason

    # This model takes digits one at a time, so the prompt is longer than could be told beforehand.
    cut = workspace.chat("123456789 " * 20, PLAIN, max_tokens=16, tool_calling="schema", **options)
    assert "was not used" in cut.reason
    assert "OLLAMA_CONTEXT_LENGTH" in cut.reason

    first, cached = (
        workspace.chat("Say yes.", PLAIN, max_tokens=16, tool_calling="schema", **options) for _ in range(2)
    )
    assert first.usage.input_tokens == cached.usage.input_tokens > 10
