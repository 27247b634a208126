"""This module makes the tables of stories and of posts."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import polars as pl

from citedesk.market.asof import AsOf
from citedesk.market.schema import NEWS, POSTS
from citedesk.settings.signals import SignalOptions
from citedesk.signals.posts import POST_FIELDS, counted_posts
from citedesk.signals.tone import story_tones

_STORY_FIELDS = ("id", "headline", "body", "publisher", "url", "copy_of")


def story_table(
    view: AsOf, options: SignalOptions, companies: Sequence[str], since: datetime | None
) -> pl.DataFrame:
    """Return the stories from a moment on, each with its tone."""
    news = view.rows(NEWS, companies, after=_just_before(since), columns=_STORY_FIELDS)
    return news.with_columns(tone=pl.Series(story_tones(view, news, options.tone_model), dtype=pl.Float64))


def post_table(
    view: AsOf, options: SignalOptions, companies: Sequence[str], since: datetime | None
) -> pl.DataFrame:
    """Return the posts from a moment on. Those that the sentiment score counts have a lean."""
    posts = view.rows(POSTS, companies, after=_just_before(since), columns=["id", *POST_FIELDS])
    posts = posts.with_row_index()
    leans = counted_posts(posts, options).select("index", pl.col("lean").cast(pl.Float64))
    found = posts.join(leans, on="index", how="left", maintain_order="left")
    return found.with_columns(counted=pl.col("lean").is_not_null())


def _just_before(moment: datetime | None) -> datetime | None:
    return moment - timedelta(microseconds=1) if moment else None
