"""Running a backtest in a workspace: its settings, its place in the journal, its files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.journal import new_run_id
from citedesk.journal.database import digest
from citedesk.lab.backtest import Experiment
from citedesk.lab.custom import Strategy, lay_out
from citedesk.lab.panel import build_panel
from citedesk.present.tearsheet import curves, tear_sheet
from citedesk.records.journal import RunRecord
from citedesk.records.lab import Backtest, Quote, Trial
from citedesk.settings.backtest import PRESETS, BacktestOptions
from citedesk.settings.models import RULES, SIMULATED
from citedesk.settings.portfolio import Limits
from citedesk.settings.signals import SignalOptions
from citedesk.workspace.blocking import wait_for
from citedesk.workspace.home import Home
from citedesk.workspace.settings import FILE, TRANSPORT, ModelOverrides, Settings, SignalOverrides, override

OnShare = Callable[[str, float], None]
_NEED_A_MODEL = ("pack", "screen", "blind", "memory", "retry_abandoned", "scheduler")
_SCORING, _SIMULATING = 0.3, 0.6


class BacktestOverrides(SignalOverrides, ModelOverrides, total=False):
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
    limits: bool | None
    pack: int | None
    screen: bool | None
    screen_margin: float | None
    blind: bool | None
    retry_abandoned: bool | None
    capital: float | None
    scheduler: str | None


def run_backtest(
    home: Home,
    signal: Strategy | None,
    weights: Strategy | None,
    overrides: Mapping[str, Any],
    on_progress: OnShare | None,
    confirm: Callable[[Quote], bool] | None = None,
    resumed: str | None = None,
) -> Backtest:
    if signal is not None and weights is not None:
        raise CitedeskError("bad_option", "Pass a signal or weights, not both.")
    (options, settings), progress = (
        _options(home, overrides, resumed=bool(resumed)),
        on_progress or (lambda *_: None),
    )
    progress("scoring", 0)
    panel = build_panel(home.present(), options)
    experiment = Experiment(
        panel,
        options,
        signal=None if signal is None else lay_out(signal, panel, carry=False),
        weights=None if weights is None else lay_out(weights, panel, carry=True),
        limits=Limits(
            **home.settings.model_dump(include=set(Limits.model_fields)) | {"long_only": options.long_only}
        )
        if options.limits
        else None,
        advance=lambda share: progress("simulating the desk", _SCORING + _SIMULATING * share),
    )
    run_id, documents = resumed or new_run_id(), dict[str, Any]()
    with home.journal.claim(run_id):
        if settings is None:
            recorded = options.model_dump(mode="json")
            home.journal.start(
                run_id, "backtest", model=SIMULATED, settings=recorded, documents={}, as_of=panel.days[-1]
            )
            result = _report(home, experiment, run_id)
        else:
            from citedesk.workspace.trials import run_trial

            trial = wait_for(
                run_trial(home, settings, panel, options, run_id, bool(resumed), confirm, progress)
            )
            experiment = replace(experiment, real=trial.ratings if trial.ratings.finished.all() else None)
            result = trial.added_to(_report(home, experiment, run_id), experiment)
            documents["decided"] = trial.decided(result).model_dump(mode="json")
        result._tables = {"returns": experiment.returns_table, "weights": experiment.weights_table}
        grown = curves(result)
        page = tear_sheet(result, grown)
        result.files["html"] = home.save(f"backtest-{run_id}.html", page)
        documents |= {"trial": experiment.trial().model_dump(mode="json"), "curves": grown}
        stored = result.model_dump(mode="json")
        home.journal.finish(run_id, result.outcome, result.reason, stored, documents, html=digest(page))
    progress("done", 1)
    return result


def quote_backtest(home: Home, overrides: Mapping[str, Any], on_progress: OnShare | None) -> Quote:
    from citedesk.workspace.trials import quote_trial

    options, settings = _options(home, overrides)
    if settings is None:
        raise CitedeskError("bad_option", "A quote is for a real model. Name one with --model.")
    panel = build_panel(home.present(), options)
    return wait_for(quote_trial(home, settings, panel, options, on_progress or (lambda *_: None)))


def check_backtest(home: Home, overrides: Mapping[str, Any]) -> None:
    """Raise what running it would."""
    build_panel(home.present(), _options(home, overrides)[0])


def resume_backtest(home: Home, record: RunRecord, overrides: Mapping[str, Any]) -> Backtest:
    """Under its recorded settings, and its own budget."""
    if record.model == SIMULATED:
        raise CitedeskError(
            "not_resumable", f"Run {record.run_id} called no model. Give the command again instead."
        )
    given = {name: value for name, value in overrides.items() if value is not None}
    if changed := given.keys() - TRANSPORT:
        message = (
            f"A backtest resumes as it began. To change {min(changed)}, start another: it reuses what it can."
        )
        raise CitedeskError("bad_option", message)
    return run_backtest(home, None, None, record.settings | given, None, lambda _: True, record.run_id)


def _report(home: Home, experiment: Experiment, run_id: str) -> Backtest:
    return experiment.report(run_id, [Trial(**kept) for kept in home.journal.documents("backtest", "trial")])


def _options(
    home: Home, overrides: Mapping[str, Any], *, resumed: bool = False
) -> tuple[BacktestOptions, Settings | None]:
    """The workspace's signal settings, its `[backtest]` table, then the caller's; each after its preset.

    With them, the model's settings. Only the caller can ask for a model, since the workspace's would be a surprise.
    """
    for_model = {name: value for name, value in overrides.items() if name in ModelOverrides.__annotations__}
    overrides = {name: value for name, value in overrides.items() if name not in for_model}
    if resumed:  # whatever the workspace's settings have become since
        kept = home.settings.model_dump(exclude_unset=True, exclude=set(for_model) - TRANSPORT)
        return override(BacktestOptions(), overrides), Settings().overridden(kept).overridden(for_model)
    settings = home.settings.overridden(for_model)
    shared = home.settings.model_dump(
        include=set(SignalOptions.model_fields) - {"memory"}, exclude_unset=True
    )
    options = BacktestOptions(**shared)
    for given, origin in (
        (dict(home.settings.backtest), f" under [backtest] in {FILE}"),
        (dict(overrides), ""),
    ):
        preset = given.pop("preset", None) or "default"
        if preset not in PRESETS:
            raise CitedeskError("bad_option", f"There is no preset {preset!r}. Use {' or '.join(PRESETS)}.")
        options = override(override(options, PRESETS[preset]), given, origin)
    if for_model.get("model") not in (None, RULES, SIMULATED):
        return options, settings
    if idle := [name for name in _NEED_A_MODEL if overrides.get(name)]:
        raise CitedeskError("bad_option", f"--{idle[0]} is for a real model. Name one with --model.")
    return options, None
