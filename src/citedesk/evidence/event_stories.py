"""This module reads a company's stories, and says which of them could be events."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple

import polars as pl

from citedesk.evidence.event_days import EventDays
from citedesk.evidence.texts import LONGEST_HEADLINE, LONGEST_LEAD, headline_and_lead, names_of, publisher_of
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import NEWS
from citedesk.signals.headlines import read_story
from citedesk.signals.stated_moves import stated_move
from citedesk.signals.story_ranking import MATTERS, StoryGroup, breaks_news, group_stories

_TALK = re.compile(
    r"\b(?:prepar|plan|mull|weigh|consider|explor|eye|test)(?:s|es|ing|ning)\b|reportedly|rumou?r|chatter",
    re.I,
)
_APPOINTS = re.compile(r"\b(?:name|appoint|tap|hire|pick|promote)(?:s|d|ed|ped)\b", re.I)
_TO_A_LESSER_POST = re.compile(
    r"\bto (?:head|lead|run|oversee)\b(?!.*\b(?:company|group|as ceo)\b)|\b(?:unit|division|subsidiary|head of|board)\b"
    r"|\bas (?!(?:new|next|its|interim|acting|group|permanent|the|chairman|president|company)\b)[a-z]+ (?:ceo|chief)\b",
    re.I,
)
_MINOR_KINDS = ("product", "partnership", "strategy")
_WIDELY_TOLD = 3
_MOST_TELLINGS = 20


class Told(NamedTuple):
    """This is one story, as an event would give it."""

    known_at: datetime
    headline: str
    lead: str
    publisher: str | None
    url: str | None


@dataclass
class Candidate:
    """A candidate is an event before it has a move and a ref."""

    origin: str
    kind: str
    known_at: datetime
    importance: float
    headline: str
    lead: str
    publisher: str | None = None
    url: str | None = None
    stories: int = 0
    documents: list[str] = field(default_factory=list)
    released_at: datetime | None = None
    has_timed_release: bool = False
    untimed_days: set[date] = field(default_factory=set)
    """These are the days of its filings whose time is not known."""
    tellings: list[Told] = field(default_factory=list)
    """These are its stories, the best telling first."""

    def take_words_from(self, story: Told) -> None:
        """Let this story be the one that tells the event."""
        self.headline, self.lead = story.headline, story.lead
        self.publisher, self.url = story.publisher, story.url


class CompanyStories:
    """These are the stories that report something of one company, oldest first."""

    def __init__(self, view: AsOf, company: Company, after: datetime) -> None:
        rows = view.rows(NEWS, [company.id], after=after).filter(pl.col("copy_of").is_null())
        names = names_of(view, company, rows)
        # Only a headline that names the company, and is not noise, can tell one of its events.
        rows = rows.filter(pl.Series(map(names.may_be_in, rows["headline"]), dtype=pl.Boolean))
        opening = pl.col("body").fill_null("").str.head(LONGEST_LEAD)
        texts = rows.select(pl.col("headline").str.head(LONGEST_HEADLINE), opening).iter_rows()
        readings = [read_story(headline, body, names) for headline, body in texts]
        self._rows = rows.filter(pl.Series([reading.is_report for reading in readings], dtype=pl.Boolean))
        self._readings = [reading for reading in readings if reading.is_report]
        self._times: list[datetime] = self._rows["known_at"].to_list()

    def candidates(self) -> list[Candidate]:
        """Return a candidate for each group of stories that reports something that matters."""
        groups = group_stories(self._times, self._readings)
        weighty = (one for one in groups if breaks_news(one.first.reading) and one.importance >= MATTERS)
        return [candidate for candidate in map(self._of_group, weighty) if not _is_minor(candidate)]

    def of_move(self, session: int, change: float, days: EventDays) -> Candidate | None:
        """Return the best story that reports a session's move, though it be part of an event of another day."""
        near = [place for place, time in enumerate(self._times) if 0 <= days.first_after(time) - session <= 1]
        merits = {}
        for place in near:
            story = self._story(place)
            stated = stated_move(story.headline)
            if not (stated and stated.agrees_with(change)):
                continue
            if days.of_story(story.known_at, story.headline, story.lead) == session:
                merits[place] = (stated.size is not None, self._readings[place].score)
        if not merits:
            return None
        best = max(merits, key=merits.__getitem__)
        found = self._candidate([best], best, "price_move", self._readings[best].score)
        found.origin += " move"
        return found

    def _of_group(self, group: StoryGroup) -> Candidate:
        places = [telling.place for telling in group.ranked()]
        return self._candidate(places, group.first.place, group.kind, group.importance)

    def _candidate(self, places: list[int], first: int, kind: str, importance: float) -> Candidate:
        origin = f"{self._rows['id'][first]} {self._times[first].isoformat()}"
        found = Candidate(origin, kind, self._times[first], importance, "", "", stories=len(places))
        found.tellings = list(map(self._story, dict.fromkeys([*places[:_MOST_TELLINGS], first])))
        found.take_words_from(found.tellings[0])
        return found

    def _story(self, place: int) -> Told:
        row = self._rows.row(place, named=True)
        headline, lead = headline_and_lead(row["headline"], row["body"])
        return Told(row["known_at"], headline, lead, publisher_of(row["publisher"]), row["url"])


def _is_minor(candidate: Candidate) -> bool:
    """Say whether it is an appointment below the top, or talk of a product, that few stories took up."""
    if candidate.stories >= _WIDELY_TOLD:
        return False
    if candidate.kind == "management":
        return bool(_APPOINTS.search(candidate.headline) and _TO_A_LESSER_POST.search(candidate.headline))
    return candidate.kind in _MINOR_KINDS and bool(_TALK.search(candidate.headline))
