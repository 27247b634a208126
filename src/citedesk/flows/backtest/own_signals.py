"""This module gathers the user's own signals under their names, and lays them on a panel."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from citedesk.errors import CitedeskError
from citedesk.lab.backtest import BUILT_IN_STRATEGIES, Experiment
from citedesk.lab.custom import Strategy, lay_out
from citedesk.lab.panel import Panel
from citedesk.market.prices import Floats
from citedesk.settings.backtest import BacktestOptions

_NAME = re.compile(r"[^\W\d_][\w-]{0,39}")


class OwnStrategies(NamedTuple):
    """These are the user's own signals and weights, checked and loaded."""

    signal: Strategy | None
    weights: Strategy | None
    named: dict[str, Strategy]

    @classmethod
    def of(
        cls, signal: Strategy | None, weights: Strategy | None, signals: Mapping[str, Strategy] | None
    ) -> "OwnStrategies":
        """Check what can be checked before a market is scored, and load any functions from their files."""
        if signal is not None and weights is not None:
            raise CitedeskError("bad_option", "Pass a signal or weights, not both.")
        return cls(loaded(signal), weights, named_signals(signals))

    def experiment_on(self, panel: Panel, options: BacktestOptions) -> Experiment:
        """Return the experiment that tests them on a panel."""
        return Experiment(
            panel,
            options,
            signal=None if self.signal is None else lay_out(self.signal, panel, carry=False, options=options),
            weights=None
            if self.weights is None
            else lay_out(self.weights, panel, carry=True, options=options),
            named=lay_out_signals(self.named, panel, options),
        )


def loaded(strategy: Strategy) -> Strategy:
    """Return the function that `FILE.py:FUNCTION` names. A table or a function is returned as it is."""
    if not isinstance(strategy, str):
        return strategy
    from citedesk.tools.loading import load_function

    return load_function(strategy, Path())


def named_signals(signals: Mapping[str, Strategy] | None) -> dict[str, Strategy]:
    """Check the signals' names and load their functions, which is quick beside scoring a market."""
    if signals is None:
        return {}
    if not isinstance(signals, Mapping):
        raise CitedeskError("bad_option", 'Give signals by name, as in signals={"mine": table_or_function}.')
    for name in signals:
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            fix = "Start with a letter, and use up to 40 letters, digits, hyphens and underscores."
            raise CitedeskError("bad_option", f"A signal cannot be named {str(name)[:60]!r}. {fix}")
        if name in BUILT_IN_STRATEGIES or name.startswith("built_in_"):
            raise CitedeskError("bad_option", f"The name {name} is the lab's own. Give your signal another.")
    return {name: loaded(signal) for name, signal in signals.items()}


def lay_out_signals(
    signals: Mapping[str, Strategy], panel: Panel, options: BacktestOptions
) -> dict[str, Floats]:
    """Return each signal's values as dates × stocks. An error says which signal it is about."""
    laid_out = {}
    for name, signal in signals.items():
        try:
            laid_out[name] = lay_out(signal, panel, carry=False, options=options)
        except CitedeskError as error:
            raise CitedeskError(error.code, f"The signal {name}: {error.message}") from error
    return laid_out
