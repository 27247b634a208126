"""This module writes what a weekly brief opens with: the week's events, or the reason why it has no news.

Code writes these lines, so they are the same whichever writer follows them.
"""

import re
from datetime import date
from typing import NamedTuple

from citedesk.i18n import Phrase, translate
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Story
from citedesk.records.runs import Research
from citedesk.text.formatting import format_day, format_with_decimals

_LISTING_AFTER_HEADLINE = re.compile(r" - (?:(?! - ).)*\( ?[A-Z]+:[A-Z./]+ ?\)$")
"""Some publishers end every headline with the company's name and its listing."""


class EventLine(NamedTuple):
    """This is one event in the reader's language. Its headline is other people's words."""

    headline: str
    url: str | None
    origin: str
    move: str

    def __str__(self) -> str:
        return f"{self.headline} ({self.origin}). {self.move}".rstrip()


class Opening(NamedTuple):
    """This is the part of a brief that comes before its writer's points."""

    events: list[EventLine]
    no_news: str | None
    """This sentence says why there are no stories. It is None if there are some, or if a gap says why."""
    command: str | None
    """This command gets the news that is missing."""
    other_stories: list[Story]
    """These are the brief's stories, without those that the events' lines give."""

    @property
    def notice(self) -> str:
        """Return the sentence about missing news with its command, as plain text."""
        return " ".join(filter(None, [self.no_news, self.command]))


def opening_of(brief: Research, *, old_wording: bool = False) -> Opening:
    """Return the brief's opening, in its language. The `old_wording` is for the replay of an old run."""
    evidence, lang = brief.evidence, brief.lang
    lines, sessions = [], set()
    for event in evidence.events:
        move = _move(event, lang, is_repeat=event.session in sessions)
        sessions.add(event.session)
        headline = _LISTING_AFTER_HEADLINE.sub("", event.headline)
        lines.append(EventLine(headline, event.url, _origin(event, lang), translate(move, lang)))
    told = {event.headline for event in evidence.events}
    others = [story for story in evidence.news if story.headline not in told]

    if evidence.news or any(gap.topic == "news" for gap in brief.gaps):
        return Opening(lines, None, None, others)
    details = next((gap.details for gap in evidence.gaps if gap.code == "no_news"), {})
    # Release 0.1.0 did not record why there was no news, and another MCP server may not say.
    if "status" not in details and not old_wording:
        unknown = Phrase("No stories from this week were available, so it may not have been quiet.")
        return Opening(lines, translate(unknown, lang), None, others)
    missing = _missing_news(details, evidence.ticker, lang)
    if missing is None:
        quiet = Phrase("No stories this week.") if lines else Phrase("No news this week.")
        return Opening(lines, translate(quiet, lang), None, others)
    command = f"citedesk fetch {evidence.ticker} --kinds news"
    if "last" in details:
        command += f" --start {details['last']}"
    return Opening(lines, translate(missing, lang), command, others)


def _origin(event: CompanyEvent, lang: str) -> str:
    parts = [event.publisher, f"{event.known_at:%Y-%m-%d %H:%M} UTC"]
    if event.stories > 1:
        parts.append(translate(Phrase("told in several stories"), lang))
    return ", ".join(filter(None, parts))


def _move(event: CompanyEvent, lang: str, *, is_repeat: bool) -> str:
    """Each session's move is stated once, with the event that matters most in it."""
    if event.session is None:
        return Phrase("No session has closed since.")
    if event.stock_return is None:
        return ""
    day = format_day(event.session, lang)
    if is_repeat:
        return Phrase("This also came in the session of {day}.", day=day)
    stock = _signed(event.stock_return, lang)
    if event.market_return is None:
        return Phrase("On {day}, the stock moved {stock}.", day=day, stock=stock)
    market = _signed(event.market_return, lang)
    return Phrase(
        "On {day}, the stock moved {stock} and the market {market}.", day=day, stock=stock, market=market
    )


def _signed(percent: float, lang: str) -> str:
    rounded = round(percent, 1)
    return ("+" if rounded > 0 else "") + format_with_decimals(rounded + 0.0, "%", 1, lang)


def _missing_news(details: dict[str, str], ticker: str, lang: str) -> Phrase | None:
    """Return the sentence for news that was not imported, or None if the week was only quiet."""
    status = details.get("status")
    if status == "none_imported":
        return Phrase(
            "No news has been imported for any stock up to this date, so the week may not have been quiet. "
            "Import a file of stories, or run:"
        )
    if status == "none_for_stock":
        return Phrase(
            "News has been imported up to this date, but none for {ticker}. Import a file of its stories, or run:",
            ticker=ticker,
        )
    if status == "ended":
        return Phrase(
            "The imported news for {ticker} ends on {day}, before this week. Import newer stories, or run:",
            ticker=ticker,
            day=format_day(date.fromisoformat(details["last"]), lang),
        )
    return None
