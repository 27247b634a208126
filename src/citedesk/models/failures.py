"""This module says what a server's refusal means. Servers share few codes, so their words have to be read."""

import re
from typing import Literal

from citedesk.models.interface import FailureKind, ModelError
from citedesk.models.keys import key_variables
from citedesk.text.formatting import one_line

Feature = Literal["schema", "temperature", "effort"]
"""A server may refuse each of these, and answer the same request without it."""

SCHEMA_WAIT = 15.0
"""Anthropic counts new schemas by the minute. Waits of this many seconds outlast that within the usual retries."""

_TOO_MANY_SCHEMAS = re.compile(r"compilation rate limit", re.I)
_SLOW_SCHEMA = re.compile(r"compilation timed out", re.I)
_BAD_KEY = re.compile(r"API[ _]key (not valid|expired)|API_KEY_INVALID", re.I)
_NO_CREDIT = re.compile(r"credit balance|insufficient[ _](balance|credits|quota)", re.I)
_NO_ACCESS = re.compile(r"access to (the |this )?model|model_not_found|must be verified", re.I)
_NO_SUCH_MODEL = re.compile(
    r"not a valid model|model not exist|supported API model names|(invalid|unknown) model\b(?! param)"
    r"|model_not_found|DeploymentNotFound|\bmodel \S+ (is |was )?(not found|does not exist)",
    re.I,
)
_STREAMING = re.compile(r"\bstream", re.I)
_FEATURES: dict[Feature, re.Pattern[str]] = {
    "temperature": re.compile(r"temperature", re.I),
    "effort": re.compile(r"reasoning[_. ]effort|not support thinking|think value", re.I),
    # The last is all that Gemini says of a schema that it cannot take.
    "schema": re.compile(r"response.format|schema|grammar|json.(object|mode)|an invalid argument", re.I),
}


def explained(
    model: str, kind: FailureKind, status: int | None, said: str, retry_after: float | None
) -> ModelError:
    """Return the error for what a model's server said. `kind` is what its status alone would mean."""
    quoted = one_line(said, 400)
    if _TOO_MANY_SCHEMAS.search(said):
        return ModelError("throttled", quoted, SCHEMA_WAIT if retry_after is None else retry_after)
    if _SLOW_SCHEMA.search(said):
        return ModelError("throttled", quoted, retry_after)
    if cause := _lasting_cause(model, status, said):
        return ModelError("unusable", f"{cause} ({quoted})")
    return ModelError(kind, quoted, retry_after)


def refused_features(status: int | None, said: str) -> list[Feature]:
    """Return the features of a request that a refusal could be about, the likeliest first."""
    if status not in (400, 422, 500, 501):
        return []
    return [feature for feature, words in _FEATURES.items() if words.search(said)]


def refuses_streaming(status: int | None, said: str) -> bool:
    """Say whether a refusal is about the request's asking for a stream."""
    return status in (400, 422, 501) and bool(_STREAMING.search(said))


def _lasting_cause(model: str, status: int | None, said: str) -> str | None:
    """Name the cause and the fix, if no call to this model can succeed."""
    variable = key_variables(model.partition(":")[0])[0]
    if status is None or status >= 500:
        return None
    if status == 401 or _BAD_KEY.search(said):
        return f"the key was refused. Check {variable}."
    if status == 402 or _NO_CREDIT.search(said):
        return f"the account of {variable} is out of credit. Add some with the provider."
    if status == 403 and _NO_ACCESS.search(said):
        return f"this account has no access to {model}. Ask the provider for it, or choose another --model."
    if status == 403:
        return f"the key was refused, or may not use {model}. Check {variable} and what it is allowed."
    if "not support tools" in said or "enable-auto-tool-choice" in said:
        return f"{model} cannot call tools on this server. Add --tool-calling schema."
    if status == 404:
        return f"the server does not know {model}. Check the spelling of --model, and any --base-url."
    if status in (400, 422) and _NO_SUCH_MODEL.search(said):
        return f"the server does not know {model}. Check the spelling of --model."
    return None
