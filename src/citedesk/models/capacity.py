"""This module says how much a model can take in, and how large it is, as far as that is known."""

from typing import NamedTuple
from urllib.parse import urlsplit

from citedesk.errors import CitedeskError
from citedesk.models.interface import Model
from citedesk.settings.models import ModelOptions

OLLAMA_CONTEXT = 4_096
"""Ollama serves this many tokens unless it is set up for more, and drops the rest of a prompt without a word."""
_OLLAMA_PORT = 11434


class Capacity(NamedTuple):
    """None means that the figure is unknown."""

    context: int | None = None
    """One call's prompt and reply together can have this many tokens."""
    parameters: int | None = None
    assumed: bool = False
    """The context is Ollama's default, which the server may have been set up to exceed."""


def capacity_of(model: Model, options: ModelOptions) -> Capacity:
    """Return what is known of a model. The `context_window` setting holds over any other source."""
    known = _known_of(model, options)
    if options.context_window is None:
        return known
    return Capacity(options.context_window, known.parameters)


def _known_of(model: Model, options: ModelOptions) -> Capacity:
    kind, _, name = model.name.partition(":")
    if kind == "local":
        try:
            from citedesk.models.local import context_and_parameters

            return Capacity(*context_and_parameters(name))
        except CitedeskError:  # a quote needs neither the extra nor the model's files
            return Capacity()
    if kind == "ollama" or (kind == "compat" and urlsplit(options.base_url or "").port == _OLLAMA_PORT):
        return Capacity(OLLAMA_CONTEXT, assumed=True)
    return Capacity(getattr(model, "context_window", None))
