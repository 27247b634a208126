from citedesk.documents.packing import LONGEST_TABLE
from citedesk.documents.reading import read_document
from citedesk.text.reader import read
from tests.support.documents import STATEMENT


def tables_in(content, name="a.htm"):
    return [
        passage.text for passage in read_document(content.encode(), name).passages if passage.kind == "table"
    ]


def table_of(*rows):
    return (
        "<table>"
        + "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
        + "</table>"
    )


def figures_in(text):
    return [mention.figure.value for part in read(text) for mention in part.mentions if mention.tabular]


def test_headers_are_joined_for_each_column_and_symbols_to_their_numbers():
    assert tables_in(STATEMENT)[0].split("\n") == [
        "|  | Year ended December 31, 2024 | Year ended December 31, 2023 |",
        "| Net sales | $2,870 | $2,410 |",
        "| Other expense (1) | (12) | — |",
        "| Gross margin | 41.5% | 39.0% |",
    ]


def test_the_checker_reads_a_table_in_the_scale_of_the_sentence_above_it():
    (table,) = tables_in(
        f"<p>{'We had a good year. ' * 40}Sales were as follows (in millions):</p>{STATEMENT}"
    )
    assert table.startswith("Sales were as follows (in millions):\n")
    assert figures_in(table)[:2] == [2870e6, 2410e6]


def test_a_scale_at_the_head_of_the_notes_holds_for_their_tables_of_money():
    notes = "<h1>Notes</h1><p>(Dollars in millions, unless stated)</p><p>We follow GAAP.</p>"
    staff = table_of(("", "2024"), ("Engineers", "1,200"))
    money, people = tables_in(f"{notes}<h2>Sales</h2>{STATEMENT}<h2>Staff</h2>{staff}")
    assert figures_in(money)[0] == 2870e6
    assert figures_in(people) == [1200]


def test_a_scale_in_a_running_footer_goes_to_the_tables_of_its_page():
    footer = "<p>Amounts in millions of dollars.</p><hr>"
    (table,) = tables_in(footer.join(["<p>One.</p>", "<p>Two.</p>", "<p>Three.</p>", STATEMENT, ""]))
    assert figures_in(table)[0] == 2870e6


def test_a_cell_that_spans_rows_does_not_shift_the_headers_beside_it():
    table = """<table><tr><th rowspan=2>Segment<th colspan=2>Sales<tr><th>2024<th>2023
    <tr><td>Anvils<td>10<td>9</table>"""
    assert tables_in(table) == ["| Segment | Sales 2024 | Sales 2023 |\n| Anvils | 10 | 9 |"]


def test_an_empty_column_keeps_its_own_header():
    table = table_of(("", "2024", "2023", "2022"), ("Impairment", "5", "", "7"))
    assert tables_in(table) == ["|  | 2024 | 2023 | 2022 |\n| Impairment | 5 |  | 7 |"]


def test_stacked_years_each_get_their_own_header():
    table = table_of(("", "June 30, 2024"), ("Cash", "5"), ("", "June 30, 2023"), ("Cash", "7"))
    assert tables_in(table) == ["|  | June 30, 2024 |\n| Cash | 5 |", "|  | June 30, 2023 |\n| Cash | 7 |"]


def test_a_footnotes_mark_is_neither_a_digit_nor_a_negative_number():
    table = table_of(("", "2024", "", "2023"), ("Debt", "510", "<sup>(3)</sup>", "480<sup>2</sup>"))
    assert tables_in(table)[0].endswith("| Debt (3) | 510 | 480 (2) |")


def test_each_part_of_a_long_table_has_its_title_scale_and_header():
    rows = [(f"Plant number {number}", f"{number},100", f"{number},200") for number in range(1, 200)]
    parts = tables_in("<h2>Output</h2><p>(In thousands)</p>" + table_of(("", "2024", "2023"), *rows))
    assert len(parts) > 2
    for part in parts:
        assert part.startswith("Output\n(In thousands)\n|  | 2024 | 2023 |\n")
        assert len(part) <= LONGEST_TABLE
    assert [row for part in parts for row in part.split("\n")[3:]] == [
        f"| {' | '.join(row)} |" for row in rows
    ]


def test_a_table_that_goes_on_over_a_page_keeps_its_header():
    first, rest = table_of(("", "2024"), ("Cash", "5")), table_of(("Debt", "7"), ("Equity", "9"))
    assert tables_in(f"{first}<hr>{rest}")[1] == "|  | 2024 |\n| Debt | 7 |\n| Equity | 9 |"


def test_bullets_and_footnotes_in_tables_are_prose():
    page = table_of(("•", "<p>Prices held.</p>"), ("(1)", "<p>Before tax.</p>"))
    (passage,) = read_document(page.encode(), "a.htm").passages
    assert passage.kind == "text"
    assert passage.text == "• Prices held.\n(1) Before tax."


def test_text_tables_may_be_divided_by_tabs_or_bars():
    expected = ["| Segment | 2024 | 2023 |\n| Anvils | 10 | 9 |"]
    assert tables_in("Segment\t2024\t2023\nAnvils\t10\t9\n", "a.txt") == expected
    assert tables_in("| Segment | 2024 | 2023 |\n|---|--:|--:|\n| Anvils | 10 | 9 |\n", "a.txt") == expected
