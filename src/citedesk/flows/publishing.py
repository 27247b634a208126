"""This module ends a run on one stock, and saves its report."""

import logging
from typing import TypeVar

from citedesk.flows.exporting import report_file
from citedesk.records.journal import DecisionSummary
from citedesk.records.runs import Analysis, Research
from citedesk.runtime.run import Run
from citedesk.stops import Ending
from citedesk.text.formatting import one_line

_R = TypeVar("_R", bound=Research)


def publish(run: Run, result: _R, *, pdf: bool) -> _R:
    """Save the report. Under its status, the Markdown is the very text that was held, whatever version approves it.

    A PDF that cannot be made is logged as a warning, since the report has been paid for and is whole without it.
    """
    name = f"reports/{result.ticker.lstrip('^')}-{result.as_of}-{result.run_id}"
    published = result.model_copy(
        update={"outcome": "published", "report": result.draft or "", "draft": None}
    )
    files = {
        "markdown": run.files.add("markdown", f"{name}.md", report_file(published, "md")),
        "html": run.files.add("html", f"{name}.html", report_file(published, "html")),
    }
    if pdf and (content := _pdf_if_possible(published)):
        files["pdf"] = run.files.add("pdf", f"{name}.pdf", content)
    return finish(run, published.model_copy(update={"files": files}))


def _pdf_if_possible(result: Research) -> bytes | None:
    try:
        return report_file(result, "pdf")
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a crash inside Typst is no `Exception`
        logging.getLogger(__name__).warning(
            "The report is saved, but not as a PDF. %s\nTo try again: citedesk runs export %s -o note.pdf",
            one_line(str(error)),
            result.run_id,
        )
        return None


def finish(run: Run, result: _R) -> _R:
    """Store the result, and end the run with its outcome."""
    summary = DecisionSummary(rule_action=result.rule.action, rule_verdict=result.rule.verdict)
    if isinstance(result, Analysis):
        rating = result.decision.rating if result.decision else None
        agreement = result.stability.agreement if result.stability else None
        summary = summary.model_copy(update={"rating": rating, "agreement": agreement})
    run.finish(result.stored(), Ending(result.outcome, result.reason), summary=summary)
    return result
