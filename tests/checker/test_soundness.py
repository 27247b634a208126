"""Invented figures fail, odd sources do no harm, and a checker gives the same verdicts however it is used."""

import json
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from citedesk.checker import Checker, Item
from citedesk.checker.memo import Memo
from tests.checker.cases import (
    STATEMENT,
    against,
    evidence,
    labelled,
    market,
    outcome,
)


def test_the_model_labelled_cases(data, empty):
    lines = (data.parent / "cases" / "claims.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    wrong = [c["id"] for c in cases if empty.check(c["text"], c["source"]).ok != (c["expect"] == "pass")]
    assert len(cases) == 75
    assert len(wrong) <= 4, wrong


def test_a_filing_in_html_is_read_as_a_table(empty):
    filing = (
        "<html><body><p>(In thousands)</p><table><tr><td></td><td colspan='2'><b>2023</b></td></tr>"
        "<tr><td><b>Licence fees</b></td><td>$</td><td><b>61,400</b></td></tr></table></body></html>"
    )
    (claim,) = empty.check("Licence fees were $61.4 million in 2023.", filing).claims
    assert claim.verdict == "supported"
    assert not empty.check("Licence fees were $61.4 billion in 2023.", filing).ok


def test_a_date_between_chinese_words_is_no_figure():
    claims = evidence(*market()).check("股价于2024-06-14报84.37美元。").claims
    assert [(claim.text, claim.verdict) for claim in claims] == [("84.37美元", "supported")]


def test_a_rules_threshold_is_no_claim():
    assert (
        outcome(evidence(*market(), allow_proposals=True), "An RSI over 70 means overbought.") == "no claim"
    )


@pytest.mark.parametrize(
    ("text", "invented"),
    [
        ("Buyers defend support level 73.15, while resistance level 139 looms.", ["73.15", "139"]),
        ("A PT 145 assumes EV/EBITDA 18.5.", ["145", "18.5"]),
        ("The sales figure 912.5 million pleased investors.", ["912.5 million"]),
        ("Backlog is three and a half billion.", ["three and a half billion"]),
        ("Orders grew sixfold.", ["sixfold"]),
        ("Only 5 of 11 brokers like it.", ["5", "11"]),
        ("Prices slipped two and a half percent.", ["two and a half percent"]),
    ],
)
def test_a_number_is_a_claim_however_it_is_dressed(text, invented):
    claims = evidence(*market()).check(text, ["close"]).claims
    assert [claim.text for claim in claims if claim.verdict != "supported"] == invented


def test_a_random_figure_in_a_true_sentence_seldom_passes():
    on_paper, at_the_desk = against(STATEMENT), evidence(*market())
    sentences = [
        (on_paper, "Hardware revenue was ${:,.0f} million in 2024.", 3150),
        (on_paper, "Sales were ${:.1f} billion.", 4.6),
        (on_paper, "Hardware revenue rose {:.0f}%.", 25),
        (on_paper, "The operating margin was {:.1f}% in 2024.", 15),
        (on_paper, "Operating income was $693 million, up {:.0f}% from $546 million.", 27),
        (at_the_desk, "The stock closed at ${:.0f}.", 84),
        (at_the_desk, "The stock is {:.1f}% below its 50-day average.", 6.4),
        (at_the_desk, "The RSI is {:.0f}.", 28),
    ]
    dice, passed = random.Random(7), []
    for checker, form, value in sentences:
        assert outcome(checker, form.format(value)) == "supported"
        texts = [form.format(value * dice.uniform(0.3, 3)) for _ in range(60)]
        passed += [checker.check(text).ok for text in texts if text != form.format(value)]
    assert sum(passed) < 0.02 * len(passed)


def test_a_placeholder_in_a_table_is_held_to_its_row():
    checker, heading = evidence(*market()), "| Measure | Value |\n|---|---|\n"
    result = checker.check(
        f"{heading}| Close | {{close}} |\n| Gap to the average | {{= close / sma_50 - 1}} |"
    )
    assert [(claim.kind, claim.verdict) for claim in result.claims] == [
        ("placeholder", "supported"),
        ("formula", "supported"),
    ]
    assert [claim.text for claim in result.claims] == ["{close}", "{= close / sma_50 - 1}"]
    assert outcome(checker, f"{heading}| Revenue | {{close}} |").startswith("unsupported: wrong subject")
    assert "alone in a cell" in outcome(
        checker, "| Measure | Value at {close} |\n|---|---|\n| Close | 84.37 |"
    )


@pytest.mark.parametrize("value", [0, -3e6, 1e300])
@pytest.mark.parametrize("period", ["0001-01-01/0001-01-03", "2024-06-30/2024-01-01", "9999-12-31"])
def test_an_odd_fact_supports_no_invention(value, period):
    checker = evidence(
        labelled("odd", "Revenue", value, period),
        labelled("usual", "Revenue", 0, "2023-01-01/2023-12-31"),
        Item("n1"),
    )
    assert not checker.check("Revenue rose 15% to $7 million.").ok


def test_the_sources_order_does_not_depend_on_earlier_checks():
    items = [Item(key, "Orders rose 8.4%.", aliases=(alias,)) for key, alias in (("n1", "z"), ("n2", "a"))]
    used = Checker(items)
    used.check("Orders rose 8.4%.", ["z", "a"])
    assert used.check("Orders rose 8.4%.", ["n1", "n2"]) == Checker(items).check(
        "Orders rose 8.4%.", ["n1", "n2"]
    )


def test_threads_may_share_items_that_are_not_read_yet():
    source = " ".join(f"The Leeds foundry cast {400 + n} marine rotors in {1990 + n}." for n in range(30))
    text = "The Leeds foundry cast 407 marine rotors in 1997."
    expected = against(source).check(text)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            for _ in range(10):
                checkers = [against(source)] * 4
                assert list(pool.map(Checker.check, checkers, [text] * 4)) == [expected] * 4
    finally:
        sys.setswitchinterval(interval)


def test_a_full_memo_starts_afresh():
    memo = Memo(2)
    assert [memo.get(key, lambda: "first") for key in "ab"] == ["first", "first"]
    assert memo.get("a", lambda: "second") == "first"
    memo.get("c", lambda: "first")
    assert memo.get("a", lambda: "second") == "second"
