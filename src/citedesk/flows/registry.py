"""The registry lists every kind of run, with the flow that makes it.

A flow's module is imported only when it is needed.
"""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.flows.base import Flow
from citedesk.runtime.context import Runtime

FLOWS = {
    "analyze": "citedesk.flows.analyze:AnalyzeFlow",
    "brief": "citedesk.flows.brief:BriefFlow",
    "proposal": "citedesk.flows.proposal:ProposalFlow",
    "digest": "citedesk.flows.digest.flow:DigestFlow",
    "backtest": "citedesk.flows.backtest.flow:BacktestFlow",
    "sweep": "citedesk.flows.sweep:SweepFlow",
    "chat": "citedesk.flows.chat:ChatFlow",
    "check": "citedesk.flows.check.flow:CheckFlow",
    "extract": "citedesk.flows.reading:ExtractFlow",
    "tone": "citedesk.flows.reading:ToneFlow",
    "reflect": "citedesk.flows.scoring:ReflectFlow",
    "doctor": "citedesk.flows.doctor:DoctorFlow",
    "mcp": "citedesk.flows.mcp:McpServerFlow",
    "gather": "citedesk.flows.mcp:RemoteGatherFlow",
}


def load_flow(kind: str, runtime: Runtime, overrides: Mapping[str, Any] | None = None) -> Flow:
    """Return the flow of that kind, ready to run in this workspace."""
    if kind not in FLOWS:
        raise CitedeskError("unknown_flow", f"There is no flow {kind[:40]!r}. They are: {', '.join(FLOWS)}.")
    flow: Flow = resolve_name(FLOWS[kind])(runtime, overrides)
    return flow
