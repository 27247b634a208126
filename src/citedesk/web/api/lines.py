"""These routes let a program talk to a line."""

import asyncio

from pydantic import BaseModel

from citedesk.errors import CitedeskError
from citedesk.records.lines import Chat
from citedesk.web.api.routing import api_router
from citedesk.web.context import ServiceDependency
from citedesk.web.conversations import Message

router = api_router()


class LineInfo(BaseModel):
    """A line is an agent that can be talked to."""

    line_id: str
    mode: str
    tools: list[str]


@router.get("/lines", tags=["lines"])
def lines(service: ServiceDependency) -> list[LineInfo]:
    """List the agents that can be talked to."""
    return [
        LineInfo(line_id=line.line_id, mode=line.mode, tools=line.tools)
        for line in service.conversations.lines.values()
    ]


@router.post("/lines/{line_id}/messages", tags=["lines"])
async def say(line_id: str, message: Message, service: ServiceDependency) -> Chat:
    """Send a line a message. It answers when the turn ends, which can wait on a person's yes to a tool call."""
    turn = await service.conversations.ended(
        await asyncio.to_thread(service.conversations.say, line_id, message)
    )
    if turn.error and not (turn.job_state == "stopped" and turn.runs):
        raise CitedeskError(turn.error.code, turn.error.message)
    return Chat.model_validate(await asyncio.to_thread(service.runs.result, turn.runs[0]))
