"""One command's runs share their models, their budget and their limit on calls at once."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from citedesk.errors import CitedeskError
from citedesk.journal import Journal
from citedesk.models.caller import Caller
from citedesk.models.context_guard import guarded
from citedesk.models.interface import Model
from citedesk.models.registry import open_model, open_verifier, price_list
from citedesk.runtime.job_scope import JobScope
from citedesk.settings.models import RULES, SIMULATED, Caps
from citedesk.settings.workspace import Settings
from citedesk.stops import JobStopped

_T = TypeVar("_T")
_R = TypeVar("_R")


@dataclass
class ModelPool:
    """A pool holds the open models of one command, with the caller and the budget that they share."""

    settings: Settings
    tiers: dict[str, Model]
    """The tiers are `deep` and `quick`. There are none for `rules` and `simulated`."""
    caller: Caller
    _journal: Journal
    _budget_id: str | None = None
    verifier: Model | None = None
    """This is the model of the `verifier` setting. A quote asks it for prices, and a run uses `Run.verifier`."""
    job: JobScope | None = None
    """Within a job, the pool has the job's budget."""

    def budget_id(self) -> str:
        """Return the budget, which is opened when the first run needs it."""
        if self._budget_id is None and self.job:
            self._budget_id = self.job.budget_id
            self._journal.spending.lower_caps(self._budget_id, self.settings.caps)
        elif self._budget_id is None:
            self._budget_id = self._journal.spending.open_budget(self.settings.caps)
        return self._budget_id

    def money_left(self) -> float | None:
        """Return what can still be spent, in US dollars, or None if cost has no cap."""
        budget_id = self._budget_id or (self.job.budget_id if self.job else None)
        if budget_id is None:
            return self.settings.max_cost
        return self._journal.spending.left_in(budget_id, self.settings.max_cost)

    def charged_to(self, run_id: str) -> "ModelPool":
        """Return the same models, with new runs charged to the budget of an earlier one."""
        return replace(self, _budget_id=self._journal.spending.budget_of(run_id))

    def capped_at(self, caps: Caps) -> "ModelPool":
        """Return the same models, with these caps on the budget that they will open."""
        return replace(self, settings=self.settings.model_copy(update=caps._asdict()))

    async def each(
        self, work: Callable[[_T], Awaitable[_R]], items: Iterable[_T], calls_each: int = 1
    ) -> list[_R]:
        """Work on every item. Only as many start as can be served at once, so that a cap leaves few half done.

        If a job is stopped, the items that have begun come to their own end before `JobStopped` is raised.
        """
        places = asyncio.Semaphore(max(self.settings.concurrency // calls_each, 1))
        listed = list(items)
        results: dict[int, _R] = {}

        def count() -> None:
            if self.job and self.job.on_count:
                self.job.on_count(len(results), len(listed))

        async def one(place: int, item: _T) -> None:
            async with places:
                with suppress(JobStopped):
                    results[place] = await work(item)
                    if not (self.job and self.job.stop_asked()):
                        count()

        count()
        await asyncio.gather(*(one(place, item) for place, item in enumerate(listed)))
        if len(results) < len(listed):
            raise JobStopped
        return [results[place] for place in range(len(listed))]


@asynccontextmanager
async def open_models(
    journal: Journal,
    settings: Settings,
    environment: Mapping[str, str],
    *,
    prices_only: bool,
    job: JobScope | None = None,
) -> AsyncIterator[ModelPool]:
    """Open the models. Whatever is wrong with them is raised here, before any run starts."""
    names = {"deep": settings.model, "quick": settings.quick_model or settings.model}
    if settings.model in (RULES, SIMULATED):
        names = {}
    elif settings.quick_model in (RULES, SIMULATED):
        raise CitedeskError(
            "bad_option", f"--quick-model cannot be {settings.quick_model}. Name a model, or leave it out."
        )
    if prices_only:  # a model with no known price can still be quoted in calls
        settings = settings.model_copy(update={"max_cost": None})
    async with AsyncExitStack() as stack:
        models = {}
        for name in dict.fromkeys(names.values()):
            model = await asyncio.to_thread(
                price_list if prices_only else open_model, name, settings, environment
            )
            stack.push_async_callback(model.close)
            models[name] = guarded(model, settings, environment, may_load=not prices_only)
        tiers = {tier: models[name] for tier, name in names.items()}
        verifier = models.get(settings.verifier or "")
        if settings.verifier and verifier is None:
            verifier = await asyncio.to_thread(
                open_verifier, settings.verifier, settings, environment, prices_only=prices_only
            )
            stack.push_async_callback(verifier.close)
            # `context_window` describes the models that write.
            unset = settings.model_copy(update={"context_window": None})
            verifier = guarded(verifier, unset, environment, may_load=not prices_only)
        caller = Caller(journal, settings, job.before_call if job else None)
        yield ModelPool(settings, tiers, caller, journal, verifier=verifier, job=job)
