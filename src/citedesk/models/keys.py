"""Keys come from the environment, and go nowhere but to their own provider."""

import re
from collections.abc import Collection, Mapping

from citedesk.models.redaction import Redactor
from citedesk.settings.delivery import address_secrets

_VARIABLES = {
    "azure": ("AZURE_OPENAI_API_KEY", "AZURE_API_KEY"),
    "compat": ("CITEDESK_API_KEY",),
    "google": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "huggingface": ("HF_TOKEN",),
}
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.I)
_SHORTEST_SECRET = 8
_SUGGESTED_PROVIDERS = ("anthropic", "openai", "google")


def key_variables(provider: str) -> tuple[str, ...]:
    """Return the names of the variables that can hold the provider's key, the preferred one first."""
    family = provider.partition("-")[0]
    return _VARIABLES.get(family, (f"{family.upper()}_API_KEY",))


def key_for(provider: str, environment: Mapping[str, str]) -> str | None:
    """Return the provider's key, if one is set."""
    return next(filter(None, (environment.get(name, "").strip() for name in key_variables(provider))), None)


def provider_with_key(environment: Mapping[str, str]) -> str | None:
    """Return a well-known provider whose key is set, to suggest to the user."""
    return next((provider for provider in _SUGGESTED_PROVIDERS if key_for(provider, environment)), None)


def redactor(environment: Mapping[str, str], also: Collection[str] = ()) -> Redactor:
    """Return a redactor for every variable that is named like a secret or is in `also`, and for addresses."""
    named = (
        value.strip() for name, value in environment.items() if name in also or _SECRET_NAME.search(name)
    )
    keys = {value for value in named if len(value) >= _SHORTEST_SECRET and not value.isdecimal()}
    return Redactor(keys | address_secrets(environment))
