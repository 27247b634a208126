"""The filings of one half, as passages."""

import csv
import gzip

from benchmarks.checker_natural.cases import DEVELOPMENT, SET_ASIDE, stored
from benchmarks.measure import public_data
from citedesk.documents.reading import read_document

DEVELOPMENT_COMPANIES = ("AAPL", "BA", "BKE", "NVDA", "V")


def half_of_company(ticker):
    return DEVELOPMENT if ticker in DEVELOPMENT_COMPANIES else SET_ASIDE


def filings(half, folder):
    """Return each filing's passages by its file's name. A passage is its kind, its heading and its text."""
    with public_data("filings/index.csv").open(encoding="utf-8") as file:
        names = [row["file"] for row in csv.DictReader(file) if half_of_company(row["ticker"]) == half]
    return {name: stored(folder / f"{name}.json", lambda name=name: _passages(name)) for name in names}


def _passages(name):
    document = read_document(gzip.decompress(public_data(f"filings/{name}").read_bytes()), name)
    return [(passage.kind, passage.heading, passage.text) for passage in document.passages]
