"""Five thousand runs of every kind that calls a model, with faults and kills."""

from benchmarks.measure import Row
from citedesk import Workspace
from tests.support.markets import full_market, load
from tests.support.soak import NAMED, soak

RUNS, KILLS = 5_000, 24


def run(folder):
    workspace = Workspace(folder)
    load(workspace, full_market())
    found = soak(workspace, runs=RUNS, kills=KILLS)
    batches = found.batches

    yield Row("runs", found.outcomes.total(), least=RUNS)
    for kind, count in found.kinds.most_common():
        yield Row(f"runs of the kind {kind}", count)
    yield Row("full notes published", found.depths["full"], least=1)
    yield Row("notes that digests began", found.notes_of_digests, least=1, most=found.kinds["digest"])
    yield Row(f"runs cut off by {KILLS} kills", found.interrupted, least=1)
    faulty = found.faults.total() - found.faults["none"]
    yield Row("calls that met a fault", faulty, baseline=Row("all calls", found.received))
    yield Row("replies with an invented figure", found.faults["invent"], least=1)
    for outcome, count in found.outcomes.most_common():
        yield Row(f"runs that ended {outcome}", count, most=None if outcome in NAMED else 0)
    for state, count in found.jobs.most_common():
        yield Row(f"jobs that are {state}", count, most=None if state == "done" else 0)
    yield Row("jobs that passed their cap", found.jobs_over_cap, most=0)

    for outcome, count in batches.outcomes.most_common():
        yield Row(f"backtests in batches that ended {outcome}", count, most=None if outcome in NAMED else 0)
    yield Row(
        "calls in a batch at a kill", batches.left_out, least=1, baseline=Row("all in batches", batches.calls)
    )
    yield Row("faults of whole batches", batches.faults.total(), least=1)
    yield Row("calls in batches that were paid for twice", batches.paid_twice, most=0)

    yield Row("calls missing from the journal", found.unaccounted + batches.unaccounted, most=0)
    yield Row("results, answers and reports with an invented figure", found.unchecked, most=0)
    yield Row("runs that fail `verify`", found.unverified + batches.unverified, most=0)
