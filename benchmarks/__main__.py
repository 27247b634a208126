import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command line does
SUITES = (
    "desk",
    "note",
    "imports",
    "updates",
    "limits",
    "documents",
    "fuzzed_documents",
    "search_quality",
    "story_ranking",
    "checker",
    "checker_natural",
    "briefs",
    "screen",
    "digest",
    "lab",
    "verdict",
    "fitting",
    "signal_studies",
    "sweep",
    "frames",
    "models",
    "web",
    "upgrade",
    "soak",
    "schedule",
    "scale",
)

missed = False
for suite in sys.argv[1:] or SUITES:
    print(f"\n## {suite}\n\n| Measure | Result | Baseline | Target |\n|---|--:|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for row in import_module(f"benchmarks.{suite}").run(Path(folder)):
            print(row, flush=True)
            missed |= not row.met
sys.exit(missed)
