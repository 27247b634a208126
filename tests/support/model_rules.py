"""The rules that the model services hold a request to. All are on unless a test changes them.

A test picks a service by the model's name and the path: see `Call.service`. On an own server, a model with
`thinks-aloud` in its name ends its thinking with a lone tag, and one with `no-format` takes no `response_format`.
"""

import json
import re
import threading
import time
from dataclasses import replace

from tests.support.model_calls import Raw

THOUGHT_ALOUD = "Let me think. Perhaps {a guess} of 999 would do. No, it would not.\n</think>\n\n"
_THINKERS = re.compile(r"claude-[a-z]+-5|gpt-5\.[5-9]|gemini-(2\.5|3)|deepseek-(v4|flash|reasoner)|thinks")
_NO_TEMPERATURE = re.compile(r"claude-[a-z]+-5|gpt-5\.[5-9]")
_KNOWN = {
    "anthropic": r"claude-(haiku|sonnet|opus|fable)-\d[-\d]*",
    "deepseek": r"deepseek-(chat|reasoner|flash|v4-pro|v4-flash)",
    "gemini": r"gemini-[\d.]+-(pro|flash)[-\w]*",
    "openai": r"gpt-\d[-.\w]*",
    "openrouter": r"anthropic/claude-(haiku|sonnet|opus)-[\d.]+|openai/gpt-\d[-.\w]*|google/gemini-[-.\w]+",
}
_NOT_FOR_CLAUDE = {
    "minimum",
    "maximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "maxItems",
    "uniqueItems",
    "oneOf",
}
_MOST_OPTIONAL, _MOST_UNIONS = 24, 16
_CHARACTERS_PER_TOKEN, _SHORTEST_CACHED = 4, 1_024


class Rules:
    def __init__(self):
        self.schemas_a_minute = 20
        self.minute = 60.0
        self.compiled = {}
        """This has the time at which Anthropic compiled each schema."""
        self.thinking_tokens = 2_500
        self.forbidden_models = {"gpt-5.5-pro"}
        self.most_gemini_depth = 12
        """Gemini's limit on a schema is unpublished. Here it is on how deeply the schema is nested."""
        self.stored = []
        """These are the calls that OpenAI would have kept."""
        self._prefixes = set()
        self._lock = threading.Lock()

    def refusal(self, call):
        """Return the reply to a call that breaks a rule, or None."""
        if refusal := self._unusable_model(call):
            return refusal
        checks = (
            _temperature,
            _format,
            _lost_thinking,
            _strict_schema,
            self._gemini_schema,
            self._claude_schema,
        )
        return next((Raw(fault, status=400) for check in checks if (fault := check(call))), None)

    def as_given(self, call, reply):
        """Return a reply as the call's model would give it: after its thinking, and within its limit."""
        if reply.status != 200 or reply.body:
            return reply
        if "/responses" in call.path and call.body.get("store") is not False:
            self.stored.append(call)
        if call.service in ("azure", "openrouter") and call.sent_schema and not _is_strict(call):
            reply = replace(reply, text="Here is my view, in prose.")
        if not _THINKERS.search(call.model) or call.body.get("thinking") == {"type": "disabled"}:
            return reply
        aloud = THOUGHT_ALOUD if "thinks-aloud" in call.model else ""
        if call.limit and self.thinking_tokens + len(reply.text) / _CHARACTERS_PER_TOKEN > call.limit:
            return Raw(aloud.partition("\n")[0], "length", thought=call.limit)
        return replace(reply, text=aloud + reply.text, thought=self.thinking_tokens)

    def cached(self, call):
        """Return Anthropic's counts for instructions that are long enough to cache. A new schema voids the cache."""
        system = call.body.get("system") or []
        if isinstance(system, str):
            system = [{"text": system}]
        tokens = sum(len(block["text"]) for block in system) // _CHARACTERS_PER_TOKEN
        if tokens < _SHORTEST_CACHED or call.tools:
            return {}
        if not any("cache_control" in block for block in system):
            return {"input_tokens": 800 + tokens, "cache_read_input_tokens": 0}
        prefix = json.dumps([call.model, system, call.sent_schema])
        with self._lock:
            read = tokens if prefix in self._prefixes else 0
            self._prefixes.add(prefix)
        return {"cache_read_input_tokens": read, "cache_creation_input_tokens": tokens - read}

    def _unusable_model(self, call):
        if call.service == "openai" and call.model in self.forbidden_models:
            return Raw(f"Project `proj_1` does not have access to model `{call.model}`", status=403)
        if re.fullmatch(_KNOWN.get(call.service, ".*"), call.model):
            return None
        if call.service == "openrouter":
            return Raw(f"{call.model} is not a valid model ID", status=400)
        if call.service == "deepseek":
            return Raw("Model Not Exist", status=400)
        return Raw(f"model: {call.model}", status=404)

    def _gemini_schema(self, call):
        if call.service == "gemini" and _depth(call.sent_schema) > self.most_gemini_depth:
            return "Request contains an invalid argument."
        return None

    def _claude_schema(self, call):
        is_claude = call.service == "anthropic" or (call.service == "openrouter" and "claude" in call.model)
        if not is_claude or not call.sent_schema:
            return None
        if fault := _beyond_claude(call.sent_schema):
            return fault
        schema, now = json.dumps(call.sent_schema, sort_keys=True), time.monotonic()
        with self._lock:
            recent = sum(now - then < self.minute for then in self.compiled.values())
            if schema not in self.compiled and recent >= self.schemas_a_minute:
                return "Grammar compilation rate limit exceeded. Please try again later."
            self.compiled.setdefault(schema, now)
        return None


def _temperature(call):
    if call.service != "own" and "temperature" in call.body and _NO_TEMPERATURE.search(call.model):
        return "Unsupported parameter: 'temperature' is not supported with this model."
    return None


def _format(call):
    asked = call.body.get("response_format") or {}
    if asked and "no-format" in call.model:
        return "Unrecognized request argument supplied: response_format"
    if call.service == "deepseek" and asked.get("type") == "json_schema":
        return "This response_format type is unavailable now"
    if asked.get("json_schema", {}).get("strict", False) is None:
        return "response_format.json_schema.strict: Input should be a valid boolean"
    return None


def _lost_thinking(call):
    if call.service == "deepseek" and call.tools and _THINKERS.search(call.model):
        answers = [message for message in call.body["messages"] if message["role"] == "assistant"]
        if any("reasoning_content" not in message for message in answers):
            return "The `reasoning_content` in the thinking mode must be passed back to the API."
    return None


def _is_strict(call):
    chat = call.body.get("response_format", {}).get("json_schema")
    return bool((chat or call.body.get("text", {}).get("format", {})).get("strict"))


def _strict_schema(call):
    if call.service not in ("openai", "azure") or not _is_strict(call):
        return None
    for node in _nodes(call.sent_schema):
        if node.get("type") == "object" and node.get("additionalProperties") is not False:
            return "Invalid schema for response_format: 'additionalProperties' is required to be false."
        if set(node.get("properties", ())) != set(node.get("required", ())):
            return "Invalid schema for response_format: 'required' must include every key in properties."
        if call.service == "azure" and "maxLength" in node:
            return "Invalid schema for response_format: 'maxLength' is not permitted."
    return None


def _beyond_claude(schema):
    optional = unions = 0
    for node in _nodes(schema):
        if keywords := node.keys() & _NOT_FOR_CLAUDE or (
            {"minItems"} if node.get("minItems", 0) > 1 else None
        ):
            return f"output_config.format.schema: property '{min(keywords)}' is not supported"
        if node.get("type") == "object" and node.get("additionalProperties") is not False:
            return "output_config.format.schema: 'additionalProperties' must be explicitly set to false"
        fields = node.get("properties", {})
        optional += len(fields.keys() - set(node.get("required", ())))
        unions += sum("anyOf" in field or isinstance(field.get("type"), list) for field in fields.values())
    if optional > _MOST_OPTIONAL:
        return f"Schemas contains too many optional parameters ({optional})."
    return (
        f"Schemas contains too many parameters with union types ({unions})."
        if unions > _MOST_UNIONS
        else None
    )


def _children(node):
    items = [node["items"]] if "items" in node else []
    return [
        *node.get("properties", {}).values(),
        *node.get("$defs", {}).values(),
        *node.get("anyOf", ()),
        *items,
    ]


def _nodes(schema):
    yield schema
    for child in _children(schema):
        yield from _nodes(child)


def _depth(schema):
    return 1 + max(map(_depth, _children(schema)), default=0) if schema else 0
