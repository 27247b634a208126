"""`runs score` scores past decisions, keeps their outcomes in the store, and reflects on them."""

import asyncio
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

import polars as pl

from citedesk.desk.agenda import Turn
from citedesk.desk.roles import REFLECTOR
from citedesk.desk.stages import take_turn
from citedesk.errors import CitedeskError
from citedesk.evidence.memory import Lesson, lesson_facts
from citedesk.flows.analyze import AnalyzeFlow
from citedesk.flows.base import Flow
from citedesk.flows.desks import desk_for
from citedesk.ingest.saving import save_derived
from citedesk.lab.outcomes import outcome_of
from citedesk.lab.track_record import OUTDATED, track_record
from citedesk.market.cutoff import When
from citedesk.market.schema import OUTCOMES
from citedesk.records.portfolio import TrackRecord, Waiting
from citedesk.records.runs import Failure, Note, Usage
from citedesk.runtime.context import Runtime
from citedesk.runtime.models import ModelPool
from citedesk.runtime.run import Run
from citedesk.settings.models import Caps

Row = dict[str, Any]
REFLECTION_STOPPED = "Reflection stopped:"


class ReflectFlow(Flow):
    """A model writes a line on each outcome. It faces the checks that any note does, and is dropped if it fails."""

    kind = "reflect"

    async def execute(self, as_of: When) -> tuple[Usage, str | None]:
        """Reflect on each outcome that has no reflection. Return the cost, and why it stopped if it did."""
        market = self.runtime.present()
        outcomes = market.on(None, as_of).rows(OUTCOMES).filter(pl.col("reflection").is_null())
        async with self.runtime.open_models(self.settings) as models:
            if not models.tiers:
                raise CitedeskError("model_needed", "A reflection needs a model. Name one with --model.")
            async with self._run_for(models, market.cutoff.date()) as run:
                rows = await models.each(lambda row: self._reflect(run, row), outcomes.iter_rows(named=True))
                _keep(self.runtime, list(filter(None, rows)))
                run.finish({})
                return run.usage, run.ending.reason

    def _run_for(self, models: ModelPool, day: date) -> Run:
        """A job goes on with the run that it began before an interruption, so that no reply is paid for twice."""
        earlier = self.runtime.earlier_run(self.kind)
        if earlier is None:
            return self.runtime.run(self.kind, models, as_of=day)
        run = self.runtime.existing_run(earlier)
        run.take_up(models, Caps())
        run.reopen()
        return run

    async def _reflect(self, run: Run, row: Row) -> Row | None:
        decided = AnalyzeFlow(self.runtime).result(run.journal.record(row["run_id"], calls=False))
        facts = decided.evidence.facts | lesson_facts([Lesson.of(row)])
        desk = desk_for(run, decided.evidence.model_copy(update={"facts": facts}))
        (result,) = await take_turn(Turn(REFLECTOR), [(desk, decided.notes)])
        if isinstance(result, Failure):
            run.stops.append(result)
        return row | {"reflection": result.points[0].text} if isinstance(result, Note) else None


async def score(
    runtime: Runtime, as_of: When, overrides: Mapping[str, Any], *, reflect: bool, again: bool
) -> TrackRecord:
    """Score each decision whose horizon has passed, and return the track record."""
    flow = ReflectFlow(runtime, overrides)
    waiting = await asyncio.to_thread(
        score_decisions, flow.runtime, as_of, flow.settings.benchmark, again=again
    )
    notes, usage = [], Usage()
    if reflect:
        usage, reason = await flow.execute(as_of)
        if reason:
            notes.append(f"{REFLECTION_STOPPED} {reason}")
    record = track_record(runtime.present().on(None, as_of), waiting)
    return record.model_copy(update={"notes": [*record.notes, *notes], "usage": usage})


def last_scored(runtime: Runtime, as_of: When = None) -> TrackRecord:
    """Return the track record as it was last scored, with only the outcomes that were known on a date."""
    return track_record(runtime.present().on(None, as_of))


def score_decisions(
    runtime: Runtime,
    as_of: When,
    benchmark: str | None,
    *,
    again: bool = False,
    before_each: Callable[[float], None] | None = None,
) -> list[Waiting]:
    """Keep the outcomes of the decisions that can be scored, and return those that cannot be yet.

    `before_each` is told the share that is done. If it raises, nothing is kept.
    """
    present, journal = runtime.present(), runtime.journal
    market = present.on(None, as_of)
    # A stock that seemed delisted is scored again, since its prices may yet turn up.
    done = set() if again else set(market.rows(OUTCOMES).remove(pl.col("delisted") | OUTDATED)["run_id"])
    # An outdated score keeps the benchmark that it was given, unless another is asked for.
    outdated = dict(present.rows(OUTCOMES).filter(OUTDATED).select("run_id", "benchmark").iter_rows())
    rows, waiting = [], []
    decisions = journal.first_decisions(AnalyzeFlow.kind, market.cutoff.date())
    unscored = [run_id for run_id in decisions if run_id not in done]
    for place, run_id in enumerate(unscored):
        if before_each:
            before_each(place / len(unscored))
        record = journal.record(run_id, calls=False)
        result = AnalyzeFlow(runtime).result(record)
        earlier = outdated[run_id] if market.find(outdated.get(run_id, "")) else None
        against = benchmark or earlier or record.settings.get("benchmark")
        outcome = outcome_of(market, result, record.started_at, against)
        if isinstance(outcome, Waiting):
            waiting.append(outcome)
        else:
            rows.append(outcome)
    if rows:
        _replace(runtime, OUTCOMES.conform(pl.DataFrame(rows, infer_schema_length=None)))
    return waiting


def _replace(runtime: Runtime, scored: pl.DataFrame) -> None:
    """Put these outcomes in place of their runs' earlier ones. A reflection stays only if its figures do."""
    same = ["run_id", "return_pct", "benchmark_pct"]
    with runtime.store.edit() as (snapshot, changes):
        stored = snapshot.frame(OUTCOMES)
        reflections = stored.select(*same, "reflection").drop_nulls().unique(same)
        scored = OUTCOMES.conform(scored.drop("reflection").join(reflections, on=same, how="left"))
        others = stored.join(scored, on="run_id", how="anti")
        changes[OUTCOMES.name] = pl.concat([others, scored]).sort(OUTCOMES.key)


def _keep(runtime: Runtime, rows: list[Row]) -> None:
    if rows:
        save_derived(runtime.store, OUTCOMES, pl.DataFrame(rows, infer_schema_length=None))
