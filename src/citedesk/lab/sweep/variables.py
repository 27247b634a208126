"""This module says which settings a sweep may vary, and how each kind is treated."""

import difflib
import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.settings.backtest import BacktestOptions
from citedesk.settings.models import ModelOptions

SIGNAL_PREFIX = "signal."
"""This marks a name as a parameter of the user's function, where it could be taken for a setting."""

ASSUMPTIONS: dict[str, Callable[[Sequence[Any]], Any]] = {
    "cost_bp": max,
    "borrow_pct": max,
    "fill": lambda fills: "next_open" if "next_open" in fills else fills[0],
}
"""These describe the world, which no trader chooses. Each function picks the least favourable of some values."""

SAME_PANEL = frozenset(
    {"threshold", "exit_threshold", "min_hold", "max_disagreement", "long_only", "signal_weights"}
    | {"cost_bp", "borrow_pct"}
)
"""These change nothing in the panel. For any other, the panel is loaded once for each value."""

SEEN_BY_FUNCTIONS = frozenset({"threshold", "max_disagreement"})
"""A user's function can read the rule's answers from its frames, so it is run again for each value of these."""

_REFUSED = {
    "rows on different dates or stocks cannot be compared, and the best would only be the luckiest sample": (
        "start end holdout universe benchmark"
    ),
    "it changes how a result is measured, and not the strategy": "preset std drift currency",
    "it chooses another strategy, and a sweep is of one": "fit",
    "it changes nothing that a sweep tests": "rounds risk_rounds runs seed limits capital rank_missing",
    "it is for a real model, and a sweep calls none": (
        "depth pack screen screen_margin blind memory retry_abandoned batch detach scheduler max_drafts "
        + " ".join(ModelOptions.model_fields)
    ),
}
_WHY_NOT = {name: reason for reason, names in _REFUSED.items() for name in names.split()}


def sweepable_settings() -> list[str]:
    """Return the names of the settings that may vary."""
    return [name for name in BacktestOptions.model_fields if name not in _WHY_NOT]


def parameter_named(name: str, functions: Sequence[Callable[..., Any]]) -> str | None:
    """Return the parameter of the user's functions that a grid's name stands for, or None for a setting.

    A name that is neither, or a setting that may not vary, is refused.
    """
    parameters = [parameter for function in functions for parameter in _keywords_of(function)[0]]
    takes_any = any(_keywords_of(function)[1] for function in functions)
    bare = name.removeprefix(SIGNAL_PREFIX)
    if bare != name and (bare in parameters or takes_any):
        return bare
    if name in parameters and name in sweepable_settings():
        raise CitedeskError(
            "bad_option",
            f"{name} is both a setting and a parameter of your function. Write {SIGNAL_PREFIX}{name} for the "
            "parameter, or rename the parameter to sweep the setting.",
        )
    if name in parameters:
        return name
    if name in _WHY_NOT:
        raise CitedeskError("bad_option", f"{name} cannot be swept: {_WHY_NOT[name]}. Give it one value.")
    if name in BacktestOptions.model_fields:
        return None
    what = "neither a setting nor a parameter of your function" if functions else "not a setting"
    if near := difflib.get_close_matches(bare, [*parameters, *BacktestOptions.model_fields], n=1):
        raise CitedeskError("bad_option", f"{name[:60]} is {what}. Did you mean {near[0]}?")
    known = ", ".join([*parameters, *sweepable_settings()])
    raise CitedeskError("bad_option", f"{name[:60]} is {what}. These can be swept: {known}.")


def with_parameters(strategy: Any, parameters: Mapping[str, Any]) -> Any:
    """Return a function with those of the parameters that it takes filled in. A table is returned as it is."""
    if not callable(strategy):
        return strategy
    named, takes_any = _keywords_of(strategy)
    taken = {name: value for name, value in parameters.items() if takes_any or name in named}
    return partial(strategy, **taken) if taken else strategy


def _keywords_of(function: Callable[..., Any]) -> tuple[list[str], bool]:
    """Return the parameters after those that take the data, and whether the function takes any keyword."""
    try:
        parameters = list(inspect.signature(function).parameters.values())[1:]
    except ValueError:  # a compiled function may not say
        return [], True
    named = [one.name for one in parameters if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY)]
    named = [name for name in named if name not in ("closes", "frames")]
    return named, any(one.kind is one.VAR_KEYWORD for one in parameters)
