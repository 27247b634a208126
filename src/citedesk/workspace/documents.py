"""These are the methods of `Workspace` that search and read documents."""

from citedesk.market.cutoff import When
from citedesk.records.documents import DocumentSummary, PassageInContext, SearchResults
from citedesk.runtime.context import Runtime


class DocumentMethods:
    """`Workspace` inherits these methods."""

    _runtime: Runtime

    def search(
        self,
        query: str,
        ticker: str | None = None,
        as_of: When = None,
        *,
        document: str | None = None,
        form: str | None = None,
        section: str | None = None,
        limit: int = 5,
    ) -> SearchResults:
        """Find the passages of filings, calls, notes and stories that best answer a query.

        Args:
            query: Words or a question. A phrase in double quotes must be in every result.
            ticker: The company. The default is any that the query names, or else all.
            as_of: Nothing that became known after this is searched, or affects the ranking.
            document: Only the document with this file name.
            form: Only a form such as `10-K`, or `transcript`, `note` or `story`.
            section: Only an item such as `1A`, or `business`, `risks`, `mda` or `legal`.
            limit: How many passages, up to 100.

        Example:
            for result in workspace.search("guidance", "AAPL", "2025-05-09").results:
                print(result.id, result.text)
        """
        from citedesk.flows.search import search_passages

        return search_passages(
            self._runtime, query, as_of, limit, ticker=ticker, document=document, form=form, section=section
        )

    def passage(self, id: str, as_of: When = None, *, around: int = 1) -> PassageInContext:
        """Return a passage with those before and after it.

        Args:
            id: The passage's id, from a search or from the evidence.
            as_of: A passage that became known after this is refused as unknown.
            around: How many passages on each side, up to 20.

        Example:
            for result in workspace.search("guidance", "AAPL", limit=1).results:
                print(workspace.passage(result.id).passage.text)
        """
        from citedesk.flows.search import read_passage

        return read_passage(self._runtime, id, as_of, around)

    def documents(self, ticker: str, as_of: When = None) -> list[DocumentSummary]:
        """List a company's filings, releases, calls and notes, the latest first.

        Args:
            ticker: The company, which needs no prices.
            as_of: A document that became known after this is left out.

        Example:
            for document in workspace.documents("AAPL", "2025-05-09"):
                print(document.id, document.form, document.filed)
        """
        from citedesk.flows.documents import list_documents

        return list_documents(self._runtime, ticker, as_of)
