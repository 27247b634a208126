"""A key is struck from a reply however it is spelt, nested or split."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citedesk.models.keys import redactor
from citedesk.models.redaction import RedactedStream, redacted_reply
from citedesk.records.runs import Usage

KEY = "sk-made/up+0123456789"
REDACT = redactor({"CITEDESK_API_KEY": KEY, "OTHER_KEY": KEY[:12]})
SPELLINGS = [
    KEY,
    KEY.replace("/", "\\/"),
    KEY.replace("+", "\\u002B"),
    "".join(f"\\u{ord(character):04x}" for character in KEY),
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_part_of_a_reply_is_struck(spelling):
    arguments = f'{{"a": [{{"{spelling}": "x {spelling}"}}]}}'
    assert json.loads(arguments) == {"a": [{KEY: f"x {KEY}"}]}
    calls = [(KEY, KEY, arguments), ("2", "news", json.loads(arguments))]
    reply = redacted_reply(REDACT, arguments, Usage(), "stop", calls, json.dumps({"args": arguments}))
    struck = {"a": [{"[redacted]": "x [redacted]"}]}
    assert json.loads(reply.text) == struck
    assert reply.tool_calls[0].id == "[redacted]"
    assert reply.tool_calls[0].name == "[redacted]"
    assert [call.arguments for call in reply.tool_calls] == [struck, struck]
    assert json.loads(json.loads(reply.native)["args"]) == struck


def test_broken_arguments_are_struck_before_they_are_cut_short():
    reply = redacted_reply(REDACT, "", Usage(), "stop", [("1", "news", "x" * 190 + KEY)])
    assert reply.tool_calls[0].arguments == {"invalid JSON": "x" * 190 + "[redacted]"}


@pytest.mark.parametrize("secret", ['pass "wörd" \\ 😀', "two\nlines of it"])
def test_a_secret_that_json_has_to_escape_is_struck_at_any_depth(secret):
    redact = redactor({"PASSWORD": secret})
    assert redact(secret) == "[redacted]"
    assert redact(json.dumps(json.dumps(secret))) == json.dumps(json.dumps("[redacted]"))


@given(st.sampled_from(SPELLINGS), st.lists(st.integers(0, 300), max_size=40))
def test_a_stream_is_struck_wherever_it_is_cut(spelling, cuts):
    text, shown = f"It is {spelling}. Again:{spelling}", []
    stream = RedactedStream(REDACT, shown.append)
    edges = [0, *sorted(cuts), None]
    for start, end in pairwise(edges):
        stream.feed(text[start:end])
    assert "".join(shown).startswith("It is [redacted]. ")  # the text is not all held back to the end
    stream.finish()
    assert "".join(shown) == "It is [redacted]. Again:[redacted]"
