"""A workspace works in a running loop and from many threads."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from citedesk import Workspace
from tests.support.markets import DAY, load, prices


def test_the_api_works_inside_a_running_loop_as_in_a_notebook(workspace, server):
    async def cell():
        return workspace.analyze("ACME", DAY, **server.options), await workspace.analyze_async(
            "ACME", DAY, **server.options
        )

    blocking, awaited = asyncio.run(cell())
    assert blocking._repr_markdown_() == awaited.report


def test_workspaces_and_parallel_calls_share_nothing(workspace, tmp_path, server):
    other = Workspace(tmp_path / "other", lang="es")
    load(other, {"prices": prices("ACME", range(700, 760))})
    jobs = [(place, options) for place in (workspace, other) for options in ({}, server.options)] * 3
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda job: job[0].analyze("ACME", DAY, **job[1]), jobs))
    assert len({result.report for result in results}) == 4
    for (place, _), result in zip(jobs, results, strict=True):
        if place is other:
            assert "759,00" in result.report
        else:
            assert "759,00" not in result.report
    assert len(workspace.runs.list()) == len(other.runs.list()) == 6
