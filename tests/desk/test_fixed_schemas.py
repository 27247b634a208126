"""A hosted model gets one schema for each form of answer, whatever the stock, the round, the pack or the draft."""

import json

import jsonschema
import pytest

from citedesk.desk.fixed_form import pack_schema_of, schema_of
from citedesk.desk.long_roles import LONG_ROLES
from citedesk.desk.packing import split_reply
from citedesk.desk.roles import REFLECTOR, ROLES, SOLO, WRITER
from tests.lab.helpers import ONE_PACK
from tests.support.markets import DAY
from tests.support.model_server import answer, varied

_EVERY_ROLE = [*ROLES.values(), *LONG_ROLES.values(), SOLO, WRITER, REFLECTOR]
_TAKEN_BY_ALL = set("type properties required additionalProperties items enum anyOf $defs $ref".split())


@pytest.fixture
def hosted(server, monkeypatch):
    """Return the mock's options, with its model asked as a hosted one is."""
    monkeypatch.setattr("citedesk.desk.writers.enumerates_ids", lambda model: False)
    monkeypatch.setattr("citedesk.runtime.run.enumerates_ids", lambda model: False)
    server.behave = _valid
    return server.options


def _valid(call):
    jsonschema.Draft202012Validator(call.schema).validate(reply := varied(call))
    return reply


def _schemas(calls):
    return {json.dumps(call.schema) for call in calls}


def _nodes(schema):
    yield schema
    named = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for child in (*named, *schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        yield from _nodes(child)


def test_every_schema_is_within_the_providers_strict_modes():
    for schema in (write(role) for role in _EVERY_ROLE for write in (schema_of, pack_schema_of)):
        nodes = list(_nodes(schema))
        assert {keyword for node in nodes for keyword in node} <= _TAKEN_BY_ALL
        assert len(set(map(id, nodes))) == len(nodes)  # an SDK rewrites each in place
        assert sum("anyOf" in node for node in nodes) <= 16
        for node in (node for node in nodes if node.get("type") == "object"):
            assert node["required"] == list(node["properties"])
            assert node["additionalProperties"] is False


@pytest.mark.parametrize("depth", ["quick", "full"])
def test_more_stocks_rounds_and_redrafts_need_no_more_schemas(workspace, server, hosted, depth):
    first = workspace.analyze("ACME", DAY, depth=depth, **hosted)
    assert (first.outcome, len(server.calls)) == ("published", 12)
    assert len(schemas := _schemas(server.calls)) == 6
    assert workspace.runs.replay(first.run_id).changed_prompts == []

    def invents_first(call):
        return _valid(call) if "was rejected" in call.text else answer(call, "It is so.", ["n404"])

    server.calls.clear()
    server.behave = invents_first
    second = workspace.analyze("BOLT", DAY, depth=depth, rounds=2, risk_rounds=2, **hosted)
    assert second.outcome == "published"
    assert {note.drafts for note in second.notes} == {2}
    assert _schemas(server.calls) == schemas


def test_the_prompt_names_what_the_schema_does_not(workspace, server, hosted):
    result = workspace.analyze("ACME", DAY, depth="full", rounds=2, **hosted)
    opening, reply = server.of("bull")
    assert opening.text.endswith("`answers` is null.")
    assert reply.text.endswith("`answers` is one of: bear_1.")
    assert opening.text.partition("</facts>")[0] == reply.text.partition("</facts>")[0]
    watchable = server.of("manager")[0].text.partition("`fact` is one of: ")[2].partition(".")[0].split(", ")
    assert {condition.fact for condition in result.notes[-1].conditions} == {"close", "return_5d"}
    assert {"close", "return_5d"} <= set(watchable)


def test_packs_of_any_size_share_their_schemas(workspace, server, hosted):
    workspace.backtest(**ONE_PACK | hosted | {"universe": "ACME,BOLT,CRUX"})
    schemas = _schemas(server.calls)
    assert len(schemas) == 7
    server.calls.clear()
    assert (
        workspace.backtest(**ONE_PACK | hosted | {"universe": "ACME,BOLT", "pack": 2}).model.rows[0].abandoned
        == 0
    )
    assert _schemas(server.calls) == schemas


def test_a_stock_that_a_pack_leaves_out_or_answers_twice_has_no_draft():
    listed = [{"label": label, "answer": n} for n, label in enumerate(["s3", "s1", "<s4>", "s1"])]
    replies = split_reply(json.dumps({"stocks": [*listed, "s2"]}), 4)
    assert [reply.text for reply in replies] == ["null", "null", "0", "2"]


def test_the_verifier_has_one_schema(workspace, server, hosted):
    result = workspace.analyze("ACME", DAY, verifier="compat:mock", **hosted)
    reviews = [call for call in server.calls if "opinions" in call.schema["properties"]]
    assert result.outcome == "published"
    assert len({call.text for call in reviews}) > 1
    assert len(_schemas(reviews)) == 1


def test_replies_to_enumerated_schemas_are_not_paid_for_again(workspace, server, request, monkeypatch):
    server.behave = varied
    with monkeypatch.context() as earlier:
        earlier.setattr("citedesk.flows.backtest.flow.DESK_VERSION", "0.4.0")
        earlier.setattr("citedesk.flows.backtest.real_model.DESK_VERSION", "0.4.0")
        paid = workspace.backtest(**ONE_PACK | server.options)
    server.calls.clear()
    settings = ONE_PACK | request.getfixturevalue("hosted")
    assert workspace.quote(**settings).cached == 0
    assert workspace.backtest(**settings).model.strategies == paid.model.strategies
    assert server.calls == []
