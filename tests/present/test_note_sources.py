"""A note names its sources for a reader, and shows the sentence of each that bears it out."""

from datetime import UTC, date, datetime

import pytest

from citedesk.evidence.events import MAY_BE_OLD_NEWS
from citedesk.present.note.closing_lists import listed_figures
from citedesk.present.note.excerpts import Excerpts
from citedesk.present.note.filings import Filings
from citedesk.records.note import Paragraph, Section, TextSpan
from tests.present.notes import sample_note

PASSAGE = (
    "Share-based expense was $51 million.\n"
    "Other items include a charge of $445 million for a settlement. Deliveries of anvils rose in Europe.\n"
    "| Backlog | 619 |"
)
CITATION = TextSpan(text="[2]", source="d1")
QUARTER = "companyfacts_CIK0000320193.json.gz, 10-Q 0000320193-25-000057"
END_OF_2_MAY = datetime(2025, 5, 3, 3, 59, tzinfo=UTC)


def excerpt_for(*spans, passage=PASSAGE):
    note = sample_note()
    source = note.sources["d1"].model_copy(update={"text": passage})
    section = Section(id="a", title="A", blocks=[Paragraph(text=spans)])
    return Excerpts(note.model_copy(update={"sections": [section], "sources": {"d1": source}})).of(source)


@pytest.mark.parametrize(
    ("words", "excerpt"),
    [
        ("Share-based expense fell. Anvil deliveries are rising ", "Deliveries of anvils rose in Europe."),
        ("Hubo un cargo de 445 millones ", "Other items include a charge of $445 million for a settlement."),
        ("The backlog is 619 ", "Backlog · 619"),
        ("The weather was fine ", ""),
    ],
)
def test_the_excerpt_is_the_sentence_that_shares_most_with_the_citing_one(words, excerpt):
    assert excerpt_for(TextSpan(text=words), CITATION, TextSpan(text=".")) == excerpt


def test_a_copied_figure_outweighs_shared_words_and_survives_the_cut():
    spans = [TextSpan(text="Anvil deliveries in Europe cost "), TextSpan(text="$445 million", source="d1")]
    assert "$445 million" in excerpt_for(*spans)
    long = excerpt_for(*spans, passage="The firm " + "spent and " * 60 + "paid $445 million in all.")
    assert long.startswith("…")
    assert long.endswith("$445 million in all.")


def test_a_filing_has_its_own_day_and_its_page_at_the_sec():
    filings = Filings([(QUARTER, END_OF_2_MAY)], "en")
    named = filings.named(f"prices.csv, {QUARTER}, less the quarters before")
    assert named.in_words("en").startswith("10-Q filed 2 May 2025, prices.csv, derived as")
    assert named.files == ["companyfacts_CIK0000320193.json.gz"]
    page = "https://www.sec.gov/Archives/edgar/data/320193/000032019325000057/0000320193-25-000057-index.htm"
    assert filings.address_of("10-Q", date(2025, 5, 2)) == named.filings[0].url == page
    assert filings.address_of("10-K", date(2025, 5, 2)) is None


def test_a_derived_figure_does_not_date_a_filing():
    source = "a.htm, 10-K, with b.htm, less the quarter after"
    assert Filings([(source, END_OF_2_MAY)], "en").named(source).filings[0].day is None


@pytest.mark.parametrize(
    ("source", "spanish"),
    [
        ("mean of 27 stocks", "la media equiponderada de 27 valores"),
        ("A.csv (adjusted)", "A.csv (ajustado)"),
        (
            "a.csv, with b.csv and c.csv, plus last year, less its same months",
            "a.csv, b.csv, c.csv, obtenido como",
        ),
    ],
)
def test_a_source_is_in_the_note_s_language(source, spanish):
    assert Filings([], "es").named(source).in_words("es").startswith(spanish)


def test_only_assumptions_and_a_model_s_formulas_are_listed_after_page_one():
    note = sample_note()
    later = [section.model_copy(update={"place": "body"}) for section in note.sections]
    listed = listed_figures(note.model_copy(update={"sections": later}))
    ids = {kind: [figure.id for figure in figures] for kind, figures in listed.items()}
    assert ids == {"assumption": ["assumed"], "calculation": ["growth", "slowing"], "fact": []}


def test_the_excerpt_is_for_the_quarter_unless_the_note_speaks_of_longer():
    passage = (
        "Profit rose in the six months. The rise came chiefly from anvil deliveries in Europe.\n"
        "Profit rose in the three months. The rise came from anvil deliveries."
    )
    claim = "came chiefly from anvil deliveries in Europe "
    of_a_quarter = excerpt_for(TextSpan(text=f"The gain {claim}"), CITATION, passage=passage)
    assert of_a_quarter == "The rise came from anvil deliveries."
    assert "Europe" in excerpt_for(TextSpan(text=f"The first half's gain {claim}"), CITATION, passage=passage)


def test_a_sentence_on_six_months_gives_way_to_its_twin_on_the_quarter():
    passage = (
        "Profit rose in the six months. The rise was driven by Anvil Systems (ANV), partly offset by legal costs.\n"
        "Profit rose in the three months. The rise was driven by ANV, partly offset by legal costs."
    )
    assert "by ANV," in excerpt_for(TextSpan(text="Anvil Systems led "), CITATION, passage=passage)


def test_code_s_remark_on_a_filing_is_not_quoted():
    assert excerpt_for(TextSpan(text="Results were announced "), CITATION, passage=MAY_BE_OLD_NEWS) == ""
