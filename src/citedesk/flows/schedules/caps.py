"""This module holds a schedule to its caps.

Each run has one budget, to which its notes and its reflections are charged however often it is resumed. A schedule
has one run at a time, so a budget that is capped at what the month has left keeps the month's cap too.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from citedesk.errors import CitedeskError
from citedesk.flows.schedules.telling import MONTH_NEARLY_SPENT
from citedesk.i18n import Phrase
from citedesk.journal.schedules import StoredSchedule
from citedesk.models.interface import Model
from citedesk.records.runs import Usage
from citedesk.records.schedules import ScheduledRun, SchedulePlan
from citedesk.runtime.context import Runtime
from citedesk.runtime.settings import override
from citedesk.stops import CAPPED

_SOME_TOKENS = Usage(input_tokens=1_000, output_tokens=1_000)


class Allowance(NamedTuple):
    """An allowance is what a run may spend in all."""

    max_cost: float | None
    set_by_month: bool = False
    """The month has less left than a run may usually spend."""


async def check_models(runtime: Runtime, plan: SchedulePlan) -> bool:
    """Return whether a plan's models cost money. Raise an error if they lack a price, caps or a key."""
    if not plan.analyze and not plan.reflect:
        return False
    settings = override(runtime.settings, plan.settings)
    async with runtime.open_models(settings, prices_only=True) as pool:
        if plan.reflect and not pool.tiers:
            raise CitedeskError("model_needed", "A reflection needs a model. Name one with --model.")
        models = [*pool.tiers.values(), *filter(None, [pool.verifier])]
        paid = [model.name for model in models if not _is_free(model)]
        unpriced = [model.name for model in models if model.cost(_SOME_TOKENS) is None]
    if not paid:
        return False
    if unpriced:
        raise CitedeskError(
            "unknown_price",
            f"The price of {unpriced[0]} is unknown, so no cap can be kept. Give its input and output USD per "
            f'million tokens under [prices."{unpriced[0]}"] in citedesk.toml, or 0 for both if it is free.',
            in_app=Phrase(
                "The price of {model} is unknown, so no cap can be kept. Pick another model.",
                model=unpriced[0],
            ),
        )
    if plan.max_cost is None or plan.max_monthly_cost is None:
        raise CitedeskError(
            "caps_needed",
            f"{paid[0]} is a paid model, so the schedule needs a cap for each run and for each month. "
            "Add it with both --max-cost USD and --max-monthly-cost USD.",
            in_app=Phrase(
                "{model} costs money, so the schedule needs a cap for each run and one for each month.",
                model=paid[0],
            ),
        )
    if not any(
        model.name.startswith(("local:", "nli:")) for model in models
    ):  # their weights are slow to load
        async with runtime.open_models(settings):
            pass  # opening them shows whether their keys are set
    return True


def month_start(plan: SchedulePlan) -> datetime:
    """Return the start of this calendar month, in the exchange's time."""
    today = datetime.now(UTC).astimezone(ZoneInfo(plan.zone))
    return datetime(today.year, today.month, 1, tzinfo=today.tzinfo)


def month_cost(runtime: Runtime, schedule: StoredSchedule) -> float:
    """Return what a schedule has spent or reserved in this month."""
    return round(runtime.journal.schedules.cost_since(schedule.name, month_start(schedule.plan)), 8)


def allowance_for(runtime: Runtime, schedule: StoredSchedule, run_id: str) -> Allowance:
    """Return what a run may spend, counting what it spent before any interruption."""
    plan = schedule.plan
    if plan.max_cost is None or plan.max_monthly_cost is None:
        return Allowance(plan.max_cost)
    left = max(plan.max_monthly_cost - month_cost(runtime, schedule), 0.0)
    by_month = runtime.journal.schedules.cost_of(run_id) + left
    return Allowance(min(plan.max_cost, by_month), set_by_month=by_month < plan.max_cost - 1e-6)


def cut_a_note_short(runs: Sequence[ScheduledRun]) -> bool:
    """Say whether the month's cap has stopped a note in one of its runs."""
    codes = [{remark.code for remark in run.remarks} for run in runs]
    return any({MONTH_NEARLY_SPENT, CAPPED} <= found for found in codes)


def _is_free(model: Model) -> bool:
    cost = model.cost(_SOME_TOKENS)
    if cost is None:
        return model.name.startswith("ollama:") and not model.name.endswith("cloud")
    return cost == 0
