"""These settings say which tools exist, how the agent calls them, and how they are served."""

from typing import Literal

from pydantic import field_validator

from citedesk.records.base import Options, listed
from citedesk.settings.declaring import setting


class ToolOptions(Options):
    """These settings apply to the agent and to the MCP server."""

    tool_modules: tuple[str, ...] = setting(
        (),
        "Modules, or .py files in the workspace, whose tools join the built-in ones.",
        manual="mcp.md#your-own-tools",
    )

    _modules = field_validator("tool_modules", mode="before")(listed)


class AgentOptions(ToolOptions):
    """These settings apply to conversations."""

    runner: Literal["direct", "anthropic", "openai", "claude-agent"] = setting(
        "direct",
        "The loop that runs the agent: citedesk's own, or a vendor's.",
        flag="NAME",
        manual="agent.md",
    )
    tool_calling: Literal["native", "schema"] = setting(
        "native", "How the model calls tools. Use schema for a model that has no tool calling.", flag="HOW"
    )
    handoff_hook: str | None = setting(
        None,
        "A function, as FILE.py:FUNCTION, that is called when the agent hands over to a person.",
        manual="agent.md#how-a-turn-ends",
    )


class ServerOptions(ToolOptions):
    """These settings apply to the MCP server, and the last two to the web app as well."""

    mcp_tools: tuple[str, ...] | None = setting(
        None, "The tools that the MCP server offers.", flag="LIST", default_in_words="the built-in tools"
    )
    allowed_hosts: tuple[str, ...] = setting(
        (),
        "Other host names by which the MCP server and the web app may be reached.",
        manual="security.md#servers",
    )
    rate_limit: float = setting(
        200, "The most requests a second that a server accepts from one address.", gt=0
    )

    _lists = field_validator("mcp_tools", "allowed_hosts", mode="before")(listed)


class WebOptions(Options):
    """This setting applies to the web app alone."""

    max_upload_mb: float = setting(
        200, "The most megabytes in one upload to the web app.", gt=0, manual="security.md#servers"
    )
