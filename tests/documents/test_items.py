import pytest

from citedesk.documents.reading import read_document


def sections(*paragraphs, form="10-K"):
    """The section of each paragraph, by its text without tags."""
    page = "".join(text if text.startswith(("<table", "<hr")) else f"<p>{text}</p>" for text in paragraphs)
    passages = read_document(page.encode(), "a.htm", form=form).passages
    return {line: passage.section for passage in passages for line in passage.text.split("\n")}


@pytest.mark.parametrize(
    "heading",
    [
        "Item 1A. Risk Factors",
        "ITEM 1A - RISK FACTORS",
        "Item&nbsp;1A&#151;Risk Factors",
        "Item 1.A. Risk Factors",
        "Item 1(a): Risk Factors",
        "Item 1A.Risk Factors",
        "Item - 1A Risk Factors",
        "Item 1ARisk Factors",
        "<b>I<small>TEM</small> 1A. R<small>ISK</small> F<small>ACTORS</small></b>",
        "Item 1A.</p><p>Risk Factors",
        "PART I, Item 1A. Risk Factors",
        "<b>Item 1A. Risk Factors.</b> You should read this with care.",
        "<table><tr><td><p>Item 1A.</p></td><td><p>Risk Factors</p></td></tr></table>",
        "<table><tr><td>Item 1A.</td><td>Risk Factors</td></tr><tr><td>Kind</td><td>Cost</td></tr>"
        "<tr><td>Fire</td><td>5</td></tr></table>",
    ],
)
def test_an_items_heading_is_found_however_it_is_written(heading):
    found = sections(
        "Item 1. Business", "We forge.", heading, "We may fail.", "Item 2. Properties", "We rent."
    )
    assert found["We forge."] == "Item 1"
    assert found["We may fail."] == "Item 1A"
    assert found["We rent."] == "Item 2"


def test_a_table_of_contents_without_page_numbers_is_no_item():
    contents = [
        "Item 1. Business",
        "Item 1A. Risk Factors",
        "Item 2. Properties",
        "Item 3. Legal Proceedings",
    ]
    found = sections(*contents, "Forecasts may be wrong.", "Item 1A. Risk Factors", "We may fail.")
    assert found["Forecasts may be wrong."] is None
    assert found["We may fail."] == "Item 1A"


@pytest.mark.parametrize(
    "reference",
    [
        "Item 7 of this report has more.",
        "Item 7, “Management’s Discussion,” has more.",
        "Item 7. Management’s Discussion is where we say more.",
        "<i>Item 7. Management’s Discussion</i> has more.",
        "Item 404 of Regulation S-K applies.",
    ],
)
def test_a_cross_reference_is_no_item(reference):
    assert sections("Item 1. Business", "We forge.", reference, "We sell.")["We sell."] == "Item 1"


def test_a_heading_repeated_on_each_page_starts_its_item_once():
    again = "<b>Item 1. Business (continued)</b>"
    found = sections(
        "Item 1. Business", "We forge.", "<hr>", again, "We sell.", "Item 2. Properties", "We rent."
    )
    assert found["We forge."] == "Item 1"
    assert found["We sell."] == "Item 1"


def test_an_item_out_of_order_is_kept():
    found = sections(
        *("<b>Item 1. Business</b>", "We forge.", "<b>Item 7. Management's Discussion</b>", "We grew."),
        *("<b>Item 1A. Risk Factors</b>", "We may fail.", "<b>Item 2. Properties</b>", "We rent."),
    )
    assert found["We grew."] == "Item 7"
    assert found["We may fail."] == "Item 1A"


@pytest.mark.parametrize("form", ["10-Q", "10-Q/A", "10-QSB", None])
def test_a_quarterly_reports_items_have_their_part_even_where_it_is_not_printed(form):
    found = sections(
        *("Item 2. Management's Discussion", "We grew.", "Item 4. Controls and Procedures", "They work."),
        *("Item 1A. Risk Factors", "We may fail.", "Item 2. Unregistered Sales", "We sold none."),
        form=form,
    )
    assert found["We grew."] == "Part I, Item 2"
    assert found["We may fail."] == "Part II, Item 1A"
    assert found["We sold none."] == "Part II, Item 2"


def test_a_foreign_annual_report_has_its_own_items():
    found = sections(
        *(
            "ITEM 3. KEY INFORMATION",
            "Item 3.D. Risk Factors",
            "We may fail.",
            "ITEM 4A. UNRESOLVED STAFF COMMENTS",
        ),
        *("None.", "ITEM 16K. CYBERSECURITY", "We patch.", "ITEM 19. EXHIBITS", "They follow.", "SIGNATURES"),
        *("INDEX TO CONSOLIDATED FINANCIAL STATEMENTS", "We were audited."),
        form="20-F",
    )
    assert found["We may fail."] == "Item 3"
    assert found["None."] == "Item 4A"
    assert found["We patch."] == "Item 16K"
    assert found["We were audited."] == "Item 18"


def test_a_current_reports_items_may_come_in_any_order():
    found = sections(
        "Item 7.01 Regulation FD", "We met.", "Item 2.02. Results of Operations", "We grew.", form="8-K"
    )
    assert found["We met."] == "Item 7.01"
    assert found["We grew."] == "Item 2.02"


def test_a_filing_with_no_items_is_read_and_says_so():
    index = "<tr><td>Item 1.</td><td>Business</td><td>4-9</td></tr>"
    index += "<tr><td>Item 1A.</td><td>Risk Factors</td><td>10</td></tr>"
    document = read_document(f"<p>We forge.</p><table>{index}</table>".encode(), "a.htm", form="10-K")
    assert {passage.section for passage in document.passages} == {None}
    assert "No items of a 10-K were found" in document.remarks[0]
