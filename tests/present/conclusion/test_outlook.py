"""With no model, the scenarios and the things to watch come from the company's own past."""

import statistics

import pytest

from citedesk.evidence.conditions import condition_fault
from citedesk.evidence.gaps import gap
from citedesk.present.note.compose import compose
from citedesk.present.note.outlook import enter_outlook
from citedesk.present.note.past_scenarios import why_the_past_is_no_guide
from citedesk.present.note.writing import NoteWriter
from citedesk.records.exhibits import Flag
from citedesk.records.note import plain
from tests.present.conclusion.reading import (
    gaps_of,
    note_calling,
    section,
    with_evidence,
    with_facts,
    with_manager,
    words,
)


def cells(analysis, prefix):
    found = {cell.id: cell.value for one in analysis.evidence.exhibits for cell in one.cells()}
    return {key: found[key] for key in sorted(found) if key.startswith(prefix)}


def values(analysis, part):
    writer = NoteWriter(analysis)
    enter_outlook(writer)
    return [writer.value(f"{name}_{part}") for name in ("bear", "base", "bull")]


def test_the_cases_are_ordered_and_each_assumption_is_a_formula(sample_analyses):
    for analysis in sample_analyses:
        bear, base, bull = values(analysis, "value")
        assert 0 < bear < base < bull
        assert analysis.note.figures["bear_growth"].operands
        assert "mechanical" in words(analysis.note, "scenario_summary")


def test_growth_is_the_median_and_the_means_of_the_two_halves(by_rule):
    past = dict(zip(cells(by_rule, "revenue_growth_q"), [9, -4, 3, 1, 12, 0, 5, 6], strict=True))
    assert values(with_facts(by_rule, **past), "growth") == [0, 4, 8]


def test_runaway_growth_is_not_carried_forward(by_rule):
    past = dict(zip(cells(by_rule, "revenue_growth_q"), [-80, -60, 0, 20, 200, 250, 260, 300], strict=True))
    assert values(with_facts(by_rule, **past), "growth") == [-30, 30, 32]  # the cases stay apart


def test_the_multiple_goes_halfway_to_its_own_median(by_rule):
    own = {"pe_ratio": 20, "pe_ratio_low": 12, "pe_ratio_median": 16, "pe_ratio_high": 21}
    assert values(with_facts(by_rule, **own), "multiple") == [12, 18, 24]  # the high is too near today's


def test_a_multiple_outside_its_past_is_moved_by_a_fifth_instead(by_rule):
    own = {"pe_ratio": 12, "pe_ratio_low": 19, "pe_ratio_median": 29, "pe_ratio_high": 37}
    assert values(with_facts(by_rule, **own), "multiple") == [9.6, 12, 14.4]


def test_a_bear_case_earns_less_even_if_every_quarter_grew_alike(by_rule):
    steady = with_facts(by_rule, **dict.fromkeys(cells(by_rule, "revenue_growth_q"), 20))
    assert values(steady, "growth") == [18, 20, 22]
    assert values(steady, "net_income")[0] < 0.91 * by_rule.evidence.facts["net_income_ttm"].value


def test_three_periods_of_growth_give_no_values(by_rule):
    exhibits = [one.model_copy(deep=True) for one in by_rule.evidence.exhibits if one.id != "years"]
    for row in (row for one in exhibits for row in one.rows):
        if row.cells[-1] and row.cells[-1].id.startswith("revenue_growth_q"):
            row.cells[:-3] = [None] * len(row.cells[:-3])
    assert "too few past periods" in why_the_past_is_no_guide(
        NoteWriter(with_evidence(by_rule, exhibits=exhibits))
    )
    assert why_the_past_is_no_guide(NoteWriter(by_rule)) is None


@pytest.mark.parametrize("pence", [1, 100])
def test_the_printed_figures_multiply_out_to_the_printed_value(by_model, pence):
    cases = [
        one.model_copy(update={"multiple": round(one.multiple) + 0.85}) for one in by_model.note.scenarios
    ]
    close = pence * by_model.evidence.facts["close"].value
    note = compose(with_manager(with_facts(by_model, close=close), scenarios=cases))
    today, *rows = (
        [plain(cell) for cell in row.cells[1:4]] for row in section(note, "scenario_summary").blocks[0].rows
    )
    assert [multiple for _, multiple, _ in rows] == [f"{one.multiple:.2f}x" for one in cases]
    for row in (today, *rows):
        earnings, multiple, value = (float(cell.strip("$x").replace(",", "")) for cell in row)
        assert earnings * multiple == pytest.approx(value, rel=0.005, abs=0.7)
    assert note.figures["base_value"].operands == ["base_eps", "base_multiple"]
    growth = note.figures["base_net_income"].value / by_model.evidence.facts["net_income_ttm"].value
    assert note.figures["base_eps"].value == pytest.approx(growth * note.figures["today_eps"].value)


def test_the_bridge_gives_the_base_case_at_today_s_multiple(by_model):
    bear, base, bull = by_model.note.scenarios
    half = base.model_copy(update={"multiple": by_model.evidence.facts["pe_ratio"].value / 2})
    note = compose(with_manager(by_model, scenarios=[bear, half, bull]))
    unchanged = note.figures["base_value_at_todays_multiple"].value
    assert unchanged == pytest.approx(2 * note.figures["base_value"].value)
    assert "the lower multiple takes it to" in words(note, "scenario_summary")


def test_a_one_off_of_unknown_size_is_kept_out_of_the_margin_and_of_the_multiple(by_rule):
    *earlier, _ = cells(by_rule, "net_margin_q").values()
    facts = by_rule.evidence.facts
    flag = Flag(code="one_off", cause="margin", period=facts["revenue"].period, message="", facts=[])
    inflated = with_facts(by_rule, net_income_ttm=3 * facts["net_income_ttm"].value, pe_ratio_low=1e6)
    flagged = with_evidence(inflated, flags=[flag])
    assert values(flagged, "margin")[1] == pytest.approx(statistics.median(earlier), abs=0.05)
    assert values(flagged, "upside")[1] == pytest.approx(
        values(flagged, "growth")[1], abs=1
    )  # rounded inputs


def test_a_profit_that_is_all_one_offs_is_valued_on_sales(by_rule):
    outlook = enter_outlook(NoteWriter(with_facts(by_rule, net_income_ttm_usual=-5e6)))
    assert [scenario.margin for scenario in outlook.scenarios] == [None] * 3


def test_a_base_case_against_the_call_is_said_plainly(by_rule):
    agreeing, opposed = ("buy", "sell") if values(by_rule, "upside")[1] > 0 else ("sell", "buy")
    assert "does not bear out the call" in words(note_calling(by_rule, opposed))
    assert "does not bear out the call" not in words(note_calling(by_rule, agreeing))


@pytest.mark.parametrize(
    ("codes", "advised"), [(["no_statements"], True), (["no_statements", "not_a_company"], False)]
)
def test_only_a_company_is_told_to_import_statements(by_rule, codes, advised):
    facts = {key: fact for key, fact in by_rule.evidence.facts.items() if fact.topic != "fundamental"}
    gaps = [gap(code, "fundamental") for code in codes]
    note = compose(with_evidence(by_rule, facts=facts, exhibits=[], gaps=gaps))
    assert note.scenarios == []
    assert section(note, "scenarios") is None
    assert any("statements" in (block.command or "") for block in gaps_of(note)) is advised


@pytest.mark.parametrize("action", ["buy", "hold", "sell"])
def test_the_things_to_watch_are_still_to_come_and_count_against_the_call(by_rule, action):
    note = note_calling(by_rule, action)
    assert 1 <= len(note.conditions) <= 4
    assert [condition_fault(one, action, by_rule.evidence) for one in note.conditions] == [None] * len(
        note.conditions
    )
    assert {one.comparison for one in note.conditions} == {"buy": {"<"}, "hold": {"<", ">"}, "sell": {">"}}[
        action
    ]
    assert "not triggers of the rule" in words(note, "conditions")


def test_apple_s_tax_charge_is_left_out_of_every_case(real):
    bear, base, bull = values(real["AAPL"], "margin")
    assert base == pytest.approx(26.9, abs=0.05)  # it is 24.3% as reported
    assert 24 < bear < base < bull
    assert values(real["AAPL"], "multiple")[1] == 27.5
