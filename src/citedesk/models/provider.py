"""This module calls hosted models and Chat Completions servers, through pydantic-ai."""

import asyncio
import copy
import inspect
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")  # nothing phones home

import genai_prices
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import (
    ModelMessage,
    ModelResponse,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
)
from pydantic_ai.models import Model as Client
from pydantic_ai.models import infer_model
from pydantic_ai.providers import Provider, infer_provider_class
from pydantic_ai.settings import ModelSettings

from citedesk.errors import CitedeskError, missing_extra
from citedesk.models import messages
from citedesk.models.interface import (
    FailureKind,
    Finish,
    ModelError,
    Reply,
    Request,
    failure_kind_of,
)
from citedesk.models.keys import key_for, key_variables, redactor
from citedesk.models.redaction import RedactedStream, redacted_reply
from citedesk.models.traits import OWN_SERVERS
from citedesk.records.runs import Usage
from citedesk.settings.models import ModelOptions
from citedesk.text.formatting import one_line

_OLLAMA = "http://localhost:11434/v1"
_FINISHES: dict[str | None, Finish] = {"length": "length", "content_filter": "filtered"}
_FAILURE_KINDS: dict[type[Exception], FailureKind] = {
    TimeoutError: "timeout",
    exceptions.ModelTimeoutError: "timeout",
    exceptions.ModelQuotaExceededError: "unusable",
    exceptions.ModelAuthenticationError: "unusable",
    exceptions.ModelNotFoundError: "unusable",
    exceptions.ModelRateLimitError: "throttled",
    exceptions.ModelContextWindowExceededError: "too_long",
    exceptions.ContentFilterError: "rejected",
}


class ProviderModel:
    """This model is reached over HTTP. Keys are struck from all that its server sends."""

    def __init__(self, name: str, options: ModelOptions, environment: Mapping[str, str]) -> None:
        self.name = name
        self.enumerates_ids = name.partition(":")[0] in OWN_SERVERS
        self._options = options
        self._redact = redactor(environment)
        self._client = _connect(name, options.base_url, environment)
        self._listeners: tuple[Callable[[], None], Callable[[str], None]] | None = None
        self._native_schema = bool(self._client.profile.get("supports_json_schema_output"))

    async def complete(self, request: Request) -> Reply:
        native_schema = self._native_schema
        arguments: dict[str, Any] = {
            "model_settings": self._settings(request),
            "model_request_parameters": messages.parameters(request, native_schema=native_schema),
            "instrument": False,
        }
        try:
            async with asyncio.timeout(self._options.timeout):
                response = await self._request(messages.history(request), arguments)
        except Exception as error:  # a server can send anything, and the SDKs fail on it in many ways
            raise self._explain(error, native_schema and request.schema is not None) from None
        return self._reply(response, request)

    def streaming(self, on_start: Callable[[], None], on_text: Callable[[str], None]) -> "ProviderModel":
        other = copy.copy(self)
        other._listeners = (on_start, on_text)
        return other

    async def _request(self, history: list[ModelMessage], arguments: dict[str, Any]) -> ModelResponse:
        if self._listeners is None:
            return await model_request(self._client, history, **arguments)
        on_start, on_text = self._listeners
        on_start()
        shown = RedactedStream(self._redact, on_text)
        async with model_request_stream(self._client, history, **arguments) as stream:
            async for event in stream:
                if isinstance(event, PartStartEvent) and isinstance(event.part, TextPart):
                    shown.feed(event.part.content)
                elif isinstance(event, PartDeltaEvent) and isinstance(event.delta, TextPartDelta):
                    shown.feed(event.delta.content_delta)
            shown.finish()
            return stream.get()

    def cost(self, usage: Usage) -> float | None:
        if price := self._options.prices.get(self.name):
            read, written = usage.cache_read_tokens, usage.cache_write_tokens
            return (
                max(usage.input_tokens - read - written, 0) * price.input
                + read * (price.input if price.cache_read is None else price.cache_read)
                + written * (price.input if price.cache_write is None else price.cache_write)
                + usage.output_tokens * price.output
            ) / 1e6
        if self.name.startswith("compat:"):  # anyone's server can call a model anything
            return None
        tokens = usage.model_dump(
            include={"input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"}
        )
        try:
            priced = genai_prices.calc_price(
                genai_prices.Usage(**tokens), self._client.model_name, provider_id=self._client.system
            )
        except (LookupError, ValueError):
            return None
        return float(priced.total_price)

    @property
    def context_window(self) -> int | None:
        """Return the context in tokens that the bundled tables give. They know nothing of a `compat:` server."""
        return None if self.name.startswith("compat:") else self._client.profile.get("context_window")

    async def close(self) -> None:
        with suppress(AttributeError, TypeError):  # not every SDK's client closes, or closes this way
            await self._client.client.close()  # type: ignore[attr-defined]

    def _settings(self, request: Request) -> ModelSettings:
        # Writing to a cache costs extra, and outside a conversation only the instructions recur.
        settings = ModelSettings(
            max_tokens=request.max_tokens,
            max_retries=0,
            timeout=self._options.timeout,
            cache={"messages": bool(request.messages)},
        )
        if self._options.temperature is not None:
            settings["temperature"] = self._options.temperature
        if self._options.reasoning_effort:
            settings["thinking"] = self._options.reasoning_effort
        return settings

    def _reply(self, response: ModelResponse, request: Request) -> Reply:
        used = response.usage
        usage = Usage(
            calls=1,
            input_tokens=used.input_tokens,
            output_tokens=used.output_tokens,
            reasoning_tokens=used.output_reasoning_tokens or used.details.get("reasoning_tokens", 0),
            cache_read_tokens=used.cache_read_tokens,
            cache_write_tokens=used.cache_write_tokens,
        )
        calls = [(call.tool_call_id, call.tool_name, call.args) for call in response.tool_calls]
        text = response.text or ""
        if calls and request.schema:  # some servers deliver a structured answer this way
            text, calls = response.tool_calls[0].args_as_json_str(), []
        finish = _FINISHES.get(response.finish_reason, "stop")
        native = messages.native_form(response) if calls else None
        return redacted_reply(self._redact, text, usage, finish, calls, native)

    def _explain(self, error: Exception, sent_schema: bool) -> ModelError:
        message = one_line(self._redact(str(error) or type(error).__name__), 400)
        status = getattr(error, "status_code", None)
        kind = _failure_kind(error, status)
        # Servers share no error code for a schema that they cannot take, so their words are all that we have.
        if kind == "rejected" and sent_schema and ("response_format" in message or "schema" in message):
            self._native_schema = False
            kind = "throttled"  # the caller asks again at no charge, and the schema then goes in the prompt
        if status in (401, 403):
            message = (
                f"the key was refused. Check {key_variables(self.name.partition(':')[0])[0]}. ({message})"
            )
        return ModelError(kind, message, getattr(error, "retry_after", None))


def _failure_kind(error: Exception, status: int | None) -> FailureKind:
    for error_type, kind in _FAILURE_KINDS.items():
        if isinstance(error, error_type):
            return kind
    if isinstance(error, exceptions.ModelConnectionError):
        return "unreachable" if error.phase == "connect" else "timeout"
    if status and status != 200:
        return failure_kind_of(status)
    return "garbled"


def _connect(name: str, base_url: str | None, environment: Mapping[str, str]) -> Client:
    kind, _, model = name.partition(":")
    key = key_for(kind, environment)
    if kind == "compat":
        return _compatible(model, base_url, key)

    def provider(provider_name: str) -> Provider[Any]:
        cls = infer_provider_class(provider_name)
        url = base_url or environment.get(f"{kind.partition('-')[0].upper()}_BASE_URL")
        given = {"api_key": key, "base_url": url or (_OLLAMA if kind == "ollama" else None)}
        accepted = inspect.signature(cls).parameters
        if key is None and kind.partition("-")[0] in ("anthropic", "openai"):
            raise exceptions.UserError("no key")
        return cls(**{argument: value for argument, value in given.items() if value and argument in accepted})

    try:
        return infer_model(name, provider)
    except ImportError as error:
        if kind.startswith("google"):
            raise missing_extra(name, "google") from error
        raise CitedeskError("missing_extra", f"{name} needs another package. {error}") from error
    except ValueError as error:
        message = (
            f"{kind!r} is not a provider. Use one such as anthropic, openai, google, ollama, compat or local."
        )
        raise CitedeskError("unknown_model", message) from error
    except exceptions.UserError as error:
        fix = f"Set {key_variables(kind)[0]} in the environment or in .env." if key is None else str(error)
        raise CitedeskError(
            "missing_key" if key is None else "unknown_model", f"Cannot use {name}. {fix}"
        ) from error


def _compatible(model: str, base_url: str | None, key: str | None) -> Client:
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    if base_url is None:
        raise CitedeskError(
            "bad_option", "A compat: model needs its server: add --base-url http://HOST:PORT/v1."
        )
    # Whatever the model is called, assume nothing of OpenAI's about it, and never send it OpenAI's key.
    profile = OpenAIModelProfile(
        supports_json_schema_output=True,
        json_schema_transformer=None,
        supports_thinking=True,
        openai_chat_supports_max_completion_tokens=False,
    )
    return OpenAIChatModel(
        model, provider=OpenAIProvider(base_url=base_url, api_key=key or "none"), profile=profile
    )
