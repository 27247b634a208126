"""This module keeps what is known of one model's ways: from its profile at first, and then from its replies."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

from citedesk.models.failures import Feature
from citedesk.settings.models import ModelOptions

SchemaMode = Literal["native", "json", "prompt"]
"""The server enforces the schema; or it enforces JSON, with the schema in the prompt; or it enforces nothing."""


@dataclass(frozen=True)
class Manner:
    """This is how one request is put to the server."""

    schema_mode: SchemaMode
    temperature: float | None
    effort: str | None


@dataclass
class StreamingHabits:
    """This is what a model's replies have shown about streaming them."""

    can_stream: bool = True
    has_streamed: bool = False
    """One of its streams came to a proper end, so a later one that does not is a mishap."""
    thinks_aloud: bool | None = None


@cache
def streaming_habits(name: str, base_url: str | None) -> StreamingHabits:
    """Return a model's streaming habits. They last as long as the process, since the app opens it for each turn."""
    return StreamingHabits()


class Habits:
    """A model's streaming copies share its habits, so that each lesson is learnt once."""

    def __init__(self, name: str, profile: Mapping[str, Any], options: ModelOptions) -> None:
        self._name = name
        self._told: set[str] = set()
        mode: SchemaMode = "native" if profile.get("supports_json_schema_output") else "json"
        self.manner = Manner(mode, options.temperature, options.reasoning_effort)
        unasked = profile.get("thinking_enabled_by_default") or profile.get("thinking_always_enabled")
        self.thinks = bool(unasked or (options.reasoning_effort and profile.get("supports_thinking")))
        self.thinks_aloud: bool | None = None
        """This says whether its thinking comes in its text, before a lone tag. None means not yet known."""
        self._takes_temperature = not (
            name.startswith("anthropic:")  # the API's current version takes none, for any model
            or profile.get("anthropic_disallows_sampling_settings")
            or (self.thinks and profile.get("openai_supports_reasoning") and not name.startswith("compat:"))
        )

    def next_manner(self) -> Manner:
        """Return how to put the next request. The user is told once of a setting that has to be left out."""
        if not self._takes_temperature:
            self.give_up("temperature", self.manner)
        return self.manner

    def give_up(self, feature: Feature, sent: Manner) -> bool:
        """Do without a feature from now on. Return False if the refused request did not have it anyway."""
        if feature == "temperature" and sent.temperature is not None:
            self.manner = replace(self.manner, temperature=None)
            self._tell("--temperature")
        elif feature == "effort" and sent.effort is not None:
            self.manner = replace(self.manner, effort=None)
            self._tell("--reasoning-effort")
        elif feature == "schema" and sent.schema_mode != "prompt":
            if sent.schema_mode == self.manner.schema_mode:  # or a call beside this one was refused first
                plainer: SchemaMode = "json" if sent.schema_mode == "native" else "prompt"
                self.manner = replace(self.manner, schema_mode=plainer)
        else:
            return False
        return True

    def _tell(self, flag: str) -> None:
        if flag not in self._told:
            self._told.add(flag)
            logging.getLogger(__name__).warning("%s does not take %s, so it is left out.", self._name, flag)
