"""This module decides whether a run may be sent, and packs it."""

from pathlib import Path
from typing import Any

from citedesk.delivery.parcel import Attachment, Parcel
from citedesk.errors import CitedeskError
from citedesk.flows.exporting import report_file
from citedesk.flows.history import History
from citedesk.present.digest import message as digest_message
from citedesk.present.report_message import report_message
from citedesk.records.digest import Digest
from citedesk.records.runs import Research
from citedesk.runtime.context import Runtime
from citedesk.runtime.files import find_file

_MOST_ATTACHED_BYTES = 7 << 20
"""Encoding adds a third, and many mail servers stop at 10 MB."""
_LOCAL_PATHS = ("report_path", "html_path", "files")
_WHY_NOT = {
    None: "has not finished. Wait for it, or resume it",
    "awaiting_review": "awaits review. Approve it first, with `citedesk runs approve`",
    "rejected": "was rejected in review. Run it again",
}


def parcel_of(runtime: Runtime, run_id: str) -> tuple[Parcel, list[str]]:
    """Return a run's parcel, and a sentence for each of its notes that is not attached."""
    result = _sendable(runtime, run_id)
    record = runtime.journal.record(run_id, calls=False)
    data = _without_paths(result.to_json())
    if isinstance(result, Research):
        return Parcel(record.kind, report_message(result), run_id, data, (_file_of(runtime, result),)), []
    message = digest_message(result, record.settings.get("lang") or runtime.settings.lang)
    attachments, left_out = _notes_of(runtime, result)
    data["notes"] = [_without_paths(note) for note in data["notes"]]
    return Parcel(record.kind, message, run_id, data, attachments), left_out


def _sendable(runtime: Runtime, run_id: str) -> Digest | Research:
    """Return the run's result, if it is a digest or a published report, and passes `verify`."""
    history = History(runtime)
    run = history.summary(run_id)
    if run.outcome in _WHY_NOT:
        raise CitedeskError("not_sendable", f"Run {run_id} {_WHY_NOT[run.outcome]}.")
    if problems := history.verify(run_id).problems:
        raise CitedeskError("altered", f"Run {run_id} fails `verify`, so it is not sent. {problems[0]}")
    try:
        result = history.result(run_id)
    except CitedeskError:
        result = None
    if not isinstance(result, Digest | Research):
        raise CitedeskError(
            "not_sendable",
            f"Run {run_id} ({run.kind}) has no digest, note or brief to send. See `citedesk runs list`.",
        )
    if isinstance(result, Research) and run.outcome != "published":
        raise CitedeskError("not_sendable", f"Run {run_id} ended as {run.outcome}, with no report to send.")
    return result


def _notes_of(runtime: Runtime, digest: Digest) -> tuple[tuple[Attachment, ...], list[str]]:
    """Attach the notes that are published now, which includes any that were approved after the digest was made."""
    attachments, left_out, room = [], [], _MOST_ATTACHED_BYTES
    for note in digest.notes:
        if note.run_id is None:
            continue
        try:
            result = _sendable(runtime, note.run_id)
        except CitedeskError as error:
            left_out.append(f"The note on {note.ticker} is not attached. {error.message}")
            continue
        assert isinstance(result, Research)
        file = _file_of(runtime, result)
        if len(file.content) > room:
            fix = f"Send it by itself: citedesk deliver {note.run_id}"
            left_out.append(f"The note on {note.ticker} would make the message too large. {fix}")
            continue
        room -= len(file.content)
        attachments.append(file)
    return tuple(attachments), left_out


def _file_of(runtime: Runtime, result: Research) -> Attachment:
    """Return the report's PDF if it was published with one, and otherwise its page."""
    name = f"{result.ticker.lstrip('^')}-{result.as_of}"
    pdf: Path | None = find_file(runtime.path, result.files["pdf"]) if "pdf" in result.files else None
    if pdf and pdf.is_file():
        return Attachment(f"{name}.pdf", "application/pdf", pdf.read_bytes())
    return Attachment(f"{name}.html", "text/html", report_file(result, "html"))


def _without_paths(fields: dict[str, Any]) -> dict[str, Any]:
    """Where a file lies on this computer is of no use to a receiver."""
    return {name: value for name, value in fields.items() if name not in _LOCAL_PATHS}
