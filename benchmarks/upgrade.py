"""A workspace that 0.1.0 built from real data is opened by today's code, and its migration is killed at every step.

The old code comes from the repository's history. With CITEDESK_TEST_POSTGRES, the same is done to a journal there.
"""

import io
import json
import os
import random
import shutil
import subprocess
import sys
import time
import uuid
import zipfile
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

import polars as pl

from benchmarks.measure import Row, cpu_time, public_data
from benchmarks.upgrade_uses import failed_uses, stored_answers_changed
from citedesk.journal import Journal
from citedesk.market.store import Store
from tests.support.stored_archive import declare_version
from tests.support.stored_contents import (
    differing_tables,
    journal_contents,
    journal_rows_lost,
    other_files,
    rows_lost,
    store_tables,
)
from tests.support.stored_kills import KILLED, opener

FIRST_RELEASE = "4e553fc"
REPOSITORY = Path(__file__).parents[1]
RANDOM_KILLS, RACES = 6, 4


def run(folder):
    with ExitStack() as stack:
        database = None
        if "CITEDESK_TEST_POSTGRES" in os.environ:
            database = stack.enter_context(_new_database())
        else:
            print("CITEDESK_TEST_POSTGRES is not set, so PostgreSQL is left out.", file=sys.stderr)
        old, said = _build_with_the_first_release(folder, database)
        open_workspace = stack.enter_context(opener())
        yield from _opened_whole(old, said)
        yield from _kills(old, open_workspace)
        if database:
            yield from _in_postgres(old, said["postgres"], database, open_workspace)


def _build_with_the_first_release(folder, database):
    """Return the workspace's folder, and what that release said of it."""
    data = public_data("").resolve()
    export = ["git", "archive", "--format=zip", FIRST_RELEASE]
    archive = shutil.which("git") and subprocess.run(export, cwd=REPOSITORY, capture_output=True).stdout
    if not archive:
        sys.exit(
            f"This benchmark takes citedesk 0.1.0 from commit {FIRST_RELEASE}, which was not found. "
            "Run it in a git clone with the full history (`git fetch --unshallow`)."
        )
    code, home, answers = folder / "0.1.0", folder / "old", folder / "answers.json"
    zipfile.ZipFile(io.BytesIO(archive)).extractall(code)
    declare_version(code / "src", "0.1.0")
    builder = REPOSITORY / "tests/support/stored_first_release.py"
    command = [sys.executable, "-P", builder, home, data, answers, *([database] if database else [])]
    variables = os.environ | {"PYTHONPATH": os.pathsep.join([str(code / "src"), str(code)])}
    subprocess.run(command, cwd=code, env=variables, check=True)
    return home, json.loads(answers.read_text(encoding="utf-8"))


def _opened_whole(old, said):
    with _copy_of(old) as home:
        tables, journal, files = store_tables(home), journal_contents(home), other_files(home)
        yield Row("migrating the store and the journal", cpu_time(lambda: _open(home), 1), "s of CPU")
        migrated = store_tables(home)
        size = f"{sum(map(len, tables.values())):,} rows in {len(tables)} tables"
        yield Row(f"lost or changed, of the store's {size}", rows_lost(tables, migrated), most=0)
        returns, changed = _daily_returns_changed(tables["prices"], migrated["prices"])
        yield Row(f"changed, of {returns:,} daily returns", changed, most=0)
        size = sum(rows.total() for name, rows in journal.items() if name != "schema")
        lost = journal_rows_lost(journal, journal_contents(home))
        yield Row(f"lost or changed, of the journal's {size:,} rows", lost, most=0)
        lost = len(files.items() - other_files(home).items())
        yield Row(f"lost or changed, of {len(files)} reports and other files", lost, most=0)
        yield from _read_and_used(home, said["sqlite"], None, said["trades"])


def _read_and_used(home, said, database, trades=None):
    records = said["records"].values()
    runs = f"{len(records)} runs"
    where = " in PostgreSQL" if database else f" of {len({record['kind'] for record in records})} kinds"
    yield Row(
        f"read differently, of {runs}{where} and their totals",
        stored_answers_changed(home, database, said),
        most=0,
    )
    tried, failed = failed_uses(home, database, said, trades)
    yield Row(f"failed, of {tried} uses of that workspace", failed, most=0)


def _daily_returns_changed(old, new):
    """Return how many returns both have from one day to the next, and how many match in none of the old series."""

    def returns(bars, level, *within):
        bars = bars.sort(*within, "day")
        before, growth = pl.col("day").shift().over(within), (level / level.shift()).over(within)
        return bars.select("company", "day", before=before, growth=growth)

    then = returns(old, pl.col("close"), "company", "series")
    now = returns(new, pl.col("close") * pl.col("split_factor"), "company")
    gap = (pl.col("growth") / pl.col("growth_right") - 1).abs()
    gaps = (
        then.join(now, on=["company", "day", "before"]).group_by("company", "day").agg(gap=gap.min())["gap"]
    )
    return len(gaps), (gaps > 1e-9).sum()


def _kills(old, open_workspace):
    """After each kill the workspace is opened again, and has to equal one whose migration was left alone."""
    with _copy_of(old) as home:
        started = time.perf_counter()
        open_workspace(home, "journal", "store")
        duration = time.perf_counter() - started
        tables, journal, files = store_tables(home), journal_contents(home), other_files(home)

    def attempt(*parts, **how):
        with _copy_of(old) as home:
            codes = open_workspace(home, *parts, **how)
            same = other_files(home) == files
            if "journal" in parts:
                Journal(home)
                same &= journal_contents(home) == journal
            if "store" in parts:
                Store(home / "store").snapshot()
                same &= not differing_tables(tables, store_tables(home))
            return codes, same

    yield _losses("kills, one at each step of the store's migration", _at_each_step(attempt, "store"))
    yield _losses("kills, one at each step of the journal's", _at_each_step(attempt, "journal"))
    chance, timed = random.Random(0), []
    while len(timed) < RANDOM_KILLS:
        codes, same = attempt("journal", "store", seconds=chance.uniform(0, duration))
        if codes != [0]:  # or it had finished by then
            timed.append((codes, same))
    yield _losses("kills at random times", timed)
    races = [attempt("journal", "store", processes=2, step=step) for step in _steps_of_races(chance)]
    yield _losses("openings by two processes at once, with one killed in half of them", races)


def _in_postgres(old, said, database, open_workspace):
    before = journal_contents(old, database)
    with _copy_of(old) as home, _new_database(database) as copy:
        Journal(home, copy)
        journal = journal_contents(home, copy)
        size = sum(rows.total() for name, rows in before.items() if name != "schema")
        yield Row(
            f"lost or changed, of {size} rows in PostgreSQL", journal_rows_lost(before, journal), most=0
        )
        yield from _read_and_used(home, said, copy)

    def attempt(*parts, **how):
        with _new_database(database) as copy:
            codes = open_workspace(old, *parts, database=copy, **how)
            Journal(old, copy)
            return codes, journal_contents(old, copy) == journal

    yield _losses("kills, one at each step in PostgreSQL", _at_each_step(attempt, "journal"))
    races = [attempt("journal", processes=2, step=step) for step in _steps_of_races(random.Random(0))]
    yield _losses("openings of PostgreSQL by two processes at once", races)


def _at_each_step(attempt, part):
    """Kill the migration at its first step, then at its second, and so on until it gets to its end."""
    attempts = []
    for step in count(1):
        codes, same = attempt(part, step=step)
        if codes != [0] or not same:
            attempts.append((codes, same))
        if codes != [KILLED]:
            break
    return attempts


def _steps_of_races(chance):
    return [None, chance.randint(2, 12)] * (RACES // 2)


def _losses(name, attempts):
    """An attempt counts as a loss if anything differs afterwards, or a process failed that was not killed."""
    assert attempts, f"there were no {name}"
    losses = sum(not same or bool(set(codes) - {0, KILLED}) for codes, same in attempts)
    return Row(f"losses in {len(attempts)} {name}", losses, most=0)


def _open(home):
    Journal(home)
    Store(home / "store").snapshot()


@contextmanager
def _copy_of(old):
    home = shutil.copytree(old, old.with_name("copy"))
    try:
        yield home
    finally:
        shutil.rmtree(home)


@contextmanager
def _new_database(original=None):
    """Yield the address of a new database, which is empty or else a copy of the one at the address `original`."""
    import psycopg

    server, name = os.environ["CITEDESK_TEST_POSTGRES"], f"citedesk_upgrade_{uuid.uuid4().hex}"
    template = f" TEMPLATE {original.rpartition('/')[2]}" if original else ""
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}{template}")
        try:
            yield f"{server.rpartition('/')[0]}/{name}"
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
