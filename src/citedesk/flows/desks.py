"""This module sets up the desk of a run that is new, resumed or replayed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from citedesk.desk.drafting import Desk
from citedesk.desk.past_verdicts import JournalledVerdicts
from citedesk.desk.rules_writer import RulesWriter
from citedesk.desk.stand_ins import RecordedWriter, ResumingWriter, SimulatedWriter
from citedesk.desk.version import made_by_this_version
from citedesk.desk.writers import ModelWriter, Writer
from citedesk.models.judge import recorded_verifier
from citedesk.records.earlier_note import EarlierNote
from citedesk.records.evidence import Evidence
from citedesk.records.journal import RunRecord
from citedesk.records.runs import (
    ChosenDepth,
    OnProgress,
)
from citedesk.records.saved_rules import SavedRuleView
from citedesk.runtime.run import Run
from citedesk.settings.models import RULES, SIMULATED
from citedesk.settings.workspace import Settings


def desk_for(run: Run, evidence: Evidence, on_progress: OnProgress | None = None) -> Desk:
    """Return a desk for the run, with the writer that its settings name."""
    models, settings = run.models, run.models.settings
    rules = RulesWriter(settings.threshold)
    model = ModelWriter(run.id, models.caller, models.tiers, settings.max_tokens)
    stand_ins: dict[str, Writer] = {RULES: rules, SIMULATED: SimulatedWriter(rules, model)}
    return Desk(
        run.id,
        evidence,
        settings,
        stand_ins.get(settings.model, model),
        run.journal,
        on_progress,
        verifier=run.verifier,
    )


def desk_as_left(run: Run, record: RunRecord, evidence: Evidence, on_progress: OnProgress | None) -> Desk:
    """Return the desk of a run that goes on. If another version began it, its replies and checks so far stand."""
    desk = on_terms(desk_for(run, evidence, on_progress), record.documents)
    if made_by_this_version(record.documents):
        return desk
    return replace(desk, writer=ResumingWriter(record.calls, desk.writer), past=JournalledVerdicts(record))


def desk_to_replay(
    record: RunRecord, evidence: Evidence, settings: Settings, recorded: RecordedWriter
) -> Desk:
    """Return a desk that calls no model and journals nothing."""
    writer: Writer = RulesWriter(settings.threshold) if record.model == RULES else recorded
    past = None if made_by_this_version(record.documents) else JournalledVerdicts(record)
    desk = Desk(record.run_id, evidence, settings, writer, past=past, verifier=recorded_verifier(record))
    return on_terms(desk, record.documents)


def on_terms(desk: Desk, documents: Mapping[str, Any]) -> Desk:
    """Return the desk with the depth, the earlier note and the saved rule's view that its run settled.

    A run that recorded no depth is quick.
    """
    earlier, view = documents.get("earlier"), documents.get("saved_rule")
    return replace(
        desk,
        depth=ChosenDepth.model_validate(documents.get("depth", {})),
        earlier=EarlierNote.model_validate(earlier) if earlier else None,
        saved_rule=SavedRuleView.model_validate(view) if view else None,
    )
