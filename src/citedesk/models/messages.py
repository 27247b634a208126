"""This module puts our requests in pydantic-ai's terms."""

from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    ModelResponsePart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from citedesk.models.interface import Message, Request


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


def parameters(request: Request, *, native_schema: bool) -> ModelRequestParameters:
    """Return the request's answer schema or its tools. Without `native_schema`, the schema goes in the prompt."""
    if request.schema is not None:
        output = OutputObjectDefinition(request.schema, name="answer")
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


def native_form(response: ModelResponse) -> str | None:
    """Return the response as JSON if it has to go back as it came, as signed thinking does."""
    plain = all(
        isinstance(part, TextPart | ToolCallPart) and not part.provider_details for part in response.parts
    )
    return None if plain else ModelMessagesTypeAdapter.dump_json([response]).decode()


def _response(message: Message) -> ModelMessage:
    if message.native:
        return ModelMessagesTypeAdapter.validate_json(message.native)[0]
    parts: list[ModelResponsePart] = [TextPart(message.text)] if message.text else []
    return ModelResponse(
        [*parts, *(ToolCallPart(call.name, call.arguments, call.id) for call in message.calls)]
    )
