"""This module waits for a coroutine from ordinary code, a notebook included."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

_T = TypeVar("_T")


def wait_for(work: Coroutine[Any, Any, _T]) -> _T:
    """Run a coroutine to its end, and return its result."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _in_thread(work)
    return _in_new_loop(work)


def _in_new_loop(work: Coroutine[Any, Any, _T]) -> _T:
    """Keep the result out of the loop's main task, whose `repr` some releases of Python work out as they stop."""
    results: list[_T] = []

    async def keep_result() -> None:
        results.append(await work)

    asyncio.run(keep_result())
    return results[0]


def _in_thread(work: Coroutine[Any, Any, _T]) -> _T:
    """A notebook's own loop is busy running the cell that called us."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    try:
        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(loop.run_until_complete, task).result()
            finally:
                loop.call_soon_threadsafe(task.cancel)  # an interrupted cell stops spending
    finally:
        loop.close()
