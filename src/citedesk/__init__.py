"""An AI research desk for stocks that cites every figure and cannot see past its date.

The names exported here are the whole public API. They load on first use, which keeps the CLI quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from citedesk.agent.conversation import Conversation
    from citedesk.errors import CitedeskError
    from citedesk.ingest.sample import write_sample
    from citedesk.ingest.vendors.source import Source, Wanted
    from citedesk.records.claims import CheckResult
    from citedesk.records.evidence import Evidence
    from citedesk.records.imports import Coverage, FetchResult, ImportResult
    from citedesk.records.journal import RunRecord, RunSummary
    from citedesk.records.lab import Backtest, Quote
    from citedesk.records.lines import Chat
    from citedesk.records.portfolio import Proposal, TrackRecord
    from citedesk.records.proofs import LeakTest, Replay, Verification
    from citedesk.records.reading import StoriesRead
    from citedesk.records.runs import Analysis, Brief, Progress, Refusal
    from citedesk.tools.registry import tool
    from citedesk.workspace.api import Workspace

__all__ = [
    "Analysis",
    "Backtest",
    "Brief",
    "Chat",
    "CheckResult",
    "CitedeskError",
    "Conversation",
    "Coverage",
    "Evidence",
    "FetchResult",
    "ImportResult",
    "LeakTest",
    "Progress",
    "Proposal",
    "Quote",
    "Refusal",
    "Replay",
    "RunRecord",
    "RunSummary",
    "Source",
    "StoriesRead",
    "TrackRecord",
    "Verification",
    "Wanted",
    "Workspace",
    "tool",
    "write_sample",
]
_MODULES = {
    "agent.conversation": ("Conversation",),
    "records.lines": ("Chat",),
    "tools.registry": ("tool",),
    "errors": ("CitedeskError",),
    "ingest.sample": ("write_sample",),
    "records.claims": ("CheckResult",),
    "records.evidence": ("Evidence",),
    "records.imports": ("Coverage", "FetchResult", "ImportResult"),
    "ingest.vendors.source": ("Source", "Wanted"),
    "records.journal": ("RunRecord", "RunSummary"),
    "records.lab": ("Backtest", "Quote"),
    "records.portfolio": ("Proposal", "TrackRecord"),
    "records.proofs": ("LeakTest", "Replay", "Verification"),
    "records.reading": ("StoriesRead",),
    "records.runs": ("Analysis", "Brief", "Progress", "Refusal"),
    "workspace.api": ("Workspace",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
