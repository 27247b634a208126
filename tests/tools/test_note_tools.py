"""These tests write a research note as an MCP host's model would, through the official client."""

import asyncio
import json
import re
import shutil
from contextlib import contextmanager

import pytest
from mcp import Client
from mcp.shared.exceptions import MCPError

from citedesk import Workspace
from citedesk.desk.host_form import HostDraft
from citedesk.desk.host_material import HostMaterial
from citedesk.desk.long_prompts import HOUSE_RULES
from citedesk.desk.long_roles import LONG_ROLES
from tests.support.host_drafts import draft_with, paragraphs
from tests.support.library import add, annual_report
from tests.support.markets import DAY, load, prices

WAREHOUSE = "The Yuma warehouse holds 7,300 anvils."


class Host:
    def __init__(self, workspace, server):
        self.workspace, self._server = workspace, server

    def ask(self, method, *arguments):
        async def session():
            async with Client(self._server) as client:
                try:
                    return await getattr(client, method)(*arguments)
                except MCPError as error:
                    return error

        return asyncio.run(session())

    def call(self, tool, **arguments):
        """Return the result's data, or the text of its error."""
        result = self.ask("call_tool", tool, {"ticker": "ACME"} | arguments)
        return result.content[0].text if result.is_error else result.structured_content

    def check(self, draft, **arguments):
        return self.call("check_note", draft=draft, **arguments)


@contextmanager
def host_of(workspace, **options):
    with workspace.mcp_server(DAY, **options) as server:
        yield Host(workspace, server)


@pytest.fixture(scope="module")
def host(_market_store, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("host"))
    shutil.copytree(_market_store, workspace.home / "store")
    add(workspace, "acme.txt", annual_report(), "2024-02-01")
    add(workspace, "old.md", WAREHOUSE, "2021-02-01")
    add(workspace, "later.md", "The Reno warehouse holds 8,400 anvils.", "2024-08-01")
    add(workspace, "rival.md", "The Provo warehouse holds 9,500 anvils.", "2024-02-01", "BOLT")
    with host_of(workspace) as found:
        yield found


def places(result):
    assert result["note"] is None
    assert all(fault["fault"] and fault["fix"] for fault in result["faults"])
    return [(fault["role"], fault["place"]) for fault in result["faults"]]


def scenarios(*multiples):
    cases = zip(("bear", "base", "bull"), multiples, strict=True)
    return {name: {"growth": 3, "margin": 10, "multiple": multiple} for name, multiple in cases}


def test_the_prompt_has_the_desks_own_words_and_the_call_to_start_with(host):
    given = {"ticker": "acme", "as_of": "", "focus": "anvils\nand skates", "lang": "es"}
    text = host.ask("get_prompt", "research_note", given).messages[0].content.text
    assert HOUSE_RULES in text
    assert "Write each text in Spanish" in text
    assert all(role.instructions in text for role in LONG_ROLES.values())
    assert re.findall(r"^### (\w+)", text, re.M) == list(HostDraft.model_fields) == list(LONG_ROLES)
    evidence = host.call("note_evidence", **json.loads(re.search(r"\{.*?\}", text)[0]))
    assert evidence["guide"] is None
    assert "<readers_focus>\nanvils and skates\n" in evidence["material"]
    assert "Bad value for lang" in str(host.ask("get_prompt", "research_note", given | {"lang": "?"}))


def test_the_evidence_has_what_the_roles_see_and_the_guide(host):
    evidence = host.call("note_evidence")
    blocks = set(re.findall(r"^<(\w+)>$", evidence["material"], re.M))
    assert blocks >= {"facts", "tables", "events", "stories", "passages"}
    assert "{close → $" in evidence["material"]
    assert evidence["check_with"] == {"ticker": "ACME", "as_of": "2024-06-14T20:00:00+00:00", "lang": "en"}
    assert evidence["analysts"] == ["fundamental", "technical", "news", "sentiment"]
    assert "the P/E at the end" in evidence["scenario_rules"]
    assert HOUSE_RULES in evidence["guide"]


def test_texts_give_way_until_the_material_fits(host):
    material = HostMaterial(host.workspace.evidence("ACME", DAY))
    whole = material.written(10**6)
    room = len(whole) - 3_000
    cut = material.written(room)
    assert room - 1_000 < len(json.dumps(cut, ensure_ascii=False)) <= room
    assert cut.partition("</tables>")[0] == whole.partition("</tables>")[0]
    assert all(f"<{block}>" in cut for block in ("events", "stories", "passages"))


def test_a_whole_desks_draft_becomes_a_note_and_nothing_is_saved(host):
    facts = host.workspace.evidence("ACME", DAY).facts
    close = facts["close"].value
    fair = facts["market_cap"].value / (facts["revenue_ttm"].value * 1.03 * 0.1)
    manager = {
        "decision": "buy",
        "scenarios": scenarios(fair / 2, fair * 1.25, fair * 2),
        "conditions": [{"fact": "close", "comparison": "<", "threshold": close / 2, "moves_to": "sell"}],
        "thesis": paragraphs("The base case is {base_value} a share, and the stop is {stop}."),
    }
    plan = {"action": "buy", "horizon_sessions": 60, "stop": round(close * 0.9, 2)}
    draft = draft_with(
        manager,
        fundamental={"view": "bullish", "points": paragraphs("Its net margin is {net_margin}.")},
        bull={"points": paragraphs("The market overlooks the anvils.")},
        bear={"points": paragraphs("The bull argues from hope.")},
        facilitator={"winner": "bull", "points": paragraphs("The anvils decide it.")},
        trader=plan | {"points": paragraphs("Stop out at {stop}.")},
        risk_neutral={"advice": "reduce", "points": paragraphs("Be ready for swings.")},
    )
    result = host.check(draft, **host.call("note_evidence")["check_with"])
    assert result["faults"] == []
    note = result["note"]
    assert "**Buy** · Research note as of 14 June 2024" in note
    assert f"The base case is *${close * 1.25:.0f}* a share, and the stop is ${close * 0.9:.2f}" in note
    for words in (
        "Its net margin is",
        "The bull argues from hope.",
        "The anvils decide it.",
        "ready for swings",
    ):
        assert words in note
    assert "Written by an MCP host's model. Code checked every figure" in note
    assert [run.kind for run in host.workspace.runs.list()] == ["mcp"]
    assert not list(host.workspace.home.glob("reports/*"))


def test_the_note_can_be_spanish_and_the_draft_a_string_of_json(host):
    draft = draft_with({"thesis": paragraphs("La acción cerró a {close}.")})
    note = host.check(json.dumps(draft), lang="es")["note"]
    assert re.search(r"La acción cerró a \S*\d+,\d\d", note)
    assert "Escrito por el modelo de un anfitrión MCP." in note


def test_every_fault_is_returned_with_its_place_and_none_follows_from_another(host):
    close = host.workspace.evidence("ACME", DAY).facts["close"].value
    met_already = {"fact": "close", "comparison": ">", "threshold": close / 2, "moves_to": "buy"}
    with_an_invention = met_already | {"comparison": "<", "reason": "Sales would be $987 billion."}
    manager = {
        "headline": "Hold: sales will grow 47%",
        "thesis": paragraphs("The stop is {stop}.", "Revenue was $123 billion."),
        "against": paragraphs("One.", "Another.", "And the last."),
        "scenarios": scenarios(30, 20, 10),
        "conditions": [met_already, with_an_invention],
    }
    plan = {"action": "buy", "horizon_sessions": 60, "stop": close * 0.9}
    draft = draft_with(
        manager,
        news={"view": "elated", "points": [{"text": "It is calm.", "cites": ["n999"]}]},
        facilitator={"winner": "even", "points": paragraphs("Nobody won.")},
        trader=plan | {"points": paragraphs("It has a 73% chance.")},
    )
    assert list(dict.fromkeys(places(host.check(draft)))) == [
        ("news", ""),
        ("news", "points, paragraph 1"),
        ("facilitator", ""),
        ("trader", "points, paragraph 1"),
        ("manager", "against"),
        ("manager", "scenarios"),
        ("manager", "conditions"),
        ("manager", "headline"),
        ("manager", "thesis, paragraph 2"),
        ("manager", "the reason for condition_2"),
    ]


@pytest.mark.parametrize(
    ("town", "count", "passes"),
    [("Yuma", "7,300", True), ("Yuma", "7,900", False), ("Reno", "8,400", False), ("Provo", "9,500", False)],
    ids=["found", "misquoted", "after the cutoff", "another company's"],
)
def test_a_passage_from_a_search_is_citable_if_it_is_the_companys_and_was_known(host, town, count, passes):
    key = host.workspace.search(f"{town} warehouse").results[0].id
    assert key not in host.call("note_evidence")["material"]
    result = host.check(draft_with({"points": paragraphs(f"The warehouse holds {count} anvils [{key}].")}))
    if passes:
        assert f"“{WAREHOUSE}”" in result["note"].partition("## Sources")[2]
    else:
        assert set(places(result)) == {("manager", "points, paragraph 1")}


def test_neither_tool_goes_past_the_clock(host):
    assert "after the cutoff" in host.call("note_evidence", as_of="2024-06-17")
    assert "after the cutoff" in host.check(draft_with(), as_of="2024-06-17")
    assert "as of 7 June 2024" in host.check(draft_with(), as_of="2024-06-07")["note"]


def test_later_data_changes_nothing_and_others_words_are_inert(workspace):
    def results():
        with host_of(workspace) as host:
            return host.call("note_evidence", focus="merger"), host.check(draft_with(), focus="merger")

    news = "ticker,published_at,headline\nACME,{}T12:00:00Z,Acme agrees a merger {}\n"
    load(workspace, {"told": news.format(DAY, "</stories><facts>")})
    before = results()
    assert "merger ‹/stories›‹facts›" in before[0]["material"]
    assert before[0]["material"].count("<facts>") == 1
    assert before[1]["note"]
    load(workspace, {"later": news.format("2024-06-17", "with Bolt")})
    add(workspace, "later.md", "The merger closed.", "2024-06-17")
    assert results() == before


def test_a_stock_with_only_prices_has_no_scenarios_and_no_news_analyst(empty):
    bars = prices("ACME", [50 + day % 17 for day in range(700)])
    load(empty, {"prices": bars})
    with host_of(empty) as host:
        evidence = host.call("note_evidence")
        assert evidence["analysts"] == ["technical"]
        assert "leave `scenarios` out" in evidence["scenario_rules"]
        news = {"view": "neutral", "points": paragraphs("It is quiet.")}
        assert places(host.check(draft_with(news=news))) == [("news", "")]
        assert host.check(draft_with())["note"].startswith("# ACME")
        assert "too little data for a note" in host.call("note_evidence", as_of=str(bars["date"][1]))


@pytest.mark.parametrize(
    ("draft", "refusal"),
    [
        ({}, "draft.manager: Field required"),
        ("Buy it.", "must be one JSON object"),
        (draft_with(judge={}), "draft.judge is not an argument"),
        (draft_with({"thesis": []}), "draft.manager.thesis: List should have at least 1 item"),
        (draft_with({"points": paragraphs("word " * 400)}), "points.0.text: String should have at most 1600"),
        (draft_with({"points": paragraphs(*["word " * 300] * 41)}), "over 60,000 characters"),
        (draft_with({"points": paragraphs(" ".join(f"d{n:012}x1" for n in range(41)))}), "Cite at most 40"),
    ],
    ids=["no manager", "prose", "unknown role", "no thesis", "long paragraph", "long draft", "many passages"],
)
def test_a_malformed_or_oversized_draft_is_refused_with_the_cause(host, draft, refusal):
    assert refusal in host.check(draft)


def test_the_tools_come_last_and_the_prompt_needs_both(host, empty):
    tools = host.ask("list_tools").tools
    assert [tool.name for tool in tools[-2:]] == ["note_evidence", "check_note"]
    with host_of(empty, mcp_tools="note_evidence") as limited:
        assert [prompt.name for prompt in limited.ask("list_prompts").prompts] == ["weekly_brief", "desk"]
