"""Notes, digests, conversations, jobs and batches, against a model that fails in every way, with kills.

`soak_work` and `batch_soak` do the work. This module kills them, and then counts what the journal holds.
"""

import json
import random
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.batch_soak import BatchFindings, soak_batches
from tests.support.markets import TICKERS
from tests.support.model_server import ModelServer, Raw, at_its_limits
from tests.support.soak_work import EVERY, TIMEOUT

INVENTED = "987.65%"
NAMED = {"published", "abandoned", "capped", "error", "success", "handoff"}
_PERCENT_OF_CALLS = {
    "none": 70,
    "throttle": 5,
    "fail": 3,
    "stall": 1,
    "truncate": 4,
    "rubbish": 4,
    "garble": 3,
    "drop": 4,
    "invent": 6,
}
_SHORTEST_PROSE = 40
"""A reply's shorter strings are choices and references."""


@dataclass
class Findings:
    outcomes: Counter = field(default_factory=Counter)
    """This counts the runs by their outcome, which is None for one that never ended."""
    kinds: Counter = field(default_factory=Counter)
    depths: Counter = field(default_factory=Counter)
    """This counts the published decisions by their depth."""
    notes_of_digests: int = 0
    jobs: Counter = field(default_factory=Counter)
    """This counts the jobs by their state."""
    jobs_over_cap: int = 0
    faults: Counter = field(default_factory=Counter)
    interrupted: int = 0
    """This many runs were cut off by a kill."""
    received: int = 0
    unaccounted: int = 0
    """These are calls that the mock received and the journal lacks."""
    unchecked: int = 0
    """These are results, answers, reports and jobs that show an invented figure."""
    unverified: int = 0
    batches: BatchFindings | None = None
    """The backtests in batches are counted here alone."""


def soak(workspace, runs, kills, seed=0):
    chance, found = random.Random(seed), Findings()
    with ModelServer() as server:
        server.behave = lambda call: _misbehave(call, chance, found.faults)
        found.interrupted = _work_and_kill(workspace, server, runs, kills, chance)
    _count_runs(workspace, server.calls, found)
    _count_jobs(workspace, found)
    found.batches = soak_batches(
        workspace,
        stocks=min(max(runs // 30, 2), len(TICKERS)),
        kills=max(kills // 3, 1),
        chance=chance,
        misbehave=lambda call: _misbehave(call, chance, Counter(), in_a_batch=True),
    )
    found.unchecked += sum(
        INVENTED.encode() in path.read_bytes() for path in workspace.home.glob("reports/*")
    )
    return found


def _work_and_kill(workspace, server, runs, kills, chance):
    """Return the number of runs that the kills cut off."""
    arguments = [str(workspace.home), f"{server.url}/v1", str(runs)]
    command = [sys.executable, "-m", "tests.support.soak_work", *arguments]
    root, interrupted = Path(__file__).parents[2], set()
    for calls in [chance.randrange(10, 5 * runs // kills) for _ in range(kills)]:
        with server.holding(after=calls) as wait_until_held, subprocess.Popen(command, cwd=root) as worker:
            try:
                wait_until_held(worker)
            finally:
                worker.kill()
        interrupted |= {run.run_id for run in workspace.runs.list(limit=EVERY) if run.outcome is None}
    subprocess.run(command, cwd=root, check=True)
    return len(interrupted)


def _count_runs(workspace, received, found):
    unaccounted = Counter(hash(call.body["messages"][-1]["content"]) for call in received)
    for run in workspace.runs.list(limit=EVERY):
        record = workspace.runs.get(run.run_id)
        found.outcomes[record.outcome] += 1
        found.kinds[record.kind] += 1
        if record.kind == "analyze" and record.outcome == "published":
            found.depths[record.documents["depth"]["depth"]] += 1
        found.notes_of_digests += "for_digest" in record.documents
        unaccounted.subtract(hash(_last_words(call.request)) for call in record.calls)
        answers = [event.body for event in record.events if event.kind == "answer"]
        found.unchecked += INVENTED in json.dumps([record.documents.get("result"), answers])
        found.unverified += not workspace.runs.verify(run.run_id).ok
    found.received = len(received)
    found.unaccounted = sum(calls for calls in unaccounted.values() if calls > 0)


def _count_jobs(workspace, found):
    for job in workspace.jobs.list(limit=EVERY):
        found.jobs[job.state] += 1
        found.jobs_over_cap += job.spend.max_calls is not None and job.spend.calls > job.spend.max_calls
        found.unchecked += INVENTED in job.progress.model_dump_json()


def _last_words(request):
    return request["messages"][-1]["text"] if request["messages"] else request["prompt"]


def _misbehave(call, chance, faults, in_a_batch=False):
    """A batch has no stalls. Nor has it half a character, which would end its backtest there and then."""
    rubbish = ["", "null", "\x00" if in_a_batch else "\x00\ud83d", "[" * 5_000, f"<tool_call>{INVENTED}"]
    (fault,) = chance.choices(list(_PERCENT_OF_CALLS), _PERCENT_OF_CALLS.values())
    not_yet_met = [name for name in _PERCENT_OF_CALLS if not faults[name]]
    if not_yet_met and not in_a_batch:  # so that even a short soak meets every fault
        fault = not_yet_met[0]
    faults[fault] += 1
    if fault == "stall" and not in_a_batch:
        time.sleep(TIMEOUT * 1.2)
    if fault == "invent":
        return Raw(f"It rose {INVENTED}.") if call.tools else _with_an_invention(at_its_limits(call), chance)
    usual = None
    if call.tools:
        usual = Raw("It is calm.") if call.step else Raw(tools=[("price_summary", {"ticker": "ACME"})])
    return {
        "throttle": Raw(status=429, headers={"Retry-After": "0"}),
        "fail": Raw(status=503),
        "truncate": Raw('{"points": [{"text": "It', finish="length"),
        "rubbish": Raw(chance.choice(rubbish)),
        "garble": Raw(body=chance.choice([b"<html>", b"{}", b'{"choices": []}', b"\xff"])),
        "drop": Raw(status=0),
    }.get(fault, usual)


def _with_an_invention(reply, chance):
    """Put a made-up figure in one of a valid reply's texts, be it a paragraph, a headline or a reason."""
    holder, key = chance.choice(list(_places_of_prose(reply)))
    holder[key] = f"It rose {INVENTED}."
    return reply


def _places_of_prose(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(child, dict | list):
            yield from _places_of_prose(child)
        elif isinstance(child, str) and len(child) >= _SHORTEST_PROSE:
            yield node, key
