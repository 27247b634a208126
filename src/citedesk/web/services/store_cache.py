"""This module keeps what was worked out from the store, until the store changes."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

from cachetools import LRUCache

from citedesk.workspace.api import Workspace

Value = TypeVar("Value")
_MOST_KEPT = 256


class StoreCache:
    """This is for values that depend on the store alone, and not on the journal or the clock."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, Lock()
        self._values = LRUCache[Hashable, Any](_MOST_KEPT)

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Return the value that is kept under the key, or else compute it and keep it."""
        key = self._workspace.data_version, key
        with self._lock:
            value: Value | None = self._values.get(key)
        if value is None:
            value = compute()
            with self._lock:
                self._values[key] = value
        return value
