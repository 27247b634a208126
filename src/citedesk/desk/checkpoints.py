"""This module runs a LangGraph graph so that it survives `kill -9` and uploads nothing."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Any

import aiosqlite
from filelock import FileLock
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import StateGraph
from langsmith import tracing_context

Checkpointer = BaseCheckpointSaver[Any]


def open_checkpoints(folder: Path, database: str | None) -> AbstractAsyncContextManager[Checkpointer]:
    """Open the checkpoints, which are kept beside the journal."""
    return _in_postgres(database) if database else _in_file(folder / "checkpoints.sqlite")


@asynccontextmanager
async def _in_postgres(url: str) -> AsyncIterator[Checkpointer]:
    from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
    from psycopg import AsyncConnection

    async with AsyncPostgresSaver.from_conn_string(url) as saver:
        assert isinstance(saver.conn, AsyncConnection)
        # Polled, since its set-up builds indexes concurrently, which waits for any session blocked on a lock.
        take = "SELECT pg_try_advisory_lock(hashtext('citedesk checkpoints')) AS held"
        while not (await (await saver.conn.execute(take)).fetchall())[0]["held"]:
            await asyncio.sleep(0.05)
        await saver.setup()
        await saver.conn.execute("SELECT pg_advisory_unlock_all()")
        yield saver


@asynccontextmanager
async def _in_file(path: Path) -> AsyncIterator[Checkpointer]:
    # Two processes that switch a new file to WAL at once do not wait for each other.
    with FileLock(f"{path}.lock"), SqliteSaver.from_conn_string(str(path)) as first:
        first.setup()
    async with aiosqlite.connect(path, timeout=60) as connection:
        await connection.execute("PRAGMA synchronous = NORMAL")
        try:
            yield AsyncSqliteSaver(connection)
        finally:
            # Closing alone keeps the lock of a write that was cut off, for as long as any cursor is remembered.
            await connection.rollback()


async def run_graph(
    graph: StateGraph[Any], checkpointer: Checkpointer, run_id: str, start: dict[str, Any]
) -> tuple[dict[str, Any], list[Any]]:
    """Start the run, or go on from its checkpoint. Return its state, and why any of its nodes stopped."""
    config: RunnableConfig = {"configurable": {"thread_id": run_id}, "recursion_limit": 1_000}
    # An inherited LANGCHAIN_TRACING_V2 would otherwise send the state to a third party.
    with tracing_context(enabled=False):
        begun = await checkpointer.aget_tuple(config) is not None
        state = await graph.compile(checkpointer).ainvoke(None if begun else start, config, durability="sync")
    stops = [stop.value for stop in state.pop("__interrupt__", [])]
    if not stops:  # the journal has the rest
        await checkpointer.adelete_thread(run_id)
    return state, stops
