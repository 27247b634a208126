"""What the mock model server is sent, and what a test can have it reply."""

import json
import re
import time
from dataclasses import dataclass, field

_PROMPT_KEYS = ("system", "instructions", "systemInstruction", "messages", "input", "contents")
ROLE_MARKS = {
    **{f"the {name} analyst": name for name in ("fundamental", "technical", "news", "sentiment")},
    **{f"the {name} voice": f"risk_{name}" for name in ("aggressive", "neutral", "conservative")},
    "are the bull": "bull",
    "are the bear": "bear",
    "judge the debate": "facilitator",
    "are the trader": "trader",
    "fund manager": "manager",
    "decide alone": "solo",
}


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    started: float = field(default_factory=time.monotonic)
    ended: float = 0.0
    refusal: str | None = None
    """If the call broke one of the service's rules, this is what it was told."""

    @property
    def model(self):
        """Gemini has the model's name in the path."""
        return self.body.get("model") or self.path.rpartition("/")[2].partition(":")[0]

    @property
    def service(self):
        """The service that the call is meant for, going by its path and its model's name."""
        marks = {
            "/messages": "anthropic",
            "enerateContent": "gemini",
            "/openai/": "azure",
            "/responses": "openai",
        }
        for mark, service in marks.items():
            if mark in self.path:
                return service
        if self.path.startswith("/api/v1/"):
            return "openrouter"
        if "max_completion_tokens" in self.body:
            return "openai"
        return "deepseek" if self.model.startswith("deepseek-") else "own"

    @property
    def limit(self):
        """The most tokens that the reply may have."""
        names = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")
        return next(filter(None, map(self.settings.get, names)), None)

    @property
    def settings(self):
        return self.body.get("generationConfig", self.body)

    @property
    def sent_schema(self):
        """The schema that the service is asked to enforce, if any."""
        return self.settings.get("responseJsonSchema") or next(_found(self.body, "schema"), None)

    @property
    def text(self):
        """Every word of the prompt."""
        return "\n".join(_strings([self.body.get(key) for key in _PROMPT_KEYS]))

    @property
    def schema(self):
        return self.sent_schema or json.loads(re.search(r'\{"type": "object".*\}', self.text)[0])

    @property
    def role(self):
        """A prompt opens with its own role's mark, and the notes that it quotes may hold others."""
        text = self.text
        return min(
            ((text.index(mark), role) for mark, role in ROLE_MARKS.items() if mark in text),
            default=(0, "writer"),
        )[1]

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", ())]

    @property
    def step(self):
        """How many rounds of tool calls the conversation has had."""
        return len(set(re.findall(r"call_(\d+)_", json.dumps(self.body))))

    @property
    def characters(self):
        return len(self.text) + len(json.dumps(self.schema))


@dataclass
class Raw:
    """A reply other than a well-formed answer."""

    text: str = ""
    finish: str = "stop"
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: bytes | None = None
    tools: tuple = ()
    """Calls, as pairs of a name and its arguments."""
    thought: int = 0
    """The tokens that were spent on thinking."""


def _strings(node):
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for child in node:
            yield from _strings(child)
    elif isinstance(node, dict):
        yield from _strings([node.get("content"), node.get("text"), node.get("output"), node.get("parts")])


def _found(node, key):
    if isinstance(node, dict):
        for name, child in node.items():
            yield from [child] if name == key else _found(child, key)
