"""Every model call takes this one path: recall, reserve, send, settle, and back off if need be."""

import asyncio
import json
import random
from dataclasses import asdict, replace
from typing import Any, cast

from citedesk.journal import Journal
from citedesk.journal.database import digest
from citedesk.journal.spending import Reservation
from citedesk.models.interface import Finish, Model, ModelError, Reply, Request
from citedesk.records.journal import CallStatus
from citedesk.records.runs import Usage
from citedesk.settings.models import ModelOptions
from citedesk.stops import RunStopped, model_stop

FIRST_WAIT, LONGEST_WAIT = 0.5, 60.0
_FRAMING_TOKENS = 1_000
"""This allows for what a provider wraps around a prompt."""


class Caller:
    """All the runs of one command share a caller, and so its caps and its limit on calls at once."""

    def __init__(self, journal: Journal, options: ModelOptions) -> None:
        self._spending = journal.spending
        self._sampling = (options.temperature, options.reasoning_effort)
        self._retries = options.retries
        self._caps = options.caps
        self._slots = asyncio.Semaphore(options.concurrency)
        self._in_flight: set[asyncio.Event] = set()

    async def ask(
        self, model: Model, request: Request, run_id: str, step: str, *, reuse: bool = False
    ) -> Reply:
        """Return the model's reply, or raise `RunStopped` at a cap or once retrying is spent or pointless.

        A run never repeats a request of its own. With `reuse`, it does not repeat another run's either.
        """
        asked = asdict(request)
        key = self._key(model, asked, step)
        if earlier := self._earlier(key, None if reuse else run_id):
            return earlier
        attempt = 0
        while True:
            try:
                async with self._slots:
                    return await self._send(
                        model, request, await self._reserve(model, asked, run_id, step, key)
                    )
            except ModelError as error:
                if attempt >= self._retries_for(error):
                    raise model_stop(error.kind, str(error)) from error
                backoff = FIRST_WAIT * 2**attempt * random.uniform(0.5, 1)
                await asyncio.sleep(
                    min(backoff if error.retry_after is None else error.retry_after, LONGEST_WAIT)
                )
                attempt += 1

    def recall(
        self, model: Model, request: Request, run_id: str, step: str, *, reuse: bool = False
    ) -> Reply | None:
        """Return the earlier reply that `ask` would use, or None. Nothing is sent."""
        return self._earlier(self._key(model, asdict(request), step), None if reuse else run_id)

    def _key(self, model: Model, asked: dict[str, Any], step: str) -> str:
        return digest([step, model.name, *self._sampling, asked])

    def _earlier(self, key: str, run_id: str | None) -> Reply | None:
        call = self._spending.answer(key, run_id)
        return Reply(call.reply or "", call.usage, cast(Finish, call.finish)) if call else None

    def _retries_for(self, error: ModelError) -> int:
        if error.kind in ("throttled", "server_error", "garbled"):
            return self._retries
        # A call that timed out may have been billed, and a server that is down seldom comes up in seconds.
        return min(self._retries, 2) if error.kind in ("timeout", "unreachable") else 0

    async def _reserve(
        self, model: Model, asked: dict[str, Any], run_id: str, step: str, key: str
    ) -> Reservation:
        """Calls in flight are charged at their ceiling, so room may open up as they settle."""
        most = ceiling(model, most_tokens(asked), asked["max_tokens"])
        while True:
            try:
                return self._spending.reserve(run_id, step, key, model.name, asked, most, self._caps)
            except RunStopped:
                if not self._in_flight:
                    raise
                await next(iter(self._in_flight)).wait()

    async def _send(self, model: Model, request: Request, reservation: Reservation) -> Reply:
        settled = asyncio.Event()
        self._in_flight.add(settled)
        try:
            reply = await model.complete(request)
        except ModelError as error:
            maybe_billed = error.kind in ("timeout", "garbled")
            cost = reservation.cost if maybe_billed or reservation.cost is None else 0.0
            status: CallStatus = "throttled" if error.kind == "throttled" else "failed"
            self._spending.settle(reservation, status, Usage(cost_usd=cost), error=f"{error.kind}: {error}")
            raise
        else:
            cost = model.cost(reply.usage) if reply.usage.input_tokens else None
            # A server that reports no usage is charged the ceiling, or it would never meet the cap.
            usage = reply.usage.model_copy(update={"cost_usd": reservation.cost if cost is None else cost})
            self._spending.settle(
                reservation,
                "answered",
                usage,
                reply=reply.text + "".join(f"\n{json.dumps(asdict(call))}" for call in reply.tool_calls),
                finish=reply.finish,
            )
            return replace(reply, usage=usage)
        finally:
            self._in_flight.remove(settled)
            settled.set()


def most_tokens(request: dict[str, Any]) -> int:
    """Bound a request's input tokens. No tokenizer makes more tokens than there are bytes."""
    return len(json.dumps(request, ensure_ascii=False).encode(errors="replace")) + _FRAMING_TOKENS


def ceiling(model: Model, tokens: int, output_tokens: int) -> float | None:
    """Return the most that so many tokens can cost."""
    plain = Usage(input_tokens=tokens, output_tokens=output_tokens)
    costs = [model.cost(plain), model.cost(plain.model_copy(update={"cache_write_tokens": tokens}))]
    return max((cost for cost in costs if cost is not None), default=None)
