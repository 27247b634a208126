"""This module reads and fetches reports, statements as filed, earnings releases and insiders' trades from SEC EDGAR."""

import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import timedelta
from typing import Any, TypeVar
from urllib.parse import quote

from citedesk.documents.submissions import enclosures
from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.ingest.raw import ORIGIN, RawTable
from citedesk.ingest.vendors import xbrl
from citedesk.ingest.vendors.client import Client, SourceError
from citedesk.ingest.vendors.context import ImportContext
from citedesk.ingest.vendors.edgar_index import Filing, filings, index_rows, reports_to_read
from citedesk.ingest.vendors.markup import html_to_text, xml_text
from citedesk.ingest.vendors.ownership import read_ownership
from citedesk.ingest.vendors.source import FetchedDocument, FilingIndex, NotCovered, Source, Wanted
from citedesk.ingest.vendors.xbrl_tags import TAGS
from citedesk.market.symbols import is_us_stock
from citedesk.text.decoding import decode

CONTACT = "CITEDESK_SEC_CONTACT"
_T = TypeVar("_T")
_RELEASE_KEPT = 6_000
"""This many characters of a release are kept. The tables that follow are in the statements."""
_EXHIBIT = re.compile(r"<TYPE>EX-99.*?<TEXT>(.*?)</TEXT>", re.S)
_SHAREHOLDERS_REPORT = re.compile(rb"(?i)Annual\s+Report\s+to\s+(?:Stock|Share)(?:hold|own)ers")
_LINK_TO_EXHIBIT_13 = re.compile(rb'''(?i)href="[^"#]{0,200}ex(?:hibit|v)?[-_x]?13[^"#/]{0,40}\.htm"''')
_OFTEN = 3
"""An annual report that points this often to its report to shareholders has its discussion there."""


def read(document: dict[str, Any], context: ImportContext) -> list[RawTable] | None:
    """Return the tables in saved company facts, submissions or tickers, or None if the document is not
    EDGAR's.
    """
    if "entityName" in document and "facts" in document:
        return _statements(document, context)
    if "filings" in document and "cik" in document:
        found, tickers = filings(document["filings"]["recent"]), _share_classes(document["tickers"])
        context.filed_at |= {filing.accession: filing.known_at for filing in found}
        context.tickers[int(document["cik"])] = tickers
        context.filings += [index_rows(found, ticker) for ticker in tickers]
        releases = [_release(document, f) | {"ticker": tickers} for f in found if f.is_release and tickers]
        return [
            _profile(document, tickers),
            RawTable.of_records(releases, "EDGAR's submissions", kind="news"),
        ]
    if isinstance(first := document.get("0"), dict) and "cik_str" in first:
        listed: dict[int, list[str]] = {}
        for entry in document.values():
            listed.setdefault(entry["cik_str"], []).append(entry["ticker"])
        context.tickers |= listed
        rows = ({"ticker": e["ticker"], "cik": e["cik_str"], "name": e["title"]} for e in document.values())
        return [RawTable.of_records(rows, "EDGAR's tickers", kind="companies")]
    return None


def _share_classes(tickers: list[str]) -> list[str]:
    """Return a filer's first ticker and its other share classes, without preferred shares, warrants and
    notes.
    """
    ordered = sorted(tickers, key=lambda ticker: bool(re.search(r"-(?:P|W|U|R)", ticker)))
    return ordered[:1] + [
        t for t in ordered[1:] if t[:3] == ordered[0][:3] and not re.search(r"-|^.{4}[PWUR]$", t)
    ]


def _statements(document: dict[str, Any], context: ImportContext) -> list[RawTable]:
    facts, cik = document["facts"], int(document["cik"])
    tickers = [context.ticker] if context.ticker else _share_classes(context.tickers.get(cik, []))
    currency, rows, forms = xbrl.reporting_currency(facts), [], set()
    for metric in TAGS:
        for entry in xbrl.entries(facts, metric, currency):
            forms.add(entry.form)
            origin = f"{entry.form} {entry.accession}"
            rows.append(
                {
                    "metric": metric,
                    "value": entry.value,
                    "currency": currency,
                    "period_start": entry.start,
                    "period_end": entry.end,
                    "filed": context.filed_at.get(entry.accession, entry.filed),
                    ORIGIN: origin,
                }
            )
    # A foreign filer's ticker is often a receipt for several shares, or for part of one.
    company = {"name": document["entityName"], "cik": cik, "receipt": "20-F" in forms or None}
    hint = f"Pass --ticker for {document['entityName']}, or import EDGAR's company_tickers.json with it."
    return [
        RawTable.of_records(table, "EDGAR's company facts", kind=kind, ticker=ticker, hint=hint)
        for ticker in tickers or [""]
        for kind, table in (("statements", rows), ("companies", [company]))
    ]


def _profile(filer: Mapping[str, Any], tickers: list[str]) -> RawTable:
    details = {"name": filer["name"], "cik": filer["cik"]}
    if int(filer.get("sic") or 0):  # a filer with no industry has "" or "0000"
        details |= {"sic": filer["sic"], "industry": filer.get("sicDescription")}
    rows = ({"ticker": ticker, **details} for ticker in tickers)
    return RawTable.of_records(rows, "EDGAR's submissions", kind="companies")


def _release(filer: Mapping[str, Any], filing: Filing) -> dict[str, Any]:
    return {
        "id": filing.accession,
        "published_at": filing.known_at,
        "headline": f"{filer['name']} files its earnings release (Form 8-K)",
        "source": "SEC EDGAR",
        "url": "https://www.sec.gov" + filing.path(int(filer["cik"]), f"{filing.accession}-index.htm"),
    }


class Edgar(Source):
    """EDGAR gives US companies' filings to anyone who sends a name and an email."""

    name, key, requests_per_second = "edgar", CONTACT, 8
    kinds = ("statements", "filings", "releases", "insiders")
    block_lasts = timedelta(minutes=10)

    def __init__(self, client: Client, settings: Mapping[str, Any]) -> None:
        super().__init__(client, settings)
        client.headers["User-Agent"] = client.key
        # A 429 or a 403 blocks for ten minutes, and each further request renews the block.
        client.tries, client.blocks_with_403, client.one_at_a_time = 1, True, True
        self._older_pages: dict[str, list[Filing]] = {}
        self._files, self._data = (client.url or f"https://{host}.sec.gov" for host in ("www", "data"))
        self._lock, self._ciks, self._filers = threading.Lock(), dict[str, int](), dict[int, Any]()

    def covers(self, wanted: Wanted) -> bool:
        """Return whether the ticker is a US stock."""
        return is_us_stock(wanted.ticker)

    def fetch(self, wanted: Wanted) -> Iterator[RawTable | FetchedDocument | FilingIndex]:
        """Yield the company's statements, reports, earnings releases or insiders' trades."""
        if (filer := self._filer(wanted.ticker)) is None:  # a fund, say
            raise NotCovered
        cik, found = int(filer["cik"]), list(self._filings(filer, wanted))
        recent = [f for f in found if f.known_at.date() >= wanted.since and f.day < wanted.until]
        if wanted.kind == "statements":
            if int(filer.get("sic") or 0):  # it tells a bank from a manufacturer, and finds peers
                yield RawTable.of_records([{"sic": filer["sic"], "cik": cik}], kind="companies")
            if not wanted.update or any(filing.form.startswith(xbrl.FORMS) for filing in recent):
                context = ImportContext(
                    wanted.ticker, filed_at={filing.accession: filing.known_at for filing in found}
                )
                yield from _statements(
                    self.client.json(f"{self._data}/api/xbrl/companyfacts/CIK{cik:010}.json"), context
                )
        elif wanted.kind == "filings":
            yield FilingIndex(index_rows(found, wanted.ticker))
            chosen = reports_to_read(recent, wanted.until, self.settings.get("start"))
            yield from self._reports(cik, [f for f in chosen if f.accession not in wanted.held])
        elif wanted.kind == "releases":
            releases = {filing: filing.whole_submission for filing in recent if filing.is_release}
            for filing, document in self._documents(cik, releases):
                exhibit = _EXHIBIT.search(decode(document))
                body = exhibit and html_to_text(exhibit[1])[:_RELEASE_KEPT].rpartition(". ")[0]
                yield RawTable.of_records([_release(filer, filing) | {"body": body}], kind="news")
        else:
            # Under its folder's prefix a Form 4 is a page for people. Without it, it is the XML.
            forms = {filing: filing.document.rpartition("/")[2] for filing in recent if filing.form == "4"}
            for filing, document in self._documents(cik, forms):
                text = xml_text(document)
                if re.search(rf"<issuerCik>\s*0*{cik}\s*<", text):  # not its own stake in another company
                    yield read_ownership(text, filing.known_at)

    def _reports(self, cik: int, chosen: Sequence[Filing]) -> Iterator[FetchedDocument]:
        """Yield the text of each report and release."""

        def documents(filing: Filing) -> list[FetchedDocument]:
            if filing.is_release:
                return self._exhibits(cik, filing, "EX-99")
            report = self._report(cik, filing)
            if filing.form.startswith("10-K") and _has_shareholders_report(report.content):
                return [report, *self._exhibits(cik, filing, "EX-13")]
            return [report]

        for _, found in _each(chosen, documents):
            yield from found

    def _report(self, cik: int, filing: Filing) -> FetchedDocument:
        """Return a filing's main document, or the whole submission if EDGAR does not keep the two apart."""
        name = filing.document or filing.whole_submission
        try:
            content = self.client.get(self._files + filing.path(cik, name))
        except SourceError as error:
            if error.lasting or not filing.document:
                raise
            return self._report(cik, filing._replace(document=""))
        return FetchedDocument(name, content, filing.form, filing.known_at, filing.accession)

    def _exhibits(self, cik: int, filing: Filing, kind: str) -> list[FetchedDocument]:
        whole = decode(self.client.get(self._files + filing.path(cik, filing.whole_submission)))
        return [
            FetchedDocument(
                f"{filing.accession}-{exhibit.form}.{'htm' if exhibit.is_html else 'txt'}",
                exhibit.text.encode(),
                exhibit.form,
                filing.known_at,
                filing.accession,
            )
            for exhibit in enclosures(whole)
            if exhibit.is_prose and exhibit.form.startswith(kind)
        ]

    def _documents(self, cik: int, names: Mapping[Filing, str]) -> Iterator[tuple[Filing, bytes]]:
        """Yield each filing's named document, oldest first."""
        return _each(
            list(reversed(list(names))),
            lambda filing: self.client.get(self._files + filing.path(cik, names[filing])),
        )

    def _filer(self, ticker: str) -> Any:
        with self._lock:
            if not self._ciks:
                entries = self.client.json(f"{self._files}/files/company_tickers.json").values()
                self._ciks = {entry["ticker"]: entry["cik_str"] for entry in entries}
            if (cik := self._ciks.get(ticker)) and cik not in self._filers:
                self._filers[cik] = self.client.json(f"{self._data}/submissions/CIK{cik:010}.json")
            return cik and self._filers[cik]

    def _filings(self, filer: Mapping[str, Any], wanted: Wanted) -> Iterator[Filing]:
        yield from filings(filer["filings"]["recent"])
        for page in filer["filings"].get("files", ()):
            if page["filingTo"] >= str(wanted.since) and page.get("filingFrom", "") < str(wanted.until):
                yield from self._older_page(page["name"])

    def _older_page(self, name: str) -> list[Filing]:
        with self._lock:
            if name not in self._older_pages:
                page = self.client.json(f"{self._data}/submissions/{quote(name, safe='')}")
                self._older_pages[name] = filings(page)
            return self._older_pages[name]


def _has_shareholders_report(report: bytes) -> bool:
    """Say whether a 10-K links to an exhibit 13 or, since older ones have no links, often points to it."""
    return bool(_LINK_TO_EXHIBIT_13.search(report)) or len(_SHAREHOLDERS_REPORT.findall(report)) >= _OFTEN


def _each(chosen: Sequence[Filing], get: Callable[[Filing], _T]) -> Iterator[tuple[Filing, _T]]:
    """Yield what is got for each filing. A missing one does not hold up the rest, and is named at the end."""
    lost = []
    for filing in chosen:
        try:
            yield filing, get(filing)
        except SourceError as error:
            if error.lasting:
                raise
            lost.append(f"for {filing.accession} {error.message}")
    if lost:
        raise SourceError("; ".join(lost))


def checked_contact(contact: str) -> str:
    """Return the contact if it is a name and an email that are safe to send in a header, or else raise.

    In `.env`, `${NAME}` would stand for another variable, such as a key.
    """
    if not re.fullmatch(r"[ -~]+ <?[!-~]+@[!-~]+\.\w+>?", contact) or "${" in contact:
        message = 'The SEC asks for a name and an email, in plain letters: --contact "Ada Lovelace ada@example.org".'
        in_app = Phrase("Write a name and then an email, without accents: Ada Lovelace ada@example.org.")
        raise CitedeskError("bad_option", message, in_app=in_app)
    return contact
