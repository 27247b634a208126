"""This module puts the made-up market into a workspace, and keeps it apart from real prices.

Beside real stocks, made-up ones would be ranked with them and taken for their peers, and a made-up ticker may be
a real company's too.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from citedesk.errors import CitedeskError
from citedesk.flows.imports import undo
from citedesk.i18n import Phrase
from citedesk.ingest.importer import import_paths
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.sample import write_sample
from citedesk.ingest.saving import list_imports
from citedesk.records.import_log import SAMPLE_MARKET, ImportEntry
from citedesk.records.runs import OnShare, ignore_progress
from citedesk.runtime.context import Runtime

_COMPANIES, _YEARS, _WITH_FILINGS = 60, 4, 3
_MAKING = 0.2


def sample_in(runtime: Runtime) -> ImportEntry | None:
    """Return the sample's import, if it stands."""
    return next((entry for entry in list_imports(runtime.store) if entry.is_sample), None)


def add_sample(runtime: Runtime, on_progress: OnShare | None) -> ImportEntry:
    """Import the sample as one import, unless it is there already."""
    if entry := sample_in(runtime):
        return entry
    if runtime.present().listed:
        message = Phrase(
            "This workspace has prices of its own, and made-up ones must not mix with them. "
            "Try the sample in an empty workspace."
        )
        raise CitedeskError("has_prices", message)
    report = on_progress or ignore_progress
    report("", 0)
    with TemporaryDirectory() as folder:
        files = write_sample(Path(folder), companies=_COMPANIES, years=_YEARS, filings=_WITH_FILINGS)
        import_paths(
            runtime.store,
            files,
            ImportOptions(),
            lambda _, share: report("", _MAKING + share * (1 - _MAKING)),
            logged_as=[SAMPLE_MARKET],
        )
    return next(entry for entry in list_imports(runtime.store) if entry.is_sample)


def remove_sample(runtime: Runtime) -> bool:
    """Undo the sample's import, and say whether there was one."""
    entry = sample_in(runtime)
    if entry:
        undo(runtime, entry.id)
    return entry is not None
