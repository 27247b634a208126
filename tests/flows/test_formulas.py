"""A model's formula reaches the report as a checked figure, and one with a number of its own is sent back."""

import pytest

from citedesk.checker import Checker, Item
from citedesk.checker.formulas import check_report
from citedesk.text.formatting import format_calculated
from tests.support.formula_facts import FACTS
from tests.support.markets import DAY
from tests.support.model_server import answer

GAP = "abs(return_20d - market_return_20d)"
TEXTS = {
    "en": f"The gap to the market was {{= {GAP}}}.",
    "es": f"La diferencia con el mercado fue de {{= {GAP}}}.",
}


def checked(text, facts):
    return check_report(text, facts, Checker(map(Item.of, facts.values())).check)


@pytest.mark.parametrize(
    ("command", "role", "lang"), [("analyze", "technical", "en"), ("brief", "writer", "es")]
)
def test_an_invented_literal_is_sent_back_and_a_sound_formula_is_published(
    workspace, server, command, role, lang
):
    drafts = iter(["It could reach {= close * 1.37}.", TEXTS[lang]])
    server.behave = lambda call: answer(call, next(drafts), ["close"]) if call.role == role else None
    result = getattr(workspace, command)("ACME", DAY, lang=lang, **server.options)

    facts = result.evidence.facts
    shown = format_calculated(abs(facts["return_20d"].value - facts["market_return_20d"].value), "pp", lang)
    assert result.outcome == "published"
    assert f'[*{shown}*](#calculation_1 "= {GAP}")' in result.report
    assert "1.37" not in result.report
    assert "1.37 is a typed number" in [call for call in server.calls if call.role == role][1].text
    assert workspace.runs.verify(result.run_id).problems == []
    assert workspace.runs.replay(result.run_id).identical
    again = [claim for claim in checked(result.report, facts).claims if claim.kind == "formula"]
    assert [claim.verdict for claim in again] == ["supported", "supported"]
    assert again[0].text == shown


def figure(shown, formula):
    return f'[*{shown}*](#calculation_1 "= {formula}")'


def working(arithmetic, formula):
    return f'- <a id="calculation_1"></a>{arithmetic} (`{formula}`)'


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (f"It fell {figure('20.0%', 'close / high_52w - 1')} from its high.", "supported"),
        (f"It fell {figure('12.0%', 'close / high_52w - 1')} from its high.", "contradicted"),
        (f"It rose {figure('20.0%', 'close / high_52w - 1')} from its high.", "contradicted"),
        (f"It is worth {figure('$274.00', 'close * 1.37')}.", "unsupported"),
        (working("$200.00 / $250.00 − 1 = *−20.0%*", "close / high_52w - 1"), "supported"),
        (working("$240.00 / $300.00 − 1 = *−20.0%*", "close / high_52w - 1"), "contradicted"),
    ],
)
def test_a_reports_calculated_figure_is_worked_out_again(text, verdict):
    (claim,) = checked(text, FACTS).claims
    assert (claim.verdict, claim.text) == (verdict, text[claim.start : claim.end])


def test_a_figure_that_rests_on_a_proposed_level_is_left_unchecked():
    result = checked(f"The upside is {figure('15.0%', 'target / close - 1')}.", {"close": FACTS["close"]})
    assert result.claims == []
    assert "15.0% (target / close - 1)" in result.unchecked
