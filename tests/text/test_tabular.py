from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citedesk.text.language import dialect_of
from citedesk.text.tabular import find_tables


def tables(text):
    return find_tables(text, dialect_of(text))


def row(text, label):
    return [cell for table in tables(text) for cell in table.cells if cell.label == label]


def amounts(cells):
    return pytest.approx([cell.figure.value * (cell.figure.sign or 1) for cell in cells])


def when(cells, dimension="year"):
    return [dict(cell.period).get(dimension) for cell in cells]


LAYOUTS = {
    "tidy": "| | 2024 | 2023 |\n|---|--:|--:|\n| Tolls | $8,150 | $2019 |\n| Upkeep | (640) | -75 |",
    "no outer pipes": "Line | 2024 | 2023\n--- | --- | ---\nTolls | **8,150** | 2019\nUpkeep | (640) | (75)",
    "ragged": "| 2024 | 2023 |\n| Tolls | $ | 8,150 | \u200b | $ | 2,019 |\n| Upkeep | (640 | ) | ( | 75 | ) |",
    "a cell a line": "2024\n \n2023\nTolls\n$\n8,150 $\n2019\nUpkeep\n(640\n)\n(75)\n41",
    "aligned": "            2024     2023\nTolls ...  8,150    2,019\nUpkeep      (640)     (75)",
    "single spaces": "Years ended May 31, 2024 2023\r\nTolls $ 8,150 $ 2019\r\nUpkeep (1) $ (640) (75)\r\n12",
    "tabs": "\t2024\t2023\nTolls\t8,150\t2019\nCosts:\nUpkeep\t(640)\t(75)",
    "double spaced": "| | 2024 | 2023 |\n\n| Tolls | 8,150 | 2019 |\n\n| Upkeep | (640) | (75) |",
    "semicolons and empty rows": "Line;2024;2023\n;;\nTolls;8,150;2019\n  \nUpkeep;-640;-75",
    "commas": 'Line,2024,2023\nTolls,"8,150",2019\nUpkeep,-640,-75',
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_cells(layout):
    text = f"Harbour Bridge (in thousands)\n{LAYOUTS[layout]}"
    (table,) = tables(text)
    assert [cell.label for cell in table.cells] == ["Tolls", "Tolls", "Upkeep", "Upkeep"]
    assert amounts(table.cells) == [8_150e3, 2_019e3, -640e3, -75e3]
    assert when(table.cells) == [2024, 2023, 2024, 2023]
    assert all(cell.scale_stated for cell in table.cells)
    assert "8,150" in text[table.cells[0].figure.start : table.cells[0].figure.end]
    assert "Harbour Bridge" in table.caption


@pytest.mark.parametrize(
    "text",
    [
        "Tolls = $8 million\nUpkeep = $3 million\nProfit = 8 - 3 = 5",
        "- Tolls: $8\n- Upkeep: $3\n- Tax: $1\n- Total: $12",
        "Tolls: $8\nUpkeep: $3\nTax: $1\nTotal: $12",
        "1. Tolls 8 9\n2. Upkeep 3 4",
        "Step 1\n8,000 + 400\n8,400 / 2\n4,200 - 50\nTotal 4,150",
        "In 2023 tolls rose to 800\nand in 2024 they were 900\nagainst upkeep of 300",
        "It closed at $25 | volume 8,000\nIt opened at $24 | volume 7,000",
        "Tolls were $8,150\nUpkeep was $2,019",
    ],
)
def test_prose_lists_and_worked_steps_are_no_tables(text):
    assert tables(text) == []


def test_the_scale_spares_what_is_not_an_amount():
    text = """(Dollars in millions, shares in thousands, except per share data)
| | 2024 |
| 5.25% Notes due 2031 | 700 |
| Gross margin | 310 |
| Current ratio | 1.8 |
| Number of employees | 950 |
| Lease term (in years) | 6.5 |
| Earnings per share: |
| Basic | 2.15 |
| Shares used in computing earnings per share: |
| Basic | 41,000 |
| Percentage of sales: |
| Upkeep | 12 |"""
    (table,) = tables(text)
    assert amounts(table.cells) == [700e6, 310e6, 1.8, 950, 6.5, 2.15, 41e6, 12]
    assert [cell.figure.unit for cell in table.cells] == ["", "", "", "", "years", "", "", "%"]
    assert when(table.cells) == [2024] * 8
    assert [text[start:end] for start, end in table.prose] == ["5.25% Notes due 2031"]


def test_a_columns_note_is_its_own_unless_it_is_centred_over_amounts():
    own = "| | Options | Exercise price | Value |\n| | | | (in thousands) |\n| Granted | 5,000 | $12 | $60 |"
    centred = "| | 2024 | 2023 | 2022 |\n| | | (in thousands) | |\n| Tolls | 9 | 8 | 7 |"
    assert amounts(row(own, "Granted")) == [5_000, 12, 60e3]
    assert amounts(row(centred, "Tolls")) == [9e3, 8e3, 7e3]


def test_a_note_may_stand_below_but_does_not_reach_a_later_count():
    tolls = "| | 2024 |\n| Tolls | $90 |\n"
    assert amounts(row(f"{tolls}\nAmounts are in millions.", "Tolls")) == [90e6]
    assert not row(f"It serves millions of drivers.\n{tolls}", "Tolls")[0].scale_stated
    assert amounts(row(f"($ in millions)\n{tolls}\nOur sites:\n| | 2024 |\n| Booths | 14 |", "Booths")) == [
        14
    ]


@pytest.mark.parametrize(
    "headings",
    [
        "| Three Months Ended June 30, | Six Months Ended June 30, |\n"
        "| 2024 | 2023 | 2024 | 2023 |\n| Tolls | 1 | 2 | 3 | 4 |",
        "Three Months Ended Six Months Ended\nJune 30, June 30,\n2024 2023 2024 2023\nTolls 1 2 3 4",
        "Three Months Ended\nSix Months Ended\n"
        + "June 30,\n2024\nJune 30,\n2023\n" * 2
        + "Tolls\n1\n2\n3\n4",
    ],
)
def test_spanning_headings_give_the_span(headings):
    cells = row(headings, "Tolls")
    assert when(cells) == [2024, 2023, 2024, 2023]
    assert when(cells, "span") == ["quarter", "quarter", "6 months", "6 months"]
    assert when(cells, "month") == [6] * 4


def test_columns_of_changes_take_no_year_and_carry_their_percent_down():
    text = """| Year ended May 31, | Change |
| 2024 | 2023 |
| Tolls | $ | 90 | $ | 60 | $ | 30 | 50 | % |
| Upkeep | 22 | 20 | 2 | 10 |"""
    cells = row(text, "Upkeep")
    assert when(cells) == [2024, 2023, None, None]
    assert [cell.figure.unit for cell in cells] == ["", "", "", "%"]


def test_a_row_with_a_blank_left_out_has_no_column_and_no_period():
    text = "2024\n2023\nTolls\n90\n80\nStorm damage\n7\nFines\n—\n3\nUpkeep\n20\n10"
    (damage,) = row(text, "Storm damage")
    assert (damage.column, damage.heading, damage.period) == (None, "", frozenset())
    assert when(row(text, "Fines")) == [2023]


def test_position_places_a_value_beside_a_blank():
    text = (
        "           2024    2023\nTolls        90      80\nDamage                7\nUpkeep       20      10"
    )
    assert when(row(text, "Damage")) == [2023]


def test_sections_end_and_wrapped_labels_join():
    text = """2024 2023
Revenues:
Tolls 90 80
Total revenues 90 80
Profit before interest and
income taxes (2) $ 30 $ 20"""
    (table,) = tables(text)
    assert [(cell.section, cell.label) for cell in table.cells[::2]] == [
        ("Revenues:", "Tolls"),
        ("Revenues:", "Total revenues"),
        ("", "Profit before interest and income taxes"),
    ]


def test_tables_that_run_together_are_parted():
    text = "| ($ in millions) | 2024 | 2023 |\n| Tolls | 9 | 8 |\n| ($ in thousands) | 2022 | 2021 |\n| Fines | 5 | 4 |"
    first, second = tables(text)
    assert (amounts(first.cells), when(first.cells)) == ([9e6, 8e6], [2024, 2023])
    assert (amounts(second.cells), when(second.cells)) == ([5e3, 4e3], [2022, 2021])


def test_dates_down_the_side_give_the_period():
    assert when(row("Year,Tolls ($m),Margin (%)\n2023,80,11.5\n2024,90,12.5", "2024")) == [2024, 2024]
    text = (
        "| | Reserve |\n| Balance at May 31, 2023 | 40 |\n| Additions | 5 |\n| Balance at May 31, 2024 | 45 |"
    )
    assert when(tables(text)[0].cells) == [2023, 2024, 2024]


def test_spanish_numbers_and_notes():
    text = """Resultados del puente (en millones de euros)
                      2024      2023   Var. %
Peajes             8.150,5     7.020     16,1
Beneficio por acción  1,25      0,98     27,6"""
    (table,) = tables(text)
    assert table.currency == "EUR"
    assert amounts(table.cells) == [8_150.5e6, 7_020e6, 16.1, 1.25, 0.98, 27.6]


FRAGMENTS = [
    *[
        "|",
        "| ",
        "\n",
        "\n",
        "\r\n",
        "\t",
        " ",
        "   ",
        ",",
        ";",
        '"',
        "$",
        "(",
        ")",
        "%",
        "—",
        "-",
        "---",
        ":",
        "*",
    ],
    *[
        "2024",
        "2023",
        "1,250",
        "3.5",
        "7",
        "(1)",
        "٣",
        "²",
        "İ",
        "\u200b",
        "1.2.3",
        "5x",
        "June 30,",
        "Change",
    ],
    *[
        "Total",
        "Tolls",
        "and",
        "(in millions)",
        "Year ended",
        "per share",
        "Balance at",
        "\nTolls 1 2",
        "\n| a | 1 |",
    ],
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS), min_size=10, max_size=80).map("".join))
def test_any_text_gives_tables_in_order_with_their_cells_inside(text):
    found = tables(text)
    assert all(one.end <= other.start for one, other in pairwise(found))
    for table in found:
        spans = [(cell.figure.start, cell.figure.end) for cell in table.cells] + table.prose
        assert all(0 <= table.start <= start < end <= table.end <= len(text) for start, end in spans)


def test_a_stray_long_row_does_not_unsettle_the_others():
    text = "2024 2023\nTolls 90 80\nDue after 5 years 30 20\nRoute 66 12 11\nUpkeep 20 10"
    assert when(row(text, "Tolls")) == when(row(text, "Due after 5 years")) == [2024, 2023]
    assert when(row(text, "Route")) == [None] * 3


def test_a_footnote_mark_is_told_from_a_loss_of_one():
    text = "2024 2023\nTolls (1) 90 80\nFines\n(2) 7 6\nUpkeep (1) 10"
    assert amounts(tables(text)[0].cells) == [90, 80, 7, 6, -1, 10]


def test_a_number_that_names_something_stays_in_the_label():
    text = "2024 2023\nSenior notes 65 60\nLevel 2 30 20"
    assert amounts(row(text, "Senior notes") + row(text, "Level 2")) == [65, 60, 30, 20]
