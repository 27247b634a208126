"""An AI research desk for stocks that cites every figure and cannot see past its date.

The names exported here are the whole public API. They load on first use, which keeps the CLI quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from citedesk.errors import CitedeskError
    from citedesk.records.evidence import Evidence
    from citedesk.records.imports import ImportResult
    from citedesk.records.journal import RunRecord, RunSummary
    from citedesk.records.runs import Analysis, Progress, Refusal
    from citedesk.workspace.api import Workspace

__all__ = [
    "Analysis",
    "CitedeskError",
    "Evidence",
    "ImportResult",
    "Progress",
    "Refusal",
    "RunRecord",
    "RunSummary",
    "Workspace",
]
_MODULES = (
    "errors",
    "records.evidence",
    "records.imports",
    "records.runs",
    "records.journal",
    "workspace.api",
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        modules = (import_module(f"{__name__}.{module}") for module in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
