"""These pages show a filing from its top, or at a passage."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, Depends, Query, Response

from citedesk.errors import CitedeskError
from citedesk.present.document_page import DocumentPages, blocks_of, form_name
from citedesk.records.documents import Passage
from citedesk.records.runs import Research
from citedesk.text.marking import Marker
from citedesk.web.context import Page, PageDependency, ServiceDependency
from citedesk.web.services.service import Service

router = APIRouter()
_MOST_MARKS, _LONGEST_MARK = 20, 1_500


class Origin(NamedTuple):
    """This is where the reader came from: a citation in a report, or a search."""

    run: str = ""
    citation: str = ""
    q: str = ""
    ticker: str = ""


def _origin(run: str = "", citation: str = "", q: str = "", ticker: str = "") -> Origin:
    return Origin(run[:40], citation[:10], q[:300], ticker[:40])


OriginDependency = Annotated[Origin, Depends(_origin)]


@router.get("/documents/{document_id}")
def document(
    document_id: str,
    service: ServiceDependency,
    page: PageDependency,
    origin: OriginDependency,
    part: int = 1,
) -> Response:
    """Show one part of a document."""
    return _show(service, page, origin, document_id, part=part)


@router.get("/passages/{passage_id}")
def passage(
    passage_id: str,
    service: ServiceDependency,
    page: PageDependency,
    origin: OriginDependency,
    mark: Annotated[list[str] | None, Query()] = None,
) -> Response:
    """Show the part of a document that holds a passage. Each `mark` is marked where the passage has those words."""
    marks = [words[:_LONGEST_MARK] for words in (mark or [])[:_MOST_MARKS]]
    return _show(service, page, origin, passage_id.partition("x")[0], passage_id=passage_id, marks=marks)


def _show(
    service: Service,
    page: Page,
    origin: Origin,
    document_id: str,
    *,
    part: int = 1,
    passage_id: str | None = None,
    marks: Sequence[str] = (),
) -> Response:
    report = _report(service, origin.run)
    shared: dict[str, Any] = {
        "origin": origin if report else origin._replace(run="", citation=""),
        "report": report,
        "highlighted": passage_id,
        "marker": Marker(marks),
        "blocks_of": blocks_of,
        "form_name": form_name,
    }
    try:
        found = service.workspace.document(document_id, _cutoff(page, report))
    except CitedeskError as error:
        if error.code not in ("after_cutoff", "unknown_document"):
            raise
        kept = _copy_in(report, passage_id, page) if error.code == "unknown_document" else None
        return page("reading/no_document.html", 200 if kept else 404, cause=error.code, kept=kept, **shared)
    pages = DocumentPages(found)
    number = pages.page_of(passage_id) if passage_id else min(max(part, 1), len(pages.pages))
    if number is None:
        return page(
            "reading/no_document.html", 404, cause="unknown_passage", kept=None, document=found, **shared
        )
    return page("reading/document.html", document=found, pages=pages, part=number, **shared)


def _report(service: Service, run_id: str) -> Research | None:
    """Return the report that the reader came from. A link whose run is gone still opens its filing."""
    result = None
    if run_id.isascii() and run_id.isprintable() and run_id:
        with suppress(CitedeskError):
            result = service.runs.result(run_id)
    return result if isinstance(result, Research) else None


def _cutoff(page: Page, report: Research | None) -> date | datetime | None:
    """On a report's own day its cutoff holds, which may be after that day's close."""
    if report and report.as_of == page.as_of.day:
        return report.evidence.cutoff
    return page.as_of.when


def _copy_in(report: Research | None, passage_id: str | None, page: Page) -> Passage | None:
    """Return the copy of a passage that a report keeps, unless the report is later than the page's date."""
    if report is None or report.as_of > page.as_of.day:
        return None
    return next((one for one in report.evidence.passages if one.id == passage_id), None)
