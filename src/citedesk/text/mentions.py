"""This module reads what a sentence says of each figure: its direction, precision, period and subject."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from citedesk.text.figures import MASK, PERCENT, POINTS, Figure, find_figures, mask_names
from citedesk.text.language import Dialect
from citedesk.text.periods import NO_PERIOD, Period, PeriodSpan, fill_period, find_periods
from citedesk.text.vocabulary import (
    BREAKS,
    COMPARISONS,
    COPULAS,
    DIRECTIONS,
    FILLERS,
    HEDGES,
    LEVEL_LINKS,
    RELATIVE,
    SIGNED_NAMES,
    SUBJECTS,
    VARIETIES,
    Kind,
)

_TOKEN = re.compile(r"[^\W\d_]+(?:[/-][^\W\d_]+){0,3}|[,;()—·]|\s[–-]\s")
_SLOT = re.compile(r"\{[^{}\s]{1,62}\}")
_TIME_WORDS = frozenset("in for during over on at as of the ended fiscal year last past en durante el la "
                        "los las de últimas últimos".split())  # fmt: skip
_TWO_VARIETIES = re.compile(r"(?:operating|net|gross),? (?:and |or )?(?:operating|net|gross) ", re.I)
_GIVES_BACK = frozenset("gave gives given pulled pulls pull fell".split())
_OPENERS = frozenset(phrase.split()[0] for phrase in SUBJECTS)
_REACH = 8
"""This many words before a figure can bear on it."""


@dataclass(slots=True)
class Mention:
    """A mention is a figure together with what the words around it say."""

    figure: Figure
    sign: int = 0
    """This is the sign that the words give the figure, or 0 if they give none."""
    cue: str = ""
    """This is the word that gave the sign."""
    moves: bool = False
    """The figure is the size of a movement: "fell 5%"."""
    trend: int = 0
    """The figure is where a movement ended: -1 for "fell to 5%"."""
    magnitude: bool = False
    """The words name an amount that needs no sign."""
    baseline: bool = False
    """The figure is what another is compared with: "from 5%", "against 5%"."""
    hedge: str = ""
    """The hedge is `about`, `above` or `below`, or is empty for an exact figure."""
    period: Period = NO_PERIOD
    subjects: frozenset[str] = frozenset()
    """These are all the subjects in its clause, any of which it may be about."""
    focus: frozenset[str] = frozenset()
    """These are the subjects right beside it, which it is said to be about."""
    words: frozenset[str] = frozenset()
    """These are the words of its clause, or of its row's label in a table."""
    noun: str = ""
    """This is the word after it."""
    before: Sequence[str] = ()
    """These are the words since the last figure of its clause, nearest first."""
    after: Sequence[str] = ()
    tabular: bool = False

    @property
    def direction(self) -> int:
        """Return the written sign, or else the sign that the words give."""
        return self.figure.sign or self.sign

    @property
    def asserts_sign(self) -> bool:
        """Return whether the words fix the sign. "Growth of" and "returned" do not, as a minus can follow."""
        return self.sign != 0 and self.cue not in SIGNED_NAMES


@dataclass(slots=True)
class _Clause:
    """A clause holds its words, figures and expressions of time in order."""

    items: list[str | Mention | PeriodSpan] = field(default_factory=list)

    def mentions(self) -> list[Mention]:
        return [item for item in self.items if isinstance(item, Mention)]

    def words(self) -> list[str]:
        return [item for item in self.items if isinstance(item, str)]


def read_sentence(sentence: str, dialect: Dialect, percent_slots: Container[str] = ()) -> list[Mention]:
    """Return the sentence's figures in order. `percent_slots` names the placeholders that hold a percentage."""
    masked, periods = mask_periods(sentence)
    mentions = [Mention(figure) for figure in find_figures(masked, dialect)]
    if not mentions:
        return []
    clauses = _clauses(masked, mentions, periods)
    setting, topic = NO_PERIOD, frozenset[str]()
    for clause in clauses:
        words = clause.words()
        own = subjects_in(words)
        if not clause.mentions():
            if _TIME_WORDS.issuperset(words):  # "In 2024, ..." sets the time for what follows
                setting |= _union(clause.items)
            topic |= own
            continue
        inherited = topic if _continues(words) else frozenset()
        topic, focus, vocabulary = own or inherited, inherited, frozenset(words)
        for place, (mention, before, after) in enumerate(_surroundings(clause)):
            # A subject just after the previous figure was that figure's: "a 30x multiple is steep for 5% growth".
            leading = before[::-1]
            if place and subjects_in(leading[:2]):
                leading = leading[2:]
            trailing = subjects_in(after[: 3 if after[:1] in (["of"], ["in"], ["de"]) else 2])
            focus = (subjects_in(leading) | trailing) or (frozenset() if place and len(before) > 3 else focus)
            mention.subjects, mention.focus, mention.words = topic, focus, vocabulary
            mention.before, mention.after = before, after
            percent = mention.figure.unit in (PERCENT, POINTS) or mention.figure.slot in percent_slots
            _read_direction(mention, before, after, dialect, percent)
        _assign_periods(clause, setting)
        varieties = {VARIETIES[pair] for pair in map(" ".join, pairwise(words)) if pair in VARIETIES}
        if len(varieties) == 1 == len(clause.mentions()) and not _TWO_VARIETIES.search(sentence):
            clause.mentions()[0].period |= {("variety", varieties.pop())}
    if "respectiv" in sentence:
        _pair_respectively(mentions, periods)
    return mentions


def mask_periods(sentence: str) -> tuple[str, list[PeriodSpan]]:
    """Return the sentence with its names and expressions of time masked, and those expressions."""
    masked = mask_names(sentence)
    periods = list(find_periods(_SLOT.sub(lambda slot: MASK * len(slot[0]), masked)))
    pieces, position = [], 0
    for span in periods:
        pieces += [masked[position : span.start], MASK * (span.end - span.start)]
        position = span.end
    return "".join([*pieces, masked[position:]]), periods


def subjects_in(words: list[str]) -> frozenset[str]:
    """Return the subjects, such as revenue or margin, that these words name."""
    if _OPENERS.isdisjoint(words):
        return frozenset()
    found, index = set(), 0
    while index < len(words):
        if words[index] in _OPENERS:
            pair = " ".join(words[index : index + 2])
            phrase = pair if pair in SUBJECTS else words[index]
            found.add(SUBJECTS.get(phrase, ""))
            if " " in phrase:
                index += 1
        index += 1
    return frozenset(found - {""})


def _continues(words: list[str]) -> bool:
    """Return whether a clause has no subject of its own, like "up 5%" or "against $100 million"."""
    return all(w in FILLERS or w in DIRECTIONS or w in COMPARISONS or w in ("to", "in") for w in words)


def _clauses(masked: str, mentions: list[Mention], periods: list[PeriodSpan]) -> list[_Clause]:
    placed: list[tuple[int, int, Mention | PeriodSpan | None]] = [(s.start, s.end, s) for s in periods]
    placed += [(m.figure.start, m.figure.end, m) for m in mentions]
    placed.sort(key=lambda entry: entry[0])
    clauses, position = [_Clause()], 0
    for start, end, item in [*placed, (len(masked), len(masked), None)]:
        for token in _TOKEN.findall(masked, position, start):
            word = token.lower()
            joined = word in ("with", "to") and clauses[-1].items == ["compared"]
            if (word in BREAKS or not word[0].isalpha()) and not joined:
                clauses.append(_Clause())
            if word[0].isalpha() and not joined and (word not in BREAKS or word in COMPARISONS):
                clauses[-1].items.append(word)
        if item is not None:
            clauses[-1].items.append(item)
        position = max(position, end)
    return clauses


def _surroundings(clause: _Clause) -> Iterator[tuple[Mention, list[str], list[str]]]:
    """Yield each figure with the words back to the previous figure, nearest first, and those up to the next."""
    runs: list[list[str]] = [[]]
    for item in clause.items:
        if isinstance(item, Mention):
            runs.append([])
        elif isinstance(item, str):
            runs[-1].append(item)
    for index, mention in enumerate(clause.mentions()):
        yield mention, runs[index][: -_REACH - 1 : -1], runs[index + 1][:3]


def _read_direction(
    mention: Mention, before: list[str], after: list[str], dialect: Dialect, percent: bool
) -> None:
    links = LEVEL_LINKS | {"a"} if dialect.spanish else LEVEL_LINKS
    lead = next((i for i, word in enumerate(before) if word not in FILLERS or word in links), len(before))
    mention.hedge = next((HEDGES[word] for word in before[:lead] if word in HEDGES), "")
    mention.noun = after[0] if after else ""
    link = before[lead] if lead < len(before) else ""
    mention.baseline = link in COMPARISONS or bool(before and before[-1] in COMPARISONS - {"from", "desde"})
    level = link in links and before[lead + 1 : lead + 2] != ["up"]
    level = level or (mention.hedge in ("above", "below") and not percent and "than" not in before[:lead])

    for word in after[:2]:  # "a 5% drop", "a $5 million net loss", "5% lower"
        sign, kind = DIRECTIONS.get(word, (0, None))
        named = kind is Kind.NOUN or (kind is Kind.RESULT and not word.endswith(("ed", "ó")))
        if named or (word in ("higher", "lower") and word == after[0]):
            _set(mention, word, sign, kind is not Kind.RESULT)
            return
        if word in FILLERS - {"net"} or word in links or word in ("in", "on", "for", "as"):
            break

    for distance, word in enumerate(before):
        if word == "back" and _GIVES_BACK.intersection(before[distance + 1 : distance + 2]):
            word = "fell"
        if word not in DIRECTIONS:
            continue
        sign, kind = DIRECTIONS[word]
        between = before[:distance]
        content = [w for w in between if w not in FILLERS and w not in COPULAS and not w.endswith("ly")]
        if kind is Kind.SIZE:
            mention.magnitude = True
        elif kind is Kind.RESULT:
            if len(content) <= 3 or between[-1] in ("from", "attributable", "per", "before"):
                _set(mention, word, sign, moves=False)
        elif level:
            mention.trend = mention.trend or (0 if mention.baseline else sign)
            continue  # "the loss narrowed to $5 million": look on for the sign
        elif _governs(kind, between, content):
            _set(mention, word, sign, moves=True)
        break
    if percent and not mention.sign:
        word = next((word for word in after[:2] if word != "por"), "")
        if word in RELATIVE:
            _set(mention, word, RELATIVE[word], moves=True)


def _governs(kind: Kind, between: list[str], content: list[str]) -> bool:
    """Return whether a word of movement is about the figure, given the words between them, last first."""
    if not content:
        return kind is not Kind.VERB or not COPULAS.intersection(between)
    if kind is Kind.VERB:
        return "by" in between[:3] or (len(content) <= 2 and between[0] not in ("of", "de", *COPULAS))
    linked = between[0] in ("of", "by", "de", "del", *COPULAS) or between[0] in HEDGES
    return kind is Kind.NOUN and linked and between[-1] in ("in", "of", "de", "del", "en")


def _set(mention: Mention, cue: str, sign: int, moves: bool) -> None:
    mention.cue, mention.sign, mention.moves = cue, sign, moves


def _union(items: list[str | Mention | PeriodSpan]) -> Period:
    return NO_PERIOD.union(*(item.period for item in items if isinstance(item, PeriodSpan)))


def _assign_periods(clause: _Clause, setting: Period) -> None:
    """A figure takes the time that follows it, else the one that opens or ends its clause, else the setting."""
    cuts = [index for index, item in enumerate(clause.items) if isinstance(item, Mention)]
    opening = _union(clause.items[: cuts[0]])
    own = [_union(clause.items[a:b]) for a, b in zip(cuts, [*cuts[1:], len(clause.items)], strict=True)]
    mentions = clause.mentions()
    ending = NO_PERIOD if mentions[-1].baseline else own[-1]
    for mention, period in zip(mentions, own, strict=True):
        if mention.baseline:
            mention.period = period
        else:
            mention.period = fill_period(fill_period(period | opening, ending), setting)


def _pair_respectively(mentions: list[Mention], periods: list[PeriodSpan]) -> None:
    dated = [span.period for span in periods if any(dimension == "year" for dimension, _ in span.period)]
    paired = len(dated) > 1 and len(mentions) == len(dated)
    everything = NO_PERIOD.union(*(span.period for span in periods))
    subjects = frozenset[str]().union(*(mention.subjects for mention in mentions))
    for index, mention in enumerate(mentions):
        mention.period = dated[index] if paired else everything
        mention.subjects = mention.focus = subjects
