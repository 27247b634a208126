"""This module says which settings a backtest runs under."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.runtime.settings import override
from citedesk.settings.backtest import PRESETS, BacktestOptions
from citedesk.settings.models import RULES, SIMULATED, ModelOptions
from citedesk.settings.signals import SignalOptions
from citedesk.settings.workspace import FILE, TRANSPORT, Settings

FOR_THE_MODEL = frozenset({*ModelOptions.model_fields, "max_drafts"})
"""These settings of a backtest are the workspace's, and not its `[backtest]` table's."""
_NEED_A_MODEL = ("pack", "screen", "blind", "memory", "retry_abandoned", "scheduler", "batch")
_HAVE_BATCHES = ("openai", "openai-responses", "anthropic", "google")


class BacktestPlan(NamedTuple):
    """A plan has the backtest's own options, and a real model's settings if one takes part."""

    options: BacktestOptions
    model: Settings | None


def new_plan(workspace: Settings, overrides: Mapping[str, Any]) -> BacktestPlan:
    """Lay the `[backtest]` table over the workspace's signal settings, and the caller's over that.

    Each comes after its own preset. Only the caller can ask for a model, since the workspace's would be a surprise.
    """
    if "verifier" in overrides:
        message = "A backtest keeps ratings and publishes no text, so it takes no verifier. Leave it out."
        raise CitedeskError("bad_option", message)
    for_model, own = _split(overrides)
    model = override(workspace, for_model)
    shared = workspace.model_dump(include=set(SignalOptions.model_fields) - {"memory"}, exclude_unset=True)
    options = BacktestOptions(**shared)
    for layer, origin in ((workspace.backtest, f" under [backtest] in {FILE}"), (own, "")):
        preset = layer.get("preset", "default")
        if preset not in PRESETS:
            raise CitedeskError("bad_option", f"There is no preset {preset!r}. Use {' or '.join(PRESETS)}.")
        options = override(override(options, PRESETS[preset]), layer, origin)
    if for_model.get("model") not in (None, RULES, SIMULATED):
        if options.batch:
            _check_batches(model)
        return BacktestPlan(options, model)
    if own.get("depth") == "full":
        raise CitedeskError("bad_option", "--depth full is for a real model. Name one with --model.")
    if idle := [name for name in _NEED_A_MODEL if own.get(name)]:
        raise CitedeskError("bad_option", f"--{idle[0]} is for a real model. Name one with --model.")
    return BacktestPlan(options, None)


def resumed_plan(
    workspace: Settings, recorded: Mapping[str, Any], overrides: Mapping[str, Any]
) -> tuple[BacktestOptions, Settings]:
    """Return the settings that a backtest recorded, whatever the workspace's have become since."""
    if changed := overrides.keys() - TRANSPORT - {"detach"}:
        message = (
            f"A backtest resumes as it began. To change {min(changed)}, start another: it reuses what it can."
        )
        raise CitedeskError("bad_option", message)
    for_model, own = _split({**recorded, **overrides})
    current = workspace.model_dump(
        exclude_unset=True, exclude={*FOR_THE_MODEL - TRANSPORT, "max_calls", "max_cost"}
    )
    return override(BacktestOptions(), own), override(override(Settings(), current), for_model)


def _check_batches(model: Settings) -> None:
    for name in filter(None, (model.model, model.quick_model)):
        if name.partition(":")[0] not in _HAVE_BATCHES:
            fix = "Use a model of openai:, anthropic: or google:, or leave out --batch."
            raise CitedeskError(
                "bad_option",
                f"--batch cannot be used with {name[:60]}. {fix}",
                in_app=Phrase(
                    "{model} has no batches. Only OpenAI's, Anthropic's and Google's models do.",
                    model=name[:60],
                ),
            )


def _split(settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    for_model = {name: value for name, value in settings.items() if name in FOR_THE_MODEL}
    return for_model, {name: value for name, value in settings.items() if name not in FOR_THE_MODEL}
