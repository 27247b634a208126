"""These tests drive the MCP server with the official client."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from citedesk import CitedeskError, Workspace
from tests.support.host_drafts import draft_with
from tests.support.markets import DAY, load, prices

TOKEN = "a-long-enough-test-token"
VERSIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}
SCENARIOS = (
    "tools-list resources-list prompts-list dns-rebinding-protection server-sse-multiple-streams caching "
    "http-header-validation sep-2164-resource-not-found"
).split()
USER_TOOLS = '''
import time
from datetime import datetime
from citedesk import tool

@tool
def add(a: int, b: int = 1) -> int:
    """Add."""
    return a + b

@tool
async def when(cutoff: datetime) -> str:
    return cutoff.isoformat()

@tool(type="flow")
def for_flows(message: str) -> str:
    return message.upper()

@tool(confirm=True, read_only=True)
def careful() -> str:
    return "done"

@tool(timeout=0.05)
def slow() -> str:
    time.sleep(30)

@tool
def faulty(how: str) -> list[float]:
    return {"type": "text", "nan": [float("nan")], "long": [0.5] * 20_000}[how]
'''


def ask(workspace, name, arguments, **options):
    async def call():
        with workspace.mcp_server(DAY, **options) as server:
            async with Client(server) as client:
                return await client.call_tool(name, arguments)

    return asyncio.run(call())


def statuses(workspace):
    return [event.body["status"] for event in workspace.runs.get("last").events if event.kind == "tool"]


@pytest.fixture
def http(spawn):
    def start(*flags, **variables):
        process = spawn("mcp", "--http", "--port", 0, "--as-of", DAY, *flags, **variables)
        return process.stderr.readline().decode().split()[-1]

    return start


@pytest.mark.parametrize("mode", VERSIONS)
@pytest.mark.parametrize("transport", ["memory", "stdio", "http"])
def test_every_tool_over_every_transport_and_protocol(workspace, http, transport, mode):
    @contextmanager
    def target():
        if transport == "memory":
            with workspace.mcp_server(DAY) as server:
                yield server
        else:
            arguments = ["-m", "citedesk", "--home", str(workspace.home), "mcp", "--as-of", DAY]
            yield (
                http()
                if transport == "http"
                else StdioServerParameters(command=sys.executable, args=arguments)
            )

    story = workspace.search("contract", "ACME", DAY).results[0]
    given = {"ticker": "acme", "tickers": ["acme"], "text": "It is calm.", "query": "lawsuit", "id": story.id}
    given["formula"] = "close / sma_50 - 1"
    given["draft"] = draft_with()

    async def session(server):
        async with Client(server, mode=mode) as client:
            assert client.protocol_version == VERSIONS[mode]
            tools = (await client.list_tools()).tools
            assert len(tools) == 23
            for tool in tools:
                needed = {name: given[name] for name in tool.input_schema.get("required", ())}
                result = await client.call_tool(tool.name, needed)
                assert not result.is_error, result
                assert tool.annotations.read_only_hint, result
                assert bool(tool.output_schema), result
                assert json.loads(result.content[0].text) == result.structured_content
            assert "Acme Industries" in (await client.read_resource("citedesk://companies")).contents[0].text
            for prompt in (await client.list_prompts()).prompts:
                assert (
                    "ACME"
                    in (await client.get_prompt(prompt.name, {"ticker": "acme"})).messages[0].content.text
                )

    with target() as server:
        asyncio.run(session(server))
    assert statuses(workspace) == ["ok"] * 24


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, "2024-06-14T20:00:00Z"),
        ({"as_of": "2024-06-07"}, "2024-06-07T20:00:00Z"),
        ({"as_of": "2024-06-17"}, "after the cutoff"),
        ({"as_of": "2024-06-14T16:00:01-04:00"}, "after the cutoff"),
        ({"as_of": "9999-01-01"}, "after the cutoff"),
        ({"asof": "2024-06-07"}, "asof is not an argument"),
        ({"as_of": "yesterday"}, "is not a date"),
        ({"ticker": "ACNE"}, "Did you mean ACME"),
        ({"ticker": ["ACME", "BOLT"]}, "valid string"),
    ],
)
def test_the_cutoff_holds_and_mistakes_are_errors_that_say_so(workspace, arguments, expected):
    result = ask(workspace, "price_summary", {"ticker": "ACME"} | arguments)
    assert expected in result.content[0].text
    status = "ok" if expected[0].isdigit() else "error"
    assert statuses(workspace) == [status]
    assert result.is_error == (status == "error")


def test_years_of_bars_come_in_bounded_pages_that_say_there_is_more(workspace):
    days, offset = [], 0
    while offset is not None:
        page = ask(
            workspace, "price_history", {"ticker": "ACME", "start": "2000-01-01", "offset": offset}
        ).structured_content
        days, offset = days + [bar["day"] for bar in page["items"]], page["next_offset"]
        assert len(page["items"]) <= 60
        assert ("more" in page["note"]) == (offset is not None)
    assert days[0] == DAY
    assert len(set(days)) == page["total"]


def test_control_characters_are_removed(workspace):
    load(workspace, {"names": "ticker,name\nACME,Acme\x1b[2J\u202e Inc\n"})
    assert (
        ask(workspace, "search_companies", {"query": "acme"}).structured_content["items"][0]["name"]
        == "Acme[2J Inc"
    )


@pytest.mark.parametrize(
    ("name", "arguments", "status", "text"),
    [
        ("add", {"a": 2}, "ok", '{"result":3}'),
        ("when", {}, "ok", "2024-06-14T20:00"),
        ("when", {"cutoff": "2030-01-01"}, "error", "not an argument"),
        ("for_flows", {"message": "x"}, "denied", "not a tool that you may use"),
        ("careful", {}, "denied", "nobody is there"),
        ("slow", {}, "error", "took over"),
        ("faulty", {"how": "type"}, "error", "does not declare"),
        ("faulty", {"how": "nan"}, "error", "not finite"),
        ("faulty", {"how": "long"}, "error", "Ask for less"),
        ("faulty", {"how": "?"}, "error", "KeyError"),
        ("news", {"ticker": "ACME"}, "denied", "not a tool that you may use"),
    ],
)
def test_a_users_function_passes_the_gate(workspace, name, arguments, status, text):
    (workspace.home / "mine.py").write_text(USER_TOOLS)
    result = ask(
        workspace, name, arguments, tool_modules="mine.py", mcp_tools="add,when,for_flows,careful,slow,faulty"
    )
    assert statuses(workspace) == [status]
    assert result.is_error == (status != "ok")
    assert text in result.content[0].text


def test_a_tool_from_an_entry_point_is_denied_until_it_is_listed(workspace, tmp_path, monkeypatch):
    (tmp_path / "plugged.py").write_text(USER_TOOLS)
    (tmp_path / "plugged-1.dist-info").mkdir()
    (tmp_path / "plugged-1.dist-info" / "METADATA").write_text("Name: plugged\nVersion: 1\n")
    (tmp_path / "plugged-1.dist-info" / "entry_points.txt").write_text(
        "[citedesk.tools]\nadd = plugged:add\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert ask(workspace, "add", {"a": 1}).is_error
    assert not ask(workspace, "add", {"a": 1}, mcp_tools="add").is_error


def test_http_checks_the_token_host_origin_size_and_rate(workspace, http):
    url = http(CITEDESK_MCP_TOKEN=TOKEN, CITEDESK_RATE_LIMIT="2")
    good = {"Authorization": f"Bearer {TOKEN}", "Accept": "application/json, text/event-stream"}
    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    message = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}

    def status(body=message, **headers):
        return httpx2.post(url, json=body, headers=good | headers).status_code

    found = [
        status(),
        status(Authorization="Bearer wrong"),
        status(Host="other.test"),
        status(Origin="https://other.test"),
    ]
    assert [*found, status(message | {"padding": "x" * 300_000})] == [200, 401, 421, 403, 413]
    assert 429 in {status(Authorization="") for _ in range(30)}


def test_off_loopback_it_will_not_start_without_a_token(cli):
    done = cli("mcp", "--http", "--host", "0.0.0.0")
    assert done.code == 2
    assert "CITEDESK_MCP_TOKEN" in done.err


def test_many_clients_at_once_lose_no_audit_entry(workspace, http):
    url = http()

    async def client():
        async with Client(streamable_http_client(url)) as session:
            return (await session.call_tool("news", {"ticker": "ACME"})).is_error

    async def crowd():
        return await asyncio.gather(*(client() for _ in range(10)))

    assert asyncio.run(crowd()) == [False] * 10
    assert statuses(workspace) == ["ok"] * 10


def test_a_brief_through_mcp_is_the_same_report(workspace, http, tmp_path, monkeypatch):
    load(workspace, {"quiet": prices("QUIET", range(10, 70))})
    url = http(CITEDESK_MCP_TOKEN=TOKEN)
    with pytest.raises(CitedeskError, match=r"refused us \(HTTP 401\)"):
        Workspace(tmp_path / "bare").brief("ACME", DAY, mcp=url)
    monkeypatch.setenv("CITEDESK_MCP_TOKEN", TOKEN)
    bare = Workspace(tmp_path / "bare", mcp=url)
    assert [brief.report for brief in bare.brief_many(None, DAY)] == [
        brief.report for brief in workspace.brief_many(None, DAY)
    ]
    assert (
        bare.brief("ACME", DAY, engine="llamaindex", lang="es").report
        == workspace.brief("ACME", DAY, lang="es").report
    )
    with pytest.raises(CitedeskError, match="after the cutoff"):
        bare.brief("ACME", "2024-06-21")


@pytest.mark.skipif(
    not os.environ.get("CITEDESK_TEST_CONFORMANCE"),
    reason="set CITEDESK_TEST_CONFORMANCE (see CONTRIBUTING.md)",
)
def test_the_conformance_scenarios(workspace, http):
    url, suite = http(), shutil.which(os.environ["CITEDESK_TEST_CONFORMANCE"])
    for scenario in SCENARIOS:
        done = subprocess.run(
            [suite, "server", "--url", url, "--scenario", scenario],
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert done.returncode == 0, done.stdout[-2000:]
        assert " 0 failed" in done.stdout, done.stdout[-2000:]
        assert "Passed: 0/" not in done.stdout, done.stdout[-2000:]
