"""This module lets a command start without importing the thousands of an SDK's modules that it never uses.

The SDKs have a module for each type of their whole API, and packages that do nothing but import them all. Such a
package is given its names one at a time instead, as they are asked for.
"""

import ast
import importlib
import sys
from collections.abc import Sequence
from functools import cache
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

_TESTED_VERSIONS = {"anthropic": "2.25.", "openai": "3.76."}
"""A package's modules may count on the order in which it imports them, so any other version is imported whole."""
_PARTS = ("types", "resources")
_Origins = dict[str, tuple[str, str]]
"""For each of a package's names, this has the module that it comes from and its name there."""


def import_sdks_lazily() -> None:
    """Have the SDKs' packages load lazily from now on. This is only for citedesk's own process."""
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())


class _Finder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        sdk, _, rest = name.partition(".")
        if sdk not in _TESTED_VERSIONS or rest.partition(".")[0] not in _PARTS or not _is_tested(sdk):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.submodule_search_locations and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        contents = _re_exports(self.get_source(self.name) or "")
        if contents is None:
            super().exec_module(module)
            return
        origins, public = contents

        def load(name: str) -> Any:
            if name in origins:
                source, original = origins[name]
                value = getattr(importlib.import_module(source, self.name), original)
            elif not name.startswith("_") and PathFinder.find_spec(f"{self.name}.{name}", module.__path__):
                value = importlib.import_module(f".{name}", self.name)
            else:
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            setattr(module, name, value)
            return value

        vars(module).update(__getattr__=load, __all__=public, __dir__=lambda: [*vars(module), *origins])


def _re_exports(source: str) -> tuple[_Origins, list[str]] | None:
    """Return where a package's names come from and which are public, or None if it does more than import them."""
    origins: _Origins = {}
    public = None
    for statement in ast.parse(source).body:
        match statement:
            case ast.ImportFrom(module="__future__"):
                pass
            case ast.ImportFrom(module=str(module), level=level, names=names) if names[0].name != "*":
                origins |= {name.asname or name.name: ("." * level + module, name.name) for name in names}
            case ast.Assign(targets=[ast.Name(id="__all__")], value=ast.List() as listed):
                public = ast.literal_eval(listed)
            case _:
                return None
    return origins, list(origins) if public is None else public


@cache
def _is_tested(sdk: str) -> bool:
    from importlib import metadata

    try:
        return metadata.version(sdk).startswith(_TESTED_VERSIONS[sdk])
    except metadata.PackageNotFoundError:
        return False
