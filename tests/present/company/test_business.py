import pytest

from citedesk.present.note.sections.business import description_in
from citedesk.present.note.sections.nesting import nested
from citedesk.records.exhibits import ExhibitCell, ExhibitRow
from tests.present.company.reading import Written


@pytest.mark.parametrize(
    ("passage", "quoted"),
    [
        (
            "PART I\nItem 1. Business\nAcme makes anvils for export. Its fiscal year ends in May each year.",
            "Acme makes anvils for export.",
        ),
        (
            "Acme was incorporated in Ohio in 1911. Since then it has grown a lot. We sell anvils to coyotes.",
            "We sell anvils to coyotes.",
        ),
        ("Overview\nWe have these three reportable segments:", ""),
        ("We seek to be the best-loved company on Earth. We are guided by four principles of our own.", ""),
    ],
)
def test_the_quotation_is_whole_sentences_without_headings_or_formalities(passage, quoted):
    assert description_in(passage) == quoted


def test_the_parts_that_drive_and_drag_are_named(evidence_for):
    written = Written(evidence_for("GROW"))
    assert "Tools brought 59.1% of revenue, and shrank 7.1%." in written.prose
    assert "Cloud added the most, growing 50.0% on the year." in written.prose
    assert "The most profit came from Cloud, at a margin of 40.0%." in written.prose
    assert written.rows("by_segment")["Cloud"] == ["450", "50.0%", "40.9%", "180", "40.0%"]


def test_regions_that_repeat_the_segments_are_left_out(evidence_for):
    evidence = evidence_for("GROW")
    assert "by_region" in [exhibit.id for exhibit in evidence.exhibits]
    assert Written(evidence).table("by_region") is None


def test_a_parts_year_before_is_named_in_the_workings(evidence_for):
    written = Written(evidence_for("GROW"))
    (growth,) = written.table("by_segment").rows[1].cells[2]
    before = written.figures[written.figures[growth.figure].operands[1]]
    assert (before.label, before.value) == ("Cloud · Revenue, quarter to 31 December 2023", 300e6)


@pytest.mark.parametrize(
    ("amounts", "shown"),
    [
        ({"GOODS": 70, "phones": 50, "care": 30, "pads": 20}, ["GOODS", "  phones", "  pads", "care"]),
        ({"GOODS": 55, "HELP": 45, "shops": 50, "ads": 32, "cloud": 18}, ["shops", "ads", "cloud"]),
        ({"DRUGS": 60, "TOOLS": 35, "one": 21, "two": 9}, ["DRUGS", "TOOLS"]),
    ],
)
def test_parts_stand_under_their_subtotal_or_one_level_is_shown(amounts, shown):
    rows = [
        ExhibitRow(
            label=name,
            cells=[ExhibitCell(id=name, value=value, unit="USD", origin=0)],
            subtotal=name.isupper(),
        )
        for name, value in amounts.items()
    ]
    assert ["  " * is_part + row.label for row, is_part in nested(rows, 100)] == shown


def test_a_stock_without_statements_gets_one_gap_with_a_command(evidence_for):
    (section,) = Written(evidence_for("BARE")).sections
    (gap,) = section.blocks
    assert gap.command == "citedesk fetch BARE --kinds statements,filings"


def test_a_coin_is_not_told_to_import_statements(evidence_for):
    (gap,) = Written(evidence_for("BTC-USD")).blocks
    assert gap.command is None
    assert "has no statements" in gap.text
    assert "import" not in gap.text
