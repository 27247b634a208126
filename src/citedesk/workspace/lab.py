"""These are the methods of `Workspace` that run and quote a backtest."""

from collections.abc import Callable, Mapping
from typing import Unpack

from citedesk.lab.custom import Strategy
from citedesk.records.lab import Backtest, Quote
from citedesk.records.runs import OnShare
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.context import Runtime
from citedesk.workspace.keywords import BacktestKeywords


class LabMethods:
    """`Workspace` inherits these methods."""

    _runtime: Runtime

    def backtest(
        self,
        *,
        signal: Strategy | None = None,
        signals: Mapping[str, Strategy] | None = None,
        weights: Strategy | None = None,
        save_rule: str | None = None,
        confirm: Callable[[Quote], bool] | None = None,
        on_progress: OnShare | None = None,
        **settings: Unpack[BacktestKeywords],
    ) -> Backtest:
        """Test the rule, the signals and a simulated desk after costs. With `model`, test the real desk too.

        Your own strategy is a table or a function. A table has `date`, `ticker` and a value, or `date` and a
        column for each ticker. Its rows are taken as known at their date's close, so it is for you to keep the
        future out of them. A function is called at each decision with the closes so far, and returns a value
        by ticker.

        Args:
            signal: Your own scores, where higher is better. It can also name a function, as `FILE.py:FUNCTION`.
            signals: Several such signals by name. Each is a strategy, and `fit=True` weighs them with the rest.
            weights: Your own shares of the capital, in place of a signal.
            save_rule: Saves the fitted rule under this name, as `rules.save` does.
            confirm: Is called with the quote of a paid run that has no cap. A yes makes its ceiling the cap.
            on_progress: Is called with what is being done, and the share that is finished.
            **settings: Any of the `[backtest]` settings, and the model's.

        Example:
            result = workspace.backtest(cost_bp=5, runs=2)
            print(result.verdict.text, result.returns())
        """
        from citedesk.flows.backtest.flow import BacktestFlow

        flow = BacktestFlow(self._runtime, settings)
        return flow.execute_blocking(signal, weights, confirm, on_progress, signals, save_rule)

    async def backtest_async(
        self,
        *,
        signal: Strategy | None = None,
        signals: Mapping[str, Strategy] | None = None,
        weights: Strategy | None = None,
        save_rule: str | None = None,
        confirm: Callable[[Quote], bool] | None = None,
        on_progress: OnShare | None = None,
        **settings: Unpack[BacktestKeywords],
    ) -> Backtest:
        """Do what `backtest` does, without blocking the event loop."""
        from citedesk.flows.backtest.flow import BacktestFlow

        flow = BacktestFlow(self._runtime, settings)
        return await flow.execute(signal, weights, confirm, on_progress, signals, save_rule)

    def quote(self, *, on_progress: OnShare | None = None, **settings: Unpack[BacktestKeywords]) -> Quote:
        """Say what a backtest of a real model would take. It makes no call, and needs no key.

        Args:
            on_progress: Is called with what is being done, and the share that is finished.
            **settings: The same as for `backtest`, with a `model`.

        Example:
            print(workspace.quote(model=MODEL, pack=20, start="2025-05-01", end="2025-06-02").expected)
        """
        from citedesk.flows.backtest.flow import BacktestFlow

        return wait_for(BacktestFlow(self._runtime, settings).quote_model(on_progress))
