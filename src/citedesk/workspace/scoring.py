"""Scoring the journal's decisions, and keeping their outcomes in the store."""

from typing import Any

import polars as pl

from citedesk.desk.agenda import Turn
from citedesk.desk.roles import REFLECTOR
from citedesk.desk.steps import Halt
from citedesk.errors import CitedeskError
from citedesk.evidence.memory import Lesson, lesson_facts
from citedesk.ingest.merge import Merge
from citedesk.journal import new_run_id
from citedesk.lab.track_record import outcome_of, track_record
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When
from citedesk.market.schema import OUTCOMES
from citedesk.records.portfolio import TrackRecord
from citedesk.records.runs import Analysis, Note, Usage
from citedesk.workspace.blocking import wait_for
from citedesk.workspace.home import Home
from citedesk.workspace.job import open_job
from citedesk.workspace.publishing import stored_result
from citedesk.workspace.settings import Settings

Row = dict[str, Any]


def score(home: Home, as_of: When, settings: Settings, *, reflect: bool, again: bool) -> TrackRecord:
    def view() -> AsOf:
        return home.present().on(None, as_of)

    market, journal = view(), home.journal
    # A stock's prices may yet turn up.
    done = set() if again else set(market.rows(OUTCOMES).remove("delisted")["run_id"])
    rows, pending = [], 0
    for run_id in (run_id for run_id in journal.first_decisions(market.cutoff.date()) if run_id not in done):
        record = journal.record(run_id, calls=False)
        result = stored_result(record)
        assert isinstance(result, Analysis)
        row = outcome_of(
            market, result, record.started_at, settings.benchmark or record.settings.get("benchmark")
        )
        rows += [row] if row else []
        pending += row is None
    _keep(home, rows)
    notes = [
        f"{pending:,} decisions wait for their horizon, or for prices of the stock or a benchmark."
    ] * bool(pending)
    usage = Usage()
    if reflect:
        usage = wait_for(
            _reflect(home, view().rows(OUTCOMES).filter(pl.col("reflection").is_null()), settings, notes)
        )
    return track_record(view()).model_copy(update={"pending": pending, "notes": notes, "usage": usage})


async def _reflect(home: Home, outcomes: pl.DataFrame, settings: Settings, notes: list[str]) -> Usage:
    """A reflection faces the checks that any note does, and is dropped if it fails them."""
    async with open_job(home, settings) as job:
        if not job.tiers:
            raise CitedeskError("model_needed", "A reflection needs a model. Name one with --model.")
        job.start(run_id := new_run_id(), "reflect", {}, None, home.present().cutoff.date())
        stops = []

        async def reflect(row: Row) -> Row | None:
            result = stored_result(home.journal.record(row["run_id"], calls=False))
            evidence = result.evidence.model_copy(
                update={"facts": result.evidence.facts | lesson_facts([Lesson.of(row)])}
            )
            try:
                note = await job.desk(run_id, evidence).perform(Turn(REFLECTOR), result.notes)
            except Halt as halt:
                stops.append(halt.failure)
                return None
            return row | {"reflection": note.points[0].text} if isinstance(note, Note) else None

        _keep(home, list(filter(None, await job.each(reflect, outcomes.iter_rows(named=True)))))
    reason = stops[0].message if stops else None
    notes += [f"Reflection stopped: {reason}"] * bool(stops)
    home.journal.finish(
        run_id, "published" if not stops else "capped" if stops[0].code == "capped" else "error", reason, {}
    )
    return home.journal.spending.usage(run_id)


def _keep(home: Home, rows: list[Row]) -> None:
    if rows:
        with home.store.edit() as (snapshot, changes):
            frame = OUTCOMES.conform(pl.DataFrame(rows, infer_schema_length=None))
            changes.update(Merge(snapshot, {OUTCOMES.name: [frame]}).tables)
