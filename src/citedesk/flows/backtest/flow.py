"""`backtest` goes from its settings to its place in the journal and its files."""

import asyncio
import io
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from importlib import import_module
from typing import Any

from citedesk.desk.version import DESK_VERSION
from citedesk.errors import CitedeskError
from citedesk.flows.backtest.options import FOR_THE_MODEL, BacktestPlan, new_plan, resumed_plan
from citedesk.flows.backtest.own_signals import OwnStrategies
from citedesk.flows.base import Flow
from citedesk.flows.saved_rules.saving import refuse_if_taken, save_rule
from citedesk.lab.backtest import Experiment
from citedesk.lab.custom import Strategy
from citedesk.lab.panel import Panel, build_panel
from citedesk.lab.reporting import report_on
from citedesk.lab.subject import side_trials, trial_of
from citedesk.lab.trials import earlier_trials, trial_documents
from citedesk.market.cutoff import When
from citedesk.present.backtest.charts import curves
from citedesk.present.backtest.tearsheet import tear_sheet
from citedesk.records.journal import RunRecord
from citedesk.records.lab import Backtest, Decided, Quote
from citedesk.records.runs import OnProgress, OnShare, ignore_progress
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.files import find_file
from citedesk.runtime.models import ModelPool
from citedesk.runtime.run import Run
from citedesk.runtime.settings import override
from citedesk.settings.backtest import BacktestOptions
from citedesk.settings.models import RULES, SIMULATED
from citedesk.settings.portfolio import Limits
from citedesk.settings.workspace import Settings

ConfirmQuote = Callable[[Quote], bool]
_SCORING, _SIMULATING = 0.3, 0.6
_MOST_WEIGHTS_KEPT = 250_000
"""A backtest of more stock-dates than this does not keep its weights, which would run to gigabytes."""


class BacktestFlow(Flow):
    """The rule, the signals and a simulated desk are always tested. A real model takes part if one is named."""

    kind = "backtest"
    result_type = Backtest
    resumable = True

    async def execute(
        self,
        signal: Strategy | None = None,
        weights: Strategy | None = None,
        confirm: ConfirmQuote | None = None,
        on_progress: OnShare | None = None,
        signals: Mapping[str, Strategy] | None = None,
        rule_name: str | None = None,
    ) -> Backtest:
        """Run a backtest, with its arithmetic in another thread so that the event loop stays free."""
        self.check_saving(rule_name, has_own_signals=signal is not None or bool(signals))
        (options, model), progress = self._plan(), on_progress or ignore_progress
        experiment = await asyncio.to_thread(
            self._prepare, options, progress, signal, weights, signals, with_model=model is not None
        )
        if model:
            return self._saving(await self._start_with_model(experiment, model, confirm, progress), rule_name)
        return self._saving(await asyncio.to_thread(self._run_without_model, experiment, progress), rule_name)

    def execute_blocking(
        self,
        signal: Strategy | None = None,
        weights: Strategy | None = None,
        confirm: ConfirmQuote | None = None,
        on_progress: OnShare | None = None,
        signals: Mapping[str, Strategy] | None = None,
        rule_name: str | None = None,
    ) -> Backtest:
        """Run a backtest with its arithmetic in this thread, where Ctrl-C reaches it."""
        self.check_saving(rule_name, has_own_signals=signal is not None or bool(signals))
        (options, model), progress = self._plan(), on_progress or ignore_progress
        experiment = self._prepare(options, progress, signal, weights, signals, with_model=model is not None)
        if model:
            return self._saving(
                wait_for(self._start_with_model(experiment, model, confirm, progress)), rule_name
            )
        return self._saving(self._run_without_model(experiment, progress), rule_name)

    async def resume(self, run: Run, on_progress: OnProgress | None) -> Backtest:
        record = self.runtime.journal.record(run.id, calls=False)
        if record.model == SIMULATED:
            raise CitedeskError(
                "not_resumable", f"Run {run.id} called no model. Give the command again instead."
            )
        options, model = resumed_plan(self.runtime.settings, record.settings, self.overrides)
        experiment = await asyncio.to_thread(self._prepare, options, ignore_progress, with_model=True)
        _check_extras(options)
        async with self._open_models(self.continuing(run.id, model), options) as models:
            run.take_up(models, self.asked_caps)
            run.reopen(_recorded(experiment, model))
            return await self._run_with_model(run, experiment, ignore_progress, on_progress)

    async def quote(self, tickers: Sequence[str] | None, as_of: When) -> Quote:
        """Its stocks and dates come from its settings. With no real model, the quote is for nothing."""
        from citedesk.lab.quote import Estimate

        options, model = self._plan()
        panel = self._prepare(options, ignore_progress, with_model=model is not None).panel
        if model:
            return await self._quote(panel, options, model, ignore_progress)
        settings = override(self.runtime.settings, {"model": self.overrides.get("model", RULES)})
        return Estimate({}, settings, settings.max_drafts, self.runtime.journal).quote(0)

    async def check_models(self) -> None:
        """Only a model that was named for the backtest takes part."""
        if model := self._plan().model:
            await self._try_opening(model)

    async def quote_model(self, on_progress: OnShare | None) -> Quote:
        """Say what a real model's part would take."""
        options, model = self._plan()
        if model is None:
            raise CitedeskError("bad_option", "A quote is for a real model. Name one with --model.")
        panel = build_panel(self.runtime.present(), options, one_exchange=True)
        return await self._quote(panel, options, model, on_progress or ignore_progress)

    def check_saving(self, name: str | None, *, has_own_signals: bool) -> None:
        """Refuse before the run if its rule is to be saved under this name, and could not be."""
        if name is None:
            return
        if not self._plan().options.fits:
            raise CitedeskError(
                "bad_option", "--save-rule saves a fitted rule. Add --fit or --signal-weights."
            )
        if has_own_signals:
            cause = "A saved rule cannot compute your own signals on later dates."
            raise CitedeskError("custom_signal", f"{cause} Leave them out, or leave out --save-rule.")
        refuse_if_taken(self.runtime, name)

    def _saving(self, result: Backtest, name: str | None) -> Backtest:
        """Return the result, having saved its rule if there is a name for it."""
        if name is not None:
            save_rule(self.runtime, result.run_id, name)
        return result

    def stored_result(self, record: RunRecord) -> dict[str, Any]:
        stored = super().stored_result(record)
        tables = {
            name: str(find_file(self.runtime.path, path)) for name, path in stored.get("tables", {}).items()
        }
        return stored | {"tables": tables}

    def _plan(self) -> BacktestPlan:
        return new_plan(self.runtime.settings, self.overrides)

    def _prepare(
        self,
        options: BacktestOptions,
        progress: OnShare,
        signal: Strategy | None = None,
        weights: Strategy | None = None,
        signals: Mapping[str, Strategy] | None = None,
        *,
        with_model: bool,
    ) -> Experiment:
        own = OwnStrategies.of(signal, weights, signals)
        progress("scoring", 0)
        panel = build_panel(self.runtime.present(), options, one_exchange=with_model)
        limits = self.runtime.settings.model_dump(include=set(Limits.model_fields)) | {
            "long_only": options.long_only
        }
        experiment = replace(
            own.experiment_on(panel, options),
            limits=Limits(**limits) if options.limits else None,
            advance=lambda share: progress("simulating the desk", _SCORING + _SIMULATING * share),
        )
        experiment.check_fit()
        return experiment

    def _run_without_model(self, experiment: Experiment, progress: OnShare) -> Backtest:
        settings, last_day = experiment.options.model_dump(mode="json"), experiment.panel.days[-1]
        with self.runtime.run(self.kind, model=SIMULATED, settings=settings, as_of=last_day) as run:
            return _finish(run, experiment, self._report(run, experiment), {}, progress)

    async def _start_with_model(
        self, experiment: Experiment, model: Settings, confirm: ConfirmQuote | None, progress: OnShare
    ) -> Backtest:
        from citedesk.flows.backtest.real_model import accepted_caps, needs_a_cap

        _check_extras(experiment.options)
        async with self._open_models(model, experiment.options) as models:
            if needs_a_cap(models):
                offer = await self._quote(experiment.panel, experiment.options, model, progress)
                models = models.capped_at(accepted_caps(offer, confirm))
            settings, last_day = _recorded(experiment, models.settings), experiment.panel.days[-1]
            documents = {"versions": {"desk": DESK_VERSION}}
            async with self.runtime.run(
                self.kind, models, settings=settings, documents=documents, as_of=last_day
            ) as run:
                return await self._run_with_model(run, experiment, progress)

    async def _run_with_model(
        self, run: Run, experiment: Experiment, progress: OnShare, on_batch: OnProgress | None = None
    ) -> Backtest:
        from citedesk.flows.backtest.real_model import gather_ratings, with_model_results

        ratings = await gather_ratings(self.runtime, run, experiment, progress, on_batch)
        experiment = replace(experiment, real=ratings if ratings.finished.all() else None)

        def finish() -> Backtest:
            earlier = [Decided(**kept) for kept in run.journal.documents(self.kind, "decided")]
            result, decided = with_model_results(
                self._report(run, experiment), run, experiment, ratings, earlier
            )
            return _finish(run, experiment, result, {"decided": decided.model_dump(mode="json")}, progress)

        return await asyncio.to_thread(finish)

    async def _quote(
        self, panel: Panel, options: BacktestOptions, model: Settings, progress: OnShare
    ) -> Quote:
        from citedesk.lab.batches import DeskSetup, Schedule
        from citedesk.lab.quote import Estimate

        async with self._open_models(model, options, prices_only=True) as models:
            estimate = Estimate(models.tiers, model, model.max_drafts, self.runtime.journal)
            schedule, setup = Schedule(panel, options), DeskSetup.of(model, model, options)
            offer = await estimate.of_backtest(schedule, setup, lambda share: progress("quoting", share))
        if not options.batch:
            return offer
        from citedesk.flows.backtest.provider_batches import with_waiting_time

        return with_waiting_time(offer, setup, packed=options.pack > 1)

    @asynccontextmanager
    async def _open_models(
        self, model: Settings, options: BacktestOptions, *, prices_only: bool = False
    ) -> AsyncIterator[ModelPool]:
        async with self.runtime.open_models(model, prices_only=prices_only, verifier=False) as models:
            if not options.batch:
                yield models
                return
            from citedesk.flows.backtest.provider_batches import at_batch_prices

            async with at_batch_prices(self.runtime, models, prices_only=prices_only) as batched:
                yield batched

    def _report(self, run: Run, experiment: Experiment) -> Backtest:
        return report_on(experiment, run.id, earlier_trials(run.journal))


def _check_extras(options: BacktestOptions) -> None:
    """A missing extra stops the backtest before its run begins."""
    if options.scheduler:
        import_module("citedesk.flows.backtest.cluster")


def _recorded(experiment: Experiment, model: Settings) -> dict[str, Any]:
    """The last day is pinned, so that a resumed backtest does not grow with the store."""
    own = experiment.options.model_dump(mode="json", exclude_unset=True, exclude={"detach"}) | {
        "end": str(experiment.panel.days[-1])
    }
    # A limit on record would count as the user's own, and leave a resumed model no room to think.
    unchosen = set() if model.limits_tokens else {"max_tokens"}
    return own | model.model_dump(mode="json", include=set(FOR_THE_MODEL - unchosen))


def _finish(
    run: Run, experiment: Experiment, result: Backtest, documents: dict[str, Any], progress: OnShare
) -> Backtest:
    result._tables = {"returns": experiment.returns_table, "weights": experiment.weights_table}
    grown = curves(result)
    result.files["html"] = run.files.add(
        "html", f"reports/backtest-{run.id}.html", tear_sheet(result, grown).encode()
    )
    for name, table in result._tables.items():
        if name == "returns" or result.stocks * result.decision_dates <= _MOST_WEIGHTS_KEPT:
            table().write_parquet(content := io.BytesIO())
            result.tables[name] = run.files.add(
                name, f"tables/backtest-{run.id}-{name}.parquet", content.getvalue()
            )
    trials = [trial_of(experiment), *side_trials(experiment)]
    documents = documents | trial_documents(trials) | {"curves": grown}
    run.finish(result.model_dump(mode="json"), documents=documents)
    progress("done", 1)
    return result
