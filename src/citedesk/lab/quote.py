"""What a real model's work would take, worked out by writing its prompts and sending none."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict

import numpy as np

from citedesk.desk.agenda import Stage, Turn
from citedesk.desk.assignment import Assignment
from citedesk.desk.packing import packed_request
from citedesk.desk.roles import SOLO, TEXT_LIMIT
from citedesk.desk.writers import request_for
from citedesk.journal import Journal
from citedesk.lab.batches import DESK, Method, Schedule
from citedesk.models.caller import ceiling, most_tokens
from citedesk.models.interface import Model
from citedesk.records.evidence import Evidence
from citedesk.records.lab import Effort, Quote
from citedesk.records.runs import Note, Point, Usage
from citedesk.settings.models import ModelOptions

EXACT_UP_TO = 10_000
"""Stock-dates. Past that, evenly spaced dates stand for the rest."""
_CHARACTERS_A_TOKEN = 4
_FULLNESS = 0.85
"""How much of its allowance an answer is expected to use."""
_LONGEST_NOTE = 3 * (2 * TEXT_LIMIT + 200)
_LONGEST_COMPLAINT = 3_500
"""With room for the lessons too."""
_SECONDS_A_TOKEN = {"local": 0.1, "hosted": 0.025}
"""Until the journal has the model's own."""

Tally = dict[str, Counter[str]]
"""By tier: `calls`, `input` and `output`, and the most of each."""


class Estimate:
    """Add the work, then ask for its `quote`."""

    def __init__(
        self, tiers: Mapping[str, Model], options: ModelOptions, drafts: int, journal: Journal
    ) -> None:
        self._tiers, self._options, self._drafts, self._journal = tiers, options, drafts, journal
        self._tally: Tally = {tier: Counter() for tier in ("quick", "deep")}

    def add(self, stocks: Sequence[Evidence], stages: Sequence[Stage]) -> None:
        """The stocks go through these stages as one pack."""
        _rehearse(stocks, stages, self._drafts, self._options.max_tokens, self._tally)

    def of_backtest(self, schedule: Schedule, method: Method, advance: Callable[[float], None]) -> Quote:
        sizes, cached = schedule.sent.sum(axis=1), 0
        rows = np.flatnonzero(sizes)[:: -(-int(sizes.sum()) // EXACT_UP_TO) or 1]
        for number, row in enumerate(rows):
            advance(number / len(rows))
            for sitting in schedule.sittings(row):
                for strategy, stages in method.agendas.items():
                    keys = method.keys(strategy, sitting)
                    found = self._journal.decision_cache.find(keys, abandoned=not method.retrying)
                    cached += len(found) * (strategy == DESK)
                    self.add(
                        [stock for key, stock in zip(keys, sitting.stocks, strict=True) if key not in found],
                        stages,
                    )
        advance(1)
        scale = float(sizes.sum() / max(sizes[rows].sum(), 1))
        return self.quote(int(sizes.sum()) * schedule.options.model_runs, round(cached * scale), scale)

    def quote(self, decisions: int, cached: int = 0, scale: float = 1) -> Quote:
        options, local = self._options, self._options.model.startswith("local:")
        pace = (
            self._journal.spending.seconds_a_token(options.model)
            or _SECONDS_A_TOKEN["local" if local else "hosted"]
        )
        expected, most = self._effort("", _price, scale), self._effort("most_", _dearest, scale)
        at_once = 1 if local else min(options.concurrency, max(2 * decisions, 1))
        usual = expected.output_tokens * pace / at_once
        slowest = most.output_tokens * pace if local else most.calls * options.timeout / at_once
        return Quote(
            model=options.model,
            decisions=decisions,
            cached=cached,
            sampled=scale > 1,
            expected=expected.model_copy(update={"seconds": round(usual)}),
            ceiling=most.model_copy(update={"seconds": round(max(slowest, usual))}),
        )

    def _effort(self, prefix: str, price: Callable[[Model, int, int], float | None], scale: float) -> Effort:
        """With no model, there is none."""
        calls, tokens_in, tokens_out = (
            {tier: round(self._tally[tier][prefix + name] * scale) for tier in self._tiers}
            for name in ("calls", "input", "output")
        )
        costs = [price(model, tokens_in[tier], tokens_out[tier]) for tier, model in self._tiers.items()]
        return Effort(
            calls=sum(calls.values()),
            input_tokens=sum(tokens_in.values()),
            output_tokens=sum(tokens_out.values()),
            cost_usd=None if None in costs else round(sum(filter(None, costs)), 4),
            seconds=0,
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
