"""This module says how a model is best asked. A model that does not state a trait has the plain default."""

from citedesk.models.interface import Model

OWN_SERVERS = ("local", "ollama", "compat")
"""These kinds of model run on the user's own machine or server, and are often small."""


def enumerates_ids(model: Model) -> bool:
    """Say whether a schema that lists the ids which may be cited helps this model.

    It keeps a small model from inventing ids. A hosted provider compiles each new schema, and limits how many.
    """
    return bool(getattr(model, "enumerates_ids", model.name.partition(":")[0] in OWN_SERVERS))


def thinking_room(model: Model) -> int:
    """Return the tokens that the caller adds to a request's limit, for the model to think in."""
    return int(getattr(model, "thinking_room", 0))


def token_limit(model: Model, max_tokens: int) -> int:
    """Return the limit that a request for `max_tokens` is sent with, if the cap on cost has room for it."""
    return max_tokens + thinking_room(model)


def expected_thinking(model: Model) -> int:
    """Return the tokens of thinking that a quote expects in each reply, beside the answer."""
    return int(getattr(model, "expected_thinking", 0))
