"""This module says what a flow is.

Whatever depends on a run's kind is a method here, so nothing else has to ask the kind.
"""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

from citedesk.errors import CitedeskError
from citedesk.market.cutoff import When
from citedesk.records.base import Record
from citedesk.records.journal import RunRecord, RunSummary
from citedesk.records.lab import Quote
from citedesk.records.proofs import Replay
from citedesk.records.runs import OnProgress, Review, Usage
from citedesk.runtime.context import Runtime
from citedesk.runtime.run import Run
from citedesk.runtime.settings import given, override, provider_caps, under_current_caps
from citedesk.settings.models import Caps
from citedesk.settings.workspace import Settings


class Flow:
    """A flow is one thing that a user runs. It has `execute`, and overrides the other methods where it can do them."""

    kind: ClassVar[str]
    """The journal files its runs under this name."""
    result_type: ClassVar[type[Record] | None] = None
    resumable: ClassVar[bool] = False
    export_format: ClassVar[str] = "json"
    """An export has this format unless its path says otherwise."""
    execute: Callable[..., Awaitable[Any]]
    """This does the work, with arguments of the flow's own."""

    def __init__(self, runtime: Runtime, overrides: Mapping[str, Any] | None = None) -> None:
        self.overrides = given(overrides or {})
        """These are the settings that were given for this call alone."""
        self.runtime = runtime.with_database(self.overrides.pop("database", None))

    @cached_property
    def settings(self) -> Settings:
        """Return the workspace's settings, with this call's over them."""
        return override(self.runtime.settings, self.overrides)

    def result(self, record: RunRecord) -> Record:
        """Return a finished run's result, as the record that `execute` gave."""
        if self.result_type is None:
            raise CitedeskError(
                "no_result", f"Run {record.run_id} is a {record.kind}, which keeps no result."
            )
        if "result" not in record.documents:
            raise CitedeskError("no_result", f"Run {record.run_id} has not finished, so it has no result.")
        return self.result_type.model_validate(self.stored_result(record))

    def stored_result(self, record: RunRecord) -> dict[str, Any]:
        """Return the fields of a finished run's result."""
        return dict(record.documents["result"])

    def usage_of(self, run: RunSummary) -> Usage:
        """Return what a list of runs shows as a run's cost. By default, that is its own calls."""
        return run.usage

    async def resume(self, run: Run, on_progress: OnProgress | None) -> Record:
        """Finish a killed, capped or failed run, repeating no finished call."""
        raise CitedeskError(
            "not_resumable", f"Run {run.id} is a {self.kind}. Give the command again instead."
        )

    async def replay(self, record: RunRecord) -> Replay:
        """Go through a run again from its recorded replies."""
        raise CitedeskError(
            "no_result", f"Run {record.run_id} is a {record.kind}. This needs a finished decision or brief."
        )

    async def quote(self, tickers: Sequence[str] | None, as_of: When) -> Quote:
        """Say what the work would take, with no call to a model."""
        raise CitedeskError("bad_option", f"A {self.kind} cannot be quoted. Cap it with --max-calls instead.")

    async def check_models(self) -> None:
        """Raise whatever would keep the models from starting, such as a missing key. None is called."""
        await self._try_opening(self.settings)

    async def _try_opening(self, settings: Settings) -> None:
        """A model that runs in this process needs no key and no price, and takes long to load."""
        in_process = settings.model.startswith("local:")
        async with self.runtime.open_models(settings, prices_only=in_process, verifier=False):
            pass

    def conclude_review(self, run: Run, record: RunRecord, review: Review) -> Record:
        """Finish a run that a person has approved or rejected."""
        raise CitedeskError("not_in_review", f"Run {run.id} is a {self.kind}, which nobody reviews.")

    def export(self, record: RunRecord, format: str) -> bytes:
        """Return the run as a file's content. By default it is the whole record, which `verify` takes."""
        if format in ("pdf", "xlsx"):
            raise CitedeskError(
                "bad_option",
                f"Run {record.run_id} is a {record.kind}, and only a decision or a brief exports as .{format}. "
                "Name a .json file.",
            )
        return as_json_file(record)

    def recheck(self, record: RunRecord) -> tuple[int, list[str]]:
        """Check a stored result's figures again. Return how many there are, and what is wrong."""
        return 0, []

    def mermaid(self) -> str:
        """Draw the flow's graph."""
        raise CitedeskError("bad_option", f"A {self.kind} has no graph to draw.")

    @property
    def asked_caps(self) -> Caps:
        """Return the caps that were given for this call alone. Only these can raise a recorded cap."""
        return Caps.of(self.overrides)

    def continuing(self, run_id: str, resumed: Settings) -> Settings:
        """Return the settings with which a run goes on, under the lowest cap that applies."""
        workspace = self.runtime.settings
        recorded = self.runtime.journal.spending.caps_of(run_id).lowered_to(
            provider_caps(workspace, resumed.model)
        )
        return under_current_caps(resumed, recorded, workspace, self.asked_caps)


def as_json_file(record: Record) -> bytes:
    """Write a record as readable JSON."""
    return json.dumps(record.to_json(), indent=1, ensure_ascii=False).encode()
