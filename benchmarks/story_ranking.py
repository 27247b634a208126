"""How often the story that matters in a busy week is ranked near the top, and what ranking costs.

`story_labels.csv` is model-labelled. Each row has a pattern for the headlines of one company's week. The word
lists were developed on one half of the companies, which a hash of the tickers chose.
"""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl

from benchmarks.measure import Row, cpu_time, public_data
from citedesk import Workspace
from citedesk.evidence.events import gather_events
from citedesk.market.asof import AsOf
from citedesk.market.store import Store
from citedesk.signals.company_names import CompanyNames
from citedesk.signals.headlines import read_story
from citedesk.signals.story_ranking import rank_stories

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
    yield from _speed(workspace, Workspace(folder / "flooded"))


def _speed(busy, flooded):
    week = busy.evidence("UNH", "2025-05-16").news[::-1]

    def rank():
        names = CompanyNames(["UNH"], ["UnitedHealth Group"], [story.headline for story in week])
        rank_stories([s.known_at for s in week], [read_story(s.headline, s.lead, names) for s in week])

    yield Row(f"Ranking a week of {len(week)} stories", 1000 * cpu_time(rank, 10), "ms", 10)

    # Real stories are dealt over 87 days, and every second headline is made to name the company.
    news = pl.read_csv(public_data("dow-2025") / "news.csv").head(5_000)
    named = pl.when(pl.int_range(pl.len()) % 2 == 0).then("UnitedHealth " + pl.col("headline"))
    times = [datetime(2025, 5, 16, tzinfo=UTC) - timedelta(minutes=25 * n) for n in range(len(news))]
    news = news.select("body", headline=named.otherwise("headline"), ticker=pl.lit("UNH"))
    news.with_columns(published_at=pl.Series(times)).write_parquet(
        path := flooded.home.with_name("news.parquet")
    )
    market = public_data("busy-news-2025")
    flooded.import_data(market / "companies.csv", market / "prices.csv", path)
    view = AsOf(Store(flooded.home / "store").snapshot(), times[0])
    seconds = cpu_time(lambda: gather_events(view, view.company("UNH"), {}), 5)
    yield Row("Finding the events in 5,000 stories", seconds, "s", 0.5)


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
