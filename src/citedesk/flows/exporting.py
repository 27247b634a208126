"""This module writes a decision or a brief in each format that a person reads. Every one shows the review status."""

from collections.abc import Callable

from citedesk.errors import CitedeskError
from citedesk.journal.integrity import tampering
from citedesk.present.report import html
from citedesk.present.review_status import markdown_with_status, review_status
from citedesk.present.sheets.contents import contents_of
from citedesk.present.sheets.long_csv import long_csv
from citedesk.records.journal import RunRecord
from citedesk.records.runs import Research


def _pdf(result: Research) -> bytes:
    from citedesk.present.pdf.document import pdf

    return pdf(result)


def _workbook(result: Research) -> bytes:
    from citedesk.present.sheets.workbook import workbook

    return workbook(contents_of(result), review_status(result))


REPORT_FORMATS: dict[str, Callable[[Research], bytes]] = {
    "md": lambda result: markdown_with_status(result).encode(),
    "html": lambda result: html(result).encode(),
    "pdf": _pdf,
    "xlsx": _workbook,
    "csv": lambda result: long_csv(contents_of(result), review_status(result)),
}
"""A format is named by its file's suffix."""


def refuse_if_altered(record: RunRecord) -> None:
    """Raise an error if a run's seals are broken, since its report would pass for the one that was published."""
    if faults := tampering(record):
        raise CitedeskError(
            "altered", f"Run {record.run_id} was altered: {faults[0]} It exports only as .json."
        )


def report_file(result: Research, format: str) -> bytes:
    """Return the content of a report's file. A run that ended with no report is refused."""
    if not (result.report or result.draft):
        raise CitedeskError(
            "no_result",
            f"Run {result.run_id} ended as {result.outcome}, with no report. Its record exports as .json.",
        )
    return REPORT_FORMATS[format](result)
