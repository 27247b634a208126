"""A document reads right, or is refused by name, however it was saved and described."""

from email.message import EmailMessage

import pytest

from citedesk import CitedeskError
from tests.ingest.test_documents import NOTE, write

PAGE = "<html><body><nav>Careers</nav><p>Café sales rose 5%.</p></body></html>"
DESCRIBED = {"ticker": "ACME", "filed": "2024-06-03"}


def imported(workspace, folder, name, content, **options):
    return workspace.import_data(write(folder, {name: content}) / name, **DESCRIBED | options).files[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("thesis.docx", b"PK\x03\x04", "word processor's file.*Save it as a PDF"),
        ("ix.html", "<html><head><title>Inline XBRL Viewer</title></head><p>Menu</p>", "EDGAR's viewer"),
        (
            "k.htm",
            "<html><head><title>SEC.gov | Request Rate Threshold Exceeded</title></head><p>Wait.",
            "error page",
        ),
        ("page.mhtml", "Subject: nothing\n\nwords", "no page in it"),
    ],
)
def test_what_is_not_the_document_is_refused_by_name(empty, tmp_path, name, content, message):
    with pytest.raises(CitedeskError, match=message):
        imported(empty, tmp_path, name, content)


def test_a_page_saved_as_one_file_is_read_without_its_menus(empty, tmp_path):
    archive = EmailMessage()
    archive.add_related("<p>An advert</p>", subtype="html")
    archive.add_related(PAGE, subtype="html", cte="quoted-printable")
    report = imported(empty, tmp_path, "release.mhtml", archive.as_bytes())
    assert [passage["text"] for passage in report.preview] == ["Café sales rose 5%."]


def test_the_frames_of_a_saved_page_are_left_out(empty, tmp_path):
    write(tmp_path / "in" / "Results_files", {"frame.html": "<p>Accept all cookies</p>"})
    result = empty.import_data(write(tmp_path / "in", {"Results.html": PAGE}), **DESCRIBED)
    assert result.tables["documents"].added == 1
    (why,) = result.skipped.values()
    assert "a page that a browser saved" in why


def test_a_dated_note_may_have_a_table_pasted_into_it(empty, tmp_path):
    note = "My model\n\nYear\tRevenue\tEPS\n2023\t1,200\t1.10\n2024\t1,350\t1.32\n\nIt looks cheap.\n"
    assert imported(empty, tmp_path, "model.txt", note).kinds == ["documents"]


def test_a_speaker_is_found_when_accents_are_saved_apart_from_their_letters(empty, tmp_path):
    call = "Operator: Welcome.\n\nJose\u0301 Park: Orders rose.\n\nOperator: Next.\n\nJose\u0301 Park: Yes.\n"
    assert imported(empty, tmp_path, "call.txt", call).preview[1]["speaker"] == "José Park"


@pytest.mark.parametrize(
    ("written", "form"), [("Form 10k", "10-K"), ("10-q/a", "10-Q/A"), ("Exhibit 99.1", "EX-99.1")]
)
def test_a_form_may_be_written_in_any_usual_way(empty, tmp_path, written, form):
    assert imported(empty, tmp_path, "a.md", NOTE, form=written).format == f"Markdown, {form}"


@pytest.mark.parametrize(
    "opening",
    [
        "Date of Report (Date of earliest event reported): July 9, 2024",
        "TUCSON, July 9, 2024 /PRNewswire/ -- Acme made more anvils.",
        "For the quarterly period ended July 9, 2024",
    ],
)
def test_a_date_before_the_documents_own_is_pointed_out(empty, tmp_path, opening):
    (flaw,) = imported(empty, tmp_path, "a.md", opening).flaws
    assert "from 2024-07-09 or later" in flaw.cause
    assert not imported(empty, tmp_path, "a.md", opening, filed="2024-07-09").flaws


def test_a_day_that_a_document_looks_forward_to_is_not_its_own(empty, tmp_path):
    assert not imported(empty, tmp_path, "a.md", "It expects more in the year ending July 9, 2025.").flaws
