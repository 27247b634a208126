import pytest

from citedesk.present.note.sections.business import description_in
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
    ],
)
def test_the_quotation_is_whole_sentences_without_headings_or_formalities(passage, quoted):
    assert description_in(passage) == quoted


def test_the_parts_that_drive_and_drag_are_named(evidence_for):
    written = Written(evidence_for("GROW"))
    assert "the largest part was Tools, with 59.1% of revenue" in written.prose
    assert (
        "Cloud added the most, growing 50.0% on the year. The largest drag was Tools, down 7.1%."
        in written.prose
    )
    assert "The most profit came from Cloud, at a margin of 40.0%." in written.prose
    assert written.rows("by_segment")["Cloud"] == ["450", "50.0%", "40.9%", "180", "40.0%"]


def test_regions_that_repeat_the_segments_are_left_out(evidence_for):
    evidence = evidence_for("GROW")
    assert "by_region" in [exhibit.id for exhibit in evidence.exhibits]
    assert Written(evidence).table("by_region") is None


def test_the_chart_sets_each_part_beside_the_year_before(evidence_for):
    written = Written(evidence_for("GROW"))
    before, now = written.of_type("bar_chart")[0].bars
    assert [written.figures[key].value for key in (*before.figures, *now.figures)] == [
        700e6,
        300e6,
        650e6,
        450e6,
    ]
    assert written.figures[before.figures[1]].label == "Cloud · Revenue, quarter to 31 December 2023"


def test_a_stock_without_statements_gets_one_gap_with_a_command(evidence_for):
    (section,) = Written(evidence_for("BARE")).sections
    (gap,) = section.blocks
    assert gap.command == "citedesk fetch BARE --kinds statements,filings"


def test_a_coin_is_not_told_to_import_statements(evidence_for):
    (gap,) = Written(evidence_for("BTC-USD")).blocks
    assert gap.command is None
    assert "has no statements" in gap.text
    assert "import" not in gap.text
