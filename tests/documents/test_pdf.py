import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from citedesk.documents.reading import read_document
from citedesk.errors import CitedeskError
from tests.support.documents import CAPTION, PDF_REPORT
from tests.support.pdfs import SCAN, page_of, pdf_of, words


def text_of(*pages):
    return "\n".join(passage.text for passage in read_document(pdf_of(*pages), "a.pdf").passages)


def test_a_report_has_its_items_headings_and_pages():
    document = read_document(PDF_REPORT, "report.pdf")
    _, factor, next_page, statement = document.passages
    assert document.form == "10-K"
    assert document.pages == 4
    assert (factor.section, factor.heading, factor.page) == ("Item 1A", CAPTION, 2)
    assert (next_page.section, next_page.heading, next_page.page) == ("Item 1A", CAPTION, 3)
    assert next_page.text == "A flood would also close the only road to the mill."
    assert (statement.kind, statement.heading) == ("table", "Consolidated Statements of Income")
    assert statement.text.split("\n")[2:] == [
        "(In millions)",
        "|  | Year ended December 31, 2024 | Year ended December 31, 2023 | Year ended December 31, 2022 |",
        "| Net sales | $2,870 | $2,410 | $2,005 |",
        "| Restructuring |  | (35) |  |",
        "| Net income | 310 | 240 | 190 |",
    ]


def test_two_columns_are_read_one_after_the_other():
    left, right = (
        [f"the {side} column has line {n} in it" for n in "abcdefgh"] for side in ("left", "right")
    )
    assert text_of(page_of(*left) + page_of(*right, left=320)).split() == " ".join(left + right).split()


def test_a_title_drawn_last_still_comes_first():
    assert text_of(words("Sales rose.", 72, 100) + words("Results", 72, 72, "bold")) == "Results\nSales rose."


@pytest.mark.parametrize("turn", [b"0 1 -1 0 792 0", b"0 -1 1 0 -200 700", b"-1 0 0 -1 612 792"])
def test_a_table_printed_sideways_or_upside_down_is_read(turn):
    table = page_of({200: "2024", 260: "2023"}, {72: "Cash", 205: "510", 265: "480"}, top=300)
    assert text_of(turn + b" cm\n" + table) == "|  | 2024 | 2023 |\n| Cash | 510 | 480 |"


def test_a_word_that_is_split_in_a_heading_is_mended():
    page = page_of(("Balance Shee t", "bold"), None, "The balance sheet is strong.")
    assert text_of(page).startswith("Balance Sheet\n")


def test_a_hyphen_at_the_end_of_a_line_stays_a_hyphen():
    assert "long-term debt" in text_of(page_of("We have repaid nearly all of our long-", "term debt."))


@pytest.mark.parametrize("stamp", [b"", words("Received 3 May", 72, 72)])
def test_a_scan_is_refused(stamp):
    with pytest.raises(CitedeskError, match=r"it is a scan.*Run OCR"):
        text_of(SCAN + stamp, b"", SCAN)


def test_a_partly_scanned_file_names_the_pages_without_text():
    document = read_document(pdf_of(SCAN, SCAN, page_of("Sales rose."), b"", SCAN), "a.pdf")
    assert document.passages[0].page == 3
    assert document.remarks[0].startswith("Pages 1-2, 5 have no text")


def test_an_encrypted_file_is_refused():
    lock = (
        f"/Encrypt << /Filter /Standard /V 1 /R 2 /O <{'ab' * 32}> /U <{'cd' * 32}> /P -4 >> /ID [<01> <01>]"
    )
    with pytest.raises(CitedeskError, match="encrypted"):
        read_document(pdf_of(page_of("Secret."), trailer=lock), "a.pdf")


@pytest.mark.parametrize("content", [PDF_REPORT[:100], b"Not found"])
def test_a_damaged_file_is_refused(content):
    with pytest.raises(CitedeskError, match="damaged"):
        read_document(content, "a.pdf")


def test_too_many_pages_are_refused():
    with pytest.raises(CitedeskError, match="over 2,000 pages"):
        text_of(*[b""] * 2001)


def test_a_file_that_outlasts_its_time_is_refused(monkeypatch):
    monkeypatch.setattr("citedesk.documents.pdf._WAIT_FOR_A_CPU_SECOND", 0)
    with pytest.raises(CitedeskError, match="needs over 20 seconds") as refusal:
        read_document(PDF_REPORT, "a.pdf")
    assert isinstance(refusal.value.__cause__, subprocess.TimeoutExpired)


def test_threads_can_read_at_once():
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(read_document, [PDF_REPORT] * 3, "abc")
    assert others == [first, first]
