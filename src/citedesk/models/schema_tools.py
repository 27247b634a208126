"""Tool calling for a model that has none: each step is one JSON object, held to a schema."""

import json
from dataclasses import dataclass, replace
from typing import Any

from citedesk.models.interface import Message, Model, Reply, Request, ToolCall, arguments_of
from citedesk.records.runs import Usage

_LONGEST_ANSWER = 1_500


@dataclass
class SchemaTools:
    name: str
    model: Model

    async def complete(self, request: Request) -> Reply:
        reply = await self.model.complete(flatten(request))
        try:
            step = json.loads(reply.text.strip().removeprefix("```json").strip("`"), strict=False)
            step = step.get("step", step)
            if "answer" in step:
                return replace(reply, text=str(step["answer"]))
            call = ToolCall(
                f"call_{len(request.messages)}", str(step["tool"]), arguments_of(step.get("arguments"))
            )
        except (ValueError, LookupError, AttributeError, TypeError, RecursionError):
            return reply  # prose, from a server that ignores schemas
        return replace(reply, text="", tool_calls=(call,))

    def cost(self, usage: Usage) -> float | None:
        return self.model.cost(usage)

    async def close(self) -> None:
        """The model is its opener's to close."""


def flatten(request: Request) -> Request:
    tools, answered = request.tools, request.messages[-1].role == "tool"
    shared = {name: part for tool in tools for name, part in tool["schema"].get("$defs", {}).items()}
    choices = [
        _object(tool={"type": "string", "enum": [tool["name"]]}, arguments=tool["schema"]) for tool in tools
    ]
    schema = _object(
        step={"anyOf": [*choices, _object(answer={"type": "string", "maxLength": _LONGEST_ANSWER})]}
    )
    listing = (
        f"- {tool['name']}({', '.join(tool['schema'].get('required', ()))}): {tool['description']}"
        for tool in tools
    )
    forms = (
        'To use a tool, reply {"step": {"tool": NAME, "arguments": {...}}}. '
        'Once its result has what you need, reply {"step": {"answer": TEXT}}.'
    )
    system = "\n".join([request.system, "Tools:", *listing, forms])
    prompt = "\n".join([*map(_line, request.messages), *[_cue(request)] * answered])
    return Request(system, prompt, schema | ({"$defs": shared} if shared else {}), request.max_tokens)


def _cue(request: Request) -> str:
    """Without one, a small model repeats whatever it last did."""
    asked = next(message.text for message in reversed(request.messages) if message.role == "user")
    return f'\nThe user asked: {asked}\nIf you have what you need, reply now with {{"step": {{"answer": TEXT}}}}.'


def _line(message: Message) -> str:
    if message.role == "tool":
        return f"Result of {message.calls[0].name}: {message.text}"
    called = "".join(f"You called {call.name} with {json.dumps(call.arguments)}." for call in message.calls)
    return called or f"{'User' if message.role == 'user' else 'You'}: {message.text}"


def _object(**fields: Any) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
