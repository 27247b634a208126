"""Page one stands alone, and the appendix holds the debate, the rule's scores and the gaps."""

import re

import pytest

from citedesk.evidence.gaps import gap
from citedesk.market.doubts import JUMP
from citedesk.present.note.badge import badge_of
from citedesk.present.note.compose import compose
from citedesk.present.note.margin_change import margin_change
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import plain
from citedesk.records.points import Point
from tests.present.conclusion.reading import (
    gaps_of,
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
        assert "about a week ahead" in page
        assert "The desk's call" not in page
        assert not re.search(r"verdict|seated|disagreement|bullish|bearish", page)
        assert len(page.split()) < 550
        assert section(analysis.note, "debate") is None
        assert "nothing checked" not in analysis.note.small_print


def test_a_model_s_call_stands_beside_the_rule_s(by_model):
    note, manager = by_model.note, by_model.notes[-1]
    table = section(note, "call").blocks[0]
    assert table.columns == ["The desk's call", "Close", "Market value", "Base-case value"]
    assert table.rows[0].cells[0][0].text.lower() == by_model.decision.action
    cross_check = section(note, "call").blocks[1]
    assert cross_check.style == "small"
    assert plain(cross_check.text).startswith(f"Quantitative cross-check: {by_model.rule.action.title()}.")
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
        ("scenarios", "scenario_summary", "The cases are mechanical"),
        ("conditions", "conditions", "Code chose these"),
        ("against", "missing", "no case against"),
    ],
)
def test_a_withdrawn_part_is_named_and_code_s_is_labelled(by_model, part, place, said):
    note = compose(with_manager(by_model, **{part: [], "withdrawn": [part], "headline": None}))
    assert "the checks" in words(note, place, "missing")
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
    compared = margin_change(NoteWriter(by_rule))
    facts |= {compared.now: margin, compared.before: 12}
    note = note_calling(with_evidence(with_facts(by_rule, return_20d=1, **facts), events=[]), "sell")
    assert plain(note.headline) == f"{headline} The rule says sell."


def test_a_sharp_fall_comes_first_and_puts_the_statements_in_doubt(by_rule):
    note = compose(with_facts(by_rule, return_20d=-36))
    assert "down 36.0% in 20 sessions" in plain(note.headline)
    first, second, _ = (plain(block.text) for block in section(note, "thesis").blocks)
    assert first.startswith("The price has fallen 36.0%")
    assert second.startswith("The latest statements predate the fall")
    assert note.scenarios == []
    assert "No value is given" in words(note, "call")
    assert "even the bear case may be too kind" in words(compose(with_facts(by_rule, return_20d=-18)))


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


def test_only_material_gaps_are_listed_and_they_have_no_raw_ids(by_rule):
    gaps = [
        gap("short_history", "technical", facts="sma_200"),
        gap("no_posts", "sentiment"),
        gap("role_failed", "bull_1", cause="timeout"),
        gap("implausible", "fundamental", facts="dividend_yield"),
    ]
    dropped, doubted = section(compose(by_rule.model_copy(update={"gaps": gaps})), "missing").blocks[-1].items
    assert plain(dropped).startswith("Bull, round 1: Dropped")
    assert plain(doubted).endswith("Left out: Dividend yield.")


def test_one_price_file_gives_a_price_signal_and_one_box_of_gaps(by_rule):
    facts = {key: fact for key, fact in by_rule.evidence.facts.items() if fact.topic == "technical"}
    facts.pop("market_return_20d")
    gaps = [gap("no_statements", "fundamental"), gap("no_market", "technical")]
    bare = with_evidence(
        by_rule, facts=facts, gaps=gaps, exhibits=[], events=[], passages=[], market=None, risk_changes=None
    )
    rule = by_rule.rule.model_copy(update={"basis": "own_history", "scores": {"technical": 1.0}, "seated": 1})
    note = note_calling(bare.model_copy(update={"rule": rule}), "buy")
    assert "Positive, against its own past" in words(note, "call")
    assert "rests on prices alone" in words(note, "call")
    assert "market" not in words(note).replace("no market", "")
    assert gaps_of(note) == [block for block in note.sections[-1].blocks if block.type == "gap"]
    commands = [block.command for block in gaps_of(note)]
    assert len(set(commands)) == len(commands) > 0
    assert all(one.blocks and one.blocks[-1].type != "heading" for one in note.sections)


def test_an_overruled_trade_takes_one_line_and_its_levels_are_gone(by_model):
    other = "sell" if by_model.decision.action != "sell" else "buy"
    level = by_model.evidence.facts["close"].model_copy(update={"id": "target"})
    claim = next(claim for turn in by_model.notes for point in turn.points for claim in point.claims)
    claim = claim.model_copy(update={"kind": "placeholder", "source": "target", "start": 0, "end": 8})
    point = Point(text="", draft="{target} is the aim.", cites=[], claims=[claim])

    def note_with_trader(stance):
        turns = [
            turn.model_copy(update={"points": [point], "stance": stance})
            if turn.role in ("trader", "risk_neutral")
            else turn
            for turn in by_model.notes
        ]
        decision = by_model.decision.model_copy(update={"plan": None})
        changes = {"notes": turns, "proposed": {"target": level}, "decision": decision}
        return compose(by_model.model_copy(update=changes))

    assert "target" in note_with_trader(by_model.decision.action).figures
    overruled = note_with_trader(other)
    assert "target" not in overruled.figures
    assert f"The trader proposed to {other}. The fund manager overruled that" in words(overruled, "debate")


def test_real_companies_read_as_what_they_are(real):
    pages = {ticker: words(analysis.note) for ticker, analysis in real.items()}
    assert "27.5x earnings without one-offs, or 30.5x as reported" in pages["AAPL"]
    assert "down 50.1% since 16 April 2025, after its results" in pages["UNH"]
    assert real["UNH"].note.scenarios == []
    assert "It fell 17.8% on 13 May 2025" in pages["UNH"]
    assert "whatever the cause" in pages["UNH"]
    assert "rose 81.1% in the quarter to 30 June 2025" in pages["BA"]
    assert "the company is losing money" in pages["BA"]
    assert "its equity is negative" in pages["BA"]
    assert "Price to earnings" not in pages["BA"]


def test_a_call_on_prices_alone_has_a_tentative_badge(by_rule):
    facts = {key: fact for key, fact in by_rule.evidence.facts.items() if fact.topic == "technical"}
    rule = by_rule.rule.model_copy(update={"scores": {"technical": 1.0}, "seated": 1})
    nothing = {name: [] for name in ("exhibits", "events", "passages", "news", "posts")}
    bare = with_evidence(by_rule, facts=facts, rule=rule, risk_changes=None, **nothing)
    note = note_calling(bare.model_copy(update={"rule": rule}), "buy")
    assert badge_of(note) == ("Buy, on prices alone", "tentative")
    assert badge_of(note_calling(by_rule, "buy")) == ("Buy", "buy")
