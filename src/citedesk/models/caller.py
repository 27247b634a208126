"""Every model call takes this one path: recall, reserve, send, settle, and back off if need be."""

import asyncio
import json
import random
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any, cast

from citedesk.journal import Journal
from citedesk.journal.database import digest
from citedesk.journal.spending import Reservation
from citedesk.models.interface import Finish, Model, ModelError, Reply, Request
from citedesk.models.traits import thinking_room, token_limit
from citedesk.records.journal import CallStatus
from citedesk.records.runs import Usage
from citedesk.settings.models import ModelOptions
from citedesk.stops import RunStopped, model_stop

OnReply = Callable[[Reply], None]
FIRST_WAIT, LONGEST_WAIT = 0.5, 60.0
_FRAMING_TOKENS = 1_000
"""This allows for what a provider wraps around a prompt."""
_ROOM_STEP = 1_000
"""Under a tight cap, a model's room to think is cut by this many tokens at a time."""


class Caller:
    """All the runs of one command share a caller, and so its caps and its limit on calls at once."""

    def __init__(
        self, journal: Journal, options: ModelOptions, before_call: Callable[[], None] | None = None
    ) -> None:
        """`before_call` can keep a call from being sent, by raising `RunStopped`."""
        self._before_call = before_call
        self._spending, self._together = journal.spending, journal.together
        self._sampling = (options.temperature, options.reasoning_effort)
        self._retries = options.retries
        self._caps = options.caps
        self._slots = asyncio.Semaphore(options.concurrency)
        self._in_flight: set[asyncio.Event] = set()

    async def ask(
        self,
        model: Model,
        request: Request,
        run_id: str,
        step: str,
        *,
        reuse: bool = False,
        on_reply: OnReply | None = None,
    ) -> Reply:
        """Return the model's reply, or raise `RunStopped` at a cap or once retrying is spent or pointless.

        A run never repeats a request of its own. With `reuse`, it does not repeat another run's either.
        A reply that was cut off with less room to think than the model should have is asked for once more.
        What `on_reply` writes to the journal about a fresh reply is kept or lost with the reply itself.
        """
        key, within = self._key(model, request, step), None if reuse else run_id
        reply = self._stored(key, within) or await self._ask_afresh(
            model, request, run_id, step, key, on_reply
        )
        if reply.finish != "length":
            return reply
        key = _roomier(key)
        if roomier := self._stored(key, within):
            return roomier
        # Servers count a little differently, so a reply that came near its whole limit is taken to have had it.
        if (
            0.9 * request.max_tokens
            <= reply.usage.output_tokens
            < 0.9 * token_limit(model, request.max_tokens)
        ):
            return await self._ask_afresh(model, request, run_id, step, key, on_reply, thinking_room(model))
        return reply

    def recall(
        self, model: Model, request: Request, run_id: str, step: str, *, reuse: bool = False
    ) -> Reply | None:
        """Return the earlier reply to a request, if there is one. Nothing is sent."""
        key, within = self._key(model, request, step), None if reuse else run_id
        reply = self._stored(key, within)
        if reply and reply.finish == "length":
            return self._stored(_roomier(key), within) or reply
        return reply

    def _key(self, model: Model, request: Request, step: str) -> str:
        """The room to think is no part of the key, so a reply is found again whatever room it had."""
        return digest([step, model.name, *self._sampling, asdict(request)])

    def _stored(self, key: str, run_id: str | None) -> Reply | None:
        earlier = self._spending.answer(key, run_id)
        return Reply(earlier.reply or "", earlier.usage, cast(Finish, earlier.finish)) if earlier else None

    async def _ask_afresh(
        self,
        model: Model,
        request: Request,
        run_id: str,
        step: str,
        key: str,
        on_reply: OnReply | None,
        least_room: int = 0,
    ) -> Reply:
        asked, attempt = asdict(request), 0
        while True:
            try:
                async with self._slots:
                    reservation, limit = await self._reserve(model, asked, run_id, step, key, least_room)
                    return await self._send(model, replace(request, max_tokens=limit), reservation, on_reply)
            except ModelError as error:
                if error.mended:
                    continue
                if attempt >= self._retries_for(error):
                    raise model_stop(error.kind, str(error)) from error
                backoff = FIRST_WAIT * 2**attempt * random.uniform(0.5, 1)
                await asyncio.sleep(
                    min(backoff if error.retry_after is None else error.retry_after, LONGEST_WAIT)
                )
                attempt += 1

    def _retries_for(self, error: ModelError) -> int:
        if error.kind in ("throttled", "server_error", "garbled"):
            return self._retries
        # A call that timed out may have been billed, and a server that is down seldom comes up in seconds.
        return min(self._retries, 2) if error.kind in ("timeout", "unreachable") else 0

    async def _reserve(
        self, model: Model, asked: dict[str, Any], run_id: str, step: str, key: str, least_room: int
    ) -> tuple[Reservation, int]:
        """Return a reservation, and the limit on the reply that it pays for.

        Calls in flight are charged at their ceiling, so money may be freed as they settle. If none is in flight,
        the model gets as much room to think as the cap can still pay for.
        """
        tokens, room = most_tokens(asked), thinking_room(model)
        while True:
            if self._before_call:
                self._before_call()
            limit = asked["max_tokens"] + room
            most = ceiling(model, tokens, limit)
            try:
                return self._spending.reserve(run_id, step, key, model.name, asked, most, self._caps), limit
            except RunStopped:
                if self._in_flight:
                    await next(iter(self._in_flight)).wait()
                    room = thinking_room(model)
                elif room > least_room:
                    room = max(room - _ROOM_STEP, least_room)
                else:
                    raise

    async def _send(
        self, model: Model, request: Request, reservation: Reservation, on_reply: OnReply | None
    ) -> Reply:
        settled = asyncio.Event()
        self._in_flight.add(settled)
        try:
            reply = await model.complete(request)
        except ModelError as error:
            cost = reservation.cost if error.maybe_billed or reservation.cost is None else 0.0
            status: CallStatus = "throttled" if error.kind == "throttled" else "failed"
            used = Usage(cost_usd=cost)
            if error.usage is not None:
                used = error.usage.model_copy(update={"cost_usd": model.cost(error.usage)})
            self._spending.settle(reservation, status, used, error=f"{error.kind}: {error}")
            raise
        else:
            cost = model.cost(reply.usage) if reply.usage.input_tokens else None
            # A server that reports no usage is charged the ceiling, or it would never meet the cap.
            usage = reply.usage.model_copy(update={"cost_usd": reservation.cost if cost is None else cost})
            written = reply.text + "".join(f"\n{json.dumps(asdict(call))}" for call in reply.tool_calls)
            with self._together():
                self._spending.settle(reservation, "answered", usage, reply=written, finish=reply.finish)
                if on_reply:
                    on_reply(reply)
            return replace(reply, usage=usage)
        finally:
            self._in_flight.remove(settled)
            settled.set()


def _roomier(key: str) -> str:
    return digest([key, "with room to think"])


def most_tokens(request: dict[str, Any]) -> int:
    """Bound a request's input tokens. No tokenizer makes more tokens than there are bytes."""
    return len(json.dumps(request, ensure_ascii=False).encode(errors="replace")) + _FRAMING_TOKENS


def ceiling(model: Model, tokens: int, output_tokens: int) -> float | None:
    """Return the most that so many tokens can cost."""
    plain = Usage(input_tokens=tokens, output_tokens=output_tokens)
    costs = [model.cost(plain), model.cost(plain.model_copy(update={"cache_write_tokens": tokens}))]
    return max((cost for cost in costs if cost is not None), default=None)
