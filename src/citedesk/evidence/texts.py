"""This module gathers the week's stories and posts, and the facts that sum them up."""

from datetime import date, datetime, timedelta

import polars as pl

from citedesk.evidence.section import Section
from citedesk.market.asof import AsOf
from citedesk.market.feed_spans import spans_of, time_covered
from citedesk.market.identity import Company
from citedesk.market.schema import NEWS, POSTS, Table
from citedesk.market.symbols import MARKET
from citedesk.records.evidence import Post, Story
from citedesk.settings.signals import SignalOptions
from citedesk.signals.company_names import CompanyNames
from citedesk.signals.headlines import read_story
from citedesk.signals.posts import counted_posts
from citedesk.signals.story_ranking import rank_stories
from citedesk.signals.tone import model_tones, story_tones
from citedesk.text.formatting import AT_LEAST, one_line
from citedesk.text.leads import lead_of

WEEK = timedelta(days=7)
POSTS_SHOWN, MARKET_STORIES = 10, 4
LONGEST_HEADLINE, LONGEST_LEAD, _LONGEST_POST = 200, 240, 200


def gather_news(
    section: Section, view: AsOf, company: Company, today: date, options: SignalOptions
) -> list[Story]:
    """Return the week's stories without copies, newest first, and add their count and tone to the section."""
    rows = (
        view.rows(NEWS, [company.id], after=view.cutoff - WEEK).filter(pl.col("copy_of").is_null()).reverse()
    )
    if rows.is_empty():
        section.add_gap("no_news")
        return []
    stories = ranked_stories(view, company, rows, options)
    if options.tone_model and (unscored := model_tones(view, rows, options.tone_model).null_count()):
        section.add_gap("unscored", count=unscored, model=options.tone_model)
    _summarise(
        section, rows, today, news_count=len(rows), news_tone=sum(s.tone for s in stories) / len(stories)
    )
    _mark_floors(section, view, company, NEWS, ["news_count"])
    return stories


def market_news(view: AsOf, options: SignalOptions) -> list[Story]:
    """Return the week's newest few stories that are about no one company."""
    rows = view.rows(NEWS, [MARKET], after=view.cutoff - WEEK).filter(pl.col("copy_of").is_null())
    stories = stories_of(view, rows.tail(MARKET_STORIES).reverse(), options) if len(rows) else []
    return [story.model_copy(update={"ref": f"m{number}"}) for number, story in enumerate(stories, 1)]


def ranked_stories(view: AsOf, company: Company, rows: pl.DataFrame, options: SignalOptions) -> list[Story]:
    """Return the company's rows, which run newest first, as stories with their importance among themselves."""
    stories = stories_of(view, rows, options)[::-1]
    names = names_of(view, company, rows)
    readings = [read_story(story.headline, story.lead, names) for story in stories]
    ranks = rank_stories([story.known_at for story in stories], readings)
    ranked = []
    for story, (importance, best) in zip(stories, ranks, strict=True):
        retells = None if best is None else stories[best].ref
        ranked.append(story.model_copy(update={"importance": importance, "retells": retells}))
    return ranked[::-1]


def names_of(view: AsOf, company: Company, rows: pl.DataFrame) -> CompanyNames:
    """Return the company's names, from the symbols and names that it had by the cutoff and from these stories."""
    day = view.day_of(company)
    later = company.later_tenures(day)
    tenures = [tenure for tenure in company.tenures if tenure not in later]
    names = [company.name_on(day), *(tenure.name for tenure in tenures)]
    texts = [*rows["headline"].str.head(LONGEST_HEADLINE), *rows["body"].drop_nulls().str.head(LONGEST_LEAD)]
    return CompanyNames([tenure.symbol for tenure in tenures], filter(None, names), texts)


def headline_and_lead(headline: str, body: str | None) -> tuple[str, str]:
    """Return a story's headline and lead as they are shown. A body that only repeats the headline gives no lead."""
    lead = lead_of(body, LONGEST_LEAD) if body and body != headline else ""
    return one_line(headline, LONGEST_HEADLINE), lead


def stories_of(view: AsOf, rows: pl.DataFrame, options: SignalOptions, offset: int = 0) -> list[Story]:
    """Return the store's rows as stories that can be cited, numbered from `offset + 1`."""
    tones = story_tones(view, rows, options.tone_model)
    stories = []
    for number, (row, tone) in enumerate(zip(rows.iter_rows(named=True), tones, strict=True), offset + 1):
        headline, lead = headline_and_lead(row["headline"], row["body"])
        stories.append(
            Story(
                ref=f"n{number}",
                id=row["id"],
                headline=headline,
                lead=lead,
                tone=round(float(tone), 6),
                known_at=row["known_at"],
                publisher=publisher_of(row["publisher"]),
                url=row["url"],
            )
        )
    return stories


def publisher_of(stored: str | None) -> str | None:
    """Return a publisher's name as it is shown."""
    return one_line(stored or "", 40) or None


def gather_posts(
    section: Section, view: AsOf, company: Company, today: date, options: SignalOptions
) -> list[Post]:
    """Return a sample of the week's posts, and add the counts of them all to the section."""
    rows = counted_posts(view.rows(POSTS, [company.id], after=view.cutoff - WEEK), options).reverse()
    if rows.is_empty():
        section.add_gap("no_posts")
        return []
    lean = rows["lean"].to_numpy()
    counts = {"bullish_posts": (lean > 0).sum(), "bearish_posts": (lean < 0).sum()}
    _summarise(section, rows, today, post_count=len(rows), **counts, post_lean=float(lean.mean()))
    _mark_floors(section, view, company, POSTS, ["post_count", *counts])
    # The newest of each leaning in turn, and a repost only once: a sample that shows every side.
    sample = (
        rows.filter(pl.col("text").str.replace(r"^(?:RT @\w+:\s*)+", "").str.head(80).is_first_distinct())
        .sort(pl.int_range(pl.len()).over("lean"), maintain_order=True)
        .head(POSTS_SHOWN)
        .sort("known_at", descending=True, maintain_order=True)
    )
    return posts_of(sample)


def posts_of(rows: pl.DataFrame, offset: int = 0) -> list[Post]:
    """Return the store's rows as posts that can be cited, numbered from `offset + 1`."""
    return [
        Post(
            ref=f"p{n}",
            id=row["id"],
            text=one_line(row["text"], _LONGEST_POST),
            lean=row["lean"],
            known_at=row["known_at"],
        )
        for n, row in enumerate(rows.iter_rows(named=True), offset + 1)
    ]


def _mark_floors(section: Section, view: AsOf, company: Company, table: Table, counts: list[str]) -> None:
    """If a capped feed cut the week short, make these counts read "at least", and say what the rows cover."""
    covered = time_covered(spans_of(view, [company.id], table.name)[company.id], view.cutoff - WEEK)
    if covered is None:
        return
    hours = max(round(covered / timedelta(hours=1)), 1)
    section.add_gap(f"capped_{table.name}", hours=hours)
    for key in counts:
        fact = section.facts[key]
        section.facts[key] = fact.model_copy(
            update={"unit": AT_LEAST, "source": f"{fact.source} ({hours} h)"}
        )


def _summarise(section: Section, rows: pl.DataFrame, today: date, **values: float) -> None:
    newest: datetime = rows["known_at"][0]
    source = ", ".join(rows["source"].unique().sort().head(3))
    for key, value in values.items():
        section.add(key, float(value), source, newest, today, today - WEEK)
