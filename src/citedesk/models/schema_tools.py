"""This module gives tool calling to a model that has none: each step is one JSON object, held to a schema."""

import json
from dataclasses import dataclass, replace

from citedesk.models.interface import Message, Model, Reply, Request, ToolCall, arguments_of
from citedesk.models.schemas import object_of
from citedesk.models.traits import thinking_room
from citedesk.records.runs import Usage

_LONGEST_ANSWER = 1_500


@dataclass
class SchemaTools:
    """This wraps a model, and turns its JSON steps into tool calls and answers."""

    name: str
    model: Model

    @property
    def thinking_room(self) -> int:
        """Return the wrapped model's room to think."""
        return thinking_room(self.model)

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
        """Do nothing, because whoever opened the wrapped model closes it."""


def flatten(request: Request) -> Request:
    """Return the conversation as a single prompt, with a schema that offers each tool or an answer."""
    tools = request.tools
    shared = {name: part for tool in tools for name, part in tool["schema"].get("$defs", {}).items()}
    choices = [
        object_of({"tool": {"type": "string", "enum": [tool["name"]]}, "arguments": tool["schema"]})
        for tool in tools
    ]
    answer = object_of({"answer": {"type": "string", "maxLength": _LONGEST_ANSWER}})
    schema = object_of({"step": {"anyOf": [*choices, answer]}})
    listing = (
        f"- {tool['name']}({', '.join(tool['schema'].get('required', ()))}): {tool['description']}"
        for tool in tools
    )
    forms = (
        'To use a tool, reply {"step": {"tool": NAME, "arguments": {...}}}. '
        'Once its result has what you need, reply {"step": {"answer": TEXT}}.'
    )
    system = "\n".join([request.system, "Tools:", *listing, forms])
    lines = [_as_prose(message) for message in request.messages]
    if request.messages[-1].role == "tool":
        lines.append(_reminder(request))
    if shared:
        schema["$defs"] = shared
    return Request(system, "\n".join(lines), schema, request.max_tokens)


def _reminder(request: Request) -> str:
    """Return a reminder of the question. Without one, a small model repeats whatever it last did."""
    asked = next(message.text for message in reversed(request.messages) if message.role == "user")
    return f'\nThe user asked: {asked}\nIf you have what you need, reply now with {{"step": {{"answer": TEXT}}}}.'


def _as_prose(message: Message) -> str:
    if message.role == "tool":
        return f"Result of {message.calls[0].name}: {message.text}"
    called = "".join(f"You called {call.name} with {json.dumps(call.arguments)}." for call in message.calls)
    return called or f"{'User' if message.role == 'user' else 'You'}: {message.text}"
