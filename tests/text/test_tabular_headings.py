"""These tests cover the period, scale and unit that a cell takes from the headings and rows around it."""

import pytest

from citedesk.text.language import dialect_of
from citedesk.text.tabular import find_tables


def row(text, label):
    return [
        cell for table in find_tables(text, dialect_of(text)) for cell in table.cells if cell.label == label
    ]


def amounts(cells):
    return pytest.approx([cell.figure.value * (cell.figure.sign or 1) for cell in cells])


def units(cells):
    return [cell.figure.unit for cell in cells]


def when(cells, dimension="year"):
    return [sorted(value for name, value in cell.period if name == dimension) for cell in cells]


@pytest.mark.parametrize("rule", ["", "|---|---|---|\n"])
@pytest.mark.parametrize(
    "headings",
    [
        ["| | 2024 | 2023 |", "| | £m | £m |"],
        ["| | 2024 €m | 2023 €m |"],
        ["| | Group | |", "| | 2024 | 2023 |", "| | $m | $m |"],
        ["| | 2024 | 2023 |", "| (in millions) | $ | $ |"],
        ["| (in millions) | 2024 | 2023 |", "| | Receipts | Receipts |"],
    ],
)
def test_a_unit_beside_or_below_a_year_leaves_it_a_year(headings, rule):
    first, *others = (f"{line}\n" for line in headings)
    cells = row("".join([first, rule, *others, "| Fares | 41.5 | 38.0 |"]), "Fares")
    assert when(cells) == [[2024], [2023]]
    assert amounts(cells) == [41.5e6, 38e6]


@pytest.mark.parametrize("below", ["", "| | Number | Price | Number | Price |\n", "| | $ | % | $ | % |\n"])
def test_a_year_spans_the_blank_cells_after_it(below):
    cells = row(f"| | 2024 | | 2023 | |\n{below}| Fares | 400 | 12 | 300 | 11 |", "Fares")
    assert when(cells) == [[2024], [2024], [2023], [2023]]


@pytest.mark.parametrize(
    "note",
    [
        "| | (in millions) | | |",
        "| | | (in millions) | |",
        "| | | | (Dollars in millions) |",
    ],
)
def test_a_note_alone_in_its_row_spans_the_amounts(note):
    text = f"| | Fares | Price per share | Freight |\n{note}\n| North | 40 | 2.50 | 9 |"
    assert amounts(row(text, "North")) == [40e6, 2.5, 9e6]


def test_a_title_with_a_note_spans_and_a_note_under_shares_does_not():
    title = "| | | Due by period (in millions) | |\n| | Total | Soon | Later |\n| Leases | 9 | 4 | 5 |"
    shares = "| | Shares | Value |\n| | (in thousands) | |\n| Granted | 9 | 400 |"
    assert amounts(row(title, "Leases")) == [9e6, 4e6, 5e6]
    assert amounts(row(shares, "Granted")) == [9e3, 400]


@pytest.mark.parametrize("label", ["Fares (b)", "Spills per $ million of fares"])
def test_a_footnote_mark_or_a_divisor_is_no_scale(label):
    for text in (f"| | 2024 |\n| {label} | 7 |", f"| | {label} |\n| North | 7 |"):
        (table,) = find_tables(text, dialect_of(text))
        assert amounts(table.cells) == [7]


@pytest.mark.parametrize(
    "label", ["At start of the period", "Unvested at beginning of year", "Opening balance", "At 1 January"]
)
def test_an_opening_balance_is_also_of_the_year_before(label):
    text = f"| | 2024 | 2023 |\n| {label} | 50 | 45 |\n| Added | 4 | 5 |\n| At end of year | 54 | 50 |"
    assert when(row(text, label)) == [[2023, 2024], [2022, 2023]]
    assert when(row(text, "Added")) == when(row(text, "At end of year")) == [[2024], [2023]]


@pytest.mark.parametrize(
    ("heading", "years", "months"),
    [
        ("Year ended June 30, 2024", [2023, 2024], [7]),
        ("Three months ended June 30, 2024", [2024], [4]),
        ("Three months ended March 31, 2024", [2023, 2024], [1]),
        ("2024-19-31", [2023, 2024], []),
        ("52 weeks ended February 3, 2024", [2023, 2024], []),
    ],
)
def test_an_opening_balance_never_has_the_closing_date(heading, years, months):
    down = row(f"| | {heading} |\n| Cash, beginning of period | 50 |", "Cash, beginning of period")
    across = row(f"| | Beginning balance | Added |\n| {heading} | | |\n| Cash | 50 | 4 |", "Cash")[:1]
    assert when(down) == when(across) == [years]
    assert when(down, "month") == when(across, "month") == [months]


def test_movements_up_to_new_years_day_are_of_the_year_before():
    text = (
        "| | Units |\n| Balance at January 1, 2023 | 5 |\n| Granted | 2 |\n| Balance at January 1, 2024 | 7 |"
    )
    assert when(row(text, "Granted")) == [[2023]]


def test_dates_that_are_not_the_rows_time_are_left_out():
    text = """| | 2024 | 2023 |
| Tax at 25% (2022: 19%) | 9 | 8 |
| Maturity date | June 2031 | May 2029 |
| Notional | 70 | 60 |"""
    assert when(row(text, "Tax at 25% (2022: 19%)")) == when(row(text, "Notional")) == [[2024], [2023]]
    assert amounts(row("| (in thousands) | Year of expiry | Amount |\n| State | 2039 | 57 |", "State")) == [
        57e3
    ]


def test_a_dated_section_reaches_past_the_section_below_it():
    text = "| | Cost | Net |\n| May 31, 2024 | | |\n| Vessels | | |\n| Ferries | 9 | 7 |"
    assert when(row(text, "Ferries")) == [[2024], [2024]]


@pytest.mark.parametrize(
    "label",
    ["Net debt to EBITDA", "Net debt/adjusted EBITDA", "Quick ratio", "Interest cover", "Cover (times)"],
)
def test_a_ratio_takes_neither_scale_nor_currency(label):
    cells = row(f"| | 2024 | 2023 |\n| | £m | £m |\n| Debt | 80.5 | 70.1 |\n| {label} | 1.4 | 2 |", label)
    assert amounts(cells) == [1.4, 2]
    assert "GBP" not in units(cells)
    assert all(cell.scale_stated for cell in cells)


@pytest.mark.parametrize(
    "label", ["Conversion of debt to equity", "Adjustments to EBITDA", "Insurance cover"]
)
def test_an_amount_that_sounds_like_a_ratio_keeps_its_scale(label):
    assert amounts(row(f"| | 2024 |\n| | £m |\n| {label} | 1.4 |", label)) == [1.4e6]


@pytest.mark.parametrize("first", ["North 1.5 % — % 1.5 %", "North 1.5 % 1.5 %"])
def test_a_first_row_of_percentages_carries_down_past_its_blanks(first):
    text = f"(in millions)\nYear ended May 31, 2024\n{first}\nSouth 2.5 (0.5) 2.0\nWest 3.5 (1.5) 2.0"
    assert units(row(text, "West")) == ["%"] * 3


def test_bare_rows_are_percentages_only_if_they_add_up_to_a_total_of_them():
    text = "| (in millions) | 2024 |\n| Fares | 90 |\n| Growth: |\n| Volume | 2.5 |\n| Price | (0.5) |\n| Total | {} |"
    assert units(row(text.format("2.0%"), "Volume")) == ["%"]
    assert units(row(text.format("31.0%"), "Volume")) == [""]


def test_dates_span_repeating_units_and_a_change_takes_the_rest():
    text = "(in millions)\n2024 2023 % Change\nNorth $ 60 75 % $ 50 70 % 20\nSouth 20 25 21 30 (5)"
    assert when(row(text, "South")) == [[2024], [2024], [2023], [2023], []]
    assert units(row(text, "South")) == ["", "%", "", "%", "%"]


def test_wrapped_dates_keep_their_columns_when_a_change_runs_on():
    text = """(in millions)
May 4,
2024
May 6,
2023 % Change
North $ 60 $ 50 20 18
South 22 20 10 9
West 33 30 8"""
    assert when(row(text, "South")) == [[2024], [2023], [], []]
    assert units(row(text, "South")) == ["", "", "%", "%"]
    assert row(text, "West")[-1].figure.scale == 1


def test_a_count_under_wrapped_headings_does_not_take_the_scale():
    text = """(Dollars in millions)
Ferries in
service
Fares
collected
Cost of
upkeep
North 14 $ 90 $ 30
South 9 70 20
Total 23 $ 160 $ 50"""
    assert amounts(row(text, "South")) == [9, 70e6, 20e6]


@pytest.mark.parametrize(
    "text",
    [
        "| | 2024 | 2023 |\r| Fares | 1,250- | 75 |\r| Fuel | 3 | 4 |",
        "2024 2023\rFares 1,250- 75\rFuel 3 4",
        "| | ２０２４ | ２０２３ |\n| Fares | （１，２５０） | ７５ |",
    ],
)
def test_lone_returns_trailing_minus_and_full_width_digits(text):
    cells = row(text, "Fares")
    assert amounts(cells) == [-1250, 75]
    assert when(cells) == [[2024], [2023]]


@pytest.mark.parametrize(
    "text",
    [
        "Line,2024,2023,Remarks\nFares,12.5,11.5,final\nFuel,3.5,4.5,draft",
        "Line,2024,2023,\nFares,12.5,11.5,\nFuel,3.5,4.5,",
        "Line ,FY2024 ,FY2023 \nFares,12.5,11.5\nFuel,3.5,4.5",
    ],
)
def test_untidy_commas_keep_their_headings(text):
    assert when(row(text, "Fares")) == [[2024], [2023]]


def test_the_last_of_a_list_of_numbers_is_no_column():
    text = "Line, 2024 £m, 2023 £m\nFares, 12.5, 11.5\nFuel, 3.5, 4.5\nTotal, 16.0, 16.0"
    assert find_tables(text, dialect_of(text)) == []
