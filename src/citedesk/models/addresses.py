"""This module says at which address a provider is reached."""

from collections.abc import Mapping

from citedesk.settings.models import ModelOptions

OLLAMA_ADDRESS = "http://localhost:11434/v1"
"""Ollama listens here unless it is told otherwise."""


def provider_address(kind: str, options: ModelOptions, environment: Mapping[str, str]) -> str | None:
    """Return the address that replaces the provider's own.

    Beside a `compat:` model, `base_url` is that model's server, which must not be sent a provider's key.
    """
    others = (options.model, options.quick_model, getattr(options, "verifier", None))
    is_taken = any((other or "").startswith("compat:") for other in others)
    own = environment.get(f"{kind.partition('-')[0].upper()}_BASE_URL")
    return own if is_taken else options.base_url or own
