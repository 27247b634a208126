"""These are the methods of `Workspace` that try a grid of settings."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from citedesk.lab.custom import Strategy
from citedesk.records.runs import OnShare
from citedesk.records.sweep import Sweep
from citedesk.runtime.context import Runtime
from citedesk.workspace.keywords import SweepKeywords


class SweepMethods:
    """`Workspace` inherits these methods."""

    _runtime: Runtime

    def sweep(
        self,
        grid: Mapping[str, Iterable[Any]],
        *,
        signal: Strategy | None = None,
        signals: Mapping[str, Strategy] | None = None,
        weights: Strategy | None = None,
        on_progress: OnShare | None = None,
        **settings: Unpack[SweepKeywords],
    ) -> Sweep:
        """Backtest every combination of some settings in one run, and judge the best of them.

        The strategy is the one that `backtest` would judge: the rule, `fitted`, or your own. Every point with
        returns of its own counts as a trial, here and in later backtests on the same data.

        Args:
            grid: A list of values for each setting, or for each keyword parameter of your function. It can have
                500 combinations. The dates and the universe cannot vary.
            signal: Your own scores, as for `backtest`.
            signals: Several of your own by name, as for `backtest`.
            weights: Your own shares of the capital, as for `backtest`.
            on_progress: Is called with what is being done, and the share that is finished.
            **settings: Any of the `[backtest]` settings, and `lang` for the page.

        Example:
            result = workspace.sweep({"threshold": [0.5, 0.75], "min_hold": [1, 4]}, cost_bp=5)
            print(result.best, result.verdict.text, result.table())
        """
        from citedesk.flows.backtest.own_signals import OwnStrategies
        from citedesk.flows.sweep import SweepFlow

        own = OwnStrategies.of(signal, weights, signals)
        return SweepFlow(self._runtime, settings).execute_blocking(grid, own, on_progress)
