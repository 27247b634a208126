"""A run keeps why it stopped only in English. This module knows the usual reasons, so pages can translate them."""

import re

from citedesk.i18n import Phrase

_CALLS_CAP = re.compile(r"The cap of (\d+) calls was reached\.")
_COST_CAP = re.compile(
    r"The cap of \$([\d.e+-]+) would be passed: \$([\d.]+) is spent and the next call could cost \$([\d.]+)\."
)
_NO_ANSWER = re.compile(r"The model did not answer \(\w+\): ")
_MISHAP = re.compile(r"The model did not answer \((?:server_error|garbled|throttled|timeout)\): ")
_STOPPED = re.compile(r"A person stopped (it|the job)\.")
_ASKED_FOR_A_PERSON = re.compile(r"The model asked for a person: (.*)", re.DOTALL)
_SAME_CALL = re.compile(r"The model asked for the same call to (.+) three times in a row\.")
_TURN_ENDINGS = {
    re.compile(r"The model was going back and forth between the same two calls\."): Phrase(
        "The model was going back and forth between the same two calls."
    ),
    re.compile(r"No answer passed the check in \d+ tries\."): Phrase(
        "None of the model's drafts passed the check. Ask again, or ask for less at once."
    ),
    re.compile(r"The turn asked for more than maxToolCallsPerTurn, which is \d+\."): Phrase(
        "The model wanted more tool calls than one message may have. Ask for less at once."
    ),
    re.compile(r"The conversation has had its maxTurnsPerSession, which is \d+\."): Phrase(
        "This conversation has had all the messages that it may have. Start a new one."
    ),
}


def as_phrase(reason: str) -> Phrase | None:
    """Return the reason as a phrase, if it is a cap, a person's stop or a usual end of a chat's turn."""
    if found := _CALLS_CAP.fullmatch(reason):
        return Phrase("The cap of {calls} calls was reached.", calls=int(found[1]))
    if found := _COST_CAP.fullmatch(reason):
        cap, spent, next_call = map(float, found.groups())
        return Phrase(
            "The cap of ${cap:g} would be passed: ${spent:.4f} is spent and the next call could cost ${next:.4f}.",
            cap=cap,
            spent=spent,
            next=next_call,
        )
    if found := _ASKED_FOR_A_PERSON.fullmatch(reason):
        return Phrase("The model asked for a person: {reason}", reason=found[1])
    if found := _SAME_CALL.fullmatch(reason):
        return Phrase("The model asked for the same call to {tool} three times in a row.", tool=found[1])
    for pattern, phrase in _TURN_ENDINGS.items():
        if pattern.fullmatch(reason):
            return phrase
    return Phrase("A person stopped it.") if _STOPPED.fullmatch(reason) else None


def is_a_mishap(reason: str) -> bool:
    """Say whether a model's server failed in a way that may well pass, so that what it said is only a detail."""
    return bool(_MISHAP.match(reason))


def code_of(reason: str) -> str:
    """Return `model` if the reason is that a model did not answer, and otherwise no code."""
    return "model" if _NO_ANSWER.match(reason) else ""
