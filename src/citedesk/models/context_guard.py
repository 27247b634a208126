"""This module keeps a server from answering a prompt of which it has dropped a part.

Ollama gives no error when its context overflows. It drops a conversation's oldest messages, then cuts the prompt to
the context or to half of it, and drops more if the reply needs the room.
"""

import asyncio
import copy
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from citedesk.models.capacity import OLLAMA_CONTEXT
from citedesk.models.interface import Model, ModelError, Reply, Request, Streaming
from citedesk.models.ollama import OllamaApi, ServedModel
from citedesk.models.prompt_size import PromptSize
from citedesk.records.runs import Usage
from citedesk.settings.models import ModelOptions

_SHORTEST_REPLY = 16
_FAR_FEWER = 0.6
"""A count below this share of the least that was sent is not down to the tokenizer."""
_USUAL_CHARACTERS_A_TOKEN = 4.5
"""A count with no more characters to a token than this is ordinary, and needs no closer look."""
_SMALLEST_CONTEXT = 1_024
"""A lower count is what a cache left to read, or a placeholder, rather than the size of a context."""
_KEPT_TOKENS = 8
"""A prompt that is cut to half of the context keeps up to this many of its first tokens as well."""
_USUAL_CONTEXTS = [2**power for power in range(9, 21)]


class ContextGuard:
    """This wraps a model. It refuses a prompt that cannot fit, and discards the reply to one that did not."""

    def __init__(self, model: Model, context_window: int | None, api: OllamaApi | None) -> None:
        self.name = model.name
        self.wrapped = model
        self._setting, self._api = context_window, api
        self._streamed: Model | None = None
        self._asking = asyncio.Lock()
        self._answers: list[ServedModel | None] = []
        """This holds the server's one answer, which copies of the guard share."""

    def __getattr__(self, name: str) -> Any:
        """Give the wrapped model's traits as the guard's own."""
        if name == "wrapped":  # a copy is asked for attributes before it has any
            raise AttributeError(name)
        return getattr(self.wrapped, name)

    async def served(self) -> ServedModel | None:
        """Return what Ollama says of the model, or None if the server is another kind. It is asked once."""
        async with self._asking:
            if not self._answers:
                self._answers.append(await self._api.describe() if self._api else None)
        return self._answers[0]

    async def complete(self, request: Request) -> Reply:
        async def send(may_be_discarded: bool) -> Reply:
            # Text that has been streamed cannot be taken back, so a reply that may be discarded comes whole.
            model = self.wrapped if may_be_discarded else self._streamed or self.wrapped
            return await model.complete(request)

        return await self.watch(request, send)

    async def watch(self, request: Request, send: Callable[[bool], Awaitable[Reply]]) -> Reply:
        """Return the reply that `send` gets to this request. It is told whether the reply may be discarded."""
        served, size = await self.served(), PromptSize(request)
        real = served.context if served else None
        is_ollama = served is not None or self.name.startswith("ollama:")
        limit = min(filter(None, (real, self._setting)), default=None)
        if limit is not None and size.least + _SHORTEST_REPLY > limit:
            cause = f"A prompt of {size.least:,} tokens or more was not sent, as the context is {limit:,}."
            if limit != real:
                fix = (
                    f"If {self.name} has more, raise --context-window. {self._fix(size, request, is_ollama)}"
                )
                raise _overflow(f"{cause} {fix}")
            raise _overflow(f"{cause} {self._fix(size, request, is_ollama)}")
        if self._api is None:  # a hosted provider refuses what does not fit
            return await send(False)

        context = real or self._setting
        expected = context or (OLLAMA_CONTEXT if is_ollama else None)
        may_overflow = expected is not None and size.most + request.max_tokens > expected
        reply = await send(may_overflow)
        if sign := _sign_of_overflow(
            size, reply.usage, context, confirmed=real is not None, ollama=is_ollama
        ):
            fix = self._fix(size, request, is_ollama)
            if context is None:
                fix += " If the server has room and only counts too few, say so with --context-window."
            raise _overflow(f"{sign}, so its reply was not used. {fix}", reply.usage)
        return reply

    def streaming(self, on_start: Callable[[], None], on_text: Callable[[str], None]) -> "ContextGuard":
        other = copy.copy(self)
        if isinstance(self.wrapped, Streaming):
            other._streamed = self.wrapped.streaming(on_start, on_text)
        return other

    def cost(self, usage: Usage) -> float | None:
        return self.wrapped.cost(usage)

    async def close(self) -> None:
        await self.wrapped.close()

    def _fix(self, size: PromptSize, request: Request, is_ollama: bool) -> str:
        needed = size.most + request.max_tokens
        enough = next((context for context in _USUAL_CONTEXTS if context >= needed), needed)
        if is_ollama:
            change = f"Start Ollama with OLLAMA_CONTEXT_LENGTH={enough} or more, or raise the model's num_ctx"
        else:
            change = f"Give the server a context of {enough:,} or more (on Ollama, OLLAMA_CONTEXT_LENGTH or num_ctx)"
        return f"{change}, and keep context_window (--context-window) unset or the same."


def guarded(model: Model, options: ModelOptions, environment: Mapping[str, str], *, may_load: bool) -> Model:
    """Return the model behind a guard, if its server might cut a prompt or the user has given its context."""
    api = OllamaApi.beside(model.name, options, environment, may_load=may_load)
    if api is None and options.context_window is None:
        return model
    return ContextGuard(model, options.context_window, api)


async def served_by_ollama(model: Model) -> ServedModel | None:
    """Return what Ollama says of a model, or None if it is not Ollama that serves it."""
    return await model.served() if isinstance(model, ContextGuard) else None


def _sign_of_overflow(
    size: PromptSize, usage: Usage, context: int | None, *, confirmed: bool, ollama: bool
) -> str | None:
    """Say what shows that the model did not see the whole prompt throughout, if anything does.

    The `context` is `confirmed` if the server itself gave it. Some servers leave cached tokens out of their count, so
    a low count means nothing where the prompt is sure to fit.
    """
    read = usage.input_tokens
    if not read:
        return None
    if context is not None and read <= context < read + usage.output_tokens:
        return f"The prompt and its reply overflowed the server's context of {context:,} tokens"
    if not confirmed and any(_is_at(read, usual) for usual in _USUAL_CONTEXTS) and read < size.least:
        return _read_only(read, size)
    if context is None:
        if ollama and size.most > OLLAMA_CONTEXT == read:
            return f"The prompt filled Ollama's default context of {read:,} tokens"
        could_be_cut = read >= _SMALLEST_CONTEXT or (ollama and size.most > OLLAMA_CONTEXT)
        return _read_only(read, size) if could_be_cut and _is_far_fewer(read, size) else None
    if size.most <= context:
        return None
    if _is_far_fewer(read, size):
        return _read_only(read, size)
    if _is_at(read, context // 2):
        return f"The server cut the prompt to half of its context of {context:,} tokens"
    if ollama and read <= context < read + size.longest_earlier_message:
        return f"The server may have dropped earlier messages to fit its context of {context:,} tokens"
    return None


def _is_far_fewer(read: int, size: PromptSize) -> bool:
    return read * _USUAL_CHARACTERS_A_TOKEN < size.characters and read < size.least * _FAR_FEWER


def _read_only(read: int, size: PromptSize) -> str:
    return f"The server read only {read:,} tokens of a prompt of {size.least:,} or more"


def _is_at(read: int, limit: int) -> bool:
    return limit - 1 <= read <= limit + _KEPT_TOKENS


def _overflow(message: str, usage: Usage | None = None) -> ModelError:
    """This ends the run, which can be resumed. Leaving the role out would hide the cause from the user."""
    return ModelError("overflow", message, usage=usage)
