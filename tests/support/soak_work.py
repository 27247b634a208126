"""The process that the soak keeps killing. It finishes whatever was cut off, and then starts more work.

python -m tests.support.soak_work WORKSPACE MODEL_ADDRESS RUNS
"""

import asyncio
import sys
from itertools import count

from citedesk import Workspace
from citedesk.models import caller
from tests.support.markets import DAY, TICKERS

AT_ONCE, TIMEOUT = 6, 2.0
EVERY = 10**6
"""As the limit of a list, this leaves nothing out."""


def _stocks(number, how_many=1):
    return [TICKERS[(number + step) % len(TICKERS)] for step in range(how_many)]


async def _note(workspace, number):
    await workspace.analyze_async(_stocks(number)[0], DAY, depth="full")


async def _quick_decision(workspace, number):
    await workspace.analyze_async(_stocks(number)[0], DAY, depth="quick")


async def _capped_note(workspace, number):
    await workspace.analyze_async(_stocks(number)[0], DAY, depth="full", max_calls=14)


async def _brief(workspace, number):
    await workspace.brief_async(_stocks(number)[0], DAY)


async def _digest(workspace, number):
    await workspace.digest_async(TICKERS, DAY, since="2024-04-26", analyze=1)


async def _chat(workspace, number):
    async with workspace.conversation(as_of=DAY) as agent:
        await agent.send(f"Question {number}: how is ACME?")


async def _job(workspace, kind, arguments, **caps):
    job = workspace.jobs.submit(kind, {"as_of": DAY} | arguments, **caps)
    await asyncio.to_thread(workspace.jobs.run, job.job_id)


async def _job_of_notes(workspace, number):
    await _job(
        workspace, "analyze", {"tickers": _stocks(number, 2), "settings": {"depth": "full"}}, max_calls=36
    )


async def _job_of_briefs(workspace, number):
    await _job(workspace, "brief", {"tickers": _stocks(number, 3)})


async def _job_of_a_digest(workspace, number):
    await _job(workspace, "digest", {"analyze": 1})


async def _job_of_a_chat(workspace, number):
    await _job(workspace, "chat", {"line": "research", "text": f"Question {number}: how is ACME?"})


WORK = [
    (_note, 1),
    (_chat, 1),
    (_digest, 2),
    (_job_of_notes, 2),
    (_job_of_a_chat, 1),
    (_quick_decision, 1),
    (_job_of_briefs, 3),
    (_chat, 1),
    (_job_of_a_digest, 2),
    (_capped_note, 1),
    (_brief, 1),
    (_job_of_a_chat, 1),
    (_chat, 1),
]
"""These are started in turn. Each is given with the number of runs that it makes."""


async def _finish(workspace, run):
    if run.kind == "chat":
        async with workspace.conversation(run=run.run_id) as agent:
            await agent.send("Once more: how is ACME?")
    else:
        await workspace.runs.resume_async(run.run_id)


def _is_left_to_another(workspace, run):
    """A job finishes its own runs, and a digest its notes."""
    return workspace.jobs.that_made(run.run_id) or "for_digest" in workspace.runs.get(run.run_id).documents


async def _finish_what_was_cut_off(workspace):
    unfinished = [run for run in workspace.runs.list(limit=EVERY) if run.outcome is None]
    await asyncio.gather(
        *[_finish(workspace, run) for run in unfinished if not _is_left_to_another(workspace, run)],
        *[asyncio.to_thread(workspace.jobs.run, job.job_id) for job in workspace.jobs.list(under_way=True)],
    )


async def _start_work(workspace, runs):
    made = len(workspace.runs.list(limit=EVERY))
    numbers = count(made)

    async def one_after_another():
        nonlocal made
        while made < runs:
            number = next(numbers)
            work, its_runs = WORK[number % len(WORK)]
            made += its_runs
            await work(workspace, number)

    await asyncio.gather(*[one_after_another() for _ in range(AT_ONCE)])


async def _work(workspace, runs):
    await _finish_what_was_cut_off(workspace)
    while len(workspace.runs.list(limit=EVERY)) < runs:
        await _start_work(workspace, runs)


if __name__ == "__main__":
    caller.FIRST_WAIT = 0.005
    home, address, runs = sys.argv[1:]
    asyncio.run(_work(Workspace(home, model="compat:mock", base_url=address, timeout=TIMEOUT), int(runs)))
