"""This module sums up audit entries for the trace of a run."""

import json

from citedesk.i18n import Phrase
from citedesk.present.labels import label_phrase, term
from citedesk.records.journal import Event


def event_summary(event: Event) -> str:
    """Return what an audit entry says, in a line or two."""
    body = event.body
    if event.kind == "check":
        faults = "\n".join(problem["message"] for problem in body["problems"])
        if faults:
            return Phrase("draft {number} rejected:\n{faults}", number=body["draft"], faults=faults)
        return Phrase("draft {number} passed", number=body["draft"])
    if event.kind == "note":
        lines = [label_phrase(body["stance"]), *(point["text"] for point in body["points"])]
        return Phrase.joined("\n", filter(None, lines))
    if event.kind == "tool":
        return f"{body['status']}: {body['arguments'][:200]}\n{body['result'][:200]}"
    if event.kind == "permission":
        return _permission(body["verdict"], body["by"])
    if "by" in body:
        who = Phrase("by {name} on {day}", name=body["by"], day=event.at[:10])
        return Phrase.joined(": ", filter(None, [who, body["reason"]]))
    if event.kind == "trial_set_aside":
        return Phrase("on {day}: {reason}", day=event.at[:10], reason=body["reason"])
    return str(body.get("text") or body.get("message") or "") or term(body.get("outcome") or "")


def event_in_brief(event: Event) -> str:
    """Return an entry for a list that spans runs. A tool call has its arguments in words, and not its result."""
    if event.kind != "tool":
        return event_summary(event)
    try:
        arguments = dict(json.loads(event.body["arguments"]))
    except (ValueError, TypeError):  # long arguments are stored cut short
        return str(event.body["arguments"])
    return " · ".join(f"{name.replace('_', ' ')}: {_in_words(value)}" for name, value in arguments.items())


def _in_words(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_in_words, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _permission(verdict: str, by: str | None) -> Phrase:
    if not by:
        return Phrase("nobody answered")
    if verdict == "allowed":
        return Phrase("allowed by {name}", name=by)
    return Phrase("denied by {name}", name=by)
