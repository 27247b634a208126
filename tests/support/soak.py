"""Decisions, conversations and batches against a model that fails in every way, in a process that keeps being killed.

Run as a module, it is that process: it finishes whatever was cut off, and then goes on.
"""

import asyncio
import json
import random
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from citedesk import Workspace
from tests.support.batch_soak import BatchFindings, soak_batches
from tests.support.markets import DAY, TICKERS
from tests.support.model_server import ModelServer, Raw, answer

INVENTED = "987.65%"
AT_ONCE, TIMEOUT = 6, 2.0
NAMED = {"published", "abandoned", "capped", "error", "success", "handoff"}


@dataclass
class Findings:
    outcomes: Counter
    depths: Counter
    """This counts the published decisions by their depth."""
    faults: Counter
    interrupted: int
    """This many runs were cut off by a kill."""
    received: int
    unaccounted: int
    """Calls that the mock received and the journal lacks."""
    unchecked: int
    """Published runs and answers that hold an invented figure, or fail `verify`."""
    batches: BatchFindings
    """Their unaccounted calls and unverified runs are in the counts above too."""


def soak(workspace, runs, kills, seed=0):
    chance, faults = random.Random(seed), Counter()
    with ModelServer() as server:
        server.behave = lambda call: _misbehave(call, chance, faults)
        command = [sys.executable, "-m", __name__, str(workspace.home), f"{server.url}/v1", str(runs)]
        root, interrupted = Path(__file__).parents[2], set()
        for calls in [chance.randrange(10, 5 * runs // kills) for _ in range(kills)]:
            with (
                server.holding(after=calls) as wait_until_held,
                subprocess.Popen(command, cwd=root) as worker,
            ):
                try:
                    wait_until_held(worker)
                finally:
                    worker.kill()
            interrupted |= {run.run_id for run in workspace.runs.list(limit=2 * runs) if run.outcome is None}
        subprocess.run(command, cwd=root, check=True)

    records = [workspace.runs.get(run.run_id) for run in workspace.runs.list(limit=2 * runs)]
    journalled = Counter(_last_words(call.request) for record in records for call in record.calls)
    received = Counter(call.body["messages"][-1]["content"] for call in server.calls)
    said = [
        json.dumps([r.documents.get("result"), [e.body for e in r.events if e.kind == "answer"]])
        for r in records
    ]
    said += [path.read_text(encoding="utf-8") for path in workspace.home.glob("reports/*")]
    invented = [text for text in said if INVENTED in text]
    unverified = [record for record in records if not workspace.runs.verify(record.run_id).ok]
    batches = soak_batches(
        workspace,
        stocks=min(max(runs // 30, 2), len(TICKERS)),
        kills=max(kills // 3, 1),
        chance=chance,
        misbehave=lambda call: _misbehave(call, chance, Counter(), stall=0),
    )
    return Findings(
        outcomes=Counter(record.outcome for record in records),
        depths=Counter(r.documents["depth"]["depth"] for r in records if r.outcome == "published"),
        faults=faults,
        interrupted=len(interrupted),
        received=len(server.calls),
        unaccounted=(received - journalled).total() + batches.unaccounted + batches.paid_twice,
        unchecked=len(invented) + len(unverified) + batches.unverified,
        batches=batches,
    )


def _misbehave(call, chance, faults, stall=TIMEOUT * 1.2):
    fault = chance.choices(
        ["none", "throttle", "fail", "stall", "truncate", "rubbish", "garble", "drop", "invent"],
        [70, 5, 3, 1, 4, 4, 3, 4, 6],
    )[0]
    faults[fault] += 1
    if fault == "stall":
        time.sleep(stall)
    if fault == "invent":
        return Raw(f"It rose {INVENTED}.") if call.tools else answer(call, f"It rose {INVENTED}.")
    usual = None
    if call.tools:
        usual = Raw("It is calm.") if call.step else Raw(tools=[("price_summary", {"ticker": "ACME"})])
    return {
        "throttle": Raw(status=429, headers={"Retry-After": "0"}),
        "fail": Raw(status=503),
        "truncate": Raw('{"points": [{"text": "It', finish="length"),
        "rubbish": Raw(chance.choice(["", "null", "\x00\ud83d", "[" * 5_000, f"<tool_call>{INVENTED}"])),
        "garble": Raw(body=chance.choice([b"<html>", b"{}", b'{"choices": []}', b"\xff"])),
        "drop": Raw(status=0),
    }.get(fault, usual)


def _last_words(request):
    return request["messages"][-1]["text"] if request["messages"] else request["prompt"]


async def _work(workspace, runs):
    earlier, places = workspace.runs.list(limit=2 * runs), asyncio.Semaphore(AT_ONCE)

    async def chat(number, **options):
        async with places, workspace.conversation(**options) as agent:
            await agent.send(f"Question {number}: how is ACME?")

    async def decide(work):
        async with places:
            await work

    await asyncio.gather(
        *(
            chat(0, run=run.run_id) if run.kind == "chat" else decide(workspace.runs.resume_async(run.run_id))
            for run in earlier
            if run.outcome is None
        ),
        *(
            chat(n, as_of=DAY)
            if n % 2
            else decide(
                workspace.analyze_async(
                    TICKERS[n // 2 % 12],
                    DAY,
                    max_calls=14 if n % 10 == 0 else None,
                    depth="quick" if n % 4 else "full",
                )
            )
            for n in range(len(earlier), runs)
        ),
    )


if __name__ == "__main__":
    from citedesk.models import caller

    caller.FIRST_WAIT = 0.005
    asyncio.run(
        _work(
            Workspace(sys.argv[1], model="compat:mock", base_url=sys.argv[2], timeout=TIMEOUT),
            int(sys.argv[3]),
        )
    )
