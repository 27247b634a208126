"""This module ends a run on one stock, and saves its report."""

from typing import TypeVar

from citedesk.present.report import html
from citedesk.records.journal import DecisionSummary
from citedesk.records.runs import Analysis, Research
from citedesk.runtime.run import Run
from citedesk.stops import Ending

_R = TypeVar("_R", bound=Research)


def publish(run: Run, result: _R) -> _R:
    """Save the report. The Markdown is the very text that was held, whatever version of citedesk approves it."""
    name, text = f"reports/{result.ticker.lstrip('^')}-{result.as_of}-{result.run_id}", result.draft or ""
    files = {
        "markdown": run.files.add("markdown", f"{name}.md", text.encode()),
        "html": run.files.add("html", f"{name}.html", html(result).encode()),
    }
    return finish(
        run, result.model_copy(update={"outcome": "published", "report": text, "draft": None, "files": files})
    )


def finish(run: Run, result: _R) -> _R:
    """Store the result, and end the run with its outcome."""
    summary = DecisionSummary(rule_action=result.rule.action, rule_verdict=result.rule.verdict)
    if isinstance(result, Analysis):
        rating = result.decision.rating if result.decision else None
        agreement = result.stability.agreement if result.stability else None
        summary = summary.model_copy(update={"rating": rating, "agreement": agreement})
    run.finish(result.stored(), Ending(result.outcome, result.reason), summary=summary)
    return result
