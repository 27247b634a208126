"""How often the story that matters in a busy week is ranked near the top, and what ranking costs.

`story_labels.csv` is model-labelled. Each row has a pattern for the headlines of one company's week. The word
lists were developed on one half of the companies, which a hash of the tickers chose.
"""

import re
from pathlib import Path

import polars as pl

from benchmarks.measure import Row, public_data
from citedesk import Workspace

LABELS = Path(__file__).with_name("story_labels.csv")


def run(folder):
    workspace = Workspace(folder / "busy")
    workspace.import_data(public_data("busy-news-2025"))
    for (half,), weeks in pl.read_csv(LABELS).group_by("half", maintain_order=True):
        ranked, newest = zip(*(places(workspace, week) for week in weeks.iter_rows(named=True)), strict=True)
        for name, top, least in (("in the top five", 5, 90), ("first", 1, None)):
            yield Row(
                f"The story that matters is {name}: {len(weeks)} weeks, {half} half",
                _share(ranked, top),
                "%",
                least=least,
                baseline=Row("newest first", _share(newest, top), "%"),
            )


def places(workspace, week):
    """The labelled story's place by importance, and by time. A label that matches no story is an error."""
    news = workspace.evidence(week["ticker"], week["as_of"]).news
    by_importance = sorted(news, key=lambda story: -story.importance)
    pattern = re.compile(week["pattern"], re.IGNORECASE)
    return [
        min(place for place, story in enumerate(stories, 1) if pattern.search(story.headline))
        for stories in (by_importance, news)
    ]


def _share(found, top):
    return 100 * len([place for place in found if place <= top]) / len(found)
