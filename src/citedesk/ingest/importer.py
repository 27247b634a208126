"""This module imports files and folders into the store. An import succeeds whole or changes nothing."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase, store_phrases
from citedesk.ingest.documents.descriptions import from_options
from citedesk.ingest.documents.files import DocumentFiles
from citedesk.ingest.formats import needs_context, read_file
from citedesk.ingest.listings import Directory, stray_tickers
from citedesk.ingest.naming import DATA_SUFFIXES
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.questions import files_refused
from citedesk.ingest.raw import RawTable, no_table
from citedesk.ingest.saving import save_import
from citedesk.ingest.staging import Staging
from citedesk.ingest.vendors.context import ImportContext
from citedesk.market.schema import COMPANIES, FILINGS, PRICES
from citedesk.market.store import Store
from citedesk.records.imports import ImportResult

OnProgress = Callable[[str, float], None]
"""It is called with the name of the current step and the share of the work that is done."""

_DATA_FILE = re.compile(rf"\.(?:{DATA_SUFFIXES})(?:\.gz)?$", re.I)
_READING = 0.8
_MOST_ERRORS = 10


def import_paths(
    store: Store,
    paths: Sequence[Path | RawTable],
    options: ImportOptions,
    on_progress: OnProgress | None = None,
    *,
    dry_run: bool = False,
    own_options: Mapping[Path, ImportOptions] | None = None,
    logged_as: Sequence[str] = (),
) -> ImportResult:
    """Import files, folders and the tables of data frames, and report how each file was read.

    A file that the user named must be readable. In a folder, a file with no known table is skipped, and so is
    a document that cannot be read, placed or dated, unless the folder's index lists it.

    `own_options` stand in for `options`, file by file. A caller that gives them is told of every file that has a
    problem, and not just of the first few. `logged_as` is what the list of imports shows in place of the paths.
    """
    progress = on_progress or (lambda *_: None)
    most_errors = _MOST_ERRORS if own_options is None else None
    own = own_options or {}

    def options_of(file: Path) -> ImportOptions:
        return own.get(file, options)

    from_options(options)  # a bad date is refused before any file is read
    files = dict(pair for path in paths if isinstance(path, Path) for pair in _files(path))
    order = {file: place for place, file in enumerate(files)}
    frames = {f"data frame {n}": table for n, table in enumerate(paths, 1) if isinstance(table, RawTable)}
    sources = list(logged_as) or [*(str(path) for path in paths if isinstance(path, Path)), *frames]
    companies = store.snapshot().frame(COMPANIES)
    total, done = sum(file.stat().st_size for file in files) or 1, 0
    staging, context = Staging(), ImportContext.of(companies, options.ticker)
    skipped: dict[str, str] = {}
    errors: list[tuple[Path, CitedeskError]] = []
    documents = DocumentFiles(store.snapshot(), options_of, staging, context)
    indexes = documents.read_indexes(files)
    texts = {file for file in files if file not in indexes and documents.includes(file)}
    for file in sorted(
        files.keys() - indexes, key=lambda file: (file in texts, needs_context(file), order[file])
    ):

        def advance(position: int, file: Path = file, done: int = done) -> None:
            progress(file.name, _READING * (done + position) / total)

        advance(0)
        try:
            if file in texts:
                documents.stage(file, named=files[file])
            elif files[file] or _DATA_FILE.search(file.name):
                chosen = options_of(file)
                tables = read_file(file, chosen.columns, context, advance, encoding=chosen.encoding)
                skipped |= _stage(file, tables, chosen, staging)
            else:
                raise no_table("its name is not that of a data file.")
        except CitedeskError as error:
            if files[file] or not _may_skip(
                error, is_document=file in texts, is_listed=documents.is_listed(file)
            ):
                errors.append((file, error))
            skipped[str(file)] = error.message
        if len(errors) == most_errors:
            break
        done += file.stat().st_size
    for name, frame in frames.items():
        try:
            staging.add(frame, name, options)
        except CitedeskError as error:
            errors.append((Path(name), error))
    if not errors:
        errors = _settle_markets(staging, companies)[:most_errors]
    _check(staging, options, errors)
    if options.filed is not None and not texts:
        fix = "Leave it out. A table gives each row's date in a column."
        raise CitedeskError("bad_option", f"--filed is for documents, and there are none here. {fix}")
    if filings := [rows for rows in context.filings if len(rows)]:
        staging.batches[FILINGS.name] += filings
    if not staging.reports:
        reasons = "".join(
            f"\n  {Path(file).name}: {why}" for file, why in list(skipped.items())[:_MOST_ERRORS]
        )
        raise CitedeskError("no_tables", f"No table or document to import in {', '.join(sources)}.{reasons}")

    strays = stray_tickers(staging.batches, lambda: store.snapshot().first_known(PRICES))
    progress("saving", _READING)
    saved = save_import(
        store,
        staging,
        sources,
        basis_given=any(chosen.basis for chosen in (options, *own.values())),
        dry_run=dry_run,
    )
    progress("done", 1.0)
    notes = [*documents.notes, *saved.notes, *strays]
    return ImportResult(
        files=staging.reports,
        skipped=skipped,
        tables=saved.counts,
        notes=notes,
        phrases=store_phrases(notes),
        import_id=saved.import_id,
        dry_run=dry_run,
    )


def _may_skip(error: CitedeskError, *, is_document: bool, is_listed: bool) -> bool:
    """Say whether a folder's import goes on without the file. Folders hold licences and notes that are no data."""
    if is_listed:
        return error.code == "other_ticker"
    # In a folder, --ticker could not be the answer for one file alone.
    return is_document or error.code in ("unknown_table", "no_ticker")


def _files(path: Path) -> Iterator[tuple[Path, bool]]:
    """Yield each file, and whether the user named it."""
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


def _stage(file: Path, tables: list[RawTable], options: ImportOptions, staging: Staging) -> dict[str, str]:
    """Stage a file's tables, and return the sheets that were skipped. At least one must be usable."""
    skipped: dict[str, str] = {}
    refusals = []
    for table in tables:
        try:
            staging.add(table, file.name, options, str(file))
        except CitedeskError as error:
            if error.code != "unknown_table":
                raise
            skipped[f"{file}, {table.format}"] = error.message
            refusals.append(error)
    if len(refusals) == len(tables):
        raise refusals[0] if refusals else no_table(Phrase("it is empty."))
    return skipped


def _settle_markets(staging: Staging, stored: pl.DataFrame) -> list[tuple[Path, CitedeskError]]:
    """Add each table's market and currency to its report, and return the tables whose market is not known.

    This waits until every file is read, because a companies table among them may say.
    """
    directory, errors = Directory([stored, *staging.batches.get("companies", ())]), []
    for place, quoted in staging.quoted.items():
        report = staging.reports[place]
        try:
            taken = directory.assumptions(quoted)
        except CitedeskError as error:
            errors.append((Path(report.path), error))
            continue
        if "prices" in report.kinds:
            staging.reports[place] = report.model_copy(update={"assumptions": [*taken, *report.assumptions]})
    return errors


def _check(staging: Staging, options: ImportOptions, errors: list[tuple[Path, CitedeskError]]) -> None:
    """Raise one error that names every file with a problem."""
    for name, heading in options.columns.items():
        if heading and staging.headings and heading.strip().casefold() not in staging.headings:
            seen = ", ".join(sorted(staging.headings)[:20])
            raise CitedeskError("bad_option", f"--map {name}={heading} fits no column. They are: {seen}.")
    if (
        options.scale is not None
        and not errors
        and not any(map(staging.batches.get, ("statements", "segments")))
    ):
        fix = "Leave it out. For prices in pence, pass --currency GBp."
        raise CitedeskError("bad_option", f"--scale is for statements, and there are none here. {fix}")
    if errors:
        raise files_refused(errors) from errors[0][1]
