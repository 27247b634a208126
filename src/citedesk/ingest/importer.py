"""Files and folders into the store, all or nothing."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.delimited import read_delimited
from citedesk.ingest.headers import KINDS, kind_of, lacking
from citedesk.ingest.kinds import READERS
from citedesk.ingest.merge import Batches, Merge
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.raw import MAX_BYTES, RawTable, read_parquet, too_large
from citedesk.ingest.sheet import Sheet
from citedesk.market.schema import TABLES
from citedesk.market.store import Store
from citedesk.records.imports import FileReport, ImportResult

OnProgress = Callable[[str, float], None]
"""Called with what is being done and the share of the work behind it."""

_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".pq")
_READING = 0.8


def import_paths(
    store: Store, paths: Sequence[Path], options: ImportOptions, on_progress: OnProgress | None = None
) -> ImportResult:
    """A file named outright must be readable. In a folder, one that holds no known table is skipped."""
    progress = on_progress or (lambda *_: None)
    files = dict(pair for path in paths for pair in _files(path))
    total, done = sum(file.stat().st_size for file in files) or 1, 0
    batches: Batches = defaultdict(list)
    reports, skipped = [], {}
    for file, named in files.items():

        def advance(position: int, file: Path = file, done: int = done) -> None:
            progress(file.name, _READING * (done + position) / total)

        advance(0)
        try:
            if not named and not file.name.lower().removesuffix(".gz").endswith(_SUFFIXES):
                raise CitedeskError("unknown_table", "it is not a CSV or Parquet file.")
            reports.append(_stage(file, _load(file, advance), options, batches))
        except CitedeskError as error:
            if named or error.code != "unknown_table":
                raise CitedeskError(error.code, f"{file}: {error.message} Nothing was imported.") from error
            skipped[str(file)] = error.message
        done += file.stat().st_size
    if not reports:
        reasons = "".join(f"\n  {Path(file).name}: {why}" for file, why in list(skipped.items())[:10])
        raise CitedeskError("no_tables", f"No table to import in {', '.join(map(str, paths))}.{reasons}")
    progress("saving", _READING)
    with store.edit() as (snapshot, changes):
        merge = Merge(snapshot, batches, basis_given=options.basis is not None)
        changes.update(merge.tables)
    progress("done", 1.0)
    return ImportResult(files=reports, skipped=skipped, tables=merge.counts, notes=merge.notes)


def _files(path: Path) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether the user named it."""
    if path.is_file():
        yield path, True
    elif path.is_dir():
        for file in sorted(path.rglob("*")):
            if file.is_file() and not any(
                part.startswith((".", "~$")) for part in file.relative_to(path).parts
            ):
                yield file, False
    else:
        raise CitedeskError("not_found", f"There is no file or folder at {path}. Check the path.")


def _load(file: Path, advance: Callable[[int], None]) -> RawTable:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise too_large()
        with file.open("rb") as handle:
            parquet = handle.read(4) == b"PAR1"
        return read_parquet(file) if parquet else read_delimited(file, advance)
    except (OSError, EOFError, zlib.error, pl.exceptions.PolarsError) as error:
        raise CitedeskError("bad_file", f"it cannot be read ({error}). Export it again.") from error


def _stage(file: Path, raw: RawTable, options: ImportOptions, batches: Batches) -> FileReport:
    kind = options.kind or kind_of(raw.places)
    if kind is None or lacking(kind, raw.places):
        raise _unrecognised(raw, kind)
    sheet = Sheet(file, raw, options)
    had_rows = len(sheet.frame) or raw.misfits
    try:
        frames = READERS[kind](sheet)
    except pl.exceptions.PolarsError as error:  # a Parquet column of a type that no cell could be
        cause = str(error).splitlines()[0]
        raise CitedeskError("bad_file", f"a column has the wrong type for {kind} ({cause}).") from error
    if had_rows and not any(len(frame) for frame in frames.values()):
        causes = "; ".join(f"{flaw.cause} (line {flaw.lines[0]})" for flaw in sheet.flaws if flaw.lines)
        raise CitedeskError("no_rows", f"no row could be used as {kind}: {causes or 'they hold no values'}.")
    for name, frame in frames.items():
        batches[name].append(TABLES[name].conform(frame.with_columns(source=pl.lit(file.name))))
    return FileReport(path=str(file), kinds=list(frames), rows=sheet.rows(), flaws=sheet.flaws)


def _unrecognised(raw: RawTable, kind: str | None) -> CitedeskError:
    shown = ", ".join(repr(heading[:30]) for heading in raw.headings[:10])
    if not raw.places:
        found = f"none of its columns ({shown}) is known" if shown else "it is empty"
        example = "Give it a header such as date,ticker,close."
        return CitedeskError("unknown_table", f"{found}. {example}")
    # The kind that it comes nearest to, going by the fields that mark each kind out.
    marks = raw.places.keys() - {"symbol", "date"}
    nearest = next((name for name, needs in KINDS.items() if marks.intersection(needs[0])), "prices")
    near = kind or ("actions" if "ex_date" in marks else nearest)
    if missing := " and a ".join(repr(name) for name in lacking(near, raw.places)):
        return CitedeskError(
            "unknown_table", f"to be read as {near} it needs a {missing} column, and has {shown}."
        )
    return CitedeskError(
        "unknown_table", f"it looks like a list of trades ({shown}). If it is not, pass --kind."
    )
