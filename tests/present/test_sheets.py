"""A note's tables reach a spreadsheet as unrounded numbers, live formulas and plain text."""

import csv
import io
import zipfile
from datetime import date

import pytest
from lxml import etree
from python_calamine import CalamineWorkbook

from citedesk.present.sheets.contents import Contents
from citedesk.present.sheets.formulas import Address, spreadsheet_formula
from citedesk.present.sheets.long_csv import long_csv
from citedesk.present.sheets.number_formats import number_format
from citedesk.present.sheets.workbook import workbook
from citedesk.records.note import Row, Table, TextSpan
from tests.present.notes import calculation, fact, sample_note

ADDRESSES = {
    "a": Address("A1", "USD"),
    "b": Address("B1", "USD"),
    "rate": Address("C1", "%"),
    "other": Address("D1", "%"),
    "closes": Address("Series!B5:B9", "USD"),
}


def contents(words="Acme", titles=("Results",)):
    note = sample_note(words)
    rows = [
        Row(
            cells=[[TextSpan(text=words)], [TextSpan(text="5.0%", figure="assumed")], [TextSpan(text=words)]]
        ),
        Row(
            cells=[
                [TextSpan(text="Next")],
                [TextSpan(text="116", figure="next")],
                [TextSpan(text="−12", figure="loss")],
            ]
        ),
    ]
    tables = [Table(id="t", title=title, columns=["", "Base", words], rows=rows) for title in titles]
    return Contents("ACME", words, date(2025, 5, 9), "en", tables, note.figures, note.series, "Not advice.")


def sheets_of(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


def formulas_of(content, sheet):
    root = etree.fromstring(zipfile.ZipFile(io.BytesIO(content)).read(f"xl/worksheets/sheet{sheet}.xml"))
    return {formula.getparent().get("r"): formula.text for formula in root.iter("{*}f")}


@pytest.mark.parametrize(
    ("formula", "unit", "expected"),
    [
        ("100 * (a / b - 1)", "%", "=A1/B1-1"),
        ("a * (1 + rate / 100)", "USD", "=A1*(1+C1)"),
        ("a * rate / 100", "USD", "=A1*C1"),
        ("100 / a", "%", "=1/A1"),
        ("rate - other", "pp", "=(C1-D1)*100"),
        ("rate - 2", "%", "=C1-2/100"),
        ("a / (100 - rate)", "x", "=A1/(1-C1)/100"),
        ("a - (b - a)", "USD", "=A1-(B1-A1)"),
        ("a / (b * a)", "", "=A1/(B1*A1)"),
        ("-a ** 2", "", "=-(A1^2)"),
        ("a ** b ** 2", "", "=A1^(B1^2)"),
        ("100 * ((a / b) ** (1 / 5) - 1)", "%", "=(A1/B1)^(1/5)-1"),
        ("mean(rate, other)", "%", "=AVERAGE(C1,D1)"),
        ("sqrt(rate)", "", "=SQRT(C1*100)"),
        ("a / max(closes)", "x", "=A1/MAX(Series!B5:B9)"),
        ("max(rate, 3)", "%", None),
        ("largest_fall(closes)", "%", None),
    ],
)
def test_a_formula_keeps_its_meaning_where_percentages_are_fractions(formula, unit, expected):
    assert spreadsheet_formula(calculation("c", "C", 0, unit, formula), ADDRESSES) == expected


def test_an_amount_is_shown_in_the_scale_of_the_notes_table():
    revenue = fact("revenue", "Revenue", 22_749e6)
    assert number_format(revenue, "en") == number_format(revenue, "en", "22.7") == '#,##0.00,,," bn"'
    assert number_format(revenue, "en", "22,749") == '#,##0.0,," m"'
    assert number_format(fact("cash", "Cash", 450_000), "en", "450") == '#,##0.0," k"'
    assert number_format(fact("close", "Close", 198.53), "en", "$198.53") == "#,##0.00"


def test_a_workbook_has_whole_values_units_and_every_figure():
    sheets = sheets_of(workbook(contents(), "Awaiting review"))
    assert list(sheets) == ["Contents", "Results", "Figures", "Series"]
    assert all(rows[2][0] == "Awaiting review" for rows in sheets.values())
    assert sheets["Results"][4:] == [["Acme", 0.05, "Acme", "%"], ["Next", 115.5e9, -12e9, "USD"]]
    figures = {row[0]: row for row in sheets["Figures"][4:]}
    assert figures.keys() == sample_note().figures.keys()
    assert figures["growth"][1:5] == ["Calculation", "Revenue growth", 0.1, "%"]
    assert figures["growth"][8] == "100 * (revenue / before - 1)"
    assert figures["revenue"][6] == "statements.csv"
    assert str(figures["revenue"][7]) == "2025-05-01 20:30:00"


def test_calculations_refer_to_the_one_cell_in_which_an_assumption_is_typed():
    content = workbook(contents(titles=["Summary", "Results"]), "")
    assert formulas_of(content, 3) == {"B6": "Figures!D5*(1+B5)"}
    assert formulas_of(content, 2) == {"B5": "Results!B5", "B6": "Results!B6", "C6": "Results!C6"}
    in_the_list = formulas_of(content, 4)
    assert in_the_list["D12"] == "MAX(Series!$B$5:$B$124)"
    assert "D13" not in in_the_list, "a model's formula has units that a spreadsheet lacks"


def test_any_titles_give_valid_and_different_sheet_names():
    titles = ["a/b: [c]?", "History", "Figures", "'", "Long " * 20, "Long " * 21, "x" * 40, "X" * 40]
    names = list(sheets_of(workbook(contents(titles=titles), "")))
    assert len({name.casefold() for name in names}) == len(titles) + 3
    assert "History" not in names


@pytest.mark.parametrize("words", ["=1+1", "+A1", "-2", "@SUM(A1)", "{=A1}", "https://a.test", "<r>x</r>"])
def test_text_stays_text_in_a_workbook(words):
    content = workbook(contents(words), words)
    assert sheets_of(content)["Results"][4][0] == words
    assert list(formulas_of(content, 2)) == ["B6"]


def test_a_workbook_is_dated_by_its_note_and_not_by_the_clock():
    properties = zipfile.ZipFile(io.BytesIO(workbook(contents(), ""))).read("docProps/core.xml").decode()
    assert properties.count("2025-05-09T00:00:00Z") == 2


def test_the_csv_has_a_line_for_each_cell_and_each_other_figure():
    content = long_csv(contents("=Peña"), "Awaiting review")
    assert content.startswith(b"\xef\xbb\xbf")
    lines = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert [(line["row"], line["column"], line["text"], line["value"]) for line in lines[:4]] == [
        ("'=Peña", "Base", "", "5"),
        ("'=Peña", "'=Peña", "'=Peña", ""),
        ("Next", "Base", "", "115500000000"),
        ("Next", "'=Peña", "", "-12000000000"),
    ]
    assert sorted(line["id"] for line in lines if line["id"]) == sorted(sample_note().figures)
    assert {line["status"] for line in lines} == {"Awaiting review"}
