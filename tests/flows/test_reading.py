"""Figures and tone are read out of stories."""

import pytest

from citedesk.evidence.extraction import CandidateFigure, confirm
from tests.support.markets import DAY, load, prices
from tests.support.model_server import Raw

STORY = (
    "Acme raises its outlook. Quarterly revenue rose 8% to $1.25 billion, from $1.16 billion. "
    "It had a net loss of $31 million, and analysts expected EPS of $0.40. "
    "Acme now expects full-year revenue of $5.1 to $5.3 billion."
)


@pytest.fixture
def acme(empty):
    headline, _, body = STORY.partition(". ")
    stories = [
        f'a,ACME,2024-06-12T21:00Z,{headline},"{body}"',
        "b,ACME,2024-06-13T21:00Z,Zeta soars,Its revenue was $9 billion.",
    ]
    load(
        empty,
        {
            "prices": prices("ACME", range(10, 70)),
            "news": "\n".join(["id,ticker,published_at,headline,body", *stories]),
        },
    )
    load(empty, {"names": "ticker,name\nACME,Acme Inc\n"})
    return empty


@pytest.mark.parametrize(
    ("quote", "metric", "guidance", "value", "expected"),
    [
        ("revenue rose 8% to $1.25 billion", "revenue", False, "$1.25 billion", (1.25e9, None, "quarter")),
        ("revenue rose 8% to $1.25 billion", "revenue", False, "$1,250 million", (1.25e9, None, "quarter")),
        ("net loss of $31 million", "net_income", False, "$31 million", (-31e6, None, "")),
        (
            "full-year revenue of $5.1 to $5.3 billion",
            "revenue",
            True,
            "$5.1 billion",
            (5.1e9, 5.3e9, "year"),
        ),
        ("revenue soared to $1.25 billion", "revenue", False, "$1.25 billion", None),  # not its words
        ("revenue rose 8% to $1.25", "revenue", False, "$1.25", None),  # cut short of its scale
        ("revenue rose 8% to $1.25 billion", "revenue", False, "$1.52 billion", None),
        ("revenue rose 8% to $1.25 billion", "revenue", False, "€1.25 billion", None),
        ("revenue rose 8% to $1.25 billion", "net_income", False, "$1.25 billion", None),
        ("revenue rose 8% to $1.25 billion", "revenue", True, "$1.25 billion", None),
        ("from $1.16 billion", "revenue", False, "$1.16 billion", None),  # last year's
        ("EPS of $0.40", "eps", False, "$0.40", None),  # the analysts'
    ],
)
def test_a_figure_is_kept_only_if_its_quote_bears_it_out(quote, metric, guidance, value, expected):
    stated = confirm(CandidateFigure(quote, metric, guidance, value), STORY, "USD")
    assert (stated and (stated.low, stated.high, stated.span)) == (expected and pytest.approx(expected))


def test_extracted_figures_are_facts_from_their_storys_time(acme, cli):
    assert "revenue guidance" in cli("extract").out
    facts = acme.evidence("ACME", "2024-06-13").facts
    stated = {key: fact.value for key, fact in facts.items() if fact.quote}
    assert stated == {
        "net_income_announced": -31e6,
        "revenue_announced": 1.25e9,
        "revenue_guidance": 5.1e9,
        "revenue_guidance_high": 5.3e9,
    }
    assert "revenue_guidance" not in acme.evidence("ACME", "2024-06-12").facts
    assert acme.check("It guides to full-year revenue of $5.3 billion.", ticker="ACME", as_of=DAY).ok
    assert acme.analyze("ACME", DAY).outcome == "published"
    assert acme.leaktest("ACME", "2024-06-12").ok


def test_a_models_invention_is_discarded_and_no_story_is_paid_for_twice(acme, server):
    true = {
        "quote": "net loss of $31 million",
        "metric": "net_income",
        "kind": "reported",
        "value": "$31 million",
    }
    server.behave = lambda call: {
        "figures": [true, true | {"quote": "net income of $99 million", "value": "$99 million"}]
    }
    first, second = (acme.extract(**server.options) for _ in range(2))
    assert [row["low"] for row in first.kept] == [-31e6]
    assert first.discarded == 1
    assert first.usage.calls == 1
    assert second.kept == first.kept
    assert second.usage.calls == 0
    assert len(server.calls) == 1


def test_a_models_tone_is_scored_once_and_used_only_when_asked_for(acme, server, cli):
    server.behave = lambda call: {"tone": "very_bad"}
    assert cli("tone", "--max-calls", 1, *server.flags).code == 1
    partly = acme.evidence("ACME", DAY, tone_model="compat:mock")
    assert partly.news[0].tone == -1
    assert len(partly.news) == 2
    assert partly.news[1].tone != -1
    assert "unscored" in {gap.code for gap in partly.gaps}
    assert acme.score_tone(**server.options).read == 2
    assert len(server.calls) == 2
    assert acme.evidence("ACME", DAY, tone_model="compat:mock").rule.scores["news"] == -2
    assert acme.evidence("ACME", DAY).rule.scores["news"] > 0
    assert cli("tone").code == 2


def test_an_unreadable_answer_is_counted_and_kept_nowhere(acme, server):
    server.behave = lambda call: Raw("I would rather not.")
    result = acme.score_tone(**server.options)
    assert result.kept == []
    assert result.discarded == 2


def test_loughran_and_mcdonalds_layout_replaces_the_lexicon(acme):
    load(acme, {"lm": "Word,Seq_num,Negative,Positive\nSOARS,1,2009,0\nRAISES,2,0,-2020\nOUTLOOK,3,0,2011\n"})
    assert [story.tone for story in acme.evidence("ACME", DAY).news] == [-0.5, 0.5]
