"""The reader on public filings."""

import gzip
import json

from citedesk.documents.reading import read_document


def folded(text):
    return " ".join(text.lower().split())


def test_every_known_phrase_is_in_its_item(data):
    filings = json.loads((data / "filings" / "expected.json").read_text())["filings"]
    for name, expected in filings.items():
        document = read_document(gzip.decompress((data / "filings" / name).read_bytes()), name)
        assert document.form == expected["form"], name
        texts = [(folded(passage.text), passage.section) for passage in document.passages]
        for section, phrases in expected.get("sections", {}).items():
            for phrase in (value for value in phrases.values() if isinstance(value, str)):
                assert {found for text, found in texts if folded(phrase) in text} == {section}, (name, phrase)


def test_a_pdfs_statements_and_risk_factors_have_their_headings(data):
    path = data / "financebench" / "pdfs" / "NETFLIX_2017_10K.pdf"
    passages = read_document(path.read_bytes(), path.name).passages
    (sheet, *_) = [passage for passage in passages if passage.heading == "CONSOLIDATED BALANCE SHEETS"]
    assert (sheet.kind, sheet.section, sheet.page) == ("table", "Item 8", 45)
    assert "|  | As of December 31, 2017 | As of December 31, 2016 |" in sheet.text
    captions = {passage.heading for passage in passages if passage.section == "Item 1A"}
    assert "We are subject to payment processing risk." in captions
