"""A real tokenizer counts what the mock model was sent."""

import json
import os

MODEL = os.environ.get("CITEDESK_TEST_MODEL")


def count_tokens(calls):
    """Return how many tokens these calls' prompts and schemas are to the model that `MODEL` names."""
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    return sum(len(tokenizer.encode(call.text + json.dumps(call.schema)).ids) for call in calls)
