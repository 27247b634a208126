"""Running a backtest in a workspace: its settings, its place in the journal, its files."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.journal import new_run_id
from citedesk.journal.database import digest
from citedesk.lab.backtest import Experiment
from citedesk.lab.custom import Strategy, lay_out
from citedesk.lab.options import PRESETS, BacktestOptions
from citedesk.lab.panel import build_panel
from citedesk.present.tearsheet import tear_sheet
from citedesk.records.lab import Backtest, Trial
from citedesk.signals.options import SignalOptions
from citedesk.workspace.home import Home
from citedesk.workspace.settings import FILE, SignalOverrides, override

_SCORING, _SIMULATING = 0.3, 0.6


class BacktestOverrides(SignalOverrides, total=False):
    """A backtest's settings as keyword arguments. None leaves a setting as it is."""

    preset: str | None
    start: str | date | None
    end: str | date | None
    holdout: str | date | None
    every: str | None
    fill: str | None
    long_only: bool | None
    cost_bp: float | None
    borrow_pct: float | None
    exit_threshold: float | None
    min_hold: int | None
    drift: bool | None
    rank_missing: bool | None
    std: str | None
    rounds: str | int | Sequence[int] | None
    risk_rounds: int | None
    runs: int | None
    seed: int | None


def run_backtest(
    home: Home,
    signal: Strategy | None,
    weights: Strategy | None,
    overrides: Mapping[str, Any],
    on_progress: Callable[[str, float], None] | None,
) -> Backtest:
    if signal is not None and weights is not None:
        raise CitedeskError("bad_option", "Pass a signal or weights, not both.")
    options, progress = _options(home, overrides), on_progress or (lambda *_: None)
    progress("scoring", 0)
    panel = build_panel(home.present(), options)
    experiment = Experiment(
        panel,
        options,
        signal=None if signal is None else lay_out(signal, panel, carry=False),
        weights=None if weights is None else lay_out(weights, panel, carry=True),
        advance=lambda share: progress("simulating the desk", _SCORING + _SIMULATING * share),
    )
    progress("trading", _SCORING)
    trial, earlier = (
        experiment.trial(),
        [Trial(**kept) for kept in home.journal.documents("backtest", "trial")],
    )
    run_id = new_run_id()
    home.journal.start(
        run_id,
        "backtest",
        model="simulated",
        settings=options.model_dump(mode="json"),
        documents={"trial": trial.model_dump(mode="json")},
        as_of=trial.end,
    )
    result = experiment.report(run_id, earlier)
    result._tables = {"returns": experiment.returns_table, "weights": experiment.weights_table}
    page = tear_sheet(result)
    result.files["html"] = home.save(f"backtest-{run_id}.html", page)
    home.journal.finish(run_id, "published", None, result.model_dump(mode="json"), html=digest(page))
    progress("done", 1)
    return result


def _options(home: Home, overrides: Mapping[str, Any]) -> BacktestOptions:
    """The workspace's signal settings, its `[backtest]` table, then the caller's; each after its preset."""
    shared = home.settings.model_dump(include=set(SignalOptions.model_fields), exclude_unset=True)
    options = BacktestOptions(**shared)
    for given, origin in (
        (dict(home.settings.backtest), f" under [backtest] in {FILE}"),
        (dict(overrides), ""),
    ):
        preset = given.pop("preset", None) or "default"
        if preset not in PRESETS:
            raise CitedeskError("bad_option", f"There is no preset {preset!r}. Use {' or '.join(PRESETS)}.")
        options = override(override(options, PRESETS[preset]), given, origin)
    return options
