"""`sweep` goes from a grid of settings to one run in the journal, with one page."""

import asyncio
import io
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.flows.backtest.options import FOR_THE_MODEL, new_plan
from citedesk.flows.backtest.own_signals import OwnStrategies
from citedesk.flows.base import Flow
from citedesk.lab.backtest import Experiment
from citedesk.lab.panel import Panel, build_panel
from citedesk.lab.sweep.grid import Axes, Grid, Point
from citedesk.lab.sweep.ranking import Ranking, rank_points
from citedesk.lab.sweep.reporting import report_on_sweep, returns_table
from citedesk.lab.sweep.variables import with_parameters
from citedesk.lab.trials import earlier_trials, trial_documents
from citedesk.present.sweep.page import sweep_page
from citedesk.present.sweep.tables import points_csv
from citedesk.records.journal import RunRecord
from citedesk.records.runs import OnShare, ignore_progress
from citedesk.records.sweep import Sweep, describe_point
from citedesk.runtime.files import find_file
from citedesk.runtime.settings import given, override
from citedesk.settings.backtest import BacktestOptions
from citedesk.settings.desk import WritingOptions
from citedesk.settings.models import RULES, SIMULATED


class SweepFlow(Flow):
    """One strategy is tested under every combination of some settings. No model takes part."""

    kind = "sweep"
    result_type = Sweep

    async def execute(
        self, grid: Mapping[str, Iterable[Any]], own: OwnStrategies, on_progress: OnShare | None = None
    ) -> Sweep:
        """Run a sweep in another thread, so that the event loop stays free."""
        return await asyncio.to_thread(self.execute_blocking, grid, own, on_progress)

    def execute_blocking(
        self, grid: Mapping[str, Iterable[Any]], own: OwnStrategies, on_progress: OnShare | None = None
    ) -> Sweep:
        """Run a sweep in this thread, where Ctrl-C reaches it. A bad grid is refused before any data is read."""
        progress, axes = on_progress or ignore_progress, Axes(grid, _functions_of(own))
        lang = override(
            WritingOptions(), {"lang": self.overrides.get("lang", self.runtime.settings.lang)}
        ).lang
        points = Grid.of(axes, self._fixed_options(axes))
        progress("scoring", 0)
        market = self.runtime.present()
        ranking = rank_points(
            points,
            lambda options: build_panel(market, options),
            partial(_experiment, own),
            lambda share: progress("sweeping", share),
        )
        result = self._record(ranking, lang)
        progress("done", 1)
        return result

    def stored_result(self, record: RunRecord) -> dict[str, Any]:
        stored = super().stored_result(record)
        tables = {name: str(find_file(self.runtime.path, path)) for name, path in stored["tables"].items()}
        return stored | {"tables": tables}

    def export(self, record: RunRecord, format: str) -> bytes:
        if format not in ("csv", "html"):
            return super().export(record, format)
        result = self.result(record)
        assert isinstance(result, Sweep)
        return points_csv(result) if format == "csv" else sweep_page(result, record.settings["lang"]).encode()

    def _fixed_options(self, axes: Axes) -> BacktestOptions:
        """Return the options of the first point that is possible. Every point replaces the swept ones."""
        if self.overrides.get("model") not in (None, RULES, SIMULATED):
            raise CitedeskError(
                "bad_option",
                "A sweep calls no model, as every point would be paid for. Sweep the rule, and then give the best "
                "settings to `backtest --model`.",
            )
        fixed = {name: value for name, value in self.overrides.items() if name not in ("lang", "model")}
        if idle := fixed.keys() & FOR_THE_MODEL:
            raise CitedeskError("bad_option", f"{min(idle)} is for a model, and a sweep calls none.")
        workspace, errors = self.runtime.settings, []
        for combination in axes.combinations():
            swept = axes.settings_in(combination)
            if twice := swept.keys() & fixed.keys():
                raise CitedeskError("bad_option", f"{min(twice)} is both swept and fixed. Leave one out.")
            # A value of none has to undo the file's own value too.
            table = given(workspace.backtest | {name: None for name in swept if swept[name] is None})
            try:
                return new_plan(
                    workspace.model_copy(update={"backtest": table}), fixed | given(swept)
                ).options
            except CitedeskError as error:
                errors.append(error)
        raise errors[0]

    def _record(self, ranking: Ranking, lang: str) -> Sweep:
        best = ranking.experiment
        settings = best.options.model_dump(mode="json") | {"grid": ranking.grid.values, "lang": lang}
        with self.runtime.run(self.kind, model=RULES, settings=settings, as_of=best.panel.days[-1]) as run:
            result = report_on_sweep(ranking, run.id, earlier_trials(run.journal))
            page = sweep_page(result, lang).encode()
            result.files["html"] = run.files.add("html", f"reports/sweep-{run.id}.html", page)
            returns_table(ranking).write_parquet(content := io.BytesIO())
            result.tables["returns"] = run.files.add(
                "returns", f"tables/sweep-{run.id}-returns.parquet", content.getvalue()
            )
            run.finish(result.model_dump(mode="json"), documents=trial_documents(ranking.trials))
            return result


def _functions_of(own: OwnStrategies) -> list[Callable[..., Any]]:
    return [one for one in (own.signal, own.weights, *own.named.values()) if callable(one)]


def _experiment(own: OwnStrategies, panel: Panel, point: Point) -> Experiment:
    """Return a point's experiment, with its parameters given to each function that takes them."""
    filled = OwnStrategies(
        signal=with_parameters(own.signal, point.parameters),
        weights=with_parameters(own.weights, point.parameters),
        named={name: with_parameters(one, point.parameters) for name, one in own.named.items()},
    )
    try:
        return filled.experiment_on(panel, point.options)
    except CitedeskError as error:
        raise CitedeskError(error.code, f"At {describe_point(point.values)}: {error.message}") from error
    except Exception as error:
        error.add_note(f"The sweep was at {describe_point(point.values)}.")
        raise
