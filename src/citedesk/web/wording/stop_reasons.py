"""This module gives the usual reasons why a run stopped as phrases, so that pages can translate them."""

from citedesk import stops
from citedesk.i18n import Phrase, recognize_phrase

_SHOWN_AS_THEY_ARE = (
    stops.CALLS_CAP_REACHED,
    stops.COST_CAP_REACHED,
    stops.ASKED_FOR_A_PERSON,
    stops.REPEATED_A_CALL,
    stops.WENT_BACK_AND_FORTH,
    stops.TASK_STOPPED,
)
_REWORDED = {
    stops.JOB_STOPPED: stops.TASK_STOPPED,
    stops.NO_ANSWER_PASSED: Phrase(
        "None of the model's drafts passed the check. Ask again, or ask for less at once."
    ),
    stops.TOO_MANY_TOOL_CALLS: Phrase(
        "The model wanted more tool calls than one message may have. Ask for less at once."
    ),
    stops.TOO_MANY_TURNS: Phrase(
        "This conversation has had all the messages that it may have. Start a new one."
    ),
}
_MISHAPS = ("server_error", "garbled", "throttled", "timeout")


def as_phrase(reason: str) -> Phrase | None:
    """Return the reason as a phrase, if it is a cap, a person's stop or a usual end of a chat's turn."""
    for template in (*_SHOWN_AS_THEY_ARE, *_REWORDED):
        if phrase := recognize_phrase(reason, template):
            return _REWORDED.get(template, phrase)
    return None


def is_a_mishap(reason: str) -> bool:
    """Say whether a model's server failed in a way that may well pass, so that what it said is only a detail."""
    no_answer = recognize_phrase(reason, stops.NO_ANSWER)
    return no_answer is not None and no_answer.stored.values["kind"] in _MISHAPS


def code_of(reason: str) -> str:
    """Return `model` if the reason is that a model did not answer, and otherwise no code."""
    return "model" if recognize_phrase(reason, stops.NO_ANSWER) else ""
