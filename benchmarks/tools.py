"""Tool calls on the 3,000-stock sample market, which has 2.9 million stories. `scale` runs this."""

import asyncio
import statistics
import subprocess
import sys
import time

from mcp import Client

from benchmarks.measure import Row
from citedesk import tool
from tests.support.model_server import ModelServer, script

DAY = "2020-05-08"
TIMED = ("nothing", "news", "weekly_tone", "posts", "price_summary", "price_history", "indicators")
CALLS_EACH = 10


@tool
def nothing(ticker: str) -> str:
    """What the client, the gate and the audit entry cost by themselves."""
    return ticker


def measure(workspace):
    tickers = asyncio.run(_trading(workspace, 100))
    latencies = asyncio.run(_latencies(workspace, tickers))
    empty = Row("a tool that does nothing", 1_000 * latencies.pop("nothing"), "ms")
    for name, seconds in latencies.items():
        yield Row(
            f"`{name}` over MCP, on 2.9 million stories, median", seconds * 1_000, "ms", 15, baseline=empty
        )
    errors = asyncio.run(_clients(workspace, tickers[:50]))
    yield Row("errors, 50 HTTP clients at once", errors, most=0)
    yield Row("their lost audit entries", 50 * CALLS_EACH - _audited(workspace, "last"), most=0)

    chats = asyncio.run(_conversations(workspace, tickers))
    yield Row("errors, 100 conversations at once", sum(map(_faults, chats)), most=0)
    yield Row("their lost audit entries", sum(2 - _audited(workspace, chat.run_id) for chat in chats), most=0)


def _faults(chat):
    endings = [chat.outcome, *(use.status for use in chat.tool_calls)]
    return len([ending for ending in endings if ending not in ("success", "ok")])


def _audited(workspace, run):
    return [event.kind for event in workspace.runs.get(run).events].count("tool")


async def _trading(workspace, count):
    """The sample market has delisted stocks too."""
    found = []
    with workspace.mcp_server(DAY) as server:
        async with Client(server) as client:
            for ticker in workspace._runtime.present().listed:
                if not (await client.call_tool("price_summary", {"ticker": ticker})).is_error:
                    found.append(ticker)
                if len(found) == count:
                    break
    return found


async def _latencies(workspace, tickers):
    times = {name: [] for name in TIMED}
    with workspace.mcp_server(DAY, tool_modules=[__name__], mcp_tools=TIMED) as server:
        async with Client(server) as client:
            for name in TIMED:
                for ticker in tickers:
                    started = time.perf_counter()
                    result = await client.call_tool(name, {"ticker": ticker})
                    times[name].append(time.perf_counter() - started)
                    assert not result.is_error, result
    return {name: statistics.median(taken) for name, taken in times.items()}


async def _clients(workspace, tickers):
    async def client(url, ticker):
        async with Client(url) as session:
            results = [await session.call_tool("news", {"ticker": ticker}) for _ in range(CALLS_EACH)]
            return len([result for result in results if result.is_error])

    line = [sys.executable, "-m", "citedesk", "--home", str(workspace.home), "mcp", "--http", "--port", "0"]
    with subprocess.Popen([*line, "--as-of", DAY], stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            return sum(await asyncio.gather(*(client(url, ticker) for ticker in tickers)))
        finally:
            server.terminate()


async def _conversations(workspace, tickers):
    async def converse(options):
        async with workspace.conversation(as_of=DAY, **options) as agent:
            return await agent.send("How is it doing?")

    with ModelServer() as server:
        stock = {"ticker": tickers[0]}
        server.behave = script([("news", stock), ("price_summary", stock)], "It is calm.")
        return await asyncio.gather(*(converse(server.options) for _ in tickers))
