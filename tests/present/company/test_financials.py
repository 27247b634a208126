from datetime import date
from types import SimpleNamespace

import pytest

from citedesk.present.note.sections.filed_one_offs import filed_sentence
from citedesk.records.claims import Claim
from citedesk.records.points import Point
from citedesk.records.runs import Note
from citedesk.text.rounding import format_cell, format_rounded
from tests.present.company.reading import Written


def test_the_quarters_are_in_one_stated_scale(evidence_for):
    written = Written(evidence_for("GROW"))
    table = written.table("quarters_results")
    assert table.title == "Results by quarter (USD millions)"
    assert table.columns[1:] == [f"{m} {y}" for y in (2023, 2024) for m in ("Mar", "Jun", "Sep", "Dec")]
    last = {name: cells[-1] for name, cells in written.rows("quarters_results").items()}
    assert (last["Revenue"], last["Revenue growth"], last["Diluted EPS"]) == ("1,100", "10.0%", "$1.85")
    assert written.rows("quarters_cash")["Free cash flow"][-1] == "160"


def test_four_quarters_of_wider_margins_on_growing_sales_are_operating_leverage(evidence_for):
    prose = Written(evidence_for("GROW")).prose
    assert "revenue rose 10.0% on the year, to $1.10 billion" in prose
    assert "improved to 21.0% from 20.0%" in prose
    assert "operating leverage" in prose


def test_a_company_that_stands_still_is_given_no_trend(evidence_for):
    prose = Written(evidence_for("FLAT")).prose
    assert "revenue was flat on the year" in prose
    assert "held at 20.0%" in prose
    assert "operating leverage" not in prose
    assert "both ways" not in prose


def test_cash_payouts_and_debt_are_set_against_each_other(evidence_for):
    prose = Written(evidence_for("FLAT")).prose
    assert "free cash flow was $640 million, or 100% of net income" in prose
    assert "took 34.4% of free cash flow" in prose  # (120 + 100) / 640
    assert "net debt was $1.00 billion, or 1.0x EBITDA" in prose


def test_each_flag_is_a_warning_with_figures_from_the_ledger(evidence_for):
    taxed = Written(evidence_for("TAXED"))
    (warning,) = (block for block in taxed.of_type("paragraph") if block.style == "warning")
    shown = [span.text for span in warning.text if span.figure]
    assert shown == ["70.0%", "20.0%", "$100 million", "$540 million", "$640 million"]
    assert "was only 25.0% of a net income of $640 million" in Written(evidence_for("PAPER")).warnings()[0]
    assert "Dilution. The diluted share count rose 20.0%" in Written(evidence_for("LOSS")).warnings()[-1]
    assert not Written(evidence_for("FLAT")).warnings()


def test_a_bank_has_no_gross_margin_or_free_cash_flow(evidence_for):
    written = Written(evidence_for("BANK"))
    rows = {*written.rows("quarters_results"), *written.rows("quarters_cash")}
    assert "Deposits" in rows
    assert not rows & {"Gross margin", "Free cash flow", "Debt"}
    assert "It earned 21.3% on its equity" in written.prose
    assert written.rows("quarters_cash")["Return on equity"][-1] == "21.3%"  # 4 * 160 / 3000
    assert "Book value is $30.00 a share." in written.prose


def test_growth_from_a_tiny_base_is_not_a_number(evidence_for):
    written = Written(evidence_for("TINY"))
    assert written.rows("quarters_results")["Revenue growth"][-1] == "n.m."
    assert written.table("quarters_results").notes[-1].startswith("n.m.: not meaningful")


def test_a_missing_quarter_is_named_and_no_trend_runs_across_it(evidence_for):
    written = Written(evidence_for("HOLE"))
    table, (chart,) = written.table("quarters_results"), written.of_type("bar_chart")
    assert "The figures for the quarter to June 2024 are missing." in table.notes
    assert table.columns[-3] == chart.categories[-3] == "Jun 2024"
    assert written.rows("quarters_results")["Revenue"][-4:] == ["1,000", "–", "1,000", "1,000"]
    assert [bars.figures[-3] for bars in chart.bars] == [None, None]
    assert "four quarters" not in written.prose


def test_annual_statements_are_spoken_of_as_years(evidence_for):
    written = Written(evidence_for("YEARLY"))
    assert "From fiscal 2022 to 2024, revenue grew 10.0% a year." in written.prose
    assert "quarter" not in written.prose
    assert written.rows("years_results")["Net margin"] == ["10.0%", "10.9%", "11.9%"]


def test_code_leaves_to_the_analyst_what_the_analyst_says(evidence_for):
    draft = "Sales grew {revenue_growth}."
    claim = Claim.model_construct(
        kind="placeholder", start=11, end=27, source="revenue_growth", calculation=None, unsigned=False
    )
    point = Point.model_construct(draft=draft, claims=[claim], cites=[])
    analyst = Note.model_construct(role="fundamental", points=[point])
    prose = Written(evidence_for("GROW"), notes=[analyst]).prose
    assert "Sales grew 10.0%." in prose
    assert "revenue rose" not in prose
    assert "operating leverage" in prose


def test_a_figure_names_its_period_and_its_derivation_in_spanish(evidence_for):
    figure = Written(evidence_for("FLAT"), "es").figures["gross_profit_q20241231"]
    assert figure.label == "Beneficio bruto, trimestre hasta el 31 de diciembre de 2024"
    assert figure.source == "statements.csv, obtenido como ingresos menos coste de ventas"


def test_small_figures_are_rounded_alike_in_prose_and_tables():
    assert format_rounded(-0.77, "%") == format_cell(-0.77, "%") == "−0.8%"
    assert format_cell(-0.04, "USD") == "−$0.04"
    assert (format_cell(22_749e6, "USD", scale=1e6), format_cell(95.36e9, "USD", scale=1e9)) == (
        "22,749",
        "95.4",
    )


def test_a_multiple_is_printed_as_it_was_set_in_prose_and_tables():
    for value, shown in ((1.85, "1.85x"), (0.6512, "0.65x"), (2.2341, "2.2x"), (27.84, "27.8x")):
        assert format_rounded(value, "x") == format_cell(value, "x") == shown


def test_turning_points_come_first(evidence_for):
    prose = Written(evidence_for("TURN")).prose
    assert prose.startswith(
        "The net loss widened to $30.0 million, from $10.0 million in the quarter before."
    )
    assert "Operating cash flow turned positive in the latest quarter, at $220 million" in prose
    assert "net cash of $400 million, counting $1.40 billion of long-term investments" in prose


def test_cash_alone_does_not_pass_for_cash_and_investments(evidence_for):
    assert Written(evidence_for("TURN")).rows("quarters_cash")["Cash"][2:5] == ["500", "–", "500"]


def test_one_years_jump_does_not_make_the_record(evidence_for):
    prose = Written(evidence_for("JUMP")).prose
    assert "From fiscal 2021 to 2024, revenue grew 2.0% a year." in prose
    assert "EPS has been flat for three years: $1.02 in fiscal 2022 and $1.04 in 2024." in prose


@pytest.mark.parametrize(("filed", "is_quoted"), [("$98 million", True), ("$40 million", False)])
def test_the_filed_amount_of_a_one_off_replaces_the_estimate(evidence_for, filed, is_quoted):
    evidence = evidence_for("TAXED")
    text = f"Sales rose by $100 million. We recorded a one-time tax charge of {filed} in Ireland."
    writer = SimpleNamespace(
        evidence=SimpleNamespace(passages=[SimpleNamespace(id="d1", text=text, known_at=evidence.cutoff)])
    )
    found = filed_sentence(writer, evidence.facts["one_off_1_effect"].value, date(2024, 9, 30))
    assert found == (("d1", text.partition(". ")[2]) if is_quoted else None)
