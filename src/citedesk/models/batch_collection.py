"""This module collects a batch that is out, and settles its calls at what they were billed.

It needs only the journal, so any process can collect what another submitted.
"""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from citedesk.journal import Journal
from citedesk.journal.batches import OpenBatch, ReservedCall
from citedesk.models.batch_model import BatchEnding, BatchModel
from citedesk.models.interface import ModelError, Reply, Request
from citedesk.records.runs import Usage
from citedesk.stops import RunStopped

NOT_SUBMITTED = "not_submitted"
"""An error of this kind is no fault of the request, and does not count among its tries."""
TIME_TO_APPEAR = timedelta(seconds=15)
"""A batch that the provider does not list this long after we began to look for it was never created."""
_CLOCKS_DIFFER, _LONGEST_UPLOAD = timedelta(minutes=15), timedelta(hours=2)
_RESULTS_LAST = timedelta(days=30)
_QUEUE_FULL = "token_limit_exceeded"
"""OpenAI fails a whole batch with this code if the account may not queue so many tokens."""


class Collector:
    """A collector looks after the open batches of one run."""

    def __init__(self, journal: Journal, models: Mapping[str, BatchModel]) -> None:
        self._batches, self._spending, self._models = journal.batches, journal.spending, models
        self._sought_since: dict[str, datetime] = {}
        self._not_ours: set[tuple[str, str]] = set()

    async def collect(self, batch: OpenBatch) -> None:
        """Look at a batch once, and settle it if it has ended.

        Raise `ModelError` if the provider cannot say, and `RunStopped` if somebody cancelled the batch.
        """
        try:
            if batch.handle is None:
                await self._seek(batch)
            elif ending := await self._models[batch.model].ending(batch.handle):
                self._settle(batch, ending)
        except ModelError as error:
            if error.kind != "unusable" or datetime.now(UTC) - batch.planned_at < _RESULTS_LAST:
                raise
            self.release(batch, f"{NOT_SUBMITTED}: the provider no longer has it ({error})", billed=True)

    def release(self, batch: OpenBatch, error: str, *, billed: bool = False, too_large: bool = False) -> None:
        """End a batch with no results. If it may have been `billed`, its calls stay at their ceiling."""
        with self._batches.together():
            for call in self._batches.calls(batch):
                self._fail(call, error, billed=billed)
            self._batches.end(batch, error, too_large=too_large)

    async def _seek(self, batch: OpenBatch) -> None:
        """Find out whether a submission that was never confirmed created a batch.

        Providers show the ids of a batch's calls only in its results, so a likely one has to be waited for.
        """
        model, first = self._models[batch.model], batch.planned_at - _CLOCKS_DIFFER
        looked = datetime.now(UTC)
        since = min(self._sought_since.setdefault(batch.name, looked), batch.planned_at + _CLOCKS_DIFFER)
        undecided = looked - since < TIME_TO_APPEAR
        known = self._batches.provider_ids(first)
        last = batch.planned_at + _LONGEST_UPLOAD
        for handle in await model.created_between(first, last, batch.group, len(batch.call_ids)):
            if handle["id"] in known or (batch.name, handle["id"]) in self._not_ours:
                continue
            ending = await model.ending(handle)
            if ending is None:
                undecided = True
            elif ending.results.keys().isdisjoint(batch.call_ids):
                self._not_ours.add((batch.name, handle["id"]))
            else:
                self._batches.sent(batch, handle)
                self._settle(batch, ending)
                return
        if not undecided:
            self.release(batch, "server_error: the provider did not take the batch")

    def _settle(self, batch: OpenBatch, ending: BatchEnding) -> None:
        results = ending.results
        refused = all(r.status == "errored" and _QUEUE_FULL in (r.body or "") for r in results.values())
        if results and refused and len(batch.call_ids) > 1:
            self.release(batch, f"{NOT_SUBMITTED}: the account may not queue so much", too_large=True)
            return
        # The results are read first, so that other commands are not kept from the journal meanwhile.
        model = self._models[batch.model]
        outcomes = [(call, _outcome(model, call, ending)) for call in self._batches.calls(batch)]
        answered = sum(isinstance(outcome, Reply) for _, outcome in outcomes)
        with self._batches.together():
            for call, outcome in outcomes:
                if isinstance(outcome, Reply):
                    self._spending.settle(
                        call.reservation, "answered", outcome.usage, reply=outcome.text, finish=outcome.finish
                    )
                else:
                    result = results.get(call.reservation.call_id)
                    billed = result is not None and result.status == "succeeded"
                    self._fail(call, f"{outcome.kind}: {outcome}", billed=billed)
            self._batches.end(batch, f"{answered:,} of {len(batch.call_ids):,} calls were answered")
        if ending.cancelled:
            message = "A batch was cancelled at the provider. Resuming sends its unanswered calls again."
            raise RunStopped("batch_cancelled", message)

    def _fail(self, call: ReservedCall, error: str, *, billed: bool) -> None:
        """Providers bill only the calls that succeeded, so any other counts against neither cap."""
        if billed:
            self._spending.settle(
                call.reservation, "failed", Usage(cost_usd=call.reservation.cost), error=error
            )
        else:
            self._spending.settle(call.reservation, "throttled", Usage(cost_usd=0), error=error)


def _outcome(model: BatchModel, call: ReservedCall, ending: BatchEnding) -> Reply | ModelError:
    """Return a call's reply with its cost, or its error. A reply that reports no usage is charged the ceiling."""
    result = ending.results.get(call.reservation.call_id)
    if result is None:
        return ending.unlisted
    try:
        reply = model.decode(result, Request(**call.request))
    except ModelError as error:
        return error
    cost = model.cost(reply.usage) if reply.usage.input_tokens else None
    usage = reply.usage.model_copy(update={"cost_usd": call.reservation.cost if cost is None else cost})
    return replace(reply, usage=usage)
