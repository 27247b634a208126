"""This module says which caps hold for some work, and who set each."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel

from citedesk.settings.models import Caps
from citedesk.workspace.api import Workspace


class CapInForce(BaseModel):
    """This is a cap that all of a task's runs share."""

    name: Literal["max_calls", "max_cost"]
    value: float
    set_by: Literal["request", "server", "provider", "quote"]
    """The server's and a provider's are ceilings. Only whoever runs the server can raise them."""
    provider: str | None = None
    asked: float | None = None
    """The request asked for this, and was held to the ceiling."""

    @property
    def is_ceiling(self) -> bool:
        """Say whether no request can raise it."""
        return self.set_by in ("server", "provider")


def ceilings(workspace: Workspace, model: str) -> list[CapInForce]:
    """Return the caps that no request may raise for a model: the lowest of the server's and its providers'.

    A provider's id can stand for its model.
    """
    settings = workspace.settings
    lowest = {cap.name: cap for cap in _each_of(settings.caps, set_by="server")}
    for provider in [model] if model in settings.providers else settings.providers_of(model):
        for cap in _each_of(Caps.of(workspace.provider(provider)), set_by="provider", provider=provider):
            if cap.name not in lowest or cap.value < lowest[cap.name].value:
                lowest[cap.name] = cap
    return list(lowest.values())


def caps_in_force(workspace: Workspace, model: str, asked: Caps) -> list[CapInForce]:
    """Return the caps that hold once these are asked for."""
    holding = {cap.name: cap for cap in _each_of(asked, set_by="request")}
    for ceiling in ceilings(workspace, model):
        own = holding.get(ceiling.name)
        if own is None or own.value == ceiling.value:
            holding[ceiling.name] = ceiling
        elif own.value > ceiling.value:
            holding[ceiling.name] = ceiling.model_copy(update={"asked": own.value})
    return list(holding.values())


def allowed_caps(workspace: Workspace, model: str, asked: Caps) -> Caps:
    """Return the caps that were asked for, each no higher than its ceiling."""
    holding = {cap.name: cap.value for cap in caps_in_force(workspace, model, asked)}
    return Caps(
        None if asked.max_calls is None else int(holding["max_calls"]),
        None if asked.max_cost is None else holding["max_cost"],
    )


def higher_caps(caps: Sequence[CapInForce], safe: Mapping[str, float]) -> dict[str, float]:
    """Suggest caps under which capped work can go on: the safe ones, or else twice those that stopped it."""
    return {
        cap.name: safe[cap.name] if safe.get(cap.name, 0) > cap.value else cap.value * 2
        for cap in caps
        if not cap.is_ceiling
    }


def raises_any(caps: Sequence[CapInForce], asked: Caps) -> bool:
    """Say whether one of the caps that were asked for is higher than the one in force."""
    return any((getattr(asked, cap.name) or 0) > cap.value for cap in caps)


def _each_of(caps: Caps, **origin: str) -> list[CapInForce]:
    return [
        CapInForce.model_validate({"name": name, "value": value, **origin})
        for name, value in caps._asdict().items()
        if value is not None
    ]
