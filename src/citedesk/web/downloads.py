"""This module answers with a file for the reader to save, for both the pages and the JSON API."""

import re
from typing import Literal
from urllib.parse import quote

from fastapi import Response

from citedesk.errors import CitedeskError
from citedesk.present.company.statements import financials_csv
from citedesk.records.digest import Digest
from citedesk.records.financials import Financials
from citedesk.records.runs import Research
from citedesk.web.services.service import Service

ReportFormat = Literal["html", "md", "pdf", "xlsx", "csv"]
MEDIA_TYPES = {
    "html": "text/html",
    "md": "text/markdown",
    "pdf": "application/pdf",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
    "json": "application/json",
}


def download(content: str | bytes, name: str, format: str) -> Response:
    """Return a file, whose format is also the end of its name."""
    file_name = quote(f"{name}.{format}", safe="")
    headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    return Response(content, headers=headers, media_type=MEDIA_TYPES[format])


def report_download(service: Service, run_id: str, format: ReportFormat) -> Response:
    """Return the file of a decision, a brief or a digest."""
    record = service.runs.get(run_id, calls=False)
    result = service.result_of(record)
    if not isinstance(result, Research | Digest):
        raise CitedeskError("not_found", f"Run {record.run_id} is not a finished decision, brief or digest.")
    subject = result.ticker.lstrip("^") if isinstance(result, Research) else "digest"
    name = f"{subject}-{result.as_of}-{record.run_id}"
    return download(service.runs.exported(record.run_id, format), name, format)


def financials_download(financials: Financials) -> Response:
    """Return a company's statements as a CSV file."""
    ticker = re.sub(r"[^\w.-]", "_", financials.ticker, flags=re.ASCII)
    return download(financials_csv(financials), f"{ticker}-financials-{financials.cutoff:%Y-%m-%d}", "csv")
