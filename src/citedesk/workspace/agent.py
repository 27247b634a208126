"""These are the methods of `Workspace` that run the agent and the MCP server."""

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from citedesk.agent.conversation import Conversation
from citedesk.market.cutoff import When
from citedesk.records.conversations import ConversationState, ConversationSummary, LineInfo
from citedesk.records.lines import Chat, Confirm, Line, LineSource
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.context import Runtime
from citedesk.workspace.keywords import (
    ChatKeywords,
    McpKeywords,
    warns_of_unused_settings,
)

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server

    McpServer = Server[Any]
else:
    McpServer = Any  # the MCP library takes a second to import


class AgentMethods:
    """`Workspace` inherits these methods."""

    _runtime: Runtime

    @warns_of_unused_settings
    def chat(
        self,
        message: str,
        line: LineSource = None,
        *,
        run: str | None = None,
        as_of: When = None,
        confirm: Confirm | None = None,
        accept: Collection[str] = (),
        **settings: Unpack[ChatKeywords],
    ) -> Chat:
        """Send the agent one message, and return the conversation as it then stands.

        Args:
            message: What the person says.
            line: The agent's configuration, as a file or a dict. The default is stock research.
            run: The id of a conversation to go on with.
            as_of: Locks a new conversation's clock, so that no built-in tool sees past it.
            confirm: Is called with a request and its details, and returns a person's yes or no. Without it,
                whatever needs a yes is denied.
            accept: The names of servers whose tools are accepted as they now are.
            **settings: The model's and the agent's settings, and those of a flow that the line runs.

        Example:
            print(workspace.chat("How did AAPL do?", as_of="2025-05-09", model=MODEL).answer)
        """
        return wait_for(
            self.chat_async(message, line, run=run, as_of=as_of, confirm=confirm, accept=accept, **settings)
        )

    @warns_of_unused_settings
    async def chat_async(
        self,
        message: str,
        line: LineSource = None,
        *,
        run: str | None = None,
        as_of: When = None,
        confirm: Confirm | None = None,
        accept: Collection[str] = (),
        **settings: Unpack[ChatKeywords],
    ) -> Chat:
        """Do what `chat` does, without blocking the event loop."""
        from citedesk.flows.chat import ChatFlow

        flow = ChatFlow(self._runtime, settings)
        return await flow.execute(message, line, run_id=run, as_of=as_of, confirm=confirm, accept=accept)

    @warns_of_unused_settings
    def conversation(
        self,
        line: LineSource = None,
        *,
        run: str | None = None,
        as_of: When = None,
        confirm: Confirm | None = None,
        accept: Collection[str] = (),
        **settings: Unpack[ChatKeywords],
    ) -> AbstractAsyncContextManager[Conversation]:
        """Open a conversation for several messages, or to stream the answers.

        Args:
            line: The agent's configuration, as a file or a dict. The default is stock research.
            run: The id of a conversation to go on with.
            as_of: Locks a new conversation's clock, so that no built-in tool sees past it.
            confirm: The same as for `chat`.
            accept: The same as for `chat`.
            **settings: The same as for `chat`.

        Example:
            async with workspace.conversation(model=MODEL) as agent:
                await agent.send("How did AAPL do?", on_text=print)
        """
        from citedesk.flows.chat import ChatFlow

        flow = ChatFlow(self._runtime, settings)
        return flow.conversation(line, run_id=run, as_of=as_of, confirm=confirm, accept=accept)

    def lines(self, more: Sequence[Path] = ()) -> dict[str, Line]:
        """Return the agent's configurations by id: the built-in one, and those in the `lines` folder.

        Args:
            more: Other files to load as well.

        Example:
            print(workspace.lines()["research"].tools)
        """
        from citedesk.flows.lines import load_lines

        return load_lines(self._runtime.path, more)

    def line_statuses(self, more: Sequence[Path] = ()) -> list[LineInfo]:
        """Say of each line which model would answer on it now, and what is wrong with it. This loads its tools.

        Args:
            more: Other files to load as well.

        Example:
            print(workspace.line_statuses()[0].can_answer)
        """
        from citedesk.flows.line_status import line_statuses

        return line_statuses(self._runtime, more)

    def conversations(
        self, *, limit: int = 20, before: datetime | None = None, until: date | None = None
    ) -> list[ConversationSummary]:
        """List conversations with their first messages, newest first.

        Args:
            limit: The most to list.
            before: Only those that began before this moment.
            until: Only those whose clock is at this day or earlier.

        Example:
            print([one.first_message for one in workspace.conversations()])
        """
        from citedesk.flows.conversations import list_conversations

        return list_conversations(self._runtime.journal, limit, before, until)

    def conversation_state(self, conversation: str) -> ConversationState:
        """Return a conversation's turns as they stand, with what has been written of an answer under way.

        Args:
            conversation: The id of its run, or of the job of one of its turns.

        Example:
            job = workspace.jobs.submit("chat", {"line": "research", "text": "How did AAPL do?"})
            print(workspace.conversation_state(job.job_id).turns[-1].state)
        """
        from citedesk.flows.conversations import conversation_state

        return conversation_state(self._runtime.journal, conversation)

    @warns_of_unused_settings
    def mcp_server(
        self, as_of: When = None, **settings: Unpack[McpKeywords]
    ) -> AbstractContextManager[McpServer]:
        """Open the MCP server as an object, which `mcp.Client` takes as it is.

        Args:
            as_of: Locks the clock, so that no built-in tool sees past it.
            **settings: The signals' and the server's settings.

        Example:
            from mcp import Client

            with workspace.mcp_server("2025-05-09") as server:
                async with Client(server) as client:
                    print(await client.call_tool("price_summary", {"ticker": "AAPL"}))
        """
        from citedesk.flows.mcp import McpServerFlow

        return McpServerFlow(self._runtime, settings).server(as_of)

    @warns_of_unused_settings
    async def serve_mcp(
        self,
        as_of: When = None,
        *,
        address: tuple[str, int] | None = None,
        on_ready: Callable[[str], None] = print,
        **settings: Unpack[McpKeywords],
    ) -> None:
        """Serve the tools over MCP: on standard input until it ends, or over HTTP until cancelled.

        Args:
            as_of: Locks the clock, so that no built-in tool sees past it.
            address: The host and port for HTTP.
            on_ready: Is called with the server's URL once it listens.
            **settings: The same as for `mcp_server`.

        Example:
            await workspace.serve_mcp(address=("127.0.0.1", 8765))
        """
        from citedesk.flows.mcp import McpServerFlow

        await McpServerFlow(self._runtime, settings).execute(as_of, address, on_ready)
