"""This module finds the tools that users have written."""

import importlib.util
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.tools import attention, builtin, calculating, comparing, documents, financials, screening
from citedesk.tools.registry import Tool, tools_in

ENTRY_POINTS = "citedesk.tools"
BUILT_IN = {
    found.name: found
    for module in (builtin, financials, comparing, calculating, documents, attention, screening)
    for found in tools_in(module)
}
_LOADING = threading.RLock()
"""It is held while a file runs. It is reentrant, because one file may load another."""


def load_tools(modules: Iterable[tuple[str, Path]]) -> dict[str, Tool]:
    """Return the built-in tools, those of installed plug-ins, and those of each module, given with its folder."""
    tools = dict(BUILT_IN)
    for holder in _plugins_and_modules(modules):
        for found in tools_in(holder):
            if tools.setdefault(found.name, found) is not found:
                raise CitedeskError("bad_tool", f"Two tools are called {found.name}. Rename one.")
    return tools


def load_module(name: str, folder: Path) -> ModuleType:
    """Return a module, named by a `.py` file in the folder, with or without the suffix, or by its import path."""
    path = folder / (name if name.endswith(".py") else f"{name}.py")
    try:
        return _load_file(path) if path.is_file() else import_module(name)
    except Exception as error:
        raise CitedeskError(
            "bad_module", f"Cannot load {name} (looked in {folder}, then on Python's path): {error!r}"
        ) from error


def load_function(reference: str, folder: Path) -> Callable[..., Any]:
    """Return the function that a reference such as `hooks.py:notify` names."""
    module, _, name = reference.rpartition(":")
    function: Callable[..., Any] | None = getattr(load_module(module, folder), name, None) if module else None
    if not callable(function):
        raise CitedeskError("bad_option", f"{reference} does not name a function. Write FILE.py:FUNCTION.")
    return function


def _load_file(path: Path) -> ModuleType:
    """Run the file once. Another thread that wants it waits until it has run to its end."""
    # It is named for its path, so that two workspaces can each have a tools.py.
    key = f"citedesk_user:{path.resolve()}".replace(".", "_")
    with _LOADING:
        if key not in sys.modules:
            spec = importlib.util.spec_from_file_location(key, path)
            assert spec is not None
            assert spec.loader is not None
            sys.modules[key] = importlib.util.module_from_spec(spec)
            try:
                spec.loader.exec_module(sys.modules[key])
            except BaseException:
                del sys.modules[key]
                raise
        return sys.modules[key]


def _plugins_and_modules(modules: Iterable[tuple[str, Path]]) -> Iterator[object]:
    for point in entry_points(group=ENTRY_POINTS):
        try:
            yield point.load()
        except Exception as error:
            raise CitedeskError(
                "bad_module", f"The plug-in {point.value} fails to load: {error!r}. Mend or uninstall it."
            ) from error
    for name, folder in modules:
        yield load_module(name, folder)
