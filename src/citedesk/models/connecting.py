"""This module makes pydantic-ai's client for a model's name. Only that provider's SDK is imported."""

import inspect
from collections.abc import Mapping
from typing import Any

from pydantic_ai import exceptions
from pydantic_ai.models import Model as Client
from pydantic_ai.models import infer_model
from pydantic_ai.providers import Provider, infer_provider_class

from citedesk.errors import CitedeskError, missing_extra
from citedesk.i18n import Phrase
from citedesk.models.addresses import OLLAMA_ADDRESS, provider_address
from citedesk.models.keys import key_for, key_variables
from citedesk.settings.models import ModelOptions


def connect(name: str, options: ModelOptions, environment: Mapping[str, str]) -> Client:
    """Return the client, or raise a `CitedeskError` that names what is missing."""
    kind, _, model = name.partition(":")
    key = key_for(kind, environment)
    if kind == "compat":
        return _compatible(model, options.base_url, key)

    def provider(provider_name: str) -> Provider[Any]:
        cls = infer_provider_class(provider_name)
        url = provider_address(kind, options, environment)
        given = {"api_key": key, "base_url": url or (OLLAMA_ADDRESS if kind == "ollama" else None)}
        if kind.startswith("azure"):
            given = {"api_key": key, **_azure(name, url, environment)}
        accepted = inspect.signature(cls).parameters
        if key is None and kind.partition("-")[0] in ("anthropic", "openai"):
            raise exceptions.UserError("no key")
        made = cls(**{argument: value for argument, value in given.items() if value and argument in accepted})
        if given.get("base_url") and "base_url" not in accepted and hasattr(made.client, "base_url"):
            made.client.base_url = url  # a provider with one address, such as DeepSeek, behind a proxy
        return made

    try:
        return infer_model(name, provider)
    except ImportError as error:
        if kind.startswith("google"):
            raise missing_extra(name, "google") from error
        raise CitedeskError("missing_extra", f"{name} needs another package. {error}") from error
    except ValueError as error:
        message = (
            f"{kind!r} is not a provider. Use one such as anthropic, openai, google, ollama, compat or local."
        )
        raise CitedeskError("unknown_model", message) from error
    except exceptions.UserError as error:
        if key is not None:
            raise CitedeskError("unknown_model", f"Cannot use {name}. {error}") from error
        variable = key_variables(kind)[0]
        raise CitedeskError(
            "missing_key",
            f"Cannot use {name}. Set {variable} in the environment or in .env.",
            in_app=Phrase(
                "{model} needs a key in {variable}. Settings shows where to put it.",
                model=name,
                variable=variable,
            ),
        ) from error


def _compatible(model: str, base_url: str | None, key: str | None) -> Client:
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    if base_url is None:
        raise CitedeskError(
            "bad_option",
            "A compat: model needs its server: add --base-url http://HOST:PORT/v1.",
            in_app=Phrase(
                "This model needs its server's address. Set base_url in citedesk.toml, and restart."
            ),
        )
    # Whatever the model is called, assume nothing of OpenAI's about it, and never send it OpenAI's key.
    profile = OpenAIModelProfile(
        supports_json_schema_output=True,
        json_schema_transformer=None,
        supports_thinking=True,
        openai_chat_supports_max_completion_tokens=False,
    )
    return OpenAIChatModel(
        model, provider=OpenAIProvider(base_url=base_url, api_key=key or "none"), profile=profile
    )


def _azure(name: str, url: str | None, environment: Mapping[str, str]) -> dict[str, str | None]:
    """Return the endpoint and the API's version. With no version given, it is the v1 API, which needs none."""
    endpoint = (url or environment.get("AZURE_OPENAI_ENDPOINT", "")).strip().rstrip("/")
    if not endpoint:
        raise CitedeskError(
            "bad_option",
            f"{name} needs its endpoint, such as https://RESOURCE.openai.azure.com. "
            "Set AZURE_OPENAI_ENDPOINT in the environment or in .env, or add --base-url.",
        )
    if endpoint.endswith("/v1"):
        return {"azure_endpoint": endpoint}
    endpoint = endpoint.removesuffix("/openai")
    if version := environment.get("OPENAI_API_VERSION"):
        return {"azure_endpoint": endpoint, "api_version": version}
    return {
        "azure_endpoint": endpoint + ("/v1" if endpoint.endswith(".models.ai.azure.com") else "/openai/v1")
    }
