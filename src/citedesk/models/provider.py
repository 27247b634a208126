"""This module calls hosted models and Chat Completions servers, through pydantic-ai."""

import asyncio
import copy
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, cast

os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")  # nothing phones home

import genai_prices
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import ModelMessage, ModelResponse, ThinkingPart
from pydantic_ai.settings import ModelSettings

from citedesk.models import messages
from citedesk.models.connecting import connect
from citedesk.models.failures import Feature, explained, refused_features, refuses_streaming
from citedesk.models.habits import Habits, Manner, streaming_habits
from citedesk.models.interface import FailureKind, Finish, ModelError, Reply, Request, failure_kind_of
from citedesk.models.keys import redactor
from citedesk.models.redaction import redacted_reply
from citedesk.models.streaming import show_answer
from citedesk.models.thinking import EXPECTED_THINKING, room_for, without_thinking
from citedesk.models.traits import OWN_SERVERS
from citedesk.records.runs import Usage
from citedesk.settings.models import ModelOptions

_STORING = ("openai", "openai-responses", "azure-responses")
"""These providers keep each request and its reply unless they are told not to."""
_OLLAMA_EFFORTS = {"minimal": "low", "xhigh": "high", "max": "high"}
_CLAUDE_CACHE_WRITE = 1.25
"""Anthropic charges this many times the price of input for writing to its cache."""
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
        self._kind = name.partition(":")[0]
        self._options = options
        self._redact = redactor(environment)
        self._client = connect(name, options, environment)
        self._listeners: tuple[Callable[[], None], Callable[[str], None]] | None = None
        self._streaming = streaming_habits(name, options.base_url)
        self._habits = Habits(name, self._client.profile, options)
        if self._kind in OWN_SERVERS:  # its name says little, and its context is short: wait for a sign
            self._habits.thinks = False

    @property
    def thinks(self) -> bool:
        """Say whether the model is known to think before it answers."""
        return self._habits.thinks

    @property
    def thinking_room(self) -> int:
        """Return the tokens to add to a request's limit. A limit that the user set stands."""
        if not self.thinks or self._options.limits_tokens:
            return 0
        return room_for(self._options.reasoning_effort, own_server=self._kind in OWN_SERVERS)

    @property
    def expected_thinking(self) -> int:
        """Return the tokens that a reply is expected to spend on thinking that was not asked for."""
        return EXPECTED_THINKING if self.thinks and not self._options.reasoning_effort else 0

    async def complete(self, request: Request) -> Reply:
        manner = self._habits.next_manner()
        history, parameters = messages.encoded(request, self.name, manner.schema_mode)
        arguments: dict[str, Any] = {
            "model_settings": self._settings(request),
            "model_request_parameters": parameters,
            "instrument": False,
        }
        sent_schema = request.schema is not None
        try:
            async with asyncio.timeout(self._options.timeout):
                response = await self._request(history, arguments, sent_schema, manner)
        except ModelError:
            raise
        except Exception as error:  # a server can send anything, and the SDKs fail on it in many ways
            raise self._explain(error, sent_schema, manner) from None
        return self._reply(response, request)

    def streaming(self, on_start: Callable[[], None], on_text: Callable[[str], None]) -> "ProviderModel":
        other = copy.copy(self)
        other._listeners = (on_start, on_text)
        return other

    async def _request(
        self, history: list[ModelMessage], arguments: dict[str, Any], sent_schema: bool, sent: Manner
    ) -> ModelResponse:
        if self._listeners is None or not self._streaming.can_stream:
            return await model_request(self._client, history, **arguments)
        on_start, on_text = self._listeners
        on_start()
        may_think_aloud = self._kind in OWN_SERVERS and self._streaming.thinks_aloud is not False
        has_begun = False
        try:
            async with model_request_stream(self._client, history, **arguments) as stream:
                has_begun = True
                await show_answer(stream, self._redact, on_text, may_think_aloud=may_think_aloud)
        except Exception as error:
            failure = self._explain(error, sent_schema, sent)
            if has_begun:
                failure.maybe_billed = True
            self._learn_from_failed_stream(error, failure, has_begun)
            raise failure from None
        self._streaming.has_streamed = True
        return stream.get()

    def _learn_from_failed_stream(self, error: Exception, failure: ModelError, has_begun: bool) -> None:
        """A server that has never given a whole stream, and refuses or garbles one, is asked for whole replies."""
        is_refused = not has_begun and refuses_streaming(getattr(error, "status_code", None), str(error))
        if not self._streaming.has_streamed and (is_refused or failure.kind == "garbled"):
            self._streaming.can_stream = False
            failure.mended = True

    def cost(self, usage: Usage) -> float | None:
        if price := self._options.prices.get(self.name):
            read, written = usage.cache_read_tokens, usage.cache_write_tokens
            usual_write = price.input * (_CLAUDE_CACHE_WRITE if "claude" in self.name else 1)
            return (
                max(usage.input_tokens - read - written, 0) * price.input
                + read * (price.input if price.cache_read is None else price.cache_read)
                + written * (usual_write if price.cache_write is None else price.cache_write)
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
        settings: dict[str, Any] = {
            "max_tokens": request.max_tokens,
            "max_retries": 0,
            "timeout": self._options.timeout,
            "cache": {"messages": bool(request.messages)},
        }
        manner = self._habits.next_manner()
        if manner.temperature is not None:
            settings["temperature"] = manner.temperature
        # pydantic-ai drops `thinking` for a name that it does not know, as Ollama's and Azure's often are.
        if manner.effort and self._kind == "ollama":
            settings["openai_reasoning_effort"] = _OLLAMA_EFFORTS.get(manner.effort, manner.effort)
        elif manner.effort and self._kind == "azure" and not self._client.profile.get("supports_thinking"):
            settings["openai_reasoning_effort"] = manner.effort
        elif manner.effort:
            settings["thinking"] = manner.effort
        if self._kind in _STORING:
            settings["openai_store"] = False
        return cast(ModelSettings, settings)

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
        written = messages.answer_of(response)
        text = without_thinking(written)
        self._learn_from(response, usage, thought_aloud=text != written)
        if calls and request.schema:  # some servers deliver a structured answer this way
            text, calls = response.tool_calls[0].args_as_json_str(), []
        finish = _FINISHES.get(response.finish_reason, "stop")
        wants_thinking_back = self._client.profile.get("openai_chat_send_back_thinking_parts") == "field"
        native = messages.native_form(response) if calls or (request.tools and wants_thinking_back) else None
        return redacted_reply(self._redact, text, usage, finish, calls, native)

    def _learn_from(self, response: ModelResponse, usage: Usage, *, thought_aloud: bool) -> None:
        """A model that no table knows shows that it thinks by spending its limit on something but the answer."""
        habits, text = self._habits, response.text or ""
        if thought_aloud or (text and habits.thinks_aloud is None and response.finish_reason != "length"):
            habits.thinks_aloud = thought_aloud
            self._streaming.thinks_aloud = self._streaming.thinks_aloud or thought_aloud
        if response.finish_reason == "length" and (
            habits.thinks_aloud
            or any(isinstance(part, ThinkingPart) for part in response.parts)
            or 2 * usage.reasoning_tokens > usage.output_tokens
            or not text.lstrip().startswith(("{", "```"))
        ):
            habits.thinks = True

    def _explain(self, error: Exception, sent_schema: bool, sent: Manner | None = None) -> ModelError:
        """A server that refuses a feature of the request is asked again at once without it, at no charge."""
        said = self._redact(str(error) or type(error).__name__)
        status = getattr(error, "status_code", None)
        kind = _failure_kind(error, status)
        failure = explained(self.name, kind, status, said, getattr(error, "retry_after", None))
        if failure.kind not in ("rejected", "server_error"):
            return failure
        features: list[Feature] = (
            ["schema"] if kind == "rejected" and _refuses_schema(error) else refused_features(status, said)
        )
        for feature in features:
            if feature == "schema" and not sent_schema:
                continue
            if self._habits.give_up(feature, sent or self._habits.manner):
                return ModelError("throttled", str(failure), 0, mended=True)
        return failure


def _refuses_schema(error: Exception) -> bool:
    """Say whether a schema was too much for the provider, or for its SDK, which then sent nothing."""
    if isinstance(error, exceptions.ModelSchemaTooComplexError):
        return True
    return type(error) in (ValueError, exceptions.UserError) and "schema" in str(error).lower()


def _failure_kind(error: Exception, status: int | None) -> FailureKind:
    if _refuses_schema(error):
        return "rejected"
    for error_type, kind in _FAILURE_KINDS.items():
        if isinstance(error, error_type):
            return kind
    if isinstance(error, exceptions.ModelConnectionError):
        return "unreachable" if error.phase == "connect" else "timeout"
    if status and status != 200:
        return failure_kind_of(status)
    return "garbled"
