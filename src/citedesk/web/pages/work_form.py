"""This module reads the form that starts work. The form holds every kind's fields, so that none is lost by a switch."""

from collections.abc import Mapping
from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import UploadFile

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.records.holdings_file import LARGEST_HOLDINGS_FILE, HoldingsFile
from citedesk.records.runs import Failure
from citedesk.web.context import FormFields, ServiceDependency
from citedesk.web.services.drafts import Draft
from citedesk.web.services.requests import Work

FILE_TOO_LARGE = Phrase(
    "A file of holdings can have at most {size} KB. Export only the positions.",
    size=LARGEST_HOLDINGS_FILE >> 10,
)
_KINDS_THAT_TAKE = {
    **dict.fromkeys(("as_of", "lang"), ("analyze", "brief", "proposal")),
    **dict.fromkeys(("depth", "focus", "rounds", "saved_rule"), ("analyze", "proposal")),
    "review": ("analyze", "brief"),
    **dict.fromkeys(("holdings", "decide", "capital", "currency", "decimal", "columns"), ("proposal",)),
    **dict.fromkeys(
        ("start", "end", "every", "cost_bp", "long_only", "pack", "fit", "save_rule", "batch"), ("backtest",)
    ),
}
"""Every kind of work takes the fields that are not listed here."""


async def _posted_draft(request: Request, fields: FormFields, service: ServiceDependency) -> Draft:
    """A browser cannot fill a file picker, so the form names the draft whose file it keeps."""
    typed = {name: service.workspace.redact(text) for name, text in fields.items()}
    kept = service.drafts.find(typed.pop("keep_file_of", ""))
    picked = (await request.form()).get("holdings_file")
    if not isinstance(picked, UploadFile) or not picked.filename:
        return Draft(fields=typed, holdings_file=kept.holdings_file if kept else None)
    content = await picked.read(LARGEST_HOLDINGS_FILE + 1)
    if len(content) <= LARGEST_HOLDINGS_FILE:
        return Draft(fields=typed, holdings_file=HoldingsFile.of(content, picked.filename))
    return Draft(fields=typed, problem=Failure.of(CitedeskError("too_large", FILE_TOO_LARGE)))


PostedDraft = Annotated[Draft, Depends(_posted_draft)]


def work_of(draft: Draft, *, accept_quote: bool = False) -> Work:
    """Return the work that a draft asks for, from the fields of its kind."""
    kind = draft.fields.get("kind") or "analyze"
    values: dict[str, object] = {
        name: text.strip() if name != "holdings" or text.isspace() else text
        for name, text in draft.fields.items()
        if kind in _KINDS_THAT_TAKE.get(name, (kind,)) and name != "backtest_model"
    }
    values["model"] = model_in(draft.fields)
    if kind == "proposal" and draft.holdings_file:
        values["holdings_file"] = draft.holdings_file
    return Work.model_validate(values | ({"accept_quote": True} if accept_quote else {}))


def model_in(fields: Mapping[str, str]) -> str:
    """A backtest has a choice of its own, since the workspace's model would be a costly default."""
    if fields.get("kind") == "backtest" and "backtest_model" in fields:
        return fields["backtest_model"]
    return fields.get("model", "")
