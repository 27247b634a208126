import re

import pytest

from citedesk.records.note import plain
from tests.evidence.accounts import DAY
from tests.present.company.conftest import COMPANIES
from tests.present.company.reading import Written

DATES = re.compile(r"\d\d? (de )?\w+ (de )?20\d\d|20\d\d")


def test_a_holder_who_gets_the_implied_growth_earns_the_required_return(evidence_for):
    written = Written(evidence_for("GROW"))
    exits, needed = (row.cells[1:] for row in written.table("implied_growth").rows)
    assert len(exits) == 3
    for cells in zip(exits, needed, strict=True):
        exit_multiple, growth = (written.figures[cell[0].figure] for cell in cells)
        assert exit_multiple.kind == "assumption"
        earnings = 4 * 1.848 * (1 + growth.value / 100) ** 5
        shares_held = 1.01**5  # a dividend of 1 on a close of 100 is reinvested
        assert shares_held * earnings * exit_multiple.value == pytest.approx(100 * 1.09**5)


def test_the_implied_growth_starts_from_earnings_without_the_one_off(evidence_for):
    written = Written(evidence_for("TAXED"))
    assert "18.5x twelve months' earnings as reported and 15.6x without the one-offs" in written.prose
    assert [cells[1] for cells in written.rows("implied_growth").values()] == [
        "15.0x",
        "8.8%",
    ]  # 1.09 / 1.01 * (15.625 / 15) ** (1 / 5)


def test_a_one_off_does_not_inflate_a_multiples_past(evidence_for):
    written = Written(evidence_for("TAXED"))
    assert written.rows("multiples")["P/E without one-offs"] == ["15.6x"] * 4
    assert any("without one-offs" in words for words in written.table("multiples").notes)


def test_a_long_past_gives_a_chart_that_ends_today_and_an_exit_multiple(evidence_for):
    written = Written(evidence_for("FLAT"))
    assert written.rows("multiples")["P/E"] == ["15.6x", "10.0x", "10.0x", "15.6x"]
    (drawn,) = written.of_type("line_chart")[0].series
    assert str(max(written.writer.ledger.series[drawn].values)) == DAY
    # 1.09 / 1.01 * (15.625 / 10) ** (1 / 5) is 1.180.
    assert "its own median of 10.0x, earnings per share must grow 18.0% a year" in written.prose


def test_the_record_gives_the_multiple_that_the_stock_must_end_on(evidence_for):
    prose = Written(evidence_for("YEARLY")).prose
    # 20 * (1.09 / 1.2) ** 5 is 12.4.
    assert (
        "20.0% a year, its pace from fiscal 2022 to 2024, is enough unless the P/E falls below 12.4x" in prose
    )
    assert "must grow 9.0%" not in prose


def test_net_income_that_is_more_than_eps_counts_is_pointed_out(evidence_for):
    assert (
        "minority or preferred holders: on reported EPS the P/E is 16.7x"
        in Written(evidence_for("MINOR")).prose
    )
    assert "reported EPS" not in Written(evidence_for("FLAT")).prose


def test_a_loss_maker_with_negative_equity_is_valued_on_sales_alone(evidence_for):
    written = Written(evidence_for("LOSS"))
    assert "There is no P/E, because it made a loss" in written.prose
    assert "P/S" in written.table("multiples").columns
    assert not {"P/E", "P/B"} & set(written.table("multiples").columns)


@pytest.mark.parametrize("ticker", ["HOLE", "LOSS"])
def test_no_growth_is_implied_without_a_record_or_a_multiple_to_end_on(evidence_for, ticker):
    assert Written(evidence_for(ticker)).table("implied_growth") is None


def test_named_peers_are_compared_on_a_few_measures(evidence_for):
    written = Written(evidence_for("GROW", ("FLAT", "PAPER")))
    assert "a discount of 13.4% to the peers' median of 15.6x" in written.prose  # 640 / 739.2
    assert list(written.rows("peers")) == ["GROW", "FLAT", "PAPER · Paper Mills", "Peers' median"]
    assert len(written.table("peers").columns) <= 8


def test_companies_that_are_only_of_a_like_size_are_no_peers(evidence_for):
    evidence = evidence_for("GROW", "by size")
    assert not [cell.id for exhibit in evidence.exhibits for cell in exhibit.cells() if "peer" in cell.id]
    written = Written(evidence)
    assert written.table("peers") is None
    assert "citedesk analyze GROW --peers TICKER,TICKER" in written.gaps().values()


def test_a_bank_with_no_industry_is_compared_with_banks_alone(evidence_for):
    evidence = evidence_for("BANK", "by size")
    assert evidence.exhibits[-1].basis == "lenders"
    assert list(Written(evidence).rows("peers")) == ["BANK", "RIVAL"]


@pytest.mark.parametrize("lang", ["en", "es"])
@pytest.mark.parametrize("ticker", [*COMPANIES, "YEARLY"])
def test_every_number_but_a_date_is_a_figure(evidence_for, ticker, lang):
    written = Written(evidence_for(ticker), lang)
    cells = [cell for table in written.of_type("table") for row in table.rows for cell in row.cells]
    for text in [*(block.text for block in written.of_type("paragraph")), *cells]:
        words = DATES.sub("", plain([span for span in text if not span.figure]))
        assert not re.search(r"\d", words), plain(text)
    assert all(section.blocks for section in written.sections)
