"""A research note reads well as Markdown, as SVG and in a terminal, and other people's words stay words in each."""

import re
from datetime import date, timedelta
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from citedesk.cli.output import console
from citedesk.cli.page_one import show_page_one
from citedesk.present.note.charts import svg
from citedesk.present.note.markdown import note_markdown
from citedesk.present.note.workings import Working
from citedesk.records.note import (
    BarChart,
    Bars,
    Level,
    LineChart,
    Mark,
    Paragraph,
    ResearchNote,
    Section,
    Series,
    TextSpan,
)
from tests.present.notes import FIRST_DAY, HOSTILE, calculation, sample_note

NOTE = sample_note()


def as_html(note):
    return MarkdownIt("commonmark").enable("table").render(note_markdown(note))


def with_paragraph(*spans):
    return NOTE.model_copy(update={"sections": [Section(id="a", title="A", blocks=[Paragraph(text=spans)])]})


def shapes(block, note, tag, **options):
    return ElementTree.fromstring(svg(block, note, **options)).findall(f".//{{*}}{tag}")


def test_markdown_tells_the_kinds_of_number_apart_and_traces_them():
    text = re.sub(" +", " ", note_markdown(NOTE))
    assert "Revenue grew *10.0%* to $110 billion. Acme [1]. At 5.0%† it reaches *$116 billion*" in text
    assert "| Revenue growth | 10.00% | $110 billion / $100 billion − 1 |" in text
    assert "- the manager: Assumed growth 5.00%" in text
    assert "| Revenue | $110 billion | 2025-01-01 – 2025-03-31 | statements.csv |" in text
    assert "1. [Acme](https://news.test/a) (Acme, 1 May 2025)" in text
    assert "2. 10-Q · Item 2 (acme-10q.htm, 1 May 2025)" in text
    assert '<td style="text-align:right"><strong>110.0</strong></td>' in as_html(NOTE)


def test_markdown_does_not_depend_on_the_order_in_which_a_note_was_stored():
    stored = NOTE.model_dump(mode="json")
    for name in ("figures", "sources"):
        stored[name] = dict(reversed(stored[name].items()))
    assert note_markdown(ResearchNote.model_validate(stored)) == note_markdown(NOTE)


@pytest.mark.parametrize(
    "words", [HOSTILE, "12. Twelve", "- one", "---", "# Title", "a\n\n# b", "~~~", "    code"]
)
def test_other_peoples_words_add_nothing_to_the_markdown_s_structure(words):
    def tags(note):
        return re.findall(r"<[^>]+>", as_html(note))

    assert tags(sample_note(words)) == tags(NOTE)


def test_words_after_a_citation_cannot_turn_it_into_a_link():
    for words in ("(//evil.test)", ": //evil.test"):
        page = as_html(with_paragraph(TextSpan(text="[1]", source="n1"), TextSpan(text=words, verbatim=True)))
        assert f"<p>[1]{words}</p>" in page


@pytest.mark.parametrize(
    ("formula", "value", "unit", "arithmetic"),
    [
        ("revenue * (1 + assumed / 100)", 115.5e9, "USD", "$110 billion × (1 + 5.00%)"),
        ("100 * loss / revenue", -1200 / 110, "%", "−$12 billion / $110 billion"),
        ("revenue - loss", 122e9, "USD", "$110 billion − (−$12 billion)"),
        ("close / assumed", 30, "USD", "$150.00 / 5.00"),
        ("close * 100", 15_000, "GBp", "$150.00 × 100"),
        ("max(closes)", 151, "USD", "max(Close, 2025-01-01 – 2025-04-30)"),
    ],
)
def test_a_calculation_reads_as_true_arithmetic(formula, value, unit, arithmetic):
    operands = [key for key in re.findall(r"[a-z]+", formula) if key != "max"]
    assert Working(calculation("x", "X", value, unit, formula, *operands), NOTE).with_values() == arithmetic


def test_the_labels_of_close_levels_keep_apart_and_inside_the_chart():
    levels = [
        Level(label=f"Level {name}", figure=key)
        for name, key in zip("abcd", ["high", "close"] * 2, strict=True)
    ]
    chart = LineChart(id="a", title="A", series=["closes"], levels=levels)
    labels = [text for text in shapes(chart, NOTE, "text", width=350) if text.text.startswith(("Level", "$"))]
    heights = sorted(float(text.get("y")) for text in labels)
    assert len(heights) == 8
    assert heights[0] >= 11
    assert all(lower - upper >= 12 for upper, lower in pairwise(heights))


def test_a_line_breaks_at_a_gap_and_a_lone_day_is_a_dot():
    days = [*(FIRST_DAY + timedelta(step) for step in range(30)), date(2025, 6, 1)]
    chart = LineChart(id="a", title="A", series=["s"])
    for kept, lines in ((days, 2), (days[:1], 1)):
        series = Series(label="S", unit="x", source="", values=dict.fromkeys(kept, 2.0))
        note = NOTE.model_copy(update={"series": {"s": series}})
        assert len(shapes(chart, note, "polyline")) == lines
        assert len(shapes(chart, note, "circle")) == 1


def test_marks_are_lettered_by_date_and_stand_clear_of_the_line_and_of_each_other():
    marks = [Mark(day=FIRST_DAY + timedelta(days), title="A day") for days in (119, 60, 118, 61)]
    chart = LineChart(id="a", title="A", series=["closes"], marks=marks)
    letters = [text for text in shapes(chart, NOTE, "text", width=350) if text.text in tuple("ABCD")]
    assert [text.text for text in letters] == list("ABCD")
    assert all(float(right.get("x")) - float(left.get("x")) >= 15 for left, right in pairwise(letters))
    (line,) = shapes(chart, NOTE, "polyline", width=350)
    highest = min(float(point.split(",")[1]) for point in line.get("points").split())
    assert all(float(text.get("y")) + 4 < highest for text in letters)


def test_bars_start_at_zero_and_are_labelled_in_the_note_s_language():
    chart = BarChart(
        id="a",
        title="A",
        categories=["1", "2", "3"],
        bars=[Bars(label="B", figures=["revenue", None, "loss"])],
    )
    gain, loss = (
        {name: float(bar.get(name)) for name in ("y", "height")} for bar in shapes(chart, NOTE, "rect")
    )
    assert gain["y"] + gain["height"] == pytest.approx(loss["y"], abs=0.2)
    assert gain["height"] / loss["height"] == pytest.approx(110 / 12, rel=0.02)
    spanish = {text.text for text in shapes(chart, sample_note(lang="es"), "text")}
    assert {"110,0", "−12,0", "USD, en miles de millones"} <= spanish


def test_long_categories_lay_the_bars_flat():
    names = ["Wearables, Home and Accessories", "Commercial Airplanes", "Semiconductors"] * 2
    chart = BarChart(
        id="a", title="A", categories=names, bars=[Bars(label="B", figures=["revenue", "before"] * 3)]
    )
    assert len({bar.get("x") for bar in shapes(chart, NOTE, "rect", width=350)}) == 1


def test_a_chart_needs_no_style_sheet_and_holds_only_shapes_and_text():
    note = sample_note(HOSTILE + "\x00\ufffe")
    for chart in (block for block in note.blocks() if isinstance(block, LineChart | BarChart)):
        drawn = shapes(chart, note, "*")
        assert {shape.tag.partition("}")[2] for shape in drawn} <= {
            "title",
            "text",
            "line",
            "polyline",
            "circle",
            "rect",
        }
        assert all(shape.get("fill") for shape in drawn[1:])


def test_the_terminal_shows_page_one_only_within_its_width(capsys):
    out = console()
    out.width = 80
    show_page_one(sample_note("[bold]Acme\x1b[2J"), "Awaiting review", out)
    shown = capsys.readouterr().out
    for words in (
        "ACME [bold]Acme[2J: Buy",
        "Awaiting review",
        "5.0%†",
        "[2] 10-Q · Item 2",
        "not investment advice",
    ):
        assert words in shown
    assert "Financials" not in shown
    assert max(map(len, shown.splitlines())) <= 80
