"""A quote says what a real model's work would take, by writing its prompts and sending none."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict

import numpy as np

from citedesk.desk.agenda import Stage
from citedesk.desk.assignment import Assignment
from citedesk.desk.drafting import Desk
from citedesk.desk.form import MOST_AGAINST
from citedesk.desk.long_redraft_prompt import LONGEST_LONG_REDRAFT
from citedesk.desk.packing import MOST_PACK_CALLS, MOST_PACK_READINGS, packed_request
from citedesk.desk.redraft_prompt import LONGEST_REDRAFT
from citedesk.desk.roles import SOLO, TEXT_LIMIT
from citedesk.desk.stages import run_stages
from citedesk.desk.submissions import Rejection
from citedesk.desk.writers import request_for
from citedesk.journal import Journal
from citedesk.lab.batches import DESK, DeskSetup, Schedule
from citedesk.lab.rehearsal import (
    FULLNESS,
    NO_REPLY,
    PROSE_CHARACTERS_PER_TOKEN,
    answer_sentences,
    answer_tokens,
    prompt_tokens,
    rehearse_note,
    usual_note,
)
from citedesk.lab.sampling import Scale, sample_of
from citedesk.models.caller import ceiling, most_tokens
from citedesk.models.interface import Model, Reply, Request
from citedesk.models.judge import review_effort
from citedesk.models.traits import enumerates_ids, expected_thinking, thinking_room
from citedesk.records.evidence import Evidence
from citedesk.records.lab import Effort, Quote
from citedesk.records.runs import Usage
from citedesk.settings.desk import DeskOptions
from citedesk.settings.models import ModelOptions

EXACT_UP_TO, _EXACT_IF_CACHED = 120, 10_000
"""Past this many stock-dates, a sample of that size stands for the rest."""
_UNSAMPLED = Scale()
_LONGEST_NOTE = 3 * (2 * TEXT_LIMIT + 200)
_LONGEST_LESSONS = 1_000
_SECONDS_PER_TOKEN = {"local": 0.1, "hosted": 0.025}
"""These serve until the journal has the model's own pace."""
_VERIFIER = "verifier"
"""Its calls are tallied as a tier of their own."""
_MOST_SENTENCES = 4
"""A point is meant to be one sentence, and the ceiling allows for this many."""
_REHEARSAL = DeskOptions()

Tally = dict[str, Counter[str]]
"""For each tier, a tally counts `calls`, `input` and `output`, and the most of each."""


class Estimate:
    """Add the work, then ask for its `quote`."""

    def __init__(
        self,
        tiers: Mapping[str, Model],
        options: ModelOptions,
        drafts: int,
        journal: Journal,
        verifier: Model | None = None,
    ) -> None:
        self._tiers, self._options, self._drafts, self._journal = tiers, options, drafts, journal
        self._tally: Tally = {tier: Counter() for tier in ("quick", "deep", _VERIFIER)}
        self._fixed = {tier for tier, model in tiers.items() if not enumerates_ids(model)}
        """These tiers are asked with fixed schemas."""
        if verifier:
            self._tiers = {**tiers, _VERIFIER: verifier}

    async def add(
        self, stocks: Sequence[Evidence], stages: Sequence[Stage], *, formulas: bool = True
    ) -> None:
        """Rehearse these stocks through these stages, as one pack."""
        counter = _CountingWriter(self._tally, stocks, self._drafts, self._options.max_tokens, self._fixed)
        desks = [
            Desk("", stock, _REHEARSAL, counter, check=usual_note, formulas=formulas) for stock in stocks
        ]
        results = await run_stages(desks, stages, pack_writer=counter)
        if _VERIFIER in self._tiers:
            roles = {turn.id: turn.role for stage in stages for turn in stage}
            for note in (note for result in results for note in result.notes):
                role = roles[note.id]
                self._count_reviews(role.points + (MOST_AGAINST if role.weighs_against else 0))

    async def add_note(self, evidence: Evidence, stages: Sequence[Stage]) -> None:
        """Rehearse one stock through stages whose roles write at length."""
        everything = _all_evidence(evidence)
        for call in await rehearse_note(evidence, stages, _REHEARSAL, self._options.max_tokens):
            request, fixed = call.request, call.role.tier in self._fixed
            sent = request_for(call.assignment, (), self._options.max_tokens, fixed=fixed)
            # At worst the notes that it reads are twice as long and cite all else.
            longest = 2 * most_tokens(asdict(sent)) + everything
            self._tally[call.role.tier].update(
                calls=1,
                input=prompt_tokens(sent),
                output=answer_tokens(request),
                most_calls=self._drafts,
                most_input=self._drafts * (longest + LONGEST_LONG_REDRAFT),
                most_output=self._drafts * 2 * request.max_tokens,
            )
            if _VERIFIER in self._tiers:
                self._count_reviews(answer_sentences(request))

    def _count_reviews(self, sentences: int) -> None:
        tokens = self._options.max_tokens
        usual, most = (
            review_effort(sentences, tokens),
            review_effort(sentences * _MOST_SENTENCES, tokens, self._drafts),
        )
        for name in ("calls", "input", "output"):
            self._tally[_VERIFIER].update({name: usual[name], f"most_{name}": most[f"most_{name}"]})

    async def of_backtest(
        self, schedule: Schedule, setup: DeskSetup, advance: Callable[[float], None]
    ) -> Quote:
        """Quote a backtest's decisions that are not in the cache."""
        sample, scale = sample_of(schedule, EXACT_UP_TO)
        cached = await self._add_pending(sample, setup, advance)
        if cached and sample is not schedule:  # a small sample cannot tell how much is left to do
            for tally in self._tally.values():
                tally.clear()
            sample, scale = sample_of(schedule, _EXACT_IF_CACHED)
            cached = await self._add_pending(sample, setup, advance)
        decisions = int(schedule.sent.sum()) * schedule.options.model_runs
        offer = self.quote(decisions, round(cached * scale.stocks), scale)
        return offer.model_copy(update={"depth": setup.depth})

    async def _add_pending(
        self, schedule: Schedule, setup: DeskSetup, advance: Callable[[float], None]
    ) -> int:
        """Rehearse the decisions that are not in the cache, and return how many of the desk's are."""
        rows, cached = np.flatnonzero(schedule.sent.any(axis=1)).tolist(), 0
        for number, row in enumerate(rows):
            advance(number / len(rows))
            for batch in schedule.batches(row):
                for strategy, stages in setup.agendas.items():
                    keys = setup.keys(strategy, batch)
                    found = self._journal.decision_cache.find(keys, abandoned=not setup.retrying)
                    if strategy == DESK:
                        cached += len(found)
                    pending = [
                        stock for key, stock in zip(keys, batch.stocks, strict=True) if key not in found
                    ]
                    if pending and setup.depth == "full" and strategy == DESK:
                        await self.add_note(pending[0], stages)  # at full depth, a batch has one stock
                    elif pending:
                        await self.add(pending, stages, formulas=setup.depth == "full")
        advance(1)
        return cached

    def quote(self, decisions: int, cached: int = 0, scale: Scale = _UNSAMPLED) -> Quote:
        """Price the work that was added. `scale` makes up for what was not rehearsed."""
        options, local = self._options, self._options.model.startswith("local:")
        pace = (
            self._journal.spending.seconds_per_token(options.model)
            or _SECONDS_PER_TOKEN["local" if local else "hosted"]
        )
        expected, most = (
            self._effort("", _price, expected_thinking, scale),
            self._effort("most_", _dearest, thinking_room, scale),
        )
        at_once = 1 if local else min(options.concurrency, max(2 * decisions, 1))
        usual = expected.output_tokens * pace / at_once
        slowest = most.output_tokens * pace if local else most.calls * options.timeout / at_once
        return Quote(
            model=options.model,
            decisions=decisions,
            cached=cached,
            sampled=scale != _UNSAMPLED,
            expected=expected.model_copy(update={"seconds": round(usual)}),
            ceiling=most.model_copy(update={"seconds": round(max(slowest, usual))}),
        )

    def _effort(
        self,
        prefix: str,
        price: Callable[[Model, int, int], float | None],
        thinking: Callable[[Model], int],
        scale: Scale,
    ) -> Effort:
        """Add up the tiers, with the `thinking` of each call. With no model there are none, and so no effort."""
        calls, tokens_in, tokens_out = (
            {tier: round(self._tally[tier][prefix + name] * factor) for tier in self._tiers}
            for name, factor in (("calls", scale.packs), ("input", scale.stocks), ("output", scale.stocks))
        )
        for tier, model in self._tiers.items():
            tokens_out[tier] += calls[tier] * thinking(model)
        costs = [price(model, tokens_in[tier], tokens_out[tier]) for tier, model in self._tiers.items()]
        return Effort(
            calls=sum(calls.values()),
            input_tokens=sum(tokens_in.values()),
            output_tokens=sum(tokens_out.values()),
            cost_usd=None if None in costs else round(sum(filter(None, costs)), 4),
            seconds=0,
        )


class _CountingWriter:
    """This writer counts each request in place of sending it."""

    def __init__(
        self, tally: Tally, stocks: Sequence[Evidence], drafts: int, max_tokens: int, fixed: Collection[str]
    ) -> None:
        self._tally, self._drafts, self._max_tokens, self._fixed = tally, drafts, max_tokens, fixed
        self._in_pack = len(stocks) > 1
        self._all_evidence = {id(stock): _all_evidence(stock) for stock in stocks}

    async def draft(self, assignment: Assignment, step: str, rejections: Sequence[Rejection]) -> Reply:
        fixed = assignment.role.tier in self._fixed
        self._count_expected([assignment], request_for(assignment, (), self._max_tokens, fixed=fixed))
        self._count_worst_alone(assignment, self._drafts + 1 if self._in_pack else self._drafts)
        return NO_REPLY

    async def draft_pack(self, assignments: Sequence[Assignment], step: str) -> list[Reply]:
        request = packed_request(assignments, self._max_tokens, fixed=assignments[0].role.tier in self._fixed)
        self._count_expected(assignments, request)
        self._tally[assignments[0].role.tier].update(
            most_calls=MOST_PACK_CALLS,
            most_input=MOST_PACK_READINGS * sum(map(self._longest_prompt, assignments)),
            most_output=MOST_PACK_CALLS * 2 * request.max_tokens,
        )
        for assignment in assignments:  # at worst, each stock is then redone alone
            self._count_worst_alone(assignment, self._drafts)
        return [NO_REPLY for _ in assignments]

    def _count_expected(self, assignments: Sequence[Assignment], request: Request) -> None:
        role = assignments[0].role
        points = role.points + 1 if role.weighs_against else role.points
        written = len(assignments) * points * (role.characters * FULLNESS + 60)
        self._tally[role.tier].update(
            calls=1,
            input=prompt_tokens(request),
            output=round(written / PROSE_CHARACTERS_PER_TOKEN),
        )

    def _count_worst_alone(self, assignment: Assignment, drafts: int) -> None:
        self._tally[assignment.role.tier].update(
            most_calls=drafts,
            most_input=drafts * self._longest_prompt(assignment),
            most_output=drafts * 2 * self._max_tokens,
        )

    def _longest_prompt(self, assignment: Assignment) -> int:
        """At worst a role is shown all the evidence, the longest notes and its longest draft with the faults."""
        notes = len(assignment.notes) * _LONGEST_NOTE
        return self._all_evidence[id(assignment.evidence)] + notes + _LONGEST_LESSONS + LONGEST_REDRAFT


def _all_evidence(stock: Evidence) -> int:
    """Bound the tokens of a request that shows all the evidence."""
    return most_tokens(asdict(request_for(Assignment.of(SOLO, stock, (), "en"), (), 0)))


def _price(model: Model, tokens_in: int, tokens_out: int) -> float | None:
    return _in_calls(lambda a, b: model.cost(Usage(input_tokens=a, output_tokens=b)), tokens_in, tokens_out)


def _dearest(model: Model, tokens_in: int, tokens_out: int) -> float | None:
    return _in_calls(lambda a, b: ceiling(model, a, b), tokens_in, tokens_out)


def _in_calls(price: Callable[[int, int], float | None], tokens_in: int, tokens_out: int) -> float | None:
    """Price the tokens as calls of an ordinary size, since one enormous call would be charged a long-context rate."""
    parts = tokens_in // 50_000 + 1
    each = price(math.ceil(tokens_in / parts), math.ceil(tokens_out / parts))
    return None if each is None else each * parts
