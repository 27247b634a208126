"""Read all that a workspace holds without citedesk, which would migrate it, and compare two such readings."""

import json
import sqlite3
from collections import Counter
from contextlib import closing

import polars as pl

_WORKED_OUT_BY_FORMAT_1 = ("series", "restore")
"""These columns of the prices came from no file. Format 2 works out its own."""


def store_tables(home):
    """Return the store's tables by name, and as `NAME of import N` the rows that its log of imports keeps."""
    folder = home / "store"
    files = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))["tables"]
    tables = {name: pl.read_parquet(folder / file) for name, file in files.items()}
    if "imports" in tables:
        for number, name, file in (
            tables["imports"].select("import_id", "table", "file").drop_nulls().iter_rows()
        ):
            tables[f"{name} of import {number}"] = pl.read_parquet(folder / file)
        tables["imports"] = tables["imports"].drop("at", "file")
    return tables


def differing_tables(expected, found):
    """Name the tables that are not the same in both."""
    names = expected.keys() & found.keys()
    unequal = {name for name in names if not expected[name].equals(found[name])}
    return sorted(unequal | (expected.keys() ^ found.keys()))


def rows_lost(old, migrated):
    """Count the rows of a store of format 1 that the migrated store lacks, or holds with other values.

    Every bar has to be in the log as it was, and its day has to be in the stock's joined history.
    """
    lost = len(old["prices"].join(migrated["prices"], on=["company", "day"], how="anti"))
    for name, rows in old.items():
        if name == "prices":
            lost += _missing(rows.drop(_WORKED_OUT_BY_FORMAT_1), migrated["prices of import 1"])
        else:
            lost += _missing(rows, migrated[name])
    return lost


def _missing(rows, kept):
    return len(rows.join(kept.select(rows.columns), on=rows.columns, how="anti", nulls_equal=True))


def journal_contents(home, database=None):
    """Return the rows of each of the journal's tables, and as `schema` the definitions of its tables and indexes."""
    if database:
        import psycopg

        connection = psycopg.connect(database)
        tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
        schema = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'"
    else:
        connection = sqlite3.connect(home / "journal.sqlite")
        tables = "SELECT name FROM sqlite_master WHERE type = 'table'"
        schema = "SELECT sql FROM sqlite_master UNION SELECT user_version FROM pragma_user_version"
    with closing(connection):
        queries = {name: f"SELECT * FROM {name}" for (name,) in connection.execute(tables).fetchall()}
        return {
            name: Counter(map(repr, connection.execute(query)))
            for name, query in (queries | {"schema": schema}).items()
        }


def journal_rows_lost(old, migrated):
    """Count the rows of the old journal that the migrated one lacks, or holds with other values."""
    return sum((rows - migrated[name]).total() for name, rows in old.items() if name != "schema")


def other_files(home):
    """Return the content of every file beside the store's tables and the databases, such as reports and settings."""
    return {
        path.relative_to(home): path.read_bytes()
        for path in home.rglob("*")
        if path.is_file() and path.parent.name != "store" and ".sqlite" not in path.name
    }
