"""A run keeps why it stopped only in English. This module knows the usual reasons, so pages can translate them."""

import re

from citedesk.i18n import Phrase

_CALLS_CAP = re.compile(r"The cap of (\d+) calls was reached\.")
_COST_CAP = re.compile(
    r"The cap of \$([\d.e+-]+) would be passed: \$([\d.]+) is spent and the next call could cost \$([\d.]+)\."
)
_NO_ANSWER = re.compile(r"The model did not answer \(\w+\): ")
_STOPPED = re.compile(r"A person stopped (it|the job)\.")


def as_phrase(reason: str) -> Phrase | None:
    """Return the reason as a phrase, if it is a cap or a person's stop."""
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
    return Phrase("A person stopped it.") if _STOPPED.fullmatch(reason) else None


def code_of(reason: str) -> str:
    """Return `model` if the reason is that a model did not answer, and otherwise no code."""
    return "model" if _NO_ANSWER.match(reason) else ""
