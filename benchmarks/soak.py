"""A thousand decisions and conversations, with faults and kills."""

from benchmarks.measure import Row
from citedesk import Workspace
from tests.support.markets import full_market, load
from tests.support.soak import NAMED, soak

KILLS = 12


def run(folder):
    workspace = Workspace(folder)
    load(workspace, full_market())
    found = soak(workspace, runs=1_000, kills=KILLS)
    yield Row(f"runs cut off by {KILLS} kills", found.interrupted, least=1)
    yield Row(
        "calls that met a fault",
        found.faults.total() - found.faults["none"],
        baseline=Row("all calls", found.received),
    )
    for outcome, count in found.outcomes.most_common():
        yield Row(f"runs that ended {outcome}", count, most=None if outcome in NAMED else 0)
    yield Row("calls missing from the journal", found.unaccounted, most=0)
    yield Row("runs with an unchecked figure, or that fail `verify`", found.unchecked, most=0)
