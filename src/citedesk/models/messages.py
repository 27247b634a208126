"""This module puts our requests in pydantic-ai's terms."""

import json
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    ModelResponsePart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from citedesk.models.habits import SchemaMode
from citedesk.models.interface import Message, Request

_SCHEMA_IN_WORDS = "Answer with one JSON object that fits this schema, and with nothing else:"
_LIMITS = ("minLength", "maxLength", "minItems", "maxItems", "minimum", "maximum")


def encoded(
    request: Request, model: str, mode: SchemaMode
) -> tuple[list[ModelMessage], ModelRequestParameters]:
    """Return the request's messages and parameters, as the named model's server wants them."""
    if request.schema is not None and mode == "prompt":
        system = f"{request.system}\n\n{_SCHEMA_IN_WORDS}\n{json.dumps(request.schema)}"
        request = replace(request, system=system, schema=None)
    elif request.schema is not None and mode == "native" and model.startswith("openrouter:anthropic/"):
        request = replace(request, schema=_limits_described(request.schema))
    converted = history(request)
    if model.startswith("deepseek:"):
        converted = [_with_thinking(message) for message in converted]
    # These enforce a schema only if it is marked strict. Elsewhere pydantic-ai marks it where that is needed.
    strict = mode == "native" and model.startswith(("azure", "openrouter:", "compat:"))
    return converted, parameters(request, native_schema=mode == "native", strict=strict or None)


def history(request: Request) -> list[ModelMessage]:
    """Return the request's messages, with neighbouring user and tool messages joined into one."""
    converted: list[ModelMessage] = []
    for message in request.messages or [Message("user", request.prompt)]:
        if message.role == "assistant":
            converted.append(_response(message))
            continue
        call = message.calls[0] if message.calls else None
        part = ToolReturnPart(call.name, message.text, call.id) if call else UserPromptPart(message.text)
        previous = converted.pop() if converted and isinstance(converted[-1], ModelRequest) else None
        parts = [*previous.parts, part] if isinstance(previous, ModelRequest) else [part]
        converted.append(ModelRequest(parts, instructions=request.system or None))
    return converted


def parameters(
    request: Request, *, native_schema: bool, strict: bool | None = None
) -> ModelRequestParameters:
    """Return the request's answer schema or its tools. Without `native_schema`, the schema goes in the prompt."""
    if request.schema is not None:
        output = OutputObjectDefinition(request.schema, name="answer", strict=strict)
        return ModelRequestParameters(
            output_mode="native" if native_schema else "prompted", output_object=output
        )
    return ModelRequestParameters(
        function_tools=[
            ToolDefinition(
                name=t["name"], description=t["description"], parameters_json_schema=t["schema"], strict=False
            )
            for t in request.tools
        ]
    )


def is_commentary(part: TextPart) -> bool:
    """Say whether the text is a remark on the way to the answer, as OpenAI's models can send."""
    return (part.provider_details or {}).get("phase") == "commentary"


def answer_of(response: ModelResponse) -> str:
    """Return the response's text without its commentary, unless there is nothing else."""
    parts = [part for part in response.parts if not (isinstance(part, TextPart) and is_commentary(part))]
    return replace(response, parts=parts).text or response.text or ""


def native_form(response: ModelResponse) -> str | None:
    """Return the response as JSON if it has to go back as it came, as signed thinking does."""
    plain = all(
        isinstance(part, TextPart | ToolCallPart) and not part.provider_details for part in response.parts
    )
    return None if plain else ModelMessagesTypeAdapter.dump_json([response]).decode()


def _response(message: Message) -> ModelMessage:
    if message.native:
        native = ModelMessagesTypeAdapter.validate_json(message.native)[0]
        if message.calls or not isinstance(native, ModelResponse):
            return native
        # An answer goes back as it was shown, with its figures filled in, after the thinking that led to it.
        thinking = [part for part in native.parts if isinstance(part, ThinkingPart)]
        return replace(native, parts=[*thinking, TextPart(message.text)])
    parts: list[ModelResponsePart] = [TextPart(message.text)] if message.text else []
    return ModelResponse(
        [*parts, *(ToolCallPart(call.name, call.arguments, call.id) for call in message.calls)]
    )


def _with_thinking(message: ModelMessage) -> ModelMessage:
    """DeepSeek wants the field for thinking on every answer, even one that it did not write."""
    if isinstance(message, ModelRequest) or any(isinstance(part, ThinkingPart) for part in message.parts):
        return message
    blank = ThinkingPart(" ", id="reasoning_content", provider_name="deepseek")
    return replace(message, parts=[blank, *message.parts], provider_name="deepseek")


def _limits_described(node: Any) -> Any:
    """Return a schema with its limits moved into descriptions. Claude refuses them, and OpenRouter passes them on."""
    if isinstance(node, list):
        return [_limits_described(child) for child in node]
    if not isinstance(node, dict):
        return node
    limits = {key: node[key] for key in _LIMITS if isinstance(node.get(key), int | float)}
    kept = {key: _limits_described(child) for key, child in node.items() if key not in limits}
    if limits:
        kept["description"] = f"{node.get('description', '')} {json.dumps(limits)}".strip()
    return kept
