"""A note's sentences read as an analyst's would, and own up to holes in the prices."""

import re
from datetime import date

import pytest

from citedesk.present.note.sections.news_risks import risks_in_the_news
from citedesk.present.note.sections.price_holes import price_holes
from citedesk.records.claims import Claim
from citedesk.records.note import plain
from citedesk.records.points import Point
from tests.present.market_notes import event, evidence_of, facts_of, writer


def printed(draft, **evidence):
    claims = [
        Claim(
            text=found[0],
            start=found.start(),
            end=found.end(),
            verdict="supported",
            reason="",
            source=found[1] or found[2],
            kind="placeholder" if found[1] else "citation",
        )
        for found in re.finditer(r"\{(\w+)\}|\b(e\d)\b", draft)
    ]
    note = writer(evidence_of(facts=facts_of(return_20d=-3), **evidence))
    return plain(note.text(note.point(Point.model_construct(draft=draft, claims=claims, cites=[]))))


@pytest.mark.parametrize(
    ("draft", "signs"),
    [
        ("It cost about {return_20d}.", 0),
        ("It was a loss of {return_20d}.", 0),
        ("Fue una caída del {return_20d}.", 0),
        ("It fell {return_20d} in May, {return_20d} in June and {return_20d} in July.", 0),
        ("Growth fell to {return_20d}.", 1),
        ("Cayó del {return_20d} al {return_20d}.", 2),
        ("It fell {return_20d}. The margin, {return_20d}, is thin.", 1),
    ],
)
def test_a_figure_loses_its_sign_only_where_the_words_give_it(draft, signs):
    assert printed(draft).count("−") == signs


@pytest.mark.parametrize(("stories", "cited"), [(0, ""), (1, " [1]")])
def test_a_move_is_cited_to_a_story_and_not_to_a_filing(stories, cited):
    results = event("e1", "Results", 1, -4, kind="results").model_copy(update={"stories": stories})
    assert printed("It fell {move_d20240613} [e1].", events=[results]) == f"It fell 4.0%{cited}."


@pytest.mark.parametrize(
    ("headline", "is_a_risk"), [("Cyberattack halts Acme", True), ("Acme ends a cyberattack loan", False)]
)
def test_an_incident_is_a_risk_only_if_its_headline_tells_of_one(headline, is_a_risk):
    note = writer(evidence_of(events=[event("e1", headline, 1, -1, kind="incident")]))
    assert bool(risks_in_the_news(note)) == is_a_risk


def test_a_hole_in_the_closes_is_dated_and_a_holiday_is_none():
    def holes(*days):
        closes = {date(2024, 5, day): 100.0 for day in days}
        return [gap.text for gap in price_holes(writer(evidence_of().model_copy(update={"closes": closes})))]

    assert holes(23, 24, 28) == []
    assert "from 21 May 2024 to 24 May 2024" in holes(20, 28)[0]
