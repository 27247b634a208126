"""This module takes a person's answer to whatever waits for one."""

from pydantic import Field

from citedesk.records.journal import RunSummary
from citedesk.web.requests import Request
from citedesk.workspace.api import Workspace


class Answer(Request):
    """This is a person's answer to something that waits for one."""

    approve: bool
    by: str | None = Field(None, max_length=200, description="The default is the server's account.")
    reason: str | None = Field(None, max_length=2_000)


def decide(workspace: Workspace, run: str, answer: Answer) -> RunSummary:
    """Approve or reject a run."""
    settle = workspace.runs.approve if answer.approve else workspace.runs.reject
    return workspace.runs.summary(settle(run, by=answer.by, reason=answer.reason).run_id)
