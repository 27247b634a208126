"""A note's PDF holds all of the note, as text, within its pages."""

import io
import re
from datetime import UTC, datetime

import pypdfium2
import pytest

from citedesk import Workspace
from citedesk.present.note.filings import Filings
from citedesk.present.pdf.document import pdf
from citedesk.present.pdf.tracing import name_of, source_note
from citedesk.records.note import Paragraph, Row, Section, Table, TextSpan
from citedesk.records.runs import Review
from tests.present.notes import fact, sample_note
from tests.support.markets import DAY, full_market, load

MARKUP = '$5 @name // rest #panic("x") *b* _i_ <tag> `c` \\ ] = - + ~'
MARGIN = 17 * 72 / 25.4


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("pdf"))
    load(workspace, full_market())
    return workspace.analyze("ACME", DAY, depth="quick")


@pytest.fixture
def typeset(quick):
    return lambda note, **changes: pdf(quick.model_copy(update={"note": note, "lang": note.lang, **changes}))


def pages_of(content):
    document = pypdfium2.PdfDocument(content)
    return [" ".join(page.get_textpage().get_text_range().replace("\u2060", "").split()) for page in document]


def with_section(*blocks, place="body"):
    note = sample_note()
    section = Section(id="more", title="More", blocks=list(blocks), place=place)
    return note.model_copy(update={"sections": [*note.sections, section]})


def long_table(rows, columns):
    cells = [[TextSpan(text="$110.00 billion", figure="revenue")]] * columns
    return Table(
        id="long",
        title="Long",
        columns=["Heading", *(f"Column{number}" for number in range(columns))],
        rows=[Row(cells=[[TextSpan(text=f"Line{number}")], *cells]) for number in range(rows)],
    )


def test_every_kind_of_block_and_of_number_is_drawn_and_traced(typeset):
    text = " ".join(pages_of(typeset(sample_note())))
    for words in ("BUY", "Revenue grew 10.0% to $110 billion", "At 5.0%†", "Q8 FY2024", "Tariffs: Acme"):
        assert words in text
    assert "No peers are known." in text
    assert "citedesk import" not in text
    assert "Feb 2025" in text, "a chart's labels need a font"
    assert "Source: statements.csv." in text
    assert "10.00% = $110 billion / $100 billion − 1" in text
    assert "Assumed growth: 5.00%†. Source: the manager" in text
    assert "[2] 10-Q · Item 2 (acme-10q.htm, 1 May 2025)" in text


def test_a_citation_and_a_calculation_lead_to_their_entries(typeset):
    document = pypdfium2.PdfDocument(typeset(sample_note()))
    raw, first = pypdfium2.raw, document[0]
    reached = {}
    for shown in ("[2]", "$116 billion", "5.0%"):
        text = first.get_textpage()
        left, bottom, right, top = text.get_charbox(text.search(shown).get_next()[0] + 1)
        link = raw.FPDFLink_GetLinkAtPoint(first, (left + right) / 2, (bottom + top) / 2)
        destination = pypdfium2.PdfDest(raw.FPDFLink_GetDest(document, link), document)
        left_edge, y, *_ = destination.get_view()[1]
        page = document[destination.get_index()].get_textpage()
        reached[shown] = page.get_text_bounded(left_edge, y - 20, left_edge + 250, y)
    assert "[2] 10-Q" in reached["[2]"]
    assert "Next revenue" in reached["$116 billion"]
    assert "Assumed growth" in reached["5.0%"]


def test_other_peoples_words_are_never_markup_and_only_web_addresses_are_links(typeset):
    content = typeset(sample_note(MARKUP))
    assert " ".join(pages_of(content)).count(MARKUP) >= 8
    assert b"https://news.test/a" in content
    assert b"javascript:" not in content


def test_the_same_note_gives_the_same_bytes_with_no_time_in_them(typeset):
    content = typeset(sample_note())
    assert content == typeset(sample_note())
    assert (
        pypdfium2.PdfDocument(io.BytesIO(content)).get_metadata_value("CreationDate").startswith("D:20240614")
    )


def test_a_long_and_wide_table_repeats_its_head_and_stays_within_the_margins(typeset):
    content = typeset(with_section(long_table(120, 12), Paragraph(text=[TextSpan(text="x" * 400)])))
    with_rows = [page for page in pages_of(content) if re.search(r"Line\d", page)]
    assert len(with_rows) > 1
    assert all("Heading Column0" in page for page in with_rows)
    for page in pypdfium2.PdfDocument(content):
        text = page.get_textpage()
        edges = [text.get_rect(number)[2] for number in range(text.count_rects())]
        assert max(edges) < page.get_width() - MARGIN + 4  # a stop or a hyphen may hang out


def test_reasons_that_page_one_cannot_hold_open_page_two(typeset):
    note = sample_note()
    blocks = [Paragraph(text=[TextSpan(text="Orders rose again. " * 40)])] * 20
    reasons = Section(id="reasons", title="Reasons", blocks=blocks, place="page_one")
    last = Section(id="conditions", title="What would change the call", blocks=blocks[:1], place="page_one")
    sections = [note.sections[0], reasons, last, *note.sections[1:]]
    text = " ".join(pages_of(typeset(note.model_copy(update={"sections": sections}))))
    assert text.index("What would change the call") < text.index("Reasons") < text.index("Financials")


def test_a_long_thesis_is_set_smaller_to_stay_on_page_one(typeset):
    paragraphs = [Paragraph(text=[TextSpan(text="The margin held up well again. " * 18)])] * 9
    first, second, *_ = pages_of(typeset(with_section(*paragraphs, place="page_one")))
    assert "The margin held" in first
    assert "The margin held" not in second
    assert "Financials" not in first


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({}, "Not reviewed by a person"),
        ({"outcome": "awaiting_review"}, "Awaiting review"),
        (
            {
                "review": Review(
                    approved=False, by="Ana", at=datetime(2024, 6, 15, tzinfo=UTC), reason="No. " * 400
                )
            },
            "Rejected by Ana on 15 June 2024: No.",
        ),
    ],
)
def test_every_page_has_the_review_status_and_its_number(typeset, changes, status):
    pages = pages_of(typeset(with_section(long_table(70, 2)), **changes))
    assert len(pages) > 1
    for number, page in enumerate(pages, 1):
        assert status in page
        assert f"{number} / {len(pages)}" in page


def test_the_debate_opens_an_annex_after_the_note_proper(typeset):
    (annex,) = (page for page in pages_of(typeset(sample_note())) if "The debate" in page)
    assert annex.index("Annex") < annex.index("The debate")
    assert "Financials" not in annex.partition("Annex")[2]


def test_a_character_that_no_font_has_is_reported_in_the_file(typeset):
    notice = "Some characters have no font"
    assert notice in pages_of(typeset(sample_note("Acme \U0003fff0")))[0]
    assert notice not in pages_of(typeset(sample_note("Nestlé Газпром Ωmega")))[0]


def test_its_own_words_are_in_the_notes_language(typeset):
    text = " ".join(pages_of(typeset(sample_note(lang="es"))))
    assert "Fuentes y cálculos" in text
    assert "Fuente: statements.csv." in text
    assert "14 de junio de 2024" in text


def test_a_quick_report_is_set_from_its_markdown(quick):
    text = " ".join(pages_of(pdf(quick)))
    assert "QUICK REPORT" in text
    assert "Fact Value Period Source Known at (UTC)" in text
    assert quick.notes[-1].points[0].text[:30] in text
    assert not re.search(r"</?a\b|\]\(#|\*\*|\\", text)


def test_many_filings_are_counted_and_a_figure_is_named_with_its_period():
    figures = {
        f"q{n}": fact(f"q{n}", "Revenue", n).model_copy(
            update={
                "source": f"a.json, 10-Q 0000320193-2{n}-000057",
                "known_at": datetime(2020 + n, 5, 1, 20, tzinfo=UTC),
                "period": f"202{n}-03-31",
            }
        )
        for n in range(3)
    }
    note = sample_note().model_copy(update={"figures": figures})
    assert source_note(["q0"], note, Filings.of(note)) == "Source: 10-Q filed 1 May 2020."
    assert source_note(figures, note, Filings.of(note)) == "Source: 3 filings (10-Q)."
    assert name_of(figures["q0"]) == "Revenue (2020-03-31)"
