"""A job keeps the settings that it was submitted under, so that any process does the same work for it."""

from collections.abc import Mapping
from typing import Any

from citedesk.runtime.settings import override
from citedesk.settings.models import Caps
from citedesk.settings.workspace import Settings

PINNED_SETTINGS = "workspace"
"""They are kept under this name among the job's arguments."""


def pinned(settings: Settings) -> dict[str, Any]:
    """Return the settings that were chosen, other than the caps and those that can hold private addresses."""
    return settings.model_dump(mode="json", exclude_unset=True, include=_pinned_names(settings))


def with_pinned(settings: Settings, kept: Mapping[str, Any]) -> Settings:
    """Return the settings that a job kept, with the rest as they are now."""
    current = settings.model_dump(exclude_unset=True, exclude=_pinned_names(settings))
    return override(Settings(), current | dict(kept), " kept by the job")


def _pinned_names(settings: Settings) -> set[str]:
    return settings.recorded().keys() - Caps._fields
