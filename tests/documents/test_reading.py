import contextlib
import unicodedata

import pytest

from citedesk.documents.html import parse_html
from citedesk.documents.reading import MAX_BYTES, document_format, read_document
from citedesk.errors import CitedeskError
from tests.support.documents import CAPTION, HTML_REPORT, MARKDOWN_NOTE, SAMPLES, TEXT_REPORT, damaged


def text_of(content, name="a.htm", **options):
    content = content.encode() if isinstance(content, str) else content
    return "\n".join(passage.text for passage in read_document(content, name, **options).passages)


def passage_with(words, document):
    (passage,) = [passage for passage in document.passages if words in passage.text]
    return passage


@pytest.mark.parametrize(
    ("opening", "name", "expected"),
    [
        (b"%PDF-1.7", "download", "PDF"),
        (b"<!DOCTYPE html><p>Not found", "report.pdf", "HTML"),
        (b"<?xml version='1.0'?>\n<!-- made by a program -->\n<html xmlns='x'>", "report.xml", "HTML"),
        ("\ufeff<HTML><BODY>".encode("utf-16-le"), "report", "HTML"),
        (b"<DOCUMENT>\n<TYPE>EX-99.1\n", "a.txt", "HTML"),
        (b"-----BEGIN PRIVACY-ENHANCED MESSAGE-----", "a.txt", "HTML"),
        (b"<SEC-DOCUMENT>1\nCONFORMED SUBMISSION TYPE:\t4\n", "a.txt", None),
        (b"<?xml version='1.0'?><rss><channel><description><![CDATA[<html>", "feed.html", None),
        (b"<feed xmlns='http://www.w3.org/2005/Atom'>", "feed.xml", None),
        (b"<?xml version='1.0'?><ownershipDocument>", "form4.xml", None),
        (b"# Note", "NOTE.MD.gz", "Markdown"),
        (b"date,headline\n2024-01-02,<html> and %PDF-1.4", "news.csv", None),
        (b"Some words.", "a.txt", None),
    ],
)
def test_the_format_is_told_from_the_opening_and_the_name(opening, name, expected):
    assert document_format(opening, name) == expected


def test_an_inline_xbrl_report_is_read_without_its_furniture():
    document = read_document(HTML_REPORT, "report.htm")
    assert document.form == "10-K"
    assert document.remarks == []
    assert passage_with("single mill, which stands on a flood plain.", document).heading == CAPTION
    assert passage_with("• Duties doubled", document).heading.startswith("Tariffs could raise")
    assert passage_with("| Net sales", document).heading == "CONSOLIDATED STATEMENTS OF INCOME"
    assert passage_with("to be signed", document).section is None
    assert "Form 10-K" not in text_of(HTML_REPORT)
    assert "Unseen" not in text_of(HTML_REPORT)


def test_the_users_form_wins():
    assert read_document(HTML_REPORT, "report.htm", form="10-K/A").form == "10-K/A"


@pytest.mark.parametrize(
    ("opening", "form"),
    [
        ("SECURITIES AND EXCHANGE COMMISSION\n\nWashington, D.C. 20549\n\nFORM 20–F", "20-F"),
        ("Exhibit 99.1", "EX-99.1"),
        ("I read the Form 10-K that Acme sent to the Securities and Exchange Commission.", None),
    ],
)
def test_the_form_is_read_from_the_cover(opening, form):
    assert read_document(f"{opening}\n\nSales rose.".encode(), "a.txt").form == form


def test_a_text_submission_is_read_with_its_annual_report():
    document = read_document(TEXT_REPORT, "report.txt")
    assert document.form == "10-K405"
    assert (
        passage_with("makes anvils in two plants, and sold more of them in 1996 than", document).section
        == "Item 1"
    )
    assert passage_with("To our shareholders", document).section == "Exhibit 13"
    assert document.remarks[0].endswith("left out: EX-27.")
    statement = passage_with("| Net sales | $28,700 | $24,100 | $20,050 |", document)
    assert statement.heading == "CONSOLIDATED STATEMENTS OF INCOME"
    assert (
        "| Income before taxes and the effect of a change in accounting | 3,100 | (450) | -- |"
        in statement.text
    )


def test_preformatted_text_reads_as_plain_text_does():
    text = (
        TEXT_REPORT.decode()
        .split("<TEXT>")[1]
        .split("</TEXT>")[0]
        .replace("<S>", "   ")
        .replace("<C>", "   ")
    )
    assert text_of(f"<html><body><pre>{text}</pre></body></html>") == text_of(text, "a.txt")


def test_a_note_in_markdown_keeps_its_headings_and_table():
    document = read_document(MARKDOWN_NOTE, "note.md")
    assert document.title == "Acme after the plant visit"
    assert passage_with("In millions of dollars:\n| Segment | 2024 | 2023 |", document).heading == "Margins"


def test_a_subheading_does_not_replace_a_risk_factors_caption():
    captions = [f"Our plant number {number} could burn down, and it is not insured." for number in range(5)]
    factors = "".join(
        f"<p><b>{caption}</b></p><p><i>Sprinklers</i></p><p>It has none.</p>" for caption in captions
    )
    document = read_document(f"<h2>Item 1A. Risk Factors</h2>{factors}".encode(), "a.htm")
    assert [passage.heading for passage in document.passages] == captions


def test_a_long_paragraph_is_cut_only_between_sentences():
    sentences = [f"Acme Inc. sold {number}.5 million anvils in the U.S. last year." for number in range(200)]
    passages = read_document(" ".join(sentences).encode(), "a.txt").passages
    assert " ".join(passage.text for passage in passages) == " ".join(sentences)
    for passage in passages:
        assert passage.text.endswith("last year.")
        assert 600 <= len(passage.text) <= 1600


@pytest.mark.parametrize(
    "unseen",
    [
        "<script>secret</script>",
        "<!-- secret -->",
        "<div style='DISPLAY: none'><p>secret</p></div>",
        "<span hidden>secret</span>",
        "<style>/* a { */ p.x, .y { color: red; display: none }</style><span class='z y'>secret</span>",
    ],
)
def test_what_a_browser_hides_is_not_read(unseen):
    assert text_of(f"<p>Before.</p>{unseen}After.") == "Before.\nAfter."


def test_what_is_hidden_only_in_print_is_read():
    assert text_of("<style>@media print { .a { display: none } }</style><p class=a>Seen.</p>") == "Seen."


def test_text_after_the_end_of_the_page_is_read():
    assert text_of("<html><body><p>One.</p></body></html><html><p>Two.</p></html>") == "One.\nTwo."


@pytest.mark.parametrize("name", ["a.txt", "a.htm", "a.md"])
def test_text_is_made_inert(name):
    hostile = "Sales\xa0ro\u200bse \u202eby\u2066 5%\x07\x1b[0m in the \ufb01rst\U000e0041 half\ufffeyear."
    assert text_of(hostile, name) == "Sales rose by 5% in the first half-year."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_usual_encodings_are_read(encoding):
    sentence = "Nestlé’s sales rose to €5 million — a record."
    assert text_of(f"<html><meta charset='iso-8859-1'><p>{sentence}</p>".encode(encoding)) == sentence


def test_an_encoding_can_be_given():
    assert text_of("Выручка выросла.".encode("cp1251"), "a.txt", encoding="cp1251") == "Выручка выросла."
    with pytest.raises(CitedeskError, match="not ascii text"):
        text_of("Nestlé", "a.txt", encoding="ascii")


def test_fonts_that_are_never_closed_lose_no_text():
    assert text_of("<p><font size=2>A line." * 3000 + "<p>The end.").endswith("The end.")


def test_declared_entities_are_not_expanded(tmp_path):
    (tmp_path / "private").write_text("secret")
    page = f'<!DOCTYPE html [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]><html><p>&e;</p></html>'
    assert parse_html(page).findtext(".//p") == "&e;"


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"<div>" * 3000 + b"Lost.", "a.htm", "nested too deeply"),
        (b"> " * 100 + b"Lost.", "a.md", "nested too deeply"),
        (b"", "a.htm", "no text"),
        (b"<html><script>draw()</script></html>", "a.htm", "no text"),
        (bytes(range(256)) * 2 + bytes(50), "a.txt", "not text"),
        (b"<DOCUMENT>\n<TYPE>10-K\n<TEXT>\n<PDF>\nbegin 644 a.pdf", "a.txt", "no report in it"),
        (b"a\n" * 300_001, "a.txt", "over 300,000 lines"),
        (b"a" * 1_000_001, "a.md", "characters of Markdown"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(content, name, cause):
    with pytest.raises(CitedeskError, match=cause):
        read_document(content, name)


def test_too_many_passages_are_refused(monkeypatch):
    monkeypatch.setattr("citedesk.documents.packing.MAX_PASSAGES", 20)
    with pytest.raises(CitedeskError, match="over 20 passages"):
        text_of("<h1>A</h1>Text." * 21)


def test_too_many_bytes_are_refused():
    with pytest.raises(CitedeskError, match="over 100 MB"):
        read_document(bytes(MAX_BYTES + 1), "a.pdf")


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_document_is_read_or_refused(name):
    passages = []
    for seed in range(8 if name.endswith(".pdf") else 60):
        with contextlib.suppress(CitedeskError):
            passages += read_document(damaged(SAMPLES[name], seed), name).passages
    assert passages
    for passage in passages:
        assert passage.text.strip()
        assert not {"Cc", "Cs", "Co"} & {
            unicodedata.category(letter) for letter in set(passage.text) - {"\n"}
        }
