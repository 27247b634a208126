"""Keys, which come from the environment and go nowhere but to their own provider."""

import re
from collections.abc import Callable, Collection, Mapping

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


def redactor(environment: Mapping[str, str], also: Collection[str] = ()) -> Callable[[str], str]:
    """A function that strikes out the value of every variable that is named like a secret, or in `also`."""
    named = (
        value.strip() for name, value in environment.items() if name in also or _SECRET_NAME.search(name)
    )
    secrets = [value for value in named if len(value) >= 8 and not value.isdecimal()]

    def strike(text: str) -> str:
        for secret in secrets:
            text = text.replace(secret, "[redacted]")
        return text

    return strike


def redact(text: str, environment: Mapping[str, str]) -> str:
    """Servers echo keys in their errors."""
    return redactor(environment)(text)
