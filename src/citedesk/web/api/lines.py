"""These routes let a program talk to a line, and watch a conversation."""

import asyncio

from citedesk.errors import CitedeskError
from citedesk.records.conversations import ConversationState, ConversationSummary, LineInfo
from citedesk.records.lines import Chat
from citedesk.web.api.routing import Limit, api_router
from citedesk.web.context import ServiceDependency
from citedesk.web.parameters import Before, Day
from citedesk.web.services.conversations import Message

router = api_router()


@router.get("/lines", tags=["lines"])
def lines(service: ServiceDependency) -> list[LineInfo]:
    """List the agents that can be talked to, each with its model and any mistakes in its file."""
    return list(service.conversations.lines().values())


@router.post("/lines/{line_id}/messages", tags=["lines"])
async def say(line_id: str, message: Message, service: ServiceDependency) -> Chat:
    """Send a line a message. It answers when the turn ends, which can wait on a person's yes to a tool call."""
    turn = await service.conversations.ended(
        await asyncio.to_thread(service.conversations.say, line_id, message, may_wait=False)
    )
    if turn.error and not (turn.job_state == "stopped" and turn.runs):
        raise CitedeskError(turn.error.code, turn.error.message)
    return Chat.model_validate(await asyncio.to_thread(service.runs.result, turn.runs[0]))


@router.post("/lines/{line_id}/turns", tags=["lines"], status_code=202)
def begin_turn(line_id: str, message: Message, service: ServiceDependency) -> ConversationState:
    """Send a line a message, and return at once. In a busy conversation, the message waits for its turn."""
    return service.workspace.conversation_state(service.conversations.say(line_id, message).task_id)


@router.get("/conversations", tags=["lines"])
def conversations(
    service: ServiceDependency, limit: Limit = 20, before: Before = None, as_of: Day = None
) -> list[ConversationSummary]:
    """List conversations, newest first. For the next page, give the last one's `started_at` as `before`."""
    return service.workspace.conversations(limit=limit, before=before, until=as_of)


@router.get("/conversations/{conversation_id}", tags=["lines"])
def conversation(conversation_id: str, service: ServiceDependency) -> ConversationState:
    """Give a conversation as it stands. Ask again while it is `under_way`. A turn's `job_id` is a task's id."""
    return service.workspace.conversation_state(conversation_id)
