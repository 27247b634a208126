"""The benchmark's builders of true and false cases. The checker itself is not run here."""

from collections import Counter

import pytest

from benchmarks.checker_natural.analyst import analyst_cases
from benchmarks.checker_natural.annual_reports import table_cases
from benchmarks.checker_natural.cases import DEVELOPMENT, SET_ASIDE, Case
from benchmarks.checker_natural.company_sentences import cases_from, table_and_prose
from benchmarks.checker_natural.edits import EDITS
from benchmarks.checker_natural.figures import figures_in
from benchmarks.checker_natural.invented_figures import with_invented_figures

TABLE = """(in thousands)
| | 2024 | 2023 |
|---|---|---|
| Kettle sales | $48,210 | $41,730 |
| Freight costs | (9,140) | (7,020) |"""
SENTENCE = "Kettle sales increased 15.5% to $48.2 million in 2024 from $41.7 million in 2023."


def cases_of(prose):
    return cases_from("made up", [(TABLE, prose)])


@pytest.mark.parametrize(
    ("sentence", "is_kept"),
    [
        (SENTENCE, True),
        ("Freight costs rose by $2.12 million in 2024.", True),
        ("Kettle sales were $48.9 million in 2024.", False),
        ("Kettle sales were $48.2 billion in 2024.", False),
        ("Kettle sales were $48.2 million in 2021.", False),
        ("Kettle sales were $48.2 million, from 310 shops.", False),
        ("Kettle sales were $48 million in 2024.", False),
        ("We paid a fine of $48.2 million in 2024.", False),
    ],
)
def test_a_sentence_is_true_only_if_its_table_has_every_figure_and_not_by_chance(sentence, is_kept):
    assert [case.text for case in cases_of(sentence) if case.is_true] == [sentence] * is_kept


def test_each_kind_of_edit_changes_what_it_names():
    edits = {case.kind: case.text for case in cases_of(SENTENCE) if not case.is_true}
    assert edits.keys() == EDITS.keys()
    assert edits["a reversed direction"] == SENTENCE.replace("increased", "decreased")
    assert edits["negation"] == SENTENCE.replace("increased", "did not increase")
    assert edits["swapped years"].endswith("$48.2 million in 2023 from $41.7 million in 2024.")
    assert edits["swapped figures"].endswith("$41.7 million in 2024 from $48.2 million in 2023.")
    assert edits["another row's figure"] in (SENTENCE.replace("48.2", "9.1"), SENTENCE.replace("41.7", "7.0"))
    assert edits["another year's figure"] in (
        SENTENCE.replace("48.2", "41.7"),
        SENTENCE.replace("41.7", "48.2"),
    )
    assert "billion" in edits["a scale word"]
    assert not cases_of(edits["a changed digit"])
    assert not cases_of(edits["percent against amount"])


def test_no_edit_is_made_that_might_be_true():
    kinds = {case.kind for case in cases_of("Kettle sales were over $48.2 million in the year.")}
    assert kinds == {"", "percent against amount"}


def test_a_source_has_its_caption_and_never_the_sentence():
    paragraphs = ["Kettles", f"Sales were as follows (in thousands): {SENTENCE}"]
    report = {
        "table": {"table": [["", "2024", "2023"], ["Kettle sales", "48,210", "41,730"]]},
        "paragraphs": [{"text": text} for text in paragraphs],
    }
    source, prose = table_and_prose(report)
    assert source.startswith("Kettles\n\nSales were as follows (in thousands):\n\n|")
    assert SENTENCE in prose
    (case,) = table_cases([("table", None, TABLE), ("text", None, f"Shops were busy. {SENTENCE}")])
    assert (case.text, case.source.strip()) == (SENTENCE, f"{TABLE}\n\nShops were busy.")


def test_an_invention_is_seeded_and_is_no_rounding_of_the_figure():
    case = Case("made up", "The KT-20B line sold $4,677 million in 2024, in over 12.5% of shops.", True)
    inventions = with_invented_figures(case, 300)
    assert inventions == with_invented_figures(case, 300)
    assert len({invention.text for invention in inventions}) == 300
    for invention in inventions:
        sales = figures_in(invention.text)[0]
        assert invention.text == case.text.replace("4,677", sales.number)
        assert 4677 / 3 <= sales.value <= 4677 * 3
        assert sales.value not in (4677, 4680, 4700, 5000)


def test_the_analyst_halves_are_balanced_and_share_no_stock():
    halves = [analyst_cases(half) for half in (DEVELOPMENT, SET_ASIDE)]
    assert {case.ticker for case in halves[0]}.isdisjoint(case.ticker for case in halves[1])
    for cases in halves:
        assert list(Counter((case.ticker, case.is_true) for case in cases).values()) == [20] * 8
