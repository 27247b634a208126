import re

import pytest

from citedesk.records.note import plain
from tests.present.company.conftest import COMPANIES
from tests.present.company.reading import Written

DATES = re.compile(r"\d\d? (de )?\w+ (de )?20\d\d|20\d\d")


def test_a_holder_who_gets_the_implied_growth_earns_the_required_return(evidence_for):
    written = Written(evidence_for("GROW"))
    returns, *rows = written.table("implied_growth").rows
    assert len(rows) >= 3
    for row in rows:
        (exit_multiple,) = (written.figures[span.figure].value for span in row.cells[0] if span.figure)
        for (required,), (cell,) in zip(returns.cells[1:], row.cells[1:], strict=True):
            assert written.figures[required.figure].kind == "assumption"
            earnings = 4 * 1.848 * (1 + written.figures[cell.figure].value / 100) ** 5
            shares_held = 1.01**5  # a dividend of 1 on a close of 100 is reinvested
            wanted = 100 * (1 + written.figures[required.figure].value / 100) ** 5
            assert shares_held * earnings * exit_multiple == pytest.approx(wanted)


def test_the_implied_growth_starts_from_earnings_without_the_one_off(evidence_for):
    written = Written(evidence_for("TAXED"))
    assert "18.5x twelve months' earnings as reported and 15.6x without the one-offs" in written.prose
    assert "Exit P/E of 15.6x, as today" in written.rows("implied_growth")


def test_a_long_past_gives_the_chart_and_the_central_exit_multiple(evidence_for):
    written = Written(evidence_for("FLAT"))
    assert written.rows("multiples")["P/E"] == ["15.6x", "10.0x", "10.0x", "15.6x"]
    assert written.of_type("line_chart")[0].series == ["pe_ratio_past"]
    # 1.09 / 1.01 * (15.625 / 10) ** (1 / 5) is 1.180.
    assert "end on a P/E of 10.0x, earnings per share must grow 18.0% a year" in written.prose
    assert "the price asks for more than that" in written.prose


def test_a_record_that_beats_the_implied_growth_is_said_to(evidence_for):
    prose = Written(evidence_for("YEARLY")).prose
    assert "must grow 9.0% a year. From fiscal 2022 to 2024, growth in EPS was 20.0% a year." in prose
    assert "the price asks for less than that" in prose


def test_a_loss_maker_with_negative_equity_is_valued_on_sales_alone(evidence_for):
    written = Written(evidence_for("LOSS"))
    assert "There is no P/E, because it made a loss" in written.prose
    assert "sales per share must grow" in written.prose
    assert not {"P/E", "P/B"} & set(written.table("multiples").columns)


def test_book_value_implies_no_growth_for_a_company_that_does_not_lend(evidence_for):
    written = Written(evidence_for("HOLE"))
    assert written.table("implied_growth") is None
    assert any("needs twelve months' earnings or sales" in gap for gap in written.gaps())


def test_named_peers_are_compared_on_a_few_measures(evidence_for):
    written = Written(evidence_for("GROW", ("FLAT", "PAPER")))
    assert "a discount of 13.4% to the peers' median of 15.6x" in written.prose  # 640 / 739.2
    assert list(written.rows("peers")) == ["GROW", "FLAT", "PAPER · Paper Mills", "Peers' median"]
    assert len(written.table("peers").columns) <= 8


def test_no_conclusion_is_drawn_from_companies_that_are_only_of_a_like_size(evidence_for):
    written = Written(evidence_for("GROW", "by size"))
    assert "peers" not in written.prose
    assert "Peers' median" not in [*written.rows("peers"), *written.table("multiples").columns]
    assert any("only the nearest in size" in gap for gap in written.gaps())


@pytest.mark.parametrize("lang", ["en", "es"])
@pytest.mark.parametrize("ticker", [*COMPANIES, "YEARLY"])
def test_every_number_but_a_date_is_a_figure(evidence_for, ticker, lang):
    written = Written(evidence_for(ticker), lang)
    cells = [cell for table in written.of_type("table") for row in table.rows for cell in row.cells]
    for text in [*(block.text for block in written.of_type("paragraph")), *cells]:
        words = DATES.sub("", plain([span for span in text if not span.figure]))
        assert not re.search(r"\d", words), plain(text)
    assert all(section.blocks for section in written.sections)
