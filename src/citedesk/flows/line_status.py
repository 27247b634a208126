"""This module says whether each line can answer, and finds the mistakes in its file."""

import difflib
from collections.abc import Sequence
from pathlib import Path

from citedesk.agent.line import RESEARCH, read_line
from citedesk.errors import CitedeskError
from citedesk.flows.chat import ChatFlow
from citedesk.flows.lines import line_files, missing_tools
from citedesk.flows.mcp import local_tools
from citedesk.records.conversations import LineInfo
from citedesk.records.lines import Line
from citedesk.runtime.context import Runtime
from citedesk.runtime.settings import provider_caps
from citedesk.settings.models import RULES, SIMULATED
from citedesk.tools.loading import BUILT_IN


def line_statuses(runtime: Runtime, more: Sequence[Path]) -> list[LineInfo]:
    """Read every line afresh. One that cannot be loaded is listed with its problem, and spoils no other."""
    flow = ChatFlow(runtime)
    statuses = {RESEARCH.line_id: _status(flow, RESEARCH, [])}
    for file in line_files(runtime.path, more):
        line_id = file.name
        try:
            line, unknown_keys = read_line(file)
            line_id = line.line_id
            statuses[line_id] = _status(flow, line, unknown_keys)
        except CitedeskError as error:
            problem = runtime.redactor()(error.message)
            for folder in (file.parent, runtime.path):
                problem = problem.replace(str(folder.absolute()), folder.absolute().name)
            statuses[line_id] = LineInfo(line_id=line_id, problem=problem)
    return list(statuses.values())


def _status(flow: ChatFlow, line: Line, unknown_keys: list[str]) -> LineInfo:
    settings = flow.settings_for(line)
    tools = BUILT_IN
    if line.tool_modules or missing_tools(line, tools):
        tools = local_tools(flow.runtime, settings, line.tool_modules)
    has_model = settings.model not in (RULES, SIMULATED)
    ceiling = settings.caps.lowered_to(provider_caps(flow.runtime.settings, settings.model))
    return LineInfo(
        line_id=line.line_id,
        mode=line.mode,
        tools=line.tools,
        model=settings.model if has_model else None,
        can_answer=has_model or line.mode == "aiflow",
        checks_answers=line.check_answers,
        max_calls=ceiling.max_calls,
        max_cost=ceiling.max_cost,
        missing_tools={
            name: next(iter(difflib.get_close_matches(name, tools, n=1)), None)
            for name in missing_tools(line, tools)
        },
        unknown_keys=unknown_keys,
    )
