import polars as pl
import pytest

from citedesk.evidence.focus import FOCUS_GAIN
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.evidence.passage_places import LONGEST_SURROUNDING
from citedesk.market.asof import AsOf
from citedesk.market.store import Store
from citedesk.runtime.evidence import evidence_from
from citedesk.settings.workspace import Settings
from tests.support.library import LIQUIDITY, NEW_RISK, RISKS, SALES, add, annual_report
from tests.support.markets import CUTOFF, DAY, load, prices

STORIES = [
    ("2024-04-20T12:00:00Z", "ACME warns that iron is scarce"),
    ("2024-06-11T12:00:00Z", "ACME looks for iron in Chile"),
    ("2024-06-12T12:00:00Z", "ACME opens a plant"),
    ("2024-06-17T12:00:00Z", "ACME runs out of iron"),
]


def gathered(workspace, focus=None):
    settings = Settings(focus=focus)
    view = AsOf(Store(workspace.home / "store").snapshot(), CUTOFF)
    return evidence_from(EvidenceGatherer(view, settings), "ACME", settings)


@pytest.fixture
def acme(empty):
    load(empty, {"prices": prices("ACME", [50.0 + day % 7 for day in range(80)])})
    return empty


def with_stories(workspace, stories):
    rows = [{"ticker": "ACME", "published_at": at, "headline": headline} for at, headline in stories]
    load(workspace, {"news": pl.DataFrame(rows)})


def test_a_focus_chooses_passages_and_stories_known_by_the_cutoff(acme):
    add(acme, "2023.txt", annual_report(), "2024-02-01")
    with_stories(acme, STORIES)
    usual, focused = gathered(acme), gathered(acme, " iron\n")
    assert (usual.focus, focused.focus) == (None, "iron")
    first, *stories = [one.text for one in focused.passages if one.topic == "focus"]
    assert "foundry in Sonora" in first
    assert sorted(stories) == ["ACME looks for iron in Chile", "ACME warns that iron is scarce"]
    assert [one.topic for one in focused.passages[:3]] == ["focus"] * 3
    gains = {a.headline: a.importance - b.importance for a, b in zip(focused.news, usual.news, strict=True)}
    assert gains == pytest.approx({"ACME opens a plant": 0, "ACME looks for iron in Chile": FOCUS_GAIN})


def test_a_focus_that_nothing_answers_changes_nothing_else(acme):
    assert gathered(acme, "zeppelins") == gathered(acme).model_copy(update={"focus": "zeppelins"})


def test_only_a_story_known_by_the_cutoff_shows_that_news_was_imported(acme):
    with_stories(acme, STORIES[-1:])
    assert gathered(acme).latest_story_at is None
    with_stories(acme, STORIES[:1])
    assert f"{gathered(acme).latest_story_at:%F}" == "2024-04-20"


def test_a_passage_comes_with_the_text_around_it(acme):
    filler = " ".join(f"Dealers in region {name} ordered as they usually do." for name in "ABCDEFGHIJ")
    add(acme, "2023.txt", annual_report([*RISKS, filler], (SALES, LIQUIDITY)), "2024-02-01")
    evidence = gathered(acme)
    legal = next(one for one in evidence.passages if one.topic == "legal")
    before, after = evidence.surroundings[legal.id]
    assert before.startswith("… ")
    assert before.endswith("region J ordered as they usually do.")
    assert len(before) <= LONGEST_SURROUNDING + 2
    assert "Net sales increased" in after


def test_every_change_in_the_risk_factors_can_be_cited(acme):
    usual = f"## Usual risks\n\n{' '.join(RISKS)}"
    add(acme, "2022.md", annual_report([usual, f"## Highway rules\n\n{NEW_RISK}"]), "2023-02-01")
    add(acme, "2023.md", annual_report([usual]), "2024-02-01")
    evidence = acme.evidence("ACME", DAY)
    (change,) = evidence.risk_changes.changes
    (passage,) = [one for one in evidence.passages if one.id == change.passage_id]
    assert (passage.topic, passage.document) == ("dropped_risk", "2022.md")
