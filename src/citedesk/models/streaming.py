"""This module passes on the answer in a streamed reply, without the commentary or thinking before it."""

from collections.abc import Callable

from pydantic_ai.messages import ModelResponse, PartDeltaEvent, PartStartEvent, TextPart, TextPartDelta
from pydantic_ai.models import StreamedResponse

from citedesk.models.messages import is_commentary
from citedesk.models.redaction import RedactedStream, Redactor
from citedesk.models.thinking import HeldText


async def show_answer(
    events: StreamedResponse, redact: Redactor, on_text: Callable[[str], None], *, may_think_aloud: bool
) -> None:
    """Read the stream to its end, or raise `EOFError` if it breaks off.

    If the model may think aloud, its text waits until that is settled.
    """
    shown = RedactedStream(redact, on_text)
    held = HeldText(shown.feed)
    feed = held.feed if may_think_aloud else shown.feed
    answer_parts = set()
    async for event in events:
        if isinstance(event, PartStartEvent) and isinstance(event.part, TextPart):
            if not is_commentary(event.part):
                answer_parts.add(event.index)
                feed(event.part.content)
        elif (
            isinstance(event, PartDeltaEvent)
            and isinstance(event.delta, TextPartDelta)
            and event.index in answer_parts
        ):
            feed(event.delta.content_delta)
    response = events.get()
    if not _has_ended(response):
        raise EOFError("the reply broke off before its end")
    if response.finish_reason != "length":  # or it may have been cut off while it thought
        held.finish()
    shown.finish()


def _has_ended(response: ModelResponse) -> bool:
    """Say whether the server gave a reason for ending. Where it gave none, pydantic-ai may assume `stop`."""
    return response.finish_reason == "content_filter" or "finish_reason" in (response.provider_details or {})
