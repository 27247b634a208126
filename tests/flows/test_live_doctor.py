"""`doctor --live` tries the models and the sources, here against the loopback mocks."""

import base64
import getpass
import json
from pathlib import Path

import pytest

from citedesk import Workspace
from tests.ingest.conftest import _yahoo_cache, vendors  # noqa: F401
from tests.ingest.helpers import CONTACT, KEY, files
from tests.support.model_server import Raw, script
from tests.support.ollama_server import OllamaServer
from tests.support.vendor_server import Status, chart

MODEL_KEY = "sk-model-9f8e7d6c5b4a3210"
USES_THE_TOOL = script(("last_price", {"ticker": "ACME"}), "It is 42.")
FEED = b'<?xml version="1.0"?><rss version="2.0"><channel><title>Wire</title></channel></rss>'


def able(call):
    return USES_THE_TOOL(call) if call.tools else {"stance": "up", "reason": "It went up."}


@pytest.fixture
def sources(workspace, vendors, monkeypatch):  # noqa: F811
    """Every source has its key, and answers."""
    for name in ("ALPHAVANTAGE", "FINNHUB", "FRED"):
        monkeypatch.setenv(f"{name}_API_KEY", KEY)
    monkeypatch.setenv("CITEDESK_SEC_CONTACT", CONTACT)
    vendors.rules.lifted.add("stocktwits_wants_a_browser")
    bar = {"1. open": "1", "2. high": "1", "3. low": "1", "4. close": "1", "5. volume": "1"}
    vendors.routes |= {
        "/company-news": [],
        "/chart/AAPL": chart("AAPL", [10.0, 11.0, 12.0]),
        "/query": {"Meta Data": {"2. Symbol": "AAPL"}, "Time Series (Daily)": {"2025-05-09": bar}},
        "/company_tickers.json": {"0": {"cik_str": 320193, "ticker": "AAPL", "title": "Apple Inc."}},
        "/AAPL.json": {"symbol": {"symbol": "AAPL"}, "messages": [], "cursor": {"more": False}},
        "/series": {"seriess": [{"id": "GDP"}]},
        "/feed.xml": FEED,
    }
    return vendors


def configure(sources, fetch, top=""):
    (Workspace().home / "citedesk.toml").write_text(f"{top}\n[fetch]\n{fetch}\n{sources.configuration()}")


@pytest.fixture
def one_source(sources):
    configure(sources, 'sources = ["finnhub"]')
    return sources


def problems(checkup):
    return [f"{found.topic}: {found.message}" for found in checkup.findings if found.status == "problem"]


def test_everything_is_tried_once_as_planned_and_nothing_is_stored(workspace, server, sources, monkeypatch):
    configure(sources, f'feeds = ["{sources.url}/feed.xml"]')
    monkeypatch.setenv("ANTHROPIC_API_KEY", MODEL_KEY)
    server.behave, before, asked_before_the_plan = able, files(workspace), []
    checkup = Workspace().doctor(
        live=True,
        model="anthropic:claude-sonnet-4-6",
        quick_model="anthropic:claude-haiku-4-5",
        base_url=server.url,
        on_plan=lambda plan: asked_before_the_plan.append(len(server.calls) + len(sources.requests)),
    )
    assert problems(checkup) == []
    assert asked_before_the_plan == [0]
    for topic in ("model", "quick model"):
        passed = [
            f.message.partition(":")[0] for f in checkup.findings if (f.topic, f.status) == (topic, "ok")
        ]
        assert passed[1:] == ["Structured answer", "Usage", "Tool call", "Context"]
    assert len(checkup.plan.sources) == 7
    assert {f.topic for f in checkup.findings if f.status == "ok"} >= set(checkup.plan.sources)
    asked = [path for path, _, _ in sources.requests]
    for ending in ("/company-news", "/query", "/company_tickers.json", "/AAPL.json", "/series", "/feed.xml"):
        assert len(sources.asked(ending)) == 1
    assert not [path for path in asked if "submissions" in path or "vintagedates" in path]
    assert files(workspace) == before
    assert len(workspace.runs.get("last").calls) == len(server.calls) == checkup.usage.calls == 6
    assert 0 < checkup.usage.cost_usd <= checkup.plan.most_cost_usd < 0.5


def test_without_calls_it_gives_the_plan_alone_and_plain_doctor_asks_no_source(server, sources, cli):
    done = cli("doctor", "--live", "--no-call", *server.flags)
    assert "compat:mock, at most 6 times, at an unknown price" in done.err
    assert "finnhub, yahoo" in done.err
    assert (done.code, server.calls) == (0, [])
    assert cli("doctor", *server.flags, "--json").json["plan"] is None
    assert (len(server.calls), sources.requests) == (1, [])


@pytest.mark.parametrize(
    ("behave", "fix"),
    [
        (lambda call: able(call) if call.tools else Raw("It went up."), "enforces JSON Schema"),
        (lambda call: Raw("No idea.") if call.tools else able(call), "without calling the tool"),
        (lambda call: Raw("bad request", status=400) if call.step else able(call), "Tool call"),
        (lambda call: Raw("{", finish="length"), "ran out of tokens"),
        (lambda call: Raw("no", status=401), "CITEDESK_API_KEY"),
    ],
)
def test_each_fault_of_a_model_is_a_problem_with_its_fix(server, one_source, cli, behave, fix):
    server.behave = behave
    done = cli("doctor", "--live", "--json", *server.flags)
    assert done.code == 1
    assert any(fix in f["message"] for f in done.json["findings"] if f["status"] == "problem")
    assert len(one_source.requests) == 1


def test_the_users_own_cap_holds(server, one_source):
    server.behave = able
    checkup = Workspace().doctor(live=True, max_calls=1, **server.options)
    assert checkup.plan.most_calls == len(server.calls) == 1
    assert "--max-calls" in problems(checkup)[0]


def test_a_short_context_is_a_problem(one_source):
    with OllamaServer(4_096) as ollama:
        ollama.behave = able
        (problem,) = problems(Workspace().doctor(live=True, **ollama.options))
    assert "4,096 tokens, as Ollama reports" in problem
    assert "OLLAMA_CONTEXT_LENGTH" in problem


def test_a_source_that_fails_is_asked_once_and_one_with_no_key_never(sources, monkeypatch):
    configure(sources, 'sources = ["finnhub", "alphavantage", "fred", "edgar"]')
    monkeypatch.delenv("FRED_API_KEY")
    sources.routes |= {
        "/company-news": Status(503),
        "/query": {"Error Message": "the parameter apikey is invalid or missing."},
    }
    finnhub, alphavantage = problems(Workspace().doctor(live=True))
    assert "HTTP 503" in finnhub
    assert "ALPHAVANTAGE_API_KEY" in alphavantage
    assert sorted(path for path, _, _ in sources.requests) == [
        "/company-news",
        "/files/company_tickers.json",
        "/query",
    ]


def test_a_block_is_not_renewed_and_an_optional_source_is_a_note(sources):
    configure(sources, 'sources = ["edgar", "stocktwits"]')
    sources.routes |= {"/company_tickers.json": Status(429), "/AAPL.json": Status(403)}
    first, second = (Workspace().doctor(live=True) for _ in range(2))
    assert [found.status for found in first.findings if found.topic == "stocktwits"] == ["note"]
    assert "was not asked" in problems(second)[0]
    assert len(sources.asked("/company_tickers.json")) == 1


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_nothing_private_is_printed_though_servers_echo_it(
    workspace, server, sources, cli, monkeypatch, flags
):
    monkeypatch.setenv("CITEDESK_API_KEY", MODEL_KEY)
    monkeypatch.setenv("FINNHUB_API_KEY", "ab12cd")
    monkeypatch.setenv("LOGNAME", "gracehopper")
    monkeypatch.setenv("COLUMNS", "2000")
    feed = sources.url.replace("//", "//reader:hunter2pass@") + "/feed.xml?auth=feedtoken77"
    basic = base64.b64encode(b"reader:hunter2pass").decode()
    configure(sources, f'sources = ["finnhub", "edgar", "fred", "feeds"]\nfeeds = ["{feed}"]')
    places = f"{workspace.home}/x {Path.home()}/y /home/gracehopper/z {getpass.getuser()}"
    server.behave = lambda call: Raw(f"echo1 {call.headers['authorization']} {places}", status=400)
    sources.routes |= {
        "/company-news": lambda query: Status(401, f"echo2 {json.dumps(query)}"),
        "/company_tickers.json": Status(400, f"echo3 {CONTACT}, ada%40example.org, Lovelace"),
        "/series": Status(400, f"echo4 {'.' * 282} {KEY}"),  # the message is cut within the key
        "/feed.xml": Status(400, f"echo5 {feed} hunter2pass feedtoken77 Basic {basic}"),
    }
    done = cli("doctor", "--live", *server.flags, *flags)
    printed = done.out + done.err
    assert all(f"echo{number}" in printed for number in range(1, 6))
    private = [
        MODEL_KEY,
        KEY[:10],
        "ab12cd",
        "example.org",
        "Lovelace",
        "gracehopper",
        "hunter2pass",
        "reader",
    ]
    private += ["feedtoken77", basic.rstrip("="), str(workspace.home), str(Path.home())]
    assert [text for text in private if text in printed] == []
