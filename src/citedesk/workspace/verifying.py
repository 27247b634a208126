"""Exporting, verifying and replaying a run. None of it needs a model, a key or the store."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from citedesk.desk.analysis import analyze
from citedesk.desk.assignment import citable
from citedesk.desk.brief.steps import BriefSteps, Recorded, load_engine
from citedesk.desk.draft_checks import check_point
from citedesk.desk.stand_ins import RecordedWriter
from citedesk.desk.steps import Desk, walk
from citedesk.errors import CitedeskError
from citedesk.journal.database import digest
from citedesk.journal.integrity import sealed_digests, tampering
from citedesk.present.report import markdown
from citedesk.records.base import SCHEMA_VERSION
from citedesk.records.journal import RunRecord
from citedesk.records.proofs import Replay, Verification
from citedesk.records.runs import Analysis, Research
from citedesk.settings.models import RULES
from citedesk.workspace.home import Home
from citedesk.workspace.job import open_job
from citedesk.workspace.publishing import KINDS, stored_result
from citedesk.workspace.settings import Settings, read_text

_LARGEST_EXPORT = 200 << 20


def read_export(path: Path) -> RunRecord:
    try:
        if path.stat().st_size > _LARGEST_EXPORT:
            raise ValueError(f"it is over {_LARGEST_EXPORT >> 20} MB")
        content = json.loads(read_text(path))
        if content["schema_version"] > SCHEMA_VERSION:
            raise CitedeskError(
                "export_version", f"{path} was written by a newer citedesk. Upgrade to open it."
            )
        return RunRecord.model_validate(content)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        cause = str(error).splitlines()[0]
        raise CitedeskError(
            "bad_export", f"{path} is not a run from `citedesk runs export` ({cause})."
        ) from None


def verify(record: RunRecord, reports: Path | None) -> Verification:
    """`reports` is the folder that should hold the run's files, if it is at hand."""
    problems, figures = tampering(record), 0
    if record.kind in KINDS and "result" in record.documents:
        try:
            result = stored_result(record)
            figures = sum(
                len(point.claims) for note in result.notes for point in (*note.points, *note.against)
            )
            problems += _recheck(result, same_version=record.version == version("citedesk"))
        except (ValueError, KeyError, AttributeError, TypeError):  # whatever an edit has made of it
            problems.append("The result or its evidence can no longer be read.")
    if reports and not problems:
        problems += _changed_files(record, reports)
    seal = record.events[-1].hash if record.events else ""
    return Verification(
        run_id=record.run_id, problems=problems, claims=figures, entries=len(record.events), seal=seal
    )


async def replay(record: RunRecord) -> Replay:
    """The run goes through every step and check again, in a journal that is thrown away."""
    original = stored_result(record)
    settings = Settings.model_validate(record.settings)
    recorded = RecordedWriter(record.calls, settings.max_tokens)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        async with open_job(Home.scratch(folder), settings.overridden({"model": RULES})) as job:
            desk: Desk = job.start_desk(record.run_id, record.kind, original.evidence)
            desk = desk if record.model == RULES else replace(desk, writer=recorded)
            again: Research
            if isinstance(original, Analysis):
                again = await analyze(desk, settings.analysts, walk, record.model, original.quick_model)
            else:
                steps = BriefSteps(
                    original.ticker, Recorded(original.evidence), record.model, lambda _: desk, lambda b: b
                )
                again = await load_engine("langgraph").run(steps)
    report, before = (
        markdown(again) if again.outcome == "published" else None,
        original.report or original.draft,
    )
    return Replay(
        run_id=record.run_id,
        ticker=again.ticker,
        as_of=again.as_of,
        outcome=again.outcome,
        decision=again.decision if isinstance(again, Analysis) else None,
        report=report,
        identical=report == before and again.notes == original.notes,
        changed_prompts=recorded.changed_prompts,
    )


def _recheck(result: Research, *, same_version: bool) -> Iterator[str]:
    evidence = result.evidence
    sources = citable(evidence) | (result.proposed if isinstance(result, Analysis) else {})
    for key, item in sources.items():
        if item.known_at > evidence.cutoff:
            yield f"The evidence {key} became known after the cutoff."
    for note in result.notes:
        for point in (*note.points, *note.against):
            again, faults = check_point(point.draft, point.cites, sources, evidence, result.lang)
            yield from (f"{note.id}: {fault.message}" for fault in faults)
            if same_version and not faults and again.text != point.text:
                yield f"{note.id}: {point.text!r} is not what its draft and its facts give."
    text = result.report or result.draft
    if text and same_version and markdown(result) != text:  # another version lays the report out its own way
        yield "The report is not what the run's checked notes give."


def _changed_files(record: RunRecord, reports: Path) -> Iterator[str]:
    """By name, since a workspace can be moved. A file that has been tidied away is no fault."""
    sealed = sealed_digests(record)
    for kind, recorded in record.documents.get("result", {}).get("files", {}).items():
        path = reports / Path(recorded).name
        if path.is_file() and digest(path.read_bytes().decode(errors="replace")) != sealed.get(kind):
            yield f"The report {path.name} was changed after it was published."
