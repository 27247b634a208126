"""This module chooses between the research note and the quick report.

`auto` rehearses the note's calls with no model, and holds them against the model's limits and the cap. The same
evidence, settings and money left always give the same choice.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict

from citedesk.desk.agenda import agenda
from citedesk.i18n import Phrase
from citedesk.lab.rehearsal import (
    FULLNESS,
    PlannedCall,
    answer_sentences,
    answer_tokens,
    prompt_tokens,
    rehearse_note,
)
from citedesk.models.caller import ceiling, most_tokens
from citedesk.models.capacity import Capacity, capacity_of
from citedesk.models.context_guard import served_by_ollama
from citedesk.models.interface import Model
from citedesk.models.judge import review_effort
from citedesk.models.traits import expected_thinking
from citedesk.records.evidence import Evidence
from citedesk.records.runs import ChosenDepth, Usage
from citedesk.runtime.models import ModelPool
from citedesk.settings.models import ModelOptions

MOST_NOTES_IN_A_PROPOSAL = 3
"""A proposal on more stocks than this is read for its trades, so `auto` gives each stock a quick report."""
_FEWEST_PARAMETERS = 7e9
"""A local model that is smaller than this is not asked for the note's long answers."""
_REDRAFTS = 0.1
"""This share is added to the expected cost for drafts that are sent back."""
_REASONING = {"medium": 2, "high": 3, "xhigh": 4, "max": 4}
"""At these efforts, a reply is expected to take this many times the tokens of its answer."""


async def choose_depth(
    models: ModelPool, stocks: Sequence[Evidence], *, in_proposal: bool = False
) -> ChosenDepth:
    """Return the depth for stocks that share one cap."""
    settings = models.settings
    if settings.depth != "auto":
        return ChosenDepth(depth=settings.depth)
    reason = _too_many(len(stocks)) if in_proposal else None
    if reason is None and models.tiers:
        stages, calls = agenda(settings.analysts, settings, at_length=True), []
        for evidence in stocks:
            if evidence.rule.seated:
                calls += await rehearse_note(evidence, stages, settings, settings.max_tokens)
        if calls:
            reason = (
                await _beyond_models(models, calls) or _cut_off(models, calls) or _beyond_cap(models, calls)
            )
    if reason is None:
        return ChosenDepth(depth="full")
    return ChosenDepth(depth="quick", why_quick=reason.stored)


async def real_capacity(model: Model, options: ModelOptions) -> tuple[Capacity, bool]:
    """Return what is known of a model, and whether its context is the one that Ollama reports.

    The `context_window` setting can lower that context. It cannot raise it, as it does not set the server up.
    """
    capacity, served = capacity_of(model, options), await served_by_ollama(model)
    if served is None:
        return capacity, False
    if served.context is None or served.context > (options.context_window or served.context):
        return capacity._replace(parameters=served.parameters), False
    return Capacity(served.context, served.parameters), True


def _too_many(stocks: int) -> Phrase | None:
    if stocks <= MOST_NOTES_IN_A_PROPOSAL:
        return None
    return Phrase(
        "A proposal on more than {most} stocks gives each a quick report. For research notes, add --depth full.",
        most=MOST_NOTES_IN_A_PROPOSAL,
    )


async def _beyond_models(models: ModelPool, calls: Sequence[PlannedCall]) -> Phrase | None:
    """Say so if a tier's model is too small, or its context cannot hold a prompt together with its reply."""
    for tier, model in models.tiers.items():
        capacity, from_ollama = await real_capacity(model, models.settings)
        if capacity.parameters is not None and capacity.parameters < _FEWEST_PARAMETERS:
            return Phrase(
                "{model} has {size:.2g} billion parameters, and a research note asks for {fewest:.0f} billion or "
                "more. To try it anyway, add --depth full.",
                model=model.name,
                size=capacity.parameters / 1e9,
                fewest=_FEWEST_PARAMETERS / 1e9,
            )
        requests = [call.request for call in calls if call.role.tier == tier]
        needed = max((prompt_tokens(request) + request.max_tokens for request in requests), default=0)
        if capacity.context is None or needed <= capacity.context:
            continue
        figures = {"needed": _rounded_up(needed, 1_000), "model": model.name, "context": capacity.context}
        if from_ollama:
            return Phrase(
                "A research note needs a context of about {needed:,} tokens, and Ollama gives {model} {context:,}. "
                "Raise OLLAMA_CONTEXT_LENGTH on the server, or the model's num_ctx.",
                **figures,
            )
        if capacity.assumed:
            return Phrase(
                "A research note needs a context of about {needed:,} tokens, and Ollama gives {model} {context:,} "
                "by default. Raise OLLAMA_CONTEXT_LENGTH on the server, and give the same number to "
                "--context-window.",
                **figures,
            )
        return Phrase(
            "A research note needs a context of about {needed:,} tokens, and {model} has {context:,}. "
            "Use a model with a longer context, or raise --context-window if this one has more.",
            **figures,
        )
    return None


def _cut_off(models: ModelPool, calls: Sequence[PlannedCall]) -> Phrase | None:
    """Say so if an answer that uses all of its allowance would run out of tokens."""
    shortfall = max(answer_tokens(call.request) / FULLNESS / call.request.max_tokens for call in calls)
    if shortfall <= 1:
        return None
    return Phrase(
        "A research note's answers would be cut off at a max_tokens of {given:,}. "
        "Raise --max-tokens to {needed}, or more.",
        given=models.settings.max_tokens,
        needed=_rounded_up(models.settings.max_tokens * shortfall, 100),
    )


def _beyond_cap(models: ModelPool, calls: Sequence[PlannedCall]) -> Phrase | None:
    """Say so if the cap might stop the work.

    The cap has to hold the expected cost, some redrafts, and the largest reservation. Only one reservation counts,
    because a call waits for the others to settle.
    """
    left = models.money_left()
    if left is None:
        return None
    expected = models.settings.repeat * sum(_expected_cost(models, call) for call in calls)
    needed = expected * (1 + _REDRAFTS) + max(_reservation(models, call) for call in calls)
    if needed <= left:
        return None
    return Phrase(
        "At full depth this would cost about ${expected:,.2f}, and needs ${needed:,.2f} under the cap to be safe. "
        "The cap leaves ${left:,.2f}. For a research note, raise --max-cost.",
        expected=expected,
        needed=math.ceil(needed * 100) / 100,
        left=math.floor(round(left * 100, 6)) / 100,
    )


def _expected_cost(models: ModelPool, call: PlannedCall) -> float:
    settings, request = models.settings, call.request
    written = answer_tokens(request) * _REASONING.get(settings.reasoning_effort or "", 1)
    model = models.tiers[call.role.tier]
    written = min(written, request.max_tokens) + expected_thinking(model)
    cost = model.cost(Usage(input_tokens=prompt_tokens(request), output_tokens=written)) or 0.0
    if models.verifier is None:
        return cost
    review = review_effort(answer_sentences(request), settings.max_tokens)
    usage = Usage(input_tokens=review["input"], output_tokens=review["output"])
    return cost + (models.verifier.cost(usage) or 0.0)


def _reservation(models: ModelPool, call: PlannedCall) -> float:
    model, request = models.tiers[call.role.tier], call.request
    return ceiling(model, most_tokens(asdict(request)), request.max_tokens) or 0.0


def _rounded_up(number: float, step: int) -> int:
    return math.ceil(number / step) * step
