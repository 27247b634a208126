"""A real model's backtest is cut into batches of decisions: one date, one run and one pack of stocks each."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from citedesk.catalog import FURTHER_FACTS
from citedesk.desk.agenda import Stage, Turn, agenda
from citedesk.desk.draft_checks import DraftChecks
from citedesk.desk.drafting import Desk
from citedesk.desk.packing import shortened
from citedesk.desk.point_checks import EvidenceReading
from citedesk.desk.roles import SOLO
from citedesk.desk.stages import run_stages
from citedesk.desk.version import DESK_VERSION, FIRST_DESK_VERSION
from citedesk.desk.writers import ModelWriter
from citedesk.errors import CitedeskError
from citedesk.evidence.blinding import Blinder
from citedesk.evidence.exhibits.assembly import with_exhibits
from citedesk.evidence.gaps import FURTHER_GAPS
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.journal.database import digest
from citedesk.journal.decision_cache import CachedDecision, DecisionCache
from citedesk.lab.lost_decisions import fault_in
from citedesk.lab.membership import ONE_EXCHANGE_FOR_A_MODEL
from citedesk.lab.panel import Panel
from citedesk.lab.past_drafts import PastDrafts, ResumedBatch
from citedesk.market.calendar import moment_of
from citedesk.market.joint_calendar import JointCalendar
from citedesk.market.prices import Mask
from citedesk.models.interface import Model
from citedesk.records.evidence import Evidence
from citedesk.records.note import Depth
from citedesk.records.runs import ChosenDepth, Usage
from citedesk.settings.backtest import BacktestOptions
from citedesk.settings.desk import DeskOptions
from citedesk.settings.models import ModelOptions
from citedesk.settings.signals import EvidenceOptions, SignalOptions
from citedesk.signals.rule import apply_rule
from citedesk.stops import RunStopped, is_final

DESK, ONE_CALL = "model", "model_one_call"
_TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
_NOT_IN_FIRST_VERSION = {
    **dict.fromkeys(("events", "passages", "risk_changes", "flags", "exhibits"), True),
    **{stories: {"__all__": {"importance", "retells"}} for stories in ("news", "market_news")},
}
"""The first release's evidence lacked these fields, so they are no part of the keys of its decisions."""


@dataclass(frozen=True)
class DeskSetup:
    """The setup says how each stock is decided. With the evidence, it is all that a decision depends on."""

    agendas: dict[str, list[Stage]]
    """Each strategy has its own stages."""
    options: DeskOptions
    fingerprint: str
    sampling: dict[str, object]
    retrying: bool
    own_prices: frozenset[str]
    """The user has priced these models. Those prices apply to decisions that were paid for earlier too."""
    version: str = DESK_VERSION
    """A resumed backtest keeps the version of the desk that it began with, and so finds its own decisions."""
    past: PastDrafts | None = None
    """It has these too, if that version is another."""
    depth: Depth = "quick"

    @classmethod
    def of(
        cls, model: ModelOptions, desk: DeskOptions, options: BacktestOptions, version: str = DESK_VERSION
    ) -> "DeskSetup":
        """Take from the settings what bears on a decision."""
        desk = DeskOptions(
            rounds=options.rounds[0],
            risk_rounds=options.risk_rounds,
            max_drafts=desk.max_drafts,
            roles=desk.roles,
        )
        full = options.depth == "full"
        agendas: dict[str, list[Stage]] = {
            DESK: agenda(options.analysts, desk, at_length=full),
            ONE_CALL: [(Turn(SOLO),)],
        }
        if options.pack > 1:
            agendas = {name: shortened(stages) for name, stages in agendas.items()}
        sampling = model.model_dump(
            include={"model", "quick_model", "temperature", "reasoning_effort", "max_tokens"}
        )
        sampling["max_drafts"] = desk.max_drafts
        fingerprint = digest([version, sampling, options.depth if full else options.pack])
        own_prices = frozenset(model.prices)
        return cls(
            agendas,
            desk,
            fingerprint,
            sampling,
            options.retry_abandoned,
            own_prices,
            version,
            depth=options.depth,
        )

    def keys(self, strategy: str, batch: "DecisionBatch") -> list[str]:
        """Return each stock's key in the cache. No role reads the rule's answer, so thresholds are no part of it."""
        turns = [asdict(turn) for stage in self.agendas[strategy] for turn in stage]
        shared = digest([self.fingerprint, turns, batch.run])
        left_out: dict[str, Any] = {"rule": True, "universe": True}
        if self.version == FIRST_DESK_VERSION:
            left_out |= _NOT_IN_FIRST_VERSION
        return [digest([shared, stock.model_dump_json(exclude=left_out)]) for stock in batch.stocks]


class DecisionBatch(NamedTuple):
    """A batch is the stocks that are decided together, with their row and columns in the panel."""

    run: int
    row: int
    columns: list[int]
    stocks: list[Evidence]


class Schedule:
    """The schedule says which stocks are sent on which dates. Evidence is gathered date by date, and not kept."""

    def __init__(self, panel: Panel, options: BacktestOptions, desk_version: str = DESK_VERSION) -> None:
        """A resumed backtest gives the `desk_version` that it began with, so that it asks the same questions."""
        if isinstance(panel.grid.calendar, JointCalendar):
            raise CitedeskError("bad_option", ONE_EXCHANGE_FOR_A_MODEL)
        self.panel, self.options = panel, options
        self._ranks_stories = desk_version != FIRST_DESK_VERSION
        scores = panel.scores
        self.eligible: Mask = (panel.live & scores.seated.any(axis=1, keepdims=True))[:-1]
        verdicts = np.abs(apply_rule(scores.values, scores.seated, options).verdict[:-1])
        near = verdicts >= round(options.threshold - options.screen_margin, 9)
        self.sent: Mask = self.eligible & (near) if options.screen else self.eligible
        self._blinder = Blinder(panel.view.listed.values()) if options.blind else None
        self._gatherer = lru_cache(maxsize=2)(self._gatherer_on)

    def packs(self, row: int) -> list[list[int]]:
        """Split a date's stocks into packs that are as even as they can be."""
        columns = np.flatnonzero(self.sent[row])
        return [
            pack.tolist()
            for pack in np.array_split(columns, math.ceil(len(columns) / self.options.pack) or 1)
            if len(pack)
        ]

    def batches(self, row: int) -> Iterator[DecisionBatch]:
        """Yield a date's batches, for every run."""
        for columns in self.packs(row):
            stocks = [self._evidence(row, column) for column in columns]
            for run in range(self.options.model_runs):
                yield DecisionBatch(run, row, columns, stocks)

    def _evidence(self, row: int, column: int) -> Evidence:
        found = self._gatherer(row).evidence(self.panel.grid.companies[column])
        if self.options.depth == "full":
            return self._with_all_that_a_note_reads(found, self._gatherer(row))
        seats = self.options.analysts
        left_out: dict[str, object] = {"closes": {}, "universe": []} | {
            field: []
            for field, topic in (("news", "news"), ("market_news", "news"), ("posts", "sentiment"))
            if topic not in seats
        }
        facts = {key: fact for key, fact in found.facts.items() if fact.topic in (*seats, "technical")}
        facts = {key: fact for key, fact in facts.items() if key not in FURTHER_FACTS}
        gaps = [gap for gap in found.gaps if gap.code not in FURTHER_GAPS]
        found = found.model_copy(update=left_out | {"facts": facts, "gaps": gaps, "flags": []})
        if not self._ranks_stories:
            unranked = [
                story.model_copy(update={"importance": None, "retells": None}) for story in found.news
            ]
            found = found.model_copy(update={"news": unranked})
        return self._blinder.blind(found) if self._blinder else found

    def _with_all_that_a_note_reads(self, evidence: Evidence, gatherer: EvidenceGatherer) -> Evidence:
        options = EvidenceOptions(**self.options.model_dump(include=set(SignalOptions.model_fields)))
        return with_exhibits(gatherer.with_events_and_passages(evidence), gatherer, options)

    def _gatherer_on(self, row: int) -> EvidenceGatherer:
        cutoff = moment_of(self.panel.grid.calendar.closes[self.panel.sessions[row]])
        return EvidenceGatherer(self.panel.view.at(cutoff), self.options.model_copy(update={"memory": False}))


async def decide_batch(
    batch: DecisionBatch,
    strategy: str,
    setup: DeskSetup,
    writer: ModelWriter,
    cache: DecisionCache,
    readings: Sequence[EvidenceReading],
) -> list[CachedDecision]:
    """Decide on each stock that the cache lacks. Raise `RunStopped` if the backtest cannot go on.

    The strategies share the `readings`, of which each stock has one.
    """
    keys = setup.keys(strategy, batch)
    found = cache.find(keys, abandoned=not setup.retrying)
    if pending := {key: reading for key, reading in zip(keys, readings, strict=True) if key not in found}:
        options = setup.options
        if (
            len(pending) > 1
        ):  # a stock's part of a packed reply is a draft beyond those that it may have alone
            options = options.model_copy(update={"max_drafts": options.max_drafts + 1})
        resumed = ResumedBatch(setup.past, writer) if setup.past else None
        desks = [
            Desk(
                writer.run_id,
                reading.evidence,
                options,
                resumed or writer,
                check=DraftChecks(reading),
                past=resumed,
                formulas=setup.depth == "full",
                depth=ChosenDepth(depth=setup.depth),
            )
            for reading in pending.values()
        ]
        results = await run_stages(desks, setup.agendas[strategy], pack_writer=writer)
        if stop := next((stop for result in results for stop in result.stops if is_final(stop)), None):
            raise RunStopped(stop.code, stop.message)
        costs, settled = [usage.cost_usd for _, usage in writer.replies], {}
        share = None if None in costs else round(math.fsum(filter(None, costs)) / len(pending), 10)
        tokens = _tokens_each(writer.replies, len(pending))
        for key, result in zip(pending, results, strict=True):
            found[key] = CachedDecision(result.rating, share, tokens, fault_in(result))
            if found[key].fault is None:  # what a passing fault cost is tried again next time
                settled[key] = found[key]
        cache.keep(settled)
    return [_repriced(found[key], writer.tiers, setup.own_prices) for key in keys]


def _tokens_each(replies: Sequence[tuple[str, Usage]], stocks: int) -> dict[str, dict[str, float]]:
    """Share the tokens out among the stocks. The result is empty if the server did not count them."""
    tiers = sorted({tier for tier, _ in replies}) if all(usage.input_tokens for _, usage in replies) else []
    return {
        tier: {kind: sum(getattr(u, kind) for t, u in replies if t == tier) / stocks for kind in _TOKENS}
        for tier in tiers
    }


def _repriced(decision: CachedDecision, tiers: Mapping[str, Model], priced: frozenset[str]) -> CachedDecision:
    if not any(tiers[tier].name in priced for tier in decision.tokens):
        return decision
    costs = []
    for tier, counts in decision.tokens.items():
        # A share can be part of a token. A user's price is linear, but a list price can rise with the size.
        scale = 10**6 if tiers[tier].name in priced else 1
        cost = tiers[tier].cost(Usage.model_validate({kind: round(n * scale) for kind, n in counts.items()}))
        if cost is None:
            return decision
        costs.append(cost / scale)
    return decision._replace(cost_usd=round(math.fsum(costs), 10))
