"""This module groups a company's stories by the event that they tell, and ranks them by how much they matter."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from citedesk.signals.headlines import Kind, Reading, kinds

MATTERS = 3.0
"""A story with at least this importance reports an event. Below it are opinion, noise and others' news."""
_SAME_NEWS_DAY = timedelta(hours=36)
_PER_DOUBLING = 0.6
"""An event gains this much importance each time that the number of its stories doubles."""
_CANDIDATES_A_WORD = 4
"""A story is compared only with the latest few groups that have each of its words, so the work is linear."""
_STORIES_THAT_DEFINE = 3
_MANY_A_DAY = ("product", "partnership", "contract", "trial", "regulatory")
"""One word in common does not make two stories of these kinds one event."""
_WITH_RESULTS = {"guidance": "results", "results": "guidance"}


class Telling(NamedTuple):
    """A telling is one story, by its place in the list that was given."""

    place: int
    known_at: datetime
    reading: Reading


@dataclass(eq=False)
class StoryGroup:
    """These stories tell one event. They run oldest first."""

    told_until: datetime
    """A later story tells another event."""
    tellings: list[Telling] = field(default_factory=list)
    topic: set[str] = field(default_factory=set)

    @property
    def first(self) -> Telling:
        """Return the story that broke the news."""
        return self.tellings[0]

    @property
    def kind(self) -> str:
        """Return the kind of event. A change of guidance that comes with results is part of the results."""
        leading = [t.reading.kinds[0] for t in self.ranked() if breaks_news(t.reading)]
        return "results" if leading[0] == "guidance" and "results" in leading else leading[0]

    def ranked(self) -> list[Telling]:
        """Return the stories, the best telling first. Of two equals, the earlier is better."""
        return sorted(self.tellings, key=lambda telling: -telling.reading.score)

    @property
    def importance(self) -> float:
        """Return the best telling's score, raised by the number of stories."""
        best = max(telling.reading.score for telling in self.tellings)
        return best + _PER_DOUBLING * math.log2(len(self.tellings)) * min(best / MATTERS, 1)


class Rank(NamedTuple):
    """This is how much one story matters."""

    importance: float
    retells: int | None
    """This is the place of the best telling of its event, if that is another story."""


def rank_stories(times: Sequence[datetime], readings: Sequence[Reading]) -> list[Rank]:
    """Return each story's rank. The second telling of an event gets half of its score, and the third a third."""
    ranks: dict[int, Rank] = {}
    for group in group_stories(times, readings):
        best, *repeats = group.ranked()
        ranks[best.place] = Rank(round(group.importance, 3), None)
        for number, telling in enumerate(repeats, 2):
            ranks[telling.place] = Rank(round(telling.reading.score / number, 3), best.place)
    return [ranks[place] for place in range(len(readings))]


def group_stories(times: Sequence[datetime], readings: Sequence[Reading]) -> list[StoryGroup]:
    """Return the stories in groups. They must be given oldest first, and no story's group depends on later ones."""
    groups: list[StoryGroup] = []
    open_groups = _OpenGroups()
    for place, (known_at, reading) in enumerate(zip(times, readings, strict=True)):
        telling = Telling(place, known_at, reading)
        group = open_groups.told_by(telling)
        if group is None:
            kind = kinds()[reading.kinds[0]] if reading.kinds else Kind(weight=0)
            group = StoryGroup(told_until=known_at + timedelta(kind.days))
            groups.append(group)
        group.tellings.append(telling)
        if group.first.reading.is_report and len(group.tellings) <= _STORIES_THAT_DEFINE:
            open_groups.note(group, reading)
    return groups


class _OpenGroups:
    """This finds the recent group that a story belongs to, by its kind or by its words."""

    def __init__(self) -> None:
        self._by_kind: dict[str, StoryGroup] = {}
        self._by_word: dict[str, deque[StoryGroup]] = defaultdict(lambda: deque(maxlen=_CANDIDATES_A_WORD))

    def note(self, group: StoryGroup, reading: Reading) -> None:
        """Let later stories find the group by what this story of it says."""
        for word in reading.topic - group.topic:
            self._by_word[word].append(group)
        group.topic |= reading.topic
        if len(group.tellings) == 1 and breaks_news(reading):
            for kind in reading.kinds:
                if kind == reading.kinds[0] or kind in _WITH_RESULTS:
                    self._by_kind[kind] = group

    def told_by(self, story: Telling) -> StoryGroup | None:
        """Return the group whose event the story tells, if there is one."""
        reading = story.reading
        if not reading.topic or "preview" in reading.noise:
            return None
        if reading.kinds and kinds()[kind := reading.kinds[0]].one_at_a_time:
            if (group := self._by_kind.get(kind)) and story.known_at <= group.told_until:
                return group
            group = self._by_kind.get(_WITH_RESULTS.get(kind, ""))
            if group and _age(group, story) <= _SAME_NEWS_DAY:
                return group
        with_a_word = (group for word in sorted(reading.topic) for group in self._by_word.get(word, ()))
        shared = Counter(group for group in with_a_word if story.known_at <= group.told_until)
        for group, count in shared.most_common():
            if _same_event(group, story, count):
                return group
        return None


def breaks_news(reading: Reading) -> bool:
    """Say whether a story can be the first of an event: it reports one, and does not look back or wonder."""
    return reading.is_report and bool(reading.kinds) and not reading.noise


def _age(group: StoryGroup, story: Telling) -> timedelta:
    return story.known_at - group.first.known_at


def _same_event(group: StoryGroup, story: Telling, shared_words: int) -> bool:
    first, reading = group.first.reading, story.reading
    if first.amounts and reading.amounts and first.amounts.isdisjoint(reading.amounts):
        return False
    if breaks_news(reading) and not breaks_news(first):
        return False
    if shared_words >= 3 and shared_words >= min(len(first.topic), len(reading.topic)) / 2:
        return True
    if not reading.kinds or reading.kinds[0] not in first.kinds:
        return False
    particulars = len(reading.particulars & group.topic)
    if reading.kinds[0] == "deal":  # the other party's name is enough, for as long as a deal is retold
        return particulars > 0
    if _age(group, story) <= _SAME_NEWS_DAY:
        return shared_words >= 2 or reading.kinds[0] not in _MANY_A_DAY
    return shared_words >= 2 and particulars > 0
