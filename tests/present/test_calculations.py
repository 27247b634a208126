"""A calculated figure is rounded, looks unlike a fact, and opens its formula and operands."""

import re

import pytest

from citedesk.checker.formulas import FORMULA, calculate
from citedesk.present.prose import fill_in
from citedesk.present.report import html, markdown
from citedesk.records.claims import Claim
from citedesk.records.runs import Point
from citedesk.text.formatting import format_calculated, format_value
from tests.support.formula_facts import FACTS
from tests.support.markets import DAY


def claims_in(draft, facts, unsigned=False):
    found = [(match, calculate(match["formula"], facts)) for match in FORMULA.finditer(draft)]
    return [
        Claim(
            text=match[0],
            start=match.start(),
            end=match.end(),
            verdict="supported",
            reason="",
            source=calculation.operands[0],
            kind="formula",
            unsigned=unsigned,
            calculation=calculation,
        )
        for match, calculation in found
    ]


@pytest.mark.parametrize(
    ("value", "unit", "english", "spanish"),
    [
        (5.08, "%", "5.1%", "5,1 %"),
        (-0.042, "%", "−0.042%", "−0,042 %"),
        (0.999, "%", "1.0%", "1,0 %"),
        (1250.4, "%", "1,250%", "1.250 %"),
        (1e-12, "%", "0.0%", "0,0 %"),
        (0.714, "x", "0.71x", "0,71x"),
        (2.04, "pp", "2.0 percentage points", "2,0 puntos porcentuales"),
        (31.47, "USD", "$31.47", "31,47 USD"),
    ],
)
def test_a_result_is_rounded_as_a_person_would(value, unit, english, spanish):
    assert format_calculated(value, unit) == english
    assert format_calculated(value, unit, "es").replace("\xa0", " ") == spanish


def test_the_value_takes_the_formulas_place_and_words_can_carry_its_sign():
    draft = "It moved {= stop / close - 1}."
    assert fill_in(draft, claims_in(draft, FACTS), FACTS, "en") == "It moved −10.0%."
    assert fill_in(draft, claims_in(draft, FACTS, unsigned=True), FACTS, "en") == "It moved 10.0%."


def test_a_report_shows_the_working_and_lists_every_operand(workspace):
    result = workspace.analyze("ACME", DAY, depth="quick")
    assert "Calculations" not in result.report
    facts = result.evidence.facts
    draft = "It is {= close / high_52w - 1} from its high, or {= close/high_52w-1}."
    claims = claims_in(draft, facts)
    point = Point(text=fill_in(draft, claims, facts, "en"), draft=draft, cites=["close"], claims=claims)
    last = result.notes[-1].model_copy(update={"points": [point]})
    result = result.model_copy(update={"notes": [*result.notes[:-1], last]})
    text, page = markdown(result), html(result)

    close, high = (format_value(facts[key].value, "USD") for key in ("close", "high_52w"))
    shown = format_calculated(100 * (facts["close"].value / facts["high_52w"].value - 1), "%")
    figure = f'[*{shown}*](#calculation_1 "= close / high_52w - 1")'
    assert f"It is {figure} from its high, or {figure}.\n" in text
    assert f"{close} / {high} − 1 = *{shown}*" in text
    assert f'title="close / high_52w - 1 · {close} / {high} − 1 = {shown}"' in page
    assert 'class="cite calculated" href="#calculation_1"' in page
    for report, link in ((text, r"\]\(#(\w+)"), (page, r'href="#(\w+)"')):
        anchors = re.findall(r'id="(\w+)"', report)
        assert {"calculation_1", "close", "high_52w"} <= set(re.findall(link, report)) <= set(anchors)
        assert [anchor for anchor in anchors if "calculation" in anchor] == ["calculation_1"]
    assert "## Cálculos" in markdown(result.model_copy(update={"lang": "es"}))
