"""Keys, which come from the environment and go nowhere but to their own provider."""

import re
from collections.abc import Mapping

_VARIABLES = {
    "compat": ("CITEDESK_API_KEY",),
    "google": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "huggingface": ("HF_TOKEN",),
}
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.I)
_HINTED = ("anthropic", "openai", "google")


def key_variables(provider: str) -> tuple[str, ...]:
    family = provider.partition("-")[0]
    return _VARIABLES.get(family, (f"{family.upper()}_API_KEY",))


def key_for(provider: str, environment: Mapping[str, str]) -> str | None:
    return next(filter(None, (environment.get(name, "").strip() for name in key_variables(provider))), None)


def provider_with_key(environment: Mapping[str, str]) -> str | None:
    return next((provider for provider in _HINTED if key_for(provider, environment)), None)


def redact(text: str, environment: Mapping[str, str]) -> str:
    """Servers echo keys in their errors."""
    for name, value in environment.items():
        if len(value.strip()) >= 8 and _SECRET_NAME.search(name):
            text = text.replace(value.strip(), "[redacted]")
    return text
