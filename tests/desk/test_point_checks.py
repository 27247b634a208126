"""A run reads each source once, tells the checker whose evidence it is, and cites a fact that a point forgot."""

from collections import Counter

import pytest

from citedesk.checker import Checker, Item
from citedesk.desk.companies import other_names, own_names
from tests.support.markets import DAY
from tests.support.model_server import answer


@pytest.fixture
def evidence(workspace):
    return workspace.evidence("ACME", DAY)


def with_stories(evidence, *headlines, **changes):
    news = [evidence.news[0].model_copy(update={"headline": text, "lead": ""}) for text in headlines]
    return evidence.model_copy(update={"news": news, **changes})


def test_a_source_is_read_once_for_all_of_a_runs_drafts(workspace, server, monkeypatch):
    made, checkers = Counter(), []
    of, build = Item.of, Checker.__init__
    monkeypatch.setattr(Item, "of", lambda source: made.update([source]) or of(source))
    monkeypatch.setattr(Checker, "__init__", lambda *a, **k: checkers.append(k) or build(*a, **k))
    server.behave = lambda call: None if "rejected" in call.text else answer(call, "It made $777 billion.")
    result = workspace.analyze("ACME", DAY, repeat=2, min_agreement=0, **server.options)
    assert result.usage.calls == 2 * 2 * 12
    assert result.evidence.news[0] in made
    assert set(made.values()) == {1}
    assert len(checkers) <= 12
    assert all(keywords["about"].startswith("ACME Acme Industries") for keywords in checkers)


def test_a_name_is_learnt_from_the_stories_and_other_companies_are_known(evidence):
    headlines = [
        "Shares of Apex Mining (ACME) rise on a deal with Zeta Labs (NYSE:ZETA)",
        "Its free cash flow (FCF) trails Bolt Industries (BOLT)",
    ]
    nameless = with_stories(evidence, *headlines, name=None)
    assert "Apex Mining" in own_names(nameless)
    others = other_names(nameless)
    assert {"ZETA Zeta Labs", "BOLT Bolt Industries"} <= set(others)
    assert not any(name.startswith(("FCF", "ACME", "Peers")) for name in others)


def test_a_right_figure_gets_the_citation_that_it_lacks(workspace, server, evidence):
    text = f"The stock closed at ${evidence.facts['close'].value:.2f}, and RSI is {{rsi_14}}."
    server.behave = lambda call: answer(call, text, ["sma_50"]) if call.role == "technical" else None
    result = workspace.analyze("ACME", DAY, **server.options)
    (note,) = (note for note in result.notes if note.role == "technical")
    assert note.drafts == 1
    assert note.points[0].cites == ["sma_50", "close", "rsi_14"]
    assert workspace.runs.verify("last").ok


def test_a_fact_that_the_role_was_not_shown_is_not_cited_for_it(workspace, server, evidence):
    text = f"Revenue was ${evidence.facts['revenue'].value / 1e6:.2f} million."
    server.behave = lambda call: answer(call, text, ["rsi_14"]) if call.role == "technical" else None
    result = workspace.analyze("ACME", DAY, **server.options)
    assert [gap.topic for gap in result.gaps if gap.code == "role_rejected"] == ["technical"]


def test_writers_are_told_of_formulas_and_their_schema_allows_one(workspace, server):
    workspace.brief("ACME", DAY, **server.options)
    (call,) = server.calls
    assert "{= target / close - 1}" in call.text
    assert call.schema["properties"]["points"]["items"]["properties"]["text"] == {
        "type": "string",
        "maxLength": 200,
    }
