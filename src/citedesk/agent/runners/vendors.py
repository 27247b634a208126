"""Each of three vendors' agent loops drives our MCP server, and talks to its model through the relay."""

import os
import tempfile
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from mcp import Client
from mcp.server.lowlevel import Server

from citedesk.agent.runners.relay import Relay, Upstream, relaying
from citedesk.agent.turn import ChatTurn
from citedesk.agent.valve import SentenceValve
from citedesk.errors import CitedeskError, missing_extra
from citedesk.models.context_guard import ContextGuard
from citedesk.models.interface import Model, arguments_of
from citedesk.models.keys import key_for, redactor
from citedesk.models.thinking import without_thinking
from citedesk.models.traits import thinking_room
from citedesk.settings.models import ModelOptions
from citedesk.tools.server import describe, tool_server

_ADDRESSES = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1", "compat": ""}
# The Claude Agent SDK starts its program with our whole environment. Only these are left as they are.
_INHERITED_VARIABLES = (
    "PATH",
    "PATHEXT",
    "SYSTEMROOT",
    "COMSPEC",
    "TEMP",
    "TMP",
    "TMPDIR",
    "LANG",
    "LD_LIBRARY_PATH",
)


async def _anthropic_loop(turn: ChatTurn, relay: Relay, model: str) -> str:
    from anthropic import AsyncAnthropic
    from anthropic.lib.tools.mcp import async_mcp_tool

    async with (
        Client(_server(turn)) as tool_client,
        AsyncAnthropic(api_key=relay.token, base_url=relay.url, max_retries=0) as model_client,
    ):
        options: dict[str, Any] = {"system": turn.system} if turn.system else {}
        runner = model_client.beta.messages.tool_runner(
            model=model,
            max_tokens=turn.max_tokens,
            messages=_history(turn),
            tools=[
                async_mcp_tool(tool, tool_client.session) for tool in (await tool_client.list_tools()).tools
            ],
            max_iterations=turn.most_calls + 2,
            thread=False,
            **options,
        )
        return "".join(block.text for block in (await runner.until_done()).content if block.type == "text")


async def _openai_loop(turn: ChatTurn, relay: Relay, model: str) -> str:
    import agents
    from openai import AsyncOpenAI

    async with (
        Client(_server(turn)) as tool_client,
        AsyncOpenAI(api_key=relay.token, base_url=f"{relay.url}/v1", max_retries=0) as model_client,
    ):

        def as_function_tool(tool: Any) -> agents.FunctionTool:
            async def invoke(context: Any, arguments: str) -> str:
                result = await tool_client.call_tool(tool.name, arguments_of(arguments))
                return "".join(getattr(part, "text", "") for part in result.content)

            return agents.FunctionTool(
                tool.name, tool.description, tool.input_schema, invoke, strict_json_schema=False
            )

        protocol = (
            agents.OpenAIResponsesModel
            if relay.upstream.name.startswith("openai:")
            else agents.OpenAIChatCompletionsModel
        )
        tools: list[Any] = [as_function_tool(tool) for tool in (await tool_client.list_tools()).tools]
        agent: Any = agents.Agent(
            "citedesk", instructions=turn.system, tools=tools, model=protocol(model, model_client)
        )
        config = agents.RunConfig(tracing_disabled=True, tool_not_found_behavior="return_error_to_model")
        result = await agents.Runner.run(
            agent, _history(turn), max_turns=turn.most_calls + 2, run_config=config
        )
        return str(result.final_output)


async def _claude_agent_loop(turn: ChatTurn, relay: Relay, model: str) -> str:
    import claude_agent_sdk as sdk

    allowed = [f"mcp__citedesk__{name}" for name in turn.tools]

    async def deny_other_tools(event: Any, call_id: str | None, context: Any) -> Any:
        decision = "allow" if event["tool_name"] in allowed else "deny"
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision}}

    *earlier, last = _history(turn)
    prompt = (
        "".join(f"Earlier, the {message['role']} said: {message['content']}\n\n" for message in earlier)
        + last["content"]
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        environment = {name: "" for name in os.environ if name.upper() not in _INHERITED_VARIABLES} | {
            **dict.fromkeys(("HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR"), empty),
            "ANTHROPIC_BASE_URL": relay.url,
            "ANTHROPIC_API_KEY": relay.token,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }
        options = sdk.ClaudeAgentOptions(
            model=model,
            system_prompt=turn.system,
            mcp_servers={"citedesk": {"type": "sdk", "name": "citedesk", "instance": _server(turn)}},
            # `allowed_tools` only approves in advance. It takes the rest to remove the shell and the files.
            allowed_tools=allowed,
            tools=[],
            setting_sources=[],
            strict_mcp_config=True,
            permission_mode="dontAsk",
            hooks={"PreToolUse": [sdk.HookMatcher(hooks=[deny_other_tools])]},
            verbatim_prompts=True,  # or "@file" in a message would attach that file
            thinking={"type": "disabled"},
            max_turns=turn.most_calls + 2,
            cwd=empty,
            env=environment,
        )
        async with sdk.ClaudeSDKClient(options) as client:
            await client.query(prompt)
            (result,) = [
                message
                async for message in client.receive_response()
                if isinstance(message, sdk.ResultMessage)
            ]
    if result.is_error:
        raise RuntimeError(result.result or result.subtype)
    return result.result or ""


@dataclass(frozen=True)
class _Vendor:
    """This names a vendor's loop, the package that it needs and the providers that it can call."""

    loop: Callable[[ChatTurn, Relay, str], Awaitable[str]]
    package: str
    providers: tuple[str, ...]


_VENDORS = {
    "anthropic": _Vendor(_anthropic_loop, "anthropic", ("anthropic",)),
    "openai": _Vendor(_openai_loop, "agents", ("openai", "compat")),
    "claude-agent": _Vendor(_claude_agent_loop, "claude_agent_sdk", ("anthropic",)),
}


def vendor_runner(
    name: str, model: Model, options: ModelOptions, environment: Mapping[str, str]
) -> Callable[[ChatTurn, SentenceValve | None], Awaitable[str]]:
    """Return a function that works a turn through with the named vendor's loop."""
    vendor, (provider, _, model_id) = _VENDORS[name], model.name.partition(":")
    if provider not in vendor.providers:
        forms = " or ".join(f"{kind}:NAME" for kind in vendor.providers)
        raise CitedeskError("bad_option", f"--runner {name} needs --model {forms}.")
    if find_spec(vendor.package) is None:
        raise missing_extra(f"--runner {name}", "sdks")
    address = options.base_url or environment.get(f"{provider.upper()}_BASE_URL") or _ADDRESSES[provider]
    address = address.rstrip("/")
    if provider == "anthropic":  # its base URL leaves out the version, and OpenAI's includes it
        address += "/v1"
    upstream = Upstream(
        model.name,
        address,
        key_for(provider, environment) or "none",
        options.timeout,
        model.cost,
        redactor(environment),
        getattr(model, "thinks", False),
        thinking_room(model),
        model if isinstance(model, ContextGuard) else None,
    )

    async def run(turn: ChatTurn, valve: SentenceValve | None) -> str:
        async with relaying(turn, upstream) as relay:
            # The SDK joins the reply's blocks of text, and a key could have been split between two.
            return upstream.redact(without_thinking(await vendor.loop(turn, relay, model_id)))

    return run


def _server(turn: ChatTurn) -> Server[Any]:
    return tool_server([describe(tool, name) for name, tool in turn.tools.items()], turn.use)


def _history(turn: ChatTurn) -> list[Any]:
    """Return what was said. An SDK keeps its tool calls to itself, so those of earlier turns are not sent."""
    return [{"role": m.role, "content": m.text} for m in turn.messages if m.role != "tool" and not m.calls]
