"""A brief for every company, and figures extracted from the sample market's stories and real ones."""

import os

import polars as pl

from benchmarks.measure import Row, command, public_data
from benchmarks.stated_figures import real_stories
from citedesk import Workspace, write_sample


def run(folder):
    course = Workspace(folder / "course")
    course.import_data(public_data("course-sample"))
    first = min(ticker for ticker, tables in course.coverage().tickers.items() if "prices" in tables)
    for engine in ("langgraph", "llamaindex"):
        cost = command(course.home, "brief", "--all", "--as-of", "2024-02-09", "--engine", engine)
        one = command(course.home, "brief", first, "--as-of", "2024-02-09", "--engine", engine)
        yield Row(
            f"120 briefs with `rules` on {engine}",
            cost.seconds,
            "s",
            5,
            baseline=Row("one", one.seconds, "s"),
        )

    sample = Workspace(folder / "sample")
    sample.import_data(*write_sample(folder / "files"))
    news = pl.read_parquet(folder / "files" / "made-up-news.parquet").filter(pl.col("true_copy_of").is_null())
    yield from _extraction(sample, news, "rules", "2019-01-01")
    yield from real_stories(folder)
    if model := os.environ.get("CITEDESK_TEST_MODEL"):
        yield from _extraction(sample, news, f"local:{model}", "2025-12-24")


def _extraction(workspace, news, model, start):
    """A figure is right if its story, metric, kind and both ends are. Copies are read only if they were missed."""
    news = news.filter(pl.col("published_at") >= pl.lit(start).str.to_datetime(time_zone="UTC"))
    truth = set()
    for story in news.drop_nulls("true_metric").iter_rows(named=True):
        truth.add(
            _key(
                story["id"],
                "revenue",
                "guidance" in story["true_metric"],
                story["true_value"],
                story["true_high"],
            )
        )
        if story["true_eps"] is not None:
            truth.add(_key(story["id"], "eps", False, story["true_eps"], None))
    originals, result = set(news["id"]), workspace.extract(start=start, model=model)
    found = {
        _key(r["id"], r["metric"], r["guidance"], r["low"], r["high"])
        for r in result.kept
        if r["id"] in originals
    }
    yield Row(
        f"`extract` with {model}: precision of {len(found):,} kept",
        100 * len(found & truth) / max(len(found), 1),
        "%",
    )
    yield Row(
        f"`extract` with {model}: recall of {len(truth):,} true", 100 * len(found & truth) / len(truth), "%"
    )
    yield Row(f"`extract` with {model}: answers discarded", result.discarded)


def _key(story, metric, guidance, low, high):
    return story, metric, guidance, f"{low + 0.0:.6g}", high and f"{high:.6g}"
