"""Large made-up markets take minutes to build, so they are kept in `.benchmarks/`."""

import shutil
from pathlib import Path

from benchmarks.measure import command

KEPT = Path(__file__).parent.parent / ".benchmarks"


def kept_store(companies, folder):
    store = KEPT / f"digest-{companies}"
    if not store.exists():
        home = folder / f"building-{companies}"
        command(home, "sample", home / "sample", "--companies", companies, "--years", 3, repeats=1)
        command(home, "import", home / "sample", repeats=1)
        KEPT.mkdir(exist_ok=True)
        shutil.move(home / "store", store)
    return store
