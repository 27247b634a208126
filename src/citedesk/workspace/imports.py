"""`Workspace.imports` lists past imports, and takes them back."""

import builtins

from citedesk.records.import_log import ImportEntry, Undone
from citedesk.runtime.context import Runtime


class Imports:
    """These are the imports and fetches that made a workspace's store."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def __repr__(self) -> str:
        return f"Imports({str(self._runtime.path)!r})"

    def list(self) -> builtins.list[ImportEntry]:
        """List what each import added, newest first.

        Example:
            for entry in workspace.imports.list():
                print(entry.id, entry.sources, entry.tables)
        """
        from citedesk.ingest.saving import list_imports

        return list_imports(self._runtime.store)

    def undo(self, id: int | str) -> Undone:
        """Make the store what it would be had an import never happened. Later imports stay.

        Args:
            id: The import's id, or `last`.

        Example:
            wrong = workspace.import_data("prices.csv", ticker="MSFT")
            workspace.imports.undo(wrong.import_id)
        """
        from citedesk.flows.imports import undo

        return undo(self._runtime, id)
