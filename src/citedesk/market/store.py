"""The store keeps sorted Parquet tables behind one manifest.

A writer adds new files and then replaces the manifest, so a reader sees all of a change or none of it,
whenever the writer dies.
"""

import json
import os
import threading
import uuid
import weakref
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock

from citedesk.errors import CitedeskError
from citedesk.market.calendar import Calendar, build_calendar, stamp
from citedesk.market.document_texts import text_path
from citedesk.market.identity import Identity
from citedesk.market.import_log import unused_files
from citedesk.market.schema import COMPANIES, IMPORT_LOG, SESSIONS, SYMBOLS, TABLES, UTC_TIME, Table

FORMAT = 2
_BIG, _PARTIAL_READS = 300_000, 4
_SMALL_FILE_BYTES = 500_000
_MANIFEST, _LOCK = "manifest.json", "write.lock"


class Snapshot:
    """A snapshot is the store at one moment. It holds its files open, so later imports cannot disturb it."""

    def __init__(self, folder: Path, files: Mapping[str, str]) -> None:
        self.folder, self.files = folder, dict(files)
        with ExitStack() as stack:
            self._handles = {name: stack.enter_context((folder / f).open("rb")) for name, f in files.items()}
            weakref.finalize(self, stack.pop_all().close)
        self._columns: dict[str, dict[str, pl.Series]] = {}
        self._frames: dict[tuple[str, tuple[str, ...]], pl.DataFrame] = {}
        self._partial_reads = Counter[str]()
        self._ranges: dict[str, dict[str, tuple[int, int]]] = {}
        self._firsts: dict[str, dict[str, datetime]] = {}
        self._calendars: dict[str, Calendar] = {}
        self._lock = threading.Lock()

    def frame(self, table: Table, columns: Sequence[str] | None = None) -> pl.DataFrame:
        """Return a whole table, or some of its columns. Each column is read on first use, and kept."""
        names = tuple(columns or table.columns)
        with self._lock:
            held = self._columns.setdefault(table.name, {})
            if missing := [name for name in names if name not in held]:
                held |= self._read_at_least(table, missing).to_dict()
            if (table.name, names) not in self._frames:
                self._frames[table.name, names] = pl.DataFrame([held[name] for name in names])
            return self._frames[table.name, names]

    def of_company(
        self, table: Table, company: str, columns: Sequence[str], after: datetime | None, until: datetime
    ) -> pl.DataFrame:
        """Return one company's rows known in (`after`, `until`], found by binary search."""
        start, length = self._spans(table).get(company, (0, 0))
        known = self.frame(table, ["known_at"]).to_series().slice(start, length).to_numpy()
        first = int(known.searchsorted(stamp(after), side="right")) if after else 0
        last = int(known.searchsorted(stamp(until), side="right"))
        return self._part(table, columns, lambda rows: rows.slice(start + first, max(last - first, 0)))

    def between(
        self, table: Table, columns: Sequence[str], after: datetime | None, until: datetime
    ) -> pl.DataFrame:
        """Return every company's rows known in (`after`, `until`]."""
        visible = pl.col("known_at") <= until
        if after is not None:
            return self._part(table, columns, lambda rows: rows.filter(visible, pl.col("known_at") > after))
        frame = self.frame(table, columns)
        return frame if frame.select(visible.all()).item() else frame.filter(visible)

    def known_at(self, table: Table, columns: Sequence[str], moments: Collection[datetime]) -> pl.DataFrame:
        """Return every company's rows that became known at exactly these moments."""
        wanted = pl.Series(list(moments), dtype=UTC_TIME).implode()
        return self._part(table, columns, lambda rows: rows.filter(pl.col("known_at").is_in(wanted)))

    def latest(self, table: Table, columns: Sequence[str], until: datetime) -> pl.DataFrame:
        """Return each company's last row that was known by `until`."""
        known, moment = self.frame(table, ["known_at"]).to_series().to_numpy(), stamp(until)
        places = [
            start + count - 1
            for start, length in self._spans(table).values()
            if (count := int(known[start : start + length].searchsorted(moment, side="right")))
        ]
        return self.frame(table, columns)[places]

    def _part(self, table: Table, columns: Sequence[str], choose: Callable[[Any], Any]) -> pl.DataFrame:
        """Return part of a table.

        The first few parts of a big one are read alone, and then it is loaded whole.
        """
        if len(self.frame(table, ["known_at"])) > _BIG and not self._columns[table.name].keys() >= set(
            columns
        ):
            with self._lock:
                self._partial_reads[table.name] += 1
                if self._partial_reads[table.name] <= _PARTIAL_READS:
                    return self._read(table, lambda rows: choose(rows.select(columns)))
        part: pl.DataFrame = choose(self.frame(table, columns))
        return part

    def passages(self, text_id: str) -> pl.DataFrame:
        """Return the passages of a document."""
        path = text_path(self.folder, text_id)
        try:
            return pl.read_parquet(path.read_bytes())
        except (pl.exceptions.PolarsError, OSError) as error:
            raise _damaged(path.name, error) from error

    def first_known(self, table: Table) -> Mapping[str, datetime]:
        """Return when each company's first row became known."""
        if table.name not in self._firsts:
            spans = self._spans(table)
            firsts = self.frame(table, ["known_at"])["known_at"].gather(
                [start for start, _ in spans.values()]
            )
            self._firsts[table.name] = dict(zip(spans, firsts, strict=True))
        return self._firsts[table.name]

    def _spans(self, table: Table) -> dict[str, tuple[int, int]]:
        """Return where each company's rows start, and how many there are."""
        if table.name not in self._ranges:
            runs = self.frame(table, ["company"])["company"].rle().struct.unnest()
            spans = zip(runs["len"].cum_sum() - runs["len"], runs["len"], strict=True)
            self._ranges[table.name] = dict(zip(runs["value"], spans, strict=True))
        return self._ranges[table.name]

    @cached_property
    def identity(self) -> Identity:
        """Return the resolver of symbols to companies."""
        return Identity(self.frame(COMPANIES), self.frame(SYMBOLS))

    def calendar(self, exchange: str) -> Calendar:
        """Return the exchange's calendar, from the store if it is kept there."""
        if exchange not in self._calendars:
            kept = self.frame(SESSIONS).filter(pl.col("exchange") == exchange)
            self._calendars[exchange] = Calendar.from_frame(kept) if len(kept) else build_calendar(exchange)
        return self._calendars[exchange]

    def _read_at_least(self, table: Table, columns: Sequence[str]) -> pl.DataFrame:
        """Return these columns, and all the others of a small table, where starting a read is most of its cost."""
        if table.name not in self._handles:
            return table.empty()
        is_small = os.fstat(self._handles[table.name].fileno()).st_size < _SMALL_FILE_BYTES
        return self._read(table, lambda rows: rows.select(list(table.columns) if is_small else columns))

    def _read(self, table: Table, choose: Callable[[pl.LazyFrame], pl.LazyFrame]) -> pl.DataFrame:
        try:
            rows = pl.scan_parquet(self._handles[table.name])
            if lacking := [name for name in table.added if name not in rows.collect_schema()]:
                rows = rows.with_columns(pl.lit(None, table.columns[name]).alias(name) for name in lacking)
            return choose(rows).collect()
        except (pl.exceptions.PolarsError, OSError) as error:
            raise _damaged(self.files[table.name], error) from error


class Store:
    """A store is a folder of tables, which many processes can read while one writes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._latest: Snapshot | None = None

    def snapshot(self) -> Snapshot:
        """Return the store as it is now. One of an earlier format is first migrated."""
        version, files = self._read_manifest()
        if version < FORMAT:
            self._migrate()
            files = self._manifest()
        latest = self._latest
        while latest is None or latest.files != files:
            try:
                latest = Snapshot(self.folder, files)
            except FileNotFoundError as error:
                before, files = files, self._manifest()  # a writer may have swept it just now
                if files == before:
                    raise _damaged(error.filename, error) from error
        self._latest = latest
        return latest

    @contextmanager
    def edit(self) -> Iterator[tuple[Snapshot, dict[str, pl.DataFrame]]]:
        """Yield the store and a dict for replacement tables, which are committed together on success."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self.snapshot()  # a migration takes the lock itself
        with FileLock(self.folder / _LOCK):
            current = self.snapshot()
            changes: dict[str, pl.DataFrame] = {}
            try:
                yield current, changes
                if changes:
                    self._commit(current.files, changes)
            finally:
                self._sweep()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Explain a failure to write any of the store's files."""
        try:
            yield
        except (OSError, pl.exceptions.PolarsError) as error:
            message = f"Could not write to {self.folder}: {error}. The store is as it was; check the disk."
            raise CitedeskError("store_write", message) from error

    def _migrate(self) -> None:
        """The old manifest stands until the new one replaces it, so a kill on the way loses nothing."""
        from citedesk.market.migration import migrated_tables

        with self.writing(), FileLock(self.folder / _LOCK):
            version, files = self._read_manifest()
            if version < FORMAT:  # or another process has just done it
                self._commit(files, migrated_tables(self.folder, files))
                self._sweep()

    def _commit(self, files: Mapping[str, str], changes: Mapping[str, pl.DataFrame]) -> None:
        written = {
            name: f"{name}-{uuid.uuid4().hex[:12]}.parquet" for name, frame in changes.items() if len(frame)
        }
        kept = {name: file for name, file in files.items() if name not in changes}
        manifest = json.dumps({"format": FORMAT, "tables": kept | written}, indent=2)
        draft = self.folder / f"{_MANIFEST}.new"
        with self.writing():
            for name, file in written.items():
                TABLES[name].conform(changes[name]).write_parquet(self.folder / file, compression="lz4")
            draft.write_text(manifest, encoding="utf-8")
            for path in (*(self.folder / file for file in written.values()), draft):
                with path.open("rb+") as handle:
                    os.fsync(handle.fileno())
            draft.replace(self.folder / _MANIFEST)

    def _sweep(self) -> None:
        current = Snapshot(self.folder, self._manifest())
        live, unlogged = set(current.files.values()), unused_files(self.folder, current.frame(IMPORT_LOG))
        for path in (
            *self.folder.glob("*-????????????.parquet"),
            self.folder / f"{_MANIFEST}.new",
            *unlogged,
        ):
            if path.name not in live:
                with suppress(OSError):  # Windows keeps a file that a reader has open: next time, then
                    path.unlink()

    def _manifest(self) -> dict[str, str]:
        return self._read_manifest()[1]

    def _read_manifest(self) -> tuple[int, dict[str, str]]:
        path = self.folder / _MANIFEST
        try:
            manifest = json.loads(path.read_text(encoding="utf-8"))
            version, tables = int(manifest["format"]), dict(manifest["tables"])
        except FileNotFoundError:
            return FORMAT, {}
        except (ValueError, KeyError, TypeError) as error:
            raise _damaged(str(path), error) from error
        if version > FORMAT:
            message = f"The store in {self.folder} was written by a newer citedesk. Upgrade to open it."
            raise CitedeskError("store_version", message)
        return version, tables


def _damaged(file: str, error: Exception) -> CitedeskError:
    fix = "Restore the store folder from a backup, or move it away and import again."
    return CitedeskError("store_damaged", f"The store's file {file} is unreadable ({error}). {fix}")
