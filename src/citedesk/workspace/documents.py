"""These are the methods of `Workspace` that search and read documents."""

from collections.abc import Sequence
from datetime import date

from citedesk.market.cutoff import When
from citedesk.records.documents import Document, DocumentSummary, PassageInContext, SearchResults
from citedesk.records.finding import Found, FoundPassages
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

    def document(self, id: str, as_of: When = None) -> Document:
        """Return a whole document or story, as its passages.

        Args:
            id: The document's id, which is what stands before the `x` in the ids of its passages.
            as_of: A document that became known after this is refused.

        Example:
            for listed in workspace.documents("AAPL")[:1]:
                print(workspace.document(listed.id).passages[0].text)
        """
        from citedesk.flows.documents import read_document

        return read_document(self._runtime, id, as_of)

    def find(
        self, query: str, ticker: str | None = None, as_of: When = None, *, until: date | None = None
    ) -> Found:
        """Find the companies and the reports that a few words mean, as the app's search box does.

        Args:
            query: Tickers, names, a kind of report such as `brief`, or words of a note's focus.
            ticker: Only this company and its reports.
            as_of: A company is found only if it was known by then, under the name that it had.
            until: Only reports whose as-of date is this day or earlier.

        Example:
            found = workspace.find("AAPL notes")
            print(found.companies, [report.run.run_id for report in found.reports])
        """
        from citedesk.flows.finding import find

        return find(self._runtime, query, ticker, as_of, until)

    def find_passages(
        self, query: str, tickers: Sequence[str] = (), as_of: When = None, *, limit: int = 10
    ) -> FoundPassages:
        """Search as `search` does, and say which words of each passage matched.

        Args:
            query: Words or a question. A phrase in double quotes must be in every result.
            tickers: The companies to keep to. The default is all, whichever the query names.
            as_of: Nothing that became known after this is searched, or affects the ranking.
            limit: How many passages, up to 100.

        Example:
            for found in workspace.find_passages("guidance", ["AAPL"]).results:
                print(found.passage.id, found.matched)
        """
        from citedesk.flows.search import find_passages

        return find_passages(self._runtime, query, tickers, as_of, limit)
