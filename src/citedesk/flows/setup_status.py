"""This module says how a workspace is set up, without contacting anyone."""

from importlib.metadata import version
from pathlib import PurePath

from citedesk.errors import CitedeskError
from citedesk.flows.doctor import described_destinations, installed_extras
from citedesk.flows.fetch import _chosen
from citedesk.flows.live_checks.checkup import check_caps, privacy_of
from citedesk.ingest.vendors import SOURCES
from citedesk.ingest.vendors.edgar import CONTACT
from citedesk.ingest.vendors.feeds import Feeds
from citedesk.ingest.vendors.source import Source
from citedesk.ingest.vendors.yahoo import Yahoo
from citedesk.models.interface import Model
from citedesk.models.keys import key_for, key_variables
from citedesk.models.registry import price_list
from citedesk.records.delivery import Destination
from citedesk.records.runs import Failure, Usage
from citedesk.records.setup import KeyStatus, ModelPrice, ModelStatus, SetupStatus, SourceStatus
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.context import Runtime
from citedesk.runtime.settings import override, provider_settings
from citedesk.settings.fetch import FetchOptions
from citedesk.settings.models import RULES, SIMULATED
from citedesk.settings.workspace import FILE, Settings

_USUAL_PROVIDERS = ("anthropic", "openai", "google", "azure", "compat")
_NEED_NO_KEY = ("local", "ollama", "compat", "bedrock", "google-vertex", "google-cloud")
"""These run on one's own machine, or can sign in by other means."""
_SAMPLE_TOKENS = 1_000
"""Prices are read at this length, since some providers charge more for a very long prompt."""


def setup_status(runtime: Runtime) -> SetupStatus:
    """Return the set-up. A part that cannot be read is among the problems, and the rest go on."""
    private, extras = privacy_of(runtime, runtime.settings), installed_extras()
    sources: list[SourceStatus] = []
    destinations: list[Destination] = []
    problems = []
    try:
        sources = _sources(runtime, extras)
    except CitedeskError as error:
        problems.append(Failure.of(error, private))
    try:
        destinations = described_destinations(runtime)
    except CitedeskError as error:
        problems.append(Failure.of(error, private))
    models = [_model(runtime, provider) for provider in (None, *runtime.settings.providers)]
    return SetupStatus(
        version=version("citedesk"),
        models=models,
        keys=_keys(runtime, models),
        sources=sources,
        destinations=destinations,
        extras=extras,
        problems=problems,
    )


def shown_name(model: str) -> str:
    """Return a model's name, without the folders above one that is on this machine."""
    kind, _, place = model.partition(":")
    if kind == "local" and (place.startswith(("~", ".")) or PurePath(place).is_absolute()):
        return f"local:{PurePath(place).name}"
    return model


def settings_for(runtime: Runtime, provider: str | None) -> Settings:
    """Return the settings with those of a `[providers]` table laid over them, if one is named."""
    return override(runtime.settings, provider_settings(runtime.settings, provider) if provider else {})


def _model(runtime: Runtime, provider: str | None) -> ModelStatus:
    status = ModelStatus(provider=provider, model=shown_name(provider or runtime.settings.model))
    try:
        settings = settings_for(runtime, provider)
        status = ModelStatus(provider=provider, model=shown_name(settings.model), **settings.caps._asdict())
        if settings.model in (RULES, SIMULATED):
            return status
        names = list(dict.fromkeys([settings.model, settings.quick_model or settings.model]))
        uncapped = settings.model_copy(update={"max_cost": None})
        models = [price_list(name, uncapped, runtime.environment) for name in names]
    except CitedeskError as error:
        problem = Failure.of(error, privacy_of(runtime, runtime.settings))
        return status.model_copy(update={"problem": problem})
    caps = check_caps(models, settings)
    details = {
        "prices": [_price(model) for model in models],
        "missing_keys": _missing_keys(runtime, names),
        "check_calls": caps.max_calls,
        "check_cost_usd": caps.max_cost,
    }
    for model in models:
        wait_for(model.close())
    return status.model_copy(update=details)


def _price(model: Model) -> ModelPrice:
    reading = model.cost(Usage(input_tokens=_SAMPLE_TOKENS))
    writing = model.cost(Usage(output_tokens=_SAMPLE_TOKENS))
    if reading is None or writing is None:
        return ModelPrice(model=shown_name(model.name))
    samples = 1_000_000 / _SAMPLE_TOKENS
    return ModelPrice(
        model=shown_name(model.name),
        input_usd=round(reading * samples, 6),
        output_usd=round(writing * samples, 6),
    )


def _missing_keys(runtime: Runtime, models: list[str]) -> list[str]:
    providers = dict.fromkeys(name.partition(":")[0] for name in models)
    return [
        key_variables(provider)[0]
        for provider in providers
        if provider not in _NEED_NO_KEY and not key_for(provider, runtime.environment)
    ]


def _keys(runtime: Runtime, models: list[ModelStatus]) -> list[KeyStatus]:
    """List the usual providers, and any other that one of the workspace's models needs a key for."""
    in_use = [price.model.partition(":")[0] for model in models for price in model.prices]
    others = [provider.partition("-")[0] for provider in in_use if provider not in _NEED_NO_KEY]
    keys = []
    for provider in dict.fromkeys([*_USUAL_PROVIDERS, *others]):
        variables = key_variables(provider)
        filled = [variable for variable in variables if runtime.environment.get(variable, "").strip()]
        keys.append(KeyStatus(provider=provider, variable=(filled or variables)[0], is_set=bool(filled)))
    return keys


def _sources(runtime: Runtime, extras: dict[str, bool]) -> list[SourceStatus]:
    options = override(FetchOptions(), runtime.settings.fetch, f" under [fetch] in {FILE}")
    chosen = _chosen(runtime, options)

    def state_of(source: type[Source]) -> str:
        if source not in chosen:
            return "off"
        if source.key and not runtime.environment.get(source.key, "").strip():
            return "needs_contact" if source.key == CONTACT else "needs_key"
        if issubclass(source, Feeds) and not options.feeds:
            return "needs_feeds"
        if issubclass(source, Yahoo) and not extras["vendors"]:
            return "needs_extra"
        return "ready"

    names = {source.name for source in chosen}
    return [
        SourceStatus.model_validate(
            {"name": source.name, "gives": source.kinds, "variable": source.key, "state": state_of(source)}
        )
        for source in (*chosen, *(source for source in SOURCES if source.name not in names))
    ]
