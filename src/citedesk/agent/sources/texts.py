"""This module reads the stories, posts, events and passages in tool results as sources."""

from collections.abc import Iterator

from citedesk.agent.sources.companies import Companies
from citedesk.agent.sources.source import Source, dated, new_fact
from citedesk.checker import Item
from citedesk.records.documents import Passage
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Post, Story


def story_sources(story: Story, ticker: str, companies: Companies) -> Iterator[Source]:
    """Yield a story and its tone."""
    yield _told(story, ticker, companies)
    tone = new_fact("story_tone", "Tone of a story", story.tone, "", story.known_at.date(), story.headline)
    yield dated(tone, ticker, short=False, part_of=story.ref)


def event_sources(event: CompanyEvent, ticker: str, companies: Companies) -> Iterator[Source]:
    """Yield an event and the returns of its session."""
    yield _told(event, ticker, companies)
    returns = (
        ("stock_return", "Stock's return that day", event.stock_return, "%"),
        ("market_return", "Market's return that day", event.market_return, "%"),
        ("excess_return", "Return beyond the market that day", event.excess_return, "%"),
    )
    for key, label, value, unit in returns:
        if value is not None and event.session:
            fact = new_fact(key, label, value, unit, event.session)
            yield dated(fact, ticker, short=False, part_of=event.ref)


def post_source(post: Post, ticker: str, companies: Companies) -> Source:
    """Return a post as a source."""
    day = companies.day_of(post.known_at, ticker)
    text = f"{post.text}\n\nPosted on {day}."
    return Source(
        post.ref, ticker, text=text, short_name=post.ref, label=post.text, day=day, quotation=post.text
    )


def passage_source(passage: Passage, ticker: str, companies: Companies) -> Source:
    """Return a passage as a source of its own, so that one table's scale is never applied to another."""
    day = companies.day_of(passage.known_at, ticker)
    place = f"{passage.document}, page {passage.page}" if passage.page else passage.document
    return Source(
        passage.id,
        ticker,
        text=f"{Item.of(passage).text}\n\nPublished on {day} in {place}.",
        short_name=passage.id,
        label=passage.place or passage.document,
        day=day,
        origin=passage.document,
        quotation=passage.text,
        is_passage=True,
    )


def note_source(text: str, ticker: str = "") -> Source:
    """Return a sentence that a tool wrote, such as a warning or the reason for a gap."""
    return Source("note", ticker, text=text, label=text, quotation=text)


def _told(story: Story | CompanyEvent, ticker: str, companies: Companies) -> Source:
    day = companies.day_of(story.known_at, ticker)
    move = story.move_in_words if isinstance(story, CompanyEvent) else ""
    return Source(
        story.ref,
        ticker,
        text=f"{Item.of(story).text}\n\nPublished on {day}.",
        short_name=story.ref,
        label=story.headline,
        day=day,
        origin=story.publisher,
        quotation=f"{story.lead}\n{move}".strip(),
    )
