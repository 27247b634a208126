"""`extract` on real stories, against the model-labelled figures of `stated_figures.csv`.

The stories are all those of two public data sets that name their company in the headline, and have both an amount
and a word such as "revenue" or "per share". Most state no figure of the company's, and have one empty row. They are
split by a hash of the ticker, and the reader was developed on the half called `dev`. A story's id is a hash of its
headline. The labels leave out bounds ("up to") and trailing twelve months.
"""

from hashlib import sha256
from pathlib import Path

import polars as pl

from benchmarks.measure import Row, public_data
from citedesk import Workspace

NEWS_FILES = {"dow-2025": "news.csv", "busy-news-2025": "news.csv.gz"}


def real_stories(folder):
    labels = pl.read_csv(Path(__file__).with_suffix(".csv"), schema_overrides={"story": pl.String})
    kept = [row for data in NEWS_FILES for row in _extracted(folder / data, data, labels.filter(data=data))]
    for half in ("dev", "unread"):
        own = labels.filter(half=half)
        spans = {_key(row["story"], row): row["span"] for row in own.drop_nulls("metric").to_dicts()}
        found = {(_key(row["id"], row), row["span"]) for row in kept if row["id"] in own["story"]}
        # A figure may be kept with no span, but not with a wrong one.
        right = {key for key, span in found if key in spans and span in ("", spans[key])}
        size = len({key for key, _ in found})
        name = f"`extract` with rules on {own['story'].n_unique()} real stories, {half} half"
        yield Row(f"{name}: precision of {size} kept", 100 * len(right) / max(size, 1), "%")
        yield Row(f"{name}: recall of {len(spans)} true", 100 * len(right) / len(spans), "%")


def _extracted(folder, data, labels):
    news = pl.read_csv(public_data(f"{data}/{NEWS_FILES[data]}"), infer_schema=False)
    ids = [sha256(headline.encode()).hexdigest()[:10] for headline in news["headline"]]
    stories = news.with_columns(id=pl.Series(ids)).unique(["id", "ticker"], keep="first", maintain_order=True)
    folder.mkdir()
    stories.join(labels.select("ticker", id="story"), on=["id", "ticker"], how="semi").write_csv(
        folder / "news.csv"
    )
    workspace = Workspace(folder / "home")
    tables = (public_data(f"{data}/{name}.csv") for name in ("companies", "prices"))
    workspace.import_data(*tables, folder / "news.csv")
    return workspace.extract().kept


def _key(story, row):
    ends = [f"{end + 0.0:.6g}" for end in (row["low"], row["high"]) if end is not None]
    return story, row["metric"], row["guidance"], row.get("adjusted", False), *ends
