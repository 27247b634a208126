"""What a backtest of a real model would take, worked out by writing its prompts and sending none."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict

import numpy as np

from citedesk.desk.agenda import Stage, Turn
from citedesk.desk.assignment import Assignment
from citedesk.desk.form import TEXT_LIMIT
from citedesk.desk.packing import packed_request
from citedesk.desk.roles import SOLO
from citedesk.desk.writers import request_for
from citedesk.journal import Journal
from citedesk.lab.sittings import Method, Schedule
from citedesk.models.caller import ceiling, most_tokens
from citedesk.models.interface import Model
from citedesk.models.options import ModelOptions
from citedesk.records.evidence import Evidence
from citedesk.records.lab import Effort, Quote
from citedesk.records.runs import Note, Point, Usage

EXACT_UP_TO = 10_000
"""Stock-dates. Past that, evenly spaced dates stand for the rest."""
_CHARACTERS_A_TOKEN = 4
_FULLNESS = 0.75
"""How much of its allowance an answer is expected to use."""
_LONGEST_NOTE = 3 * (2 * TEXT_LIMIT + 200)
_LONGEST_COMPLAINT = 3_500
"""With room for the lessons too."""
_SECONDS_A_TOKEN = {"local": 0.1, "hosted": 0.025}
"""Until the journal has the model's own."""

Tally = dict[str, Counter[str]]
"""By tier: `calls`, `input` and `output`, and the most of each."""


def quote(
    schedule: Schedule,
    method: Method,
    tiers: Mapping[str, Model],
    options: ModelOptions,
    journal: Journal,
    advance: Callable[[float], None],
) -> Quote:
    sizes = schedule.sent.sum(axis=1)
    rows = np.flatnonzero(sizes)[:: -(-int(sizes.sum()) // EXACT_UP_TO) or 1]
    tally: Tally = {tier: Counter() for tier in tiers}
    cached = 0
    for number, row in enumerate(rows):
        advance(number / len(rows))
        for sitting in schedule.sittings(row):
            for strategy, stages in method.agendas.items():
                keys = method.keys(strategy, sitting)
                found = journal.judgements.find(keys)
                cached += len(found) * (len(stages) > 1)
                pending = [stock for key, stock in zip(keys, sitting.stocks, strict=True) if key not in found]
                _rehearse(pending, stages, method.options.max_drafts, options.max_tokens, tally)

    advance(1)
    scale = float(sizes.sum() / max(sizes[rows].sum(), 1))
    local = options.model.startswith("local:")
    at_once = 1 if local else options.concurrency
    pace = journal.spending.seconds_a_token(options.model) or _SECONDS_A_TOKEN["local" if local else "hosted"]

    def effort(prefix: str, price: Callable[[Model, int, int], float | None]) -> dict[str, float | None]:
        by_tier = {
            t: [round(c[prefix + name] * scale) for name in ("calls", "input", "output")]
            for t, c in tally.items()
        }
        costs = [price(tiers[tier], *tokens) for tier, (_, *tokens) in by_tier.items()]
        calls, tokens_in, tokens_out = map(sum, zip(*by_tier.values(), strict=True))
        cost = None if None in costs else round(sum(filter(None, costs)), 4)
        return {"calls": calls, "input_tokens": tokens_in, "output_tokens": tokens_out, "cost_usd": cost}

    expected, most = effort("", _price), effort("most_", _dearest)
    expected["seconds"] = round((expected["output_tokens"] or 0) * pace / at_once)
    slowest = (
        (most["output_tokens"] or 0) * pace if local else (most["calls"] or 0) * options.timeout / at_once
    )
    return Quote(
        model=options.model,
        decisions=int(sizes.sum()) * schedule.options.model_runs,
        cached=round(cached * scale),
        sampled=scale > 1,
        expected=Effort.model_validate(expected),
        ceiling=Effort.model_validate(most | {"seconds": round(max(slowest, expected["seconds"] or 0))}),
    )


def _rehearse(
    stocks: Sequence[Evidence], stages: Sequence[Stage], drafts: int, max_tokens: int, tally: Tally
) -> None:
    everything = [most_tokens(asdict(request_for(Assignment.of(SOLO, s, (), "en"), (), 0))) for s in stocks]
    notes: list[list[Note]] = [[] for _ in stocks]
    for stage in stages:
        earlier = [list(own) for own in notes]
        for turn in stage:
            given = {
                n: Assignment.of(turn.role, stock, earlier[n], "en", turn.round)
                for n, stock in enumerate(stocks)
            }
            given = {n: assignment for n, assignment in given.items() if assignment.has_material}
            if not given:
                continue
            assignments, packed = list(given.values()), len(given) > 1
            request = (
                packed_request(assignments, max_tokens)
                if packed
                else request_for(assignments[0], (), max_tokens)
            )
            for n, assignment in given.items():
                notes[n].append(_usual_note(turn, assignment))
            written = (
                len(given)
                * (turn.role.points + turn.role.weighs_against)
                * (turn.role.characters * _FULLNESS + 60)
            )
            # At worst a role is shown all the evidence and the longest notes, and each stock is redone alone.
            longest = sum(
                everything[n] + len(one.notes) * _LONGEST_NOTE + _LONGEST_COMPLAINT
                for n, one in given.items()
            )
            alone = drafts + (len(stocks) > 1 and not packed)
            tally[turn.role.tier].update(
                calls=1,
                input=len(request.system + request.prompt + json.dumps(request.schema))
                // _CHARACTERS_A_TOKEN,
                output=round(written / _CHARACTERS_A_TOKEN),
                most_calls=packed + len(given) * alone,
                most_input=longest * (packed + alone),
                most_output=packed * request.max_tokens + len(given) * alone * 2 * max_tokens,
            )


def _usual_note(turn: Turn, assignment: Assignment) -> Note:
    ids, text = list(assignment.sources), "x" * round(turn.role.characters * _FULLNESS)
    points = [
        Point(text=text, draft=text, cites=ids[2 * n : 2 * n + 2] or ids[:1]) for n in range(turn.role.points)
    ]
    return Note(id=turn.id, role=turn.role.name, stance="neutral", points=points)


def _price(model: Model, tokens_in: int, tokens_out: int) -> float | None:
    return _in_calls(lambda a, b: model.cost(Usage(input_tokens=a, output_tokens=b)), tokens_in, tokens_out)


def _dearest(model: Model, tokens_in: int, tokens_out: int) -> float | None:
    return _in_calls(lambda a, b: ceiling(model, a, b), tokens_in, tokens_out)


def _in_calls(price: Callable[[int, int], float | None], tokens_in: int, tokens_out: int) -> float | None:
    """Priced as calls of an ordinary size, since one enormous call would be charged a long-context rate."""
    parts = tokens_in // 50_000 + 1
    each = price(-(-tokens_in // parts), -(-tokens_out // parts))
    return None if each is None else each * parts
