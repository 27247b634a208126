"""This module makes other MCP servers' tools into ours, so that they pass the same gate."""

import asyncio
import os
import shlex
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import httpx2
import jsonschema
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client
from referencing import Registry

from citedesk.errors import CitedeskError
from citedesk.records.lines import ServerEntry
from citedesk.text.formatting import one_line
from citedesk.tools.registry import Json, Tool

_MOST_TOOLS, _LONGEST_DESCRIPTION = 200, 2_000


@asynccontextmanager
async def connect(entry: ServerEntry, environment: Mapping[str, str]) -> AsyncIterator[list[Tool]]:
    """Connect to the server, and yield its tools, each named `server.tool`.

    The connection lives in a task of its own, so a server that dies mid-conversation fails its calls, and
    cannot cancel the conversation.
    """
    token = _token(entry, environment)
    ready: asyncio.Future[list[Tool]] = asyncio.get_running_loop().create_future()
    finished, statuses = asyncio.Event(), list[int]()

    async def stay_connected() -> None:
        try:
            async with AsyncExitStack() as stack:
                client = await _open(entry, token, stack, statuses)
                ready.set_result([_as_tool(entry, client, tool) for tool in await _list_tools(client)])
                await finished.wait()
        except Exception as error:
            if not ready.done():
                ready.set_exception(error)

    task = asyncio.create_task(stay_connected())
    try:
        try:
            tools = await asyncio.wait_for(ready, entry.timeout)
        except Exception as error:
            task.cancel()
            raise CitedeskError(
                "server_unavailable",
                f"The MCP server {entry.name} {_explain_failure(entry, error, statuses)}",
            ) from None
        yield tools
    finally:
        finished.set()
        await asyncio.wait([task], timeout=5)
        task.cancel()


def _token(entry: ServerEntry, environment: Mapping[str, str]) -> str | None:
    if entry.auth and not environment.get(entry.auth.variable):
        raise CitedeskError(
            "missing_key",
            f"The MCP server {entry.name} needs {entry.auth.variable}. Set it in the environment or in .env.",
        )
    return environment[entry.auth.variable].strip() if entry.auth else None


async def _open(entry: ServerEntry, token: str | None, stack: AsyncExitStack, statuses: list[int]) -> Client:
    if entry.transport == "stdio":
        program, *arguments = (
            shlex.split(entry.command, posix=os.name != "nt")
            if isinstance(entry.command, str)
            else entry.command or []
        )
        # The SDK passes on only a few harmless variables, and we add the one that the line names.
        variables = {entry.auth.variable: token} if entry.auth and token else None
        return await stack.enter_async_context(
            Client(StdioServerParameters(command=program, args=[*arguments, *entry.args], env=variables))
        )

    async def note_status(response: httpx2.Response) -> None:
        statuses.append(response.status_code)  # the SDK reports every refusal alike

    headers = {"Authorization": f"Bearer {token}"} if token else {}
    http = httpx2.AsyncClient(
        headers=headers,
        timeout=httpx2.Timeout(entry.timeout, read=None),
        event_hooks={"response": [note_status]},
    )
    await stack.enter_async_context(http)
    return await stack.enter_async_context(Client(streamable_http_client(entry.url or "", http_client=http)))


async def _list_tools(client: Client) -> list[types.Tool]:
    tools: list[types.Tool] = []
    cursor = None
    for _ in range(_MOST_TOOLS):
        page = await client.list_tools(cursor=cursor)
        tools, cursor = tools + page.tools, page.next_cursor
        if not cursor:
            break
    if cursor or len(tools) > _MOST_TOOLS:
        raise ValueError(f"it lists over {_MOST_TOOLS} tools")
    return tools


def _as_tool(entry: ServerEntry, client: Client, remote: types.Tool) -> Tool:
    schema = remote.input_schema
    # With an empty registry, a schema cannot make us fetch a `$ref`.
    validator = jsonschema.validators.validator_for(schema)(schema, registry=Registry())

    def validate(arguments: Json) -> Json:
        named = schema.get("properties")
        faults = []
        if named is not None and not schema.get("additionalProperties") and "patternProperties" not in schema:
            faults = [f"{key[:60]} is not an argument" for key in arguments if key not in named]
        if not faults:
            faults = [error.message[:200] for error in validator.iter_errors(arguments)]
        if faults:
            raise CitedeskError(
                "bad_arguments",
                f"{'; '.join(faults[:5])}. Its arguments are: {', '.join(named or ()) or 'none'}.",
            )
        return arguments

    async def run(arguments: Json, clock: Any) -> Json:
        if clock.locked and "as_of" in schema.get("properties", {}):  # the one date that we can recognise
            arguments = arguments | {"as_of": clock.as_of_for_others(arguments.get("as_of"))}
        result = await client.call_tool(remote.name, arguments)
        text = "\n".join(part.text for part in result.content if isinstance(part, types.TextContent))
        if result.is_error:
            raise CitedeskError("tool_error", text or "The server reported an error.")
        return result.structured_content if isinstance(result.structured_content, dict) else {"result": text}

    description = one_line(remote.description or remote.name, _LONGEST_DESCRIPTION)
    return Tool(
        f"{entry.name}.{one_line(remote.name)}",
        description,
        schema,
        None,
        validate,
        run,
        "mixed",
        timeout=entry.timeout,
    )


def _explain_failure(entry: ServerEntry, error: BaseException, statuses: list[int]) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if refusal := {401, 403}.intersection(statuses):
        fix = f"Check {entry.auth.variable}." if entry.auth else "It needs a token."
        return f"refused us (HTTP {min(refusal)}). {fix}"
    if isinstance(error, TimeoutError):
        return f"did not answer within {entry.timeout:g} seconds. Check it, or raise its timeout."
    status = (
        f"HTTP {statuses[-1]}"
        if statuses and statuses[-1] >= 400
        else one_line(str(error) or repr(error), 200)
    )
    return f"cannot be reached ({status}). Check that {entry.url or 'its command'} is right, and running."
