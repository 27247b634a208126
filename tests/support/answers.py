"""The check of a chat answer, without a model or a conversation."""

import asyncio

from citedesk.agent.grounding import AnswerCheck
from citedesk.agent.sources.collection import Sources
from citedesk.agent.sources.source import ToolResult
from citedesk.flows.mcp import clock_at
from citedesk.tools.loading import BUILT_IN
from tests.support.markets import CUTOFF


def check_against(workspace, *calls, said=(), cutoff=CUTOFF):
    """Each call is a tool's name, its arguments and its result. A built-in tool with no result is really called."""
    clock = clock_at(workspace._runtime, workspace.settings, cutoff)
    sources = Sources(clock.now())
    for message in said:
        sources.add_message(message)
    for number, (name, arguments, *given) in enumerate(calls, 1):
        data = (
            given[0] if given else asyncio.run(BUILT_IN[name].run(BUILT_IN[name].validate(arguments), clock))
        )
        sources.add_result(ToolResult(name, arguments, data, number))
    return AnswerCheck(sources)
