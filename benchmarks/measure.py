"""Measuring a command, and stating a result."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

# A child reports its parent's peak memory as its own, so the command is started from a process that has none.
_LAUNCHER = """
import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass
class Row:
    name: str
    value: float
    unit: str = ""
    most: float | None = None
    least: float | None = None
    baseline: "Row | None" = None
    """Something plainer or smaller, measured in the same run."""

    @property
    def met(self):
        return (self.most is None or self.value <= self.most) and (
            self.least is None or self.value >= self.least
        )

    @property
    def shown(self):
        number = f"{self.value:,.0f}" if abs(self.value) >= 1000 else f"{self.value:.3g}"
        return f"{number} {self.unit}".strip()

    def __str__(self):
        bounds = [
            f"{sign} {bound:,}" for sign, bound in (("≥", self.least), ("≤", self.most)) if bound is not None
        ]
        baseline = f"{self.baseline.shown}, {self.baseline.name}" if self.baseline else ""
        return f"| {self.name} | {self.shown} | {baseline} | {', '.join(bounds)}{'' if self.met else ', missed'} |"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def command(home, *arguments, repeats=5):
    return python("-m", "citedesk", "--home", home, *arguments, repeats=repeats)


def python(*arguments, repeats=5):
    """The median cost of a process of its own. Needs Linux or macOS."""
    costs = []
    for _ in range(repeats):
        line = [sys.executable, "-c", _LAUNCHER, sys.executable, *arguments]
        started = time.perf_counter()
        cpu, peak = subprocess.run(map(str, line), check=True, capture_output=True).stdout.split()
        costs.append(
            (
                time.perf_counter() - started,
                float(cpu),
                int(peak) / (1e6 if sys.platform == "darwin" else 976.6),
            )
        )
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def cpu_time(work, repeats=3):
    """The least of a few tries."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def public_data(name):
    if "CITEDESK_TEST_DATA" not in os.environ:
        sys.exit("This benchmark needs CITEDESK_TEST_DATA: see CONTRIBUTING.md.")
    return Path(os.environ["CITEDESK_TEST_DATA"], name)
