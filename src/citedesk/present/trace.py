"""This module sums up audit entries for the trace of a run."""

from citedesk.records.journal import Event


def event_summary(event: Event) -> str:
    """Return what an audit entry says, in a line or two."""
    body = event.body
    if event.kind == "check":
        faults = "\n".join(problem["message"] for problem in body["problems"])
        return f"draft {body['draft']} " + (f"rejected:\n{faults}" if faults else "passed")
    if event.kind == "note":
        return "\n".join(filter(None, [body["stance"], *(point["text"] for point in body["points"])]))
    if event.kind == "tool":
        return f"{body['status']}: {body['arguments'][:200]}\n{body['result'][:200]}"
    if event.kind == "permission":
        return f"{body['verdict']} by {body['by']}" if body["by"] else "nobody answered"
    if "by" in body:
        return ": ".join(filter(None, [f"by {body['by']} on {event.at[:10]}", body["reason"]]))
    if event.kind == "trial_set_aside":
        return f"on {event.at[:10]}: {body['reason']}"
    return str(body.get("text") or body.get("message") or body.get("outcome") or "")
