"""This module chooses what answers a message: a model with its tools, a built-in flow, or a user's own flow."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from citedesk.agent.conversation import AgentLoop
from citedesk.agent.runners.direct import run_direct
from citedesk.agent.turn import ChatTurn
from citedesk.agent.valve import SentenceValve
from citedesk.desk.assignment import names_company
from citedesk.errors import CitedeskError
from citedesk.flows.registry import FLOWS, load_flow
from citedesk.flows.research import ResearchFlow
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.models.schema_tools import SchemaTools
from citedesk.records.lines import Line
from citedesk.runtime.context import Runtime
from citedesk.runtime.models import ModelPool
from citedesk.stops import JobStopped, RunStopped, person_stop
from citedesk.tools.registry import Tool


def loop_for(runtime: Runtime, models: ModelPool, line: Line, tools: Mapping[str, Tool]) -> AgentLoop:
    """Return the loop that the line's mode and the settings call for."""
    settings = models.settings
    if line.mode == "aiflow":
        flow = load_flow(line.flow, runtime) if line.flow in FLOWS else None
        if isinstance(flow, ResearchFlow):
            return partial(_answer_by_research, flow, models)
        if line.flow in tools and tools[line.flow].type != "tool":
            return partial(_answer_by_tool, line.flow)
        raise CitedeskError(
            "bad_line", f"There is no flow {line.flow!r}. Use brief, analyze, or a tool of type flow."
        )
    if not models.tiers:
        hint = "Name one with --model, or use a line in aiflow mode."
        raise CitedeskError(
            "model_needed",
            f"The agent needs a model to pick its tools, and {settings.model} cannot. {hint}",
        )
    model = models.tiers["deep"]
    if settings.runner != "direct":
        from citedesk.agent.runners.vendors import vendor_runner

        return vendor_runner(settings.runner, model, settings, runtime.environment)
    by_schema = settings.tool_calling == "schema" or model.name.startswith("local:")
    return partial(run_direct, SchemaTools(model.name, model) if by_schema else model)


async def _answer_by_tool(name: str, turn: ChatTurn, valve: SentenceValve | None) -> str:
    """A user's own flow is a tool that is handed the message."""
    arguments = {"message": turn.messages[-1].text}
    turn.prepare(name, arguments)
    result = await turn.use(name, arguments)
    if result.data is None:
        raise RunStopped("flow_failed", result.text)
    return str(result.data.get("result", result.text))


async def _answer_by_research(
    flow: ResearchFlow[Any], models: ModelPool, turn: ChatTurn, valve: SentenceValve | None
) -> str:
    """A built-in flow runs on the first stock that the message names, within the conversation's budget."""
    gate, view = turn.gate, turn.gate.clock.now()
    company = _first_named(turn.messages[-1].text, view)
    if company is None:
        return "Which stock? Name it by its ticker, as in $AAPL."
    try:
        made = await flow.run_on(
            models.charged_to(gate.run_id), gate.clock.gatherer(view), view.symbol(company)
        )
    except CitedeskError as error:
        raise RunStopped(error.code, error.message) from error
    except JobStopped:
        raise person_stop() from None
    gate.journal.audit.add(gate.run_id, "flow", flow.kind, run=made.run_id, outcome=made.outcome)
    if made.outcome == "awaiting_review":
        return f"The report awaits review as run {made.run_id}."
    if made.report is None:
        raise RunStopped(made.error.code if made.error else made.outcome, made.reason or "")
    return str(made.report)


def _first_named(message: str, view: AsOf) -> Company | None:
    for word in re.findall(r"\$[\w.-]+\w|\b[A-Z\d][A-Z\d.-]*[A-Z]\b", message):
        if company := view.find(word):
            return company
    for company in view.listed.values():
        if company.name and names_company(message, company.id, company.name):
            return company
    return None
