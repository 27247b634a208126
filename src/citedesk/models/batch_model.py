"""This module reaches a hosted model through its provider's batch API, at half the price."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from pydantic_ai import exceptions
from pydantic_ai.models.batch import Batch, BatchRequest, BatchResult, EncodedBatchRequest

from citedesk.errors import CitedeskError
from citedesk.models import messages
from citedesk.models.interface import ModelError, Reply, Request
from citedesk.models.provider import ProviderModel
from citedesk.models.traits import token_limit
from citedesk.records.runs import Usage
from citedesk.settings.models import ModelOptions

Handle = dict[str, Any]
"""A handle is the provider's batch as plain data, which the journal can keep."""
_HANDLES = TypeAdapter(Batch)
_DISCOUNT = 0.5
_TRANSFER_TIMEOUTS = 10
"""Sending or fetching a whole batch may take this many times as long as one call."""


class BatchEnding(NamedTuple):
    """This is what a provider says of a batch that has ended."""

    results: dict[str, BatchResult]
    """Each is under its call's id."""
    unlisted: ModelError
    """This is the error of any call that has no result."""
    cancelled: bool


class BatchModel(ProviderModel):
    """This model writes and reads requests as a `ProviderModel` does. Whatever fails raises `ModelError`."""

    def __init__(self, name: str, options: ModelOptions, environment: Mapping[str, str]) -> None:
        super().__init__(name, options, environment)
        if self._client.batch_max_requests is None:
            raise CitedeskError("bad_option", f"{name} has no batch API. Leave out --batch.")
        self.most_requests: int = self._client.batch_max_requests
        self.most_bytes: int | None = self._client.batch_max_bytes
        self._sent_in = self._habits.next_manner()
        """A feature that the server refuses is given up once, however many lines of a batch had it."""

    def cost(self, usage: Usage) -> float | None:
        """A price that the user gave is that of an ordinary call too."""
        full = super().cost(usage)
        if full is None:
            return None
        if self._client.system not in ("openai", "anthropic"):
            # Gemini charges for what it reads from its cache as it does outside a batch.
            read = usage.cache_read_tokens
            full += super().cost(Usage(input_tokens=read, cache_read_tokens=read)) or 0
        return full * _DISCOUNT

    async def encode(self, request: Request, call_id: str) -> EncodedBatchRequest:
        """Write a request as a line of a batch."""
        self._sent_in = self._habits.next_manner()
        async with self._explained():
            return await self._client.batch_encode(self._batch_request(request, call_id))

    def size(self, line: EncodedBatchRequest) -> int:
        """Return how many bytes a line adds to a batch."""
        return self._client.batch_request_size(line)

    async def create(self, lines: Sequence[EncodedBatchRequest]) -> Handle:
        """Make one attempt to submit a batch. The provider may have it even if this fails."""
        async with self._explained(_TRANSFER_TIMEOUTS):
            return _plain(await self._client.batch_create(lines))

    async def ending(self, handle: Handle) -> BatchEnding | None:
        """Return how a batch ended, or None if it has not."""
        async with self._explained():
            batch = await self._client.batch_status(_HANDLES.validate_python(handle))
        if batch.status != "ended":
            return None
        results, unlisted = [], ModelError("server_error", "the batch ended without a result for this call")
        async with self._explained(_TRANSFER_TIMEOUTS):
            try:
                results = await self._client.batch_results(batch)
            except exceptions.ModelHTTPError as error:
                # pydantic-ai does not export this class. It means that a Gemini job ran nothing.
                if type(error).__name__ != "BatchJobError":
                    raise
                unlisted = self._explain(error, False)
        cancelled = (batch.provider_details or {}).get("state") == "JOB_STATE_CANCELLED" or any(
            result.status == "canceled" for result in results
        )
        return BatchEnding({result.custom_id: result for result in results}, unlisted, cancelled)

    def decode(self, result: BatchResult, request: Request) -> Reply:
        """Return the reply in a result, or raise the error that the request met."""
        if result.status in ("expired", "canceled"):
            raise ModelError("throttled", f"the batch was {result.status} before this call was run")
        try:
            response = self._client.batch_decode(result, self._batch_request(request, result.custom_id))
        except Exception as error:  # a server can send anything, and the SDKs fail on it in many ways
            explained = self._explain(error, request.schema is not None, self._sent_in)
            if result.status == "succeeded" and explained.kind != "rejected":
                raise ModelError("garbled", str(explained)) from None
            raise explained from None
        return self._reply(response, request)

    async def created_between(self, first: datetime, last: datetime, group: str, calls: int) -> list[Handle]:
        """List the account's batches of that time which could have so many calls."""
        found = []
        async with self._explained(_TRANSFER_TIMEOUTS):
            async for batch_id, created, count in self._listed():
                if created < first:
                    break
                if created <= last and count in (0, calls):
                    batch = Batch(
                        id=batch_id,
                        model_name=self._client.model_name,
                        provider_name=self._client.system,
                        group=group,
                        status="in_progress",
                        created_at=created,
                        request_count=calls,
                    )
                    found.append(_plain(batch))
        return found

    async def _listed(self) -> AsyncIterator[tuple[str, datetime, int]]:
        """Yield each batch's id, time and size, newest first. A size of 0 is unknown. pydantic-ai lists none."""
        sdk = self._client.client  # type: ignore[attr-defined]
        if self._client.system == "openai":
            async for batch in sdk.batches.list(limit=100):
                count = batch.request_counts.total if batch.request_counts else 0
                yield batch.id, datetime.fromtimestamp(batch.created_at, UTC), count
        elif self._client.system == "anthropic":
            async for batch in sdk.messages.batches.list(limit=100):
                yield batch.id, batch.created_at, sum(batch.request_counts.model_dump().values())
        else:  # Gemini promises no order
            jobs = [job async for job in await sdk.aio.batches.list(config={"page_size": 100})]
            for job in sorted(jobs, key=lambda job: job.create_time, reverse=True):
                if (job.model or "").endswith(self._client.model_name):
                    yield job.name, job.create_time, 0

    def _batch_request(self, request: Request, call_id: str) -> BatchRequest:
        settings = self._settings(replace(request, max_tokens=token_limit(self, request.max_tokens)))
        settings.pop("timeout", None)  # no batch API takes one
        history, parameters = messages.encoded(request, self.name, self._habits.next_manner().schema_mode)
        return BatchRequest(
            custom_id=call_id,
            messages=history,
            model_settings=settings,
            model_request_parameters=parameters,
        )

    @asynccontextmanager
    async def _explained(self, timeouts: int = 1) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._options.timeout * timeouts):
                yield
        except exceptions.UserError as error:  # nothing was sent
            raise ModelError("unusable", self._redact(str(error))) from None
        except Exception as error:
            raise self._explain(error, False) from None


def _plain(batch: Batch) -> Handle:
    return dict(_HANDLES.dump_python(batch, mode="json"))
