"""How soon a hosted model's first call is sent, from a cold start, beside an earlier commit.

Run it with `python -m benchmarks.cold_start [COMMIT]`. It needs git, and Linux for the CPU time.
"""

import compileall
import io
import os
import queue
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from benchmarks.measure import Row, public_data
from citedesk import Workspace
from tests.support.model_server import ModelServer, Raw

BASELINE = "5216968"
MODELS = {"anthropic:claude-sonnet-5-5": "", "openai:gpt-5.5": "/v1"}
_ROOT = Path(__file__).parent.parent


def first_call(source, store, model):
    """Return the seconds, and the CPU seconds, from starting `analyze` until its first call arrives."""
    arrivals = queue.Queue()

    def behave(call):
        arrivals.put((call.started - started, _cpu_seconds(process.pid)))
        return Raw(status=401)

    keys = {"ANTHROPIC_API_KEY": "not-a-real-key", "OPENAI_API_KEY": "not-a-real-key"}
    with ModelServer() as server, tempfile.TemporaryDirectory() as home:
        server.behave, server.rules.refusal = behave, lambda call: None
        shutil.copytree(store, Path(home, "store"))
        line = [sys.executable, "-m", "citedesk", "--home", home, "analyze", "AAPL", "--as-of", "2025-05-09"]
        line += ["--model", model, "--base-url", server.url + MODELS[model]]
        started = time.monotonic()
        process = subprocess.Popen(
            line,
            env=os.environ | keys | {"PYTHONPATH": str(source)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            return arrivals.get(timeout=120)
        finally:
            process.kill()
            process.wait()


def _cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def rows(commit=BASELINE, repeats=3):
    """The two versions take turns, so that both meet the same load."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(
            ["git", "archive", "--format=zip", commit, "src"], cwd=_ROOT, check=True, capture_output=True
        )
        with zipfile.ZipFile(io.BytesIO(archive.stdout)) as files:
            files.extractall(folder)
        sources = (Path(folder, "src"), _ROOT / "src")
        for source in sources:
            compileall.compile_dir(source, quiet=1)
        workspace = Workspace(Path(folder, "home"))
        workspace.import_data(public_data("dow-2025"))
        for model in MODELS:
            tries = [
                [first_call(one, workspace.home / "store", model) for one in sources] for _ in range(repeats)
            ]
            for index, clock in enumerate(("time", "CPU time")):
                before, now = (statistics.median(pair[side][index] for pair in tries) for side in (0, 1))
                baseline = Row(f"commit {commit}", before, "s")
                yield Row(
                    f"The first call to {model}: {clock}", now, "s", round(0.7 * before, 2), baseline=baseline
                )


if __name__ == "__main__":
    for row in rows(*sys.argv[1:2]):
        print(row, flush=True)
