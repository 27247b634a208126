"""This caller gathers the requests of waiting turns, and sends them as batches when nothing else can go on.

All that it knows of earlier batches is in the journal. A resumed run collects what is out, and its turns then find
their replies, or their failures, as they would have if the process had lived.
"""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import asdict, replace
from typing import NamedTuple

from pydantic_ai.models.batch import EncodedBatchRequest

from citedesk.journal import Journal
from citedesk.journal.batches import OpenBatch
from citedesk.models import caller
from citedesk.models.batch_collection import NOT_SUBMITTED, Collector
from citedesk.models.batch_model import BatchModel
from citedesk.models.interface import Model, ModelError, Reply, Request
from citedesk.models.traits import token_limit
from citedesk.settings.models import ModelOptions
from citedesk.stops import RunStopped, model_stop

FIRST_POLL, LONGEST_POLL = 0.25, 60.0
MOST_RESENDS = 3
"""A call is sent again in at most this many batches, whatever `retries` is, since each can take a day."""
PLACE_IN_LINE: ContextVar[int] = ContextVar("place_in_line", default=0)
"""When a cap leaves no room for every request, those of the tasks with the lowest places are sent."""
_IDLE_TICKS = 100
"""From a reply to its stock's next request, the event loop goes round far fewer times than this."""
_ANY_CALL_ID = "0" * 32
_PASSING = ("throttled", "server_error", "garbled", "timeout", "unreachable")


class _Wanted(NamedTuple):
    place: int
    key: str
    step: str
    model: str
    request: Request


_Line = tuple[_Wanted, EncodedBatchRequest]


class BatchCaller(caller.Caller):
    """Turns wait in `ask`. Whoever runs them calls `until_idle`, `submit`, `collect` and `wake`, over and over."""

    def __init__(
        self, journal: Journal, options: ModelOptions, run_id: str, models: Mapping[str, BatchModel]
    ) -> None:
        super().__init__(journal, options)
        self._batches, self._run_id, self._models = journal.batches, run_id, models
        self._collector = Collector(journal, models)
        self._wanted: dict[str, _Wanted] = {}
        self._failures: dict[str, list[str]] = {}
        self._woken = asyncio.Event()
        self._requests_seen = 0

    async def until_idle(self) -> bool:
        """Let the turns run until none can go on, and say whether any is waiting for a reply."""
        idle = 0
        while idle < _IDLE_TICKS:
            seen = self._requests_seen
            await asyncio.sleep(0)
            idle = idle + 1 if self._requests_seen == seen else 0
        return bool(self._wanted)

    def wake(self) -> None:
        """Have the waiting turns look for their replies. Those that find none ask again."""
        self._failures, self._wanted = self._batches.failures(self._run_id), {}
        self._woken.set()
        self._woken = asyncio.Event()

    async def submit(self) -> None:
        """Send as many of the waiting requests as the caps have room for, or raise `RunStopped` if that is none."""
        elsewhere = self._batches.open_elsewhere(self._run_id)
        if other := next((elsewhere[key] for key in self._wanted if key in elsewhere), None):
            message = (
                f"Run {other} has the same calls in a batch. So as not to pay twice, collect it first: "
                f"citedesk runs resume {other}"
            )
            raise RunStopped("batch_out", message)
        wanted = sorted(self._wanted.values(), key=lambda one: one.place)
        if refused := self._batches.smallest_refused(self._run_id):
            wanted = wanted[: refused // 2]
        try:
            lines = [(one, await self._models[one.model].encode(one.request, _ANY_CALL_ID)) for one in wanted]
        except ModelError as error:
            raise model_stop(error.kind, str(error)) from error
        for batch, encoded in self._reserve_and_plan(lines):
            await self._create(batch, encoded)

    async def collect(self, on_waiting: Callable[[int], None]) -> None:
        """Wait until no batch is out. After each look, `on_waiting` is told how many calls still are."""
        pause, failures = FIRST_POLL, 0
        while batches := self._batches.open(self._run_id):
            try:
                for batch in batches:
                    await self._collector.collect(batch)
                failures = 0
            except ModelError as error:
                failures += 1
                if error.kind not in _PASSING or failures > self._retries:
                    message = f"A batch is still out, and could not be collected ({error.kind}): {error}"
                    raise RunStopped(f"model_{error.kind}", message) from error
            if not (calls := self.calls_out()):
                return
            if not failures:
                on_waiting(calls)
            await asyncio.sleep(pause)
            pause = min(2 * pause, LONGEST_POLL)

    def calls_out(self) -> int:
        """Return how many calls are in batches that have not been collected."""
        return sum(len(batch.call_ids) for batch in self._batches.open(self._run_id))

    def _stored(self, key: str, run_id: str | None) -> Reply | None:
        self._requests_seen += 1
        return super()._stored(key, run_id)

    async def _ask_afresh(
        self,
        model: Model,
        request: Request,
        run_id: str,
        step: str,
        key: str,
        on_reply: caller.OnReply | None,
        least_room: int = 0,
    ) -> Reply:
        """Wait for a batch to bring the reply. A model always has its whole room to think, since a retry is slow.

        `on_reply` is for conversations, which are never batched.
        """
        while True:
            self._stop_if_tries_are_spent(key)
            self._wanted.setdefault(key, _Wanted(PLACE_IN_LINE.get(), key, step, model.name, request))
            await self._woken.wait()
            if reply := self._stored(key, run_id):
                return reply

    def _stop_if_tries_are_spent(self, key: str) -> None:
        errors = [error for error in self._failures.get(key, ()) if not error.startswith(NOT_SUBMITTED)]
        if errors:
            kind, _, message = errors[-1].partition(": ")
            if kind not in _PASSING or len(errors) > min(self._retries, MOST_RESENDS):
                raise model_stop(kind, message)

    def _reserve_and_plan(self, lines: list[_Line]) -> Iterator[tuple[OpenBatch, list[EncodedBatchRequest]]]:
        """Each batch is journalled only when its turn to be sent has come."""
        for part in self._split(lines):
            encoded, cap, ceilings = [], None, [self._ceiling(one) for one, _ in part]
            with self._batches.together():
                try:
                    for (one, line), most in zip(part, ceilings, strict=True):
                        encoded.append(replace(line, custom_id=self._reserve_call(one, most)))
                except RunStopped as stop:
                    cap = stop
                if encoded:
                    call_ids = [line.custom_id for line in encoded]
                    batch = self._batches.plan(self._run_id, part[0][0].model, encoded[0].group, call_ids)
            if encoded:
                yield batch, encoded
            elif cap and not self.calls_out():  # otherwise room may open up as those calls settle
                raise cap

    def _ceiling(self, one: _Wanted) -> float | None:
        model, tokens = self._models[one.model], caller.most_tokens(asdict(one.request))
        return caller.ceiling(model, tokens, token_limit(model, one.request.max_tokens))

    def _reserve_call(self, one: _Wanted, ceiling: float | None) -> str:
        return self._spending.reserve(
            self._run_id, one.step, one.key, one.model, asdict(one.request), ceiling, self._caps
        ).call_id

    def _split(self, lines: list[_Line]) -> list[list[_Line]]:
        """Share the lines out among batches that each have one model and are within the provider's limits."""
        parts: list[list[_Line]] = []
        filling: dict[tuple[str, str], tuple[list[_Line], int]] = {}
        for one, line in lines:
            model, kind = self._models[one.model], (one.model, line.group)
            part, used = filling.get(kind, ([], 0))
            too_big = model.most_bytes is not None and used + model.size(line) > model.most_bytes
            if not part or too_big or len(part) >= model.most_requests:
                part, used = [], 0
                parts.append(part)
            part.append((one, line))
            filling[kind] = part, used + model.size(line)
        return parts

    async def _create(self, batch: OpenBatch, lines: list[EncodedBatchRequest]) -> None:
        """Only a plain refusal shows that there is no batch. After any other failure, `collect` looks for it."""
        for attempt in range(self._retries + 1):
            try:
                self._batches.sent(batch, await self._models[batch.model].create(lines))
                return
            except ModelError as error:
                refusal = error
            if refusal.kind in ("server_error", "garbled", "timeout", "unreachable"):
                return
            if refusal.kind != "throttled" or attempt == self._retries:
                break
            await asyncio.sleep(
                min(refusal.retry_after or caller.FIRST_WAIT * 2**attempt, caller.LONGEST_WAIT)
            )
        too_large = refusal.kind in ("throttled", "too_long") and len(lines) > 1
        self._collector.release(batch, f"{NOT_SUBMITTED}: {refusal}", too_large=too_large)
        if not too_large:
            raise RunStopped(f"model_{refusal.kind}", f"The provider refused a batch: {refusal}")
