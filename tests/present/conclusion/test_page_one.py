"""Page one stands alone, and the appendix holds the debate, the rule's scores and the gaps."""

import re

import pytest

from citedesk.evidence.gaps import gap
from citedesk.market.doubts import JUMP
from citedesk.present.note.compose import compose
from citedesk.records.note import plain
from tests.present.conclusion.reading import (
    note_calling,
    section,
    with_evidence,
    with_facts,
    with_manager,
    words,
)


def test_with_rules_there_is_one_call_and_no_jargon_or_debate(sample_analyses):
    for analysis in sample_analyses:
        page = words(analysis.note)
        assert "the only call is the rule's" in page
        assert "short-horizon ranking" in page
        assert "The desk's call" not in page
        assert not re.search(r"verdict|seated|disagreement|bullish|bearish", page)
        assert len(page.split()) < 550
        assert section(analysis.note, "debate") is None
        assert "nothing checked" not in analysis.note.small_print


def test_a_model_s_call_stands_beside_the_rule_s(by_model):
    note, manager = by_model.note, by_model.notes[-1]
    table = section(note, "call").blocks[0]
    assert table.columns == ["The desk's call", "The plain rule", "Close", "Market value", "Base-case value"]
    calls = [cell[0].text.lower() for cell in table.rows[0].cells[:2]]
    assert calls == [by_model.decision.action, by_model.rule.action]
    assert len(section(note, "thesis").blocks) == len(manager.thesis)
    assert (note.scenarios, note.conditions) == (manager.scenarios, manager.conditions)
    assert note.figures["base_growth"].kind == note.figures["condition_1"].kind == "assumption"
    assert "mechanical" not in words(note)
    assert "What would change the call" in words(note)
    assert [level.figure for level in section(note, "price_chart").blocks[0].levels] == [
        "bear_value",
        "base_value",
        "bull_value",
    ]


@pytest.mark.parametrize(
    ("part", "place", "said"),
    [
        ("thesis", "thesis", "Code wrote this summary instead"),
        ("scenarios", "scenario_summary", "code's stand in for them"),
        ("conditions", "conditions", "Code chose these"),
        ("against", "against", "no case against"),
    ],
)
def test_a_withdrawn_part_is_named_and_code_s_is_labelled(by_model, part, place, said):
    note = compose(with_manager(by_model, **{part: [], "withdrawn": [part], "headline": None}))
    assert "gap" in [block.type for block in section(note, place).blocks]
    assert "the checks" in words(note, place)
    assert said in words(note, place)
    assert plain(note.headline).endswith(f"The desk says {by_model.decision.action}.")


@pytest.mark.parametrize(
    ("growth", "margin", "headline"),
    [
        (8, 14, "Sales are growing, and the margin is widening."),
        (8, 12.1, "Sales are growing at a steady margin."),
        (0.4, 9, "Sales are flat, and the margin is narrowing."),
        (-6, 14, "Sales are shrinking, but the margin is widening."),
    ],
)
def test_the_headline_follows_sales_and_the_margin(by_rule, growth, margin, headline):
    facts = {"revenue_growth": growth, "operating_margin": margin, "operating_margin_year_ago": 12}
    note = note_calling(with_evidence(with_facts(by_rule, return_20d=1, **facts), events=[]), "sell")
    assert plain(note.headline) == f"{headline} The rule says sell."


def test_a_sharp_fall_comes_first_and_puts_the_statements_in_doubt(by_rule):
    note = compose(with_facts(by_rule, return_20d=-36))
    assert "down 36.0% in 20 sessions" in plain(note.headline)
    first, second, _ = (plain(block.text) for block in section(note, "thesis").blocks)
    assert first.startswith("The price has fallen 36.0%")
    assert second.startswith("The latest statements predate the fall")
    assert "even the bear case may be too kind" in words(note)


def test_a_fall_that_may_be_a_split_is_a_warning_and_not_a_story(by_rule):
    doubt = gap(JUMP, "technical", day="2025-05-01")
    note = compose(with_evidence(with_facts(by_rule, return_20d=-50), gaps=[doubt]))
    assert section(note, "call").blocks[-1].style == "warning"
    assert "jumps on 1 May 2025 as if by a split" in words(note, "call")
    assert "50.0%" not in words(note)


def test_the_position_and_the_focus_show_only_if_there_are_any(by_rule):
    assert section(by_rule.note, "position") is None
    held = with_facts(by_rule, position_weight=4.2, position_gain=-11)
    note = compose(with_evidence(held, focus="tariffs {close} <b>"))
    assert "makes up 4.2% of your portfolio. The position has lost 11.0% on its cost" in words(
        note, "position"
    )
    assert "“tariffs {close} <b>”" in words(note, "call")


def test_the_debate_leaves_out_those_who_speak_in_the_body(by_model):
    turns = [
        block.text.partition(":")[0]
        for block in section(by_model.note, "debate").blocks
        if block.type == "heading"
    ]
    assert turns[-6:] == [
        "Bull, round 1",
        "Bear, round 1",
        "Bull, round 2",
        "Bear, round 2",
        "Facilitator",
        "Trader",
    ]
    assert turns[:-6] in ([], ["Sentiment analyst"])


def test_the_rule_s_average_is_worked_out_from_its_scores(sample_analyses):
    for analysis in sample_analyses:
        assert analysis.note.figures["rule_verdict"].value == pytest.approx(analysis.rule.verdict, abs=1e-5)
        assert "short-term reversal" in words(analysis.note, "rule")


def test_gaps_are_grouped_and_have_no_raw_ids(by_rule):
    gaps = [
        gap("short_history", "technical", facts="sma_200"),
        gap("role_failed", "bull_1", cause="timeout"),
        gap("adjusted_prices", "technical"),
    ]
    (table,) = section(compose(by_rule.model_copy(update={"gaps": gaps})), "missing").blocks
    rows = [[plain(cell) for cell in row.cells] for row in table.rows]
    assert [title for title, _ in rows] == ["Prices", "", "Bull, round 1"]
    assert rows[0][1] == "Too little price history for: 200-session average."


def test_real_companies_read_as_what_they_are(real):
    pages = {ticker: words(analysis.note) for ticker, analysis in real.items()}
    assert "27.8x earnings without one-offs, or 30.7x as reported" in pages["AAPL"]
    assert "down 35.7% in 20 sessions, amid a run of shocks" in pages["UNH"]
    assert "It fell 17.8% on 13 May 2025" in pages["UNH"]
    assert "whatever the cause" in pages["UNH"]
    assert "the company is losing money" in pages["BA"]
    assert "its equity is negative" in pages["BA"]
    assert "Price to earnings" not in pages["BA"]
