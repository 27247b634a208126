"""These pages let a person talk to a line, and show each turn as it happens."""

import hashlib
import secrets
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse
from pydantic import ValidationError

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.present.answer_html import answer_html, draft_html, report_html
from citedesk.present.tool_data import fact_label, gist_of, laid_out, period_in_words, tool_name
from citedesk.records.conversations import ConversationState
from citedesk.records.journal import RunRecord
from citedesk.web.as_of import check_day
from citedesk.web.context import FormFields, Page, PageDependency, ServiceDependency
from citedesk.web.parameters import Before
from citedesk.web.services.conversations import Message, check_not_blank
from citedesk.web.services.service import Service
from citedesk.web.wording.stop_reasons import is_a_mishap

router = APIRouter()
PAGE_SIZE = 20
_MESSAGE_FIELDS = ("run_id", "about", "max_cost", "max_calls")


@router.get("/chat")
def opening(
    service: ServiceDependency,
    page: PageDependency,
    about: Annotated[str, Query(max_length=40)] = "",
    text: Annotated[str, Query(max_length=2_000)] = "",
    before: Before = None,
) -> Response:
    """Offer a new conversation, which may be about a report, and list the earlier ones."""
    fields = {"about": about, "text": text, "clock": str(page.as_of.when or "")}
    return _opening_page(service, page, fields, before=before)


@router.post("/chat")
def say(service: ServiceDependency, page: PageDependency, fields: FormFields) -> Response:
    """Send a message, and go to its conversation. One that is refused comes back in its box."""
    try:
        task = service.conversations.say(fields.get("line", ""), _message(fields), key=_key_of(fields))
    except CitedeskError as error:
        if not fields.get("run_id"):
            return _opening_page(service, page, fields, problem=page.problem(error))
        context = _context(service, service.workspace.conversation_state(fields["run_id"]))
        context |= {"fields": fields, "problem": page.problem(error)}
        return page("chat/conversation.html", 400, **context)
    return RedirectResponse(
        f"/chat/{service.workspace.conversation_state(task.task_id).conversation_id}", 303
    )


@router.get("/chat/{conversation_id}")
def show(conversation_id: str, service: ServiceDependency, page: PageDependency) -> Response:
    """Show a conversation, given the id of its run or of one of its tasks."""
    conversation = service.workspace.conversation_state(conversation_id)
    if conversation.conversation_id != conversation_id:
        return RedirectResponse(f"/chat/{conversation.conversation_id}", 303)
    return page("chat/conversation.html", **_context(service, conversation))


@router.get("/chat/{conversation_id}/live")
def live(
    conversation_id: str,
    service: ServiceDependency,
    page: PageDependency,
    first_turn: Annotated[int, Query(ge=1, le=10**6)] = 1,
) -> Response:
    """Give the parts of a conversation's page that can change. The page's script asks for them during a turn."""
    context = _context(service, service.workspace.conversation_state(conversation_id))
    return page("chat/conversation_live.html", **context | {"first_turn": first_turn})


@router.get("/chat/{conversation_id}/calls/{number}")
def tool_call(
    conversation_id: str, number: int, service: ServiceDependency, page: PageDependency
) -> Response:
    """Show one tool call's arguments and result."""
    conversation = service.workspace.conversation_state(conversation_id)
    calls = {call.number: call for turn in conversation.turns for call in turn.calls}
    if number not in calls:
        raise CitedeskError("not_found", Phrase("This conversation has no such tool call."))
    call = calls[number]
    return page(
        "chat/conversation_call.html",
        under="/chat",
        back=f"/chat/{conversation.conversation_id}#call-{number}",
        name=tool_name(call.tool),
        arguments=laid_out(call.arguments) if call.arguments else None,
        result=laid_out(call.result),
    )


@router.post("/chat/{conversation_id}/stop")
def stop(conversation_id: str, service: ServiceDependency, fields: FormFields) -> Response:
    """Stop one turn, or take back a message that waits for its turn."""
    conversation = service.workspace.conversation_state(conversation_id)
    for turn in conversation.turns:
        if turn.job_id and turn.job_id == fields.get("task"):
            service.tasks.stop(turn.job_id)
    return RedirectResponse(f"/chat/{conversation.conversation_id}", 303)


def conversation_context(service: Service, run: RunRecord) -> dict[str, Any]:
    """Return what the page of a conversation shows."""
    return _context(service, service.workspace.conversation_state(run.run_id))


def _context(service: Service, conversation: ConversationState) -> dict[str, Any]:
    is_handed_off = any(turn.state == "handoff" for turn in conversation.turns)
    has_questions = any(turn.questions for turn in conversation.turns)
    return {
        "under": "/chat",
        "conversation": conversation,
        "line": service.conversations.lines().get(conversation.line_id),
        "report": service.runs.summary(conversation.about) if conversation.about else None,
        "handoff": service.runs.get(conversation.conversation_id, calls=False) if is_handed_off else None,
        "questions": service.tasks.questions() if has_questions else [],
        "first_turn": 1,
        "form_id": secrets.token_hex(8),
        "fields": {},
        "problem": None,
        "answer_html": answer_html,
        "draft_html": draft_html,
        "report_html": report_html,
        "tool_name": tool_name,
        "fact_label": fact_label,
        "is_a_mishap": is_a_mishap,
        "gist_of": gist_of,
        "period_in_words": period_in_words,
    }


def _opening_page(
    service: Service, page: Page, fields: dict[str, str], *, problem: str | None = None, before: Before = None
) -> Response:
    report = service.conversations.report(fields["about"]) if fields.get("about") else None
    lines = list(service.conversations.lines().values())
    listed = service.workspace.conversations(limit=PAGE_SIZE + 1, before=before, until=page.as_of.until)
    return page(
        "chat/chat.html",
        400 if problem else 200,
        lines=lines,
        usable=[line for line in lines if line.can_answer and not (report and line.mode == "aiflow")],
        report=report,
        conversations=listed[:PAGE_SIZE],
        has_older=len(listed) > PAGE_SIZE,
        before=before,
        form_id=secrets.token_hex(8),
        fields=fields,
        problem=problem,
    )


def _message(fields: dict[str, str]) -> Message:
    """The form calls its date `clock`, since `as_of` is the header's."""
    text = fields.get("text", "").replace("\r\n", "\n").strip()
    day = fields.get("clock") or fields.get("as_of", "")
    check_not_blank(text)
    check_day(day)
    try:
        return Message.model_validate(
            {"text": text, "as_of": day} | {name: fields.get(name, "") for name in _MESSAGE_FIELDS}
        )
    except ValidationError as error:
        if error.errors()[0]["loc"] not in (("max_cost",), ("max_calls",)):
            raise
        raise CitedeskError("bad_option", Phrase("Give the cap as a number, such as 2.")) from None


def _key_of(fields: dict[str, str]) -> str:
    """The same form with the same words is the same message."""
    return f"chat:{hashlib.sha256(repr(sorted(fields.items())).encode()).hexdigest()}"
