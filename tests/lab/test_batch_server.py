"""The mock of the batch APIs refuses what the services refuse, as their own SDKs see it."""

import json

import anthropic
import openai
import pytest

from tests.support.batch_server import BatchServer
from tests.support.model_server import Raw

MESSAGE = {"model": "claude-haiku-4-5", "max_tokens": 9, "messages": [{"role": "user", "content": "Well?"}]}


@pytest.fixture
def server():
    with BatchServer() as running:
        running.behave = lambda call: Raw("Fine.")
        yield running


def to_claude(server, ids):
    batches = anthropic.Anthropic(api_key="k", base_url=server.url, max_retries=0).messages.batches
    return batches, batches.create(requests=[{"custom_id": name, "params": MESSAGE} for name in ids])


@pytest.mark.parametrize("ids", [["a:b"], [""], ["x" * 65], ["a", "a"], []])
def test_anthropic_refuses_bad_ids(server, ids):
    with pytest.raises(anthropic.BadRequestError):
        to_claude(server, ids)


@pytest.mark.parametrize(("limits", "status"), [((1, 10**6), 400), ((9, 100), 413)])
def test_anthropic_refuses_too_much(server, limits, status):
    server.limits["anthropic"] = limits
    with pytest.raises(anthropic.APIStatusError) as refusal:
        to_claude(server, "ab")
    assert refusal.value.status_code == status


def test_results_come_out_of_order_and_what_expired_is_not_billed(server):
    server.ending = lambda job: ("expired", 2)
    batches, batch = to_claude(server, "abc")
    results = [(line.custom_id, line.result.type) for line in batches.results(batch.id)]
    assert results == [("c", "expired"), ("b", "succeeded"), ("a", "succeeded")]
    assert server.billed() == ["b", "a"]


@pytest.mark.parametrize(
    ("second", "code"),
    [
        ({"custom_id": "a"}, "duplicate_custom_id"),
        ({"body": {"model": "gpt-5.5"}}, "mismatched_model"),
        ({"url": "/v1/embeddings"}, "invalid_url"),
    ],
)
def test_openai_takes_a_bad_file_and_then_fails_the_batch(server, second, code):
    line = {"custom_id": "a", "method": "POST", "url": "/v1/responses", "body": {"model": "gpt-5.4"}}
    content = f"{json.dumps(line)}\n{json.dumps(line | {'custom_id': 'b'} | second)}".encode()
    client = openai.OpenAI(api_key="k", base_url=f"{server.url}/v1")
    file = client.files.create(file=("lines.jsonl", content), purpose="batch")
    batch = client.batches.create(input_file_id=file.id, endpoint="/v1/responses", completion_window="24h")
    assert client.batches.retrieve(batch.id).errors.data[0].code == code
